#include "cpu/unicorn/tcg/observe.h"

#include "cpu/timing/predictor.h"

static TCGv_i64 constant(TCGContext *tcg, uint64_t value)
{
    return tcg_const_i64(tcg, (int64_t)value);
}

static TCGv_i64 load(TCGContext *tcg, TCGv_ptr base, size_t offset)
{
    TCGv_i64 value = tcg_temp_new_i64(tcg);
    tcg_gen_ld_i64(tcg, value, base, (intptr_t)offset);
    return value;
}

static void add_to(TCGContext *tcg, TCGv_ptr base, size_t offset, int64_t amount)
{
    TCGv_i64 value = load(tcg, base, offset);
    tcg_gen_addi_i64(tcg, value, value, amount);
    tcg_gen_st_i64(tcg, value, base, (intptr_t)offset);
}

static void call(TCGContext *tcg, void *function, TCGv_i64 first, TCGv_i64 second, TCGv_i64 third)
{
    TCGTemp *arguments[] = {tcgv_i64_temp(tcg, first), tcgv_i64_temp(tcg, second),
                            tcgv_i64_temp(tcg, third)};
    tcg_gen_callN(tcg, function, NULL, 3, arguments);
    tcg_temp_free_i64(tcg, first);
    tcg_temp_free_i64(tcg, second);
    tcg_temp_free_i64(tcg, third);
}

/* The log. Its end moves only when a block has run, so each word has a fixed offset. */

static void log_word(TCGContext *tcg, uint32_t index, TCGv_i64 word)
{
    TCGv_ptr end = tcg_temp_new_ptr(tcg);
    tcg_gen_ld_ptr(tcg, end, tcg->cpu_env, STATE(log));
    tcg_gen_st_i64(tcg, word, end, index * (intptr_t)sizeof(uint64_t));
    tcg_temp_free_ptr(tcg, end);
    tcg_temp_free_i64(tcg, word);
}

static void add_site(struct block *block, struct access_site site)
{
    if (block->site_count < MAX_BLOCK_SITES) {
        block->sites[block->site_count] = site;
    }
    block->site_count++;
}

void observe_emit_access(const struct observation *self, uint32_t index, TCGv address,
                         uint32_t size, bool is_store)
{
    add_site(self->block, (struct access_site){(uint8_t)index, (uint8_t)size, is_store});
    if (self->block->key.mode & MODE_LOGS_ACCESSES) {
        TCGv_i64 word = tcg_temp_new_i64(self->tcg);
        tcg_gen_extu_tl_i64(self->tcg, word, address);
        log_word(self->tcg, self->block->site_count, word);
    }
}

void observe_emit_condition(const struct observation *self, uint32_t index, bool holds)
{
    struct block *block = self->block;
    if (block->key.mode & MODE_LOGS_ACCESSES) {
        if (!holds) {
            add_site(block, (struct access_site){.instruction = (uint8_t)index});
        }
        log_word(self->tcg, block->site_count, constant(self->tcg, holds));
    }
    if ((block->key.mode & MODE_FOLLOWED) && holds) {
        call(self->tcg, self->client->follow_condition, constant(self->tcg, (uintptr_t)block),
             constant(self->tcg, (uintptr_t)&block->instructions[index]), constant(self->tcg, 0));
    }
}

/* Edges. */

static TCGv_i64 next_pc(const struct observation *self, const struct edge *edge)
{
    TCGv_i64 pc = constant(self->tcg, edge->pc);
    if (edge->is_indirect) {
        frontend_gen_get_ip(self->tcg, pc);
        tcg_gen_addi_i64(self->tcg, pc, pc, (int64_t)self->block->key.segment);
    }
    return pc;
}

static void call_follow(const struct observation *self, const struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    if (self->block->key.mode & (MODE_FOLLOWED | MODE_WITNESSED)) {
        tcg_gen_st_tl(tcg, tcg->FRONTEND_GLOBALS[FRONTEND_SP], tcg->cpu_env,
                      FRONTEND_PIN(FRONTEND_SP));
    }
    call(self->tcg, self->client->follow, constant(self->tcg, (uintptr_t)self->block),
         next_pc(self, edge), constant(self->tcg, edge->is_untaken));
}

/* Nothing may have been changed before the last of these. */
static void expect(TCGContext *tcg, struct edge *edge, TCGv_i64 value, TCGv_i64 expected)
{
    if (edge->uncommon == NULL) {
        edge->uncommon = gen_new_label(tcg);
        edge->resume = gen_new_label(tcg);
    }
    tcg_gen_brcond_i64(tcg, TCG_COND_NE, value, expected, edge->uncommon);
}

/* The common case is a run on the same chain of calls as the last. */
static void emit_run(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    TCGv_ptr stretch = tcg_const_ptr(tcg, self->block->passage.stretch);
    TCGv_ptr follower = tcg_const_ptr(tcg, self->client->passages->follower);
    expect(tcg, edge, load(tcg, stretch, offsetof(struct pmusim_stretch, path)),
           load(tcg, follower, offsetof(struct pmusim_follower, path)));
    add_to(tcg, stretch, offsetof(struct pmusim_stretch, runs), 1);
    if (edge->is_untaken) {
        add_to(tcg, stretch, offsetof(struct pmusim_stretch, untaken), 1);
    }
}

