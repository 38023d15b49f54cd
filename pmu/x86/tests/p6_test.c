/* The P6 registers. Numbers are from Intel's manual, and deliberately not shared with the model. */
#include "pmu/core/tests/rig.h"

#include <string.h>

extern const struct pmu_model p6_pmu;
extern const struct pmu_model pentium_m_pmu;

enum { CTR0 = 0xC1, CTR1 = 0xC2, SEL0 = 0x186, SEL1 = 0x187, DEBUGCTL = 0x1D9 };
enum { USR = 1 << 16, OS = 1 << 17, EDGE = 1 << 18, INT = 1 << 20, EN = 1 << 22, INV = 1 << 23 };
enum { INSTRUCTIONS = 0xC0, BRANCHES = 0xC4 };

#define CMASK(count) ((uint64_t)(count) << 24)
#define WRAP (UINT64_C(1) << 40)

static int setup(void **state)
{
    *state = rig_create(&p6_pmu);
    return 0;
}

static void retire(struct rig *rig, uint64_t count)
{
    rig->totals.count[PMUSIM_CYCLES][PMUSIM_KERNEL] += count;
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, count);
}

static void assert_one_warning(const struct rig *rig, enum pmusim_warning kind, const char *part)
{
    assert_int_equal(rig->warning_count, 1);
    assert_int_equal(rig->warning_kinds[0], kind);
    assert_non_null(strstr(rig->warnings[0], part));
}

static void reset_is_silent_and_counts_nothing(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(rig->record_count, 0);
    retire(rig, 100);
    assert_int_equal(rig_budget(rig).limit_count, 0);
    assert_int_equal(rig_read(rig, CTR0) | rig_read(rig, CTR1), 0);
    assert_int_equal(rig_read(rig, SEL0) | rig_read(rig, SEL1), 0);
}

static void counts_only_between_enable_and_disable(void **state)
{
    struct rig *rig = *state;
    rig->totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_KERNEL] += 7;
    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN);
    rig->totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_KERNEL] += 500;
    rig_write(rig, SEL0, INSTRUCTIONS | OS);
    retire(rig, 9);
    assert_int_equal(rig_read(rig, CTR0), 500);
}

static void select_0_enables_both_counters(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL1, INSTRUCTIONS | OS | EN);
    retire(rig, 10);
    assert_int_equal(rig_read(rig, CTR1), 0);
    assert_int_equal(rig_read(rig, SEL1), INSTRUCTIONS | OS | EN);

    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN);
    rig_write(rig, SEL1, INSTRUCTIONS | OS);
    retire(rig, 20);
    assert_int_equal(rig_read(rig, CTR0), 20);
    assert_int_equal(rig_read(rig, CTR1), 20);
    assert_int_equal(rig->warning_count, 0);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_RESERVED_BITS), 0);
}

static void usr_and_os_choose_the_rings(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, BRANCHES | USR | EN);
    rig_write(rig, SEL1, BRANCHES | OS);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_USER, 3);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_KERNEL, 40);
    assert_int_equal(rig_read(rig, CTR0), 3);
    assert_int_equal(rig_read(rig, CTR1), 40);
}

static void counter_write_extends_bit_31_and_ignores_edx(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR0, 0x80000000);
    rig_write(rig, CTR1, 0xFFFFFFFF7FFFFFFF);
    assert_int_equal(rig_read(rig, CTR0), 0xFF80000000);
    assert_int_equal(rig_read(rig, CTR1), 0x7FFFFFFF);
    assert_int_equal(rig->warning_count, 0);
}

static void write_to_a_running_counter_leaves_exactly_the_value(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN);
    rig->totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_KERNEL] += 55;
    rig_write(rig, CTR0, 0x1234);
    assert_int_equal(rig_read(rig, CTR0), 0x1234);
}

