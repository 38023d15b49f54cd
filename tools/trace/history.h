/* Tells what a machine does, as records. The recorder writes them, and a replay compares them. */
#ifndef TOOLS_TRACE_HISTORY_H
#define TOOLS_TRACE_HISTORY_H

#include "pmusim/pmusim.h"
#include "tools/trace/format.h"

/* A console can be asked several times in one cycle. This counts the times that it had nothing. */
struct refusals {
    uint64_t time;
    uint64_t count;
};

static inline uint64_t *refusals_at(struct refusals *refusals, uint64_t time)
{
    *refusals = (struct refusals){time, refusals->time == time ? refusals->count : 0};
    return &refusals->count;
}

/* Make it the first member of what the two callbacks need. */
struct history {
    struct pmusim *machine;
    void (*take)(struct history *history, const struct trace_record *record);
    uint64_t (*alarm)(void *history); /* as an observer's */
    uint64_t register_count;          /* a checkpoint hashes only the first so many */
    struct refusals refusals;
    uint64_t hashed_pages; /* by the latest record that has memory */
};

bool history_attach(struct history *history, struct pmusim_error *error);

/* Call these between two steps. Hashing memory takes time for each page in use. */
struct trace_record history_checkpoint(struct history *history, bool with_memory);
struct trace_record history_end(struct history *history, const struct pmusim_result *result);

#endif
