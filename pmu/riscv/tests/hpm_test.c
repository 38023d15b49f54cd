/* RISC-V's counters, through their CSRs. */
#include "pmu/core/tests/rig.h"

extern const struct pmu_model rv32_pmu, rv64_pmu;

#define MHPMEVENT(counter) (0x320 + (counter))
#define MHPMEVENTH(counter) (0x720 + (counter))
#define MCOUNTER(counter) (0xb00 + (counter))
#define MCOUNTERH(counter) (0xb80 + (counter))
#define OF (UINT64_C(1) << 63)
#define MINH (UINT64_C(1) << 62)

enum { MCOUNTINHIBIT = 0x320, MINSTRETCFG = 0x322, MIP = 0x344, SCOUNTOVF = 0xda0 };
enum { INSTRET = 2, BRANCHES = 5, LCOFIP = 1 << 13 };

static void each_mode_has_its_own_inhibit_bit(void **state)
{
    struct rig *rig = *state = rig_create(&rv64_pmu);
    for (uint32_t i = 0; i < 3; i++) {
        rig_write(rig, MHPMEVENT(29 + i), BRANCHES | MINH >> i);
    }
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_KERNEL, 1);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_SUPERVISOR, 2);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_USER, 4);
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(rig_read(rig, MCOUNTER(29 + i)), 7 - (1U << i));
    }
}

static void instret_runs_from_reset_and_can_be_filtered_and_inhibited(void **state)
{
    struct rig *rig = *state = rig_create(&rv64_pmu);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 1);
    rig_write(rig, MINSTRETCFG, OF | MINH | BRANCHES);
    assert_int_equal(rig_read(rig, MINSTRETCFG), MINH);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_KERNEL, 2);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 4);
    rig_write(rig, MCOUNTINHIBIT, UINT32_MAX);
    assert_int_equal(rig_read(rig, MCOUNTINHIBIT), UINT32_MAX - 2);
    rig_count(rig, PMUSIM_INSTRUCTIONS, PMUSIM_USER, 8);
    assert_int_equal(rig_read(rig, MCOUNTER(INSTRET)), 5);
}

static void overflow_once(struct rig *rig)
{
    rig_write(rig, MCOUNTER(3), -UINT64_C(2));
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_USER, 1);
    assert_false(rig->line);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_USER, 1);
    assert_int_equal(rig_read(rig, SCOUNTOVF), 1 << 3);
    assert_int_equal(rig_read(rig, MHPMEVENT(3)), OF | BRANCHES);
}

static void an_overflow_sets_of_which_masks_the_next(void **state)
{
    struct rig *rig = *state = rig_create(&rv64_pmu);
    rig_write(rig, MHPMEVENT(3), BRANCHES);
    overflow_once(rig);
    assert_int_equal(rig_read(rig, MIP), LCOFIP);
    rig_write(rig, MIP, 0);
    overflow_once(rig);
    assert_false(rig->line);
    rig_write(rig, MHPMEVENT(3), BRANCHES);
    overflow_once(rig);
    rig_write(rig, MHPMEVENT(3), BRANCHES);
    assert_true(rig->line);
}

static void rv32_carries_into_the_high_half_without_an_overflow(void **state)
{
    struct rig *rig = *state = rig_create(&rv32_pmu);
    rig_write(rig, MHPMEVENT(3), BRANCHES);
    rig_write(rig, MCOUNTER(3), UINT32_MAX);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_USER, 1);
    assert_int_equal(rig_read(rig, MCOUNTERH(3)), 1);
    assert_false(rig->line);
    rig_write(rig, MCOUNTER(3), UINT32_MAX);
    rig_write(rig, MCOUNTERH(3), UINT32_MAX);
    rig_count(rig, PMUSIM_BRANCHES, PMUSIM_USER, 1);
    assert_true(rig->line);
    assert_int_equal(rig_read(rig, MHPMEVENTH(3)), OF >> 32);
    assert_int_equal(rig_read(rig, MHPMEVENT(3)), BRANCHES);
}

static void a_probe_by_firmware_starts_no_model(void **state)
{
    enum { L1D_READ_MISS = 0x10001 };
    struct rig *rig = *state = rig_create(&rv64_pmu);
    rig_write(rig, MCOUNTINHIBIT, UINT32_MAX);
    rig_write(rig, MHPMEVENT(3), OF | MINH | L1D_READ_MISS);
    assert_false(rig_budget(rig).wanted & PMUSIM_MODELLED_EVENTS);
    rig_write(rig, MCOUNTINHIBIT, 0);
    assert_true(rig_budget(rig).wanted & PMUSIM_MODELLED_EVENTS);
}

#define TEST(name) cmocka_unit_test_teardown(name, rig_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_mode_has_its_own_inhibit_bit),
        TEST(instret_runs_from_reset_and_can_be_filtered_and_inhibited),
        TEST(an_overflow_sets_of_which_masks_the_next),
        TEST(rv32_carries_into_the_high_half_without_an_overflow),
        TEST(a_probe_by_firmware_starts_no_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
