/* Core 2's counters and PEBS. Numbers are from Intel's manual, and not shared with the model. */
#include "pmu/core/tests/memory.h"

#include <string.h>

extern const struct pmu_model core2_pmu;

enum { PMC0 = 0xC1, PMC1 = 0xC2, SEL0 = 0x186, SEL1 = 0x187, FIXED0 = 0x309, FIXED_CTRL = 0x38D };
enum { STATUS = 0x38E, GLOBAL = 0x38F, CLEAR = 0x390, PEBS_ENABLE = 0x3F1, DS_AREA = 0x600 };
enum { DEBUGCTL = 0x1D9, LBR = 1, TRACE = 0xC0, FREEZE_LBR = 1 << 11, FREEZE_COUNTERS = 1 << 12 };
enum {
    OS = 1 << 17,
    INT = 1 << 20,
    EN = 1 << 22,
    INSTRUCTIONS = 0xC0,
    RUN = INSTRUCTIONS | OS | EN
};
enum { AREA = MEMORY_BASE, BUFFER = MEMORY_BASE + MEMORY_PAGE, SAMPLE = 144 };

#define WRAP (UINT64_C(1) << 40)
#define FIXED(bits) ((uint64_t)(bits) << 32)
#define BUFFER_FLAG (UINT64_C(1) << 62)

static int setup(void **state)
{
    *state = memory_rig_create(&core2_pmu);
    return 0;
}

static void retire(struct rig *rig, uint64_t count)
{
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, count);
}

static void a_counter_needs_its_own_enable_and_the_global_one(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(rig_read(rig, GLOBAL), 3);
    rig_write(rig, SEL0, INSTRUCTIONS | OS);
    rig_write(rig, SEL1, RUN);
    retire(rig, 5);
    rig_write(rig, GLOBAL, 1);
    assert_non_null(strstr(rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP)->remedy, "MSR 0x38F"));
    retire(rig, 70);
    assert_int_equal(rig_read(rig, PMC0), 0);
    assert_int_equal(rig_read(rig, PMC1), 5);
}

static void fixed_counters_count_their_events_in_their_rings(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, FIXED_CTRL, 0x321);
    retire(rig, 1000);
    rig_write(rig, GLOBAL, FIXED(7));
    retire(rig, 1);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 2);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, 4);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_USER, 8);
    assert_int_equal(rig_read(rig, FIXED0), 1);
    assert_int_equal(rig_read(rig, FIXED0 + 1), 8);
    assert_int_equal(rig_read(rig, FIXED0 + 2), 12);
    assert_int_equal(rig->warning_count, 0);
}

static void only_fixed_counters_take_all_40_bits(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, FIXED0, 0x0123456789);
    rig_write(rig, PMC1, 0x0180000000);
    uint64_t value = 0;
    assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_COUNTER, 1 << 30, &value), PMUSIM_ACCESS_OK);
    assert_int_equal(value, 0x0123456789);
    assert_int_equal(rig_read(rig, PMC1), 0xFF80000000);

    const uint64_t absent[] = {2, 64, 1U << 31, 1 << 30 | 3};
    for (size_t i = 0; i < sizeof absent / sizeof absent[0]; i++) {
        assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_COUNTER, absent[i], &value),
                         PMUSIM_ACCESS_ABSENT);
    }
}

static void status_shows_each_overflow_until_it_is_cleared(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL1, RUN);
    rig_write(rig, FIXED_CTRL, 0x9);
    rig_write(rig, GLOBAL, FIXED(1) | 2);
    rig_write(rig, PMC1, UINT64_MAX);
    rig_write(rig, FIXED0, WRAP - 2);
    retire(rig, 1);
    assert_int_equal(rig_read(rig, STATUS), 2);
    assert_int_equal(rig->raises, 0);
    retire(rig, 1);
    assert_int_equal(rig_read(rig, STATUS), FIXED(1) | 2);

    rig_write(rig, FIXED0, WRAP - 1);
    retire(rig, 1);
    assert_int_equal(rig->raises, 2);
    rig_write(rig, CLEAR, FIXED(1));
    assert_int_equal(rig_read(rig, STATUS), 2);
    assert_int_equal(pmu_probe(rig->pmu, STATUS, 0), PMUSIM_ACCESS_REFUSED);
}

