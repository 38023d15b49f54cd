/* Lint on a live P6, under both engines, with the guests of guests.S. */
#include "pmusim/lint.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { LIMIT = 200000 };

struct outcome {
    enum pmusim_stop stop;
    uint32_t exit_code;
    uint64_t interrupts;
    size_t finding_count;
    struct pmusim_finding finding; /* the first */
    char printed[2048];
};

static struct outcome run_engine(const char *guest, enum pmusim_engine engine)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/lint_%s.elf", GUEST_DIRECTORY, guest);
    struct pmusim_error error;
    struct pmusim *machine = pmusim_create(
        &(struct pmusim_options){.guest = path, .machine = "p6", .engine = engine}, &error);
    if (machine == NULL) {
        fail_msg("%s", error.message);
    }
    struct pmusim_lint *lint = pmusim_lint_attach(machine, &error);
    assert_non_null(lint);

    struct pmusim_result result = pmusim_run(machine, LIMIT);
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    struct outcome outcome = {
        .stop = result.stop, .exit_code = result.exit_code, .interrupts = stats.pmu_interrupts};
    pmusim_lint_finish(lint);
    pmusim_destroy(machine);

    while (pmusim_lint_finding(lint, outcome.finding_count) != NULL) {
        outcome.finding_count++;
    }
    if (outcome.finding_count != 0) {
        outcome.finding = *pmusim_lint_finding(lint, 0);
    }
    FILE *out = fmemopen(outcome.printed, sizeof outcome.printed, "w");
    assert_non_null(out);
    pmusim_lint_print(lint, out);
    fclose(out);
    pmusim_lint_destroy(lint);
    return outcome;
}

static struct outcome run(const char *guest, enum pmusim_stop stop)
{
    struct outcome fast = run_engine(guest, PMUSIM_ENGINE_FAST);
    struct outcome step = run_engine(guest, PMUSIM_ENGINE_STEP);
    assert_int_equal(fast.stop, stop);
    assert_int_equal(step.stop, stop);
    assert_string_equal(fast.printed, step.printed);
    return fast;
}

static struct outcome run_wrong(const char *guest, enum pmusim_stop stop,
                                enum pmusim_finding_kind kind, const char *part)
{
    struct outcome outcome = run(guest, stop);
    if (outcome.finding_count != 1 || outcome.finding.kind != kind ||
        strstr(outcome.printed, part) == NULL) {
        fail_msg("%s: expected one finding, with \"%s\", in:\n%s", guest, part, outcome.printed);
    }
    return outcome;
}

/* Returns the number of interrupts that the guest took. */
static uint64_t run_right(const char *guest)
{
    struct outcome outcome = run(guest, PMUSIM_STOP_GUEST);
    assert_string_equal(outcome.printed, "");
    return outcome.interrupts;
}

static void enable_bit_left_clear_gives_no_count_and_lint_says_why(void **state)
{
    (void)state;
    struct outcome outcome =
        run_wrong("enable_left_clear", PMUSIM_STOP_GUEST, PMUSIM_LINT_NEVER_COUNTS,
                  "lint: counter 0 is set to event 0xC0 (INST_RETIRED) but never counts: "
                  "PerfEvtSel0.EN is clear (bit 22)\n      at enable_left_clear+0x1a (guests.S:");
    assert_int_equal(outcome.exit_code, (uint8_t)-100);
    assert_int_equal(outcome.interrupts, 0);
    assert_int_equal(outcome.finding.instruction, 8);
}

static void other_reasons_for_never_counting_are_named(void **state)
{
    (void)state;
    run_wrong("enable_in_the_wrong_select", PMUSIM_STOP_GUEST, PMUSIM_LINT_NEVER_COUNTS,
              "bit 22 of PerfEvtSel0");
    run_wrong("no_level", PMUSIM_STOP_GUEST, PMUSIM_LINT_NEVER_COUNTS, "no privilege level");
    run_wrong("unknown_event", PMUSIM_STOP_GUEST, PMUSIM_LINT_NEVER_COUNTS,
              "event 0x3C but never counts: the chip has no such event");
}

