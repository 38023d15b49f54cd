#include "cpu/isa/blackfin/disassembler.h"

#include "cpu/isa/blackfin/dsp/multiply.h"
#include "cpu/isa/blackfin/forms.h"
#include "cpu/isa/blackfin/syntax.h"

#include <inttypes.h>

static char half_name(bool high)
{
    return high ? 'H' : 'L';
}

static void print_mac_unit(uint32_t word, uint32_t number, FILE *out)
{
    static const char *const operators[] = {"=", "+=", "-="};
    struct mac_unit unit = mac_unit(word, number);
    bool nests = unit.writes && mac_accumulates(word);
    if (unit.writes && mac_writes_words(word)) {
        fprintf(out, "R%" PRIu32 " = ", bits(word, 6, 3) + number);
    } else if (unit.writes) {
        fprintf(out, "R%" PRIu32 ".%c = ", bits(word, 6, 3), half_name(number));
    }
    if (unit.operation == MAC_KEEP) {
        fprintf(out, "A%" PRIu32, number);
        return;
    }
    if (mac_accumulates(word)) {
        fprintf(out, "%sA%" PRIu32 " %s ", nests ? "(" : "", number, operators[unit.operation]);
    }
    fprintf(out, "R%" PRIu32 ".%c * R%" PRIu32 ".%c%s", bits(word, 3, 3), half_name(unit.left_high),
            bits(word, 0, 3), half_name(unit.right_high), nests ? ")" : "");
}

static bool is_in_use(uint32_t word, uint32_t number)
{
    struct mac_unit unit = mac_unit(word, number);
    return unit.writes || (mac_accumulates(word) && unit.operation != MAC_KEEP);
}

static void print_multiply(uint32_t word, FILE *out)
{
    const char *mode = blackfin_mac_mode_name(word);
    bool is_mixed = is_in_use(word, 1) && mac_unit(word, 1).is_mixed;
    if (is_in_use(word, 1)) {
        print_mac_unit(word, 1, out);
    }
    if (is_in_use(word, 1) && is_in_use(word, 0)) {
        fputs(is_mixed ? " (M), " : ", ", out);
        is_mixed = false;
    }
    if (is_in_use(word, 0)) {
        print_mac_unit(word, 0, out);
    }
    if (*mode != '\0') {
        fprintf(out, " (%s%s)", is_mixed ? "M, " : "", mode);
    } else if (is_mixed) {
        fputs(" (M)", out);
    }
}

static void print_placeholder(const struct placeholder *placeholder, uint32_t word, FILE *out)
{
    switch (placeholder->type) {
    case PLACEHOLDER_REGISTER:
        fputs(blackfin_register_name(placeholder->value), out);
        break;
    case PLACEHOLDER_CONSTANT:
        if ((int32_t)placeholder->value < 256) {
            fprintf(out, "%" PRId32, (int32_t)placeholder->value);
            break;
        }
        /* fall through */
    case PLACEHOLDER_ADDRESS:
        fprintf(out, "0x%" PRIx32, placeholder->value);
        break;
    case PLACEHOLDER_TEXT:
        fwrite(placeholder->text, 1, placeholder->value, out);
        break;
    case PLACEHOLDER_MULTIPLY:
        print_multiply(word, out);
        break;
    }
}

static void print_word(uint32_t word, uint32_t pc, FILE *out)
{
    const struct form *form = blackfin_find_form(word);
    for (const char *text = form != NULL ? form->syntax : "ILLEGAL"; *text != '\0';) {
        if (*text == '{') {
            struct placeholder placeholder = blackfin_placeholder(text, word, pc);
            print_placeholder(&placeholder, word, out);
            text = placeholder.end;
        } else {
            fputc(*text++, out);
        }
    }
}

void blackfin_disassemble(const uint16_t *halves, uint32_t pc, FILE *out)
{
    print_word(blackfin_first_word(halves), pc, out);
    for (uint32_t slot = 2; slot < blackfin_length(halves[0]) / 2; slot++) {
        fputs(" || ", out);
        print_word(halves[slot], pc, out);
    }
    fputc(';', out);
}
