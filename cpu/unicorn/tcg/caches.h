/* Emits the test that a block has changed nothing in the cache and TLB models. See models.h. */
#ifndef CPU_UNICORN_TCG_CACHES_H
#define CPU_UNICORN_TCG_CACHES_H

#include "cpu/unicorn/tcg/edge.h"

#define caches_emit_edge PER_TARGET(caches_emit_edge)
#define caches_emit_call PER_TARGET(caches_emit_call)

void caches_emit_edge(const struct observation *self, struct edge *edge);

/* Emits the call that models the whole block in C, or only its accesses if it `has_fetched`. */
void caches_emit_call(const struct observation *self, bool has_fetched);

#endif