/* The common case is a counter that is saturated towards this outcome. */
static void emit_direction(const struct observation *self, struct edge *edge, TCGv_ptr entry)
{
    TCGContext *tcg = self->tcg;
    uint32_t history_bits = self->client->timing->config.predictor.history_bits;
    TCGv_i64 history = load(tcg, entry, offsetof(struct predictor_entry, history));
    TCGv_i64 counter = load(tcg, entry, offsetof(struct predictor_entry, counters));
    tcg_gen_add_i64(tcg, history, history, history);
    tcg_gen_shr_i64(tcg, counter, counter, history);
    tcg_gen_andi_i64(tcg, counter, counter, STRONGLY_TAKEN);
    expect(tcg, edge, counter, constant(tcg, edge->is_untaken ? 0 : STRONGLY_TAKEN));
    tcg_gen_addi_i64(tcg, history, history, !edge->is_untaken);
    tcg_gen_andi_i64(tcg, history, history, (1 << history_bits) - 1);
    tcg_gen_st_i64(tcg, history, entry, offsetof(struct predictor_entry, history));
}

/* Pushes a call's return address, or pops one that is expected to be right. */
static void emit_return_stack(const struct observation *self, struct edge *edge, bool is_call)
{
    TCGContext *tcg = self->tcg;
    const struct timing *timing = self->client->timing;
    const struct instruction *branch = self->block->branch;
    TCGv_ptr state = tcg_const_ptr(tcg, timing->state);
    TCGv_i64 top = load(tcg, state, offsetof(struct timing_state, return_top));
    TCGv_i64 offset = tcg_temp_new_i64(tcg);
    TCGv_ptr slot = tcg_temp_new_ptr(tcg);
    tcg_gen_addi_i64(tcg, top, top, is_call);
    tcg_gen_andi_i64(tcg, offset, top, timing->config.predictor.return_entries - 1);
    tcg_gen_shli_i64(tcg, offset, offset, 3);
    tcg_gen_trunc_i64_ptr(tcg, slot, offset);
    tcg_gen_add_ptr(tcg, slot, slot, state);
    if (is_call) {
        tcg_gen_st_i64(tcg, constant(tcg, block_pc_of(self->block, branch) + branch_span(branch)),
                       slot, offsetof(struct timing_state, returns));
    } else {
        expect(tcg, edge, load(tcg, slot, offsetof(struct timing_state, returns)),
               next_pc(self, edge));
        tcg_gen_subi_i64(tcg, top, top, 1);
    }
    tcg_gen_st_i64(tcg, top, state, offsetof(struct timing_state, return_top));
}

/* Returns false if the branch has no common case. */
static bool emit_prediction(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    const struct timing *timing = self->client->timing;
    const struct instruction *branch = self->block->branch;
    uint32_t kind = branch->branch_kind & ~(uint32_t)BRANCH_HINTED_TAKEN;
    uint64_t pc = block_pc_of(self->block, branch);
    if (!predictor_is_plain(timing) || timing->config.predictor.entries == 0 ||
        timing->config.predictor.return_entries == 0 ||
        ((kind & BRANCH_CONDITIONAL) && kind != BRANCH_CONDITIONAL)) {
        return false;
    }
    if ((kind & (BRANCH_CONDITIONAL | BRANCH_INDIRECT)) && !(kind & BRANCH_RETURN)) {
        TCGv_ptr entry = tcg_const_ptr(tcg, predictor_place(timing, pc));
        expect(tcg, edge, load(tcg, entry, offsetof(struct predictor_entry, pc)),
               constant(tcg, pc + 1));
        if (kind == BRANCH_CONDITIONAL) {
            emit_direction(self, edge, entry);
        } else {
            expect(tcg, edge, load(tcg, entry, offsetof(struct predictor_entry, target)),
                   next_pc(self, edge));
        }
    }
    if (kind & (BRANCH_CALL | BRANCH_RETURN)) {
        emit_return_stack(self, edge, (kind & BRANCH_CALL) != 0);
    }
    return true;
}

void observe_emit_edge(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    const struct block *block = self->block;
    uint32_t mode = block->key.mode & ~(uint32_t)MODE_LOGS_ACCESSES;
    if (block->key.mode & MODE_LOGS_ACCESSES) {
        log_word(tcg, 0, constant(tcg, (uintptr_t)block));
        add_to(tcg, tcg->cpu_env, (size_t)STATE(log),
               (block->site_count + 1) * (int64_t)sizeof(uint64_t));
    }
    if (block->branch == NULL) {
        mode &= MODE_FOLLOWED | MODE_WITNESSED;
    } else if (edge->is_untaken) {
        mode &= ~(uint32_t)MODE_REPORTS_BRANCHES;
    }

    if (mode == MODE_FOLLOWED && (block->passage.flow == PMUSIM_FLOW_NONE || edge->is_untaken)) {
        emit_run(self, edge);
    } else if (mode != 0 && (mode != MODE_PREDICTS || !emit_prediction(self, edge))) {
        call_follow(self, edge);
    }
    if (edge->uncommon != NULL) {
        gen_set_label(tcg, edge->resume);
    }
}

void observe_emit_uncommon(const struct observation *self, const struct edge *edge)
{
    gen_set_label(self->tcg, edge->uncommon);
    call_follow(self, edge);
    tcg_gen_br(self->tcg, edge->resume);
}
