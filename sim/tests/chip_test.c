/* A PMU by itself, as a driver's test uses one. */
#include "pmusim/chip.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void count_warning(void *context, enum pmusim_warning kind, const char *text)
{
    (void)kind, (void)text;
    ++*(uint32_t *)context;
}

static struct pmusim_pmu_register find(struct pmusim_chip *chip, const char *name)
{
    struct pmusim_pmu_register found = {0};
    for (size_t i = 0; pmusim_chip_register(chip, i, &found); i++) {
        if (strcmp(found.name, name) == 0) {
            return found;
        }
    }
    fail_msg("there is no %s", name);
    return found;
}

static void each_event_takes_a_cycle_which_a_threshold_sees(void **state)
{
    (void)state;
    enum { INST_RETIRED = 0xc0, USR = 1 << 16, EN = 1 << 22, AT_LEAST_ONE = 1 << 24 };
    enum { PERFCTR0 = 0xc1, PERFEVTSEL0 = 0x186, INVERT = 1 << 23 };
    struct pmusim_error error;
    struct pmusim_chip *chip = pmusim_chip_create("p6", (struct pmusim_log){0}, &error);
    assert_true(
        pmusim_chip_write(chip, PERFEVTSEL0, INST_RETIRED | USR | EN | AT_LEAST_ONE | INVERT));
    pmusim_chip_count(chip, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_USER, 10);
    pmusim_chip_count(chip, 0, PMUSIM_USER, 3);
    uint64_t idle_cycles = 0;
    assert_true(pmusim_chip_read(chip, PERFCTR0, &idle_cycles));
    assert_int_equal(idle_cycles, 3);
    pmusim_chip_destroy(chip);
}

static void a_subevent_counts_as_its_parent_too(void **state)
{
    (void)state;
    enum { BR_INST_RETIRED = 0xc4, USR = 1 << 16, EN = 1 << 22 };
    enum { PERFCTR0 = 0xc1, PERFEVTSEL0 = 0x186 };
    struct pmusim_error error;
    struct pmusim_chip *chip = pmusim_chip_create("p6", (struct pmusim_log){0}, &error);
    assert_true(pmusim_chip_write(chip, PERFEVTSEL0, BR_INST_RETIRED | USR | EN));
    struct pmusim_subevents subevents = {{0}};
    pmusim_subevents_add(&subevents, PMUSIM_CONDITIONAL_BRANCHES);
    pmusim_subevents_add(&subevents, PMUSIM_INDIRECT_BRANCHES);
    pmusim_chip_count_subevents(chip, 0, &subevents, PMUSIM_USER, 7);
    uint64_t branches = 0;
    assert_true(pmusim_chip_read(chip, PERFCTR0, &branches));
    assert_int_equal(branches, 7);
    pmusim_chip_destroy(chip);
}

static void looking_at_registers_never_warns(void **state)
{
    (void)state;
    uint32_t warnings = 0;
    struct pmusim_error error;
    struct pmusim_chip *chip =
        pmusim_chip_create("cortex-a9", (struct pmusim_log){&warnings, count_warning}, &error);
    assert_true(pmusim_chip_write(chip, find(chip, "PMSELR").address, 9));
    uint64_t address = find(chip, "PMXEVCNTR").address;
    assert_int_equal(warnings, 0);
    assert_true(pmusim_chip_read(chip, address, &(uint64_t){0}));
    assert_int_equal(warnings, 1);
    pmusim_chip_destroy(chip);
}

static void a_branch_reaches_the_trace_store(void **state)
{
    (void)state;
    enum { DEBUG_CTL = 0x1d9, DS_AREA = 0x600, TR = 1 << 6, BTS = 1 << 7 };
    struct pmusim_error error;
    struct pmusim_chip *chip = pmusim_chip_create("core2", (struct pmusim_log){0}, &error);
    const uint64_t area[] = {0x200, 0x200, 0x200 + 4 * 24 + 1, 0x1000};
    memcpy(pmusim_chip_memory(chip) + 0x100, area, sizeof area);
    assert_true(pmusim_chip_write(chip, DS_AREA, 0x100));
    assert_true(pmusim_chip_write(chip, DEBUG_CTL, TR | BTS));
    pmusim_chip_branch(chip, &(struct pmusim_branch){.from = 0x1234, .to = 0x5678});
    const uint64_t record[] = {0x1234, 0x5678};
    assert_memory_equal(pmusim_chip_memory(chip) + 0x200, record, sizeof record);
    pmusim_chip_destroy(chip);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_event_takes_a_cycle_which_a_threshold_sees),
        cmocka_unit_test(a_subevent_counts_as_its_parent_too),
        cmocka_unit_test(looking_at_registers_never_warns),
        cmocka_unit_test(a_branch_reaches_the_trace_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
