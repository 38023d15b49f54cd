/* Multiplexed counts and timer-assisted samples, against what a counter of their own gives. */
#include "profilers/multiplexer.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { TICK = 4000, JITTER = 1000, TURNS = 60000 };

#define SEPARATE static __attribute__((noinline, aligned(512)))
enum { FUNCTION_SIZE = 512 };

static volatile uint32_t sink;

SEPARATE void callee(void)
{
    sink++;
}

SEPARATE uintptr_t branchy(uintptr_t turns)
{
    for (; turns > 0; turns--) {
        callee();
    }
    return 0;
}

SEPARATE uintptr_t straight(uintptr_t turns)
{
    for (volatile uintptr_t left = turns; left > 0; left--) {
        sink = sink * 3 + 1;
        sink = sink * 5 + 2;
        sink = sink * 7 + 3;
        sink = sink * 9 + 4;
    }
    return 0;
}

SEPARATE uintptr_t both(uintptr_t turns)
{
    uintptr_t result = branchy(turns);
    return result + straight(turns / 4);
}

static int64_t count_alone(enum counter_event event, guest_function *function, uintptr_t turns)
{
    counter_configure(0, event, COUNT_USER, OVERFLOW_SILENT);
    counters_start();
    run_in_user_mode(function, turns);
    counters_stop();
    int64_t count = counter_read(0);
    counter_release(0);
    return count;
}

static uint64_t multiplex(struct multiplexed_event *events, uint32_t count,
                          guest_function *function)
{
    const char *problem =
        multiplexer_start(&(struct multiplexer_config){events, count, TICK, JITTER, 1});
    if (problem != NULL) {
        panic("%s", problem);
    }
    run_in_user_mode(function, TURNS);
    return multiplexer_stop();
}

static void check_within(int64_t found, int64_t truth, int64_t percent, const char *name)
{
    int64_t error = truth * percent / 100;
    tap_between(found, truth - error, truth + error, "%s, within %" PRId64 "%%", name, percent);
}

static void test_few_events(void)
{
    struct multiplexed_event events[] = {
        {.event = COUNT_INSTRUCTIONS, .levels = COUNT_USER},
        {.event = COUNT_TAKEN_BRANCHES, .levels = COUNT_USER},
    };
    uint64_t time = multiplex(events, LENGTH(events), both);
    for (size_t i = 0; i < LENGTH(events); i++) {
        tap_equal((int64_t)multiplexer_estimate(&events[i], time),
                  count_alone(events[i].event, both, TURNS),
                  "with a counter for each event, event %zu is exact", i);
    }
}

static void test_many_events(void)
{
    struct multiplexed_event events[5];
    for (size_t i = 0; i < LENGTH(events); i++) {
        events[i] = (struct multiplexed_event){
            .event = i % 2 == 0 ? COUNT_INSTRUCTIONS : COUNT_TAKEN_BRANCHES, .levels = COUNT_USER};
    }
    uint64_t time = multiplex(events, LENGTH(events), both);
    uint64_t running = 0;
    for (size_t i = 0; i < LENGTH(events); i++) {
        running += events[i].time_running;
        check_within((int64_t)events[i].time_running, (int64_t)time * 2 / 5, 5,
                     "each of five events has a counter for two fifths of the time");
        check_within((int64_t)multiplexer_estimate(&events[i], time),
                     count_alone(events[i].event, both, TURNS), 3, "and its estimate is right");
    }
    tap_equal((int64_t)running, (int64_t)time * COUNTER_COUNT, "no counter stands idle");
}

static void test_samples(void)
{
    enum { PERIOD = 100 };
    static uint32_t bins[4096];
    struct histogram histogram;
    histogram_init(&histogram, bins, LENGTH(bins), (uintptr_t)text_start, (uintptr_t)text_end);
    struct multiplexed_event event = {.event = COUNT_TAKEN_BRANCHES,
                                      .levels = COUNT_USER,
                                      .histogram = &histogram,
                                      .period = PERIOD};
    multiplex(&event, 1, both);
    tap_between((int64_t)(event.count - event.samples * PERIOD), 0, TICK + JITTER + PERIOD,
                "each period gives a sample, up to the last tick");

    uint64_t found =
        histogram_sum(&histogram, (uintptr_t)straight, (uintptr_t)straight + FUNCTION_SIZE);
    check_within((int64_t)found * PERIOD, count_alone(COUNT_TAKEN_BRANCHES, straight, TURNS / 4),
                 15, "a function gets samples by its events, and not by its time");
}

static void test_arithmetic(void)
{
    struct multiplexed_event event = {.count = 3ULL << 40, .time_running = 1ULL << 38};
    tap_equal((int64_t)multiplexer_estimate(&event, 5ULL << 37), 15LL << 39,
              "an estimate over hours does not overflow");
    event.time_running = 0;
    tap_equal((int64_t)multiplexer_estimate(&event, 100), 0, "with no turn there is no estimate");
}

static void test_refusals(void)
{
    struct multiplexed_event good = {.levels = COUNT_USER};
    struct multiplexed_event no_level = {0};
    struct histogram histogram;
    struct multiplexed_event no_period = {.levels = COUNT_USER, .histogram = &histogram};
    const struct multiplexer_config configs[] = {
        {&good, 0, TICK, 0, 0},
        {&good, 1, TICK, TICK - 1, 0},
        {&no_level, 1, TICK, 0, 0},
        {&no_period, 1, TICK, 0, 0},
    };
    for (size_t i = 0; i < LENGTH(configs); i++) {
        const char *problem = multiplexer_start(&configs[i]);
        tap_check(problem != NULL, "refused: %s", problem != NULL ? problem : "nothing");
    }
}

int main(void)
{
    test_few_events();
    test_many_events();
    test_samples();
    test_arithmetic();
    test_refusals();
    return tap_finish();
}