static void rdpmc_reads_the_two_counters_only(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR0, 0x1234);
    rig_write(rig, CTR1, 0xFFFFFFFE);
    uint64_t value = 0;
    assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_COUNTER, 0, &value), PMUSIM_ACCESS_OK);
    assert_int_equal(value, 0x1234);
    assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_COUNTER, 1, &value), PMUSIM_ACCESS_OK);
    assert_int_equal(value, WRAP - 2);

    const uint64_t absent[] = {2, CTR0, 1U << 30, 1U << 31};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_COUNTER, absent[i], &value),
                         PMUSIM_ACCESS_ABSENT);
    }
}

static void other_addresses_are_absent(void **state)
{
    struct rig *rig = *state;
    uint64_t value = 0;
    assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_REGISTER, 0xC3, &value), PMUSIM_ACCESS_ABSENT);
    assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_PORT, CTR0, &value), PMUSIM_ACCESS_ABSENT);
    assert_int_equal(pmu_probe(rig->pmu, 0, 0), PMUSIM_ACCESS_ABSENT);
    assert_int_equal(pmu_write(rig->pmu, PMUSIM_SPACE_MEMORY, SEL0, 1), PMUSIM_ACCESS_ABSENT);
    assert_int_equal(rig->record_count, 0);
}

static void overflow_comes_on_the_wrapping_event(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR0, (uint32_t)-1000);
    rig_write(rig, SEL0, INSTRUCTIONS | OS | INT | EN);
    assert_int_equal(rig_budget(rig).limits[0].remaining, 1000);
    retire(rig, 999);
    assert_int_equal(rig->raises, 0);
    assert_int_equal(rig_budget(rig).limits[0].remaining, 1);
    retire(rig, 1);
    assert_int_equal(rig->raises, 1);
    assert_int_equal(rig_read(rig, CTR0), 0);
    assert_int_equal(rig_budget(rig).limits[0].remaining, WRAP);
}

static void wrap_without_int_is_budgeted_and_recorded_but_silent(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR1, (uint32_t)-5);
    rig_write(rig, SEL1, 0x43 | USR);
    rig_write(rig, SEL0, EN);

    struct pmusim_budget budget = rig_budget(rig);
    assert_int_equal(budget.limit_count, 1);
    assert_int_equal(budget.limits[0].remaining, 5);
    assert_int_equal(budget.limits[0].levels, PMUSIM_LEVEL_BIT(PMUSIM_USER));
    assert_int_equal(budget.limits[0].events,
                     PMUSIM_EVENT_BIT(PMUSIM_LOADS) | PMUSIM_EVENT_BIT(PMUSIM_STORES));

    rig_count(rig, PMUSIM_STORES, PMUSIM_USER, 8);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_OVERFLOW)->counter, 1);
    assert_int_equal(rig_read(rig, CTR1), 3);
    assert_int_equal(rig->raises, 0);
}

static void carry_out_of_bit_31_is_no_overflow(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, INSTRUCTIONS | OS | INT | EN);
    retire(rig, 0x100000005);
    assert_int_equal(rig_read(rig, CTR0), 0x100000005);
    assert_int_equal(rig->raises, 0);
}

static void each_overflow_sends_a_pulse(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR0, (uint32_t)-3);
    rig_write(rig, CTR1, (uint32_t)-3);
    rig_write(rig, SEL1, INSTRUCTIONS | OS | INT);
    rig_write(rig, SEL0, INSTRUCTIONS | OS | INT | EN);
    retire(rig, 3);
    assert_int_equal(rig->raises, 2);
    assert_true(rig->line);
}

static void overflow_by_the_disabling_write_precedes_that_write(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR0, (uint32_t)-1);
    rig_write(rig, SEL0, INSTRUCTIONS | OS | INT | EN);
    rig->totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_KERNEL]++;
    rig->record_count = 0;
    rig_write(rig, SEL0, 0);
    assert_int_equal(rig->raises, 1);
    assert_int_equal(rig->record_count, 3);
    assert_int_equal(rig->records[0].action, PMUSIM_PMU_OVERFLOW);
    assert_int_equal(rig->records[1].action, PMUSIM_PMU_REGISTER_WRITE);
    assert_int_equal(rig->records[2].action, PMUSIM_PMU_COUNTER_SET_UP);
}

