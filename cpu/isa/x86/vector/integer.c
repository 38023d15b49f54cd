/* Arithmetic, logic and shifts on vectors of integers. */
#include "cpu/isa/x86/vector/work.h"

static inline int64_t clamp(int64_t value, uint32_t size, bool is_signed)
{
    int64_t most = (int64_t)(x86_size_mask(size) >> is_signed);
    int64_t least = is_signed ? -most - 1 : 0;
    return value < least ? least : value > most ? most : value;
}

static inline int64_t widened(const union vector *vector, uint32_t index, uint32_t size,
                              bool is_signed)
{
    return is_signed ? signed_element(vector, index, size) : (int64_t)element(vector, index, size);
}

static uint64_t sum_differences(const uint8_t *a, const uint8_t *b, uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += (uint8_t)(a[i] > b[i] ? a[i] - b[i] : b[i] - a[i]);
    }
    return sum;
}

/* For word `index` of mpsadbw. Each lane has three bits of the immediate. */
static uint64_t slide_differences(const struct work *work, uint32_t index)
{
    uint32_t lane = index / 8;
    uint32_t choice = (uint32_t)work->instruction->immediate >> 3 * lane;
    return sum_differences(&work->a.u8[XMM_BYTES * lane + (choice & 4) + index % 8],
                           &work->b.u8[XMM_BYTES * lane + 4 * (choice & 3)], 4);
}

static inline uint64_t shift(const struct work *work, uint32_t index, uint32_t size, bool is_signed)
{
    const struct vector_instruction *instruction = work->instruction;
    int64_t value =
        widened(instruction->has_immediate ? &work->b : &work->a, index, size, is_signed);
    uint64_t count = instruction->has_immediate           ? instruction->immediate
                     : (instruction->traits & EACH_COUNT) ? element(&work->b, index, size)
                                                          : work->b.u64[0];
    if (is_signed) {
        return (uint64_t)(value >> (count < 63 ? count : 63));
    }
    return count >= 8 * size                      ? 0
           : instruction->operation == SHIFT_LEFT ? (uint64_t)value << count
                                                  : (uint64_t)value >> count;
}

/* Each lane of the result has the lane of `a` and then that of `b`, narrowed. */
static inline int64_t pack(const struct work *work, uint32_t index, uint32_t size, bool is_signed)
{
    uint32_t half = lane_size(work) / size / 2;
    const union vector *source = index / half % 2 == 0 ? &work->a : &work->b;
    return clamp(signed_element(source, index / half / 2 * half + index % half, 2 * size), size,
                 is_signed);
}

/* The sources' elements are `a` and `b`, extended as their type says. */
#define EACH(expression)                                             \
    for (uint32_t i = 0; i < count; i++) {                           \
        int64_t a = widened(&work->a, i, size, is_signed);           \
        int64_t b = widened(&work->b, i, size, is_signed);           \
        (void)a, (void)b;                                            \
        set_element(&work->result, i, size, (uint64_t)(expression)); \
    }                                                                \
    break

/* This is inlined for each size, which takes the tests of it out of the loops. */
__attribute__((always_inline)) static inline void each_element(struct work *work, uint32_t size)
{
    const union vector *x = &work->a;
    const union vector *y = &work->b;
    uint32_t count = work->instruction->width / size;
    bool is_signed = (work->instruction->type & TYPE_SIGNED) != 0;
    switch (work->instruction->operation) {
    case ADD:
        EACH((uint64_t)a + (uint64_t)b);
    case SUBTRACT:
        EACH((uint64_t)a - (uint64_t)b);
    case ADD_SATURATED:
        EACH(clamp(a + b, size, is_signed));
    case SUBTRACT_SATURATED:
        EACH(clamp(a - b, size, is_signed));
    case MINIMUM:
        EACH(a < b ? a : b);
    case MAXIMUM:
        EACH(a > b ? a : b);
    case EQUAL:
        EACH(a == b ? -1 : 0);
    case GREATER:
        EACH(a > b ? -1 : 0);
    case AVERAGE:
        EACH((a + b + 1) >> 1);
    case ABSOLUTE:
        EACH(b < 0 ? -b : b);
    case SIGN:
        EACH(b < 0 ? -a : b > 0 ? a : 0);
    case MULTIPLY:
        EACH((uint64_t)a * (uint64_t)b);
    case MULTIPLY_HIGH:
        EACH(a * b >> 16);
    case MULTIPLY_ROUNDED:
        EACH((a * b + 0x4000) >> 15);
    case MULTIPLY_HALVES:
        EACH((uint64_t)widened(x, 2 * i, 4, is_signed) * (uint64_t)widened(y, 2 * i, 4, is_signed));
    case MULTIPLY_ADD_WORDS:
        EACH((int64_t)x->i16[2 * i] * y->i16[2 * i] +
             (int64_t)x->i16[2 * i + 1] * y->i16[2 * i + 1]);
    case MULTIPLY_ADD_BYTES:
        EACH(clamp(x->u8[2 * i] * y->i8[2 * i] + x->u8[2 * i + 1] * y->i8[2 * i + 1], 2, true));
    case SUM_DIFFERENCES:
        EACH(sum_differences(&x->u8[8 * i], &y->u8[8 * i], 8));
    case SLIDE_DIFFERENCES:
        EACH(slide_differences(work, i));
    case AND:
        EACH(a & b);
    case AND_NOT:
        EACH(~a & b);
    case OR:
        EACH(a | b);
    case XOR:
        EACH(a ^ b);
    case PACK:
        EACH(pack(work, i, size, is_signed));
    case EXTEND:
        EACH(widened(y, i, work->instruction->b.size / count, is_signed));
    default:
        EACH(shift(work, i, size, is_signed));
    }
}

static uint64_t sign_mask(const struct work *work)
{
    uint32_t size = element_size(work);
    uint64_t mask = 0;
    for (uint32_t i = 0; i * size < work->instruction->width; i++) {
        mask |= (uint64_t)has_sign(&work->b, i, size) << i;
    }
    return mask;
}

/* The floating-point forms look only at the signs. */
static uint64_t test(const struct work *work)
{
    uint8_t type = work->instruction->type;
    uint64_t tested = type == F32 ? 0x8000000080000000 : type == F64 ? 1ULL << 63 : UINT64_MAX;
    uint64_t common = 0;
    uint64_t uncovered = 0;
    for (uint32_t i = 0; i < work->instruction->width / 8U; i++) {
        common |= work->a.u64[i] & work->b.u64[i];
        uncovered |= ~work->a.u64[i] & work->b.u64[i];
    }
    return ((common & tested) == 0 ? FLAG_ZF : 0) | ((uncovered & tested) == 0 ? FLAG_CF : 0);
}

static uint64_t find_minimum(const union vector *words)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < 8; i++) {
        best = words->u16[i] < words->u16[best] ? i : best;
    }
    return best << 16 | words->u16[best];
}

void vector_integer(struct work *work)
{
    uint8_t operation = work->instruction->operation;
    if (operation >= SIGN_MASK) {
        work->result.u64[0] = operation == SIGN_MASK ? sign_mask(work)
                              : operation == TEST    ? test(work)
                                                     : find_minimum(&work->b);
    } else if (element_size(work) == 1) {
        each_element(work, 1);
    } else if (element_size(work) == 2) {
        each_element(work, 2);
    } else if (element_size(work) == 4) {
        each_element(work, 4);
    } else {
        each_element(work, 8);
    }
}
