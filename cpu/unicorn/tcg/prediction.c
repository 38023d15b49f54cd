#include "cpu/unicorn/tcg/prediction.h"

#include "cpu/timing/predictor.h"

static TCGv_i64 emit_direction(const struct observation *self, TCGv_ptr entry, bool is_taken)
{
    TCGContext *tcg = self->tcg;
    uint32_t history_bits = self->client->timing->config.predictor.history_bits;
    TCGv_i64 shift = LOAD(entry, predictor_entry, history);
    tcg_gen_add_i64(tcg, shift, shift, shift);
    TCGv_i64 value = plus(tcg, shift, is_taken);
    tcg_gen_andi_i64(tcg, value, value, (1 << history_bits) - 1);
    store(tcg, value, entry, offsetof(struct predictor_entry, history), 8);

    /* The counter's distance from its strongest value for this direction. */
    TCGv_i64 counters = LOAD(entry, predictor_entry, counters);
    TCGv_i64 distance = tcg_temp_new_i64(tcg);
    tcg_gen_shr_i64(tcg, distance, counters, shift);
    tcg_gen_xori_i64(tcg, distance, distance, is_taken ? -1 : 0);
    tcg_gen_andi_i64(tcg, distance, distance, STRONGLY_TAKEN);
    tcg_gen_setcondi_i64(tcg, TCG_COND_NE, value, distance, 0);
    tcg_gen_shl_i64(tcg, value, value, shift);
    (is_taken ? tcg_gen_add_i64 : tcg_gen_sub_i64)(tcg, counters, counters, value);
    store(tcg, counters, entry, offsetof(struct predictor_entry, counters), 8);
    tcg_gen_shri_i64(tcg, distance, distance, 1);
    return distance;
}

/* Pushes a call's return address, or pops one. */
static TCGv_i64 emit_return_stack(const struct observation *self, const struct edge *edge,
                                  bool is_call)
{
    TCGContext *tcg = self->tcg;
    const struct timing *timing = self->client->timing;
    const struct instruction *branch = self->block->branch;
    TCGv_ptr state = tcg_const_ptr(tcg, timing->state);
    TCGv_i64 top = plus(tcg, LOAD(state, timing_state, return_top), is_call);
    TCGv_ptr slot = tcg_temp_new_ptr(tcg);
    store(tcg, plus(tcg, top, is_call ? 0 : UINT64_MAX), state,
          offsetof(struct timing_state, return_top), 8);
    tcg_gen_andi_i64(tcg, top, top, timing->config.predictor.return_entries - 1);
    tcg_gen_shli_i64(tcg, top, top, 3);
    tcg_gen_trunc_i64_ptr(tcg, slot, top);
    tcg_gen_add_ptr(tcg, slot, slot, state);
    if (is_call) {
        store(tcg, constant(tcg, block_pc_of(self->block, branch) + branch_span(branch)), slot,
              offsetof(struct timing_state, returns), 8);
        return NULL;
    }
    tcg_gen_setcond_i64(tcg, TCG_COND_NE, top, LOAD(slot, timing_state, returns[0]),
                        next_pc(self, edge));
    return top;
}

static uint32_t kind_of(const struct observation *self)
{
    return self->block->branch->branch_kind & ~(uint32_t)BRANCH_HINTED_TAKEN;
}

bool prediction_is_inline(const struct observation *self)
{
    const struct timing *timing = self->client->timing;
    return predictor_is_plain(timing) && timing->config.predictor.entries != 0 &&
           timing->config.predictor.return_entries != 0 &&
           (!(kind_of(self) & BRANCH_CONDITIONAL) || kind_of(self) == BRANCH_CONDITIONAL);
}

static TCGv_ptr entry_of(const struct observation *self)
{
    uint64_t pc = block_pc_of(self->block, self->block->branch);
    return tcg_const_ptr(self->tcg, predictor_place(self->client->timing, pc));
}

static TCGv_i64 tag_of(const struct observation *self)
{
    return constant(self->tcg, block_pc_of(self->block, self->block->branch) + 1);
}

