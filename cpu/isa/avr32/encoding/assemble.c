/* From an instruction's text to its bits. The text is tried against the syntax of every form. */
#include "cpu/isa/avr32/encoding/table.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* The text as one form reads it. Expressions are evaluated only once all of it has matched. */
struct reading {
    const char *at;
    struct avr32_instruction instruction;
    size_t count;
    struct avr32_operand operands[AVR32_MAX_OPERANDS];
    struct span {
        const char *text; /* NULL if the operand is not an expression */
        size_t length;
    } expressions[AVR32_MAX_OPERANDS];
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || (character != '\0' && strchr("_.$", character));
}

static bool take_word(const char **at, const char *word)
{
    size_t length = strlen(word);
    if (strncasecmp(*at, word, length) != 0 || is_word_character((*at)[length])) {
        return false;
    }
    *at += length;
    return true;
}

static bool take_name(const char **at, enum avr32_kind kind, int32_t *value)
{
    static const struct {
        enum avr32_kind kind;
        int32_t value;
        const char *name;
    } synonyms[] = {
        {AVR32_REGISTER, AVR32_SP, "r13"}, {AVR32_REGISTER, AVR32_LR, "r14"},
        {AVR32_REGISTER, AVR32_PC, "r15"}, {AVR32_CONDITION, 2, "hs"},
        {AVR32_CONDITION, 3, "lo"},
    };
    const char *const *names = avr32_names(kind);
    for (*value = 0; names[*value] != NULL; ++*value) {
        if (take_word(at, names[*value])) {
            return true;
        }
    }
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++) {
        if (avr32_names(synonyms[i].kind) == names && take_word(at, synonyms[i].name)) {
            *value = synonyms[i].value;
            return true;
        }
    }
    return false;
}

static bool take_result(const char **at, int32_t *value)
{
    static const char *const results[] = {"0", "-1", "1"};
    for (*value = AVR32_SP; *value <= AVR32_PC; ++*value) {
        if (take_word(at, results[*value - AVR32_SP])) {
            return true;
        }
    }
    return false;
}

static bool take_member(const char **at, bool of_coprocessor, int32_t *number)
{
    const char *text = skip_blanks(*at);
    if (of_coprocessor && tolower((unsigned char)*text++) != 'c') {
        return false;
    }
    if (!take_name(&text, AVR32_REGISTER, number)) {
        return false;
    }
    *at = skip_blanks(text);
    return true;
}

/* Registers and ranges, up to the end or to a ", r12=". */
static bool take_list(const char **at, bool of_coprocessor, int32_t *list)
{
    *list = 0;
    const char *text = *at;
    for (;; text++) {
        int32_t first;
        if (!take_member(&text, of_coprocessor, &first) || *text == '=') {
            return *list != 0;
        }
        int32_t last = first;
        if (*text == '-') {
            text++;
            if (!take_member(&text, of_coprocessor, &last) || last < first) {
                return false;
            }
        }
        *list |= (2 << last) - (1 << first);
        *at = text;
        if (*text != ',') {
            return true;
        }
    }
}

/* An expression ends at a comma or a bracket, and does not start with a register. */
static bool take_expression(const char **at, struct span *span)
{
    const char *end = *at;
    int32_t unused;
    if (take_name(&end, AVR32_REGISTER, &unused)) {
        return false;
    }
    for (int depth = 0; *end != '\0' && (depth > 0 || !strchr(",[]", *end)); end++) {
        if (end[0] == '\'' && end[1] != '\0' && end[2] == '\'') {
            end += 2;
        }
        depth += (*end == '(') - (*end == ')');
    }
    *span = (struct span){*at, (size_t)(end - *at)};
    while (span->length > 0 && isblank((unsigned char)span->text[span->length - 1])) {
        span->length--;
    }
    *at = end;
    return span->length > 0;
}

static bool take_operand(struct reading *reading, size_t index)
{
    enum avr32_kind kind = reading->operands[index].kind;
    int32_t value = 0;
    bool taken;
    if (avr32_names(kind) != NULL) {
        taken = take_name(&reading->at, kind, &value) ||
                (kind == AVR32_RESULT_SOURCE && take_result(&reading->at, &value));
    } else if ((kind >= AVR32_LIST_16 && kind <= AVR32_LIST_5_PC) ||
               kind >= AVR32_COPROCESSOR_LIST) {
        taken = take_list(&reading->at, kind >= AVR32_COPROCESSOR_LIST, &value);
    } else {
        taken = take_expression(&reading->at, &reading->expressions[index]);
    }
    avr32_set(&reading->instruction, reading->operands[index].letter, value);
    return taken;
}

