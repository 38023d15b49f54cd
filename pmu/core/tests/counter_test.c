/* Threshold, invert and edge: by arithmetic, and against a count made one cycle at a time. */
#include "pmu/core/counter.h"
#include "pmu/core/tests/rig.h"

#include <stdlib.h>

#define OF(event) PMUSIM_EVENT_BIT(PMUSIM_##event)
#define ACCESSES (OF(LOADS) | OF(STORES))

struct bench {
    struct pmusim_totals totals;
    struct counter counter;
};

static void start(struct bench *bench, struct pmusim_counter_settings settings)
{
    settings.levels = PMUSIM_LEVEL_BIT(PMUSIM_USER);
    settings.width = 32;
    *bench = (struct bench){0};
    counter_configure(&bench->counter, &settings, &bench->totals);
}

#define START(bench, ...) start(bench, (struct pmusim_counter_settings){__VA_ARGS__})

static void step(struct bench *bench, enum pmusim_level level, uint64_t cycles, uint64_t loads)
{
    bench->totals.count[PMUSIM_CYCLES][level] += cycles;
    bench->totals.count[PMUSIM_LOADS][level] += loads;
    counter_catch_up(&bench->counter, &bench->totals);
}

/* Runs seven instructions with these numbers of loads, and returns the count. */
static uint64_t count_pattern(uint8_t threshold, bool invert, bool edge)
{
    static const uint64_t loads[] = {1, 2, 2, 0, 3, 1, 0};
    struct bench bench;
    START(&bench, .events = ACCESSES, .threshold = threshold, .invert = invert, .edge = edge);
    for (size_t i = 0; i < sizeof loads / sizeof loads[0]; i++) {
        step(&bench, PMUSIM_USER, 1, loads[i]);
    }
    return bench.counter.value;
}

static void threshold_counts_cycles_with_at_least_that_many(void **state)
{
    (void)state;
    assert_int_equal(count_pattern(0, false, false), 9);
    assert_int_equal(count_pattern(1, false, false), 5);
    assert_int_equal(count_pattern(2, false, false), 3);
    assert_int_equal(count_pattern(4, false, false), 0);
}

static void invert_counts_cycles_with_fewer_and_needs_a_threshold(void **state)
{
    (void)state;
    assert_int_equal(count_pattern(2, true, false), 4);
    assert_int_equal(count_pattern(0, true, false), 9);
}

static void edge_counts_the_starts_of_runs(void **state)
{
    (void)state;
    assert_int_equal(count_pattern(0, false, true), 2);
    assert_int_equal(count_pattern(3, false, true), 1);
    assert_int_equal(count_pattern(2, true, true), 3);
}

static void another_level_ends_a_run(void **state)
{
    (void)state;
    struct bench bench;
    START(&bench, .events = OF(CYCLES), .edge = true);
    step(&bench, PMUSIM_USER, 1, 0);
    step(&bench, PMUSIM_USER, 5, 0);
    step(&bench, PMUSIM_KERNEL, 1, 0);
    step(&bench, PMUSIM_USER, 1, 0);
    assert_int_equal(bench.counter.value, 2);
}

static void events_without_a_cycle_fall_in_the_next(void **state)
{
    (void)state;
    struct bench bench;
    START(&bench, .events = ACCESSES, .threshold = 3, .edge = true);
    step(&bench, PMUSIM_USER, 0, 2);
    step(&bench, PMUSIM_USER, 1, 1);
    assert_int_equal(bench.counter.value, 1);
    step(&bench, PMUSIM_USER, 0, 0);
    step(&bench, PMUSIM_USER, 1, 3);
    assert_int_equal(bench.counter.value, 1);
}

static uint64_t cycles_granted(const struct bench *bench)
{
    struct pmusim_budget budget = {0};
    counter_budget(&bench->counter, 1000, &budget);
    assert_true((budget.wanted & bench->counter.settings.events) != 0);
    return budget.limits[0].remaining;
}

static void settings_that_reduce_to_totals_are_not_stepped(void **state)
{
    (void)state;
    struct bench bench;
    START(&bench, .events = OF(INSTRUCTIONS), .threshold = 1);
    assert_int_equal(cycles_granted(&bench), 1000);
    START(&bench, .events = OF(INSTRUCTIONS), .threshold = 1, .invert = true);
    assert_int_equal(cycles_granted(&bench), 1000);
    START(&bench, .events = OF(INSTRUCTIONS), .threshold = 16, .invert = true);
    assert_int_equal(cycles_granted(&bench), 1000);
    START(&bench, .events = OF(INSTRUCTIONS), .threshold = 2);
    assert_int_equal(bench.counter.method, COUNTER_STOPPED);
    START(&bench, .events = ACCESSES, .threshold = 1);
    assert_int_equal(cycles_granted(&bench), 1);
}

/* The property test. */

struct eager {
    uint64_t counts;
    bool held;
};

