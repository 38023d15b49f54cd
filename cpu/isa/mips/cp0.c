/* Coprocessor 0: its registers, its timer and its instructions.
 *
 * Chosen: Random steps down at each tlbwr, and at no other time. */
#include "cpu/isa/mips/cpu.h"

#include <inttypes.h>

#define CONFIG_BIG_ENDIAN (1U << 15)

enum { PERFORMANCE_REGISTER = 25 };

static const struct {
    uint32_t address;
    uint32_t reset;
    uint32_t writable;
} layout[CP0_REGISTER_COUNT] = {
    [CP0_INDEX] = {AT(0, 0), 0, TLB_ENTRIES - 1},
    [CP0_RANDOM] = {AT(1, 0), TLB_ENTRIES - 1, 0},
    [CP0_ENTRYLO0] = {AT(2, 0), 0, 0x03ffffff},
    [CP0_ENTRYLO1] = {AT(3, 0), 0, 0x03ffffff},
    [CP0_CONTEXT] = {AT(4, 0), 0, 0xff800000},
    [CP0_PAGEMASK] = {AT(5, 0), 0, 0x1fffe000},
    [CP0_WIRED] = {AT(6, 0), 0, TLB_ENTRIES - 1},
    [CP0_HWRENA] = {AT(7, 0), 0, 0xf},
    [CP0_BADVADDR] = {AT(8, 0), 0, 0},
    [CP0_COUNT] = {AT(9, 0), 0, UINT32_MAX},
    [CP0_ENTRYHI] = {AT(10, 0), 0, ENTRYHI_VPN2 | ENTRYHI_ASID},
    [CP0_COMPARE] = {AT(11, 0), 0, UINT32_MAX},
    [CP0_STATUS] = {AT(12, 0), STATUS_BEV, 0x3540ff1f},
    [CP0_INTCTL] = {AT(12, 1), 0xfc000000, 0x3e0}, /* the timer and the counters are on IP7 */
    [CP0_SRSCTL] = {AT(12, 2), 0, 0},
    [CP0_CAUSE] = {AT(13, 0), 0, CAUSE_DC | CAUSE_IV | 0x300},
    [CP0_EPC] = {AT(14, 0), 0, UINT32_MAX},
    [CP0_PRID] = {AT(15, 0), 0x00019500, 0},
    [CP0_EBASE] = {AT(15, 1), 0x80000000, 0x3ffff000},
    [CP0_CONFIG] = {AT(16, 0), 0x80000482, 0x7}, /* release 2, with a TLB */
    [CP0_CONFIG1] = {AT(16, 1), 0xfea35191, 0},  /* 64 entries, 32 KiB caches, counters, an FPU */
    [CP0_CONFIG2] = {AT(16, 2), 0x80000447, 0},  /* 256 KiB at the second level */
    [CP0_CONFIG3] = {AT(16, 3), 0x00000424, 0},  /* DSP, MT, and vectored interrupts */
    [CP0_CONFIG7] = {AT(16, 7), 0x80000000, 0xffff}, /* a masked interrupt ends a wait */
    [CP0_LLADDR] = {AT(17, 0), 0, 0},
    [CP0_ERRCTL] = {AT(26, 0), 0, UINT32_MAX},
    [CP0_ITAGLO] = {AT(28, 0), 0, UINT32_MAX},
    [CP0_DTAGLO] = {AT(28, 2), 0, UINT32_MAX},
    [CP0_ERROREPC] = {AT(30, 0), 0, UINT32_MAX},
    [CP0_MVPCONF0] = {AT(0, 2), 0x80008000 | (VPE_COUNT - 1) << 10 | (TC_COUNT - 1), 0},
    [CP0_MVPCONF1] = {AT(0, 3), 0x40000000 | TC_COUNT, 0}, /* an FPU context for each TC */
    [CP0_VPECONTROL] = {AT(1, 1), 0, VPECONTROL_YSI | VPECONTROL_TE | VPECONTROL_TARGET},
    [CP0_VPECONF0] = {AT(1, 2), 0x80070000, VPECONF0_XTC | VPECONF0_MVP | VPECONF0_VPA},
    [CP0_VPECONF1] = {AT(1, 3), TC_COUNT, 0xff},
    [CP0_YQMASK] = {AT(1, 4), 0, 0xffff},
    [CP0_VPESCHEDULE] = {AT(1, 5), 0, UINT32_MAX},
    [CP0_VPEOPT] = {AT(1, 7), 0, 0x0f0f},
    [CP0_SRSCONF0] = {AT(6, 1), 0x3fffffff, 0}, /* no TC serves as shadow registers */
};

/* The timer. */

static uint64_t time_now(const struct mips_cpu *cpu)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    return bus->now(bus->context);
}

static void bring_count_up_to(struct mips_vpe *vpe, uint64_t now)
{
    uint64_t ticks = (now - vpe->count_time) / CYCLES_PER_COUNT;
    vpe->count_time += ticks * CYCLES_PER_COUNT;
    vpe->cp0[CP0_COUNT] += (vpe->cp0[CP0_CAUSE] & CAUSE_DC) ? 0 : (uint32_t)ticks;
}

