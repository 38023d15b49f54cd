/* The ops with which a block feeds the timing models, the follower and the reporter. They test for
 * the common case inline, and leave every other to the client's `follow`. */
#ifndef CPU_UNICORN_TCG_OBSERVE_H
#define CPU_UNICORN_TCG_OBSERVE_H

#include "cpu/unicorn/tcg/frontend.h"

/* The offset from env of a member of struct target_state. */
#define STATE(member)                                                              \
    ((intptr_t)offsetof(ArchCPU, neg.runtime) - (intptr_t)offsetof(ArchCPU, env) + \
     (intptr_t)offsetof(struct target_state, member))

/* The same for struct target_tables. */
#define TABLE(member)                                                                     \
    ((intptr_t)offsetof(ArchCPU, neg.runtime_tables) - (intptr_t)offsetof(ArchCPU, env) + \
     (intptr_t)offsetof(struct target_tables, member))

/* Code for an uncommon case, which is emitted with the cold code. */
struct detour {
    TCGLabel *start; /* NULL if nothing leads to it */
};

/* A way out of a block. */
struct edge {
    bool is_indirect; /* the PC has been set; otherwise it is to be `pc` */
    bool is_untaken;
    uint64_t pc;
    struct detour fetch;
    struct detour access;
    struct detour training;
    struct detour replacement;
    struct detour follow;
    TCGLabel *modelled; /* where the first two come back to */
    TCGLabel *resume;   /* and the others */
};

struct observation {
    TCGContext *tcg;
    const struct target_client *client;
    struct block *block;
};

#define observe_emit_access PER_TARGET(observe_emit_access)
#define observe_emit_condition PER_TARGET(observe_emit_condition)
#define observe_emit_edge PER_TARGET(observe_emit_edge)
#define observe_emit_uncommon PER_TARGET(observe_emit_uncommon)

/* `index` is the instruction's. */
void observe_emit_access(const struct observation *self, uint32_t index, TCGv address,
                         uint32_t size, bool is_store);
void observe_emit_condition(const struct observation *self, uint32_t index, bool holds);

/* The first has to be followed by the second, in the cold code. */
void observe_emit_edge(const struct observation *self, struct edge *edge);
void observe_emit_uncommon(const struct observation *self, struct edge *edge);

#endif
