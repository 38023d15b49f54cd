/* SSE4.2's four comparisons of strings. The string in `a` is a set, ranges, a string or a needle,
 * and the result has a bit for each character of the one in `b`. */
#include "cpu/isa/x86/vector/work.h"

/* The fields of the immediate. */
enum { IS_WORDS = 1, IS_SIGNED = 2, NEGATES = 16, ONLY_VALID = 32, IS_LAST_OR_WIDE = 64 };
enum { EQUAL_ANY = 0, RANGES = 4, EQUAL_EACH = 8, EQUAL_ORDERED = 12, AGGREGATION = 12 };

struct string {
    int32_t characters[XMM_BYTES];
    uint32_t length;
};

/* An explicit length is the absolute value of a register. */
static struct string string_of(const struct work *work, const union vector *vector, uint32_t size,
                               uint32_t length_register)
{
    const struct vector_instruction *instruction = work->instruction;
    bool is_counted = instruction->operation == COMPARE_COUNTED;
    uint64_t given = work->cpu->regs->general[length_register];
    given = instruction->is_wide ? given : (uint64_t)(int32_t)given;
    given = (int64_t)given < 0 ? -given : given;
    struct string string = {{0}, 0};
    for (; string.length < XMM_BYTES / size; string.length++) {
        int32_t character = (instruction->immediate & IS_SIGNED)
                                ? (int32_t)signed_element(vector, string.length, size)
                                : (int32_t)element(vector, string.length, size);
        if (is_counted ? string.length == given : character == 0) {
            break;
        }
        string.characters[string.length] = character;
    }
    return string;
}

static bool matches(uint32_t aggregation, const struct string *a, const struct string *b,
                    uint32_t index, uint32_t capacity)
{
    int32_t character = b->characters[index];
    bool is_valid = index < b->length;
    bool found = false;
    switch (aggregation) {
    case EQUAL_ANY:
        for (uint32_t i = 0; i < a->length; i++) {
            found |= a->characters[i] == character;
        }
        return found && is_valid;
    case RANGES:
        for (uint32_t i = 0; i + 1 < a->length; i += 2) {
            found |= character >= a->characters[i] && character <= a->characters[i + 1];
        }
        return found && is_valid;
    case EQUAL_EACH:
        return is_valid == (index < a->length) && a->characters[index] == character;
    default: /* the needle may run off the end of the register, but not of the string */
        for (uint32_t i = 0; i < a->length && index + i < capacity; i++) {
            if (index + i >= b->length || a->characters[i] != b->characters[index + i]) {
                return false;
            }
        }
        return true;
    }
}

static void write_mask(const struct work *work, uint32_t bits, uint32_t size)
{
    union vector mask = {{bits}};
    for (uint32_t i = 0; (work->instruction->immediate & IS_LAST_OR_WIDE) && i < XMM_BYTES; i++) {
        mask.u8[i] = (bits >> i / size & 1) ? UINT8_MAX : 0;
    }
    memcpy(&work->cpu->ymm[0], &mask, work->instruction->is_vex ? YMM_BYTES : XMM_BYTES);
}

void vector_text(struct work *work)
{
    uint32_t control = work->instruction->immediate;
    uint32_t size = (control & IS_WORDS) ? 2 : 1;
    uint32_t capacity = XMM_BYTES / size;
    const struct string a = string_of(work, &work->a, size, RAX);
    const struct string b = string_of(work, &work->b, size, RDX);
    uint32_t bits = 0;
    for (uint32_t i = 0; i < capacity; i++) {
        bits |= (uint32_t)matches(control & AGGREGATION, &a, &b, i, capacity) << i;
    }
    if (control & NEGATES) {
        bits ^= (1U << ((control & ONLY_VALID) ? b.length : capacity)) - 1;
    }
    work->result.u64[0] = (bits != 0 ? FLAG_CF : 0) | (b.length < capacity ? FLAG_ZF : 0) |
                          (a.length < capacity ? FLAG_SF : 0) | ((bits & 1) ? FLAG_OF : 0);
    if (!(work->instruction->traits & VECTOR_SETS_RCX)) {
        write_mask(work, bits, size);
    } else if (bits == 0) {
        work->result.u32[1] = capacity;
    } else {
        work->result.u32[1] = (uint32_t)((control & IS_LAST_OR_WIDE) ? 31 - __builtin_clz(bits)
                                                                     : __builtin_ctz(bits));
    }
}
