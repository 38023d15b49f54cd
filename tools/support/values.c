#include "tools/support/values.h"

#include "tools/support/message.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns what follows the number, or NULL if there is none that fits. */
static const char *scan_number(const char *text, uint64_t *number)
{
    /* strtoull would take a sign, and a leading 0 for octal. */
    if (!isdigit((unsigned char)text[0])) {
        return NULL;
    }
    char *rest = NULL;
    errno = 0;
    *number = strtoull(text, &rest, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno == 0 ? rest : NULL;
}

bool parse_number(const char *text, uint64_t *number, struct pmusim_error *error)
{
    const char *rest = scan_number(text, number);
    return (rest != NULL && *rest == '\0') ||
           pmusim_fail(error, "'%s' is not a whole number from 0 to %" PRIu64, text, UINT64_MAX);
}

bool parse_range(const char *text, uint32_t *least, uint32_t *most, struct pmusim_error *error)
{
    uint64_t first = 0;
    const char *rest = scan_number(text, &first);
    uint64_t last = first;
    if (rest != NULL && strncmp(rest, "..", 2) == 0) {
        rest = scan_number(rest + 2, &last);
    }
    if (rest == NULL || *rest != '\0' || first > last || last > UINT32_MAX) {
        return pmusim_fail(error,
                           "'%s' is not a number N or a range A..B with 0 <= A <= B <= %" PRIu32,
                           text, UINT32_MAX);
    }
    *least = (uint32_t)first;
    *most = (uint32_t)last;
    return true;
}

/* The number of bytes that a suffix stands for, or 0. */
static uint64_t unit_size(const char *suffix)
{
    static const char letters[] = "KMG";
    const char *letter = strchr(letters, toupper((unsigned char)suffix[0]));
    const char *rest = suffix + 1;
    if (letter == NULL ||
        (*rest != '\0' && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0)) {
        return 0;
    }
    return UINT64_C(1024) << 10 * (letter - letters);
}

bool parse_memory_size(const char *text, uint64_t *bytes, struct pmusim_error *error)
{
    const uint64_t mib = UINT64_C(1) << 20;
    uint64_t number = 0;
    const char *suffix = scan_number(text, &number);
    uint64_t unit = 0;
    if (suffix != NULL && *suffix != '\0') {
        unit = unit_size(suffix);
    } else if (suffix != NULL) {
        unit = number < mib ? mib : 1;
    }
    return (!__builtin_mul_overflow(number, unit, bytes) && *bytes != 0) ||
           pmusim_fail(error, "'%s' is not a size such as 4096K, 64M or 2G", text);
}

bool parse_choice(const char *text, const char *const *choices, size_t *index,
                  struct pmusim_error *error)
{
    struct word_list valid = {0};
    for (*index = 0; choices[*index] != NULL; ++*index) {
        if (strcmp(text, choices[*index]) == 0) {
            return true;
        }
        word_list_add(&valid, "", choices[*index]);
    }
    return pmusim_fail(error, "'%s' is not one of: %s", text, valid.text);
}