/* Event N is given the weight 2^N, so a count shows which totals went into it. */
static void exact_events_count_their_totals(void **state)
{
    static const struct {
        uint32_t counter;
        uint32_t code;
        uint64_t expected;
    } cases[] = {
        {0, 0x06, PMUSIM_EVENT_BIT(PMUSIM_SEGMENT_LOADS)},
        {1, 0x13, PMUSIM_EVENT_BIT(PMUSIM_DIVIDES)},
        {0, 0x43, PMUSIM_EVENT_BIT(PMUSIM_LOADS) | PMUSIM_EVENT_BIT(PMUSIM_STORES)},
        {1, 0x79, PMUSIM_EVENT_BIT(PMUSIM_CYCLES)},
        {0, 0xC0, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS)},
        {0, 0x5AC0, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS)},
        {0, 0xC1, PMUSIM_EVENT_BIT(PMUSIM_FLOAT_OPERATIONS)},
        {1, 0xC4, PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)},
        {0, 0xC6, PMUSIM_EVENT_BIT(PMUSIM_MASKED_CYCLES)},
        {1, 0xC7, PMUSIM_EVENT_BIT(PMUSIM_MASKED_PENDING_CYCLES)},
        {0, 0xC8, PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS)},
        {1, 0xC9, PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES)},
        {0, 0xCE, PMUSIM_EVENT_BIT(PMUSIM_MMX_INSTRUCTIONS)},
        {1, 0xD0, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS)},
        {0, 0xD8,
         PMUSIM_EVENT_BIT(PMUSIM_SSE_PACKED_INSTRUCTIONS) |
             PMUSIM_EVENT_BIT(PMUSIM_SSE_SCALAR_INSTRUCTIONS)},
        {1, 0x1D8, PMUSIM_EVENT_BIT(PMUSIM_SSE_SCALAR_INSTRUCTIONS)},
        {0, 0xE0, PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)},
    };
    struct rig *rig = *state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        rig->record_count = 0;
        rig_write(rig, SEL1, 0);
        rig_write(rig, SEL0, EN);
        rig_write(rig, CTR0 + cases[i].counter, 0);
        rig_write(rig, SEL0 + cases[i].counter, cases[i].code | USR | EN);
        assert_int_equal(rig_budget(rig).wanted, cases[i].expected);
        for (uint32_t event = 0; event < PMUSIM_EVENT_COUNT; event++) {
            rig_count(rig, event, PMUSIM_USER, PMUSIM_EVENT_BIT(event));
        }
        assert_int_equal(rig_read(rig, CTR0 + cases[i].counter), cases[i].expected);
    }
    assert_int_equal(rig->warning_count, 0);
}

static void unknown_event_freezes_the_count_and_warns_once(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN);
    retire(rig, 12);
    rig_write(rig, SEL0, 0x3C | OS | EN);
    rig_write(rig, SEL1, 0x013C | USR);
    retire(rig, 12);
    assert_int_equal(rig_read(rig, CTR0), 12);
    assert_one_warning(rig, PMUSIM_WARNING_GUEST, "event 0x3C");
    assert_int_equal(rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP)->settings->idle,
                     PMUSIM_IDLE_UNKNOWN_EVENT);
}

static void unmodelled_event_counts_nothing_even_inverted(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, 0x21 | OS | EN | INV | CMASK(1));
    retire(rig, 12);
    assert_int_equal(rig_read(rig, CTR0), 0);
    assert_one_warning(rig, PMUSIM_WARNING_UNMODELLED, "0x21 (L2_ADS)");
    assert_int_equal(rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP)->settings->idle,
                     PMUSIM_IDLE_UNMODELLED_EVENT);
}

