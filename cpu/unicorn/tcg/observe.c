#include "cpu/unicorn/tcg/observe.h"

#include "cpu/timing/predictor.h"

static TCGv_i64 constant(TCGContext *tcg, uint64_t value)
{
    return tcg_const_i64(tcg, (int64_t)value);
}

static TCGv_i64 load(TCGContext *tcg, TCGv_ptr base, intptr_t offset, uint32_t size)
{
    TCGv_i64 value = tcg_temp_new_i64(tcg);
    (size == 4 ? tcg_gen_ld32u_i64 : tcg_gen_ld_i64)(tcg, value, base, offset);
    return value;
}

/* A member of a struct at `base`. */
#define LOAD(base, type, member) \
    load(tcg, base, offsetof(struct type, member), sizeof((struct type *)NULL)->member)

static void store(TCGContext *tcg, TCGv_i64 value, TCGv_ptr base, intptr_t offset, uint32_t size)
{
    (size == 4 ? tcg_gen_st32_i64 : tcg_gen_st_i64)(tcg, value, base, offset);
}

static void add_to(TCGContext *tcg, TCGv_ptr base, intptr_t offset, TCGv_i64 amount)
{
    TCGv_i64 value = load(tcg, base, offset, 8);
    tcg_gen_add_i64(tcg, value, value, amount);
    store(tcg, value, base, offset, 8);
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

/* Takes the detour unless the comparison holds. It frees both operands. */
static void expect(TCGContext *tcg, struct detour *detour, TCGv_i64 value, TCGCond comparison,
                   TCGv_i64 other)
{
    if (detour->start == NULL) {
        detour->start = gen_new_label(tcg);
    }
    tcg_gen_brcond_i64(tcg, tcg_invert_cond(comparison), value, other, detour->start);
    tcg_temp_free_i64(tcg, value);
    tcg_temp_free_i64(tcg, other);
}

static TCGv_i64 plus(TCGContext *tcg, TCGv_i64 value, uint64_t amount)
{
    TCGv_i64 sum = tcg_temp_new_i64(tcg);
    tcg_gen_addi_i64(tcg, sum, value, (int64_t)amount);
    return sum;
}

/* Access sites. */

static void note_site(const struct observation *self, uint32_t site, TCGv_i64 word)
{
    if (site < MAX_BLOCK_SITES) {
        store(self->tcg, word, self->tcg->cpu_env, TABLE(site_words) + 8 * (intptr_t)site, 8);
    }
    tcg_temp_free_i64(self->tcg, word);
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
    if (self->block->key.mode & MODE_MODELS_MEMORY) {
        TCGv_i64 word = tcg_temp_new_i64(self->tcg);
        tcg_gen_extu_tl_i64(self->tcg, word, address);
        note_site(self, self->block->site_count - 1, word);
    }
}

void observe_emit_condition(const struct observation *self, uint32_t index, bool holds)
{
    struct block *block = self->block;
    if (block->key.mode & MODE_MODELS_MEMORY) {
        if (!holds) {
            add_site(block, (struct access_site){.instruction = (uint8_t)index});
        }
        note_site(self, block->site_count - 1, constant(self->tcg, holds));
    }
    if ((block->key.mode & MODE_FOLLOWED) && holds) {
        call(self->tcg, self->client->follow_condition, constant(self->tcg, (uintptr_t)block),
             constant(self->tcg, (uintptr_t)&block->instructions[index]), constant(self->tcg, 0));
    }
}

/* The cache model. */

static void expect_recent_code(const struct observation *self, struct edge *edge, TCGv_ptr state,
                               const struct cache *cache, uint64_t address)
{
    intptr_t offset =
        (intptr_t)cache_set(cache, address, false) - (intptr_t)self->client->timing->state;
    expect(self->tcg, &edge->fetch, load(self->tcg, state, offset, sizeof *cache->slots),
           TCG_COND_EQ, constant(self->tcg, cache_slot_for(cache, address)));
}

static void emit_fetches(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    const struct timing *timing = self->client->timing;
    uint64_t first = self->block->physical;
    uint64_t last = first + self->block->size - 1;
    uint32_t shift = timing->instruction_cache.line_shift;
    uint64_t group = timing->config.fetch_bytes;
    TCGv_ptr state = tcg_const_ptr(tcg, timing->state);
    expect_recent_code(self, edge, state, &timing->instruction_tlb, first);
    for (uint64_t line = first >> shift; line <= last >> shift; line++) {
        expect_recent_code(self, edge, state, &timing->instruction_cache, line << shift);
    }
    TCGv_i64 count = LOAD(state, timing_state, last_fetch);
    tcg_gen_setcondi_i64(tcg, TCG_COND_NE, count, count, (int64_t)(first & -group) + 1);
    add_to(tcg, tcg->cpu_env, TABLE(fetches), plus(tcg, count, last / group - first / group));
    store(tcg, constant(tcg, (last & -group) + 1), state, offsetof(struct timing_state, last_fetch),
          8);
}

static void expect_recent_data(const struct observation *self, struct edge *edge, uint32_t site)
{
    TCGContext *tcg = self->tcg;
    const struct access_site *access = &self->block->sites[site];
    uint32_t shift = self->client->timing->data_cache.line_shift;
    TCGv_i64 address = load(tcg, tcg->cpu_env, TABLE(site_words) + 8 * (intptr_t)site, 8);
    TCGv_i64 line = plus(tcg, address, access->size - 1U);
    TCGv_ptr entry = tcg_temp_new_ptr(tcg);
    tcg_gen_shri_i64(tcg, line, line, shift);
    tcg_gen_shri_i64(tcg, address, address, shift - 3);
    tcg_gen_andi_i64(tcg, address, address, 8 * (RECENT_LINES - 1));
    tcg_gen_trunc_i64_ptr(tcg, entry, address);
    tcg_gen_add_ptr(tcg, entry, entry, tcg->cpu_env);
    expect(tcg, &edge->access,
           load(tcg, entry, access->is_store ? TABLE(recent_lines[1]) : TABLE(recent_lines[0]), 8),
           TCG_COND_EQ, line);
    tcg_temp_free_i64(tcg, address);
    tcg_temp_free_ptr(tcg, entry);
}

static void call_model(const struct observation *self, bool has_fetched)
{
    call(self->tcg, self->client->model, constant(self->tcg, (uintptr_t)self->block),
         constant(self->tcg, self->block->count), constant(self->tcg, has_fetched));
}

static void emit_memory_model(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    const struct block *block = self->block;
    if (block->second_page != NULL || block->site_count > MAX_BLOCK_SITES) {
        call_model(self, false);
        return;
    }
    emit_fetches(self, edge);
    for (uint32_t i = 0; i < block->site_count;) {
        TCGLabel *skipped = gen_new_label(tcg);
        uint32_t instruction = block->sites[i].instruction;
        if (block->sites[i].size == 0) {
            expect(tcg, &(struct detour){skipped},
                   load(tcg, tcg->cpu_env, TABLE(site_words) + 8 * (intptr_t)i++, 8), TCG_COND_NE,
                   constant(tcg, 0));
        }
        for (; i < block->site_count && block->sites[i].instruction == instruction; i++) {
            expect_recent_data(self, edge, i);
        }
        gen_set_label(tcg, skipped);
    }
    edge->modelled = gen_new_label(tcg);
    gen_set_label(tcg, edge->modelled);
}

/* The rest has one detour, so it makes all of its tests before it changes anything. */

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
    if (self->block->key.mode & (MODE_FOLLOWED | MODE_OBSERVED)) {
        tcg_gen_st_tl(tcg, tcg->FRONTEND_GLOBALS[FRONTEND_SP], tcg->cpu_env,
                      FRONTEND_PIN(FRONTEND_SP));
    }
    call(tcg, self->client->follower_for(self->block->key.mode),
         constant(tcg, (uintptr_t)self->block), next_pc(self, edge),
         constant(tcg, edge->is_untaken));
}

