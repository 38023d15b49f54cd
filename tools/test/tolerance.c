#include "tools/test/tolerance.h"

#include <ctype.h>
#include <string.h>

/* Reads digits with an optional fraction, and returns what follows. strtold would go on into
 * exponents and hexadecimal. */
static const char *scan_decimal(const char *text, long double *number)
{
    long double digits = 0;
    long double scale = 1;
    for (; isdigit((unsigned char)*text); text++) {
        digits = digits * 10 + (*text - '0');
    }
    if (text[0] == '.' && isdigit((unsigned char)text[1])) {
        for (text++; isdigit((unsigned char)*text); text++) {
            digits = digits * 10 + (*text - '0');
            scale *= 10;
        }
    }
    *number = digits / scale;
    return text;
}

bool tolerance_parse(const json_t *json, struct tolerance *tolerance)
{
    const char *text = json_string_value(json);
    *tolerance = (struct tolerance){.amount = json_number_value(json)};
    if (text == NULL) {
        return json_is_number(json) && tolerance->amount >= 0;
    }
    tolerance->is_one_sided = *text == '+';
    text += tolerance->is_one_sided;
    const char *unit = scan_decimal(text, &tolerance->amount);
    tolerance->is_percentage = strcmp(unit, "%") == 0;
    return isdigit((unsigned char)*text) &&
           (tolerance->is_percentage || (tolerance->is_one_sided && *unit == '\0'));
}

bool tolerance_allows(struct tolerance tolerance, long double expected, long double found)
{
    /* Decimal fractions are not exact in binary, and the bound itself is allowed. */
    const long double rounding = 1 + 1e-12L;
    long double bound = tolerance.amount * (tolerance.is_percentage ? expected / 100 : 1);
    long double below = tolerance.is_one_sided ? 0 : expected - found;
    return (expected > found ? below : found - expected) <= bound * rounding;
}

bool tolerance_allows_line(struct tolerance tolerance, const char *expected, const char *found)
{
    if (tolerance.amount == 0 && !tolerance.is_one_sided) {
        return strcmp(expected, found) == 0;
    }
    bool in_word = false; /* as are the digits of "cpu1" and "0x10" */
    while (*expected != '\0') {
        if (!in_word && isdigit((unsigned char)*expected) && isdigit((unsigned char)*found)) {
            long double baseline = 0;
            long double number = 0;
            expected = scan_decimal(expected, &baseline);
            found = scan_decimal(found, &number);
            if (!tolerance_allows(tolerance, baseline, number)) {
                return false;
            }
        } else if (*expected == *found) {
            in_word = isalnum((unsigned char)*expected) || *expected == '_';
            expected++, found++;
        } else {
            return false;
        }
    }
    return *found == '\0';
}