static void aim_timer(struct mips_vpe *vpe)
{
    uint64_t ticks = (uint64_t)(vpe->cp0[CP0_COMPARE] - vpe->cp0[CP0_COUNT] - 1) + 1;
    vpe->compare_time =
        (vpe->cp0[CP0_CAUSE] & CAUSE_DC) ? UINT64_MAX : vpe->count_time + ticks * CYCLES_PER_COUNT;
}

void mips_check_timer(struct mips_vpe *vpe, uint64_t now)
{
    if (now >= vpe->compare_time) {
        vpe->cp0[CP0_CAUSE] |= CAUSE_TI;
        bring_count_up_to(vpe, now);
        aim_timer(vpe);
    }
}

/* Registers. */

void mips_set_status(struct mips_cpu *cpu, uint32_t status)
{
    static const uint32_t modes[PMUSIM_LEVEL_COUNT] = {
        [PMUSIM_USER] = MODE_USER,
        [PMUSIM_SUPERVISOR] = MODE_SUPERVISOR,
    };
    mips_vpe(cpu)->cp0[CP0_STATUS] = status;
    *cpu->unicorn.mode =
        modes[mips_level(cpu)] | MODE_COP1X | ((status & STATUS_CU1) ? MODE_FPU : 0) |
        ((status & STATUS_FR) ? MODE_WIDE_FPU : 0) | ((status & STATUS_MX) ? MODE_DSP : 0);
}

void mips_reset_cp0(struct mips_cpu *cpu)
{
    for (uint32_t number = 0; number < VPE_COUNT; number++) {
        struct mips_vpe *vpe = &cpu->state.vpes[number];
        for (size_t i = 0; i < CP0_REGISTER_COUNT; i++) {
            vpe->cp0[i] = layout[i].reset;
        }
        vpe->cp0[CP0_CONFIG] |= cpu->risc.swaps_data ? CONFIG_BIG_ENDIAN : 0;
        vpe->cp0[CP0_EBASE] |= number;
        vpe->cp0[CP0_VPECONF0] |=
            number == 0 ? VPECONF0_MVP | VPECONF0_VPA : number << VPECONF0_XTC_SHIFT;
        aim_timer(vpe);
    }
    mips_set_status(cpu, layout[CP0_STATUS].reset);
}

uint32_t mips_cause(const struct mips_vpe *vpe)
{
    uint32_t value = vpe->cp0[CP0_CAUSE] | (vpe->lines << 8 & INTERRUPT_BITS) |
                     ((vpe->lines & MIPS_LINE_COUNTERS) ? CAUSE_PCI : 0);
    return value | ((value & (CAUSE_TI | CAUSE_PCI)) ? INTERRUPT_7 : 0);
}

uint32_t mips_read_cp0(struct mips_cpu *cpu, enum cp0_register number)
{
    struct mips_vpe *vpe = mips_vpe(cpu);
    if (number == CP0_COUNT) {
        bring_count_up_to(vpe, time_now(cpu));
    }
    return number == CP0_CAUSE ? mips_cause(vpe) : vpe->cp0[number];
}

void mips_write_cp0(struct mips_cpu *cpu, enum cp0_register number, uint32_t value)
{
    struct mips_vpe *vpe = mips_vpe(cpu);
    bool moves_timer = number == CP0_COUNT || number == CP0_COMPARE || number == CP0_CAUSE;
    if (moves_timer) {
        mips_check_timer(vpe, time_now(cpu));
        bring_count_up_to(vpe, time_now(cpu));
    }
    uint32_t changed = (vpe->cp0[number] ^ value) & layout[number].writable;
    vpe->cp0[number] ^= changed;
    if (moves_timer) {
        vpe->cp0[CP0_CAUSE] &= number == CP0_COMPARE ? ~(uint32_t)CAUSE_TI : UINT32_MAX;
        aim_timer(vpe);
    } else if (number == CP0_STATUS) {
        mips_set_status(cpu, vpe->cp0[number]);
    } else if (number == CP0_WIRED) {
        vpe->cp0[CP0_RANDOM] = TLB_ENTRIES - 1;
    }
}

/* Instructions. */

/* CP0_REGISTER_COUNT, after a warning, if there is none. */
static enum cp0_register find_register(const struct mips_cpu *cpu, uint32_t address)
{
    enum cp0_register number = 0;
    while (number < CP0_REGISTER_COUNT && layout[number].address != address) {
        number++;
    }
    if (number == CP0_REGISTER_COUNT) {
        pmusim_warn(cpu->risc.engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "CP0 register %" PRIu32 ", select %" PRIu32 " is not modelled, and reads as 0",
                    address / 8, address % 8);
    }
    return number;
}

