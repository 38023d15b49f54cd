/* PFCTL and its counters. Bit positions are those of docs/machines/bf537.md. */
#include "pmu/core/tests/rig.h"

#include <string.h>

extern const struct pmu_model blackfin_pmu;
extern const struct pmu_model blackfin_silent_pmu;

#define PFCTL 0xFFE08000U
#define PFCNTR(counter) (0xFFE08100U + 4 * (counter))

enum { POWER = 1, USER = 1, SUPERVISOR = 2, BOTH = 3, INSTRUCTIONS = 0x0D, FILL_STALLS = 0x82 };

static const uint32_t emulation[] = {1 << 2, 1 << 13};
static const uint32_t edges[] = {1 << 24, 1 << 25};

static uint32_t fields(uint32_t counter, uint32_t event, uint32_t modes)
{
    return counter == 0 ? event << 5 | modes << 3 : event << 16 | modes << 14;
}

static int set_up(void **state)
{
    *state = rig_create(&blackfin_pmu);
    return 0;
}

static int set_up_silent(void **state)
{
    *state = rig_create(&blackfin_silent_pmu);
    return 0;
}

static void each_counter_has_its_own_privilege_filter(void **state)
{
    struct rig *rig = *state;
    static const uint64_t expected[] = {0, 3, 50, 53};
    for (uint32_t modes = 0; modes <= BOTH; modes++) {
        rig_write(rig, PFCTL,
                  POWER | fields(0, INSTRUCTIONS, modes) | fields(1, INSTRUCTIONS, BOTH - modes));
        rig_write(rig, PFCNTR(0), 0);
        rig_write(rig, PFCNTR(1), 0);
        rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 3);
        rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 50);
        assert_int_equal(rig_read(rig, PFCNTR(0)), expected[modes]);
        assert_int_equal(rig_read(rig, PFCNTR(1)), expected[BOTH - modes]);
    }
}

static void the_power_bit_freezes_both_counters_and_keeps_their_counts(void **state)
{
    struct rig *rig = *state;
    uint32_t control = fields(0, INSTRUCTIONS, BOTH) | fields(1, INSTRUCTIONS, BOTH);
    for (uint32_t turn = 0; turn < 4; turn++) {
        rig_write(rig, PFCTL, control | turn % 2);
        rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 1U << turn);
    }
    assert_int_equal(rig_read(rig, PFCNTR(0)), 2 + 8);
    assert_int_equal(rig_read(rig, PFCNTR(1)), 2 + 8);

    rig_write(rig, PFCTL, control);
    const struct pmusim_pmu_record *record = rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP);
    assert_int_equal(record->settings->idle, PMUSIM_IDLE_NO_POWER);
    assert_non_null(strstr(record->remedy, "PFPWR"));
}

static void each_number_selects_its_event_on_either_counter(void **state)
{
    struct rig *rig = *state;
    static const struct {
        uint32_t code;
        enum pmusim_event event;
    } rows[] = {
        {0x00, PMUSIM_LOOP_0_PASSES},     {0x01, PMUSIM_LOOP_1_PASSES},
        {0x04, PMUSIM_ABSOLUTE_BRANCHES}, {0x06, PMUSIM_MISPREDICTS},
        {0x09, PMUSIM_TAKEN_BRANCHES},    {0x0A, PMUSIM_SYNC_STALLS},
        {0x0B, PMUSIM_SYSTEM_CALLS},      {0x0C, PMUSIM_SYNCS},
        {0x0D, PMUSIM_INSTRUCTIONS},      {0x0E, PMUSIM_INTERRUPTS},
        {0x0F, PMUSIM_ALIGNMENT_FAULTS},  {0x82, PMUSIM_FETCH_STALLS},
        {0x83, PMUSIM_FETCHES},           {0x95, PMUSIM_LOAD_STALLS},
        {0x9A, PMUSIM_BANK_A_FILLS},      {0x9B, PMUSIM_BANK_B_FILLS},
        {0x9C, PMUSIM_BANK_A_EVICTIONS},  {0x9D, PMUSIM_BANK_B_EVICTIONS},
    };
    for (size_t i = 0; i < 2 * sizeof rows / sizeof rows[0]; i++) {
        uint32_t counter = i % 2;
        rig_write(rig, PFCTL, POWER | fields(counter, rows[i / 2].code, BOTH));
        rig_write(rig, PFCNTR(counter), 0);
        for (uint32_t event = 0; event < PMUSIM_EVENT_COUNT; event++) {
            rig_count(rig, (enum pmusim_event)event, PMUSIM_USER, 100 + event);
        }
        assert_int_equal(rig_read(rig, PFCNTR(counter)), 100 + rows[i / 2].event);
    }
    assert_int_equal(rig->warning_count, 0);
}

