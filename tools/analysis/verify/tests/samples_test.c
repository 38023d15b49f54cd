/* Sampled PCs, and lost and duplicate samples. */
#include "tools/analysis/verify/tests/stream.h"

enum { TIMER = PMUSIM_TIMER_SOURCE };

static struct context take_pmu_interrupt(struct pmusim *m)
{
    m->interrupt_due = true;
    record(m, PMUSIM_PMU_INTERRUPT_RAISED, 0);
    return interrupt(m, PMU_VECTOR);
}

static void sample_and_resume(struct pmusim *m, uint32_t source, struct context context)
{
    SEND(m, SAMPLE, RIGHT, source, context.pc);
    resume(m, context);
}

static void a_sample_names_the_interrupted_instruction(void **state)
{
    struct pmusim *m = *state;
    run(m, 3);
    interrupt(m, TIMER_VECTOR);
    call(m, 0x2000);
    system_call(m);
    SEND(m, SAMPLE, RIGHT, TIMER, ENTRY + 12);
    SEND(m, SAMPLE, RIGHT, TIMER, ENTRY + 8);
    assert_fails(m, "a sample has the wrong PC", 4, "0x100c", "0x1008");
}

static void nested_handlers_owe_a_sample_each(void **state)
{
    struct pmusim *m = *state;
    SEND(m, SAMPLING_BEGIN, RIGHT, TIMER, TIMER_VECTOR);
    SEND(m, SAMPLING_BEGIN, RIGHT, 0);
    struct context outer = interrupt(m, TIMER_VECTOR);
    overflow(m, 0);
    sample_and_resume(m, 0, take_pmu_interrupt(m));
    resume(m, interrupt(m, TIMER_VECTOR + 1));
    sample_and_resume(m, TIMER, outer);
    assert_passes(m, VERIFY_SAMPLING, TALLY(.right = 2));
    assert_int_equal(results(m)->tallies[VERIFY_SAMPLES].right, 2);
}

static void a_tick_without_a_sample_is_lost(void **state)
{
    struct pmusim *m = *state;
    resume(m, interrupt(m, TIMER_VECTOR));
    SEND(m, SAMPLING_BEGIN, RIGHT, TIMER, PMUSIM_ANY_VECTOR);
    resume(m, interrupt(m, TIMER_VECTOR));
    assert_fails(m, "a sample of the timer was lost", 3,
                 "a sample from the handler of this interrupt", "none when it returned");
}

static void ticks_after_the_end_owe_nothing(void **state)
{
    struct pmusim *m = *state;
    SEND(m, SAMPLING_BEGIN, RIGHT, TIMER, TIMER_VECTOR);
    SEND(m, SAMPLING_END, RIGHT, TIMER);
    resume(m, interrupt(m, TIMER_VECTOR));
    assert_passes(m, VERIFY_SAMPLING, TALLY(0));
}

static void a_second_sample_is_a_duplicate(void **state)
{
    struct pmusim *m = *state;
    const uint32_t sources[] = {1, TIMER};
    const char *const complaints[] = {"a sample of counter 1 is a duplicate",
                                      "a sample of the timer is a duplicate"};
    for (size_t i = 0; i < 2; i++) {
        reset(m);
        SEND(m, SAMPLING_BEGIN, RIGHT, sources[i], PMUSIM_ANY_VECTOR);
        overflow(m, 1);
        struct context context = take_pmu_interrupt(m);
        SEND(m, SAMPLE, RIGHT, sources[i], context.pc);
        assert_false(m->stop_requested);
        sample_and_resume(m, sources[i], context);
        assert_fails(m, complaints[i], 3, "one sample for each overflow or tick",
                     "one more, in the handler of this interrupt");
    }
}

/* Two overflows with interrupts masked, and then the one interrupt that they give. */
static struct context merge_overflows(struct pmusim *m, uint32_t first, uint32_t second)
{
    SEND(m, SAMPLING_BEGIN, RIGHT, 0);
    SEND(m, SAMPLING_BEGIN, RIGHT, 1);
    overflow(m, first);
    record(m, PMUSIM_PMU_INTERRUPT_RAISED, 0);
    m->interrupt_due = true;
    overflow(m, second);
    record(m, PMUSIM_PMU_INTERRUPT_MERGED, 0);
    return interrupt(m, PMU_VECTOR);
}