/* Gives the branch the entry that another has had, and predicts it by its hint. */
static TCGv_i64 emit_replacement(const struct observation *self, const struct edge *edge,
                                 TCGv_ptr entry)
{
    TCGContext *tcg = self->tcg;
    bool is_taken = !edge->is_untaken;
    bool is_hinted = (self->block->branch->branch_kind & BRANCH_HINTED_TAKEN) != 0;
    bool has_history = self->client->timing->config.predictor.history_bits != 0;
    store(tcg, tag_of(self), entry, offsetof(struct predictor_entry, pc), 8);
    store(tcg, next_pc(self, edge), entry, offsetof(struct predictor_entry, target), 8);
    store(tcg, constant(tcg, is_taken ? ALL_WEAKLY_TAKEN : ALL_WEAKLY_NOT_TAKEN), entry,
          offsetof(struct predictor_entry, counters), 8);
    store(tcg, constant(tcg, is_taken && has_history), entry,
          offsetof(struct predictor_entry, history), 8);
    return constant(tcg, kind_of(self) != BRANCH_CONDITIONAL || is_taken != is_hinted);
}

static TCGv_i64 emit_target(const struct observation *self, const struct edge *edge, TCGv_ptr entry)
{
    TCGContext *tcg = self->tcg;
    TCGv_i64 target = next_pc(self, edge);
    TCGv_i64 is_wrong = LOAD(entry, predictor_entry, target);
    tcg_gen_setcond_i64(tcg, TCG_COND_NE, is_wrong, is_wrong, target);
    store(tcg, target, entry, offsetof(struct predictor_entry, target), 8);
    return is_wrong;
}

TCGv_i64 prediction_emit(const struct observation *self, struct edge *edge, struct detour *lost)
{
    TCGContext *tcg = self->tcg;
    uint32_t kind = kind_of(self);
    TCGv_ptr entry = entry_of(self);
    TCGv_i64 is_wrong = NULL;
    if (kind & (BRANCH_CONDITIONAL | BRANCH_INDIRECT)) {
        expect(tcg, &edge->follow, load(tcg, tcg->cpu_env, TABLE(mistakes), 8), TCG_COND_GE,
               constant(tcg, 0));
        if (kind & BRANCH_RETURN) {
            is_wrong = emit_return_stack(self, edge, false);
        } else if (lost == NULL) {
            is_wrong = emit_replacement(self, edge, entry);
        } else {
            expect(tcg, lost, LOAD(entry, predictor_entry, pc), TCG_COND_EQ, tag_of(self));
            is_wrong = kind == BRANCH_CONDITIONAL ? emit_direction(self, entry, !edge->is_untaken)
                                                  : emit_target(self, edge, entry);
        }
        TCGv_i64 amount = constant(tcg, mistake_of(kind, !edge->is_untaken));
        tcg_gen_mul_i64(tcg, amount, amount, is_wrong);
        add_to(tcg, tcg->cpu_env, TABLE(mistakes), amount);
    }
    if (kind & BRANCH_CALL) {
        emit_return_stack(self, edge, true);
    }
    return is_wrong;
}

void prediction_expect_steady(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    uint32_t history_bits = self->client->timing->config.predictor.history_bits;
    uint32_t history = edge->is_untaken ? 0 : (1U << history_bits) - 1;
    TCGv_ptr entry = entry_of(self);
    expect(tcg, &edge->replacement, LOAD(entry, predictor_entry, pc), TCG_COND_EQ, tag_of(self));
    expect(tcg, &edge->training, LOAD(entry, predictor_entry, history), TCG_COND_EQ,
           constant(tcg, history));
    TCGv_i64 counter = LOAD(entry, predictor_entry, counters);
    tcg_gen_extract_i64(tcg, counter, counter, 2 * history, 2);
    expect(tcg, &edge->training, counter, TCG_COND_EQ,
           constant(tcg, edge->is_untaken ? 0 : STRONGLY_TAKEN));
}
