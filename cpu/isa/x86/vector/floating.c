/* The floating-point instructions: which elements they work on, and when they raise #XM. */
#include "cpu/isa/x86/vector/ieee.h"
#include "cpu/isa/x86/vector/work.h"
#include "cpu/unicorn/host_float.h"

/* In the immediate of roundps and vcvtps2ph, above the rounding mode. */
enum { ROUNDS_BY_MXCSR = 4, HIDES_INEXACT = 8 };

/* Adds the flags to MXCSR, and faults if one is unmasked. An unmasked exception that is found in
 * the operands of any element comes before all that the results would raise. */
static void raise_flags(const struct work *work, const struct ieee *ieee)
{
    const uint32_t of_operands = MXCSR_INVALID | MXCSR_DENORMAL | MXCSR_ZERO_DIVIDE;
    struct x86_cpu *cpu = work->cpu;
    uint32_t unmasked = ieee->flags & ~(ieee->control >> MXCSR_MASK_SHIFT);
    uint32_t flags = (unmasked & of_operands) ? ieee->flags & of_operands : ieee->flags;
    if ((flags & ~ieee->control) != 0) {
        host_float_add_flags(cpu->engine.target, cpu->mxcsr, flags);
    }
    if (unmasked != 0) {
        work_fault(work, (cpu->regs->cr[4] & CR4_OSXMMEXCPT) ? VECTOR_XM : VECTOR_UD);
    }
}

static uint64_t compare(struct ieee *ieee, uint64_t a, uint64_t b, uint32_t predicate)
{
    static const uint8_t relations[] = {IS_EQUAL, IS_LESS, IS_LESS | IS_EQUAL, IS_UNORDERED};
    enum { NEGATED = 4, UNORDERED_TURNED = 8, SIGNALLING_TURNED = 16 };
    uint32_t holds = relations[predicate % 4] ^ ((predicate & NEGATED) ? 15 : 0) ^
                     ((predicate & UNORDERED_TURNED) ? IS_UNORDERED : 0);
    bool signals =
        ((relations[predicate % 4] & IS_LESS) != 0) != ((predicate & SIGNALLING_TURNED) != 0);
    return (ieee_compare(ieee, a, b, signals) & holds) ? UINT64_MAX : 0;
}

static uint64_t flags_of(enum ieee_relation relation)
{
    return relation == IS_UNORDERED ? FLAG_ZF | FLAG_PF | FLAG_CF
           : relation == IS_EQUAL   ? FLAG_ZF
           : relation == IS_LESS    ? FLAG_CF
                                    : 0;
}

/* The digits of the mnemonic, 132, 213 or 231, say which operands are the factors and the addend.
 */
static uint64_t fused(const struct work *work, struct ieee *ieee, uint32_t i)
{
    static const uint8_t orders[3][3] = {{0, 2, 1}, {1, 0, 2}, {1, 2, 0}};
    const uint8_t *order = orders[(work->instruction->opcode >> 4 & 15) - 9];
    const uint64_t operands[] = {element(&work->a, i, ieee->size), element(&work->b, i, ieee->size),
                                 element(&work->c, i, ieee->size)};
    uint8_t operation = work->instruction->operation;
    return ieee_fused(ieee, operands[order[0]], operands[order[1]], operands[order[2]],
                      operation == FUSED_NEGATED_ADD || operation == FUSED_NEGATED_SUBTRACT,
                      operation == FUSED_SUBTRACT || operation == FUSED_NEGATED_SUBTRACT ||
                          operation == (i % 2 ? FUSED_SUBTRACT_ADD : FUSED_ADD_SUBTRACT));
}

static uint64_t compute(const struct work *work, struct ieee *ieee, uint32_t i)
{
    const struct vector_instruction *instruction = work->instruction;
    uint64_t a = element(&work->a, i, ieee->size);
    uint64_t b = element(&work->b, i, ieee->size);
    switch (instruction->operation) {
    case FLOAT_ADD:
    case FLOAT_SUBTRACT:
        return ieee_add(ieee, a, b, instruction->operation == FLOAT_SUBTRACT);
    case FLOAT_ADD_SUBTRACT:
        return ieee_add(ieee, a, b, i % 2 == 0);
    case FLOAT_MINIMUM:
        return ieee_select(ieee, a, b, IS_LESS);
    case FLOAT_MAXIMUM:
        return ieee_select(ieee, a, b, IS_GREATER);
    case FLOAT_MULTIPLY:
        return ieee_multiply(ieee, a, b);
    case FLOAT_DIVIDE:
        return ieee_divide(ieee, a, b);
    case SQUARE_ROOT:
        return ieee_square_root(ieee, b);
    case ROUND:
        return ieee_round_to_integral(ieee, b);
    case COMPARE:
        return compare(ieee, a, b, instruction->immediate);
    case COMPARE_QUIETLY:
    case COMPARE_ORDERED:
        return flags_of(ieee_compare(ieee, a, b, instruction->operation == COMPARE_ORDERED));
    default:
        return fused(work, ieee, i);
    }
}

