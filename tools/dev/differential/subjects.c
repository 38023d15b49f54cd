/* Makes random encodings, and keeps those that are safe to run on the host. */
#include "cpu/isa/x86/summary.h"
#include "cpu/isa/x86/x86.h"
#include "tools/dev/differential/differential.h"

#include <string.h>

enum { LONGEST_SEQUENCE = 14 };

static const uint8_t selectors[] = {0, 0x66, PREFIX_REP, PREFIX_REPNE};

static uint8_t *put_vex(uint8_t *next, const struct form *form, uint8_t code_size, uint64_t *seed)
{
    uint32_t vvvv = below(seed, 3) == 0 ? 0 : below(seed, 2U * code_size);
    uint32_t last = (below(seed, 256) & 0x84) | (vvvv ^ 15) << 3 |
                    (uint32_t)((const uint8_t *)memchr(selectors, form->selector, 4) - selectors);
    uint32_t extensions = code_size == 8 ? below(seed, 8) << 5 : 0xe0;
    bool is_short = form->opcode < MAP_0F38 && below(seed, 2) == 0;
    *next++ = is_short ? 0xc5 : 0xc4;
    if (!is_short) {
        *next++ = (uint8_t)(extensions | form->opcode >> 8);
    }
    *next++ = (uint8_t)(is_short ? (extensions & 0x80) | (last & 0x7f) : last);
    return next;
}

static uint8_t *put_legacy(uint8_t *next, const struct form *form, uint8_t code_size,
                           uint64_t *seed)
{
    if (below(seed, 16) == 0) {
        *next++ = 0xf0;
    }
    if (form->selector > 0x66 && below(seed, 4) == 0) {
        *next++ = 0x66;
    }
    if (form->selector != 0) {
        *next++ = form->selector;
    }
    if (code_size == 8 && below(seed, 3) != 0) {
        *next++ = (uint8_t)(0x40 | below(seed, 16));
    }
    if (form->opcode >= MAP_0F) {
        *next++ = 0x0f;
    }
    if (form->opcode >= MAP_0F38) {
        *next++ = form->opcode >= MAP_0F3A ? 0x3a : 0x38;
    }
    return next;
}

/* In a sequence, an address has no registers, which an earlier instruction could change. */
static void encode(struct subject *subject, const struct form *form, bool is_in_sequence,
                   uint64_t *seed)
{
    uint8_t *next = subject->bytes;
    for (uint32_t i = 0; i < 3; i++) {
        memcpy(next + 8 * i, &(uint64_t){splitmix_next(seed)}, 8);
    }
    if (below(seed, 16) == 0) {
        *next++ = 0x67;
    }
    next = (form->is_vex ? put_vex : put_legacy)(next, form, subject->code_size, seed);
    *next++ = (uint8_t)form->opcode;
    if (below(seed, 2) == 0) {
        *next |= 0xc0;
    } else if (is_in_sequence || below(seed, 4) == 0) {
        *next = (*next & (is_in_sequence ? 0x38 : 0xf8)) | 4;
        next[1] = is_in_sequence ? 0x25 : next[1];
    } else if (below(seed, 4) == 0) { /* relative to RIP, or absolute */
        *next = (*next & 0x38) | 5;
    }
    x86_decode(subject->bytes, X86_MAX_INSTRUCTION_BYTES, subject->code_size, &subject->decoded);
    subject->size = subject->decoded.size;
    if (subject->decoded.immediate_size == 1 &&
        below(seed, 3) == 0) { /* a count that keeps something */
        subject->decoded.immediate = subject->bytes[subject->size - 1] = (uint8_t)below(seed, 34);
    }
}

static bool is_defined(const struct x86_chip *chip, const struct subject *subject)
{
    return x86_summarize(chip, &subject->decoded, subject->code_size == 8).operation !=
           OPERATION_UNDEFINED;
}

static bool follows_rule(const struct subject *subject)
{
    const struct x86_decoded *decoded = &subject->decoded;
    uint32_t quirks = subject->rule->quirks;
    bool moves_stack = decoded->in_memory && decoded->base == RSP;
    bool has_register_twice =
        decoded->in_memory && (decoded->reg == decoded->base || decoded->reg == decoded->index);
    return !(quirks & LEFT_OUT) &&
           (decoded->repeat == 0 || (quirks & IS_STRING) ||
            ((quirks & TAKES_REPEAT) && decoded->repeat == PREFIX_REP)) &&
           !((quirks & ONLY_MEMORY) && !decoded->in_memory) &&
           !((quirks & NOT_16_BITS) && decoded->has_size_prefix) &&
           !((quirks & USES_STACK) &&
             (moves_stack || decoded->address_size != subject->code_size)) &&
           !((quirks & IS_BRANCH) && decoded->opcode == 0xff && decoded->rm == RSP) &&
           !((quirks & OFFSETS_BITS) && has_register_twice);
}

