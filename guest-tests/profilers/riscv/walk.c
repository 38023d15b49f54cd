/* RISC-V code, for the unwinder. A complete frame has the return address and the caller's frame
 * pointer just below where its own frame pointer points. So code is followed only as far as the
 * first instruction that needs the frame to be complete, or else to the return. */
#include "profilers/risc/walk.h"

#include "cpu/isa/riscv/encoding/encoding.h"
#include "runtime/riscv/riscv.h"

#include <stddef.h>

enum {
    OPCODE_LOAD = 0x03,
    OPCODE_IMMEDIATE = 0x13,
    OPCODE_AUIPC = 0x17,
    OPCODE_STORE = 0x23,
    OPCODE_REGISTERS = 0x33,
    OPCODE_BRANCH = 0x63,
    OPCODE_JALR = 0x67,
    OPCODE_JAL = 0x6f,
    MRET = 0x30200073,
    ADDI_SP_SP = 0x00010113,
};

struct fields {
    uint32_t word, opcode, rd, rs1, rs2;
    uintptr_t immediate; /* as a load has it */
};

static const uint16_t *half_at(uintptr_t pc)
{
    return (const uint16_t *)pc; /* NOLINT(performance-no-int-to-ptr) */
}

static uint32_t size_at(uintptr_t pc)
{
    return riscv_size_of((uint8_t)*half_at(pc));
}

static struct fields fields_at(uintptr_t pc)
{
    const uint16_t *halves = half_at(pc);
    uint32_t word = size_at(pc) == 2 ? riscv_expand(halves[0], WORD == 8)
                                     : halves[0] | (uint32_t)halves[1] << 16;
    return (struct fields){word,
                           word & 0x7f,
                           word >> 7 & 31,
                           word >> 15 & 31,
                           word >> 20 & 31,
                           (uintptr_t)((int32_t)word >> 20)};
}

/* `notes` says that the first frame has been left, and `scratch` is where the stack began. */
struct walk walk_begin(const struct trap *trap)
{
    const uintptr_t *registers = trap->frame->registers;
    return (struct walk){.pc = trap->pc,
                         .sp = trap->sp,
                         .values = {registers[REGISTER_FP], registers[REGISTER_RA]},
                         .scratch = trap->sp};
}

/* NULL if the register is not followed. */
static uintptr_t *place_of(struct walk *walk, uint32_t number)
{
    return number == REGISTER_SP   ? &walk->sp
           : number == REGISTER_FP ? &walk->values[FRAME_POINTER]
           : number == REGISTER_RA ? &walk->values[LINK]
                                   : NULL;
}

bool walk_guess(struct walk *walk, const struct backtrace_bounds *bounds)
{
    uintptr_t frame = walk->values[FRAME_POINTER];
    if (frame <= walk->sp) {
        return false;
    }
    walk->pc = walk_load(walk, frame - WORD, bounds);
    walk->values[FRAME_POINTER] = walk_load(walk, frame - 2 * WORD, bounds);
    walk->sp = frame > walk->scratch ? frame : walk->scratch; /* variadic arguments lie above it */
    walk->notes = true;
    return walk_is_code(walk->pc, bounds);
}

static enum step leave_frame(struct walk *walk, const struct backtrace_bounds *bounds)
{
    return walk_guess(walk, bounds) ? STEP_RETURNS : STEP_LOST;
}

static bool shrinks_stack(uintptr_t pc, uint32_t size)
{
    struct fields f = fields_at(pc);
    return size_at(pc) == size && (f.word & 0x800fffff) == ADDI_SP_SP;
}

/* A jump through a register is a tail call if auipc has aimed it, or if it ends an epilogue. Any
 * other is a call or a switch. */
static enum step pass_indirect(struct walk *walk, uintptr_t pc, struct fields f,
                               const struct backtrace_bounds *bounds)
{
    if (f.rd == 0 && (f.rs1 == REGISTER_RA || fields_at(pc - 4).opcode == OPCODE_AUIPC ||
                      shrinks_stack(pc - 2, 2) || shrinks_stack(pc - 4, 4))) {
        walk->pc = walk->values[LINK];
        walk->notes = true;
        return STEP_RETURNS;
    }
    return leave_frame(walk, bounds);
}

static enum step pass_ordinary(struct walk *walk, struct fields f,
                               const struct backtrace_bounds *bounds)
{
    const uintptr_t *base = place_of(walk, f.rs1);
    uintptr_t *result = place_of(walk, f.rd);
    if (f.opcode == OPCODE_STORE) {
        if (f.rs1 == REGISTER_SP && (f.rs2 == REGISTER_RA || f.rs2 == REGISTER_FP)) {
            walk_store(walk, f.rs2 == REGISTER_RA ? LINK : FRAME_POINTER,
                       walk->sp + ((f.immediate & ~(uintptr_t)31) | f.rd));
        }
    } else if (f.opcode == OPCODE_REGISTERS && f.rd == REGISTER_SP) {
        return leave_frame(walk, bounds); /* a frame that is large, or of variable size */
    } else if (result != NULL && base != NULL && f.opcode == OPCODE_IMMEDIATE &&
               (f.word >> 12 & 7) == 0) {
        *result = *base + f.immediate;
    } else if (result != NULL && base != NULL && f.opcode == OPCODE_LOAD) {
        *result = walk_load(walk, *base + f.immediate, bounds);
    }
    return STEP_ON;
}

enum step walk_step(struct walk *walk, struct walk *other, const struct backtrace_bounds *bounds)
{
    if (walk->notes) { /* a caller's frame is complete */
        return leave_frame(walk, bounds);
    }
    uintptr_t pc = walk->pc;
    struct fields f = fields_at(pc);
    uintptr_t sign = f.immediate & ~(uintptr_t)0xfff;
    walk->pc += size_at(pc);
    switch (f.opcode) {
    case OPCODE_JALR:
        return pass_indirect(walk, pc, f, bounds);
    case OPCODE_JAL:
        walk->pc =
            pc + (sign << 8 | (f.word & 0xff000) | (f.word >> 9 & 0x800) | (f.immediate & 0x7fe));
        return f.rd == 0 ? STEP_ON : leave_frame(walk, bounds);
    case OPCODE_BRANCH: /* The way that leads forward is tried first. */
        *other = *walk;
        (sign != 0 ? walk : other)->pc =
            pc + (sign | (f.word << 4 & 0x800) | (f.immediate & 0x7e0) | (f.rd & 0x1e));
        return STEP_FORKS;
    default:
        return f.word == 0 || f.word == MRET ? STEP_LOST : pass_ordinary(walk, f, bounds);
    }
}
