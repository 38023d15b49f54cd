#include "cpu/unicorn/translate.h"

#include "cpu/unicorn/access.h"
#include "cpu/unicorn/follower.h"
#include "cpu/unicorn/models.h"

#include <inttypes.h>

enum { MOST_INSTRUCTION_BYTES = 16 };

/* The bytes that a block is made of. */
struct source {
    const uint8_t *bytes;
    size_t size;
    uint8_t straddling[2 * MOST_INSTRUCTION_BYTES];
};

void translate_flush(struct engine *engine)
{
    memory_reset(&engine->memory);
    code_cache_empty(engine->cache);
}

static bool is_checked_at(const struct code_cache *cache, uint64_t pc)
{
    for (uint32_t i = 0; i < cache->checked_count; i++) {
        if (cache->checked_pcs[i] == pc) {
            return true;
        }
    }
    return false;
}

bool translate_check_at(struct engine *engine, uint64_t pc)
{
    struct code_cache *cache = engine->cache;
    if (is_checked_at(cache, pc)) {
        return false;
    }
    cache->checked_count -= cache->checked_count == MOST_CHECKED_PCS;
    memmove(cache->checked_pcs + 1, cache->checked_pcs, cache->checked_count++ * sizeof pc);
    cache->checked_pcs[0] = pc;
    translate_flush(engine);
    return true;
}

/* Whether the instruction has to run alone, so that C code can count it or see what it does. */
static bool must_step(const struct engine *engine, const struct block *block,
                      const struct instruction *instruction)
{
    uint32_t traits = TRAIT_HOST | TRAIT_STEPPED | TRAIT_REPEATS | TRAIT_AMBIGUOUS | TRAIT_CHECKED;
    if (block->key.mode & MODE_MODELS_MEMORY) {
        traits |= TRAIT_MAINTAINS | TRAIT_REMAPS | TRAIT_EXCLUSIVE;
        if (instruction->loads + instruction->stores > MODELS_MOST_ACCESSES) {
            return true;
        }
    }
    if (block->key.mode & MODE_OBSERVED) { /* an observer may ask whether interrupts are masked */
        traits |= TRAIT_MASKING | (instruction_is_branch(instruction) ? 0 : TRAIT_PREDICATED);
    }
    traits |= engine_has_peers(engine) ? TRAIT_ORDERED | TRAIT_YIELDS : 0;
    traits |= engine->isa->yields_alone != NULL ? TRAIT_YIELDS : 0;
    traits |= (engine->stepped_events & MASKED_EVENTS) ? TRAIT_MASKING : 0;
    return (instruction->traits & traits) != 0 ||
           (instruction->events & engine->stepped_events) != 0 ||
           (lanes_unusual_attributes(instruction->events, instruction->attributes,
                                     instruction->loads, instruction->stores) &
            engine->stepped_attributes) != 0 ||
           probes_break_within(&engine->core.probes, block_pc_of(block, instruction), 1);
}

/* Decodes the instruction after the block's last, and does not add it. */
static bool decode_next(struct engine *engine, struct block *block, const struct source *source)
{
    struct instruction *next = &block->instructions[block->count];
    bool is_whole =
        block->size < source->size &&
        engine->isa->decode(engine, source->bytes + block->size, source->size - block->size,
                            block->count != 0 ? next - 1 : NULL, next);
    next->offset = (uint16_t)block->size;
    if (is_checked_at(engine->cache, block_pc_of(block, next))) {
        next->traits = (next->traits & ~(uint32_t)TRAIT_BULK) | TRAIT_CHECKED;
    }
    return is_whole;
}

/* Takes instructions up to the end of a branch or of one that masks, or up to one that has to be
 * stepped. If the first is such a one, the block is a step. */
static void decode(struct engine *engine, struct block *block, const struct source *source,
                   uint32_t most)
{
    struct instruction *instructions = block->instructions;
    bool is_in_slot = false;
    block->count = block->size = 0;
    block->branch = NULL;
    *instructions = (struct instruction){0};
    while ((block->branch == NULL || is_in_slot) && block->count < most &&
           decode_next(engine, block, source)) {
        const struct instruction *next = &instructions[block->count];
        if (must_step(engine, block, next) || (is_in_slot && instruction_is_branch(next))) {
            break;
        }
        block->branch = instruction_is_branch(next) ? next : block->branch;
        is_in_slot = (next->traits & TRAIT_DELAYED) != 0;
        block->count++;
        block->size += next->size;
        if (next->traits & TRAIT_MASKING) {
            break;
        }
    }
    if (is_in_slot) { /* Unicorn cannot stop between a branch and its slot */
        block->branch = NULL;
        block->size -= instructions[--block->count].size;
    }
    if (block->count == 0 || block->key.is_step) {
        instructions->traits |=
            (instructions->traits & (TRAIT_DELAYED | TRAIT_HOST_IF_STEPPED)) ? TRAIT_HOST : 0;
        block->kind = BLOCK_STEP;
        block->branch = NULL;
        block->count = 1;
        block->size = instructions->size;
    }
}

