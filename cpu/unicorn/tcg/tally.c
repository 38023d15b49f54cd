/* These are the rules of pmusim/follower.h, which cpu/core/following.h has in C. */
#include "cpu/unicorn/tcg/tally.h"

#define FOLLOWER(member) offsetof(struct pmusim_follower, member)
#define FRAME(member) offsetof(struct pmusim_frame, member)

static enum pmusim_flow flow_of(const struct observation *self, const struct edge *edge)
{
    return edge->is_untaken ? PMUSIM_FLOW_NONE : (enum pmusim_flow)self->block->followed.flow;
}

bool tally_is_inline(const struct observation *self, const struct edge *edge)
{
    return self->client->following->follower->row != NULL &&
           flow_of(self, edge) != PMUSIM_FLOW_TRAP_RETURN;
}

static TCGv_ptr load_pointer(TCGContext *tcg, TCGv_ptr base, intptr_t offset)
{
    TCGv_ptr pointer = tcg_temp_new_ptr(tcg);
    tcg_gen_ld_ptr(tcg, pointer, base, offset);
    return pointer;
}

static TCGv_i64 stack_pointer(TCGContext *tcg)
{
    TCGv_i64 value = tcg_temp_new_i64(tcg);
    tcg_gen_extu_tl_i64(tcg, value, tcg->FRONTEND_GLOBALS[FRONTEND_SP]);
    return value;
}

static TCGv_i64 minus(TCGContext *tcg, TCGv_i64 value, TCGv_i64 other)
{
    tcg_gen_sub_i64(tcg, value, value, other);
    return value;
}

static void emit_call(const struct observation *self, const struct edge *edge, TCGv_ptr follower,
                      TCGv_ptr top, TCGv_ptr row, intptr_t tally)
{
    TCGContext *tcg = self->tcg;
    tcg_gen_addi_ptr(tcg, top, top, sizeof(struct pmusim_frame));
    tcg_gen_st_ptr(tcg, top, follower, FOLLOWER(top));
    store(tcg, constant(tcg, self->block->followed.return_pc), top, FRAME(return_pc), 8);
    store(tcg, stack_pointer(tcg), top, FRAME(stack_pointer), 8);
    store(tcg, next_pc(self, edge), top, FRAME(target), 8);
    tcg_gen_st_ptr(tcg, row, top, FRAME(row));
    TCGv_i64 distance = tcg_temp_new_i64(tcg);
    TCGv_ptr callee = tcg_temp_new_ptr(tcg);
    tcg_gen_ld32s_i64(tcg, distance, row,
                      tally + (intptr_t)offsetof(struct pmusim_tally, callee_row));
    tcg_gen_trunc_i64_ptr(tcg, callee, distance);
    tcg_gen_add_ptr(tcg, callee, callee, row);
    tcg_gen_st_ptr(tcg, callee, follower, FOLLOWER(row));
}

static void emit_return(const struct observation *self, struct edge *edge, TCGv_ptr follower,
                        TCGv_ptr top)
{
    TCGContext *tcg = self->tcg;
    expect(tcg, &edge->follow, load(tcg, top, FRAME(return_pc), 8), TCG_COND_EQ,
           next_pc(self, edge));
    expect(tcg, &edge->follow,
           minus(tcg, stack_pointer(tcg), load(tcg, top, FRAME(stack_pointer), 8)), TCG_COND_LEU,
           constant(tcg, PMUSIM_RETURN_SLACK));
    tcg_gen_st_ptr(tcg, load_pointer(tcg, top, FRAME(row)), follower, FOLLOWER(row));
    tcg_gen_addi_ptr(tcg, top, top, -(intptr_t)sizeof(struct pmusim_frame));
    tcg_gen_st_ptr(tcg, top, follower, FOLLOWER(top));
}

void tally_emit(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    enum pmusim_flow flow = flow_of(self, edge);
    uint32_t number = self->block->followed.counts->edge + edge->is_untaken;
    intptr_t tally = (intptr_t)(number % PMUSIM_ROW_LENGTH * sizeof(struct pmusim_tally));
    TCGv_ptr follower = tcg_const_ptr(tcg, self->client->following->follower);
    TCGv_ptr row = load_pointer(tcg, follower, FOLLOWER(row));
    expect(tcg, &edge->follow,
           load(tcg, row, tally + (intptr_t)offsetof(struct pmusim_tally, edge), 4), TCG_COND_EQ,
           constant(tcg, number));

    TCGv_ptr top = flow != PMUSIM_FLOW_NONE ? load_pointer(tcg, follower, FOLLOWER(top)) : NULL;
    if (flow == PMUSIM_FLOW_CALL || flow == PMUSIM_FLOW_JUMP) {
        expect(tcg, &edge->follow,
               minus(tcg, load(tcg, top, FRAME(stack_pointer), 8), stack_pointer(tcg)), TCG_COND_EQ,
               load(tcg, row, tally + (intptr_t)offsetof(struct pmusim_tally, frame_size), 4));
    }
    if (flow == PMUSIM_FLOW_CALL) {
        emit_call(self, edge, follower, top, row, tally);
    } else if (flow == PMUSIM_FLOW_RETURN) {
        emit_return(self, edge, follower, top);
    }
    intptr_t runs = tally + (intptr_t)offsetof(struct pmusim_tally, runs);
    TCGv_i64 count = load(tcg, row, runs, 4);
    tcg_gen_addi_i64(tcg, count, count, 1);
    store(tcg, count, row, runs, 4);
}
