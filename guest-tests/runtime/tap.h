/* Checks, reported in the Test Anything Protocol. Each returns whether it passed. */
#ifndef RUNTIME_TAP_H
#define RUNTIME_TAP_H

#include "runtime/print.h"

#include <stdbool.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

PRINTF_LIKE(2, 3) bool tap_check(bool passed, const char *name, ...);
PRINTF_LIKE(3, 4) bool tap_equal(int64_t found, int64_t expected, const char *name, ...);
PRINTF_LIKE(4, 5)
bool tap_between(int64_t found, int64_t least, int64_t most, const char *name, ...);
PRINTF_LIKE(1, 2) void tap_note(const char *format, ...);

/* Values may be of any integer type. */
#define tap_equal(found, expected, ...) \
    tap_equal((int64_t)(found), (int64_t)(expected), __VA_ARGS__)
#define tap_between(found, least, most, ...) \
    tap_between((int64_t)(found), (int64_t)(least), (int64_t)(most), __VA_ARGS__)

/* Prints the plan, and returns the exit status: 1 if a check failed or if none was made. */
int tap_finish(void);

#endif
