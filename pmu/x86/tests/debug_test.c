/* DEBUGCTL, LBR and BTS on each chip. Numbers are from Intel's manual, and not shared with the
 * model. */
#include "pmu/core/tests/memory.h"

#include <string.h>

extern const struct pmu_model pentium_m_pmu;
extern const struct pmu_model netburst_pmu;
extern const struct pmu_model core2_pmu;

enum { MISC_ENABLE = 0x1A0, DEBUGCTL = 0x1D9, DS_AREA = 0x600, LBR = 1, BTF = 2 };
enum { AREA = MEMORY_BASE, BUFFER = MEMORY_BASE + MEMORY_PAGE, NEVER = 0x7FFFFFFF };

struct chip {
    const struct pmu_model *model;
    size_t field;
    uint64_t tr, bts, btint;
    uint64_t depth, first_from, first_to, top, before_trap; /* `first_to` is 0 if packed */
    uint64_t misc_enable;
};

static const struct chip pentium_m = {&pentium_m_pmu, 4, 0x40,  0x80,  0x100, 8,
                                      0x40,           0, 0x1C9, 0x1DD, 0x1080};
static const struct chip netburst = {&netburst_pmu, 4, 0x4,   0x8,   0x10, 4,
                                     0x1DB,         0, 0x1DA, 0x1D7, 0x80};
static const struct chip core2 = {&core2_pmu, 8,    0x40,  0x80,  0x100, 4,
                                  0x40,       0x60, 0x1C9, 0x1DD, 0x80};

static const struct chip *chip;
static uint64_t record_size;

static int setup(void **state)
{
    record_size = 3 * chip->field;
    *state = memory_rig_create(chip->model);
    return 0;
}

static void trace(struct rig *rig, uint64_t base, uint64_t maximum, uint64_t threshold,
                  uint64_t bits)
{
    memory_describe(AREA, chip->field, base, maximum, threshold);
    rig_write(rig, DS_AREA, AREA);
    rig_write(rig, DEBUGCTL, 0);
    rig_write(rig, DEBUGCTL, chip->tr | chip->bts | bits);
}

static uint64_t slot(uint64_t number)
{
    return BUFFER + number * record_size;
}

static uint64_t bts_index(void)
{
    return memory_get(AREA + chip->field, chip->field);
}

static void assert_record(uint64_t address, uint64_t branch)
{
    assert_int_equal(memory_get(address, chip->field), branch * 0x100);
    assert_int_equal(memory_get(address + chip->field, chip->field), branch * 0x100 + 1);
}

static void assert_fault(const struct rig *rig, const char *words, uint64_t address)
{
    const struct pmusim_pmu_record *fault = rig_last(rig, PMUSIM_PMU_BUFFER_FAULT);
    assert_non_null(strstr(fault->cause, words));
    assert_int_equal(fault->address, address);
}

static void misc_enable_shows_what_is_present_and_keeps_that(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(rig_read(rig, MISC_ENABLE) & 0x1880, chip->misc_enable);
    rig_write(rig, MISC_ENABLE, 0x400800);
    assert_int_equal(rig_read(rig, MISC_ENABLE), chip->misc_enable | 0x400000);
}

static void lbr_keeps_the_latest_branches_under_its_top(void **state)
{
    struct rig *rig = *state;
    memory_take_numbered(rig, 50, 52);
    rig_write(rig, DEBUGCTL, LBR);
    memory_take_numbered(rig, 1, 11);
    assert_int_equal(rig_read(rig, chip->top), 3);
    for (uint64_t branch = 12 - chip->depth; branch <= 11; branch++) {
        uint64_t value = rig_read(rig, chip->first_from + branch % chip->depth);
        if (chip->first_to != 0) {
            value |= rig_read(rig, chip->first_to + branch % chip->depth) << 32;
        }
        assert_int_equal(value, (branch * 0x100 + 1) << 32 | branch * 0x100);
    }
}

