/* The way from an overflow to its interrupt. */
#include "tools/analysis/verify/tests/stream.h"

static void raise_request(struct pmusim *m, bool due)
{
    m->interrupt_due = due;
    record(m, PMUSIM_PMU_INTERRUPT_RAISED, 0);
}

static void any_skid_in_the_range_passes(void **state)
{
    struct pmusim *m = *state;
    attach(m, 2, 5);
    for (uint32_t skid = 2; skid <= 5; skid++) {
        overflow(m, 0);
        run(m, skid);
        raise_request(m, true);
        resume(m, interrupt(m, PMU_VECTOR));
    }
    assert_passes(m, VERIFY_REQUESTS, TALLY(.right = 4));
    assert_int_equal(results(m)->tallies[VERIFY_INTERRUPTS].right, 4);
}

static void a_short_skid_fails(void **state)
{
    struct pmusim *m = *state;
    attach(m, 2, 5);
    overflow(m, 1);
    run(m, 1);
    raise_request(m, true);
    assert_fails(m, "counter 1 requested its interrupt early", 2, "a skid of 2 to 5",
                 "a skid of 1");
}

static void a_long_skid_fails(void **state)
{
    struct pmusim *m = *state;
    attach(m, 2, 5);
    overflow(m, 0);
    run(m, 6);
    raise_request(m, true);
    assert_fails(m, "the interrupt request of counter 0 is missing or late", 1,
                 "a request after a skid of 2 to 5", "no request by then");
}

static void a_halt_ends_the_skid(void **state)
{
    struct pmusim *m = *state;
    attach(m, 50, 50);
    overflow(m, 0);
    halt(m);
    raise_request(m, true);
    resume(m, interrupt(m, PMU_VECTOR));
    overflow(m, 0);
    halt(m);
    interrupt(m, TIMER_VECTOR);
    assert_fails(m, "the interrupt request of counter 0 is missing or late", 4,
                 "a request when the core halted", "no request by then");
}

static void a_request_needs_an_overflow_that_interrupts(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS)));
    write_counter(m, 0, -1);
    run(m, 1);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    raise_request(m, true);
    assert_fails(m, "an interrupt was requested without an overflow", 1, "no request", "a request");
}

static void a_request_merges_only_with_one_that_waits(void **state)
{
    struct pmusim *m = *state;
    overflow(m, 0);
    raise_request(m, false);
    overflow(m, 1);
    record(m, PMUSIM_PMU_INTERRUPT_MERGED, 0);
    m->interrupt_due = true;
    run(m, 1);
    interrupt(m, PMU_VECTOR);
    overflow(m, 1);
    record(m, PMUSIM_PMU_INTERRUPT_MERGED, 0);
    assert_fails(m, "an interrupt request was merged, though none was waiting", 4,
                 "a request that is raised or dropped", "a merged one");
}

static void the_65th_request_in_flight_merges_at_once(void **state)
{
    struct pmusim *m = *state;
    attach(m, 1000, 1000);
    for (uint32_t i = 0; i < 65; i++) {
        overflow(m, 0);
    }
    record(m, PMUSIM_PMU_INTERRUPT_MERGED, 0);
    overflow(m, 0);
    run(m, 1);
    assert_fails(m, "the interrupt request of counter 0 is missing or late", 66,
                 "a merge at once, with 64 in flight", "no request by then");
}

static void a_late_chip_requests_on_the_next_count(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(LOADS), .interrupts = true, .interrupts_late = true));
    write_counter(m, 0, -1);
    run_with(m, 0, 1, 0);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    run(m, 5);
    run_with(m, 0, 1, 0);
    record(m, PMUSIM_PMU_INTERRUPT_DROPPED, 0);

    write_counter(m, 0, -1);
    run_with(m, 0, 2, 0);
    record(m, PMUSIM_PMU_OVERFLOW, 0);
    record(m, PMUSIM_PMU_INTERRUPT_DROPPED, 0);
    run(m, 1);
    assert_passes(m, VERIFY_REQUESTS, TALLY(.right = 2));
}

static void an_interrupt_comes_at_the_first_open_boundary(void **state)
{
    struct pmusim *m = *state;
    overflow(m, 0);
    raise_request(m, false);
    run(m, 20);
    m->interrupt_due = true;
    run(m, 2);
    interrupt(m, PMU_VECTOR);
    assert_fails(m, "a PMU interrupt is missing or late", 23,
                 "an interrupt before this instruction", "none");
}

static void another_interrupt_may_come_first(void **state)
{
    struct pmusim *m = *state;
    overflow(m, 0);
    raise_request(m, true);
    struct context context = interrupt(m, TIMER_VECTOR);
    run(m, 5);
    m->interrupt_due = true;
    resume(m, context);
    interrupt(m, PMU_VECTOR);
    assert_passes(m, VERIFY_INTERRUPTS, TALLY(.right = 1));
}

static void a_masked_interrupt_is_not_taken(void **state)
{
    struct pmusim *m = *state;
    overflow(m, 0);
    raise_request(m, false);
    interrupt(m, PMU_VECTOR);
    assert_fails(m, "a PMU interrupt was taken while it was masked", 2, "no interrupt",
                 "one before this instruction");
}

static void a_dropped_request_gives_no_interrupt(void **state)
{
    struct pmusim *m = *state;
    overflow(m, 0);
    record(m, PMUSIM_PMU_INTERRUPT_DROPPED, 0);
    interrupt(m, PMU_VECTOR);
    assert_fails(m, "a PMU interrupt was taken without a request", 2, "no interrupt",
                 "one before this instruction");
}

static void an_interrupt_saves_the_next_pc(void **state)
{
    struct pmusim *m = *state;
    run(m, 2);
    m->pc -= 4;
    interrupt(m, TIMER_VECTOR);
    assert_fails(m, "an interrupt saved the wrong PC", 3, "0x1008", "0x1004");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(any_skid_in_the_range_passes),
        STREAM_TEST(a_short_skid_fails),
        STREAM_TEST(a_long_skid_fails),
        STREAM_TEST(a_halt_ends_the_skid),
        STREAM_TEST(a_request_needs_an_overflow_that_interrupts),
        STREAM_TEST(a_request_merges_only_with_one_that_waits),
        STREAM_TEST(the_65th_request_in_flight_merges_at_once),
        STREAM_TEST(a_late_chip_requests_on_the_next_count),
        STREAM_TEST(an_interrupt_comes_at_the_first_open_boundary),
        STREAM_TEST(another_interrupt_may_come_first),
        STREAM_TEST(a_masked_interrupt_is_not_taken),
        STREAM_TEST(a_dropped_request_gives_no_interrupt),
        STREAM_TEST(an_interrupt_saves_the_next_pc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
