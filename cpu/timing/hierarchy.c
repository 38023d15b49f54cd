/* The path of a fetch or an access: the TLBs, the levels of cache, and the prefetcher. */
#include "cpu/timing/timing.h"

/* What a miss at each level counts as. */
struct side {
    enum pmusim_event tlb_miss;
    enum pmusim_event walk;
    enum pmusim_event miss;
    enum pmusim_event second_level_miss;
    enum pmusim_event third_level_miss;
    enum pmusim_event stall;
};

static const struct side fetch_side = {PMUSIM_ITLB_MISSES,     PMUSIM_FETCH_WALKS,
                                       PMUSIM_FETCH_MISSES,    PMUSIM_L2_FETCH_MISSES,
                                       PMUSIM_L3_FETCH_MISSES, PMUSIM_FETCH_STALLS};
static const struct side load_side = {PMUSIM_DTLB_LOAD_MISSES, PMUSIM_LOAD_WALKS,
                                      PMUSIM_LOAD_MISSES,      PMUSIM_L2_LOAD_MISSES,
                                      PMUSIM_L3_LOAD_MISSES,   PMUSIM_LOAD_STALLS};
static const struct side store_side = {PMUSIM_DTLB_STORE_MISSES, PMUSIM_STORE_WALKS,
                                       PMUSIM_STORE_MISSES,      PMUSIM_L2_STORE_MISSES,
                                       PMUSIM_L3_STORE_MISSES,   PMUSIM_STORE_STALLS};

/* Brings a line or a page into a part that the chip may lack. Returns true if it was missing. */
static bool hold(const struct cache *cache, uint64_t address)
{
    if (cache->ways == 0) {
        return false;
    }
    uint64_t *set = cache_set(cache, address, false);
    uint64_t slot = cache_slot_for(cache, address);
    if (cache_touch(cache, set, slot)) {
        return false;
    }
    cache_fill(cache, set, slot);
    return true;
}

static void miss_tlb(struct timing *timing, const struct side *side, uint64_t address)
{
    uint32_t stall = timing->config.cycles.tlb_miss;
    timing->met.tlb_misses = 1;
    timing_note(timing, side->tlb_miss, 1);
    if (hold(&timing->second_level_tlb, address)) {
        stall += timing->config.cycles.walk;
        timing->met.tlb_misses++;
        timing_note(timing, side->walk, 1);
    }
    timing->met.tlb_stall = (uint16_t)stall;
    timing_stall(timing, side->stall, stall);
}

static inline void use_tlb(struct timing *timing, const struct cache *tlb, const struct side *side,
                           uint64_t address, uint32_t attributes)
{
    uint64_t *set = cache_set(tlb, address, false);
    uint64_t slot = cache_slot_for(tlb, address);
    if (tlb->ways != 0 && !(attributes & TIMING_UNMAPPED) && !cache_touch(tlb, set, slot)) {
        cache_fill(tlb, set, slot);
        miss_tlb(timing, side, address);
    }
}

/* Brings a line into the second level, and returns true if it was not there. */
static bool hold_in_second_level(struct timing *timing, uint64_t address, uint64_t dirty)
{
    const struct cache *cache = &timing->second_level;
    uint64_t *set = cache_set(cache, address, false);
    uint64_t slot = cache_slot_for(cache, address) | dirty;
    if (cache_touch(cache, set, slot)) {
        return false;
    }
    uint64_t victim = cache_fill(cache, set, slot);
    if (victim & SLOT_DIRTY) {
        timing_note(timing, PMUSIM_L2_WRITEBACKS, 1);
        hold(&timing->third_level, cache_address_in(cache, victim));
    }
    return true;
}

/* Two data requests in a row for neighbouring lines of a page fetch the line after them. */
static void prefetch(struct timing *timing, uint64_t address)
{
    uint32_t shift = timing->second_level.line_shift;
    uint64_t page = address / TIMING_PAGE_BYTES;
    struct prefetch_stream *stream =
        &timing->state->streams[page & (timing->config.prefetch_streams - 1)];
    uint64_t line = address >> shift;
    uint64_t stride = line + 1 - stream->last_line;
    bool continues = stream->last_line != 0 && (stride == 1 || stride == UINT64_MAX);
    stream->last_line = line + 1;

    uint64_t ahead = (line + stride) << shift;
    if (continues && ahead / TIMING_PAGE_BYTES == page && hold_in_second_level(timing, ahead, 0)) {
        timing_note(timing, PMUSIM_L2_PREFETCHES, 1);
        if (hold(&timing->third_level, ahead)) {
            timing_note(timing, PMUSIM_L3_PREFETCH_MISSES, 1);
        }
    }
}

