/* Claims of counts, and what a guest may expect of a claim. */
#include "tools/analysis/verify/tests/stream.h"

static const uint64_t user_accesses =
    (uint64_t)PMUSIM_IN_USER << 32 | PMUSIM_OF_LOADS | PMUSIM_OF_STORES;
static const uint64_t all_instructions =
    (uint64_t)PMUSIM_IN_ANY_LEVEL << 32 | PMUSIM_OF_INSTRUCTIONS;

/* Marks 3 and 4 are 100 instructions apart, the store that sets the second included. */
static void mark_a_hundred(struct pmusim *m)
{
    SEND(m, MARK, RIGHT, 3);
    run(m, 99);
    SEND(m, MARK, RIGHT, 4);
}

static void a_count_is_of_its_events_at_its_levels(void **state)
{
    struct pmusim *m = *state;
    SEND(m, MARK, RIGHT, 0);
    m->level = PMUSIM_USER;
    run_with(m, 0, 1200, 34);
    m->level = PMUSIM_KERNEL;
    run_with(m, 0, 5, 5);
    SEND(m, MARK, RIGHT, 1);
    SEND(m, COUNT, RIGHT, 0, 1, user_accesses, 1234);
    SEND(m, COUNT, RIGHT, 0, 1, user_accesses, 1244);
    assert_fails(m, "the count of loads + stores from mark 0 to mark 1 is wrong", 6, "1,234",
                 "1,244");
}

static void slack_reaches_equally_far_each_way(void **state)
{
    struct pmusim *m = *state;
    mark_a_hundred(m);
    for (uint64_t count = 90; count <= 110; count++) {
        SEND(m, COUNT, EITHER, 3, 4, all_instructions, count, 2);
    }
    assert_passes(m, VERIFY_COUNTS, TALLY(.right = 5, .wrong = 16));
    assert_int_equal(results(m)->tolerated_count, VERIFY_KEPT_FINDINGS);
    assert_string_equal(results(m)->tolerated[0].expected, "100, give or take 2");
    assert_string_equal(results(m)->tolerated[0].found, "90");
}

static void a_time_is_in_cycles(void **state)
{
    struct pmusim *m = *state;
    mark_a_hundred(m);
    SEND(m, TIME, RIGHT, 3, 4, 0, 100);
    SEND(m, TIME, RIGHT, 3, 4, 0, 101);
    assert_fails(m, "the count of elapsed cycles from mark 3 to mark 4 is wrong", 103, "100",
                 "101");
}

static void a_claim_marked_as_wrong_must_be_wrong(void **state)
{
    struct pmusim *m = *state;
    mark_a_hundred(m);
    SEND(m, COUNT, WRONG, 3, 4, all_instructions, 99);
    SEND(m, COUNT, WRONG, 3, 4, all_instructions, 100);
    assert_fails(m, "the count is right, but marked as wrong", 103, "a wrong claim", "a right one");
}

static void a_mark_can_wait_for_a_read_of_its_counter(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 0, SETTINGS(.events = EVENT(INSTRUCTIONS)));
    set_up(m, 1, SETTINGS(.idle = PMUSIM_IDLE_DISABLED));
    SEND(m, MARK_AT_READ, RIGHT, 0, 0);
    read_counter(m, 1, 0);
    run(m, 9);
    read_counter(m, 0, 10);
    SEND(m, MARK_AT_READ, RIGHT, 1, 0);
    run(m, 49);
    read_counter(m, 0, 60);
    SEND(m, COUNT, RIGHT, 0, 1, all_instructions, 50);
    assert_passes(m, VERIFY_COUNTS, TALLY(.right = 1));
}

static void a_counter_advances_across_writes_and_wraps(void **state)
{
    struct pmusim *m = *state;
    set_up(m, 2, SETTINGS(.events = EVENT(LOADS), .width = 8));
    SEND(m, MARK, RIGHT, 0);
    run_with(m, 0, 300, 0);
    record(m, PMUSIM_PMU_OVERFLOW, 2);
    write_counter(m, 2, 0);
    run_with(m, 0, 30, 0);
    SEND(m, MARK, RIGHT, 1);
    SEND(m, COUNTER, RIGHT, 0, 1, 2, 30);
    assert_fails(m, "the count of counter 2 from mark 0 to mark 1 is wrong", 5, "330", "30");
}

static void a_count_of_an_unobservable_event_is_unchecked(void **state)
{
    struct pmusim *m = *state;
    SEND(m, MARK, RIGHT, 0);
    set_up(m, 0, SETTINGS(.events = EVENT(MASKED_CYCLES)));
    mark_a_hundred(m);
    set_up(m, 0, SETTINGS(.events = EVENT(CYCLES)));
    SEND(m, MARK, RIGHT, 5);
    SEND(m, MARK, RIGHT, 6);
    SEND(m, COUNTER, RIGHT, 3, 4, 0, 0);
    SEND(m, COUNTER, RIGHT, 0, 6, 0, 2);
    SEND(m, COUNTER, RIGHT, 5, 6, 0, 1);
    assert_passes(m, VERIFY_COUNTS, TALLY(.right = 1, .unchecked = 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(a_count_is_of_its_events_at_its_levels),
        STREAM_TEST(slack_reaches_equally_far_each_way),
        STREAM_TEST(a_time_is_in_cycles),
        STREAM_TEST(a_claim_marked_as_wrong_must_be_wrong),
        STREAM_TEST(a_mark_can_wait_for_a_read_of_its_counter),
        STREAM_TEST(a_counter_advances_across_writes_and_wraps),
        STREAM_TEST(a_count_of_an_unobservable_event_is_unchecked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
