#include "cpu/unicorn/tcg/observe.h"

#include "cpu/unicorn/tcg/caches.h"
#include "cpu/unicorn/tcg/prediction.h"
#include "cpu/unicorn/tcg/tally.h"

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

/* The follower. */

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

/* The Branch Trace Store. */

static TCGv_ptr as_pointer(TCGContext *tcg, TCGv_i64 value)
{
    TCGv_ptr pointer = tcg_temp_new_ptr(tcg);
    tcg_gen_trunc_i64_ptr(tcg, pointer, value);
    return pointer;
}

/* It shares its detour with the prediction, so it makes all of its tests before it changes
 * anything. */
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

    TCGv_i64 is_wrong = predicts ? prediction_emit(self, edge, &edge->follow) : NULL;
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
        caches_emit_edge(self, edge);
    }
    if (block->branch == NULL) {
        mode &= MODE_FOLLOWED | MODE_OBSERVED;
    } else if (edge->is_untaken) {
        mode &= ~(uint32_t)MODE_REPORTS_BRANCHES;
    }

    bool predicts = block->branch != NULL && (mode & MODE_PREDICTS) && prediction_is_inline(self);
    mode &= predicts ? ~(uint32_t)MODE_PREDICTS : UINT32_MAX;
    if (block->branch != NULL && mode == MODE_REPORTS_BRANCHES &&
        self->client->trace->field_size != 0) {
        emit_traced_branch(self, edge, predicts);
    } else if (mode == 0 && predicts && (block->branch->branch_kind & BRANCH_CONDITIONAL)) {
        prediction_expect_steady(self, edge);
    } else if (mode == 0 && predicts) {
        prediction_emit(self, edge, &edge->replacement);
    } else if (mode == MODE_FOLLOWED && !predicts && tally_is_inline(self, edge)) {
        tally_emit(self, edge);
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
        caches_emit_call(self, false);
        tcg_gen_br(tcg, edge->modelled);
    }
    if (begin_detour(tcg, &edge->access)) {
        caches_emit_call(self, true);
        tcg_gen_br(tcg, edge->modelled);
    }
    if (begin_detour(tcg, &edge->training)) {
        prediction_emit(self, edge, &edge->replacement);
        tcg_gen_br(tcg, edge->resume);
    }
    if (begin_detour(tcg, &edge->replacement)) {
        prediction_emit(self, edge, NULL);
        tcg_gen_br(tcg, edge->resume);
    }
    if (begin_detour(tcg, &edge->follow)) {
        call_follow(self, edge);
        tcg_gen_br(tcg, edge->resume);
    }
}
