/* The command line: words of the form NAME=VALUE. Of two with one name, the later holds. */
#ifndef RUNTIME_ARGUMENTS_H
#define RUNTIME_ARGUMENTS_H

#include <stdint.h>

/* The value, which ends at the next space or at the end of the string; NULL if there is none. */
const char *argument_text(const char *name);

/* A value in decimal, or in hexadecimal after 0x. Anything else ends the guest. */
uint32_t argument_number(const char *name, uint32_t fallback);

/* A decimal value such as 2 or 0.01, times `unit` and rounded down; `unit` if there is none. */
uint32_t argument_scaled(const char *name, uint32_t unit);

#endif
