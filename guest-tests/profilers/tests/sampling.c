/* The profiler's sources, periods and histogram. */
#include "profilers/profiler.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

struct tally {
    uint32_t samples, user_samples;
    uint32_t shortest, longest;
    uint64_t periods;
    uint32_t deepest;
    uint32_t delay; /* turns that each sample wastes */
};

static uintptr_t spin(uintptr_t turns)
{
    for (volatile uintptr_t turn = 0; turn < turns; turn++) {
    }
    return 0;
}

static void count_sample(const struct profiler_sample *sample, void *context)
{
    struct tally *tally = context;
    if (tally->samples++ == 0 || sample->period < tally->shortest) {
        tally->shortest = sample->period;
    }
    tally->longest = sample->period > tally->longest ? sample->period : tally->longest;
    tally->deepest = sample->depth > tally->deepest ? sample->depth : tally->deepest;
    tally->user_samples += sample->trap->user;
    tally->periods += sample->period;
    spin(tally->delay);
}

static void start(struct profiler_config config, struct tally *tally)
{
    config.on_sample = count_sample;
    config.context = tally;
    const char *problem = profiler_start(&config);
    if (problem != NULL) {
        panic("%s", problem);
    }
}

/* Profiles a loop in user mode, and returns the events that the other counter saw there. */
static int64_t profile_user_loop(struct profiler_config config, struct tally *tally)
{
    uint32_t other = 1 - config.counter;
    config.levels = COUNT_USER;
    counter_configure(other, config.event, COUNT_USER, OVERFLOW_SILENT);
    start(config, tally);
    run_in_user_mode(spin, 5000);
    profiler_stop();
    int64_t events = counter_read(other);
    counter_release(other);
    return events;
}

static void test_fixed_periods(void)
{
    static const struct profiler_config configs[] = {
        {.source = PROFILER_COUNTER, .counter = 0, .event = COUNT_INSTRUCTIONS, .period = 97},
        {.source = PROFILER_COUNTER_NMI, .counter = 1, .event = COUNT_CYCLES, .period = 1000},
        {.source = PROFILER_COUNTER, .counter = 1, .event = COUNT_BRANCHES, .period = 1},
        {.source = PROFILER_COUNTER_NMI, .counter = 0, .event = COUNT_TAKEN_BRANCHES, .period = 7},
    };
    for (size_t i = 0; i < LENGTH(configs); i++) {
        struct profiler_config config = configs[i];
        if (!counter_has_event(config.event)) {
            continue;
        }
        if (config.period < counter_least_period()) {
            config.period = counter_least_period();
        }
        struct tally tally = {0};
        int64_t events = profile_user_loop(config, &tally);
        /* Taking a sample's interrupt costs a user-mode cycle, which is in no period. */
        events -= config.event == COUNT_CYCLES ? tally.user_samples : 0;
        tap_check(tally.samples > 0 && tally.samples <= events / config.period &&
                      tally.samples >=
                          events / (config.period +
                                    (uint32_t)(config.event != COUNT_BRANCHES) * DELAY_SLOTS),
                  "a period of %u gives %u samples from %" PRId64 " events", config.period,
                  tally.samples, events);
    }
}

static void test_random_periods(void)
{
    struct profiler_config config = {.period = 50, .jitter = 3, .seed = 1};
    struct tally first = {0};
    struct tally again = {0};
    struct tally other = {0};
    int64_t events = profile_user_loop(config, &first);
    tap_check(first.shortest == 47 && first.longest == 53, "jitter spreads periods over its range");
    tap_between(events - (int64_t)first.periods, 0, 52 + DELAY_SLOTS * first.samples,
                "the periods add up to the events");

    profile_user_loop(config, &again);
    config.seed = 2;
    profile_user_loop(config, &other);
    tap_check(again.periods == first.periods && other.periods != first.periods,
              "the seed decides the periods");
}

/* Without levels the handler counts too, but for the most part not toward a period. */
static void test_without_levels(void)
{
    enum { PERIOD = 500, HANDLER = 500 };
    struct tally tally = {0};
    int64_t events =
        profile_user_loop((struct profiler_config){.period = PERIOD, .jitter = 3}, &tally);
    tap_between(tally.samples, events / (PERIOD + HANDLER), events / PERIOD,
                "each period gives a sample");
    tap_check(tally.shortest == PERIOD - 3 && tally.longest == PERIOD + 3, "jitter spreads them");
}

