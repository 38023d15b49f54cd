/* How findings are merged, ordered and printed. */
#include "sim/lint/tests/script.h"

static void assert_printed(struct script *script, const char *expected)
{
    char text[4096] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    pmusim_lint_finish(script->lint);
    pmusim_lint_print(script->lint, out);
    fclose(out);
    assert_string_equal(text, expected);
}

static void a_finding_names_the_thing_the_cause_the_site_and_the_way_out(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_NONE, true);
    run(script, 2000416);
    script->pc += 28;
    overflow(script, 0, PMUSIM_PMU_INTERRUPT_DROPPED);
    assert_printed(
        script,
        "lint: overflow of counter 0 lost: LVTPC is still masked from the previous interrupt\n"
        "      at pc+28, instruction 2,000,417; the handler must clear bit 16\n");
}

static void a_late_finding_has_the_origin_of_the_mistake(void **state)
{
    struct script *script = *state;
    script->origin = (struct pmusim_origin){0, 0x5000};
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    script->origin = (struct pmusim_origin){0};
    run(script, 1000);
    pmusim_lint_finish(script->lint);
    assert_int_equal(pmusim_lint_finding(script->lint, 0)->origin.address_space, 0x5000);
}

static void a_clean_run_prints_nothing(void **state)
{
    struct script *script = *state;
    assert_printed(script, "");
}

static void repeats_are_counted_and_findings_come_in_the_guests_order(void **state)
{
    struct script *script = *state;
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    for (uint32_t i = 0; i < 1000; i++) {
        run(script, 998);
        emit(script, PMUSIM_PMU_RESERVED_BITS, 0, 0x200000 + i);
    }
    assert_printed(script, "lint: counter 0 is set to event 0x01 but never counts: no enable\n"
                           "      at pc+0, instruction 1; mend it\n"
                           "lint: a write to CONTROL sets reserved bits 0x200000\n"
                           "      at pc+0, instruction 999 (first of 1,000); write them as 0, "
                           "since a real chip may fault\n");
}

static void a_flood_of_sites_is_counted_and_hides_no_other_kind(void **state)
{
    struct script *script = *state;
    for (uint32_t i = 0; i < 1000; i++) {
        script->pc++;
        emit(script, PMUSIM_PMU_RESERVED_BITS, 0, 1);
    }
    control(script, 0, 1, PMUSIM_IDLE_DISABLED, false);
    pmusim_lint_finish(script->lint);
    assert_int_equal(pmusim_lint_finding(script->lint, 15)->unlisted, 1000 - 16);
    assert_int_equal(pmusim_lint_finding(script->lint, 16)->kind, PMUSIM_LINT_NEVER_COUNTS);
    assert_null(pmusim_lint_finding(script->lint, 17));
}

static void lint_does_not_ask_for_every_instruction(void **state)
{
    struct script *script = *state;
    assert_null(script->observer.instruction);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINT_TEST(a_finding_names_the_thing_the_cause_the_site_and_the_way_out),
        LINT_TEST(a_late_finding_has_the_origin_of_the_mistake),
        LINT_TEST(a_clean_run_prints_nothing),
        LINT_TEST(repeats_are_counted_and_findings_come_in_the_guests_order),
        LINT_TEST(a_flood_of_sites_is_counted_and_hides_no_other_kind),
        LINT_TEST(lint_does_not_ask_for_every_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
