/* Finds an instruction's row in the table, and works out its operands and what it counts as. */
#include "cpu/isa/x86/architecture.h"
#include "cpu/isa/x86/vector/vector.h"

#include <string.h>

#define EVENT(name) PMUSIM_EVENT_BIT(PMUSIM_##name)

_Static_assert((int)VECTOR_NO_REGISTER == (int)X86_NO_REGISTER, "an address's registers");

static bool within(uint32_t value, uint32_t first, uint32_t last)
{
    return value >= first && value <= last;
}

bool vector_owns_opcode(const struct x86_decoded *decoded)
{
    uint16_t opcode = decoded->opcode;
    return decoded->escape != ESCAPE_LEGACY || within(opcode, 0x110, 0x117) ||
           within(opcode, 0x128, 0x12f) || within(opcode, 0x150, 0x17f) || opcode == 0x1c2 ||
           within(opcode, 0x1c4, 0x1c6) || opcode >= 0x1d0;
}

static bool has_letter(const struct vector_row *row, const char *letters)
{
    return strpbrk(row->operands, letters) != NULL;
}

/* The form in which the row has this encoding, or 0. */
static uint32_t form_of(const struct vector_row *row, const struct x86_decoded *decoded)
{
    bool has_prefix = row->prefix == decoded->selector ||
                      (row->size == BY_PREFIX && row->prefix == 0 && decoded->selector == 0x66);
    if (((row->traits & IN_GROUP) && row->traits >> GROUP_SHIFT != decoded->group) ||
        has_letter(row, decoded->in_memory ? "UN" : "M")) {
        return 0;
    }
    if (decoded->escape == ESCAPE_LEGACY) {
        return row->forms &
               ((decoded->selector == 0 ? FORM_MMX : 0) | (has_prefix ? FORM_LEGACY : 0));
    }
    if (!has_prefix || (row->traits & (decoded->has_w ? W0 : W1))) {
        return 0;
    }
    return row->forms & (decoded->is_256_bits ? FORM_256 : FORM_128);
}

