/* The two GICs, the generic timers and PSCI, in their places on the board. A tick is 16 cycles. */
#include "common/aarch64_registers.h"
#include "sim/boards/tests/rig.h"
#include "sim/boards/virt.h"

enum { GICD = 0x08000000, GICC = 0x08010000, GICR = 0x080A0000, GICR_STRIDE = 0x20000 };
enum { IGROUPR = 0x80, ISENABLER = 0x100, ISPENDR = 0x200, ISACTIVER = 0x300, ITARGETSR = 0x800 };
enum { SGIR = 0xF00, SPENDSGIR = 0xF20, IROUTER = 0x6000, WAKER = 0x14, SGI_FRAME = 0x10000 };
enum { PMR = 0x4, IAR = 0xC, EOIR = 0x10, DIR = 0x1000, EOI_MODE = 1 << 9 };
enum { IRQ = PMUSIM_LINE_IRQ, FIQ = PMUSIM_LINE_NMI, SPURIOUS = 1023, SPI = 40 };
enum {
    ICC_PMR = SYSTEM_REGISTER(3, 0, 4, 6, 0),
    ICC_SGI1R = SYSTEM_REGISTER(3, 0, 12, 11, 5),
    ICC_IAR1 = SYSTEM_REGISTER(3, 0, 12, 12, 0),
    ICC_EOIR1,
    ICC_IGRPEN0 = SYSTEM_REGISTER(3, 0, 12, 12, 6),
    ICC_IGRPEN1,
    CNTV_TVAL = SYSTEM_REGISTER(3, 3, 14, 3, 0),
    CNTV_CTL,
};

static struct rig *as(struct rig *rig, uint32_t cpu)
{
    rig->host.cpu = cpu;
    return rig;
}

static uint64_t in(struct rig *rig, uint32_t address)
{
    return rig_load(rig, PMUSIM_SPACE_MEMORY, address, 4);
}

static void out(struct rig *rig, uint32_t address, uint32_t value)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, address, 4, value);
}

static uint64_t mrs(struct rig *rig, uint32_t address)
{
    return rig_load(rig, PMUSIM_SPACE_REGISTER, address, 8);
}

static void msr(struct rig *rig, uint32_t address, uint64_t value)
{
    rig_store(rig, PMUSIM_SPACE_REGISTER, address, 8, value);
}

static uint32_t lines_of(struct rig *rig, uint32_t cpu)
{
    run_until(as(rig, cpu), rig->host.now);
    return board_lines(rig->board);
}

static int set_up_gicv2(void **state)
{
    struct rig *rig = *state = rig_create(&virt_gicv2_board, NULL);
    out(rig, GICD, 1);
    for (uint32_t cpu = RIG_CPUS; cpu-- != 0;) {
        out(as(rig, cpu), GICC, 1);
        out(rig, GICC + PMR, 0xFF);
    }
    return 0;
}

static int set_up_gicv3(void **state)
{
    struct rig *rig = *state = rig_create(&virt_gicv3_board, NULL);
    out(rig, GICD, 3);
    for (uint32_t cpu = RIG_CPUS; cpu-- != 0;) {
        out(as(rig, cpu), GICR + cpu * GICR_STRIDE + SGI_FRAME + IGROUPR, UINT32_MAX);
        out(rig, GICR + cpu * GICR_STRIDE + SGI_FRAME + ISENABLER, UINT32_MAX);
        msr(rig, ICC_PMR, 0xFF);
        msr(rig, ICC_IGRPEN0, 1);
        msr(rig, ICC_IGRPEN1, 1);
    }
    return 0;
}

static void a_gicv2_sgi_comes_once_from_each_sender(void **state)
{
    struct rig *rig = *state;
    out(as(rig, 1), GICD + SGIR, 1 << 24 | 5); /* to all others */
    assert_int_equal(lines_of(rig, 1), 0);
    out(as(rig, 0), GICD + SGIR, 1 << 16 | 5);
    assert_int_equal(in(rig, GICD + SPENDSGIR + 4), 3 << 8);
    for (uint32_t sender = 0; sender < 2; sender++) {
        assert_int_equal(in(rig, GICC + IAR), sender << 10 | 5);
        out(rig, GICC + EOIR, sender << 10 | 5);
    }
    assert_int_equal(in(rig, GICC + IAR), SPURIOUS);
}

