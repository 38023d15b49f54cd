/* Passes each distinct warning on once. */
#ifndef SIM_MACHINE_WARNINGS_H
#define SIM_MACHINE_WARNINGS_H

#include "pmusim/error.h"

#include <stdint.h>

/* Without a limit, a guest that scans an address range would cause a warning for each page. */
enum { MAX_WARNINGS = 100 };

struct warnings {
    struct pmusim_log destination;
    uint32_t count;
    char *texts[MAX_WARNINGS];
};

/* A pmusim_log's callback; `context` is a struct warnings. */
void warnings_add(void *context, enum pmusim_warning kind, const char *text);
void warnings_clear(struct warnings *warnings);

#endif
