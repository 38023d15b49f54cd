/* SGI's Kernprof, sampled on each of the 15 instructions of three functions with frames. */
#include "guest-tests/claims/pmusim-claims.h"
#include "tools/analysis/verify/tests/session.h"

#include <string.h>

struct reports {
    size_t count;
    struct verify_finding findings[16];
};

static void keep(void *context, const struct verify_finding *finding)
{
    struct reports *reports = context;
    assert_true(reports->count < LENGTH(reports->findings));
    reports->findings[reports->count++] = *finding;
}

static void run_expecting(struct session *session, enum pmusim_expect expect,
                          struct reports *reports)
{
    char append[32];
    snprintf(append, sizeof append, "expect=%d", (int)expect);
    session_open(session, (struct pmusim_options){.guest = "kernprof-claims", .append = append},
                 (struct verify_options){.tolerated = keep, .context = reports});
    session_run(session, NULL);
}

static void assert_begins(const char *text, const char *start)
{
    assert_memory_equal(text, start, strlen(start));
}

static void exactly_the_known_wrong_backtraces_are_reported(void **state)
{
    (void)state;
    /* At `push %ebp` it omits the sampled function, and at `ret` it skips the caller. */
    static const struct {
        const char *function;
        bool at_ret;
        const char *expected;
        const char *found;
    } known[] = {
        {"outer", false, "outer", "main"},   {"middle", false, "middle", "outer"},
        {"inner", false, "inner", "middle"}, {"inner", true, "middle", "outer"},
        {"middle", true, "outer", "main"},   {"outer", true, "main", "x86_start"},
    };
    struct session session;
    struct reports reports = {0};
    run_expecting(&session, PMUSIM_EXPECT_EITHER, &reports);
    session_assert_passed(&session);
    assert_int_equal(session.results->tallies[VERIFY_BACKTRACES].right, 15 - LENGTH(known));
    assert_int_equal(reports.count, LENGTH(known));

    for (size_t i = 0; i < LENGTH(known); i++) {
        const struct verify_finding *finding = &reports.findings[i];
        struct pmusim_symbol function;
        assert_true(pmusim_symbol_named(session.machine, known[i].function, &function));
        assert_int_equal(finding->pc, function.address + (known[i].at_ret ? function.size - 1 : 0));
        assert_begins(finding->what, known[i].at_ret ? "frame 1 " : "frame 0 ");
        assert_begins(finding->expected, known[i].expected);
        assert_begins(finding->found, known[i].found);
    }
    session_close(&session);
}

static void it_passes_only_with_its_known_bugs_marked(void **state)
{
    (void)state;
    struct session session;
    session_open(&session, (struct pmusim_options){.guest = "kernprof-claims"},
                 (struct verify_options){0});
    session_run(&session, NULL);
    session_assert_passed(&session);
    assert_int_equal(session.results->tallies[VERIFY_BACKTRACES].wrong, 6);
    session_close(&session);

    struct reports reports = {0};
    run_expecting(&session, PMUSIM_EXPECT_RIGHT, &reports);
    session_assert_failed(&session, VERIFY_BACKTRACES, "frame 0 of a backtrace is wrong");
    session_close(&session);

    run_expecting(&session, PMUSIM_EXPECT_WRONG, &reports);
    session_assert_failed(&session, VERIFY_BACKTRACES, "right, but marked as wrong");
    session_close(&session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_known_wrong_backtraces_are_reported),
        cmocka_unit_test(it_passes_only_with_its_known_bugs_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