/* The common case is a run on the same chain of calls as the last. */
static void emit_run(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    TCGv_ptr counts = tcg_const_ptr(tcg, self->block->followed.counts);
    TCGv_ptr follower = tcg_const_ptr(tcg, self->client->following->follower);
    if (self->block->followed.flow == PMUSIM_FLOW_JUMP && !edge->is_untaken) {
        TCGv_i64 ignores = tcg_temp_new_i64(tcg);
        tcg_gen_ld8u_i64(tcg, ignores, follower, offsetof(struct pmusim_follower, ignores_jumps));
        expect(tcg, &edge->follow, ignores, TCG_COND_NE, constant(tcg, 0));
    }
    expect(tcg, &edge->follow, LOAD(counts, pmusim_stretch, path), TCG_COND_EQ,
           LOAD(follower, pmusim_follower, path));
    add_to(tcg, counts, offsetof(struct pmusim_stretch, runs), constant(tcg, 1));
    if (edge->is_untaken) {
        add_to(tcg, counts, offsetof(struct pmusim_stretch, untaken), constant(tcg, 1));
    }
}

/* The predictor. These do what predictor_is_wrong does, with no branch that the host could
 * mispredict in its turn, and return 1 for a mistake and otherwise 0. */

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

static bool can_predict(const struct observation *self)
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

/* If the branch has lost its entry, it takes the detour `lost`; with none, that is known to be so.
 * Returns NULL if the branch cannot be mispredicted. */
static TCGv_i64 emit_prediction(const struct observation *self, struct edge *edge,
                                struct detour *lost)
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

/* A branch that has long gone the same way changes nothing in its entry when it does so again. */
static void expect_steady_branch(const struct observation *self, struct edge *edge)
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

/* The Branch Trace Store. */

static TCGv_ptr as_pointer(TCGContext *tcg, TCGv_i64 value)
{
    TCGv_ptr pointer = tcg_temp_new_ptr(tcg);
    tcg_gen_trunc_i64_ptr(tcg, pointer, value);
    return pointer;
}

