/* Branches and jumps, where the core executes them. */
#include "cpu/isa/mips/cpu.h"

enum { FPU_FIRST_CONDITION = 23, DSP_POSITION_FROM_32 = 0x20 };

static bool is_bposge32(uint32_t word)
{
    return field_opcode(word) == OPCODE_REGIMM && bit(word, 19);
}

static bool is_taken(const struct mips_cpu *cpu, uint32_t word)
{
    const struct mips_thread *thread = cpu->unicorn.thread;
    uint32_t first = thread->general[field_rs(word)];
    switch (field_opcode(word)) {
    case OPCODE_SPECIAL:
    case OPCODE_J:
    case OPCODE_JAL:
        return true;
    case OPCODE_REGIMM:
        return is_bposge32(word) ? (thread->dsp_control & DSP_POSITION_FROM_32) != 0
                                 : ((int32_t)first < 0) != bit(word, 16);
    case OPCODE_COP1: {
        uint32_t flag = bits(word, 20, 18);
        return bit(cpu->unicorn.fpu->status, FPU_FIRST_CONDITION + flag + (flag != 0)) ==
               bit(word, 16);
    }
    default:
        return (bit(word, 27) ? (int32_t)first <= 0 : first == thread->general[field_rt(word)]) !=
               bit(word, 26);
    }
}

static uint32_t target_of(const struct mips_cpu *cpu, uint32_t pc, uint32_t word)
{
    uint32_t slot = pc + MIPS_INSTRUCTION_BYTES;
    switch (field_opcode(word)) {
    case OPCODE_SPECIAL:
        return cpu->unicorn.thread->general[field_rs(word)];
    case OPCODE_J:
    case OPCODE_JAL:
        return (slot & 0xf0000000) | bits(word, 25, 0) << 2;
    default:
        return slot + (field_offset(word) << 2);
    }
}

struct delayed_branch mips_resolve_branch(const struct mips_cpu *cpu, uint32_t pc, uint32_t word)
{
    return (struct delayed_branch){
        .pc = pc,
        .target = target_of(cpu, pc, word),
        .is_pending = true,
        .is_taken = is_taken(cpu, word),
        .kind = mips_decode(word).branch_kind,
    };
}

void mips_execute_branch(struct mips_cpu *cpu, uint32_t word)
{
    struct engine *engine = &cpu->risc.engine;
    struct mips_thread *thread = cpu->unicorn.thread;
    uint32_t status = mips_vpe(cpu)->cp0[CP0_STATUS];
    if (engine->delayed.is_pending) {
        mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_RESERVED});
    } else if (field_opcode(word) == OPCODE_COP1 && !(status & STATUS_CU1)) {
        mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_COPROCESSOR, .address = 1});
    } else if (is_bposge32(word) && !(status & STATUS_MX)) {
        mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_DSP_DISABLED});
    } else {
        engine->delayed = mips_resolve_branch(cpu, thread->pc, word);
        engine->is_skipped = !engine->delayed.is_taken;
        engine->delayed.is_pending = engine->delayed.is_taken || !mips_is_likely(word);
        uint32_t after_slot = thread->pc + 2 * MIPS_INSTRUCTION_BYTES;
        if (engine->instruction->events & EVENT(CALLS)) {
            mips_set_register(cpu,
                              field_opcode(word) == OPCODE_SPECIAL ? field_rd(word) : REGISTER_RA,
                              after_slot);
        }
        thread->pc = engine->delayed.is_pending ? thread->pc + MIPS_INSTRUCTION_BYTES : after_slot;
        engine_retire(engine, thread->pc);
    }
}