static void miss_first_level(struct timing *timing, const struct side *side, uint64_t address)
{
    const struct timing_config *config = &timing->config;
    uint8_t misses = 1;
    uint32_t stall = config->cycles.second_level;
    timing_note(timing, side->miss, 1);
    if (side == &load_side && timing->awaits_load_miss) {
        timing->awaits_load_miss = false;
        timing_note(timing, PMUSIM_MISSED_LOADS, 1);
    }
    if (config->second_level.bytes == 0) {
        stall = config->cycles.memory;
    } else if (hold_in_second_level(timing, address, 0)) {
        misses++;
        stall +=
            config->third_level.bytes != 0 ? config->cycles.third_level : config->cycles.memory;
        timing_note(timing, side->second_level_miss, 1);
        if (hold(&timing->third_level, address)) {
            misses++;
            stall += config->cycles.memory;
            timing_note(timing, side->third_level_miss, 1);
        }
    }
    timing_stall(timing, side->stall, stall);
    if (misses > timing->met.cache_misses) {
        timing->met.cache_misses = misses;
        timing->met.cache_stall = (uint16_t)stall;
    }
    if (side != &fetch_side && config->prefetch_streams != 0) {
        prefetch(timing, address);
    }
}

/* Deals with an access that no cache sees, and says whether this is one. */
static inline bool bypasses(struct timing *timing, const struct side *side, uint32_t attributes)
{
    if ((attributes & (TIMING_UNCACHED | TIMING_LOCAL)) == TIMING_UNCACHED) {
        timing_stall(timing, side->stall, timing->config.cycles.memory);
    }
    return (attributes & (TIMING_UNCACHED | TIMING_LOCAL)) != 0;
}

void timing_fetch_groups(struct timing *timing, uint64_t address, uint32_t size,
                         uint32_t attributes)
{
    const struct cache *cache = &timing->instruction_cache;
    uint64_t step = timing->config.fetch_bytes;
    for (uint64_t group = address & -step; group < address + size; group += step) {
        if (group + 1 == timing->state->last_fetch) {
            continue;
        }
        timing->state->last_fetch = group + 1;
        timing_note(timing, PMUSIM_FETCHES, 1);
        use_tlb(timing, &timing->instruction_tlb, &fetch_side, group, attributes);
        uint64_t *set = cache_set(cache, group, false);
        uint64_t slot = cache_slot_for(cache, group);
        if (!bypasses(timing, &fetch_side, attributes) && !cache_touch(cache, set, slot)) {
            miss_first_level(timing, &fetch_side, group);
            cache_fill(cache, set, slot);
        }
    }
}

static void write_back(struct timing *timing, uint64_t slot)
{
    if (slot & SLOT_DIRTY) {
        timing_note(timing, PMUSIM_WRITEBACKS, 1);
        if (timing->config.second_level.bytes != 0) {
            hold_in_second_level(timing, cache_address_in(&timing->data_cache, slot), SLOT_DIRTY);
        }
    }
}

static void fill_data_line(struct timing *timing, uint64_t *set, uint64_t slot, bool bank_b)
{
    uint64_t victim = cache_fill(&timing->data_cache, set, slot);
    timing_note(timing, bank_b ? PMUSIM_BANK_B_FILLS : PMUSIM_BANK_A_FILLS, 1);
    if (victim != 0) {
        timing_note(timing, bank_b ? PMUSIM_BANK_B_EVICTIONS : PMUSIM_BANK_A_EVICTIONS, 1);
    }
    write_back(timing, victim);
}

/* Cleans another CPU's copy of a line, and takes it away for a store. Returns true if it was dirty.
 */
