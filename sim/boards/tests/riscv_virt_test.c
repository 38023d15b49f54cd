/* The CLINT, the PLIC and the finisher of the RISC-V board. */
#include "sim/boards/riscv_virt.h"
#include "sim/boards/tests/rig.h"

#define MSIP(hart) (RISCV_VIRT_CLINT + 4 * (hart))
#define MTIMECMP(hart) (RISCV_VIRT_CLINT + 0x4000 + 8 * (hart))
#define MTIME (RISCV_VIRT_CLINT + 0xbff8)
#define PRIORITY (RISCV_VIRT_PLIC + 4 * SOURCE_UART)
#define PENDING (RISCV_VIRT_PLIC + 0x1000)
#define ENABLES(context) (RISCV_VIRT_PLIC + 0x2000 + 0x80 * (context))
#define THRESHOLD(context) (RISCV_VIRT_PLIC + 0x200000 + 0x1000 * (context))
#define CLAIM(context) (THRESHOLD(context) + 4)

enum { SOURCE_UART = 10, STIMECMP = 0x14d, STIMECMPH = 0x15d, TIME = 0xc01, TIMEH = 0xc81 };

static int set_up(void **state)
{
    *state = rig_create(&riscv_virt_board, NULL);
    return 0;
}

static uint64_t load(struct rig *rig, uint64_t address)
{
    return rig_load(rig, PMUSIM_SPACE_MEMORY, address, 4);
}

static void store(struct rig *rig, uint64_t address, uint32_t value)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, address, 4, value);
}

/* In the form of mip. */
static uint32_t pending(struct rig *rig, uint32_t hart)
{
    rig->host.cpu = hart;
    run_until(rig, rig->host.now);
    return lines(rig) / PMUSIM_LINE_LEVEL(0);
}

static void a_software_interrupt_reaches_only_its_hart(void **state)
{
    struct rig *rig = *state;
    store(rig, MSIP(1), 3);
    assert_int_equal(load(rig, MSIP(1)), 1);
    assert_int_equal(pending(rig, 0), 0);
    assert_int_equal(pending(rig, 1), 1 << MIP_MSI);
    store(rig, MSIP(1), 0);
    assert_int_equal(pending(rig, 1), 0);
}

static void each_timer_is_pending_from_its_exact_tick(void **state)
{
    struct rig *rig = *state;
    const uint64_t tick = CLINT_CYCLES_PER_TICK;
    store(rig, MTIMECMP(0), 7);
    store(rig, MTIMECMP(0) + 4, 0);
    rig_store(rig, PMUSIM_SPACE_REGISTER, STIMECMP, 4, 9);
    rig_store(rig, PMUSIM_SPACE_REGISTER, STIMECMPH, 4, 0);
    assert_int_equal(load(rig, MTIMECMP(0)), 7);
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_REGISTER, STIMECMP, 8), 9);
    assert_int_equal(run_until(rig, 7 * tick - 1), 7 * tick);
    assert_int_equal(pending(rig, 0), 0);
    assert_int_equal(run_until(rig, 7 * tick), 9 * tick);
    assert_int_equal(pending(rig, 0), 1 << MIP_MTI);
    run_until(rig, 9 * tick);
    assert_int_equal(pending(rig, 0), 1 << MIP_MTI | 1 << MIP_STI);
    assert_int_equal(pending(rig, 1), 0);
}

static void time_goes_on_from_a_written_value(void **state)
{
    struct rig *rig = *state;
    store(rig, MTIME, UINT32_MAX);
    run_until(rig, 3 * (uint64_t)CLINT_CYCLES_PER_TICK);
    assert_int_equal(load(rig, MTIME), 2);
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_REGISTER, TIMEH, 4), 1);
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_REGISTER, TIME, 8), UINT64_C(0x100000002));
}

static void input_is_claimed_once_and_comes_again_after_completion(void **state)
{
    struct rig *rig = *state;
    rig->input = "x";
    store(rig, PRIORITY, 0xf2);
    store(rig, ENABLES(1), 1 << SOURCE_UART | 1);
    assert_int_equal(load(rig, PRIORITY), 2);
    assert_int_equal(load(rig, ENABLES(1)), 1 << SOURCE_UART);
    rig_store(rig, PMUSIM_SPACE_MEMORY, RISCV_VIRT_UART + 1, 1, 1);
    halt(rig, PMUSIM_LINE_LEVEL(MIP_SEI));
    assert_int_equal(pending(rig, 0), 1 << MIP_SEI);
    assert_false(take(rig, PMUSIM_LINE_LEVEL(MIP_SEI)).from_pmu);
    assert_int_equal(load(rig, PENDING), 1 << SOURCE_UART);

    store(rig, THRESHOLD(1), 2);
    assert_int_equal(load(rig, THRESHOLD(1)), 2);
    assert_int_equal(pending(rig, 0), 0);
    assert_int_equal(load(rig, CLAIM(0)), 0);
    assert_int_equal(load(rig, CLAIM(1)), SOURCE_UART);
    assert_int_equal(load(rig, CLAIM(1)), 0);

    store(rig, THRESHOLD(1), 0);
    store(rig, CLAIM(0), SOURCE_UART);
    assert_int_equal(pending(rig, 0), 0);
    store(rig, CLAIM(1), SOURCE_UART);
    assert_int_equal(pending(rig, 0), 1 << MIP_SEI);
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_MEMORY, RISCV_VIRT_UART, 1), 'x');
}

static void a_narrow_access_is_ignored_with_a_warning(void **state)
{
    struct rig *rig = *state;
    rig_store(rig, PMUSIM_SPACE_MEMORY, MSIP(0), 1, 1);
    rig_store(rig, PMUSIM_SPACE_MEMORY, PRIORITY, 1, 1);
    assert_int_equal(load(rig, MSIP(0)) | load(rig, PRIORITY), 0);
    assert_int_equal(rig->warnings, 2);
}

static void the_finisher_gives_the_exit_code(void **state)
{
    struct rig *rig = *state;
    store(rig, RISCV_VIRT_FINISHER, 42 << 16 | 0x3333);
    assert_int_equal(rig->exit_code, 42);
    store(rig, RISCV_VIRT_FINISHER, 42 << 16 | 0x5555);
    assert_int_equal(rig->exit_code, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_software_interrupt_reaches_only_its_hart),
        TEST(each_timer_is_pending_from_its_exact_tick),
        TEST(time_goes_on_from_a_written_value),
        TEST(input_is_claimed_once_and_comes_again_after_completion),
        TEST(a_narrow_access_is_ignored_with_a_warning),
        TEST(the_finisher_gives_the_exit_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
