/* Lint on a PMU by itself, as a host test of a driver uses it. */
#include "pmusim/lint.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { PMCR = 0x90c0, PMCNTENSET = 0x90c1, PMOVSR = 0x90c3, PMCCNTR = 0x90d0, PMINTENSET = 0x90e1 };
enum { PMC0 = 0xc1, PERFEVTSEL0 = 0x186, GLOBAL_STATUS = 0x38e, GLOBAL_CTRL = 0x38f };
enum { COUNTS = 0x4200c0, SAMPLES = COUNTS | 1 << 20, PERIOD = 1000 };
#define CYCLE_COUNTER 0x80000000U

struct bench {
    struct pmusim_chip *chip;
    struct pmusim_lint *lint;
};

static struct bench open_bench(const char *machine)
{
    struct pmusim_error error;
    struct bench bench = {pmusim_chip_create(machine, (struct pmusim_log){0}, &error), NULL};
    assert_non_null(bench.chip);
    bench.lint = pmusim_lint_attach_chip(bench.chip, &error);
    assert_non_null(bench.lint);
    assert_null(pmusim_lint_attach_chip(bench.chip, &error));
    return bench;
}

static void put(struct bench bench, uint64_t address, uint64_t value)
{
    assert_true(pmusim_chip_write(bench.chip, address, value));
}

static void get(struct bench bench, uint64_t address)
{
    assert_true(pmusim_chip_read(bench.chip, address, &(uint64_t){0}));
}

static void run(struct bench bench, uint64_t instructions)
{
    pmusim_chip_count(bench.chip, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_KERNEL,
                      instructions);
}

/* Expects one finding about this register, or none if that is NULL. */
static void close_bench(struct bench bench, enum pmusim_finding_kind kind, const char *name)
{
    pmusim_lint_finish(bench.lint);
    const struct pmusim_finding *finding = pmusim_lint_finding(bench.lint, 0);
    bool is_right = name == NULL
                        ? finding == NULL
                        : finding != NULL && pmusim_lint_finding(bench.lint, 1) == NULL &&
                              finding->kind == kind && strcmp(finding->link.name, name) == 0;
    if (!is_right) {
        pmusim_lint_print(bench.lint, stderr);
    }
    pmusim_lint_destroy(bench.lint);
    pmusim_chip_destroy(bench.chip);
    assert_true(is_right);
}

static void expect_silence(struct bench bench)
{
    close_bench(bench, PMUSIM_LINT_KIND_COUNT, NULL);
}

static struct bench sample_cycles_once(void)
{
    struct bench bench = open_bench("cortex-a9");
    put(bench, PMCCNTR, (uint32_t)-PERIOD);
    put(bench, PMINTENSET, CYCLE_COUNTER);
    put(bench, PMCNTENSET, CYCLE_COUNTER);
    put(bench, PMCR, 1);
    run(bench, PERIOD - 1);
    assert_false(pmusim_chip_line(bench.chip));
    run(bench, 1);
    assert_true(pmusim_chip_line(bench.chip));
    put(bench, PMCCNTR, (uint32_t)-PERIOD);
    return bench;
}

static void a_handler_that_clears_its_flag_lowers_the_line(void **state)
{
    (void)state;
    struct bench bench = sample_cycles_once();
    put(bench, PMOVSR, CYCLE_COUNTER);
    assert_false(pmusim_chip_line(bench.chip));
    expect_silence(bench);
}

static void one_that_does_not_is_caught(void **state)
{
    (void)state;
    struct bench bench = sample_cycles_once();
    assert_true(pmusim_chip_line(bench.chip));
    close_bench(bench, PMUSIM_LINT_FLAG_STAYS, "PMOVSR");
}

static struct bench sample_without_clearing(bool reads_status)
{
    struct bench bench = open_bench("core2");
    put(bench, PERFEVTSEL0, SAMPLES);
    for (uint32_t i = 0; i < 3; i++) {
        put(bench, PMC0, (uint32_t)-PERIOD);
        run(bench, PERIOD);
        get(bench, reads_status ? GLOBAL_STATUS : PMC0);
    }
    assert_true(pmusim_chip_line(bench.chip));
    return bench;
}

static void under_pulses_a_stale_flag_matters_only_to_a_handler_that_reads_it(void **state)
{
    (void)state;
    expect_silence(sample_without_clearing(false));
    close_bench(sample_without_clearing(true), PMUSIM_LINT_FLAG_STAYS, "PERF_GLOBAL_OVF_CTRL");
}

