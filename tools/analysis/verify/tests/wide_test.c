/* The widest chip that there can be, with 32 counters of 64 bits, run on the real counter code and
 * checked by the verifier. */
#include "pmu/core/event_table.h"
#include "tools/analysis/verify/tests/stream.h"

enum { COUNTERS = 32, LAST = COUNTERS - 1 };

static const struct pmu_event events[] = {
    {0, "INSTRUCTIONS", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions"},
};

/* Observers hear nothing of a reset, so the tests set the counters up themselves. */
static void reset_nothing(struct pmu *pmu)
{
    (void)pmu;
}

static const struct pmu_model model = {
    .counter_count = COUNTERS,
    .counter_width = 64,
    .events = events,
    .event_count = PMU_LENGTH(events),
    .reset = reset_nothing,
};

static void pass_record(void *context, const struct pmusim_pmu_record *seen)
{
    struct pmusim *m = context;
    m->stats.overflows += seen->action == PMUSIM_PMU_OVERFLOW;
    m->observer.pmu(m->observer.context, seen);
}

static void request_interrupt(void *context, bool raised)
{
    struct pmusim *m = context;
    m->interrupt_due = raised;
    record(m, PMUSIM_PMU_INTERRUPT_RAISED, 0);
}

/* Only the last counter interrupts. */
static struct pmu *start_chip(struct pmusim *m)
{
    static struct pmu_host host;
    host = (struct pmu_host){.context = m,
                             .totals = &m->stats.totals,
                             .set_line = request_interrupt,
                             .record = pass_record};
    struct pmu *pmu = pmu_create(&model, &host);
    assert_non_null(pmu);
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        struct pmu_setup setup = {.settings = {.levels = PMUSIM_ALL_LEVELS,
                                               .has_flag = true,
                                               .interrupts = counter == LAST}};
        pmu_set_up(pmu, counter, &setup);
    }
    return pmu;
}

/* Runs as far as the PMU's budget allows, like the run loop. */
static void run_to_next_limit(struct pmusim *m, struct pmu *pmu)
{
    struct pmusim_budget budget = {0};
    pmu_budget(pmu, &budget);
    assert_int_equal(budget.limit_count, COUNTERS);
    uint64_t nearest = UINT64_MAX;
    for (uint32_t i = 0; i < COUNTERS; i++) {
        nearest = budget.limits[i].remaining < nearest ? budget.limits[i].remaining : nearest;
    }
    assert_in_range(nearest, 1, 10000);
    run(m, nearest);
    pmu_advance(pmu);
}

static void each_counter_overflows_on_its_own_instruction(void **state)
{
    struct pmusim *m = *state;
    struct pmu *pmu = start_chip(m);
    for (uint64_t counter = 0; counter < COUNTERS; counter++) {
        pmu_write_counter(pmu, (uint32_t)counter, 0 - 100 * (counter + 1));
    }
    for (uint64_t counter = 0; counter < COUNTERS; counter++) {
        run_to_next_limit(m, pmu);
        assert_int_equal(retired(m), 100 * (counter + 1));
        assert_int_equal(pmu_flags(pmu), UINT32_MAX >> (LAST - counter));
    }
    interrupt(m, PMU_VECTOR);
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        assert_int_equal(pmu_read_counter(pmu, counter), UINT64_C(100) * (LAST - counter));
    }
    pmu_destroy(pmu);
    assert_passes(m, VERIFY_OVERFLOWS, TALLY(.right = COUNTERS));
    assert_int_equal(results(m)->tallies[VERIFY_COUNTER_READS].right, COUNTERS);
}

static void a_carry_into_any_bit_is_no_overflow(void **state)
{
    struct pmusim *m = *state;
    struct pmu *pmu = start_chip(m);
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        pmu_write_counter(pmu, counter, (UINT64_C(1) << (32 + counter)) - 1);
    }
    run(m, 1);
    pmu_advance(pmu);
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        assert_int_equal(pmu_read_counter(pmu, counter), UINT64_C(1) << (32 + counter));
    }
    assert_int_equal(pmu_flags(pmu), 0);
    pmu_destroy(pmu);
    assert_passes(m, VERIFY_COUNTER_READS, TALLY(.right = COUNTERS));
}

static void a_read_that_is_wrong_in_its_top_bit_fails(void **state)
{
    struct pmusim *m = *state;
    set_up(m, LAST, SETTINGS(.events = EVENT(INSTRUCTIONS), .width = 64));
    run(m, 5);
    read_counter(m, LAST, UINT64_C(0x8000000000000005));
    assert_fails(m, "counter 31 gave the guest a wrong value", 6, "5 (0x5)",
                 "9,223,372,036,854,775,813 (0x8000000000000005)");
}

static void the_last_counter_and_the_timer_are_different_sources(void **state)
{
    struct pmusim *m = *state;
    SEND(m, SAMPLING_BEGIN, RIGHT, PMUSIM_TIMER_SOURCE, TIMER_VECTOR);
    SEND(m, SAMPLING_BEGIN, RIGHT, PMUSIM_COUNTER_SOURCE(LAST));
    struct context tick = interrupt(m, TIMER_VECTOR);
    SEND(m, SAMPLE, RIGHT, PMUSIM_TIMER_SOURCE, tick.pc);
    resume(m, tick);

    overflow(m, LAST);
    request_interrupt(m, true);
    struct context sampled = interrupt(m, PMU_VECTOR);
    SEND(m, SAMPLE, RIGHT, PMUSIM_COUNTER_SOURCE(LAST), sampled.pc);
    resume(m, sampled);
    assert_passes(m, VERIFY_SAMPLING, TALLY(.right = 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(each_counter_overflows_on_its_own_instruction),
        STREAM_TEST(a_carry_into_any_bit_is_no_overflow),
        STREAM_TEST(a_read_that_is_wrong_in_its_top_bit_fails),
        STREAM_TEST(the_last_counter_and_the_timer_are_different_sources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