static void a_gicv2_spi_goes_to_its_targets_and_eoi_mode_leaves_it_active(void **state)
{
    struct rig *rig = *state;
    out(rig, GICD + ITARGETSR + SPI, 0xFE);
    assert_int_equal(in(rig, GICD + ITARGETSR + SPI), 2);
    out(rig, GICD + ISENABLER + 4, 1 << SPI % 32);
    out(rig, GICD + ISPENDR + 4, 1 << SPI % 32);
    assert_int_equal(lines_of(rig, 0), 0);
    assert_int_equal(lines_of(rig, 1), IRQ);
    out(rig, GICC, EOI_MODE | 1);
    out(rig, GICC + EOIR, (uint32_t)in(rig, GICC + IAR));
    assert_int_equal(in(rig, GICD + ISACTIVER + 4), 1 << SPI % 32);
    out(rig, GICC + DIR, SPI);
    assert_int_equal(in(rig, GICD + ISACTIVER + 4), 0);
}

static void a_gicv3_routes_by_affinity_and_group_0_is_fiq(void **state)
{
    struct rig *rig = *state;
    rig_store(rig, PMUSIM_SPACE_MEMORY, GICD + IROUTER + 8 * SPI, 8, 1);
    out(rig, GICD + ISENABLER + 4, 1 << SPI % 32);
    out(rig, GICD + ISPENDR + 4, 1 << SPI % 32);
    assert_int_equal(lines_of(rig, 0), 0);
    assert_int_equal(lines_of(rig, 1), FIQ);
    assert_int_equal(mrs(rig, ICC_IAR1), SPURIOUS);
    out(rig, GICR + GICR_STRIDE + WAKER, 2);
    assert_int_equal(lines_of(rig, 1), 0);

    msr(rig, ICC_SGI1R, 7 << 24 | 1);
    assert_int_equal(lines_of(rig, 0), IRQ);
    assert_int_equal(mrs(rig, ICC_IAR1), 7);
    assert_int_equal(in(rig, GICR + 8) & 0x10, 0); /* Last */
    assert_int_equal(in(rig, GICR + GICR_STRIDE + 8) & 0x10, 0x10);
}

static void each_cpu_has_its_own_timers(void **state)
{
    struct rig *rig = *state;
    msr(rig, CNTV_TVAL, 10);
    msr(rig, CNTV_CTL, 1);
    assert_int_equal(run_until(as(rig, 1), 0), BOARD_NEVER);
    assert_int_equal(run_until(as(rig, 0), 159), 160);
    assert_int_equal(lines_of(rig, 0), 0);
    run_until(rig, 176);
    assert_int_equal(mrs(rig, CNTV_TVAL), UINT32_MAX);
    assert_int_equal(mrs(rig, ICC_IAR1), 27);
    msr(rig, ICC_EOIR1, 27);
    assert_int_equal(lines_of(rig, 0), IRQ);
    msr(rig, CNTV_CTL, 3);
    assert_int_equal(mrs(rig, CNTV_CTL), 7);
    assert_int_equal(lines_of(rig, 0), 0);
}

static int64_t call(struct rig *rig, uint32_t function, uint64_t first, uint64_t second)
{
    msr(rig, ADDRESS_FIRMWARE, function);
    msr(rig, ADDRESS_FIRMWARE + 1, first);
    msr(rig, ADDRESS_FIRMWARE + 2, second);
    return (int64_t)mrs(rig, ADDRESS_FIRMWARE);
}

static void psci_turns_cpus_on_and_off(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(call(rig, 0x84000000, 0, 0), 0x10001);
    assert_int_equal(call(rig, 0x8400000a, 0xc4000012, 0), 0);
    assert_int_equal(call(rig, 0x8400000a, 0x80000000, 0), -1);
    assert_int_equal(call(rig, 0xc4000004, 1, 0), 1);
    assert_int_equal(call(rig, 0xc4000003, RIG_CPUS, 0), -2);
    assert_int_equal(call(rig, 0xc4000003, 1, 0x140000000), 0);
    assert_int_equal(rig->entries[1], 0x140000000);
    assert_int_equal(call(rig, 0xc4000003, 1, 0), -4);
    assert_int_equal(call(rig, 0xc4000004, 1, 0), 0);
    call(as(rig, 1), 0x84000002, 0, 0);
    assert_int_equal(rig->entries[1], CPU_IS_OFF);
}

#define TEST(name, gic) cmocka_unit_test_setup_teardown(name, set_up_##gic, rig_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_gicv2_sgi_comes_once_from_each_sender, gicv2),
        TEST(a_gicv2_spi_goes_to_its_targets_and_eoi_mode_leaves_it_active, gicv2),
        TEST(a_gicv3_routes_by_affinity_and_group_0_is_fiq, gicv3),
        TEST(each_cpu_has_its_own_timers, gicv3),
        TEST(psci_turns_cpus_on_and_off, gicv3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
