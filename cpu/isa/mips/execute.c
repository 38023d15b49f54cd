/* The instructions that the core executes in place of Unicorn, apart from branches and CP0's. */
#include "cpu/isa/mips/cpu.h"

#include <inttypes.h>

enum { LINE_BYTES = 32, CACHE_FIRST_HIT_OPERATION = 4 };
enum { HARDWARE_CPU_NUMBER, HARDWARE_SYNCI_STEP, HARDWARE_COUNT, HARDWARE_COUNT_RESOLUTION };

/* MIPS's Unified Hosting Interface. */
enum { UHI_CODE = 1, UHI_EXIT = 1, UHI_WRITE = 5 };

void mips_retire(struct mips_cpu *cpu)
{
    cpu->unicorn.thread->pc += MIPS_INSTRUCTION_BYTES;
    engine_retire(&cpu->risc.engine, cpu->unicorn.thread->pc);
}

uint32_t mips_operand_address(const struct mips_cpu *cpu, uint32_t word)
{
    const uint32_t *general = cpu->unicorn.thread->general;
    bool is_indexed = field_opcode(word) == OPCODE_COP1X || field_opcode(word) == OPCODE_SPECIAL3;
    return general[field_rs(word)] + (is_indexed ? general[field_rt(word)] : field_offset(word));
}

/* These return false with the reason in `cpu->fault`. */

static bool refuse(struct mips_cpu *cpu, enum mips_exception code, uint32_t address)
{
    cpu->fault = (struct mips_fault){.code = code, .address = address};
    return false;
}

static bool load_linked(struct mips_cpu *cpu, uint32_t word)
{
    uint32_t address = mips_operand_address(cpu, word);
    uint32_t value = 0;
    if (address % sizeof value != 0) {
        return refuse(cpu, EXCEPTION_ADDRESS_LOAD, address);
    }
    if (!risc_load(&cpu->risc, address, &value)) {
        return false;
    }
    mips_set_register(cpu, field_rt(word), value);
    cpu->state.is_linked = true;
    return true;
}

static bool store_conditional(struct mips_cpu *cpu, uint32_t word)
{
    uint32_t address = mips_operand_address(cpu, word);
    uint32_t value = cpu->unicorn.thread->general[field_rt(word)];
    struct place place;
    if (address % sizeof value != 0) {
        return refuse(cpu, EXCEPTION_ADDRESS_STORE, address);
    }
    if (cpu->state.is_linked ? !risc_store(&cpu->risc, address, value)
                             : !risc_translate(&cpu->risc, address, ACCESS_WRITE, &place)) {
        return false;
    }
    mips_set_register(cpu, field_rt(word), cpu->state.is_linked);
    cpu->state.is_linked = false;
    return true;
}

static bool may_use_cp0(struct mips_cpu *cpu)
{
    return mips_is_kernel(cpu) || (mips_vpe(cpu)->cp0[CP0_STATUS] & STATUS_CU0) != 0;
}

static bool read_hardware_register(struct mips_cpu *cpu, uint32_t word)
{
    uint32_t number = field_rd(word);
    if (number > HARDWARE_COUNT_RESOLUTION ||
        !(may_use_cp0(cpu) || bit(mips_vpe(cpu)->cp0[CP0_HWRENA], number))) {
        return refuse(cpu, EXCEPTION_RESERVED, 0);
    }
    const uint32_t values[] = {
        [HARDWARE_CPU_NUMBER] = cpu->state.vpe,
        [HARDWARE_SYNCI_STEP] = LINE_BYTES,
        [HARDWARE_COUNT] = mips_read_cp0(cpu, CP0_COUNT),
        [HARDWARE_COUNT_RESOLUTION] = CYCLES_PER_COUNT,
    };
    mips_set_register(cpu, field_rt(word), values[number]);
    return true;
}

static bool can_reach_operand(struct mips_cpu *cpu, uint32_t word)
{
    struct place place;
    return risc_translate(&cpu->risc, mips_operand_address(cpu, word), ACCESS_READ, &place);
}

static bool call_host(struct mips_cpu *cpu, uint32_t word)
{
    const struct pmusim_log *log = cpu->risc.engine.wiring.log;
    uint32_t *general = cpu->unicorn.thread->general;
    const uint32_t *arguments = &general[REGISTER_A0];
    if (bits(word, 25, 6) != UHI_CODE) {
        pmusim_warn(log, PMUSIM_WARNING_UNMODELLED, "EJTAG is not modelled, so sdbbp is reserved");
        return refuse(cpu, EXCEPTION_RESERVED, 0);
    }
    if (general[REGISTER_T9] == UHI_EXIT) {
        risc_exit(&cpu->risc, arguments[0]);
    } else if (general[REGISTER_T9] == UHI_WRITE && (arguments[0] == 1 || arguments[0] == 2)) {
        general[REGISTER_V0] = (uint32_t)risc_print(&cpu->risc, arguments[1], arguments[2]);
    } else {
        pmusim_warn(log, PMUSIM_WARNING_UNMODELLED,
                    "UHI operation %" PRIu32 " fails: there is only exit, and write to the console",
                    general[REGISTER_T9]);
        general[REGISTER_V0] = UINT32_MAX;
    }
    return true;
}

static bool execute(struct mips_cpu *cpu, enum mips_operation operation, uint32_t word)
{
    switch (operation) {
    case MIPS_CACHE:
        if (!may_use_cp0(cpu)) {
            return refuse(cpu, EXCEPTION_COPROCESSOR, 0);
        }
        return bits(word, 20, 18) < CACHE_FIRST_HIT_OPERATION || can_reach_operand(cpu, word);
    case MIPS_SYNCI:
        return can_reach_operand(cpu, word);
    case MIPS_LL:
        return load_linked(cpu, word);
    case MIPS_SC:
        return store_conditional(cpu, word);
    case MIPS_RDHWR:
        return read_hardware_register(cpu, word);
    case MIPS_SDBBP:
        return call_host(cpu, word);
    case MIPS_BREAK:
        return refuse(cpu, EXCEPTION_BREAK, 0);
    case MIPS_SYSCALL:
        return refuse(cpu, EXCEPTION_SYSCALL, 0);
    default: /* CP0's, out of reach */
        return refuse(cpu, EXCEPTION_COPROCESSOR, 0);
    }
}

void mips_execute(struct mips_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    enum mips_operation operation = engine->instruction->operation;
    uint32_t pc = cpu->unicorn.thread->pc;
    uint32_t word = 0;
    engine->core.last_pc = pc;
    if (!mips_fetch(cpu, pc, &word)) {
        mips_raise(cpu, cpu->fault);
        return;
    }
    if (operation == MIPS_BRANCH) {
        mips_execute_branch(cpu, word);
    } else if (operation == MIPS_COP0 && may_use_cp0(cpu)) {
        mips_execute_cp0(cpu, word);
    } else if (operation == MIPS_FORK) {
        mips_fork(cpu, word);
    } else if (operation == MIPS_YIELD) {
        mips_yield(cpu, word);
    } else if (operation == MIPS_SYSCALL && !engine->delayed.is_pending) {
        engine_retire(engine, pc + MIPS_INSTRUCTION_BYTES);
        mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_SYSCALL, .has_retired = true});
    } else if (execute(cpu, operation, word)) {
        mips_retire(cpu);
    } else {
        mips_raise(cpu, cpu->fault);
    }
}