/* The products, and then the sums of pairs, can each fault before the next stage. */
static void dot_product(struct work *work, struct ieee *ieee)
{
    uint32_t size = ieee->size;
    uint32_t count = XMM_BYTES / size;
    uint32_t all = work->instruction->width / size;
    uint32_t immediate = work->instruction->immediate;
    uint64_t terms[8] = {0};
    for (uint32_t i = 0; i < all; i++) {
        if (immediate >> (4 + i % count) & 1) {
            terms[i] = ieee_multiply(ieee, element(&work->a, i, size), element(&work->b, i, size));
        }
    }
    for (uint32_t step = 1; step < count; step *= 2) {
        raise_flags(work, ieee);
        for (uint32_t i = 0; i < all; i += 2 * step) {
            terms[i] = ieee_add(ieee, terms[i], terms[i + step], false);
        }
    }
    for (uint32_t i = 0; i < all; i++) {
        set_element(&work->result, i, size,
                    (immediate >> i % count & 1) ? terms[i - i % count] : 0);
    }
}

static void convert(struct work *work, struct ieee *ieee)
{
    const struct vector_instruction *instruction = work->instruction;
    uint8_t operation = instruction->operation;
    bool is_scalar = (instruction->traits & SCALAR) != 0;
    uint32_t size =
        instruction->result.place == PLACE_GENERAL ? instruction->result.size : element_size(work);
    ieee->size = is_scalar                  ? instruction->b.size
                 : operation == FROM_HALF   ? 2
                 : operation == FROM_DOUBLE ? 8
                                            : 4;
    if (operation == FROM_HALF || instruction->type == F16) { /* halves are never flushed */
        ieee->control &= ~(uint32_t)(operation == FROM_HALF ? MXCSR_DAZ : MXCSR_FTZ);
    }
    for (uint32_t i = 0; i * ieee->size < instruction->b.size; i++) {
        uint64_t b = element(&work->b, i, ieee->size);
        set_element(&work->result, i, size,
                    operation == FROM_INTEGER
                        ? ieee_from_integer(ieee, signed_element(&work->b, i, ieee->size), size)
                    : (instruction->type & TYPE_FLOAT) ? ieee_convert(ieee, b, size)
                                                       : ieee_to_integer(ieee, b, size));
    }
}

static enum ieee_rounding rounding_of(const struct vector_instruction *instruction, uint32_t mxcsr)
{
    bool has_own = (instruction->operation == ROUND || instruction->type == F16) &&
                   !(instruction->immediate & ROUNDS_BY_MXCSR);
    return (instruction->traits & TRUNCATES) ? TOWARDS_ZERO
           : has_own                         ? instruction->immediate & 3U
                                             : mxcsr >> MXCSR_ROUNDING_SHIFT & 3;
}

void vector_floating(struct work *work)
{
    const struct vector_instruction *instruction = work->instruction;

    /* While the host holds MXCSR, this copy lacks at most some flags. */
    uint32_t mxcsr = *work->cpu->mxcsr;
    struct ieee ieee = {element_size(work), mxcsr, rounding_of(instruction, mxcsr), 0};
    uint32_t count = (instruction->traits & SCALAR) ? 1 : instruction->width / ieee.size;
    bool of_root = instruction->operation == RECIPROCAL_ROOT;
    if (of_root || instruction->operation == RECIPROCAL) {
        for (uint32_t i = 0; i < count; i++) {
            work->result.u32[i] =
                ieee_reciprocal(work->b.u32[i], of_root, work->cpu->reciprocals[of_root]);
        }
    } else if (instruction->operation >= FROM_INTEGER) {
        convert(work, &ieee);
    } else if (instruction->operation == DOT_PRODUCT) {
        dot_product(work, &ieee);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            set_element(&work->result, i, ieee.size, compute(work, &ieee, i));
        }
    }
    if (instruction->operation == ROUND && (instruction->immediate & HIDES_INEXACT)) {
        ieee.flags &= ~(uint32_t)MXCSR_INEXACT;
    }
    if (instruction->stores) { /* vcvtps2ph sets no flag if its store faults */
        work_probe(work, work->input, instruction->memory_size);
    }
    raise_flags(work, &ieee);
}