static bool snoop_cache(const struct cache *cache, uint64_t address, uint64_t slot)
{
    uint64_t *theirs = cache_find(cache, cache_set(cache, address, false), slot);
    if (theirs == NULL) {
        return false;
    }
    bool was_dirty = (*theirs & SLOT_DIRTY) != 0;
    *theirs &= ~(uint64_t)SLOT_DIRTY;
    if (slot & SLOT_DIRTY) {
        cache_remove(cache, address);
    }
    return was_dirty;
}

/* Keeps the CPUs' data caches coherent: a line is either dirty in one of them, or clean in any
 * number. A dirty line that another CPU wants goes through the shared level. */
static void snoop(struct timing *timing, uint64_t address, uint64_t slot)
{
    const struct cache *cache = &timing->data_cache;
    const uint64_t *own = cache_find(cache, cache_set(cache, address, false), slot);
    if (own != NULL && (*own | slot) == *own) {
        return;
    }
    for (const struct timing *peer = timing->peer; peer != timing; peer = peer->peer) {
        bool has_third_level = timing->third_level.ways != 0;
        bool was_dirty = snoop_cache(&peer->data_cache, address, slot);
        was_dirty |= has_third_level && snoop_cache(&peer->second_level, address, slot);
        if (!was_dirty) {
            continue;
        }
        timing->met.is_transferred = true;
        timing_note(timing, PMUSIM_LINE_TRANSFERS, 1);
        if (has_third_level) {
            hold(&timing->third_level, address);
        } else if (timing->second_level.ways != 0) {
            hold_in_second_level(timing, address, SLOT_DIRTY);
        }
    }
}

void timing_access(struct timing *timing, uint64_t address, uint32_t size, uint32_t attributes)
{
    const struct cache *cache = &timing->data_cache;
    bool is_store = (attributes & TIMING_STORE) != 0;
    bool bank_b = (attributes & TIMING_BANK_B) != 0;
    const struct side *side = is_store ? &store_side : &load_side;
    use_tlb(timing, &timing->data_tlb, side, address, attributes);
    if (bypasses(timing, side, attributes)) {
        return;
    }
    uint64_t dirty = is_store && !(attributes & TIMING_WRITE_THROUGH) ? SLOT_DIRTY : 0;
    uint64_t last_line = (address + size - 1) >> cache->line_shift;
    for (uint64_t line = address >> cache->line_shift; line <= last_line; line++) {
        uint64_t start = line << cache->line_shift;
        uint64_t *set = cache_set(cache, start, bank_b);
        uint64_t slot = cache_slot_for(cache, start) | dirty;
        if (timing->peer != NULL) {
            snoop(timing, start, slot);
        }
        if (!cache_touch(cache, set, slot)) {
            miss_first_level(timing, side, start);
            if (!is_store || !(attributes & TIMING_NO_ALLOCATE)) {
                fill_data_line(timing, set, slot, bank_b);
            }
        }
    }
}

void timing_drop_line(struct timing *timing, uint32_t caches, uint64_t address)
{
    if (caches & TIMING_INSTRUCTION_CACHE) {
        cache_remove(&timing->instruction_cache, address);
        timing->state->last_fetch = 0;
    }
    if (caches & TIMING_DATA_CACHE) {
        write_back(timing, cache_remove(&timing->data_cache, address));
    }
    if (caches & TIMING_SECOND_LEVEL) {
        if (cache_remove(&timing->second_level, address) & SLOT_DIRTY) {
            timing_note(timing, PMUSIM_L2_WRITEBACKS, 1);
        }
        cache_remove(&timing->third_level, address);
    }
}

void timing_empty_caches(struct timing *timing, uint32_t caches)
{
    if (!timing->state->models_memory) {
        return;
    }
    if (caches & TIMING_INSTRUCTION_CACHE) {
        cache_clear(&timing->instruction_cache);
        timing->state->last_fetch = 0;
    }
    if (caches & TIMING_DATA_CACHE) {
        cache_clear(&timing->data_cache);
    }
    if (caches & TIMING_SECOND_LEVEL) {
        cache_clear(&timing->second_level);
        cache_clear(&timing->third_level);
    }
}

void timing_empty_tlbs(struct timing *timing)
{
    if (timing->state->models_memory) {
        cache_clear(&timing->instruction_tlb);
        cache_clear(&timing->data_tlb);
        cache_clear(&timing->second_level_tlb);
        timing->state->last_fetch = 0;
    }
}