static void one_interrupt_owes_each_counter_a_sample(void **state)
{
    struct pmusim *m = *state;
    sample_and_resume(m, 0, merge_overflows(m, 0, 1));
    assert_fails(m, "a sample of counter 1 was lost", 5,
                 "a sample from the handler of this interrupt", "none when it returned");
}

static void overflows_of_one_counter_that_merge_lose_a_sample(void **state)
{
    struct pmusim *m = *state;
    sample_and_resume(m, 0, merge_overflows(m, 0, 0));
    assert_fails(m, "a sample of counter 0 was lost", 3, "a sample for this overflow",
                 "no interrupt of its own, and no sample");
}

static void a_dropped_request_loses_its_sample(void **state)
{
    struct pmusim *m = *state;
    SEND(m, SAMPLING_BEGIN, RIGHT, 0);
    overflow(m, 0);
    record(m, PMUSIM_PMU_INTERRUPT_DROPPED, 0);
    run(m, 10);
    assert_fails(m, "a sample of counter 0 was lost", 2, "a sample for this overflow",
                 "no interrupt of its own, and no sample");
}

static void a_pending_overflow_is_lost_only_once_its_flag_is_cleared(void **state)
{
    struct pmusim *m = *state;
    for (uint32_t cleared = 0; cleared < 2; cleared++) {
        reset(m);
        SEND(m, SAMPLING_BEGIN, EITHER, 0);
        overflow(m, 0);
        record(m, PMUSIM_PMU_INTERRUPT_RAISED, 0);
        if (cleared != 0) {
            record(m, PMUSIM_PMU_FLAG_CLEARED, 0);
        }
        SEND(m, SAMPLING_END, RIGHT, 0);
        assert_passes(m, VERIFY_SAMPLING, TALLY(.wrong = cleared));
    }
}

static void a_handler_may_sample_an_overflow_that_is_still_in_the_skid(void **state)
{
    struct pmusim *m = *state;
    attach(m, 0, 10);
    SEND(m, SAMPLING_BEGIN, RIGHT, 1);
    overflow(m, 0);
    overflow(m, 1);
    sample_and_resume(m, 1, take_pmu_interrupt(m));
    resume(m, take_pmu_interrupt(m));
    assert_passes(m, VERIFY_SAMPLING, TALLY(.right = 1));
}

static void sampling_marked_as_wrong_must_go_wrong(void **state)
{
    struct pmusim *m = *state;
    SEND(m, SAMPLING_BEGIN, WRONG, TIMER, TIMER_VECTOR);
    sample_and_resume(m, TIMER, interrupt(m, TIMER_VECTOR));
    resume(m, interrupt(m, TIMER_VECTOR));
    SEND(m, SAMPLING_BEGIN, WRONG, TIMER, TIMER_VECTOR);
    sample_and_resume(m, TIMER, interrupt(m, TIMER_VECTOR));
    SEND(m, SAMPLING_END, RIGHT, TIMER);
    assert_fails(m, "sampling by the timer is right, but marked as wrong", 8,
                 "a lost or duplicate sample", "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(a_sample_names_the_interrupted_instruction),
        STREAM_TEST(nested_handlers_owe_a_sample_each),
        STREAM_TEST(a_tick_without_a_sample_is_lost),
        STREAM_TEST(ticks_after_the_end_owe_nothing),
        STREAM_TEST(a_second_sample_is_a_duplicate),
        STREAM_TEST(one_interrupt_owes_each_counter_a_sample),
        STREAM_TEST(overflows_of_one_counter_that_merge_lose_a_sample),
        STREAM_TEST(a_dropped_request_loses_its_sample),
        STREAM_TEST(a_pending_overflow_is_lost_only_once_its_flag_is_cleared),
        STREAM_TEST(a_handler_may_sample_an_overflow_that_is_still_in_the_skid),
        STREAM_TEST(sampling_marked_as_wrong_must_go_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