static void an_interrupt_freezes_by_clearing_the_enables(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, DEBUGCTL, LBR | FREEZE_LBR | FREEZE_COUNTERS);
    rig_write(rig, PMC0, (uint64_t)-3);
    rig_write(rig, PMC1, (uint64_t)-5);
    rig_write(rig, SEL0, RUN);
    rig_write(rig, SEL1, RUN | INT);
    retire(rig, 3);
    assert_int_equal(rig_read(rig, GLOBAL), 3);
    retire(rig, 2);
    retire(rig, 100);
    assert_int_equal(rig_read(rig, GLOBAL), 0);
    assert_int_equal(rig_read(rig, DEBUGCTL), FREEZE_LBR | FREEZE_COUNTERS);
    assert_int_equal(rig_read(rig, PMC0), 2);
}

static void capabilities_are_read_only(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(rig_read(rig, 0x345), 0xC1);
    assert_int_equal(pmu_probe(rig->pmu, 0x345, 0xC1), PMUSIM_ACCESS_REFUSED);
}

static void lbr_is_writable_and_has_four_entries_and_no_filter(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, 0x43, UINT64_MAX);
    rig_write(rig, 0x1C9, 7);
    assert_int_equal(rig_read(rig, 0x43), UINT64_MAX);
    assert_int_equal(rig_read(rig, 0x1C9), 3);
    assert_int_equal(pmu_probe(rig->pmu, 0x44, 0), PMUSIM_ACCESS_REFUSED);
    assert_int_equal(pmu_probe(rig->pmu, 0x1C8, 0), PMUSIM_ACCESS_ABSENT);
}

static void unit_masks_choose_among_branches(void **state)
{
    struct rig *rig = *state;
    /* Not taken: 1 as predicted and 20 not. Taken: 300 as predicted and 4,000 not. */
    static const uint64_t counts[][2] = {{0x0, 4321}, {0x1, 1},   {0x2, 20},   {0x3, 21},
                                         {0x4, 300},  {0x5, 301}, {0x8, 4000}, {0xA, 4020},
                                         {0xC, 4300}, {0xF, 4321}};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        rig_write(rig, PMC0, 0);
        rig_write(rig, SEL0, counts[i][0] << 8 | 0xC4 | OS | EN);
        rig->totals.count[PMUSIM_TAKEN_BRANCHES][PMUSIM_KERNEL] += 4300;
        rig->totals.count[PMUSIM_MISPREDICTS][PMUSIM_KERNEL] += 4020;
        rig->totals.count[PMUSIM_TAKEN_MISPREDICTS][PMUSIM_KERNEL] += 4000;
        rig_count(rig, PMUSIM_BRANCHES, PMUSIM_KERNEL, 4321);
        assert_int_equal(rig_read(rig, PMC0), counts[i][1]);
    }
}

static void a_unit_mask_without_a_row_counts_nothing_and_warns(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, 0x0400 | RUN);
    retire(rig, 10);
    assert_int_equal(rig_read(rig, PMC0), 0);
    assert_int_equal(rig->warning_count, 1);
    assert_non_null(strstr(rig->warnings[0], "0x4C0"));
}

static void every_generic_event_of_linux_counts(void **state)
{
    struct rig *rig = *state;
    static const uint64_t codes[] = {0x003C, 0x00C0, 0x4F2E, 0x412E, 0x00C4, 0x00C5, 0x013C, 0x0F40,
                                     0x0140, 0x0F41, 0x0141, 0x0080, 0x0081, 0x4F29, 0x4129, 0x4F2A,
                                     0x412A, 0x0208, 0x0808, 0x1282, 0xCF2E, 0x0F45};
    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++) {
        rig_write(rig, SEL0, codes[i] | OS | EN);
        assert_int_equal(rig_budget(rig).limit_count, 1);
    }
    assert_int_equal(rig->warning_count, 0);
}

