/* Traces every taken branch, interrupt and exception into memory, with the Branch Trace Store. */
#ifndef PROFILERS_X86_BTS_H
#define PROFILERS_X86_BTS_H

#include "claims/pmusim-claims.h"
#include "runtime/counter.h"

#include <stddef.h>

enum {
    BTS_MAX_RECORD_SIZE = 24,

    /* Records that are kept free for the way into the handler that drains the buffer. */
    BTS_RESERVE = 32,
};

struct bts_config {
    uint64_t *buffer;
    size_t size;                /* in bytes */
    enum counter_levels levels; /* only a Core 2 can leave one out */

    /* If NULL, the buffer is a ring that keeps the latest records. Otherwise this is called
     * whenever the buffer is nearly full, from an NMI and with tracing off, and once more by
     * bts_stop. The buffer is emptied after each call. */
    void (*on_records)(void *context);
    void *context;
};

/* Returns NULL, or why tracing cannot start. */
const char *bts_start(const struct bts_config *config);
void bts_stop(void);

/* The records in the buffer, oldest first. For use while tracing is off. */
uint32_t bts_count(void);
struct pmusim_branch_record bts_record(uint32_t index);

#endif
