/* Call arcs with counts, from code that was compiled with -pg. */
#ifndef PROFILERS_ARCS_H
#define PROFILERS_ARCS_H

#include <stdint.h>

struct arc {
    uintptr_t from; /* the return address in the caller */
    uintptr_t to;   /* the address in the callee that mcount returns to */
    uint64_t count; /* 0 in a slot that is free */
};

/* Empties `arcs`, and counts calls into it as a hash table. `capacity` must not be 0. */
void arcs_start(struct arc *arcs, uint32_t capacity);

/* Returns how many calls went uncounted, because the table was full or because they came from a
 * handler that had interrupted mcount. */
uint64_t arcs_stop(void);

/* What compiled code calls, and what that passes each call on to. */
void mcount(void);
void arcs_record(uintptr_t from, uintptr_t to);

#endif