static void the_ring_filters_go_by_where_a_branch_arrives(void **state)
{
    struct rig *rig = *state;
    memory_describe(AREA, 8, BUFFER, BUFFER + 240, UINT64_MAX);
    rig_write(rig, DS_AREA, AREA);
    for (uint64_t skip = 1 << 9; skip <= 1 << 10; skip <<= 1) {
        rig_write(rig, DEBUGCTL, TRACE | skip);
        memory_take(rig,
                    (struct pmusim_branch){.from = 1, .to_level = PMUSIM_KERNEL, .is_trap = true});
        memory_take(rig, (struct pmusim_branch){.from = 2, .from_level = PMUSIM_KERNEL});
    }
    assert_int_equal(memory_get(AREA + 8, 8), BUFFER + 48);
    assert_int_equal(memory_get(BUFFER, 8), 2);
    assert_int_equal(memory_get(BUFFER + 24, 8), 1);
}

/* The buffer holds three samples, and interrupts after two. */
static void start_pebs(struct rig *rig)
{
    memory_describe(AREA + 32, 8, BUFFER, BUFFER + 3 * SAMPLE, BUFFER + 2 * SAMPLE);
    memory_put(AREA + 64, 8, WRAP - 10);
    rig_write(rig, DS_AREA, AREA);
    rig_write(rig, PEBS_ENABLE, 1);
    rig_write(rig, PMC0, (uint64_t)-10);
    rig_write(rig, SEL0, RUN);
}

static void pebs_samples_on_the_event_after_the_overflow_and_reloads(void **state)
{
    struct rig *rig = *state;
    start_pebs(rig);
    retire(rig, 10);
    assert_int_equal(memory_get(AREA + 40, 8), BUFFER);
    assert_int_equal(rig_read(rig, STATUS), 1);
    assert_int_equal(rig_budget(rig).limits[0].remaining, 1);
    retire(rig, 1);
    assert_int_equal(memory_get(AREA + 40, 8), BUFFER + SAMPLE);
    assert_int_equal(rig_read(rig, PMC0), WRAP - 10);
    assert_int_equal(rig_read(rig, STATUS), 0);

    /* The encodings of AX, BX, CX, DX, SI, DI, BP, SP and R8 to R15. */
    static const uint64_t numbers[] = {0, 3, 1, 2, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15};
    assert_int_equal(memory_get(BUFFER + 8, 8), MEMORY_PC);
    for (size_t i = 0; i < 16; i++) {
        assert_int_equal(memory_get(BUFFER + 16 + 8 * i, 8), MEMORY_REGISTERS + numbers[i]);
    }
}

static void pebs_interrupts_at_its_threshold_and_never_wraps(void **state)
{
    struct rig *rig = *state;
    start_pebs(rig);
    for (uint32_t sample = 1; sample <= 5; sample++) {
        retire(rig, 10);
        retire(rig, 1);
        assert_int_equal(rig->raises, sample >= 2);
    }
    assert_int_equal(memory_get(AREA + 40, 8), BUFFER + 3 * SAMPLE);
    assert_int_equal(rig_read(rig, STATUS), BUFFER_FLAG);
    rig_write(rig, CLEAR, BUFFER_FLAG);
    assert_int_equal(rig_read(rig, STATUS), 0);
}

static void pebs_is_for_counter_0_and_ends_when_disabled(void **state)
{
    struct rig *rig = *state;
    start_pebs(rig);
    rig_write(rig, PMC1, (uint64_t)-2);
    rig_write(rig, SEL1, RUN);
    retire(rig, 10);
    rig_write(rig, PEBS_ENABLE, 0);
    retire(rig, 1);
    assert_int_equal(memory_get(AREA + 40, 8), BUFFER);
    assert_int_equal(rig_read(rig, PMC0), 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, setup, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_counter_needs_its_own_enable_and_the_global_one),
        TEST(fixed_counters_count_their_events_in_their_rings),
        TEST(only_fixed_counters_take_all_40_bits),
        TEST(status_shows_each_overflow_until_it_is_cleared),
        TEST(an_interrupt_freezes_by_clearing_the_enables),
        TEST(capabilities_are_read_only),
        TEST(lbr_is_writable_and_has_four_entries_and_no_filter),
        TEST(unit_masks_choose_among_branches),
        TEST(a_unit_mask_without_a_row_counts_nothing_and_warns),
        TEST(every_generic_event_of_linux_counts),
        TEST(the_ring_filters_go_by_where_a_branch_arrives),
        TEST(pebs_samples_on_the_event_after_the_overflow_and_reloads),
        TEST(pebs_interrupts_at_its_threshold_and_never_wraps),
        TEST(pebs_is_for_counter_0_and_ends_when_disabled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
