#include "cpu/unicorn/models.h"

#include "cpu/unicorn/access.h"

/* The most that one instruction of a block adds to a count of the cache model: two groups of code
 * and eight lines of data. Stalls and write-backs are a multiple of that. */
enum { MOST_LINES = 10, MOST_MULTIPLE = 1024 };

#define MULTIPLE_EVENTS                                                                \
    (PMUSIM_EVENT_BIT(PMUSIM_L2_WRITEBACKS) | PMUSIM_EVENT_BIT(PMUSIM_BRANCH_STALLS) | \
     PMUSIM_EVENTS_FROM(PMUSIM_FETCH_STALLS))

void models_forget(struct engine *engine)
{
    struct target_tables *tables = engine->target->tables;
    memset(tables->recent_lines, UINT8_MAX, sizeof tables->recent_lines);
}

uint64_t models_allowance(struct engine *engine)
{
    struct counting *counting = &engine->counting;
    uint64_t allowance = LANE_FULL;
    counting_check_limits(counting);
    for (uint32_t i = 0; i < counting->budget.limit_count; i++) {
        const struct pmusim_limit *limit = &counting->budget.limits[i];
        uint64_t weight = counting_weight(limit, engine->level, UINT64_MAX);
        if (weight != 0 && counting_weight(limit, engine->level, PMUSIM_MEMORY_EVENTS) != 0) {
            pmusim_event_set events = limit->events | pmusim_subevents_parents(&limit->subevents);
            uint64_t most = weight * MOST_LINES * ((events & MULTIPLE_EVENTS) ? MOST_MULTIPLE : 1);
            uint64_t share = (limit->remaining - 1) / most;
            allowance = share < allowance ? share : allowance;
        }
    }
    return allowance;
}

void models_allow_mistakes(struct engine *engine)
{
    uint64_t room = engine->counting.slack / (engine->timing.config.cycles.mispredict | 1);
    engine->allowed_mistakes = room < MOST_MISTAKES ? room : MOST_MISTAKES;
    engine->target->tables->mistakes = MISTAKES_USED_UP - engine->allowed_mistakes * MISTAKE;
}

void models_settle(struct engine *engine)
{
    struct timing *timing = &engine->timing;
    struct target_tables *tables = engine->target->tables;
    uint64_t mistakes = tables->mistakes - (MISTAKES_USED_UP - engine->allowed_mistakes * MISTAKE);
    if (mistakes != 0) {
        timing_note(timing, PMUSIM_MISPREDICTS, mistakes / MISTAKE);
        timing_note(timing, PMUSIM_TAKEN_MISPREDICTS, mistakes / MISTAKE_TAKEN & MOST_MISTAKES);
        timing_note(timing, PMUSIM_RETURN_MISPREDICTS, mistakes / MISTAKE_RETURN & MOST_MISTAKES);
        timing_note(timing, PMUSIM_INDIRECT_MISPREDICTS,
                    mistakes / MISTAKE_INDIRECT & MOST_MISTAKES);
        timing_note(timing, PMUSIM_INDIRECT_CALL_MISPREDICTS,
                    mistakes / MISTAKE_INDIRECT_CALL & MOST_MISTAKES);
        timing_stall(timing, PMUSIM_BRANCH_STALLS,
                     mistakes / MISTAKE * timing->config.cycles.mispredict);
    }
    if (tables->fetches != 0) {
        timing_note(timing, PMUSIM_FETCHES, tables->fetches);
    }
    tables->mistakes -= mistakes;
    tables->fetches = 0;
    timing_commit(timing, &engine->counting, engine->level);
}

void models_fetch(struct engine *engine, const struct block *block, uint32_t start, uint32_t end)
{
    uint32_t first = size_in_page(block->physical + start, end - start);
    timing_fetch(&engine->timing, block->physical + start, first, 0);
    if (first != end - start) {
        timing_fetch(&engine->timing, memory_physical(&engine->memory, block->second_page),
                     end - start - first, 0);
    }
}

