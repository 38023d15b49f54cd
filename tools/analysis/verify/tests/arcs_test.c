/* Claims of call arcs. */
#include "tools/analysis/verify/tests/stream.h"

enum { F = 0x2000, G = 0x3000, MCOUNT = 0x4000 };

static void call_from(struct pmusim *m, uint64_t site, uint64_t function, uint32_t times)
{
    for (uint32_t i = 0; i < times; i++) {
        jump(m, site);
        return_to(m, call(m, function));
    }
}

static void arcs_count_from_their_beginning_to_their_end(void **state)
{
    struct pmusim *m = *state;
    call_from(m, ENTRY, F, 1);
    SEND(m, ARCS_BEGIN, RIGHT, 0);
    call_from(m, ENTRY, F, 2);
    SEND(m, ARCS_END, RIGHT, 0);
    call_from(m, ENTRY, F, 1);
    SEND(m, ARC, RIGHT, ENTRY + 4, F, 2);
    SEND(m, ARC, RIGHT, ENTRY + 4, F, 1);
    assert_fails(m, "the arc from here to 0x2000 has a wrong count", 16, "2 calls", "1 call");
    assert_int_equal(results(m)->failure.pc, ENTRY + 4);
}

static void a_hook_sees_a_tail_call_as_one_from_the_first_caller(void **state)
{
    struct pmusim *m = *state;
    SEND(m, ARCS_BEGIN, RIGHT, MCOUNT);
    uint64_t to_main = call(m, F);
    return_to(m, call(m, MCOUNT));
    jump(m, G);
    return_to(m, call(m, MCOUNT));
    return_to(m, to_main);
    SEND(m, ARC, RIGHT, to_main, F + 4, 1);
    SEND(m, ARC, RIGHT, to_main, G + 4, 1);
    SEND(m, ARC, WRONG, F + 8, G + 4, 1);
    SEND(m, NO_MORE_ARCS, RIGHT, 0);
    assert_passes(m, VERIFY_ARCS, TALLY(.right = 3, .wrong = 1));
}

static void an_arc_into_a_function_that_no_call_entered_is_unchecked(void **state)
{
    struct pmusim *m = *state;
    SEND(m, ARCS_BEGIN, RIGHT, MCOUNT);
    jump(m, F);
    return_to(m, call(m, MCOUNT));
    SEND(m, NO_MORE_ARCS, RIGHT, 0);
    SEND(m, ARC, RIGHT, 0x111, F + 4, 1);
    assert_passes(m, VERIFY_ARCS, TALLY(.right = 1, .unchecked = 1));
}

static void one_arc_missing_among_thousands_is_named(void **state)
{
    struct pmusim *m = *state;
    SEND(m, ARCS_BEGIN, RIGHT, 0);
    for (uint32_t i = 0; i < 5000; i++) {
        call_from(m, 0x10000 + 16 * i, F, 1 + i % 3);
    }
    for (uint32_t i = 0; i < 5000; i++) {
        if (i != 0x101) {
            SEND(m, ARC, RIGHT, 0x10004 + 16 * i, F, 1 + i % 3);
        }
    }
    SEND(m, NO_MORE_ARCS, RIGHT, 0);
    assert_fails(m, "the arc from here to 0x2000 is missing", retired(m), "3 calls", "no claim");
    assert_int_equal(results(m)->failure.pc, 0x11014);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(arcs_count_from_their_beginning_to_their_end),
        STREAM_TEST(a_hook_sees_a_tail_call_as_one_from_the_first_caller),
        STREAM_TEST(an_arc_into_a_function_that_no_call_entered_is_unchecked),
        STREAM_TEST(one_arc_missing_among_thousands_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
