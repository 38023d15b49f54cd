/* A guest that profiles itself: one counter samples, while the other counts. */
#include "profilers/profiler.h"
#include "runtime/machine.h"
#include "runtime/random.h"
#include "runtime/tap.h"

enum { SAMPLING_COUNTER, COUNTING_COUNTER };
enum { PERIOD = 10000, JITTER = 1000, ROUNDS = 10 };

static uint32_t numbers[800];

__attribute__((noinline)) static uintptr_t count_primes(uintptr_t limit)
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

__attribute__((noinline)) static uintptr_t insertion_sort(uintptr_t seed)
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

__attribute__((noinline)) static uintptr_t crc32(uintptr_t passes)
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

static uintptr_t work(uintptr_t rounds)
{
    uintptr_t sum = 0;
    for (uintptr_t round = 1; round <= rounds; round++) {
        sum += count_primes(1500 * round) + insertion_sort(round) + crc32(2);
    }
    return sum;
}

int main(void)
{
    if (!counters_work()) {
        panic("this machine's counters are dead");
    }
    counter_configure(COUNTING_COUNTER, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    const char *problem = profiler_start(&(struct profiler_config){
        .counter = SAMPLING_COUNTER,
        .event = COUNT_INSTRUCTIONS,
        .levels = COUNT_USER,
        .period = PERIOD,
        .jitter = JITTER,
    });
    if (problem != NULL) {
        panic("%s", problem);
    }
    run_in_user_mode(work, ROUNDS);
    uint64_t samples = profiler_stop();
    printf("The guest counted %" PRId64 " instructions in user mode, and took %" PRIu64
           " samples.\n\n",
           counter_read(COUNTING_COUNTER), samples);
    return 0;
}
