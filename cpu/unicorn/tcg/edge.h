/* An edge is a way out of a block. The code on it tests for a common case inline, and takes a
 * detour through the cold code for any other. This file has the shorthand for emitting such code.
 */
#ifndef CPU_UNICORN_TCG_EDGE_H
#define CPU_UNICORN_TCG_EDGE_H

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

static inline TCGv_i64 constant(TCGContext *tcg, uint64_t value)
{
    return tcg_const_i64(tcg, (int64_t)value);
}

static inline TCGv_i64 load(TCGContext *tcg, TCGv_ptr base, intptr_t offset, uint32_t size)
{
    TCGv_i64 value = tcg_temp_new_i64(tcg);
    (size == 4 ? tcg_gen_ld32u_i64 : tcg_gen_ld_i64)(tcg, value, base, offset);
    return value;
}

/* A member of a struct at `base`. */
#define LOAD(base, type, member) \
    load(tcg, base, offsetof(struct type, member), sizeof((struct type *)NULL)->member)

static inline void store(TCGContext *tcg, TCGv_i64 value, TCGv_ptr base, intptr_t offset,
                         uint32_t size)
{
    (size == 4 ? tcg_gen_st32_i64 : tcg_gen_st_i64)(tcg, value, base, offset);
}

static inline void add_to(TCGContext *tcg, TCGv_ptr base, intptr_t offset, TCGv_i64 amount)
{
    TCGv_i64 value = load(tcg, base, offset, 8);
    tcg_gen_add_i64(tcg, value, value, amount);
    store(tcg, value, base, offset, 8);
}

static inline void call(TCGContext *tcg, void *function, TCGv_i64 first, TCGv_i64 second,
                        TCGv_i64 third)
{
    TCGTemp *arguments[] = {tcgv_i64_temp(tcg, first), tcgv_i64_temp(tcg, second),
                            tcgv_i64_temp(tcg, third)};
    tcg_gen_callN(tcg, function, NULL, 3, arguments);
    tcg_temp_free_i64(tcg, first);
    tcg_temp_free_i64(tcg, second);
    tcg_temp_free_i64(tcg, third);
}

/* Takes the detour unless the comparison holds. It frees both operands. */
static inline void expect(TCGContext *tcg, struct detour *detour, TCGv_i64 value,
                          TCGCond comparison, TCGv_i64 other)
{
    if (detour->start == NULL) {
        detour->start = gen_new_label(tcg);
    }
    tcg_gen_brcond_i64(tcg, tcg_invert_cond(comparison), value, other, detour->start);
    tcg_temp_free_i64(tcg, value);
    tcg_temp_free_i64(tcg, other);
}

static inline TCGv_i64 plus(TCGContext *tcg, TCGv_i64 value, uint64_t amount)
{
    TCGv_i64 sum = tcg_temp_new_i64(tcg);
    tcg_gen_addi_i64(tcg, sum, value, (int64_t)amount);
    return sum;
}

/* The PC that the edge leads to. */
static inline TCGv_i64 next_pc(const struct observation *self, const struct edge *edge)
{
    TCGv_i64 pc = constant(self->tcg, edge->pc);
    if (edge->is_indirect) {
        frontend_gen_get_ip(self->tcg, pc);
        tcg_gen_addi_i64(self->tcg, pc, pc, (int64_t)self->block->key.segment);
    }
    return pc;
}

#endif