static void a_flag_may_be_polled_in_place_of_an_interrupt(void **state)
{
    (void)state;
    for (uint32_t polls = 0; polls < 2; polls++) {
        struct bench bench = open_bench("core2");
        put(bench, PMC0, (uint32_t)-PERIOD);
        put(bench, PERFEVTSEL0, COUNTS);
        run(bench, 50000);
        put(bench, PERFEVTSEL0, 0);
        get(bench, polls != 0 ? GLOBAL_STATUS : GLOBAL_CTRL);
        close_bench(bench, PMUSIM_LINT_INTERRUPT_OFF, polls != 0 ? NULL : "PERFEVTSEL0");
    }
}

static void a_saved_count_may_be_restored_with_the_interrupt_on(void **state)
{
    (void)state;
    struct bench bench = open_bench("core2");
    for (uint64_t count = 0; count < 100000; count += 20000) {
        put(bench, PMC0, count);
        put(bench, PERFEVTSEL0, SAMPLES);
        run(bench, 20000);
        put(bench, PERFEVTSEL0, 0);
        get(bench, PMC0);
    }
    expect_silence(bench);
}

static void a_short_measurement_has_to_be_read_soon(void **state)
{
    (void)state;
    for (uint64_t delay = 100; delay <= 100000; delay *= 1000) {
        struct bench bench = open_bench("core2");
        put(bench, PERFEVTSEL0, COUNTS);
        run(bench, 5);
        put(bench, GLOBAL_CTRL, 2);
        run(bench, delay);
        get(bench, PMC0);
        close_bench(bench, PMUSIM_LINT_LEFT_STOPPED, delay == 100 ? NULL : "PERF_GLOBAL_CTRL");
    }
}

static void a_level_that_is_met_in_a_later_run_is_no_mistake(void **state)
{
    (void)state;
    for (uint64_t in_user_mode = 0; in_user_mode < 2; in_user_mode++) {
        struct bench bench = open_bench("p6");
        for (uint64_t turn = 0; turn < 2; turn++) {
            put(bench, PERFEVTSEL0, 0x4100c0);
            run(bench, 5000);
            pmusim_chip_count(bench.chip, 0, PMUSIM_USER, turn * in_user_mode);
            put(bench, PERFEVTSEL0, 0);
        }
        close_bench(bench, PMUSIM_LINT_WRONG_LEVEL, in_user_mode != 0 ? NULL : "PerfEvtSel0");
    }
}

static void a_probe_in_a_long_run_may_miss_its_level(void **state)
{
    (void)state;
    struct bench bench = open_bench("p6");
    put(bench, PERFEVTSEL0, 0x4100c0);
    run(bench, 1000);
    put(bench, PERFEVTSEL0, 0);
    run(bench, 1000000);
    expect_silence(bench);
}

static void single_shots_with_other_periods_need_no_reload(void **state)
{
    (void)state;
    for (uint32_t step = 0; step < 2; step++) {
        struct bench bench = open_bench("p6");
        for (uint32_t shot = 0; shot < 3; shot++) {
            put(bench, PMC0, 0);
            put(bench, PMC0, (uint32_t) - (PERIOD + shot * step));
            put(bench, PERFEVTSEL0, SAMPLES);
            run(bench, 50000);
            put(bench, PERFEVTSEL0, 0);
        }
        close_bench(bench, PMUSIM_LINT_NOT_RELOADED, step != 0 ? NULL : "PerfCtr0");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handler_that_clears_its_flag_lowers_the_line),
        cmocka_unit_test(one_that_does_not_is_caught),
        cmocka_unit_test(under_pulses_a_stale_flag_matters_only_to_a_handler_that_reads_it),
        cmocka_unit_test(a_flag_may_be_polled_in_place_of_an_interrupt),
        cmocka_unit_test(a_saved_count_may_be_restored_with_the_interrupt_on),
        cmocka_unit_test(a_short_measurement_has_to_be_read_soon),
        cmocka_unit_test(a_level_that_is_met_in_a_later_run_is_no_mistake),
        cmocka_unit_test(a_probe_in_a_long_run_may_miss_its_level),
        cmocka_unit_test(single_shots_with_other_periods_need_no_reload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
