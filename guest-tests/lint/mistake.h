/* The drivers here are right, unless the command line says mistake=NAME. */
#ifndef LINT_MISTAKE_H
#define LINT_MISTAKE_H

#include "runtime/arguments.h"

#include <stdbool.h>

enum { PERIOD = 997, TURNS = 20000 };

static inline bool is_asked(const char *name)
{
    const char *text = argument_text("mistake");
    for (; text != 0 && *name != '\0' && *text == *name; text++) {
        name++;
    }
    return text != 0 && *name == '\0' && (*text == '\0' || *text == ' ');
}

static inline void work(void)
{
    for (volatile uint32_t turn = 0; turn < TURNS; turn++) {
    }
}

#endif