static void reserved_bits_are_reported_once_with_a_count(void **state)
{
    (void)state;
    struct outcome outcome =
        run_wrong("reserved_bits", PMUSIM_STOP_GUEST, PMUSIM_LINT_RESERVED_BITS,
                  "PerfEvtSel0 sets reserved bits 0x200000");
    assert_int_equal(outcome.finding.count, 3);
}

static void lost_overflows_are_reported_with_their_cause(void **state)
{
    (void)state;
    run_wrong("masked_lvtpc", PMUSIM_STOP_GUEST, PMUSIM_LINT_OVERFLOW_LOST, "masked LVTPC");
    run_wrong("overflows_twice_with_interrupts_off", PMUSIM_STOP_GUEST, PMUSIM_LINT_OVERFLOW_LOST,
              "has still not been taken");
}

static void interrupts_that_are_never_taken_are_reported(void **state)
{
    (void)state;
    run_wrong("interrupts_left_off", PMUSIM_STOP_GUEST, PMUSIM_LINT_NEVER_TAKEN, "counter 0");
    run_wrong("no_eoi", PMUSIM_STOP_GUEST, PMUSIM_LINT_NEVER_TAKEN, "counter 0");
    run_wrong("halts_with_interrupts_off", PMUSIM_STOP_DEADLOCK, PMUSIM_LINT_NEVER_TAKEN,
              "counter 0");
}

static void periods_that_end_within_the_handler_are_reported(void **state)
{
    (void)state;
    run_wrong("period_1", PMUSIM_STOP_LIMIT, PMUSIM_LINT_NO_PROGRESS, "period of 1,");
    run_wrong("period_2", PMUSIM_STOP_LIMIT, PMUSIM_LINT_NO_PROGRESS, "period of 2,");
    run_wrong("nmi_period_1", PMUSIM_STOP_LIMIT, PMUSIM_LINT_NO_PROGRESS, "period of 1,");
    run_wrong("user_period_1", PMUSIM_STOP_LIMIT, PMUSIM_LINT_NO_PROGRESS, "period of 1,");
}

static void one_instruction_between_interrupts_is_progress(void **state)
{
    (void)state;
    assert_true(run_right("period_3") >= 2000);
}

static void loops_that_are_always_interrupted_at_one_pc_make_progress(void **state)
{
    (void)state;
    assert_true(run_right("period_in_step_with_the_loop") >= 199);
    assert_int_equal(run_right("overflows_in_a_critical_section"), 100);
}

static void usual_ways_to_start_and_stop_are_correct(void **state)
{
    (void)state;
    run_right("programs_then_enables_then_stops");
    run_right("uses_counter_1_alone");
}

static void shared_and_last_interrupts_are_correct(void **state)
{
    (void)state;
    assert_true(run_right("two_counters_overflow_together") >= 20);
    assert_int_equal(run_right("exits_just_after_an_overflow"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enable_bit_left_clear_gives_no_count_and_lint_says_why),
        cmocka_unit_test(other_reasons_for_never_counting_are_named),
        cmocka_unit_test(reserved_bits_are_reported_once_with_a_count),
        cmocka_unit_test(lost_overflows_are_reported_with_their_cause),
        cmocka_unit_test(interrupts_that_are_never_taken_are_reported),
        cmocka_unit_test(periods_that_end_within_the_handler_are_reported),
        cmocka_unit_test(one_instruction_between_interrupts_is_progress),
        cmocka_unit_test(loops_that_are_always_interrupted_at_one_pc_make_progress),
        cmocka_unit_test(usual_ways_to_start_and_stop_are_correct),
        cmocka_unit_test(shared_and_last_interrupts_are_correct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
