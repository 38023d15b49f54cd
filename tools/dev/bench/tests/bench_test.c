/* The benchmark's checks, order and arithmetic. Nothing here depends on how long a command takes.
 */
#include "tools/dev/bench/bench.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static char scratch[] = "/tmp/pmusim-bench-XXXXXX";

static int make_scratch(void **state)
{
    (void)state;
    return mkdtemp(scratch) != NULL ? setenv("SCRATCH", scratch, 1) : -1;
}

static int remove_scratch(void **state)
{
    (void)state;
    return rmdir(scratch);
}

static void expect_in(const char *text, const char *part)
{
    if (strstr(text, part) == NULL) {
        fail_msg("'%s' is not in:\n%s", part, text);
    }
}

static void a_command_that_does_not_prove_its_work_fails(void **state)
{
    (void)state;
    static const struct {
        struct bench_command command;
        const char *message;
    } rows[] = {
        {{"sh -c 'echo done; exit 3'", .proof = "done"}, "status 3, not 0"},
        {{"echo done", "done", .status = 1}, "status 0, not 1"},
        {{"echo begun", .proof = "done"}, "nothing like 'done':\nbegun"},
        {{"echo done", "done", .prepare = "false"}, "false\nended with status 1"},
        {{"echo done", "done", .product = "trace"}, "did not write trace"},
        {{"no-such-program", .proof = "."}, "no-such-program: No such file"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        struct cost cost;
        struct pmusim_error error;
        assert_false(bench_run(&rows[i].command, &cost, NULL, &error));
        expect_in(error.message, rows[i].message);
    }
}

#define LOG(name) "sh -c 'echo -n \"" name "-$WORKLOAD \" | tee -a \"$SCRATCH/log\"'"

static void runs_alternate_and_cases_share_a_baseline(void **state)
{
    (void)state;
    static const struct bench_case cases[] = {
        {"a", "", "x y", .subject = {LOG("a"), .proof = "a"},
         .baseline = {LOG("base"), .proof = "base"}},
        {"b", "", "y x", .subject = {LOG("b"), .proof = "b"},
         .baseline = {LOG("base"), .proof = "base"}},
    };
    struct plan plan = {0};
    plan_add(&plan, &cases[0], NULL);
    plan_add(&plan, &cases[1], "x");
    assert_true(plan_run(&plan, 2, NULL));
    plan_free(&plan);

    const struct bench_command show = {"cat $SCRATCH/log", ".", .product = "log"};
    struct cost cost;
    struct pmusim_error error;
    char *log = NULL;
    assert_true(bench_run(&show, &cost, &log, &error));
    assert_string_equal(log, "base-x a-x b-x base-y a-y base-x a-x b-x base-y a-y ");
    assert_int_equal(lround(cost.product_mb * 1e6), strlen(log));
    free(log);
}

static const char *tables_of(const struct plan *plan)
{
    static char text[4096];
    FILE *out = fmemopen(text, sizeof text, "w");
    print_tables(plan, false, out);
    fclose(out);
    return text;
}

static void results_are_geometric_means_beside_their_targets(void **state)
{
    (void)state;
    static const struct bench_case cases[] = {
        {"slow",
         "this",
         "x y",
         {.line = "a"},
         {.line = "b"},
         .target = {.time = 3.9, .memory = 0.6}},
        {"fast",
         "that",
         "x y",
         {.line = "b"},
         {.line = "a"},
         .target = {.speed = 3.9, .peak_mb = 39}},
    };
    struct plan plan = {0};
    plan_add(&plan, &cases[0], NULL);
    plan_add(&plan, &cases[1], NULL);
    assert_int_equal(plan.series_count, 4);
    plan.series[plan.pairings[0].subject].cost = (struct cost){.seconds = 2, .peak_mb = 10};
    plan.series[plan.pairings[0].baseline].cost = (struct cost){.seconds = 1, .peak_mb = 10};
    plan.series[plan.pairings[1].subject].cost = (struct cost){.seconds = 24, .peak_mb = 10};
    plan.series[plan.pairings[1].baseline].cost = (struct cost){.seconds = 3, .peak_mb = 40};

    const char *text = tables_of(&plan);
    expect_in(text, "| 4.00× time | 0.50× | ≤ 3.9× time: **missed**; ≤ 0.6× memory: met |\n");
    expect_in(text, "| 4.00× speed | 2.00× | ≥ 3.9× speed: met; ≤ 39 MB: **missed** |\n");
    expect_in(text, "| `slow` | y | 24.000 s, 10 MB | 3.000 s, 40 MB | 8.00× time | 0.25× |\n");
    plan_free(&plan);
}

static void a_failure_gives_no_figure_and_stops_no_other_case(void **state)
{
    (void)state;
    static const struct bench_case cases[] = {
        {"bad", "this", "x", .subject = {"false", .proof = "^"},
         .baseline = {"true", .proof = "^"}},
        {"good", "that", "x", .subject = {"echo", .proof = "^"},
         .baseline = {"true", .proof = "^"}},
    };
    struct plan plan = {0};
    plan_add(&plan, &cases[0], NULL);
    plan_add(&plan, &cases[1], NULL);
    assert_false(plan_run(&plan, 2, NULL));
    const char *text = tables_of(&plan);
    expect_in(text, "| `bad` | this | **failed** | | |\n");
    expect_in(strstr(text, "| `good` | that |"), "× time");
    plan_free(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_that_does_not_prove_its_work_fails),
        cmocka_unit_test(runs_alternate_and_cases_share_a_baseline),
        cmocka_unit_test(results_are_geometric_means_beside_their_targets),
        cmocka_unit_test(a_failure_gives_no_figure_and_stops_no_other_case),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
