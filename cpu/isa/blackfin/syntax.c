#include "cpu/isa/blackfin/syntax.h"

#include "cpu/isa/blackfin/registers.h"

#include <string.h>

static uint32_t take_number(const char **text)
{
    uint32_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text) {
        number = number * 10 + (uint32_t)(**text - '0');
    }
    return number;
}

static uint32_t take_option(const char **text, char mark)
{
    if (**text != mark) {
        return 1;
    }
    ++*text;
    return take_number(text);
}

static struct placeholder choose(const char *choices, uint32_t index)
{
    for (; index > 0; index--) {
        choices = strchr(choices + 1, '/');
    }
    return (struct placeholder){PLACEHOLDER_TEXT, (uint32_t)strcspn(choices + 1, "/}"), choices + 1,
                                NULL};
}

static struct placeholder of_type(enum placeholder_type type, uint32_t value)
{
    return (struct placeholder){type, value, NULL, NULL};
}

static struct placeholder evaluate(char kind, const char *text, uint32_t word, uint32_t pc)
{
    uint32_t position = take_number(&text);
    uint32_t width = take_option(&text, ':');
    uint32_t scale = take_option(&text, '*');
    uint32_t field = bits(word, position, width);
    switch (kind) {
    case 'R':
        return of_type(PLACEHOLDER_REGISTER, BLACKFIN_R0 + bits(word, position, 3));
    case 'P':
        return of_type(PLACEHOLDER_REGISTER, BLACKFIN_P0 + bits(word, position, 3));
    case 'I':
        return of_type(PLACEHOLDER_REGISTER, BLACKFIN_I0 + bits(word, position, 2));
    case 'M':
        return of_type(PLACEHOLDER_REGISTER, BLACKFIN_M0 + bits(word, position, 2));
    case 'A':
        return of_type(PLACEHOLDER_REGISTER, field);
    case 'G':
        return of_type(PLACEHOLDER_REGISTER,
                       bits(word, scale, width) * 8 + bits(word, position, 3));
    case '=':
        return of_type(PLACEHOLDER_REGISTER, position);
    case 'u':
        return of_type(PLACEHOLDER_CONSTANT, field * scale);
    case 's':
        return of_type(PLACEHOLDER_CONSTANT, (uint32_t)sign_extend(field, width) * scale);
    case 'n':
        return of_type(PLACEHOLDER_CONSTANT, bits(-field, 0, width));
    case 'm':
        return of_type(PLACEHOLDER_CONSTANT, (field - (1U << width)) * scale);
    case 't':
        return of_type(PLACEHOLDER_ADDRESS, pc + (uint32_t)sign_extend(field, width) * 2);
    case 'f':
        return of_type(PLACEHOLDER_ADDRESS, pc + field * 2);
    case 'H':
        return choose("/L/H}", field);
    case '?':
        return choose(text, field);
    default:
        return of_type(PLACEHOLDER_MULTIPLY, 0);
    }
}

struct placeholder blackfin_placeholder(const char *start, uint32_t word, uint32_t pc)
{
    struct placeholder placeholder = evaluate(start[1], start + 2, word, pc);
    placeholder.end = strchr(start, '}') + 1;
    return placeholder;
}
