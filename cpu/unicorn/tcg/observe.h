/* The ops with which a block feeds the timing models, the follower and the reporter. They test for
 * the common case inline, and leave every other to the client's `follow`. */
#ifndef CPU_UNICORN_TCG_OBSERVE_H
#define CPU_UNICORN_TCG_OBSERVE_H

#include "cpu/unicorn/tcg/edge.h"

#define observe_emit_access PER_TARGET(observe_emit_access)
#define observe_emit_condition PER_TARGET(observe_emit_condition)
#define observe_emit_edge PER_TARGET(observe_emit_edge)
#define observe_emit_uncommon PER_TARGET(observe_emit_uncommon)

/* In both functions, `index` is the instruction's position in its block. */
void observe_emit_access(const struct observation *self, uint32_t index, TCGv address,
                         uint32_t size, bool is_store);
void observe_emit_condition(const struct observation *self, uint32_t index, bool holds);

/* observe_emit_edge emits the inline tests. The caller must later call observe_emit_uncommon for
 * the same edge, in the cold code, to emit the detours that those tests jump to. */
void observe_emit_edge(const struct observation *self, struct edge *edge);
void observe_emit_uncommon(const struct observation *self, struct edge *edge);

#endif