/* The table of recent lines. */

static void forget_line(struct target_tables *tables, uint64_t index)
{
    tables->recent_lines[0][index] = tables->recent_lines[1][index] = UINT64_MAX;
}

/* The model has just used this line and its page, which displaces the last of each one's set. */
static void note_line(struct engine *engine, uint64_t address, uint64_t physical)
{
    struct target_tables *tables = engine->target->tables;
    const struct cache *cache = &engine->timing.data_cache;
    const struct cache *tlb = &engine->timing.data_tlb;
    uint64_t page_line = address / PAGE_BYTES * PAGE_BYTES >> cache->line_shift;
    struct recent_page *page =
        &engine->recent_pages[(size_t)(cache_set(tlb, physical, false) - tlb->slots) / 4 %
                              RECENT_PAGES];
    if (page->first_line != page_line) {
        for (uint64_t word = 0; word < 2; word++) {
            for (uint64_t rest = page->lines[word]; rest != 0; rest &= rest - 1) {
                forget_line(tables,
                            (page->first_line + 64 * word + (uint64_t)__builtin_ctzll(rest)) %
                                RECENT_LINES);
            }
        }
        *page = (struct recent_page){.first_line = page_line};
    }
    uint64_t line = address >> cache->line_shift;
    page->lines[(line - page_line) / 64] |= UINT64_C(1) << (line - page_line) % 64;

    const uint64_t *set = cache_set(cache, physical, false);
    uint16_t *last = &engine->recent_of_sets[(size_t)(set - cache->slots) / 4 % RECENT_LINES];
    forget_line(tables, *last);
    *last = line % RECENT_LINES;
    tables->recent_lines[0][*last] = line;
    tables->recent_lines[1][*last] = (set[0] & SLOT_DIRTY) ? line : UINT64_MAX;
}

/* The generated code has just made the access, so it does not fault. */
static void model_access(struct engine *engine, const struct block *block,
                         const struct access_site *site, uint64_t address)
{
    struct place place;
    uint32_t shift = engine->timing.data_cache.line_shift;
    uint32_t last = size_in_page(address, site->size) - 1;
    const uint64_t *recent = engine->target->tables->recent_lines[site->is_store];
    engine->access_size = last + 1;
    if (recent[(address >> shift) % RECENT_LINES] == (address + last) >> shift ||
        !access_translate(engine, address, ACCESS_READ, block->key.is_user, &place)) {
        return;
    }
    timing_access(&engine->timing, place.physical, last + 1, site->is_store ? TIMING_STORE : 0);
    note_line(engine, address, place.physical);
    if ((address + last) >> shift != address >> shift) {
        note_line(engine, address + last, place.physical + last);
    }
}

static uint32_t end_of(const struct instruction *instruction)
{
    return instruction->offset + instruction->size;
}

void models_run(const struct block *block, uint64_t count, uint64_t has_fetched)
{
    struct engine *engine = block->engine;
    const uint64_t *words = engine->target->tables->site_words;
    uint32_t end = end_of(&block->instructions[count - 1]);
    uint32_t fetched = has_fetched ? end : 0;
    uint32_t skipped = UINT32_MAX;
    for (uint32_t i = 0; i < block->site_count && block->sites[i].instruction < count; i++) {
        const struct access_site *site = &block->sites[i];
        if (fetched < end_of(&block->instructions[site->instruction])) {
            models_fetch(engine, block, fetched, end_of(&block->instructions[site->instruction]));
            fetched = end_of(&block->instructions[site->instruction]);
        }
        if (i == 0 || site[-1].instruction != site->instruction) {
            engine->timing.awaits_load_miss = block->instructions[site->instruction].loads != 0;
        }
        if (site->size == 0) {
            skipped = words[i] == 0 ? site->instruction : skipped;
        } else if (site->instruction != skipped) {
            model_access(engine, block, site, words[i]);
        }
    }
    if (fetched < end) {
        models_fetch(engine, block, fetched, end);
    }
}