static void *keep(struct engine *engine, const void *bytes, size_t size)
{
    return memcpy(code_cache_allocate(engine->cache, size), bytes, size);
}

/* `draft` has the key, the kind and the pages. */
static struct block *make(struct engine *engine, const struct block *draft,
                          const struct source *source, uint32_t most, bool is_far)
{
    struct instruction decoded[MAX_BLOCK_INSTRUCTIONS];
    struct access_site sites[MAX_BLOCK_SITES];
    struct block *block = keep(engine, draft, sizeof *draft);
    block->engine = engine;
    block->number = engine->cache->count + 1;
    block->sites = sites;
    do {
        block->instructions = decoded;
        decode(engine, block, source, most);
        block->instructions = keep(engine, decoded, block->count * sizeof *decoded);
        block->branch =
            block->branch != NULL ? &block->instructions[block->branch - decoded] : NULL;
        block->cost = block_cost(block, 0, block->count);
        if (engine_is_followed(engine)) {
            follower_describe(engine, block);
        }
        most = engine->target->ops->translate(engine->target, block, source->bytes, is_far);
    } while (most != block->count && most != 0);

    block->sites = keep(engine, sites, most != 0 ? block->site_count * sizeof *sites : 0);
    if (most == 0) {
        engine->has_crashed = true;
        pmusim_fail(&engine->core.crash, "Unicorn cannot translate the instruction at 0x%" PRIx64,
                    block->key.pc);
        return NULL;
    }
    code_cache_add(engine->cache, block);
    if (engine->reporter.active) {
        block->records = code_cache_allocate(engine->cache, reporter_plan_size(block));
        reporter_plan(&engine->reporter, block);
    }
    return block;
}

static uint32_t room_in_page(uint64_t pc)
{
    return PAGE_BYTES - (uint32_t)(pc % PAGE_BYTES);
}

static bool fetch(struct engine *engine, const struct block_key *key, uint64_t address,
                  struct place *place)
{
    return access_translate(engine, address, ACCESS_FETCH, key->is_user, place) &&
           place->bytes != NULL;
}

static struct block *unfetchable(struct engine *engine, const struct block_key *key)
{
    engine->unfetchable_instruction =
        (struct instruction){.traits = TRAIT_HOST, .operation = OPERATION_UNFETCHABLE};
    engine->unfetchable = (struct block){.key = *key,
                                         .kind = BLOCK_STEP,
                                         .count = 1,
                                         .instructions = &engine->unfetchable_instruction};
    return &engine->unfetchable;
}

/* The next page is looked at only if the first instruction reaches into it, so translating sets no
 * accessed bit that running would not. */
static struct block *make_new(struct engine *engine, const struct block_key *key,
                              struct place place, bool is_far)
{
    struct block draft = {.key = *key,
                          .bytes = place.bytes,
                          .physical = place.physical,
                          .page_tags = {tlb_code_tag(key->pc, place.physical)}};
    struct source source = {place.bytes, room_in_page(key->pc), {0}};
    struct instruction first;
    uint32_t most = key->is_step ? 1 : MAX_BLOCK_INSTRUCTIONS;
    if (!engine->isa->decode(engine, source.bytes, source.size, NULL, &first)) {
        struct place second;
        if (source.size > MOST_INSTRUCTION_BYTES ||
            !fetch(engine, key, key->pc + source.size, &second)) {
            return unfetchable(engine, key);
        }
        draft.second_page = second.bytes;
        draft.page_tags[1] = tlb_code_tag(key->pc + source.size, second.physical);
        memcpy(mempcpy(source.straddling, source.bytes, source.size), second.bytes,
               MOST_INSTRUCTION_BYTES);
        source.bytes = source.straddling;
        source.size += MOST_INSTRUCTION_BYTES;
        most = 1;
        if (!engine->isa->decode(engine, source.bytes, source.size, NULL, &first)) {
            return unfetchable(engine, key);
        }
    }
    struct block *block = make(engine, &draft, &source, most, is_far);
    if (block != NULL) {
        memory_watch_block(&engine->memory, block);
    }
    return block;
}

