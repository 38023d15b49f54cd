/* Operands: how the table describes them, and how their values become bits and back. */
#include "cpu/isa/avr32/encoding/table.h"

#include <ctype.h>
#include <string.h>

enum { PC_BIT = 1 << AVR32_PC, KIND_COUNT = AVR32_COPROCESSOR_PAIRS + 1 };

static const char *const kind_names[KIND_COUNT] = {
    [AVR32_PAIR] = "pair",
    [AVR32_UNSIGNED] = "u",
    [AVR32_SIGNED] = "s",
    [AVR32_DISTANCE] = "pc",
    [AVR32_POOL] = "pool",
    [AVR32_SIGNED_POOL] = "spool",
    [AVR32_LIST_16] = "list16",
    [AVR32_LIST_12_PC] = "list12pc",
    [AVR32_LIST_8] = "list8",
    [AVR32_LIST_5_PC] = "list5pc",
    [AVR32_RESULT] = "ret2",
    [AVR32_RESULT_SOURCE] = "retreg",
    [AVR32_JAVA_STEP] = "josp",
    [AVR32_COPROCESSOR_LIST] = "crlist",
    [AVR32_COPROCESSOR_PAIRS] = "crpairs",
};

/* The registers of each bit of a short list, and of a list of coprocessor pairs. */
static const uint16_t list_groups[8] = {0x000f, 0x00f0, 0x0300, 0x0400,
                                        0x0800, 0x1000, 0x4000, 0x8000};
static const uint16_t pair_groups[8] = {0x0003, 0x000c, 0x0030, 0x00c0,
                                        0x0300, 0x0c00, 0x3000, 0xc000};

const char *const *avr32_names(enum avr32_kind kind)
{
    static const char *const registers[] = {"r0", "r1",  "r2",  "r3",  "r4", "r5", "r6", "r7", "r8",
                                            "r9", "r10", "r11", "r12", "sp", "lr", "pc", NULL};
    static const char *const conditions[] = {"eq", "ne", "cc", "cs", "ge", "lt", "mi", "pl", "ls",
                                             "gt", "le", "hi", "vs", "vc", "qs", "al", NULL};
    static const char *const halves[] = {"b", "t", NULL};
    static const char *const bytes[] = {"b", "l", "u", "t", NULL};
    static const char *const *const names[KIND_COUNT] = {
        [AVR32_REGISTER] = registers,   [AVR32_PAIR] = registers, [AVR32_RESULT_SOURCE] = registers,
        [AVR32_CONDITION] = conditions, [AVR32_HALF] = halves,    [AVR32_BYTE] = bytes,
    };
    return names[kind];
}

/* `text` is what follows the operand's opening brace. */
static enum avr32_kind kind_of(const char *text)
{
    if (text[1] == ':') {
        size_t length = strcspn(text + 2, "*}");
        for (enum avr32_kind kind = AVR32_PAIR; kind <= AVR32_COPROCESSOR_PAIRS; kind++) {
            if (strncmp(kind_names[kind], text + 2, length) == 0 && !kind_names[kind][length]) {
                return kind;
            }
        }
    }
    switch (text[0]) {
    case 'c':
        return AVR32_CONDITION;
    case 'g':
    case 'h':
        return AVR32_HALF;
    case 'b':
        return AVR32_BYTE;
    default:
        return AVR32_REGISTER;
    }
}

size_t avr32_operands(const struct avr32_form *form,
                      struct avr32_operand operands[AVR32_MAX_OPERANDS])
{
    size_t count = 0;
    for (const char *at = strchr(form->syntax, '{'); at != NULL; at = strchr(at, '{')) {
        struct avr32_operand operand = {.letter = at[1], .kind = kind_of(at + 1)};
        at = strchr(at, '}');
        operand.scale = at[-2] == '*'                ? (uint32_t)(at[-1] - '0')
                        : operand.kind == AVR32_PAIR ? 2
                                                     : 1;
        for (const char *bit = form->pattern; *bit != '\0'; bit++) {
            operand.width += tolower(*bit) == operand.letter;
        }
        operands[count++] = operand;
    }
    return count;
}

uint32_t avr32_form_size(const struct avr32_form *form)
{
    return strncmp(form->pattern, "111", 3) == 0 ? 4 : 2;
}

enum avr32_addressing avr32_form_addressing(const struct avr32_form *form)
{
    return strstr(form->syntax, "++")    ? AVR32_POST_INCREMENT
           : strstr(form->syntax, "--")  ? AVR32_PRE_DECREMENT
           : strstr(form->syntax, "{i}") ? AVR32_INDEXED
                                         : AVR32_DISPLACED;
}

static uint32_t expand_groups(const uint16_t groups[8], uint32_t field)
{
    uint32_t registers = 0;
    for (uint32_t i = 0; i < 8; i++) {
        registers |= (field >> i) & 1 ? groups[i] : 0;
    }
    return registers;
}