static uint32_t pick(unsigned short seed[3], uint32_t choices)
{
    return (uint32_t)(nrand48(seed) >> 8) % choices;
}

static void eager_cycle(struct eager *eager, const struct pmusim_counter_settings *settings,
                        enum pmusim_level level, const struct pmusim_totals *cycle)
{
    uint64_t events = pmusim_total(cycle, settings->events, settings->levels);
    if (settings->threshold == 0 && !settings->edge) {
        eager->counts += events;
        return;
    }
    bool enough = events >= settings->threshold && events > 0;
    bool holds = (settings->levels & PMUSIM_LEVEL_BIT(level)) != 0 && enough != settings->invert;
    eager->counts += holds && !(settings->edge && eager->held) ? 1 : 0;
    eager->held = holds;
}

/* Adds one random instruction or trap, with its penalty cycles, to both counts. */
static void random_step(unsigned short seed[3], struct bench *bench, struct eager *eager)
{
    enum pmusim_level level = pick(seed, 5) == 0 ? PMUSIM_KERNEL : PMUSIM_USER;
    uint32_t masked = pick(seed, 2);
    for (uint32_t left = pick(seed, 4) == 0 ? 3 : 1; left > 0; left--) {
        struct pmusim_totals cycle = {0};
        cycle.count[PMUSIM_CYCLES][level] = 1;
        cycle.count[PMUSIM_MASKED_CYCLES][level] = masked;
        if (left == 1 && pick(seed, 8) != 0) {
            cycle.count[PMUSIM_INSTRUCTIONS][level] = 1;
            cycle.count[PMUSIM_BRANCHES][level] = pick(seed, 2);
            cycle.count[PMUSIM_LOADS][level] = pick(seed, 3);
            cycle.count[PMUSIM_STORES][level] = pick(seed, 2);
        }
        eager_cycle(eager, &bench->counter.settings, level, &cycle);
        for (size_t event = 0; event < PMUSIM_EVENT_COUNT; event++) {
            bench->totals.count[event][level] += cycle.count[event][level];
        }
    }
}

static struct pmusim_counter_settings random_settings(unsigned short seed[3])
{
    static const pmusim_event_set sources[] = {
        OF(INSTRUCTIONS), OF(CYCLES),        OF(BRANCHES),
        ACCESSES,         OF(MASKED_CYCLES), OF(INSTRUCTIONS) | OF(BRANCHES),
    };
    struct pmusim_counter_settings settings = {.width = 6};
    settings.events = sources[pick(seed, sizeof sources / sizeof sources[0])];
    settings.levels = 1 + pick(seed, 3);
    settings.threshold = (uint8_t)pick(seed, 4);
    settings.invert = pick(seed, 2) == 0;
    settings.edge = pick(seed, 3) == 0;
    settings.divider = pick(seed, 4);
    return settings;
}

/* Runs as a core does: the counter is shown the totals only when its budget is spent. */
static uint64_t run_case(unsigned short seed[3])
{
    struct pmusim_counter_settings settings = random_settings(seed);
    uint64_t divider = settings.divider > 1 ? settings.divider : 1;
    struct bench bench = {0};
    struct eager eager = {0};
    counter_configure(&bench.counter, &settings, &bench.totals);

    uint64_t overflows = 0;
    for (uint32_t steps = 0; steps < 400;) {
        struct pmusim_budget budget = {.limits[0].remaining = 1};
        if (bench.counter.method != COUNTER_STOPPED) {
            counter_budget(&bench.counter, counter_headroom(&bench.counter), &budget);
        }
        const struct pmusim_limit *limit = &budget.limits[0];
        uint64_t end = pmusim_total(&bench.totals, limit->events, limit->levels) + limit->remaining;
        do {
            assert_int_equal(overflows, eager.counts / divider / 64);
            random_step(seed, &bench, &eager);
        } while (++steps < 400 && pmusim_total(&bench.totals, limit->events, limit->levels) < end);

        overflows += counter_catch_up(&bench.counter, &bench.totals).overflows;
        assert_int_equal(overflows * 64 + bench.counter.value, eager.counts / divider);
    }
    return overflows;
}

static void lazy_count_and_overflow_positions_equal_eager_ones(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    uint64_t overflows = 0;
    for (uint32_t i = 0; i < 2000; i++) {
        overflows += run_case(seed);
    }
    assert_true(overflows > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threshold_counts_cycles_with_at_least_that_many),
        cmocka_unit_test(invert_counts_cycles_with_fewer_and_needs_a_threshold),
        cmocka_unit_test(edge_counts_the_starts_of_runs),
        cmocka_unit_test(another_level_ends_a_run),
        cmocka_unit_test(events_without_a_cycle_fall_in_the_next),
        cmocka_unit_test(settings_that_reduce_to_totals_are_not_stepped),
        cmocka_unit_test(lazy_count_and_overflow_positions_equal_eager_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
