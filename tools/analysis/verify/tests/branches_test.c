/* Claims of branch records. */
#include "tools/analysis/verify/tests/stream.h"

enum { A = 0x2000, B = 0x3000, C = 0x4000, D = 0x5000, HISTORY = 65536 };

static void claim_branches(struct pmusim *m, uint32_t levels, const uint64_t *words, uint32_t count)
{
    put_array(m, words, count);
    SEND(m, BRANCHES, RIGHT, 0, levels, ARRAY, count / 2);
}

/* Sets mark 0, and goes from A to B to C to D. It takes 5 instructions. */
static void take_branches(struct pmusim *m)
{
    jump(m, A - 4);
    SEND(m, MARK, RIGHT, 0);
    jump(m, B);
    call(m, C);
    jump(m, D);
}

static void any_run_of_the_branches_passes(void **state)
{
    struct pmusim *m = *state;
    take_branches(m);
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(A, B, B, C, C, D));
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(B, C));
    assert_passes(m, VERIFY_BRANCH_RECORDS, TALLY(.right = 4));
}

static void a_gap_fails(void **state)
{
    struct pmusim *m = *state;
    take_branches(m);
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(A, B, C, D));
    assert_fails(m, "branch record 1 is wrong", 6, "0x3000 to 0x4000", "0x4000 to 0x5000");
}

static void a_record_past_the_last_branch_fails(void **state)
{
    struct pmusim *m = *state;
    take_branches(m);
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(C, D, C, D));
    assert_fails(m, "branch record 1 is wrong", 6, "no further branch", "0x4000 to 0x5000");
}

static void a_branch_before_the_mark_fails(void **state)
{
    struct pmusim *m = *state;
    take_branches(m);
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(ENTRY, A - 4));
    assert_fails(m, "branch record 0 is wrong", 6, "a branch that was taken since the mark",
                 "0x1000 to 0x1ffc");
}

static void other_levels_are_filtered_out_and_traps_are_optional(void **state)
{
    struct pmusim *m = *state;
    m->level = PMUSIM_USER;
    take_branches(m);
    struct context context = system_call(m);
    jump(m, HANDLER + 0x100);
    resume(m, context);
    jump(m, A);
    claim_branches(m, PMUSIM_IN_USER, WORDS(C, D, D + 4, A));
    claim_branches(m, PMUSIM_IN_USER, WORDS(C, D, D, HANDLER, HANDLER + 0x100, D + 4, D + 4, A));
    assert_false(m->stop_requested);
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(C, D, D + 4, A));
    assert_fails(m, "branch record 1 is wrong", 12, "0xf000 to 0xf100", "0x5004 to 0x2000");
}

static void a_branch_too_old_to_be_known_is_unchecked(void **state)
{
    struct pmusim *m = *state;
    take_branches(m);
    for (uint32_t i = 0; i < HISTORY - 2; i++) {
        jump(m, D);
    }
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(A, B));
    claim_branches(m, PMUSIM_IN_ANY_LEVEL, WORDS(B, C, C, D));
    assert_passes(m, VERIFY_BRANCH_RECORDS, TALLY(.right = 2, .unchecked = 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(any_run_of_the_branches_passes),
        STREAM_TEST(a_gap_fails),
        STREAM_TEST(a_record_past_the_last_branch_fails),
        STREAM_TEST(a_branch_before_the_mark_fails),
        STREAM_TEST(other_levels_are_filtered_out_and_traps_are_optional),
        STREAM_TEST(a_branch_too_old_to_be_known_is_unchecked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