static void test_kernel_mode(void)
{
    struct profiler_config config = {
        .source = PROFILER_COUNTER_NMI,
        .levels = COUNT_KERNEL,
        .period = PROFILER_MIN_KERNEL_PERIOD,
        .depth = 2,
    };
    struct tally tally = {.delay = PROFILER_MIN_KERNEL_PERIOD};
    start(config, &tally);
    if (!counter_has_nmi()) {
        interrupts_enable();
    }
    spin(1000);
    interrupts_disable();
    uint64_t samples = profiler_stop();
    tap_check(tally.samples >= 1000 / PROFILER_MIN_KERNEL_PERIOD,
              "NMIs sample masked code, and it makes progress at the shortest period");
    tap_equal((int64_t)samples, tally.samples, "stopping returns the number of samples");
    tap_equal(tally.deepest, 2, "backtraces are as deep as was asked");

    config.source = PROFILER_COUNTER;
    tally = (struct tally){0};
    start(config, &tally);
    spin(1000);
    uint32_t while_masked = tally.samples;
    profiler_stop();
    tap_check(while_masked == 0 && tally.samples == 1,
              "a maskable sample waits in masked code, and is taken on stopping");
}

static void test_timer(void)
{
    enum { PERIOD = 2000, MOST_OVERHEAD = 500 };
    struct tally tally = {0};
    uint64_t began = machine_time();
    start((struct profiler_config){.source = PROFILER_TIMER, .period = PERIOD}, &tally);
    run_in_user_mode(spin, 20000);
    profiler_stop();
    int64_t elapsed = (int64_t)(machine_time() - began);
    tap_between(tally.samples, elapsed / (PERIOD + MOST_OVERHEAD), elapsed / PERIOD,
                "the timer gives a sample in each period");

    uint32_t samples = tally.samples;
    run_in_user_mode(spin, 2 * PERIOD);
    tap_equal(tally.samples, samples, "and none after stopping");

    tally = (struct tally){.delay = PROFILER_MIN_KERNEL_PERIOD};
    start((struct profiler_config){.source = PROFILER_TIMER, .period = PROFILER_MIN_KERNEL_PERIOD},
          &tally);
    run_in_user_mode(spin, 1000);
    profiler_stop();
    tap_check(tally.user_samples > 0, "samples that take longer than the period starve nothing");
}

static void test_histogram(void)
{
    static uint32_t bins[4096];
    struct histogram histogram;
    histogram_init(&histogram, bins, 4, 100, 117);
    tap_equal(histogram.shift, 3, "17 bytes in 4 bins need 8 bytes to a bin");
    static const uintptr_t pcs[] = {99, 100, 107, 108, 116, 117};
    for (size_t i = 0; i < LENGTH(pcs); i++) {
        histogram_add(&histogram, pcs[i]);
    }
    tap_check(bins[0] == 2 && bins[1] == 1 && bins[2] == 1 && histogram.outside == 2,
              "each PC goes to its bin, or is counted as outside");
    tap_equal((int64_t)histogram_sum(&histogram, 108, 117), 2, "a sum covers its range");

    struct tally tally = {0};
    histogram_init(&histogram, bins, LENGTH(bins), (uintptr_t)text_start, (uintptr_t)text_end);
    profile_user_loop((struct profiler_config){.period = 1001, .histogram = &histogram}, &tally);
    uintptr_t first_bin = (uintptr_t)spin >> histogram.shift << histogram.shift;
    /* A chip that cannot tell the levels apart may also take a sample in profiler_stop. */
    tap_check(tally.user_samples > 0 &&
                  histogram_sum(&histogram, first_bin, first_bin + 128) == tally.user_samples,
              "the profiler puts every sample of user mode in the bins of the running function");
}

static void test_refusals(void)
{
    static const struct {
        const char *name;
        struct profiler_config config;
    } rows[] = {
        {"a period of 0", {.levels = COUNT_USER}},
        {"no privilege level", {.period = 1000}},
        {"jitter as large as the period", {.levels = COUNT_USER, .period = 9, .jitter = 9}},
        {"a period too long", {.levels = COUNT_USER, .period = COUNTER_MAX_PERIOD, .jitter = 1}},
        {"a kernel period too short", {.levels = COUNT_BOTH, .period = 1000, .jitter = 900}},
        {"a timer period too short", {.source = PROFILER_TIMER, .period = 1}},
        {"a missing counter", {.counter = COUNTER_COUNT, .levels = COUNT_USER, .period = 1}},
        {"too deep a backtrace",
         {.levels = COUNT_USER, .period = 1, .depth = PROFILER_MAX_DEPTH + 1}},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        tap_check(profiler_start(&rows[i].config) != NULL, "%s is refused", rows[i].name);
    }
    struct profiler_config good = {.levels = COUNT_USER, .period = 1000};
    tap_check(profiler_start(&good) == NULL && profiler_start(&good) != NULL,
              "a second start is refused");
    run_in_user_mode(spin, 1);
    profiler_stop();
}

int main(void)
{
    if (counter_has_levels()) {
        test_fixed_periods();
        test_random_periods();
    } else {
        test_without_levels();
    }
    test_kernel_mode();
    test_timer();
    test_histogram();
    test_refusals();
    return tap_finish();
}