/* In 32-bit code, Intel ignores the W of vpextrd and vpinsrd, and AMD raises #UD. */
static bool suits_vector(const struct subject *subject)
{
    const struct x86_decoded *decoded = &subject->decoded;
    uint8_t operation = subject->vector.operation;
    bool uses_mask = decoded->base == RAX || decoded->base == RDX || decoded->index == RAX ||
                     decoded->index == RDX;
    return operation != XSAVES && operation != XRSTORS && !(operation >= XSAVE && uses_mask) &&
           !(subject->code_size == 4 && decoded->has_w && subject->row->size == BY_W &&
             (operation == INSERT || operation == EXTRACT));
}

static enum set set_of(const struct subject *subject)
{
    const struct x86_decoded *decoded = &subject->decoded;
    if (subject->row != NULL) {
        return is_defined(&x86_penryn, subject) ? SET_SSE : SET_V3;
    }
    return (decoded->opcode & ~7) == 0xd8 || decoded->opcode == 0x9b ? SET_X87
           : decoded->opcode >= MAP_0F && decoded->repeat != 0       ? SET_V3
                                                                     : SET_INTEGER;
}

/* Whether its whole result is defined, and it needs nothing of the state. */
static bool suits_sequence(const struct subject *subject)
{
    uint8_t operation = subject->vector.operation;
    if (subject->decoded.in_memory && subject->decoded.index != X86_NO_REGISTER) {
        return false;
    }
    if (subject->row == NULL) {
        return subject->rule->quirks == 0 && subject->rule->undefined_flags == 0;
    }
    return operation > BITS_ISOLATE_LOWEST && (operation < RECIPROCAL || operation > DOT_PRODUCT) &&
           (operation < MASKED_LOAD || operation == STORE_MXCSR);
}

static bool is_acceptable(const struct generator *generator, const struct form *form,
                          struct subject *subject)
{
    const struct x86_decoded *decoded = &subject->decoded;
    if (decoded->opcode != form->opcode || (decoded->escape != ESCAPE_LEGACY) != form->is_vex ||
        (decoded->address_size == 2 && decoded->opcode != 0x8d) ||
        subject->size > X86_MAX_INSTRUCTION_BYTES) {
        return false;
    }
    subject->vector = (struct vector_instruction){0};
    subject->row = vector_decode(&x86_ice_lake, decoded, subject->code_size == 8, &subject->vector);
    subject->rule = subject->row == NULL ? rule_for(decoded) : NULL;
    if (subject->row == NULL ? vector_owns_opcode(decoded) || !follows_rule(subject)
                             : !suits_vector(subject)) {
        return false;
    }
    bool is_gather = subject->vector.operation == GATHER_BY_DWORDS ||
                     subject->vector.operation == GATHER_BY_QWORDS;
    bool is_solvable = !decoded->in_memory || is_gather || decoded->base != decoded->index ||
                       decoded->base == X86_NO_REGISTER;
    return is_solvable && is_defined(&x86_ice_lake, subject) &&
           is_defined(generator->host, subject) &&
           (generator->set == SET_SEQUENCES ? suits_sequence(subject)
                                            : set_of(subject) == generator->set);
}

static bool try_form(const struct generator *generator, const struct form *form, uint64_t *seed,
                     struct subject *subject)
{
    subject->code_size = generator->set != SET_SEQUENCES && below(seed, 4) == 0 ? 4 : 8;
    encode(subject, form, generator->set == SET_SEQUENCES, seed);
    return is_acceptable(generator, form, subject);
}

/* Some rows of the vector table take few of the random encodings. */
static uint32_t tries_for(const struct form *form)
{
    for (const struct vector_row *row = vector_rows; row < vector_rows + vector_row_count; row++) {
        if (row->opcode == form->opcode && row->prefix == form->selector) {
            return 1000;
        }
    }
    return form->is_vex ? 0 : 200;
}