static void event_on_the_wrong_counter_counts_nothing(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, 0x12 | OS | EN);
    rig_count(rig, PMUSIM_MULTIPLIES, PMUSIM_KERNEL, 4);
    assert_one_warning(rig, PMUSIM_WARNING_GUEST, "(MUL) does not exist on counter 0");
    assert_non_null(strstr(rig->warnings[0], "use counter 1"));

    rig_write(rig, SEL1, 0xC1 | OS);
    rig_count(rig, PMUSIM_FLOAT_OPERATIONS, PMUSIM_KERNEL, 4);
    assert_int_equal(rig->warning_count, 2);
    assert_int_equal(rig_read(rig, CTR0) | rig_read(rig, CTR1), 0);
}

static void select_without_a_level_says_why_it_is_idle_and_does_not_warn(void **state)
{
    static const struct {
        uint32_t select;
        enum pmusim_idle idle;
    } cases[] = {
        {0x3C | EN, PMUSIM_IDLE_NO_LEVEL}, {EN, PMUSIM_IDLE_UNPROGRAMMED},
        {0x45 | EN, PMUSIM_IDLE_NO_LEVEL}, {0x2E | EN, PMUSIM_IDLE_UNPROGRAMMED},
        {0xC0, PMUSIM_IDLE_NO_LEVEL},      {0, PMUSIM_IDLE_UNPROGRAMMED},
        {0xC0 | OS, PMUSIM_IDLE_DISABLED},
    };
    struct rig *rig = *state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        rig_write(rig, SEL0, cases[i].select);
        const struct pmusim_pmu_record *record = rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP);
        assert_int_equal(record->settings->idle, cases[i].idle);
        assert_int_equal(record->settings->events, 0);
        assert_int_equal(record->remedy == NULL, cases[i].idle == PMUSIM_IDLE_UNPROGRAMMED);
    }
    assert_int_equal(rig->warning_count, 0);
}

static void reserved_select_bits_are_dropped_with_one_warning(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN | 1 << 21);
    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN | UINT64_C(5) << 32);
    retire(rig, 6);
    assert_int_equal(rig_read(rig, CTR0), 6);
    assert_int_equal(rig_read(rig, SEL0), INSTRUCTIONS | OS | EN);
    assert_one_warning(rig, PMUSIM_WARNING_GUEST, "PerfEvtSel0");
    assert_int_equal(rig_records(rig, PMUSIM_PMU_RESERVED_BITS), 2);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_RESERVED_BITS)->value, UINT64_C(5) << 32);
}

static void only_changed_settings_are_recorded(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, SEL1, BRANCHES | USR | OS | INT | EDGE | INV | CMASK(0xFF));
    rig_write(rig, SEL1, BRANCHES | USR | OS | INT | EDGE | INV | CMASK(0xFF));
    rig_write(rig, SEL0, EN);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_REGISTER_WRITE), 3);
    assert_int_equal(rig_records(rig, PMUSIM_PMU_COUNTER_SET_UP), 2);

    const struct pmusim_pmu_record *record = rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP);
    const struct pmusim_counter_settings *settings = record->settings;
    assert_int_equal(record->counter, 1);
    assert_string_equal(record->name, "BR_INST_RETIRED");
    assert_int_equal(settings->idle, PMUSIM_IDLE_NONE);
    assert_int_equal(settings->width, 40);
    assert_int_equal(settings->threshold, 0xFF);
    assert_true(settings->interrupts && settings->edge && settings->invert);
}

static void counter_accesses_are_recorded_with_their_values(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR1, 0xFFFFFFF0);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_REGISTER_WRITE)->value, 0xFFFFFFF0);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_COUNTER_WRITE)->value, WRAP - 16);
    rig_read(rig, CTR1);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_COUNTER_READ)->counter, 1);
    assert_int_equal(rig_last(rig, PMUSIM_PMU_COUNTER_READ)->value, WRAP - 16);
    assert_string_equal(rig_last(rig, PMUSIM_PMU_REGISTER_READ)->name, "PerfCtr1");
}

