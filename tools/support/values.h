/* The values of options. An error says what a valid one is. */
#ifndef TOOLS_SUPPORT_VALUES_H
#define TOOLS_SUPPORT_VALUES_H

#include "pmusim/error.h"

#include <stddef.h>
#include <stdint.h>

/* Decimal, or hexadecimal after 0x. */
bool parse_number(const char *text, uint64_t *number, struct pmusim_error *error);

/* "N" or "A..B". */
bool parse_range(const char *text, uint32_t *least, uint32_t *most, struct pmusim_error *error);

/* "512K", "64M", "2G". A bare number is MiB, as in QEMU, unless it is 1048576 or more. */
bool parse_memory_size(const char *text, uint64_t *bytes, struct pmusim_error *error);

/* One of `choices`, which ends with NULL. */
bool parse_choice(const char *text, const char *const *choices, size_t *index,
                  struct pmusim_error *error);

#endif
