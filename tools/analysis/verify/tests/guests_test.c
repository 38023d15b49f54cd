/* Real guests: right ones pass, and each mistake planted in a profiler is caught. */
#include "tools/analysis/verify/tests/session.h"

#include <string.h>

static const enum pmusim_engine engines[] = {PMUSIM_ENGINE_FAST, PMUSIM_ENGINE_STEP};

static void run_to_pass(struct session *session, struct pmusim_options options)
{
    session_open(
        session, options,
        (struct verify_options){.skid_min = options.skid_min, .skid_max = options.skid_max});
    session_run(session, NULL);
    session_assert_passed(session);
}

static void assert_tally(const struct session *session, enum verify_kind kind, uint64_t right,
                         uint64_t wrong)
{
    assert_int_equal(session->results->tallies[kind].right, right);
    assert_int_equal(session->results->tallies[kind].wrong, wrong);
    assert_int_equal(session->results->tallies[kind].unchecked, 0);
}

static void randomly_programmed_counters_pass_under_any_skid(void **state)
{
    (void)state;
    static const uint32_t skids[][2] = {{0, 0}, {1, 1}, {0, 40}, {300, 300}};
    for (uint32_t i = 0; i < LENGTH(skids) * LENGTH(engines); i++) {
        char append[32];
        snprintf(append, sizeof append, "seed=%u", i + 1);
        struct session session;
        run_to_pass(&session, (struct pmusim_options){.guest = "programming",
                                                      .append = append,
                                                      .engine = engines[i % LENGTH(engines)],
                                                      .skid_min = skids[i / LENGTH(engines)][0],
                                                      .skid_max = skids[i / LENGTH(engines)][1]});
        struct pmusim_stats stats;
        pmusim_stats(session.machine, &stats);
        assert_true(stats.pmu_interrupts > 50);
        assert_tally(&session, VERIFY_OVERFLOWS, stats.overflows, 0);
        assert_tally(&session, VERIFY_INTERRUPTS, stats.pmu_interrupts, 0);
        session_close(&session);
    }
}

static void the_profiler_passes_with_skid_and_without_symbols(void **state)
{
    (void)state;
    static const struct pmusim_options runs[] = {
        {.guest = "profiled"},
        {.guest = "profiled", .engine = PMUSIM_ENGINE_STEP, .skid_min = 3, .skid_max = 30},
        {.guest = "profiled-stripped"},
    };
    for (size_t i = 0; i < LENGTH(runs); i++) {
        struct session session;
        run_to_pass(&session, runs[i]);
        uint64_t samples = session_printed(&session, "samples=");
        assert_true(samples > 100);
        assert_tally(&session, VERIFY_SAMPLES, samples, 0);
        assert_tally(&session, VERIFY_SAMPLING, samples, 0);
        assert_tally(&session, VERIFY_BACKTRACES, samples, 0);
        assert_tally(&session, VERIFY_COUNTS, 3, 0);

        /* Into work, middle, leaf, tail_caller and leaf again, and then that there are no more. */
        assert_tally(&session, VERIFY_ARCS, 6, 0);
        session_close(&session);
    }
}

static void the_profilers_backtraces_are_right_on_every_instruction(void **state)
{
    (void)state;
    struct session session;
    run_to_pass(&session, (struct pmusim_options){.guest = "every-instruction"});
    struct pmusim_stats stats;
    pmusim_stats(session.machine, &stats);
    uint64_t instructions = stats.totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_USER];
    assert_true(instructions > 500);
    assert_tally(&session, VERIFY_SAMPLES, instructions, 0);
    assert_tally(&session, VERIFY_BACKTRACES, instructions, 0);
    session_close(&session);
}

static void the_shadow_stack_follows_jumps_handlers_and_tasks(void **state)
{
    (void)state;
    struct session session;
    run_to_pass(&session, (struct pmusim_options){.guest = "control-flow"});
    uint64_t claims = session_printed(&session, "claims=");
    assert_true(claims > 200);
    assert_tally(&session, VERIFY_BACKTRACES, claims, claims);
    assert_tally(&session, VERIFY_BRANCH_RECORDS, 4, 1);
    session_close(&session);
}

static void each_fault_in_a_profiler_is_caught(void **state)
{
    (void)state;
    static const struct {
        const char *append;
        enum verify_kind kind;
        const char *words;
    } faults[] = {
        {"fault=wrong-pc", VERIFY_SAMPLES, "wrong PC"},
        {"fault=lost-sample", VERIFY_SAMPLING, "counter 1 was lost"},
        {"fault=lost-tick", VERIFY_SAMPLING, "the timer was lost"},
        {"fault=duplicate-sample", VERIFY_SAMPLING, "counter 1 is a duplicate"},
        {"fault=wrong-frame", VERIFY_BACKTRACES, "frame 1 of a backtrace is wrong"},
        {"fault=short-backtrace", VERIFY_BACKTRACES, "frame 1 of a backtrace is missing"},
        {"fault=wrong-event", VERIFY_COUNTS, "count of branches"},
        {"fault=wrong-privilege", VERIFY_COUNTS, "count of branches"},
        {"fault=count-off-by-one", VERIFY_COUNTS, "count of loads + stores"},
        {"fault=lost-wrap", VERIFY_COUNTS, "count of counter 1"},
        {"fault=arc-off-by-one", VERIFY_ARCS, "has a wrong count"},
        {"fault=lost-arc", VERIFY_ARCS, "is missing"},
    };
    for (size_t i = 0; i < LENGTH(faults); i++) {
        struct session session;
        session_open(&session,
                     (struct pmusim_options){.guest = "profiled", .append = faults[i].append},
                     (struct verify_options){0});
        session_run(&session, NULL);
        session_assert_failed(&session, faults[i].kind, faults[i].words);
        session_close(&session);
    }
}

static void a_failure_stops_the_run_and_names_the_source_line(void **state)
{
    (void)state;
    struct session session;
    session_open(&session,
                 (struct pmusim_options){.guest = "profiled", .append = "fault=lost-wrap"},
                 (struct verify_options){0});
    session_run(&session, NULL);
    assert_int_equal(session.result.stop, PMUSIM_STOP_REQUESTED);
    assert_non_null(strstr(session.results->failure.where, "main+0x"));
    assert_non_null(strstr(session.results->failure.where, "profiled.c:"));
    session_close(&session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(randomly_programmed_counters_pass_under_any_skid),
        cmocka_unit_test(the_profiler_passes_with_skid_and_without_symbols),
        cmocka_unit_test(the_profilers_backtraces_are_right_on_every_instruction),
        cmocka_unit_test(the_shadow_stack_follows_jumps_handlers_and_tasks),
        cmocka_unit_test(each_fault_in_a_profiler_is_caught),
        cmocka_unit_test(a_failure_stops_the_run_and_names_the_source_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
