#include "runtime/arguments.h"

#include "runtime/machine.h"
#include "runtime/print.h"
#include "runtime/string.h"

static bool ends_word(char character)
{
    return (uint8_t)character <= ' ';
}

const char *argument_text(const char *name)
{
    const char *line = machine_command_line();
    const char *value = NULL;
    size_t length = strlen(name);
    for (const char *word = line; *word != '\0'; word++) {
        if ((word == line || ends_word(word[-1])) && strncmp(word, name, length) == 0 &&
            word[length] == '=') {
            value = word + length + 1;
        }
    }
    return value;
}

static uint32_t digit_value(char character)
{
    if (character >= '0' && character <= '9') {
        return (uint32_t)(character - '0');
    }
    uint32_t letter = (uint32_t)((character | 0x20) - 'a');
    return letter < 6 ? letter + 10 : UINT32_MAX;
}

static uint32_t narrow(const char *name, uint64_t value)
{
    if (value > UINT32_MAX) {
        panic("the value of %s= is too large", name);
    }
    return (uint32_t)value;
}

/* Reads at least one digit, and moves `*text` past the last. */
static uint32_t parse_digits(const char *name, const char **text, uint32_t base)
{
    if (digit_value(**text) >= base) {
        panic("%s= needs a number", name);
    }
    uint32_t value = 0;
    for (; digit_value(**text) < base; ++*text) {
        value = narrow(name, (uint64_t)value * base + digit_value(**text));
    }
    return value;
}

static void expect_end(const char *name, const char *text)
{
    if (!ends_word(*text)) {
        panic("%s= needs a number, and '%c' is no part of one", name, *text);
    }
}

uint32_t argument_number(const char *name, uint32_t fallback)
{
    const char *text = argument_text(name);
    if (text == NULL) {
        return fallback;
    }
    bool hexadecimal = strncmp(text, "0x", 2) == 0;
    text += hexadecimal ? 2 : 0;
    uint32_t value = parse_digits(name, &text, hexadecimal ? 16 : 10);
    expect_end(name, text);
    return value;
}

uint32_t argument_scaled(const char *name, uint32_t unit)
{
    const char *text = argument_text(name);
    if (text == NULL) {
        return unit;
    }
    uint64_t whole = (uint64_t)parse_digits(name, &text, 10) * unit;
    uint64_t fraction = 0;
    if (*text == '.') {
        const char *point = text++;
        while (digit_value(*text) < 10) {
            text++;
        }
        for (const char *digit = text - 1; digit > point; digit--) {
            fraction = (fraction + (uint64_t)digit_value(*digit) * unit) / 10;
        }
    }
    expect_end(name, text);
    return narrow(name, whole + fraction);
}