static void inverted_mask_of_16_counts_cycles_lazily(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR0, (uint32_t)-5000);
    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN | INV | CMASK(16));
    assert_int_equal(rig_budget(rig).limits[0].remaining, 5000);
    retire(rig, 100);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, 2);
    assert_int_equal(rig_read(rig, CTR0), WRAP - 5000 + 102);
}

static void the_last_branch_is_kept_in_read_only_registers(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, DEBUGCTL, 0x7D);
    assert_int_equal(rig_read(rig, DEBUGCTL), 0x7D);
    pmu_branch(rig->pmu, &(struct pmusim_branch){.from = 0x1DD, .to = 0x1DE});
    pmu_branch(rig->pmu, &(struct pmusim_branch){.from = 0x1DB, .to = 0x1DC, .is_trap = true});
    for (uint64_t address = 0x1DB; address <= 0x1DE; address++) {
        assert_int_equal(rig_read(rig, address), address);
        assert_int_equal(pmu_probe(rig->pmu, address, 0), PMUSIM_ACCESS_REFUSED);
    }
    assert_int_equal(rig->warning_count, 0);
}

static void the_pentium_m_has_the_same_counters_and_more_events(void **state)
{
    (void)state;
    struct rig *rig = rig_create(&pentium_m_pmu);
    rig_write(rig, SEL1, 0x92 | OS);
    rig_write(rig, SEL0, INSTRUCTIONS | OS | EN);
    retire(rig, 10);
    rig_count(rig, PMUSIM_CALLS, PMUSIM_KERNEL, 3);
    assert_int_equal(rig_read(rig, CTR0), 10);
    assert_int_equal(rig_read(rig, CTR1), 3);
    rig_teardown((void **)&rig);
}

static void state_copied_to_another_pmu_carries_on(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CTR0, (uint32_t)-10);
    rig_write(rig, SEL0, INSTRUCTIONS | OS | INT | EN);
    retire(rig, 4);

    struct rig *copy = rig_create(&p6_pmu);
    size_t size = 0;
    const void *from = pmu_state(rig->pmu, &size);
    void *to = pmu_state(copy->pmu, &size);
    memcpy(to, from, size);
    copy->totals = rig->totals;

    retire(copy, 7);
    assert_int_equal(rig_read(copy, CTR0), 1);
    assert_int_equal(rig_read(copy, SEL0), INSTRUCTIONS | OS | INT | EN);
    assert_int_equal(copy->raises, 1);
    assert_int_equal(rig->raises, 0);
    rig_teardown((void **)&copy);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, setup, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(reset_is_silent_and_counts_nothing),
        TEST(counts_only_between_enable_and_disable),
        TEST(select_0_enables_both_counters),
        TEST(usr_and_os_choose_the_rings),
        TEST(counter_write_extends_bit_31_and_ignores_edx),
        TEST(write_to_a_running_counter_leaves_exactly_the_value),
        TEST(rdpmc_reads_the_two_counters_only),
        TEST(other_addresses_are_absent),
        TEST(overflow_comes_on_the_wrapping_event),
        TEST(wrap_without_int_is_budgeted_and_recorded_but_silent),
        TEST(carry_out_of_bit_31_is_no_overflow),
        TEST(each_overflow_sends_a_pulse),
        TEST(overflow_by_the_disabling_write_precedes_that_write),
        TEST(exact_events_count_their_totals),
        TEST(unknown_event_freezes_the_count_and_warns_once),
        TEST(unmodelled_event_counts_nothing_even_inverted),
        TEST(event_on_the_wrong_counter_counts_nothing),
        TEST(select_without_a_level_says_why_it_is_idle_and_does_not_warn),
        TEST(reserved_select_bits_are_dropped_with_one_warning),
        TEST(only_changed_settings_are_recorded),
        TEST(counter_accesses_are_recorded_with_their_values),
        TEST(inverted_mask_of_16_counts_cycles_lazily),
        TEST(the_last_branch_is_kept_in_read_only_registers),
        TEST(the_pentium_m_has_the_same_counters_and_more_events),
        TEST(state_copied_to_another_pmu_carries_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