static void retire(struct rig *rig, uint64_t stall)
{
    rig->totals.count[PMUSIM_FETCH_STALLS][PMUSIM_USER] += stall;
    rig->totals.count[PMUSIM_CYCLES][PMUSIM_USER] += 1 + stall;
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 1);
}

static void a_stall_counts_its_cycles_or_one_edge(void **state)
{
    struct rig *rig = *state;
    for (uint32_t counter = 0; counter < 2; counter++) {
        rig_write(rig, PFCTL,
                  POWER | fields(0, FILL_STALLS, BOTH) | fields(1, FILL_STALLS, BOTH) |
                      edges[counter]);
        rig_write(rig, PFCNTR(0), 0);
        rig_write(rig, PFCNTR(1), 0);
        retire(rig, 20);
        retire(rig, 30);
        retire(rig, 0);
        assert_int_equal(rig_read(rig, PFCNTR(counter)), 2);
        assert_int_equal(rig_read(rig, PFCNTR(1 - counter)), 50);
    }
}

static void instructions_in_a_row_are_an_edge_each(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, PFCTL, POWER | fields(0, INSTRUCTIONS, BOTH) | edges[0]);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 7);
    assert_int_equal(rig_read(rig, PFCNTR(0)), 7);
}

/* Returns the interrupts that it raised. */
static uint32_t wrap(struct rig *rig, uint32_t counter, uint32_t more_bits)
{
    rig->raises = 0;
    rig_write(rig, PFCTL, POWER | fields(counter, INSTRUCTIONS, BOTH) | more_bits);
    rig_write(rig, PFCNTR(counter), 0xFFFFFFFD);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 2);
    assert_int_equal(rig->raises, 0);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 5);
    assert_int_equal(rig_read(rig, PFCNTR(counter)), 4);
    return rig->raises;
}

static void a_wrap_interrupts_unless_its_own_pemusw_is_set(void **state)
{
    struct rig *rig = *state;
    for (uint32_t counter = 0; counter < 2; counter++) {
        assert_int_equal(wrap(rig, counter, emulation[1 - counter]), 1);
    }
    assert_int_equal(rig->warning_count, 0);
    for (uint32_t counter = 0; counter < 2; counter++) {
        assert_int_equal(wrap(rig, counter, emulation[counter]), 0);
    }
    assert_int_equal(rig->warning_count, 1);
}

static void the_silent_variant_wraps_without_an_interrupt(void **state)
{
    assert_int_equal(wrap(*state, 0, 0) + wrap(*state, 1, 0), 0);
}

static void bits_without_a_field_read_as_zero(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, PFCTL, 0xFC000002 | POWER | edges[1]);
    assert_int_equal(rig_read(rig, PFCTL), POWER | edges[1]);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_RESERVED_BITS)->value, 0xFC000002);
}

static void an_event_that_cannot_be_counted_is_warned_of(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, PFCTL, POWER | fields(0, 0x05, BOTH) | fields(1, 0x13, BOTH));
    assert_int_equal(rig_budget(rig).wanted, 0);
    assert_non_null(strstr(rig->warnings[0], "0x05 does not exist"));
    assert_non_null(strstr(rig->warnings[1], "0x13 (DATA_HAZARD_STALLS) is not modelled"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_counter_has_its_own_privilege_filter),
        TEST(the_power_bit_freezes_both_counters_and_keeps_their_counts),
        TEST(each_number_selects_its_event_on_either_counter),
        TEST(a_stall_counts_its_cycles_or_one_edge),
        TEST(instructions_in_a_row_are_an_edge_each),
        TEST(a_wrap_interrupts_unless_its_own_pemusw_is_set),
        cmocka_unit_test_setup_teardown(the_silent_variant_wraps_without_an_interrupt,
                                        set_up_silent, rig_teardown),
        TEST(bits_without_a_field_read_as_zero),
        TEST(an_event_that_cannot_be_counted_is_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
