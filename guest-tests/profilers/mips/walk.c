/* MIPS code, for the unwinder. Its frames have no chain. */
#include "profilers/risc/walk.h"

#include "runtime/mips/mips.h"

enum { LONGEST_FUNCTION = 0x4000 };

enum {
    SPECIAL = 0,
    REGIMM,
    J,
    JAL,
    BEQ,
    BGTZ = 7,
    ADDIU = 9,
    COP1 = 17,
    BEQL = 20,
    BGTZL = 23,
    LW = 35,
    SW = 43,
    JR = 8,
    JALR,
    BREAK = 13,
    ADDU = 33,
    OR = 37,
    ERET = 0x42000018,
    RETURN = 0x03e00008,
    GROW_STACK = 0x27bd8000,
};

struct fields {
    uint32_t opcode, rs, rt, rd, function;
    uintptr_t offset;
};

static struct fields fields_at(uintptr_t pc)
{
    uint32_t word = *word_at(pc);
    return (struct fields){word >> 26,      word >> 21 & 31, word >> 16 & 31,
                           word >> 11 & 31, word & 63,       (uintptr_t)(int16_t)word};
}

struct walk walk_begin(const struct trap *trap)
{
    const uint32_t *registers = trap->frame->registers;
    return (struct walk){
        .pc = trap->pc, .sp = trap->sp, .values = {registers[REGISTER_FP], registers[REGISTER_RA]}};
}

static uintptr_t value_of(const struct walk *walk, uint32_t number)
{
    return number == REGISTER_SP  ? walk->sp
           : number > REGISTER_SP ? walk->values[number - REGISTER_FP]
                                  : UNKNOWN;
}

static void assign(struct walk *walk, uint32_t number, uintptr_t value)
{
    if (number >= REGISTER_SP) {
        *(number == REGISTER_SP ? &walk->sp : &walk->values[number - REGISTER_FP]) = value;
    }
}

static void pass_ordinary(struct walk *walk, struct fields f, const struct backtrace_bounds *bounds)
{
    uintptr_t base = value_of(walk, f.rs);
    if (f.opcode == ADDIU) {
        assign(walk, f.rt, base != UNKNOWN ? base + f.offset : UNKNOWN);
    } else if (f.opcode == SPECIAL && (f.function == ADDU || f.function == OR)) {
        assign(walk, f.rd, f.rt == 0 ? base : UNKNOWN);
    } else if (f.opcode == LW && f.rt >= REGISTER_SP) {
        assign(walk, f.rt, base != UNKNOWN ? walk_load(walk, base + f.offset, bounds) : UNKNOWN);
    } else if (f.opcode == SW && f.rt > REGISTER_SP && f.rs == REGISTER_SP) {
        walk_store(walk, f.rt - REGISTER_FP, base + f.offset);
    }
}

static bool is_branch(struct fields f)
{
    return (f.opcode == REGIMM && (f.rt & 0x0c) == 0) || (f.opcode >= BEQ && f.opcode <= BGTZ) ||
           (f.opcode >= BEQL && f.opcode <= BGTZL) || (f.opcode == COP1 && f.rs == 8);
}

enum step walk_step(struct walk *walk, struct walk *other, const struct backtrace_bounds *bounds)
{
    struct fields f = fields_at(walk->pc);
    uintptr_t slot = walk->pc + 4;
    bool is_by_register = f.opcode == SPECIAL && (f.function == JR || f.function == JALR);
    if (!is_by_register && f.opcode != J && f.opcode != JAL && !is_branch(f)) {
        bool ends = *word_at(walk->pc) == ERET || (f.opcode == SPECIAL && f.function == BREAK);
        pass_ordinary(walk, f, bounds);
        walk->pc = slot;
        return ends ? STEP_LOST : STEP_ON;
    }
    uintptr_t link = walk->values[LINK];
    uintptr_t target = f.opcode == J ? (slot & 0xf0000000) | (*word_at(walk->pc) & 0x03ffffff) << 2
                                     : slot + 4 * f.offset;
    pass_ordinary(walk, fields_at(slot), bounds);
    walk->pc = slot + 4;
    if (f.opcode == JAL || (f.opcode == REGIMM && f.rt >= 16) || (is_by_register && f.rd != 0)) {
        walk->values[LINK] = UNKNOWN;
        return STEP_ON;
    }
    if (is_by_register) {
        walk->pc = link;
        return f.rs == REGISTER_RA ? STEP_RETURNS : STEP_LOST;
    }
    *other = *walk;
    bool is_certain = f.opcode == J || (f.opcode == BEQ && f.rs == f.rt);
    /* The way that leads forward is tried first. */
    (is_certain || target < slot ? walk : other)->pc = target;
    return is_certain ? STEP_ON : STEP_FORKS;
}

/* Reads the prologue: back to where the stack grows, and from there to where RA is saved. */
bool walk_guess(struct walk *walk, const struct backtrace_bounds *bounds)
{
    uintptr_t pc = walk->pc;
    do {
        pc -= 4;
        if (!walk_is_code(pc, bounds) || walk->pc - pc > LONGEST_FUNCTION ||
            *word_at(pc) == RETURN || *word_at(pc) == ERET ||
            (*word_at(pc) & 0xfc00003f) == BREAK) {
            return false;
        }
    } while ((*word_at(pc) & 0xffff8000) != GROW_STACK);

    uintptr_t size = -fields_at(pc).offset;
    for (; pc < walk->pc && !is_branch(fields_at(pc - 4)); pc += 4) {
        struct fields f = fields_at(pc);
        if (f.opcode == SW && f.rs == REGISTER_SP && f.rt > REGISTER_SP) {
            assign(walk, f.rt, walk_load(walk, walk->sp + f.offset, bounds));
        }
    }
    walk->pc = walk->values[LINK];
    walk->sp += size;
    return walk_is_code(walk->pc, bounds);
}
