/* Keeps the arithmetic flags right where Unicorn loses them.
 *
 * Unicorn holds the flags as an operation and its operands. A rewind, which comes with every TLB
 * fill, fault and restart, brings back the operation that the instruction began with, but not the
 * operands. The random guests, which compare the engines' flags, show each case. */
#include "cpu/unicorn/x86/cpu.h"

enum { CONDITION_O, CONDITION_B, CONDITION_Z, CONDITION_BE, CONDITION_S, CONDITION_P };

static bool leaves_flags_alone(const struct x86_decoded *decoded)
{
    uint16_t opcode = decoded->opcode;
    return (opcode >= 0x50 && opcode <= 0x5f) || (opcode >= 0x88 && opcode <= 0x8b) ||
           opcode == 0x8d || opcode == 0x90 || opcode == 0x98 || opcode == (MAP_0F | 0x1f) ||
           (opcode >= 0xb0 && opcode <= 0xbf) || (opcode | 1) == 0xc7 ||
           (opcode | 9) == (MAP_0F | 0xbf);
}

enum x86_flags_form x86_flags_after(enum x86_flags_form before, const struct x86_decoded *decoded)
{
    enum { ADC = 2, SBB = 3, SUB = 5, CMP = 7 };
    uint16_t opcode = decoded->opcode;
    uint32_t operation = ADC;
    if (opcode < 0x40 && (opcode & 7) < 6) {
        operation = opcode >> 3;
    } else if (opcode >= 0x80 && opcode <= 0x83) {
        operation = decoded->group;
    } else if ((opcode | 1) == 0x85) { /* test */
        return FORM_RESULT;
    } else if (leaves_flags_alone(decoded)) {
        return before;
    }
    if (operation == ADC || operation == SBB) {
        return FORM_UNKNOWN;
    }
    return operation == SUB || operation == CMP ? FORM_DIFFERENCE : FORM_RESULT;
}

/* Otherwise setcc overwrites the operands with the flags before it stores. */
static bool can_test_in_place(enum x86_flags_form form, uint32_t condition)
{
    switch (condition) {
    case CONDITION_B:
        return true;
    case CONDITION_Z:
    case CONDITION_S:
        return form == FORM_RESULT || form == FORM_DIFFERENCE;
    case CONDITION_O:
    case CONDITION_P:
        return false;
    default:
        return form == FORM_DIFFERENCE;
    }
}

static bool is_bit_test(const struct x86_decoded *decoded)
{
    return (decoded->opcode & ~0x18) == (MAP_0F | 0xa3) || decoded->opcode == (MAP_0F | 0xba);
}

static bool is_wide_exchange(const struct x86_decoded *decoded)
{
    return decoded->opcode == (MAP_0F | 0xc7);
}

bool x86_flags_need_hook(enum x86_flags_form form, const struct x86_decoded *decoded)
{
    /* What bt leaves in OF and AF depends on whether the flags had been computed. A block's first
     * hook also stores the operation, which cmpxchg8b and cmpxchg16b read. */
    return form != FORM_AS_ENTERED && (is_bit_test(decoded) || is_wide_exchange(decoded));
}

bool x86_flags_need_stepping(const struct x86_cpu *cpu, enum x86_flags_form form,
                             const struct x86_decoded *decoded, uint8_t operation)
{
    if (operation == OPERATION_SKIPS_STORE) {
        return (form != FORM_AS_ENTERED && !is_wide_exchange(decoded)) ||
               engine_hooks_all(&cpu->engine);
    }
    bool is_set = (decoded->opcode & ~15) == (MAP_0F | 0x90);
    return operation == OPERATION_ROTATES_CARRY ||
           (is_set && decoded->in_memory && !can_test_in_place(form, (decoded->opcode & 15) / 2));
}

uint64_t x86_current_flags(struct x86_cpu *cpu)
{
    uint64_t flags = cpu->regs->flags;
    if (cpu->inside_unicorn) {
        uc_reg_read(cpu->engine.uc, UC_X86_REG_RFLAGS, &flags);
    }
    return flags;
}

bool x86_prepare_flags(struct x86_cpu *cpu, const struct instruction *instruction)
{
    if (instruction->operation == OPERATION_ROTATES_CARRY) {
        cpu->flags_before = x86_current_flags(cpu);
    }
    /* cmpxchg8b reads the operation without having stored it, and loope and loopne do not store it
     * where the count runs out. A new start computes the flags. */
    return instruction->operation != OPERATION_SKIPS_STORE ||
           cpu->regs->flags_operation == FLAGS_COMPUTED;
}

/* After a code hook the operands are the computed flags. An instruction that goes on stores the
 * right operation again, unless it had already done so; and the others must be left alone, since
 * Unicorn skips that store if they end with the operation that they began with. */
void x86_mend_flags(struct engine *engine, const struct instruction *instruction, bool continuing)
{
    const uint64_t arithmetic = FLAG_CF | FLAG_PF | FLAG_AF | FLAG_ZF | FLAG_SF | FLAG_OF;
    if (continuing && instruction->operation == OPERATION_PLAIN) {
        return;
    }
    struct x86_cpu *cpu = x86_of(engine);
    struct x86_registers *regs = cpu->regs;
    regs->flags_operation = FLAGS_COMPUTED;
    if (!continuing && instruction->operation == OPERATION_ROTATES_CARRY) {
        regs->flags_source = cpu->flags_before & arithmetic; /* it sets them, then stores */
    }
    if (!cpu->inside_unicorn) {
        regs->flags = (regs->flags & ~arithmetic) | (regs->flags_source & arithmetic);
    }
}