/* Reads the mnemonic, and returns what is left of the syntax, or NULL if it is another one. */
static const char *read_mnemonic(struct reading *reading, const struct avr32_form *form,
                                 const char *text)
{
    size_t length = strcspn(form->syntax, " {");
    if (strncasecmp(text, form->syntax, length) != 0) {
        return NULL;
    }
    *reading = (struct reading){.at = text + length, .instruction.form = form};
    reading->count = avr32_operands(form, reading->operands);
    const char *syntax = form->syntax + length;
    if (*syntax == '{') {
        return take_operand(reading, 0) ? strchr(syntax, '}') + 1 : NULL;
    }
    return is_word_character(*reading->at) ? NULL : syntax;
}

static bool read_operands(struct reading *reading, const char *syntax)
{
    static const char optional_shift[] = "<< {n:u}";
    size_t index = reading->instruction.letters != 0;
    for (syntax = skip_blanks(syntax); *syntax != '\0'; syntax = skip_blanks(syntax + 1)) {
        reading->at = skip_blanks(reading->at);
        if (*syntax == '{') {
            if (!take_operand(reading, index++)) {
                return false;
            }
            syntax = strchr(syntax, '}');
        } else if (*reading->at != '<' &&
                   !strncmp(syntax, optional_shift, strlen(optional_shift))) {
            index++;
            syntax = strchr(syntax, '}');
        } else if (tolower((unsigned char)*reading->at) == tolower(*syntax)) {
            reading->at++;
        } else {
            return false;
        }
    }
    return *skip_blanks(reading->at) == '\0';
}

static bool evaluate(struct reading *reading, const struct avr32_place *place, bool *fits,
                     struct pmusim_error *error)
{
    *fits = true;
    for (size_t i = 0; i < reading->count; i++) {
        const struct span *span = &reading->expressions[i];
        int64_t value;
        if (span->text == NULL) {
            continue;
        }
        if (!place->evaluate(place->context, span->text, span->length, &value, error)) {
            return false;
        }
        *fits &= value >= INT32_MIN && value <= UINT32_MAX;
        enum avr32_kind kind = reading->operands[i].kind;
        uint32_t origin = kind == AVR32_DISTANCE                            ? place->address
                          : kind == AVR32_POOL || kind == AVR32_SIGNED_POOL ? place->address & ~3U
                                                                            : 0;
        avr32_set(&reading->instruction, reading->operands[i].letter,
                  (int32_t)((uint32_t)value - origin));
    }
    return true;
}

/* False for operands whose encoding an earlier row has taken, as `sub sp, 4` has from `sub Rd, k`.
 */
static bool decodes_as(uint32_t word, const struct avr32_form *form)
{
    struct avr32_instruction decoded;
    return avr32_decode(word, &decoded) && decoded.form == form;
}

bool avr32_assemble(const char *text, const struct avr32_place *place, struct avr32_code *code,
                    struct pmusim_error *error)
{
    *code = (struct avr32_code){0};
    text = skip_blanks(text);
    uint32_t wanted_size = place->least_size > 2 ? 4 : 2;
    uint32_t longest = 0;
    bool is_known = false;
    for (size_t i = 0; i < AVR32_FORM_COUNT + avr32_alias_count && code->size != wanted_size; i++) {
        bool is_alias = i >= AVR32_FORM_COUNT;
        const struct avr32_form *form =
            is_alias ? &avr32_aliases[i - AVR32_FORM_COUNT] : &avr32_forms[i];
        struct reading reading;
        const char *syntax = read_mnemonic(&reading, form, text);
        is_known |= syntax != NULL;
        if (syntax == NULL || !read_operands(&reading, syntax)) {
            continue;
        }

        bool fits;
        if (!evaluate(&reading, place, &fits, error)) {
            return false;
        }
        uint32_t size = avr32_form_size(form);
        uint32_t word;
        longest = size > longest ? size : longest;
        if (size != code->size && fits && avr32_encode(&reading.instruction, &word) &&
            (is_alias || decodes_as(word, form))) {
            *code = (struct avr32_code){word, size, form->operation, false};
        }
    }

    if (code->size != 0) {
        return true;
    }
    if (longest != 0) {
        *code = (struct avr32_code){.size = longest, .is_out_of_range = true};
        return pmusim_fail(error, "an operand of `%s` is out of range or not aligned", text);
    }
    int length = (int)strcspn(text, " \t");
    if (is_known) {
        return pmusim_fail(error, "`%.*s` has no form with the operands `%s`", length, text,
                           skip_blanks(text + length));
    }
    return pmusim_fail(error, "`%.*s` is not an AVR32 instruction", length, text);
}