void generator_open(struct generator *generator, const struct x86_chip *host, enum set set)
{
    struct subject subject;
    uint64_t seed = 0;
    *generator = (struct generator){.host = host, .set = set};
    for (uint32_t i = 0; i < 8 * (MAP_0F3A + 0x100); i++) {
        const struct form form = {(uint16_t)(i / 8), selectors[i % 4], i / 4 % 2 != 0};
        bool is_found = false;
        for (uint32_t tries = tries_for(&form); tries != 0 && !is_found; tries--) {
            is_found = try_form(generator, &form, &seed, &subject);
        }
        generator->forms[generator->form_count] = form;
        generator->form_count += is_found;
    }
}

/* Chooses where the operand is: mostly aligned, but also across two pages or into the guard. */
static void aim(struct subject *subject, bool is_at_guard, uint64_t *seed)
{
    const struct x86_decoded *decoded = &subject->decoded;

    /* The host may punish a lock across two lines. AMD's chips do not check SHA's alignment. */
    bool is_aligned = decoded->locked || (decoded->opcode | 1) == 0x87 ||
                      (subject->vector.traits & VECTOR_NEEDS_SHA);
    uint32_t edge = is_at_guard ? GUARD : PAGE_BREAK;
    subject->window = edge - (is_at_guard ? WINDOW_BYTES : WINDOW_BYTES / 2);
    subject->target = subject->vector.operation >= FXSAVE
                          ? subject->window + (below(seed, 16) == 0 ? 8 : 64)
                      : is_aligned || below(seed, 4) != 0 ? edge - 32 * (1 + below(seed, 4))
                                                          : edge - 1 - below(seed, 40);
    uint8_t *immediate = subject->bytes + subject->size - decoded->immediate_size;
    if (decoded->in_memory && decoded->base >= X86_NO_REGISTER && decoded->address_size != 2) {
        uint32_t displacement =
            subject->target - (decoded->base == X86_NEXT_IP ? CODE + subject->size : 0);
        memcpy(immediate - 4, &displacement, 4);
    }
    if (subject->rule != NULL && (subject->rule->quirks & (IS_BRANCH | HAS_POINTER)) &&
        decoded->opcode != 0xc2) {
        uint64_t value = (subject->rule->quirks & IS_BRANCH) ? MARKING_BYTES : subject->target;
        memcpy(immediate, &value, decoded->immediate_size);
    }
}

static bool may_meet_guard(const struct subject *subject)
{
    if (subject->vector.type == F16) { /* whether vcvtps2ph sets flags before its store faults */
        return false;
    }
    return subject->row == NULL ? !(subject->rule->quirks & NEVER_FAULTS)
                                : !(subject->vector.traits & VECTOR_SCATTERED) ||
                                      subject->vector.operation == MASKED_LOAD;
}

static void make_sequence(const struct generator *generator, uint64_t *seed,
                          struct subject *subject)
{
    *subject = (struct subject){.code_size = 8};
    for (uint32_t count = 2 + below(seed, LONGEST_SEQUENCE - 1); count != 0; count--) {
        struct subject part;
        while (!try_form(generator, &generator->forms[below(seed, generator->form_count)], seed,
                         &part)) {
        }
        do {
            aim(&part, false, seed);
        } while (part.vector.alignment > 1 && part.target % part.vector.alignment != 0);
        memcpy(subject->bytes + subject->size, part.bytes, part.size);
        subject->size += part.size;
        subject->window = part.window;
        subject->target = part.target;
    }
}

static void append(struct subject *subject, uint64_t value, uint32_t size)
{
    memcpy(subject->bytes + subject->all_size, &value, size);
    subject->all_size += size;
}

void subject_make(const struct generator *generator, uint64_t number, uint64_t *seed,
                  struct subject *subject)
{
    if (generator->set == SET_SEQUENCES) {
        make_sequence(generator, seed, subject);
    } else {
        while (!try_form(generator, &generator->forms[number % generator->form_count], seed,
                         subject)) {
        }
        aim(subject, below(seed, 4) == 0 && may_meet_guard(subject), seed);
    }
    subject->all_size = subject->size;
    append(subject, 0x2504c6 | (uint64_t)MARKER << 24 | 1ULL << 56,
           MARKING_BYTES); /* movb $1, MARKER */
    if (subject->code_size == 8) {
        append(subject, 0xe9 | (uint64_t)(EPILOGUE - CODE - subject->all_size - 5) << 8,
               5); /* jmp */
    } else {
        append(subject, 0xea | (uint64_t)EPILOGUE << 8 | 0x33ULL << 40,
               7); /* ljmp to 64-bit code */
    }
}