static const struct vector_row *find_row(const struct x86_decoded *decoded, uint32_t *form)
{
    size_t first = 0;
    for (size_t end = vector_row_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (vector_rows[middle].opcode < decoded->opcode) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    for (; first < vector_row_count && vector_rows[first].opcode == decoded->opcode; first++) {
        *form = form_of(&vector_rows[first], decoded);
        if (*form != 0) {
            return &vector_rows[first];
        }
    }
    return NULL;
}

/* Every chip here that has AVX has AVX2, so the forms that need the second are not told apart. */
static bool chip_has(const struct x86_chip *chip, const struct vector_row *row, uint32_t form)
{
    return x86_has(chip, row->feature) &&
           (form == FORM_MMX || !(row->forms & FORM_MMX) || x86_has(chip, FEATURE_SSE2)) &&
           (form < FORM_128 || row->operation < BITS_END || x86_has(chip, FEATURE_AVX));
}

/* Operands. */

struct encoding {
    const struct vector_row *row;
    const struct x86_decoded *decoded;
    uint32_t form;
    uint8_t width;
    uint8_t general_size;
};

static uint8_t size_of_rm(const struct encoding *self)
{
    uint8_t size = self->row->size;
    switch (size) {
    case LOW_IN_MMX:
        return self->form == FORM_MMX ? 4 : self->width;
    case BY_W:
        return self->general_size;
    case BY_PREFIX:
        return self->decoded->operand_size;
    default:
        return (uint8_t)(size >= FULL         ? self->width >> (size - FULL)
                         : size < self->width ? size
                                              : self->width);
    }
}

static struct vector_operand register_operand(enum vector_place place, enum vector_field field,
                                              uint32_t number, uint8_t size)
{
    return (struct vector_operand){(uint8_t)place, (uint8_t)field,
                                   (uint8_t)(place == PLACE_MMX ? number & 7 : number), size};
}

/* `result` is the number of the register that a legacy form has in place of vvvv. */
static struct vector_operand operand_of(const struct encoding *self, char letter, uint32_t result,
                                        uint32_t registers)
{
    const struct x86_decoded *decoded = self->decoded;
    bool is_vex = self->form >= FORM_128;
    enum vector_place vector = self->form == FORM_MMX ? PLACE_MMX : PLACE_XMM;
    switch (letter) {
    case 'V':
        return register_operand(vector, FIELD_REG, decoded->reg, self->width);
    case 'P':
        return register_operand(PLACE_MMX, FIELD_REG, decoded->reg, MMX_BYTES);
    case 'G':
        return register_operand(PLACE_GENERAL, FIELD_REG, decoded->reg,
                                self->row->operation == BITS_SWAP ? decoded->operand_size
                                                                  : self->general_size);
    case 'H':
        return register_operand(vector, FIELD_VVVV, is_vex ? decoded->vvvv % registers : result,
                                self->width);
    case 'B':
        return register_operand(PLACE_GENERAL, FIELD_VVVV, decoded->vvvv % registers,
                                self->general_size);
    case 'L':
        return register_operand(PLACE_XMM, FIELD_IMMEDIATE,
                                is_vex ? (uint32_t)(decoded->immediate >> 4) % registers : 0,
                                self->width);
    case 'F':
        return (struct vector_operand){.place = PLACE_FLAGS};
    case '-':
        return (struct vector_operand){0};
    default:
        return register_operand(decoded->in_memory               ? PLACE_MEMORY
                                : letter == 'E'                  ? PLACE_GENERAL
                                : letter == 'Q' || letter == 'N' ? PLACE_MMX
                                                                 : vector,
                                FIELD_RM, decoded->rm, size_of_rm(self));
    }
}

static void set_operands(const struct encoding *self, struct vector_instruction *instruction)
{
    const char *letters = self->row->operands;
    size_t count = strcspn(letters + 2, "i");
    struct vector_operand *const sources[] = {&instruction->a, &instruction->b, &instruction->c};
    instruction->result = operand_of(self, letters[0], self->decoded->rm, instruction->registers);
    instruction->stores = instruction->result.place == PLACE_MEMORY;
    instruction->loads = (self->row->traits & MODIFIES) != 0;
    instruction->has_immediate = letters[2 + count] == 'i';
    for (size_t i = 0; i < count; i++) {
        struct vector_operand *source = sources[count == 1 ? 1 : i];
        *source =
            operand_of(self, letters[2 + i], instruction->result.number, instruction->registers);
        instruction->loads |= source->place == PLACE_MEMORY;
    }
}

static bool is_gather(const struct vector_instruction *instruction)
{
    return within(instruction->operation, GATHER_BY_DWORDS, GATHER_BY_QWORDS);
}

/* Returns false if the instruction cannot have such an address. */
static bool set_address(const struct x86_decoded *decoded, struct vector_instruction *instruction)
{
    struct vector_address *address = &instruction->address;
    *address =
        (struct vector_address){decoded->displacement, decoded->base,    decoded->index,
                                decoded->scale,        decoded->segment, decoded->address_size};
    if (instruction->operation == MASKED_STORE && !decoded->in_memory) { /* maskmovq */
        *address =
            (struct vector_address){0, RDI, X86_NO_REGISTER, 1, address->segment, address->size};
        instruction->stores = true;
    }
    if (!is_gather(instruction)) {
        return true;
    }
    uint8_t result = instruction->result.number;
    uint8_t mask = instruction->c.number;
    address->index = address->index == X86_NO_REGISTER ? RSP : address->index;
    return decoded->has_sib && result != mask && result != address->index && mask != address->index;
}

static uint8_t alignment_of(const struct encoding *self)
{
    uint8_t size = size_of_rm(self);
    uint32_t traits = self->row->traits;
    if (self->row->operation >= XSAVE) {
        return 64;
    }
    bool is_legacy = self->form == FORM_LEGACY && size == XMM_BYTES && !(traits & UNALIGNED);
    return is_legacy || (traits & ALIGNED) ? size : 1;
}

/* Sets the VEX encoding that does the same as the instruction. */
static void set_encoding(const struct encoding *self, struct vector_instruction *instruction)
{
    const struct vector_row *row = self->row;
    const struct x86_decoded *decoded = self->decoded;
    instruction->opcode = row->opcode;
    instruction->prefix = row->prefix == 0      ? 0
                          : row->prefix == 0x66 ? 1
                          : row->prefix == 0xf3 ? 2
                                                : 3;
    instruction->group = decoded->group;
    instruction->is_wide = (row->traits & W1) ||
                           (self->general_size == 8 && (row->size == BY_W || has_letter(row, "G") ||
                                                        (row->traits & VECTOR_BY_CORE)));
    instruction->immediate = (uint8_t)decoded->immediate;
    if (row->operation == COMPARE) {
        instruction->immediate &= instruction->is_vex ? 31 : 7;
    }
    if (row->operation == BLEND_BY_MASK) {
        instruction->opcode = row->type == U8 ? 0x34c : row->type == F32 ? 0x34a : 0x34b;
        instruction->has_immediate = true;
    }
}

static uint32_t traits_of(const struct vector_row *row)
{
    return row->traits | (has_letter(row, "PQN") ? VECTOR_BY_CORE : 0) | /* they mix MMX and XMM */
           (within(row->operation, FLOAT_ADD, FROM_DOUBLE) ? VECTOR_USES_MXCSR : 0) |
           (within(row->operation, AES_ENCRYPT, MULTIPLY_CARRYLESS) ? VECTOR_NEEDS_AES : 0) |
           (row->feature == FEATURE_SHA ? VECTOR_NEEDS_SHA : 0);
}

const struct vector_row *vector_decode(const struct x86_chip *chip,
                                       const struct x86_decoded *decoded, bool is_64_bit,
                                       struct vector_instruction *instruction)
{
    uint32_t form = 0;
    const struct vector_row *row = decoded->escape <= ESCAPE_VEX ? find_row(decoded, &form) : NULL;
    if (row == NULL || !chip_has(chip, row, form) ||
        (decoded->vvvv != 0 && !has_letter(row, "HB"))) {
        return NULL;
    }
    bool is_256_bits = form == FORM_256 && !(row->traits & SCALAR);
    const struct encoding encoding = {
        .row = row,
        .decoded = decoded,
        .form = form,
        .width = form == FORM_MMX ? MMX_BYTES
                 : is_256_bits    ? YMM_BYTES
                                  : XMM_BYTES,
        .general_size = decoded->has_w && is_64_bit ? 8 : 4,
    };
    *instruction = (struct vector_instruction){
        .operation = row->operation,
        .type = row->type,
        .width = encoding.width,
        .registers = is_64_bit ? VECTOR_REGISTERS : 8,
        .alignment = alignment_of(&encoding),
        .is_vex = form >= FORM_128,
    };
    set_operands(&encoding, instruction);
    set_encoding(&encoding, instruction);
    instruction->memory_size =
        decoded->in_memory || row->operation == MASKED_STORE ? size_of_rm(&encoding) : 0;
    if (row->operation == BITS_CRC && row->size == 1 && !decoded->has_rex && decoded->rm >= 4) {
        instruction->b.number += VECTOR_HIGH_BYTE - 4;
    }
    instruction->traits = traits_of(row);
    return set_address(decoded, instruction) ? row : NULL;
}

/* Counts. */

static pmusim_attributes arithmetic_of(uint32_t operation)
{
    return within(operation, FLOAT_ADD, FLOAT_MAXIMUM)          ? PMUSIM_IS_FLOAT_ADD
           : operation == FLOAT_MULTIPLY                        ? PMUSIM_IS_FLOAT_MULTIPLY
           : within(operation, FLOAT_DIVIDE, RECIPROCAL_ROOT)   ? PMUSIM_IS_FLOAT_DIVIDE
           : within(operation, DOT_PRODUCT, FUSED_SUBTRACT_ADD) ? PMUSIM_IS_FLOAT_FUSED
                                                                : 0;
}

void vector_summarize(const struct vector_instruction *vector, struct instruction *instruction)
{
    bool converts = within(vector->operation, FROM_INTEGER, FROM_DOUBLE);
    bool is_scalar = (vector->traits & SCALAR) != 0;
    instruction->operation = X86_VECTOR_OPERATION;
    instruction->loads = vector->loads;
    instruction->stores = vector->stores;
    instruction->traits = ((vector->traits & VECTOR_SCATTERED) ? TRAIT_EXCLUSIVE : 0) |
                          ((vector->traits & MODIFIES) ? TRAIT_MODIFIES : 0);
    if (vector->width == MMX_BYTES) {
        instruction->events |= EVENT(MMX_INSTRUCTIONS);
    } else if (converts || vector->result.place == PLACE_XMM || vector->a.place == PLACE_XMM ||
               vector->b.place == PLACE_XMM) {
        instruction->events |=
            is_scalar ? EVENT(SSE_SCALAR_INSTRUCTIONS) : EVENT(SSE_PACKED_INSTRUCTIONS);
        instruction->attributes =
            arithmetic_of(vector->operation) | (is_scalar                    ? PMUSIM_IS_SCALAR
                                                : vector->width == XMM_BYTES ? PMUSIM_IS_128_BITS
                                                                             : PMUSIM_IS_256_BITS);
        uint32_t type = vector->operation == FROM_SINGLE   ? F32
                        : vector->operation == FROM_DOUBLE ? F64
                                                           : vector->type;
        if (type & TYPE_FLOAT) {
            instruction->attributes |= type == F32 ? PMUSIM_IS_SINGLE : PMUSIM_IS_DOUBLE;
        }
    } else if (vector->operation == BITS_MULTIPLY) {
        instruction->events |= EVENT(MULTIPLIES);
    }
}
