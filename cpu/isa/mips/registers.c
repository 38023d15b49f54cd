/* The MIPS registers, for debuggers and traces. */
#include "cpu/isa/mips/cpu.h"

const struct core_register mips_register_table[] = {
    {"r", 0, 4, 32, 0},
    {"status", MIPS_STATUS, 4, 0, 0},
    {"lo", MIPS_LO, 4, 0, 0},
    {"hi", MIPS_HI, 4, 0, 0},
    {"badvaddr", MIPS_BADVADDR, 4, 0, 0},
    {"cause", MIPS_CAUSE, 4, 0, 0},
    {"pc", MIPS_PC, 4, 0, 0},
    {"f", MIPS_F0, 4, 32, 0},
    {"fcsr", MIPS_FCSR, 4, 0, 0},
    {"fir", MIPS_FIR, 4, 0, 0},
    {"epc", MIPS_EPC, 4, 0, 0},
    {"entryhi", MIPS_ENTRYHI, 4, 0, 0},
    {"ebase", MIPS_EBASE, 4, 0, 0},
    {NULL, 0, 0, 0, 0},
};

static uint32_t *place_of(struct mips_cpu *cpu, uint32_t number)
{
    struct mips_thread *thread = cpu->unicorn.thread;
    struct mips_fpu *fpu = cpu->unicorn.fpu;
    uint32_t *cp0 = mips_vpe(cpu)->cp0;
    uint32_t *const places[] = {
        [MIPS_STATUS] = &cp0[CP0_STATUS], [MIPS_LO] = thread->low,
        [MIPS_HI] = thread->high,         [MIPS_BADVADDR] = &cp0[CP0_BADVADDR],
        [MIPS_CAUSE] = &cp0[CP0_CAUSE],   [MIPS_PC] = &thread->pc,
        [MIPS_FCSR] = &fpu->status,       [MIPS_FIR] = &fpu->implementation,
        [MIPS_EPC] = &cp0[CP0_EPC],       [MIPS_ENTRYHI] = &cp0[CP0_ENTRYHI],
        [MIPS_EBASE] = &cp0[CP0_EBASE],
    };
    if (number < MIPS_STATUS) {
        return &thread->general[number];
    }
    if (number >= MIPS_F0 && number < MIPS_FCSR) {
        return &fpu->registers[number - MIPS_F0].word;
    }
    return number <= MIPS_EBASE ? places[number] : NULL;
}

uint64_t mips_read_register(struct core *core, uint32_t number)
{
    const uint32_t *place = place_of(mips_of(core), number);
    if (number == MIPS_CAUSE) {
        return mips_read_cp0(mips_of(core), CP0_CAUSE);
    }
    return place != NULL ? *place : 0;
}

/* A debugger calls a function by moving the PC away and back. If that happens in a delay slot, the
 * branch waits for the return. */
static void move_pc(struct mips_cpu *cpu, uint32_t pc)
{
    struct engine *engine = &cpu->risc.engine;
    if (cpu->suspended.is_pending && pc == cpu->suspended.pc + MIPS_INSTRUCTION_BYTES) {
        engine->delayed = cpu->suspended;
        cpu->suspended.is_pending = false;
    } else if (engine->delayed.is_pending) {
        cpu->suspended = engine->delayed;
        engine->delayed.is_pending = false;
    }
}

bool mips_write_register(struct core *core, uint32_t number, uint64_t value)
{
    struct mips_cpu *cpu = mips_of(core);
    uint32_t *place = place_of(cpu, number);
    if (place == NULL || number == 0 || number == MIPS_FIR) {
        return false;
    }
    if (number == MIPS_FCSR) {
        cpu->unicorn.write_fcsr(cpu->unicorn.fpu, (uint32_t)value);
        return true;
    }
    if (number == MIPS_STATUS || number == MIPS_CAUSE || number >= MIPS_EPC) {
        mips_write_cp0(cpu, (enum cp0_register)(place - mips_vpe(cpu)->cp0), (uint32_t)value);
        return true;
    }
    if (number == MIPS_PC && value != *place) {
        move_pc(cpu, (uint32_t)value);
    }
    *place = (uint32_t)value;
    engine_rejoin(&cpu->risc.engine);
    return true;
}