static void a_trap_saves_the_branch_before_it(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, DEBUGCTL, LBR);
    memory_take_numbered(rig, 1, 2);
    memory_take(rig, (struct pmusim_branch){.from = 7, .to = 8, .is_trap = true});
    memory_take_numbered(rig, 3, 4);
    assert_int_equal(rig_read(rig, chip->before_trap), 0x200);
    assert_int_equal(rig_read(rig, chip->before_trap + 1), 0x201);
}

static void a_debug_trap_clears_lbr_and_btf_only(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, DEBUGCTL, LBR | BTF | chip->tr);
    assert_true(rig_budget(rig).steps_by_branches);
    pmu_debug_trap(rig->pmu);
    assert_int_equal(rig_read(rig, DEBUGCTL), chip->tr);
    assert_false(rig_budget(rig).steps_by_branches || rig_budget(rig).reports_branches);
}

static void tracing_needs_both_tr_and_bts(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, DEBUGCTL, chip->tr);
    assert_false(rig_budget(rig).reports_branches);
    rig_write(rig, DEBUGCTL, chip->bts);
    assert_false(rig_budget(rig).reports_branches);
}

static void a_ring_wraps_with_its_maximum_at_the_end_or_one_past(void **state)
{
    struct rig *rig = *state;
    for (uint64_t past = 0; past <= 1; past++) {
        trace(rig, BUFFER, slot(4) + past, slot(4) + past + 1, 0);
        memory_take_numbered(rig, 1, 4);
        assert_int_equal(bts_index(), slot(0));
        memory_take_numbered(rig, 5, 6);
        assert_record(slot(0), 5);
        assert_record(slot(1), 6);
        assert_record(slot(2), 3);
        assert_record(slot(3), 4);
        assert_int_equal(memory_get(slot(4), 8), 0);
        assert_int_equal(bts_index(), slot(2));
    }
    assert_int_equal(rig->raises + rig->warning_count + rig_records(rig, PMUSIM_PMU_BUFFER_FAULT),
                     0);
}

static void btint_interrupts_at_the_threshold_and_stops_at_the_maximum(void **state)
{
    struct rig *rig = *state;
    trace(rig, BUFFER, slot(4), slot(2), chip->btint);
    memory_take_numbered(rig, 1, 1);
    assert_int_equal(rig->raises, 0);
    memory_take_numbered(rig, 2, 2);
    assert_int_equal(rig->raises, 1);
    memory_take_numbered(rig, 3, 9);
    assert_int_equal(rig->raises, 1);
    assert_int_equal(bts_index(), slot(4));
    assert_record(slot(0), 1);

    memory_put(AREA + chip->field, chip->field, BUFFER);
    memory_take_numbered(rig, 10, 11);
    assert_record(slot(0), 10);
    assert_int_equal(rig->raises, 2);
}

static void a_ring_interrupts_on_each_pass_of_its_threshold(void **state)
{
    struct rig *rig = *state;
    trace(rig, BUFFER, slot(4), slot(4), 0);
    memory_take_numbered(rig, 1, 11);
    assert_int_equal(rig->raises, 2);
}

static void the_narrow_layouts_mark_predicted_branches(void **state)
{
    struct rig *rig = *state;
    bool marks = chip->field == 4;
    trace(rig, BUFFER, slot(4), NEVER, 0);
    assert_int_equal(rig_budget(rig).wanted, marks ? PMUSIM_EVENT_BIT(PMUSIM_MISPREDICTS) : 0);
    memory_take(rig, (struct pmusim_branch){0});
    memory_take(rig, (struct pmusim_branch){.mispredicted = true});
    assert_int_equal(memory_get(slot(1) - chip->field, chip->field), marks ? 0x10 : 0);
    assert_int_equal(memory_get(slot(2) - chip->field, chip->field), 0);
}

static void a_record_and_the_save_area_may_cross_pages(void **state)
{
    struct rig *rig = *state;
    const uint64_t area = BUFFER - 4;
    const uint64_t base = BUFFER + MEMORY_PAGE - 4;
    trace(rig, 0, 0, 0, 0);
    memory_describe(area, chip->field, base, base + 100, NEVER);
    rig_write(rig, DS_AREA, area);
    memory_take_numbered(rig, 1, 2);
    assert_record(base, 1);
    assert_record(base + record_size, 2);
    assert_int_equal(memory_get(area + chip->field, chip->field), base + 2 * record_size);
}

