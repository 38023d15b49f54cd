/* What an interrupt controller tells of itself, for lint, traces and debuggers. */
#ifndef SIM_DEVICES_CONTROLLER_H
#define SIM_DEVICES_CONTROLLER_H

#include "pmusim/chain.h"

/* A register, or a row of like ones. */
struct controller_register {
    const char *name; /* NULL ends a table */
    uint32_t offset;
    uint32_t count;  /* 0 acts as 1 */
    uint32_t stride; /* 0 acts as 4 in memory, and as 1 among system registers */
};

#endif