static uint32_t find_groups(const uint16_t groups[8], uint32_t registers)
{
    uint32_t field = 0;
    for (uint32_t i = 0; i < 8; i++) {
        field |= registers & groups[i] ? 1U << i : 0;
    }
    return field;
}

int32_t avr32_operand_value(const struct avr32_operand *operand, uint32_t field)
{
    uint32_t sign = (uint32_t)((UINT64_C(1) << operand->width) / 2);
    field &= 2 * sign - 1;
    switch (operand->kind) {
    case AVR32_SIGNED:
    case AVR32_DISTANCE:
    case AVR32_SIGNED_POOL:
        return (int32_t)(((field ^ sign) - sign) * operand->scale);
    case AVR32_LIST_12_PC:
        return (int32_t)(field | PC_BIT);
    case AVR32_LIST_8:
        return (int32_t)expand_groups(list_groups, field);
    case AVR32_LIST_5_PC:
        return (int32_t)(expand_groups(list_groups, field) | PC_BIT);
    case AVR32_RESULT:
        return field < 2 ? (int32_t)field : -1;
    case AVR32_JAVA_STEP:
        return field < 4 ? (int32_t)field + 1 : (int32_t)field - 8;
    case AVR32_COPROCESSOR_LIST:
        return (int32_t)((field & 0xff) << (field & 0x100 ? 8 : 0));
    case AVR32_COPROCESSOR_PAIRS:
        return (int32_t)expand_groups(pair_groups, field);
    default:
        return (int32_t)(field * operand->scale);
    }
}

/* The field that stands for `value`, if any does. */
static uint32_t field_for(const struct avr32_operand *operand, int32_t value)
{
    uint32_t bits = (uint32_t)value;
    switch (operand->kind) {
    case AVR32_LIST_8:
    case AVR32_LIST_5_PC:
        return find_groups(list_groups, bits);
    case AVR32_RESULT:
        return value < 0 ? 2 : bits;
    case AVR32_JAVA_STEP:
        return value > 0 ? bits - 1 : bits;
    case AVR32_COPROCESSOR_LIST:
        return bits > 0xff ? bits >> 8 | 0x100 : bits;
    case AVR32_COPROCESSOR_PAIRS:
        return find_groups(pair_groups, bits);
    default:
        return bits / operand->scale;
    }
}

/* A pattern has a blank after every four bits. */
static char pattern_at(const struct avr32_form *form, uint32_t index)
{
    return form->pattern[index + index / 4];
}

/* Where in a word the operand's bits lie, from the most significant one on. */
static void locate(const struct avr32_form *form, char letter, uint8_t positions[32])
{
    const char marks[] = {(char)toupper(letter), letter};
    uint32_t length = 8 * avr32_form_size(form);
    for (size_t mark = 0; mark < sizeof marks; mark++) {
        for (uint32_t i = 0; i < length; i++) {
            if (pattern_at(form, i) == marks[mark]) {
                *positions++ = (uint8_t)(31 - i);
            }
        }
    }
}

static bool matches(const struct avr32_form *form, uint32_t word)
{
    for (const char *bit = form->pattern; *bit != '\0'; bit++) {
        if (*bit == (word >> 31 ? '0' : '1')) {
            return false;
        }
        word <<= *bit != ' ';
    }
    return true;
}

bool avr32_decode(uint32_t word, struct avr32_instruction *instruction)
{
    const struct avr32_form *form = avr32_forms;
    while (!matches(form, word)) {
        if (++form == avr32_forms + AVR32_FORM_COUNT) {
            return false;
        }
    }

    *instruction = (struct avr32_instruction){.form = form};
    struct avr32_operand operands[AVR32_MAX_OPERANDS];
    size_t count = avr32_operands(form, operands);
    for (const struct avr32_operand *operand = operands; operand < operands + count; operand++) {
        uint8_t positions[32] = {0};
        locate(form, operand->letter, positions);
        uint32_t field = 0;
        for (uint32_t i = 0; i < operand->width; i++) {
            field = field << 1 | ((word >> positions[i]) & 1);
        }
        avr32_set(instruction, operand->letter, avr32_operand_value(operand, field));
    }
    return true;
}

bool avr32_encode(const struct avr32_instruction *instruction, uint32_t *word)
{
    const struct avr32_form *form = instruction->form;
    *word = 0;
    for (uint32_t i = 0; i < 8 * avr32_form_size(form); i++) {
        *word |= (uint32_t)(pattern_at(form, i) == '1') << (31 - i);
    }

    struct avr32_operand operands[AVR32_MAX_OPERANDS];
    size_t count = avr32_operands(form, operands);
    for (const struct avr32_operand *operand = operands; operand < operands + count; operand++) {
        int32_t value = avr32_get(instruction, operand->letter);
        uint32_t field = field_for(operand, value);
        if (avr32_operand_value(operand, field) != value) {
            return false;
        }
        uint8_t positions[32] = {0};
        locate(form, operand->letter, positions);
        for (uint32_t i = operand->width; i-- > 0; field >>= 1) {
            *word |= (field & 1) << positions[i];
        }
    }
    return true;
}
