/* The x87's state as a whole, and its images in memory. */
#include "cpu/isa/x86/x87/x87.h"

#include <string.h>

enum {
    CONTROL_RESET = 0x37f,
    CONTROL_DEFINED = 0x1f3f,
    CONTROL_ALWAYS = 0x40,
    OPCODE_BITS = 0x7ff,
    REGISTER_BYTES = 10,
};

enum tag { TAG_VALID, TAG_ZERO, TAG_SPECIAL, TAG_EMPTY };

/* The fields of fnstenv's image. Each has 16 or 32 bits, by the operand size. */
enum { CONTROL, STATUS, TAGS, IP_LOW, IP_HIGH, DATA_LOW, DATA_HIGH, FIELD_COUNT };

/* The start of fxsave's image. */
struct extended_header {
    uint16_t control;
    uint16_t status;
    uint16_t in_use;
    uint16_t opcode;
    uint64_t ip;
    uint64_t data_pointer;
};

enum { FIRST_SLOT = 32, SLOT_BYTES = 16 };

void x87_reset(struct x87_registers *registers)
{
    registers->control = CONTROL_RESET;
    registers->top = registers->status = 0;
    registers->opcode = registers->code_selector = registers->data_selector = 0;
    registers->ip = registers->data_pointer = 0;
    memset(registers->is_empty, true, sizeof registers->is_empty);
}

uint16_t x87_status_word(const struct x87_registers *registers)
{
    return (uint16_t)(registers->status | registers->top << X87_TOP_SHIFT);
}

void x87_set_control_word(struct x87_registers *registers, uint32_t value)
{
    registers->control = (value & CONTROL_DEFINED) | CONTROL_ALWAYS;
    x87_summarize(registers);
}

static void set_words(struct x87_registers *registers, uint32_t control, uint32_t status)
{
    registers->top = (status >> X87_TOP_SHIFT) & 7;
    registers->status = (uint16_t)(status & ~(7U << X87_TOP_SHIFT));
    x87_set_control_word(registers, control);
}

static void save_stack(const struct x87_registers *registers, uint8_t *image, size_t stride)
{
    memset(image, 0, 8 * stride);
    for (uint32_t i = 0; i < 8; i++) {
        memcpy(image + i * stride, &registers->values[(registers->top + i) % 8], REGISTER_BYTES);
    }
}

static void load_stack(struct x87_registers *registers, const uint8_t *image, size_t stride)
{
    for (uint32_t i = 0; i < 8; i++) {
        memcpy(&registers->values[(registers->top + i) % 8], image + i * stride, REGISTER_BYTES);
    }
}

static uint32_t tag_word(const struct x87_registers *registers)
{
    uint32_t word = 0;
    for (uint32_t i = 0; i < 8; i++) {
        struct x87_number number = x87_unpack(registers->values[i]);
        uint32_t tag = registers->is_empty[i]                              ? TAG_EMPTY
                       : number.kind == X87_ZERO                           ? TAG_ZERO
                       : number.kind == X87_FINITE && !number.was_denormal ? TAG_VALID
                                                                           : TAG_SPECIAL;
        word |= tag << 2 * i;
    }
    return word;
}

void x87_save_image(struct x87_run *run)
{
    const struct x87_registers *registers = run->registers;
    const uint32_t unused = 0xffff0000;
    uint32_t fields[FIELD_COUNT] = {
        [CONTROL] = unused | registers->control,
        [STATUS] = unused | x87_status_word(registers),
        [TAGS] = unused | tag_word(registers),
        [IP_LOW] = (uint32_t)registers->ip,
        [IP_HIGH] = (uint32_t)registers->opcode << 16 | registers->code_selector,
        [DATA_LOW] = (uint32_t)registers->data_pointer,
        [DATA_HIGH] = unused | registers->data_selector,
    };
    if (run->is_real_mode) { /* the pointers are linear, and split at bit 16 */
        uint32_t ip = fields[IP_LOW] + 16U * registers->code_selector;
        uint32_t data = fields[DATA_LOW] + 16U * registers->data_selector;
        fields[IP_LOW] = unused | ip;
        fields[IP_HIGH] = ip >> 16 << 12 | registers->opcode;
        fields[DATA_LOW] = unused | data;
        fields[DATA_HIGH] = data >> 16 << 12;
    }
    size_t width = run->is_16_bit ? 2 : 4;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        memcpy(run->operand + i * width, &fields[i], width);
    }
    if (run->form->operand == X87_STATE) {
        save_stack(registers, run->operand + FIELD_COUNT * width, REGISTER_BYTES);
    }
}

