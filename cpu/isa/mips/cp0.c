/* Coprocessor 0: its registers, its timer and its instructions.
 *
 * Chosen: Random steps down at each tlbwr, and at no other time. */
#include "cpu/isa/mips/cpu.h"

#include <inttypes.h>

#define AT(number, select) ((number)*8 + (select))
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
    [CP0_CONFIG3] = {AT(16, 3), 0x00000420, 0},  /* DSP, and vectored interrupts */
    [CP0_CONFIG7] = {AT(16, 7), 0x80000000, 0xffff}, /* a masked interrupt ends a wait */
    [CP0_LLADDR] = {AT(17, 0), 0, 0},
    [CP0_ERRCTL] = {AT(26, 0), 0, UINT32_MAX},
    [CP0_ITAGLO] = {AT(28, 0), 0, UINT32_MAX},
    [CP0_DTAGLO] = {AT(28, 2), 0, UINT32_MAX},
    [CP0_ERROREPC] = {AT(30, 0), 0, UINT32_MAX},
};

/* The timer. */

static uint64_t time_now(const struct mips_cpu *cpu)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    return bus->now(bus->context);
}

static void bring_count_up_to(struct mips_state *state, uint64_t now)
{
    uint64_t ticks = (now - state->count_time) / CYCLES_PER_COUNT;
    state->count_time += ticks * CYCLES_PER_COUNT;
    state->cp0[CP0_COUNT] += (state->cp0[CP0_CAUSE] & CAUSE_DC) ? 0 : (uint32_t)ticks;
}

static void aim_timer(struct mips_state *state)
{
    uint64_t ticks = (uint64_t)(state->cp0[CP0_COMPARE] - state->cp0[CP0_COUNT] - 1) + 1;
    state->compare_time = (state->cp0[CP0_CAUSE] & CAUSE_DC)
                              ? UINT64_MAX
                              : state->count_time + ticks * CYCLES_PER_COUNT;
}

void mips_check_timer(struct mips_cpu *cpu, uint64_t now)
{
    if (now >= cpu->state.compare_time) {
        cpu->state.cp0[CP0_CAUSE] |= CAUSE_TI;
        bring_count_up_to(&cpu->state, now);
        aim_timer(&cpu->state);
    }
}

/* Registers. */

void mips_set_status(struct mips_cpu *cpu, uint32_t status)
{
    static const uint32_t modes[PMUSIM_LEVEL_COUNT] = {
        [PMUSIM_USER] = MODE_USER,
        [PMUSIM_SUPERVISOR] = MODE_SUPERVISOR,
    };
    cpu->state.cp0[CP0_STATUS] = status;
    *cpu->unicorn.mode =
        modes[mips_level(cpu)] | MODE_COP1X | ((status & STATUS_CU1) ? MODE_FPU : 0) |
        ((status & STATUS_FR) ? MODE_WIDE_FPU : 0) | ((status & STATUS_MX) ? MODE_DSP : 0);
}

void mips_reset_cp0(struct mips_cpu *cpu)
{
    for (size_t i = 0; i < CP0_REGISTER_COUNT; i++) {
        cpu->state.cp0[i] = layout[i].reset;
    }
    cpu->state.cp0[CP0_CONFIG] |= cpu->risc.swaps_data ? CONFIG_BIG_ENDIAN : 0;
    mips_set_status(cpu, layout[CP0_STATUS].reset);
    aim_timer(&cpu->state);
}

uint32_t mips_read_cp0(struct mips_cpu *cpu, enum cp0_register number)
{
    struct mips_state *state = &cpu->state;
    if (number == CP0_COUNT) {
        bring_count_up_to(state, time_now(cpu));
    }
    uint32_t value = state->cp0[number];
    if (number == CP0_CAUSE) {
        value |= (state->lines << 8 & INTERRUPT_BITS) |
                 ((state->lines & MIPS_LINE_COUNTERS) ? CAUSE_PCI : 0);
        value |= (value & (CAUSE_TI | CAUSE_PCI)) ? INTERRUPT_7 : 0;
    }
    return value;
}

void mips_write_cp0(struct mips_cpu *cpu, enum cp0_register number, uint32_t value)
{
    struct mips_state *state = &cpu->state;
    bool moves_timer = number == CP0_COUNT || number == CP0_COMPARE || number == CP0_CAUSE;
    if (moves_timer) {
        mips_check_timer(cpu, time_now(cpu));
        bring_count_up_to(state, time_now(cpu));
    }
    uint32_t changed = (state->cp0[number] ^ value) & layout[number].writable;
    state->cp0[number] ^= changed;
    if (moves_timer) {
        state->cp0[CP0_CAUSE] &= number == CP0_COMPARE ? ~(uint32_t)CAUSE_TI : UINT32_MAX;
        aim_timer(state);
    } else if (number == CP0_STATUS) {
        mips_set_status(cpu, state->cp0[number]);
    } else if (number == CP0_WIRED) {
        state->cp0[CP0_RANDOM] = TLB_ENTRIES - 1;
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

static void move_from(struct mips_cpu *cpu, uint32_t word, uint32_t address)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint64_t value = 0;
    if (field_rd(word) == PERFORMANCE_REGISTER) {
        bus->read(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof word, &value);
    } else {
        enum cp0_register number = find_register(cpu, address);
        value = number < CP0_REGISTER_COUNT ? mips_read_cp0(cpu, number) : 0;
    }
    mips_set_register(cpu, field_rt(word), (uint32_t)value);
    mips_retire(cpu);
}

static void move_to(struct mips_cpu *cpu, uint32_t word, uint32_t address)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint32_t value = cpu->unicorn.thread->general[field_rt(word)];
    mips_retire(cpu);
    if (field_rd(word) == PERFORMANCE_REGISTER) {
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof value, value);
        return;
    }
    enum cp0_register number = find_register(cpu, address);
    if (number < CP0_REGISTER_COUNT) {
        mips_write_cp0(cpu, number, value);
    }
}

/* di and ei. With one thread, dmt, emt, dvpe and evpe have nothing to stop or start. */
static void switch_bit(struct mips_cpu *cpu, uint32_t word)
{
    uint32_t status = cpu->state.cp0[CP0_STATUS];
    bool is_status = field_rd(word) * 8 == layout[CP0_STATUS].address;
    mips_set_register(cpu, field_rt(word), is_status ? status : 0);
    if (is_status) {
        mips_set_status(cpu, (status & ~(uint32_t)STATUS_IE) | bit(word, 5));
    }
    mips_retire(cpu);
}

static void return_from_exception(struct mips_cpu *cpu)
{
    uint32_t *cp0 = cpu->state.cp0;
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
    uint32_t *cp0 = cpu->state.cp0;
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
        cpu->state.halted = true;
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
    enum { MFC0 = 0, MTC0 = 4, RDPGPR = 10, MFMC0 = 11, WRPGPR = 14 };
    uint32_t address = AT(field_rd(word), bits(word, 2, 0));
    switch (field_rs(word)) {
    case MFC0:
        move_from(cpu, word, address);
        break;
    case MTC0:
        move_to(cpu, word, address);
        break;
    case MFMC0:
        switch_bit(cpu, word);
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
