/* The code that one process has mapped, by address. */
#ifndef TOOLS_ANALYSIS_REPORT_LINUX_MAPPINGS_H
#define TOOLS_ANALYSIS_REPORT_LINUX_MAPPINGS_H

#include "tools/analysis/report/code.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    struct place place; /* for the vDSO, its code is NULL until it has been read */
    uint64_t header;    /* where the start of its file would be */
};

/* It starts as {0}. */
struct mappings {
    struct mapping *all; /* in order, and without overlaps */
    size_t count;
};

/* As in the kernel, a new mapping takes the place of whatever it overlaps. */
void mappings_remove(struct mappings *mappings, uint64_t start, uint64_t end);
void mappings_add(struct mappings *mappings, struct mapping mapping);

struct mapping *mappings_at(const struct mappings *mappings, uint64_t address); /* or NULL */

struct mappings mappings_copy(const struct mappings *mappings);
void mappings_clear(struct mappings *mappings);

#endif
