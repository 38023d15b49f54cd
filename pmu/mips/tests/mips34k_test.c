/* The 34K's counters, through CP0 register 25. */
#include "pmu/core/tests/rig.h"

extern const struct pmu_model mips34k_pmu;

#define CONTROL(counter) (25 * 8 + 2 * (counter))
#define COUNT(counter) (CONTROL(counter) + 1)
#define EVENT(number) ((number) << 5)
#define TOP UINT64_C(0x80000000)

enum { EXL = 1, K = 2, S = 4, U = 8, IE = 16 };

static int set_up(void **state)
{
    *state = rig_create(&mips34k_pmu);
    return 0;
}

static void m_announces_four_counters_and_survives_being_written_back(void **state)
{
    struct rig *rig = *state;
    for (uint32_t counter = 0; counter < 4; counter++) {
        uint64_t more = counter < 3 ? TOP : 0;
        assert_int_equal(rig_read(rig, CONTROL(counter)), more);
        rig_write(rig, CONTROL(counter), TOP | EVENT(1) | K);
        assert_int_equal(rig_read(rig, CONTROL(counter)), more | EVENT(1) | K);
    }
    assert_int_equal(rig->warning_count, 0);
}

static void even_and_odd_counters_have_their_own_events(void **state)
{
    struct rig *rig = *state;
    for (uint32_t counter = 0; counter < 4; counter++) {
        rig_write(rig, CONTROL(counter), EVENT(15) | K);
    }
    rig_count(rig, PMUSIM_LOADS, PMUSIM_KERNEL, 5);
    rig_count(rig, PMUSIM_STORES, PMUSIM_KERNEL, 7);
    for (uint32_t counter = 0; counter < 4; counter++) {
        assert_int_equal(rig_read(rig, COUNT(counter)), counter % 2 == 0 ? 5 : 7);
        struct pmusim_counter seen;
        assert_true(pmu_peek_counter(rig->pmu, counter, &seen));
        assert_string_equal(seen.event_name, counter % 2 == 0 ? "LOADS" : "STORES");
    }
}

static void each_mode_has_its_own_enable_bit(void **state)
{
    struct rig *rig = *state;
    static const enum pmusim_level levels[] = {PMUSIM_EXCEPTION_LEVEL, PMUSIM_KERNEL,
                                               PMUSIM_SUPERVISOR, PMUSIM_USER};
    for (uint32_t bit = 0; bit < 4; bit++) {
        rig_write(rig, CONTROL(bit), EVENT(1) | 1U << bit);
    }
    for (uint32_t bit = 0; bit < 4; bit++) {
        rig_count(rig, PMUSIM_INSTRUCTIONS, levels[bit], 10 + bit);
    }
    for (uint32_t bit = 0; bit < 4; bit++) {
        assert_int_equal(rig_read(rig, COUNT(bit)), 10 + bit);
    }
}

static void the_interrupt_is_held_while_bit_31_and_ie_are_set(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, COUNT(1), TOP - 3);
    rig_write(rig, CONTROL(1), EVENT(0) | K | IE);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, 2);
    assert_false(rig->line);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, 1);
    assert_true(rig->line);

    rig_write(rig, CONTROL(1), K);
    assert_false(rig->line);
    rig_write(rig, CONTROL(1), IE);
    assert_true(rig->line);
    rig_write(rig, COUNT(1), 0);
    assert_false(rig->line);
    rig_write(rig, COUNT(1), TOP);
    assert_true(rig->line);
}

static void wrapping_to_zero_ends_the_interrupt(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, COUNT(0), UINT32_MAX);
    rig_write(rig, CONTROL(0), K | IE);
    assert_true(rig->line);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, 1);
    assert_false(rig->line);
}

static void a_filter_counts_only_if_it_names_the_one_thread(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CONTROL(0), K | 1 << 20 | 1 << 22); /* VPE 0 */
    rig_write(rig, CONTROL(1), K | 1 << 20 | 1 << 16); /* VPE 1 */
    rig_write(rig, CONTROL(2), K | 2 << 20 | 1 << 16); /* TC 0 */
    rig_write(rig, CONTROL(3), K | 2 << 20 | 1 << 22); /* TC 1 */
    assert_non_null(rig_last(rig, PMUSIM_PMU_COUNTER_SET_UP)->cause);
    rig_count(rig, PMUSIM_CYCLES, PMUSIM_KERNEL, 9);
    for (uint32_t counter = 0; counter < 4; counter++) {
        assert_int_equal(rig_read(rig, COUNT(counter)), counter % 2 == 0 ? 9 : 0);
    }
}

static void an_event_that_the_chip_lacks_freezes_the_count_and_warns(void **state)
{
    struct rig *rig = *state;
    rig_write(rig, CONTROL(0), EVENT(1) | K);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 4);
    rig_write(rig, CONTROL(0), EVENT(12) | K);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 4);
    assert_int_equal(rig_read(rig, COUNT(0)), 4);
    assert_int_equal(rig->warning_count, 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(m_announces_four_counters_and_survives_being_written_back),
        TEST(even_and_odd_counters_have_their_own_events),
        TEST(each_mode_has_its_own_enable_bit),
        TEST(the_interrupt_is_held_while_bit_31_and_ie_are_set),
        TEST(wrapping_to_zero_ends_the_interrupt),
        TEST(a_filter_counts_only_if_it_names_the_one_thread),
        TEST(an_event_that_the_chip_lacks_freezes_the_count_and_warns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
