#include "cpu/unicorn/tcg/caches.h"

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

void caches_emit_call(const struct observation *self, bool has_fetched)
{
    call(self->tcg, self->client->model, constant(self->tcg, (uintptr_t)self->block),
         constant(self->tcg, self->block->count), constant(self->tcg, has_fetched));
}

void caches_emit_edge(const struct observation *self, struct edge *edge)
{
    TCGContext *tcg = self->tcg;
    const struct block *block = self->block;
    if (block->second_page != NULL || block->site_count > MAX_BLOCK_SITES) {
        caches_emit_call(self, false);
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