static void unmapped_memory_drops_records_and_is_reported_once(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, DEBUGCTL, chip->tr | chip->bts);
    memory_take_numbered(rig, 1, 3);
    assert_fault(rig, "DS_AREA is 0", 0);
    rig_write(rig, DS_AREA, UINT64_MAX - 3);
    memory_take_numbered(rig, 1, 3);
    assert_fault(rig, "save area is not mapped", UINT64_MAX - 3);

    const uint64_t end = MEMORY_BASE + MEMORY_SIZE;
    trace(rig, end - record_size, end + 100, NEVER, 0);
    memory_take_numbered(rig, 1, 3);
    assert_fault(rig, "buffer is not mapped", end);
    assert_int_equal(bts_index(), end);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_BUFFER_FAULT), 3);
    assert_int_equal(rig->warning_count, 3);
}

static void an_inconsistent_description_is_explained(void **state)
{
    struct rig *rig = *state;
    const struct {
        uint64_t base, index, maximum, threshold;
        const char *words;
        uint64_t address;
    } cases[] = {
        {BUFFER, BUFFER, 96, NEVER, "no room", 96},
        {BUFFER + 2, BUFFER + 2, slot(4), NEVER, "base is misaligned", BUFFER + 2},
        {BUFFER, slot(5), slot(4), NEVER, "outside the buffer", slot(5)},
        {BUFFER, 0, slot(4), NEVER, "outside the buffer", 0},
        {BUFFER, BUFFER + 8, slot(4), NEVER, "whole number", BUFFER + 8},
        {BUFFER, BUFFER, slot(4), 2, "threshold", 2},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        trace(rig, cases[i].base, cases[i].maximum, cases[i].threshold, 0);
        memory_put(AREA + chip->field, chip->field, cases[i].index);
        memory_take_numbered(rig, 1, 1);
        assert_fault(rig, cases[i].words, cases[i].address);
    }
    rig_write(rig, DS_AREA, AREA + 1);
    memory_take_numbered(rig, 1, 1);
    assert_fault(rig, "save area is misaligned", AREA + 1);
}

static void an_index_at_the_top_of_the_address_space_does_not_wrap_round(void **state)
{
    struct rig *rig = *state;
    uint64_t top = UINT64_MAX >> (64 - 8 * chip->field);
    trace(rig, top - 3, slot(4), NEVER, chip->btint);
    memory_take_numbered(rig, 1, 2);
    assert_int_equal(bts_index(), top - 3);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, setup, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(misc_enable_shows_what_is_present_and_keeps_that),
        TEST(lbr_keeps_the_latest_branches_under_its_top),
        TEST(a_trap_saves_the_branch_before_it),
        TEST(a_debug_trap_clears_lbr_and_btf_only),
        TEST(tracing_needs_both_tr_and_bts),
        TEST(a_ring_wraps_with_its_maximum_at_the_end_or_one_past),
        TEST(btint_interrupts_at_the_threshold_and_stops_at_the_maximum),
        TEST(a_ring_interrupts_on_each_pass_of_its_threshold),
        TEST(the_narrow_layouts_mark_predicted_branches),
        TEST(a_record_and_the_save_area_may_cross_pages),
        TEST(unmapped_memory_drops_records_and_is_reported_once),
        TEST(an_inconsistent_description_is_explained),
        TEST(an_index_at_the_top_of_the_address_space_does_not_wrap_round),
    };
    chip = &pentium_m;
    int failures = cmocka_run_group_tests_name("pentium-m", tests, NULL, NULL);
    chip = &netburst;
    failures += cmocka_run_group_tests_name("netburst", tests, NULL, NULL);
    chip = &core2;
    return failures + cmocka_run_group_tests_name("core2", tests, NULL, NULL);
}
