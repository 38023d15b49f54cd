/* From an instruction's bits to its text. */
#include "cpu/isa/avr32/encoding/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(char text[AVR32_TEXT_SIZE], const char *format, ...) PMUSIM_PRINTF(2);

static void append(char text[AVR32_TEXT_SIZE], const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, AVR32_TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

/* Neighbours up to r12 form a range. */
static void append_registers(char *text, uint32_t list)
{
    const char *const *names = avr32_names(AVR32_REGISTER);
    for (const char *comma = ""; list != 0; comma = ",") {
        int first = __builtin_ctz(list);
        int last = first;
        while (last < AVR32_SP - 1 && (list >> (last + 1)) & 1) {
            last++;
        }
        append(text, "%s%s", comma, names[first]);
        if (last != first) {
            append(text, "-%s", names[last]);
        }
        list &= ~1U << last;
    }
}

static void append_coprocessor_registers(char *text, uint32_t list, bool in_pairs)
{
    for (const char *comma = ""; list != 0; comma = ",") {
        int first = __builtin_ctz(list);
        append(text, "%scr%d", comma, first);
        if (in_pairs) {
            append(text, "-cr%d", first + 1);
        }
        list &= ~1U << (first + in_pairs);
    }
}

static void append_operand(char *text, enum avr32_kind kind, int32_t value, const uint32_t *address)
{
    if (avr32_names(kind) != NULL) {
        append(text, "%s", avr32_names(kind)[value]);
    } else if (kind >= AVR32_LIST_16 && kind <= AVR32_LIST_5_PC) {
        append_registers(text, (uint32_t)value);
    } else if (kind >= AVR32_COPROCESSOR_LIST) {
        append_coprocessor_registers(text, (uint32_t)value, kind == AVR32_COPROCESSOR_PAIRS);
    } else if (kind != AVR32_DISTANCE) {
        append(text, "%" PRId32, value);
    } else if (address != NULL) {
        append(text, "0x%" PRIx32, *address + (uint32_t)value);
    } else {
        append(text, ".%+" PRId32, value);
    }
}

void avr32_disassemble(uint32_t word, const uint32_t *address, char text[AVR32_TEXT_SIZE])
{
    text[0] = '\0';
    struct avr32_instruction instruction;
    if (!avr32_decode(word, &instruction)) {
        append(text, "illegal");
        return;
    }

    struct avr32_operand operands[AVR32_MAX_OPERANDS];
    size_t count = avr32_operands(instruction.form, operands);
    const char *syntax = instruction.form->syntax;
    for (size_t i = 0; i < count; i++) {
        append(text, "%.*s", (int)strcspn(syntax, "{"), syntax);
        append_operand(text, operands[i].kind, avr32_get(&instruction, operands[i].letter),
                       address);
        syntax = strchr(syntax, '}') + 1;
    }
    append(text, "%s", syntax);
}
