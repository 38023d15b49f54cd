/* Memory for the millions of small things of a profile, which are all freed together. A large one
 * uses huge pages, since looking things up is mostly waiting for the host's TLB. */
#ifndef TOOLS_ANALYSIS_REPORT_ARENA_H
#define TOOLS_ANALYSIS_REPORT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* It starts as {0}. */
struct arena {
    struct arena_chunk *latest;
    char *next;
    size_t room;
    bool is_large; /* it is worth huge pages; so it becomes after its first 16 MiB */
};

/* Zeroed, and aligned to 8 bytes. */
void *arena_allocate(struct arena *arena, size_t size);
void arena_free(struct arena *arena);

#endif