static bool has_same_second_page(struct engine *engine, const struct block *block)
{
    struct place second;
    return fetch(engine, &block->key, block->key.pc + room_in_page(block->key.pc), &second) &&
           second.bytes == block->second_page && !block->is_dropped;
}

static inline bool serves(const struct block *block, enum wanted_block wanted)
{
    return block != NULL &&
           (wanted != WANT_FAR || block->far_entry != NULL || block->kind == BLOCK_STEP);
}

__attribute__((noinline)) static struct block *
find_slowly(struct engine *engine, struct block_key *key, enum wanted_block wanted)
{
    struct place place;
    if (!fetch(engine, key, key->pc, &place)) {
        return unfetchable(engine, key);
    }
    /* In a divided page, which the TLB does not take, each instruction has to be fetched. */
    if (access_tlbs(engine)[key->is_user].entries[tlb_index_of(key->pc)].code !=
        tlb_code_tag(key->pc, place.physical)) {
        key->is_step = true;
        key->mode = 0;
    }
    struct block *block = code_cache_find(engine->cache, key, place.bytes);
    if (serves(block, wanted) &&
        (block->second_page == NULL || has_same_second_page(engine, block))) {
        return block;
    }
    if (block != NULL) {
        code_cache_drop(engine->cache, block);
    }
    return make_new(engine, key, place, wanted == WANT_FAR);
}

/* The code of a mode holds the addresses of one CPU's models, and what is stepped depends on that
 * CPU's counters. Plain counting, and a step, reach everything through the guest's registers. */
static uint8_t owner_of(const struct engine *engine, const struct block_key *key)
{
    bool is_own =
        engine->translates_alone ||
        (!key->is_step && (key->mode | engine->stepped_events | engine->stepped_attributes) != 0);
    return is_own ? (uint8_t)(engine->core.cpu + 1) : 0;
}

struct block *translate_find(struct engine *engine, enum wanted_block wanted)
{
    struct block_key key;
    engine->target->ops->read_key(engine->target, &key);
    key.level = (uint8_t)engine->level;
    key.is_step = wanted == WANT_STEP;
    key.mode = key.is_step ? 0 : engine->mode;
    key.owner = engine_has_peers(engine) ? owner_of(engine, &key) : 0;

    const struct tlb_entry *entries = engine->memory.tlbs.current[key.is_user].entries;

    /* Testing a guess is faster than a look-up, since the host need not wait for the result. */
    struct block *last = engine->cache->last_found;
    struct block *block = last != NULL ? last->successor : NULL;
    if (block == NULL || !block_has_key(block, &key) || block->is_dropped ||
        entries[tlb_index_of(key.pc)].code != block->page_tags[0]) {
        const struct tlb_entry *entry = &entries[tlb_index_of(key.pc)];
        block = entry->read == key.pc - key.pc % PAGE_BYTES && entry->code != 0
                    ? code_cache_find(engine->cache, &key, tlb_host_address(entry, key.pc))
                    : NULL;
    }
    if (!serves(block, wanted) || block->second_page != NULL) {
        block = find_slowly(engine, &key, wanted);
    }
    engine->cache->last_found = block != &engine->unfetchable ? block : NULL;
    if (last != NULL) {
        last->successor = engine->cache->last_found;
    }
    return block;
}

/* A prefix needs no watch: it is dropped with its whole block, through which alone it is reached.
 */
struct block *translate_prefix(struct engine *engine, struct block *whole, uint32_t count)
{
    if (whole->prefixes == NULL) {
        whole->prefixes = code_cache_allocate(engine->cache, whole->count * sizeof(void *));
    }
    struct block **prefix = &whole->prefixes[count - 1];
    if (*prefix == NULL && code_cache_has_room(engine->cache)) {
        const struct block draft = {.key = whole->key,
                                    .bytes = whole->bytes,
                                    .physical = whole->physical,
                                    .kind = BLOCK_PREFIX};
        const struct source source = {whole->bytes, whole->size, {0}};
        *prefix = make(engine, &draft, &source, count, false);
    }
    return *prefix;
}