static void emit_traced_branch(const struct observation *self, struct edge *edge, bool predicts)
{
    TCGContext *tcg = self->tcg;
    const struct pmusim_trace_window *format = self->client->trace;
    uint32_t field = format->field_size;
    uint32_t record = 3 * field;
    TCGv_ptr window = tcg_const_ptr(tcg, format);
    TCGv_i64 address = LOAD(window, pmusim_trace_window, description);
    TCGv_ptr fields = as_pointer(tcg, address);
    expect(tcg, &edge->follow, address, TCG_COND_NE, constant(tcg, 0));
    TCGv_i64 index = load(tcg, fields, PMUSIM_TRACE_INDEX * field, field);
    expect(tcg, &edge->follow, plus(tcg, index, 0), TCG_COND_GEU,
           load(tcg, fields, PMUSIM_TRACE_BASE, field));
    expect(tcg, &edge->follow, plus(tcg, index, 2 * record), TCG_COND_LEU,
           load(tcg, fields, PMUSIM_TRACE_MAXIMUM * field, field));
    expect(tcg, &edge->follow, plus(tcg, index, record), TCG_COND_LTU,
           load(tcg, fields, PMUSIM_TRACE_THRESHOLD * field, field));
    tcg_gen_sub_i64(tcg, index, index, LOAD(window, pmusim_trace_window, page));
    expect(tcg, &edge->follow, plus(tcg, index, 0), TCG_COND_LEU,
           constant(tcg, PAGE_BYTES - 2 * record));
    tcg_gen_add_i64(tcg, index, index, LOAD(window, pmusim_trace_window, bytes));

    TCGv_i64 is_wrong = predicts ? emit_prediction(self, edge, &edge->follow) : NULL;
    TCGv_i64 flags = constant(tcg, format->predicted);
    if (is_wrong != NULL) {
        tcg_gen_and_i64(tcg, flags, flags, plus(tcg, is_wrong, UINT64_MAX));
    }
    TCGv_i64 next = plus(tcg, load(tcg, fields, PMUSIM_TRACE_INDEX * field, field), record);
    TCGv_ptr place = as_pointer(tcg, index);
    store(tcg, constant(tcg, block_pc_of(self->block, self->block->branch)), place, 0, field);
    store(tcg, next_pc(self, edge), place, field, field);
    store(tcg, flags, place, 2 * field, field);
    store(tcg, next, fields, PMUSIM_TRACE_INDEX * field, field);
}

void observe_emit_edge(const struct observation *self, struct edge *edge)
{
    const struct block *block = self->block;
    uint32_t mode = block->key.mode & ~(uint32_t)MODE_MODELS_MEMORY;
    if (block->key.mode & MODE_MODELS_MEMORY) {
        emit_memory_model(self, edge);
    }
    if (block->branch == NULL) {
        mode &= MODE_FOLLOWED | MODE_OBSERVED;
    } else if (edge->is_untaken) {
        mode &= ~(uint32_t)MODE_REPORTS_BRANCHES;
    }

    bool predicts = block->branch != NULL && (mode & MODE_PREDICTS) && can_predict(self);
    mode &= predicts ? ~(uint32_t)MODE_PREDICTS : UINT32_MAX;
    if (block->branch != NULL && mode == MODE_REPORTS_BRANCHES &&
        self->client->trace->field_size != 0) {
        emit_traced_branch(self, edge, predicts);
    } else if (mode == 0 && predicts && kind_of(self) == BRANCH_CONDITIONAL) {
        expect_steady_branch(self, edge);
    } else if (mode == 0 && predicts) {
        emit_prediction(self, edge, &edge->replacement);
    } else if (mode == MODE_FOLLOWED && !predicts &&
               (block->followed.flow <= PMUSIM_FLOW_JUMP || edge->is_untaken)) {
        emit_run(self, edge);
    } else if (mode != 0) {
        call_follow(self, edge);
    }
    edge->resume = gen_new_label(self->tcg);
    gen_set_label(self->tcg, edge->resume);
}

static bool begin_detour(TCGContext *tcg, const struct detour *detour)
{
    if (detour->start != NULL) {
        gen_set_label(tcg, detour->start);
    }
    return detour->start != NULL;
}

void observe_emit_uncommon(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    if (begin_detour(tcg, &edge->fetch)) {
        call_model(self, false);
        tcg_gen_br(tcg, edge->modelled);
    }
    if (begin_detour(tcg, &edge->access)) {
        call_model(self, true);
        tcg_gen_br(tcg, edge->modelled);
    }
    if (begin_detour(tcg, &edge->training)) {
        emit_prediction(self, edge, &edge->replacement);
        tcg_gen_br(tcg, edge->resume);
    }
    if (begin_detour(tcg, &edge->replacement)) {
        emit_prediction(self, edge, NULL);
        tcg_gen_br(tcg, edge->resume);
    }
    if (begin_detour(tcg, &edge->follow)) {
        call_follow(self, edge);
        tcg_gen_br(tcg, edge->resume);
    }
}
