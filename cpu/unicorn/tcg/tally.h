/* The generated code that counts the run of a block in its follower's tally. */
#ifndef CPU_UNICORN_TCG_TALLY_H
#define CPU_UNICORN_TCG_TALLY_H

#include "cpu/unicorn/tcg/edge.h"

#define tally_is_inline PER_TARGET(tally_is_inline)
#define tally_emit PER_TARGET(tally_emit)

bool tally_is_inline(const struct observation *self, const struct edge *edge);

/* It takes the edge's `follow` detour before it has changed anything. */
void tally_emit(const struct observation *self, struct edge *edge);

#endif
