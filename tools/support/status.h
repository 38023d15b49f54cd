/* Exit statuses. */
#ifndef TOOLS_SUPPORT_STATUS_H
#define TOOLS_SUPPORT_STATUS_H

#include <stdint.h>

enum {
    STATUS_CHECK_FAILED = 123,
    STATUS_LIMIT = 124,
    STATUS_BAD_INPUT = 125, /* bad usage, or a file that cannot be read or written */
    STATUS_CRASH = 126,
    STATUS_SIGNAL = 128, /* plus the signal's number */
};

/* A status has 8 bits, and a failure must not look like a success. */
static inline int status_of_exit_code(uint32_t code)
{
    return (uint8_t)code == 0 && code != 0 ? 1 : (uint8_t)code;
}

#endif
