/* Compares the results of random guests with QEMU's.
 *
 * QEMU is slow to start, so many guests go one after another into one file, which is a chain. Such
 * a guest does only what the architecture defines: it has no counters, timers or unflushed changes.
 * It prints a line with a hash of its registers, data and exceptions, and jumps to the next. */
#ifndef TOOLS_DEV_RANDOM_CHAIN_H
#define TOOLS_DEV_RANDOM_CHAIN_H

#include "tools/dev/random/backend.h"

enum { CHAIN_MOST_GUESTS = 1000 };

struct chain {
    const struct target *target;
    uint64_t seed; /* of the first guest */
    uint32_t count;
    uint32_t length;
    const char *path; /* where the file is to stay, or NULL */
};

/* Prints each guest that differs, and adds it to `failures`. */
bool chain_compare(const struct chain *chain, uint64_t *failures, struct pmusim_error *error);

#endif