void x87_load_image(struct x87_run *run)
{
    struct x87_registers *registers = run->registers;
    uint32_t fields[FIELD_COUNT] = {0};
    size_t width = run->is_16_bit ? 2 : 4;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        memcpy(&fields[i], run->operand + i * width, width);
    }
    set_words(registers, fields[CONTROL], fields[STATUS]);
    for (uint32_t i = 0; i < 8; i++) {
        registers->is_empty[i] = ((fields[TAGS] >> 2 * i) & 3) == TAG_EMPTY;
    }
    if (run->is_real_mode) {
        registers->ip = fields[IP_HIGH] >> 12 << 16 | (fields[IP_LOW] & 0xffff);
        registers->data_pointer = fields[DATA_HIGH] >> 12 << 16 | (fields[DATA_LOW] & 0xffff);
        registers->opcode = fields[IP_HIGH] & OPCODE_BITS;
        registers->code_selector = registers->data_selector = 0;
    } else {
        registers->ip = fields[IP_LOW];
        registers->data_pointer = fields[DATA_LOW];
        registers->opcode = (fields[IP_HIGH] >> 16) & OPCODE_BITS;
        registers->code_selector = (uint16_t)fields[IP_HIGH];
        registers->data_selector = (uint16_t)fields[DATA_HIGH];
    }
    if (run->form->operand == X87_STATE) {
        load_stack(registers, run->operand + FIELD_COUNT * width, REGISTER_BYTES);
    }
}

void x87_save_extended(const struct x87_registers *registers,
                       uint8_t image[X87_EXTENDED_IMAGE_BYTES], bool is_wide)
{
    struct extended_header header = {
        registers->control, x87_status_word(registers), 0, registers->opcode,
        registers->ip,      registers->data_pointer};
    for (uint32_t i = 0; i < 8; i++) {
        header.in_use |= (uint16_t)(!registers->is_empty[i] << i);
    }
    if (!is_wide) {
        header.ip = (uint64_t)registers->code_selector << 32 | (uint32_t)header.ip;
        header.data_pointer =
            (uint64_t)registers->data_selector << 32 | (uint32_t)header.data_pointer;
    }
    memcpy(image, &header, sizeof header);
    save_stack(registers, image + FIRST_SLOT, SLOT_BYTES);
}

void x87_load_extended(struct x87_registers *registers,
                       const uint8_t image[X87_EXTENDED_IMAGE_BYTES], bool is_wide)
{
    struct extended_header header;
    memcpy(&header, image, sizeof header);
    set_words(registers, header.control, header.status);
    for (uint32_t i = 0; i < 8; i++) {
        registers->is_empty[i] = ((header.in_use >> i) & 1) == 0;
    }
    registers->opcode = header.opcode & OPCODE_BITS;
    registers->ip = is_wide ? header.ip : (uint32_t)header.ip;
    registers->data_pointer = is_wide ? header.data_pointer : (uint32_t)header.data_pointer;
    registers->code_selector = is_wide ? 0 : (uint16_t)(header.ip >> 32);
    registers->data_selector = is_wide ? 0 : (uint16_t)(header.data_pointer >> 32);
    load_stack(registers, image + FIRST_SLOT, SLOT_BYTES);
}
