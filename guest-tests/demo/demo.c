/* A guest that profiles itself: one counter samples, while the other measures each call exactly. */
#include "profilers/profiler.h"
#include "runtime/machine.h"
#include "runtime/random.h"
#include "runtime/tap.h"

enum { SAMPLING_COUNTER, MEASURING_COUNTER };
enum { PERIOD = 10000, JITTER = 1000, ROUNDS = 10, BAR_WIDTH = 40 };

static uint32_t numbers[800];

static uintptr_t count_primes(uintptr_t limit)
{
    uintptr_t primes = 0;
    for (uintptr_t number = 2; number < limit; number++) {
        uintptr_t divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0) {
            divisor++;
        }
        primes += divisor * divisor > number;
    }
    return primes;
}

static uintptr_t insertion_sort(uintptr_t seed)
{
    uint32_t state = (uint32_t)seed;
    for (uint32_t count = 0; count < LENGTH(numbers); count++) {
        uint32_t number = random_next(&state);
        uint32_t place = count;
        for (; place > 0 && numbers[place - 1] > number; place--) {
            numbers[place] = numbers[place - 1];
        }
        numbers[place] = number;
    }
    return numbers[0];
}

static uintptr_t crc32(uintptr_t passes)
{
    uint32_t crc = UINT32_MAX;
    for (uint32_t i = 0; i < passes * LENGTH(numbers); i++) {
        crc ^= numbers[i % LENGTH(numbers)];
        for (uint32_t bit = 0; bit < 32; bit++) {
            crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xEDB88320 : 0);
        }
    }
    return ~crc;
}

static struct function {
    const char *name;
    guest_function *run;
    uintptr_t argument;
    int64_t instructions;
} functions[] = {
    {"count_primes", count_primes, 15000, 0},
    {"insertion_sort", insertion_sort, 1, 0},
    {"crc32", crc32, 2, 0},
};

/* A guest has no symbol table, so a function is taken to reach up to the next one. */
static int64_t samples_in(const struct histogram *histogram, const struct function *function)
{
    uintptr_t start = (uintptr_t)function->run;
    uintptr_t end = (uintptr_t)text_end;
    for (size_t i = 0; i < LENGTH(functions); i++) {
        uintptr_t other = (uintptr_t)functions[i].run;
        end = start < other && other < end ? other : end;
    }
    return (int64_t)histogram_sum(histogram, start, end);
}

static void print_share(int64_t part, int64_t whole)
{
    uint32_t tenths = (uint32_t)((1000 * part + whole / 2) / whole);
    printf("%7u.%u%%", tenths / 10, tenths % 10);
}

static void print_profile(const struct histogram *histogram, int64_t samples, int64_t instructions)
{
    printf("The guest sampled itself about every %u instructions, and also read a counter\n"
           "around each call.\n\n",
           PERIOD);
    printf("  %-20s%10s%10s\n", "function", "sampled", "exact");
    for (const struct function *each = functions; each < functions + LENGTH(functions); each++) {
        int64_t own = samples_in(histogram, each);
        printf("  %-20s", each->name);
        print_share(own, samples);
        print_share(each->instructions, instructions);
        printf("  ");
        for (int64_t i = 0; i < BAR_WIDTH * own / samples; i++) {
            printf("#");
        }
        printf("\n");
    }
    printf("\n  %-20s%10s\n", "total", "guest");
    printf("  %-20s%10" PRId64 "\n", "user instructions", instructions);
    printf("  %-20s%10" PRId64 "\n", "overflow interrupts", samples);
}

int main(void)
{
    if (!counters_work()) {
        panic("this machine's counters are dead");
    }
    static uint32_t bins[8192];
    struct histogram histogram;
    histogram_init(&histogram, bins, LENGTH(bins), (uintptr_t)text_start, (uintptr_t)text_end);

    counter_configure(MEASURING_COUNTER, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    const char *problem = profiler_start(&(struct profiler_config){
        .counter = SAMPLING_COUNTER,
        .event = COUNT_INSTRUCTIONS,
        .levels = COUNT_USER,
        .period = PERIOD,
        .jitter = JITTER,
        .histogram = &histogram,
    });
    if (problem != NULL) {
        panic("%s", problem);
    }
    for (uint32_t call = 0; call < ROUNDS * LENGTH(functions); call++) {
        struct function *function = &functions[call % LENGTH(functions)];
        int64_t before = counter_read(MEASURING_COUNTER);
        run_in_user_mode(function->run, function->argument);
        function->instructions += counter_read(MEASURING_COUNTER) - before;
    }
    int64_t samples = (int64_t)profiler_stop();

    print_profile(&histogram, samples, counter_read(MEASURING_COUNTER));
    return 0;
}
