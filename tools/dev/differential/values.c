/* Makes the state that a subject starts from. Its values are a few edge cases and random numbers,
 * and near copies of those, so that operands are often equal or cancel. */
#include "tools/dev/differential/differential.h"

#include <string.h>

enum { POOL_VALUES = 8, POOL_BYTES = 192 };

static uint64_t mask_of(uint32_t bits)
{
    return bits >= 64 ? UINT64_MAX : (1ULL << bits) - 1;
}

static uint64_t some_bits(uint32_t bits, uint64_t *seed)
{
    uint64_t random = splitmix_next(seed);
    uint32_t place = below(seed, bits);
    const uint64_t choices[] = {
        random,
        random,
        random >> (63 - place),
        random << place,
        1ULL << place,
        mask_of(place),
        ~mask_of(place),
        0,
        UINT64_MAX,
        mask_of(bits - 1) + 1,
        mask_of(bits - 1),
        random % 70,
        -(random % 20),
    };
    return choices[below(seed, sizeof choices / sizeof *choices)] & mask_of(bits);
}

/* The edges are those of the format, of products and of conversions to the narrower formats. */
static uint64_t some_exponent(uint32_t bias, uint32_t fraction_bits, uint64_t *seed)
{
    const uint32_t edges[] = {
        0,
        0,
        1,
        2 * bias,
        2 * bias + 1,
        bias,
        bias,
        bias,
        bias / 2,
        bias + bias / 2,
        fraction_bits,
        bias + fraction_bits,
        bias + 15,
        bias - 14,
        bias - 24,
        bias + 31,
        bias + 63,
        bias + 127,
        bias - 126,
        bias - 149,
        below(seed, 2 * bias),
        bias + below(seed, 16),
    };
    uint32_t edge = edges[below(seed, sizeof edges / sizeof *edges)];
    return (edge + (below(seed, 2) == 0 ? below(seed, 5) - 2 : 0)) & (2 * bias + 1);
}

static uint64_t some_element(enum vector_type type, uint64_t *seed)
{
    uint32_t bits = 8 * (type & TYPE_SIZE);
    uint32_t fraction_bits = type == F64 ? 52 : 23;
    if (!(type & TYPE_FLOAT)) {
        return some_bits(bits, seed);
    }
    return (uint64_t)below(seed, 2) << (bits - 1) |
           some_exponent(type == F64 ? 1023 : 127, fraction_bits, seed) << fraction_bits |
           some_bits(fraction_bits, seed);
}

/* Of the subject's sources, three times in four. */
static enum vector_type choose_type(const struct subject *subject, uint64_t *seed)
{
    static const enum vector_type types[] = {U8, U16, U32, U64, F32, F64};
    const struct vector_instruction *vector = &subject->vector;
    if (subject->row == NULL || vector->operation < BITS_END) {
        return subject->rule != NULL && subject->decoded.opcode >> 3 != 0x1b
                   ? types[below(seed, 4)]
                   : types[below(seed, 6)];
    }
    if (below(seed, 4) == 0) {
        return types[below(seed, 6)];
    }
    switch (vector->operation) {
    case FROM_INTEGER:
        return vector->b.size == 8 ? U64 : U32;
    case FROM_HALF:
        return U16;
    case FROM_SINGLE:
        return F32;
    case FROM_DOUBLE:
        return F64;
    default:
        return vector->type;
    }
}

static void fill_pool(uint8_t *pool, enum vector_type type, uint64_t *seed)
{
    uint32_t size = type & TYPE_SIZE;
    uint32_t count = 2 + below(seed, POOL_VALUES - 1);
    uint64_t values[POOL_VALUES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        values[i] = some_element(type, seed);
    }
    for (uint32_t i = 0; i < POOL_BYTES; i += size) {
        uint64_t random = splitmix_next(seed);
        uint64_t value = values[(random & UINT16_MAX) * count >> 16];
        value += random >> 16 & 7 ? 0 : (random >> 20 & 3) - 2;
        value ^= (random >> 24 & 7) == 0 ? mask_of(8 * size) / 2 + 1 : 0;
        memcpy(pool + i, &value, 8);
    }
}

static void draw(void *to, uint32_t size, const uint8_t *pool, uint64_t *seed)
{
    memcpy(to, pool + 8 * below(seed, (POOL_BYTES - size) / 8 + 1), size);
}

