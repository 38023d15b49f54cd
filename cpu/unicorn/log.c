#include "cpu/unicorn/log.h"

#include "cpu/unicorn/access.h"

/* The most that one instruction of a block adds to a count of the cache model: two groups of code
 * and eight lines of data. Stalls and write-backs are a multiple of that. */
enum { MOST_LINES = 10, MOST_MULTIPLE = 1024 };

#define MULTIPLE_EVENTS                                                                \
    (PMUSIM_EVENT_BIT(PMUSIM_L2_WRITEBACKS) | PMUSIM_EVENT_BIT(PMUSIM_BRANCH_STALLS) | \
     PMUSIM_EVENTS_FROM(PMUSIM_FETCH_STALLS))

/* A block's fetches change nothing in the model if its page and its lines are the most recently
 * used of their sets. */
struct fetch_plan {
    uint64_t first_group; /* plus 1, as in the model's `last_fetch` */
    uint64_t last_group;
    uint32_t group_count;
    uint32_t check_count;
    struct recent_slot {
        const uint32_t *set;
        uint32_t slot;
    } checks[];
};

static struct recent_slot slot_of(const struct cache *cache, uint32_t address)
{
    return (struct recent_slot){cache_set(cache, address, false), cache_slot_for(cache, address)};
}

void log_plan(struct engine *engine, struct block *block)
{
    const struct timing *timing = &engine->timing;
    uint32_t first = (uint32_t)memory_physical(&engine->memory, block->bytes);
    uint32_t last = first + block->size - 1;
    uint32_t shift = timing->instruction_cache.line_shift;
    uint32_t group = timing->config.fetch_bytes;
    uint32_t lines = (last >> shift) - (first >> shift) + 1;
    if (block->second_page != NULL) {
        return;
    }
    struct fetch_plan *plan = block->fetches =
        code_cache_allocate(&engine->cache, sizeof *plan + (lines + 1) * sizeof plan->checks[0]);
    *plan = (struct fetch_plan){(uint64_t)(first & -group) + 1, (uint64_t)(last & -group) + 1,
                                last / group - first / group + 1, lines + 1};
    for (uint32_t i = 0; i < lines; i++) {
        plan->checks[i] = slot_of(&timing->instruction_cache, first + (i << shift));
    }
    plan->checks[lines] = slot_of(&timing->instruction_tlb, first);
}

uint64_t log_allowance(struct engine *engine)
{
    struct meter *meter = &engine->meter;
    uint64_t allowance = LOG_MOST_INSTRUCTIONS;
    meter_reckon(meter);
    for (uint32_t i = 0; i < meter->budget.limit_count; i++) {
        const struct pmusim_limit *limit = &meter->budget.limits[i];
        if (meter_weight(limit, engine->level, PMUSIM_MEMORY_EVENTS) != 0) {
            uint64_t most = meter_weight(limit, engine->level, UINT64_MAX) * MOST_LINES *
                            ((limit->events & MULTIPLE_EVENTS) ? MOST_MULTIPLE : 1);
            uint64_t share = (limit->remaining - 1) / most;
            allowance = share < allowance ? share : allowance;
        }
    }
    return allowance;
}

void log_model_fetch(struct engine *engine, const struct block *block,
                     const struct instruction *instruction)
{
    uint32_t start = (uint32_t)memory_physical(&engine->memory, block->bytes) + instruction->offset;
    uint32_t room = PAGE_BYTES - start % PAGE_BYTES;
    timing_fetch(&engine->timing, start, instruction->size < room ? instruction->size : room, 0);
    if (instruction->size > room) {
        timing_fetch(&engine->timing,
                     (uint32_t)memory_physical(&engine->memory, block->second_page),
                     instruction->size - room, 0);
    }
}

/* The generated code has just made the access, so it does not fault. */
static void model_access(struct engine *engine, const struct block *block,
                         const struct access_site *site, uint64_t address)
{
    struct place place;
    if (access_translate(engine, address, ACCESS_READ, block->key.is_user, &place)) {
        timing_access(&engine->timing, (uint32_t)place.physical, size_in_page(address, site->size),
                      site->is_store ? TIMING_STORE : 0);
    }
}

static void model_instructions(struct engine *engine, const struct block *block, uint32_t count,
                               const uint64_t *words)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool holds = true;
        log_model_fetch(engine, block, &block->instructions[i]);
        for (; next < block->site_count && block->sites[next].instruction == i; next++) {
            if (block->sites[next].size == 0) {
                holds = words[next] != 0;
            } else if (holds) {
                model_access(engine, block, &block->sites[next], words[next]);
            }
        }
    }
}

void log_read(struct engine *engine, const struct block *left, uint32_t count)
{
    const uint64_t *end = engine->target->state->log;
    for (const uint64_t *word = engine->log; word < end;) {
        const struct block *block = NULL;
        memcpy(&block, word++, sizeof(void *));
        model_instructions(engine, block, block->count, word);
        word += block->site_count;
    }
    if (left != NULL) {
        model_instructions(engine, left, count, end + 1);
    }
    engine->target->state->log = engine->log;
    timing_commit(&engine->timing, &engine->meter, engine->level);
}