uint32_t mips_move_from(struct mips_cpu *cpu, uint32_t address)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint32_t value = 0;
    if (address / 8 == PERFORMANCE_REGISTER) {
        uint64_t wide = 0;
        bus->read(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof value, &wide);
        return (uint32_t)wide;
    }
    if (mips_read_mt(cpu, address, &value)) {
        return value;
    }
    enum cp0_register number = find_register(cpu, address);
    return number < CP0_REGISTER_COUNT ? mips_read_cp0(cpu, number) : 0;
}

void mips_move_to(struct mips_cpu *cpu, uint32_t address, uint32_t value, bool is_master)
{
    enum { COUNTER_INTERRUPTS = 1 << 4 };
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    if (address / 8 == PERFORMANCE_REGISTER) {
        if (address % 2 == 0 && (value & COUNTER_INTERRUPTS)) {
            cpu->state.counters_vpe = cpu->state.vpe;
        }
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof value, value);
    } else if (!mips_write_mt(cpu, address, value, is_master)) {
        enum cp0_register number = find_register(cpu, address);
        if (number < CP0_REGISTER_COUNT && (is_master || number != CP0_VPECONF0)) {
            mips_write_cp0(cpu, number, value);
        }
        cpu->state.has_threads |= number == CP0_VPECONF0;
    }
}

/* di and ei, dmt and emt, dvpe and evpe. Each names a register and one of its bits. */
static void switch_bit(struct mips_cpu *cpu, uint32_t word, uint32_t address)
{
    uint32_t mask = 1U << bits(word, 10, 6);
    if (!(address == AT(1, 1) ? mask == VPECONTROL_TE
                              : (address == AT(12, 0) || address == AT(0, 1)) && mask == 1)) {
        mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_RESERVED});
        return;
    }
    uint32_t before = mips_move_from(cpu, address);
    mips_set_register(cpu, field_rt(word), before);
    mips_move_to(cpu, address, bit(word, 5) ? before | mask : before & ~mask, mips_is_master(cpu));
    mips_retire(cpu);
}

static void return_from_exception(struct mips_cpu *cpu)
{
    uint32_t *cp0 = mips_vpe(cpu)->cp0;
    uint32_t level = (cp0[CP0_STATUS] & STATUS_ERL) ? STATUS_ERL : STATUS_EXL;
    cpu->unicorn.thread->pc = cp0[level == STATUS_ERL ? CP0_ERROREPC : CP0_EPC];
    cpu->state.is_linked = false;
    mips_set_status(cpu, cp0[CP0_STATUS] & ~level);
    engine_retire(&cpu->risc.engine, cpu->unicorn.thread->pc);
}

/* Returns false if it is reserved. */
static bool operate(struct mips_cpu *cpu, uint32_t function)
{
    enum { TLBR = 1, TLBWI = 2, TLBWR = 6, TLBP = 8, ERET = 0x18, WAIT = 0x20 };
    uint32_t *cp0 = mips_vpe(cpu)->cp0;
    switch (function) {
    case TLBR:
        mips_read_tlb(cpu);
        break;
    case TLBWI:
        mips_write_tlb(cpu, cp0[CP0_INDEX] % TLB_ENTRIES);
        break;
    case TLBWR:
        mips_write_tlb(cpu, cp0[CP0_RANDOM]);
        cp0[CP0_RANDOM] = cp0[CP0_RANDOM] > cp0[CP0_WIRED] ? cp0[CP0_RANDOM] - 1 : TLB_ENTRIES - 1;
        break;
    case TLBP:
        mips_probe_tlb(cpu);
        break;
    case WAIT:
        mips_tc(cpu)->block = BLOCK_WAIT;
        break;
    case ERET:
        if (cpu->risc.engine.delayed.is_pending) {
            return false;
        }
        return_from_exception(cpu);
        return true;
    default:
        return false;
    }
    mips_retire(cpu);
    return true;
}

void mips_execute_cp0(struct mips_cpu *cpu, uint32_t word)
{
    enum { MFC0 = 0, MTC0 = 4, MFTR = 8, RDPGPR = 10, MFMC0 = 11, MTTR = 12, WRPGPR = 14 };
    uint32_t address = AT(field_rd(word), bits(word, 2, 0));
    switch (field_rs(word)) {
    case MFC0:
        mips_set_register(cpu, field_rt(word), mips_move_from(cpu, address));
        mips_retire(cpu);
        break;
    case MTC0:
        mips_retire(cpu);
        mips_move_to(cpu, address, cpu->unicorn.thread->general[field_rt(word)],
                     mips_is_master(cpu));
        break;
    case MFTR:
    case MTTR:
        mips_move_thread_register(cpu, word, field_rs(word) == MTTR);
        break;
    case MFMC0:
        switch_bit(cpu, word, address);
        break;
    case RDPGPR: /* there is one set of registers */
    case WRPGPR:
        mips_set_register(cpu, field_rd(word), cpu->unicorn.thread->general[field_rt(word)]);
        mips_retire(cpu);
        break;
    default:
        if (!bit(word, 25) || !operate(cpu, field_function(word))) {
            mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_RESERVED});
        }
        break;
    }
}