static uint32_t some_mxcsr(uint64_t *seed)
{
    uint32_t random = (uint32_t)splitmix_next(seed);
    return MXCSR_RESET ^
           (random & ((below(seed, 2) == 0 ? 0xe040 : 0) | (below(seed, 8) == 0 ? 0x1f80 : 0) |
                      (below(seed, 8) == 0 ? 0x3f : 0)));
}

static void make_x87(struct saved_vectors *vectors, bool is_subject, const uint8_t *pool,
                     uint64_t *seed)
{
    static const uint16_t precisions[] = {0x000, 0x200, 0x300, 0x300};
    uint32_t random = (uint32_t)splitmix_next(seed);
    vectors->x87_control = (uint16_t)((0x7f | precisions[random % 4] | (random & 0xc00)) ^
                                      (below(seed, 8) == 0 ? random >> 2 & 0x3f : 0));
    vectors->x87_status = (uint16_t)(random >> 16 & (below(seed, 8) == 0 ? 0x7f3f : 0x7f00));
    vectors->x87_status |= (vectors->x87_status & ~vectors->x87_control & 0x3f) ? 0x8080 : 0;
    vectors->x87_tags = (uint8_t) ~(
        below(seed, 8) == 0 ? below(seed, 256) : 1U << ((vectors->x87_status >> 11) + 7) % 8);
    for (uint32_t i = 0; i < 8; i++) {
        draw(vectors->x87[i], 8, pool, seed);
        vectors->x87[i][1] = UINT16_MAX;
        if (is_subject) {
            uint64_t exponent = some_exponent(16383, 63, seed);
            vectors->x87[i][0] =
                some_bits(63, seed) | (uint64_t)((exponent != 0) != (below(seed, 32) == 0)) << 63;
            vectors->x87[i][1] = exponent | below(seed, 2) << 15;
        }
    }
}

static void make_vectors(struct saved_vectors *vectors, bool is_x87, const uint8_t *pool,
                         uint64_t *seed)
{
    *vectors = (struct saved_vectors){.mxcsr = some_mxcsr(seed), .header = {XCR0_ALL}};
    make_x87(vectors, is_x87, pool, seed);
    for (uint32_t i = 0; i < VECTOR_REGISTERS; i++) {
        draw(vectors->xmm[i], XMM_BYTES, pool, seed);
        draw(vectors->upper[i], XMM_BYTES, pool, seed);
    }
}

/* Addresses. */

/* A 32-bit address leaves the upper half of the register as it is. */
static void point(const struct subject *subject, uint64_t *pointer, uint64_t address)
{
    uint64_t used = mask_of(8U * subject->decoded.address_size);
    *pointer = (*pointer & ~used) | (address & used);
}

static void point_at_operand(const struct subject *subject, struct state *state, uint64_t *seed)
{
    const struct x86_decoded *decoded = &subject->decoded;
    uint8_t operation = subject->vector.operation;
    uint64_t offset = (uint64_t)(int64_t)decoded->displacement;
    if (operation == GATHER_BY_DWORDS || operation == GATHER_BY_QWORDS) {
        uint32_t size = operation == GATHER_BY_DWORDS ? 4 : 8;
        for (uint32_t i = 0; i < YMM_BYTES; i += size) {
            uint8_t(*halves)[XMM_BYTES] = i < XMM_BYTES ? state->vectors.xmm : state->vectors.upper;
            memcpy(&halves[subject->vector.address.index][i % XMM_BYTES],
                   &(int64_t){(int64_t)below(seed, 32) - 16}, size);
        }
    } else if (decoded->index != X86_NO_REGISTER && decoded->base == X86_NO_REGISTER) {
        point(subject, &state->general[decoded->index], 0);
    } else if (decoded->index != X86_NO_REGISTER) {
        offset += state->general[decoded->index] * decoded->scale;
    }
    if (decoded->base < X86_NO_REGISTER) {
        point(subject, &state->general[decoded->base], subject->target - offset);
    }
}

static void prepare_integer(const struct subject *subject, struct state *state, uint64_t *seed)
{
    enum { STACK = WINDOW_BYTES - 256 };
    const struct x86_decoded *decoded = &subject->decoded;
    uint32_t quirks = subject->rule->quirks;
    uint64_t *general = state->general;
    uint64_t taken = CODE + subject->size + MARKING_BYTES;
    if (quirks & USES_STACK) {
        general[RSP] = subject->window + STACK;
        general[RBP] =
            (decoded->opcode | 1) == 0xc9 ? general[RSP] + 8 * below(seed, 8) : general[RBP];
    }
    if (quirks & IS_STRING) {
        point(subject, &general[RSI], subject->window + 256 + below(seed, 512));
        point(subject, &general[RDI], subject->window + 256 + below(seed, 512));
        point(subject, &general[RCX], below(seed, 24));
    }
    if ((quirks & OFFSETS_BITS) && decoded->in_memory) {
        general[decoded->reg] = (uint64_t)below(seed, 1024) - 768;
    }
    if (decoded->opcode == 0xd7) { /* xlat */
        point(subject, &general[RBX], subject->window);
    } else if (decoded->opcode == 0x9d) { /* popf must not set TF or AC */
        memcpy(&state->memory[STACK],
               &(uint64_t){splitmix_next(seed) & (ARITHMETIC_FLAGS | FLAG_DF)}, 8);
    } else if ((quirks & IS_BRANCH) && decoded->opcode == 0xff && !decoded->in_memory) {
        general[decoded->rm] = taken;
    } else if (quirks & IS_BRANCH) {
        memcpy(&state->memory[decoded->in_memory ? subject->target - subject->window : STACK],
               &taken, 8);
    }
}

/* What is restored is mostly valid, and now and then has one stray bit in its header. */
static void prepare_image(const struct subject *subject, struct state *state, const uint8_t *pool,
                          uint64_t *seed)
{
    struct saved_vectors image;
    make_vectors(&image, false, pool, seed);
    image.header[0] = below(seed, 8);
    image.header[1] = below(seed, 2) == 0 ? 0 : 1ULL << 63 | image.header[0] | below(seed, 8);
    image.header[below(seed, 8)] |= below(seed, 8) == 0 ? 1ULL << 40 : 0;
    memcpy(&state->memory[subject->target - subject->window], &image, sizeof image);
    state->general[RAX] = below(seed, 8);
    state->general[RDX] = 0;
}

static void prepare_vector(const struct subject *subject, struct state *state, const uint8_t *pool,
                           uint64_t *seed)
{
    uint8_t operation = subject->vector.operation;
    if (operation >= FXSAVE) {
        prepare_image(subject, state, pool, seed);
    } else if (operation == LOAD_MXCSR && subject->target + 4 <= GUARD) {
        uint32_t value = some_mxcsr(seed) | (below(seed, 16) == 0 ? 1U << 20 : 0);
        memcpy(&state->memory[subject->target - subject->window], &value, 4);
    } else if (operation == MASKED_STORE && !subject->decoded.in_memory) {
        point(subject, &state->general[RDI], subject->target);
    } else if (operation == COMPARE_COUNTED && below(seed, 4) != 0) {
        state->general[RAX] = (uint64_t)below(seed, 40) - 20;
        state->general[RDX] = (uint64_t)below(seed, 40) - 20;
    } else if (operation ==
               DOT_PRODUCT) { /* chips differ in which of its stages come before a fault */
        state->vectors.mxcsr |= MXCSR_RESET;
    }
}

void state_make(const struct subject *subject, uint64_t *seed, struct state *state)
{
    uint8_t pool[POOL_BYTES + 8];
    fill_pool(pool, choose_type(subject, seed), seed);
    make_vectors(&state->vectors, (subject->decoded.opcode & ~7) == 0xd8, pool, seed);
    for (uint32_t i = 0; i < WINDOW_BYTES; i += 128) {
        draw(&state->memory[i], 128, pool, seed);
    }
    for (uint32_t i = 0; i < 16; i++) {
        draw(&state->general[i], 8, pool, seed);
    }
    state->flags = (splitmix_next(seed) & (ARITHMETIC_FLAGS | FLAG_DF)) | FLAG_IF | FLAG_ALWAYS;
    state->fault = NO_FAULT;
    state->marker = 0;
    if (subject->row != NULL) {
        prepare_vector(subject, state, pool, seed);
    } else if (subject->rule != NULL) {
        prepare_integer(subject, state, seed);
    }
    if (subject->decoded.in_memory && subject->decoded.opcode != 0x8d) { /* lea takes any address */
        point_at_operand(subject, state, seed);
    }
    for (uint32_t i = 0; subject->code_size == 4 && i < 16; i++) {
        state->general[i] &= UINT32_MAX;
    }
}
