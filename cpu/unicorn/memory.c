#include "cpu/unicorn/memory.h"

#include <stdlib.h>

enum {
    DESCRIPTOR_UNIT = 4,
    PAGE_UNITS = PAGE_BYTES / DESCRIPTOR_UNIT,
    WHOLE_SPACE_SHIFT = 63,

    /* A page that has been given over to other data may never have all of its watched bytes
     * overwritten. After so many stores that miss them, it is dropped whole. The number doubles
     * each time, so that a page that really mixes the two pays little. */
    FIRST_PATIENCE = 2048,
    MOST_DOUBLINGS = 10,
};

/* The part of a block that lies in a page. */
struct watched_block {
    struct watched_block *next;
    struct block *block;
    uint32_t start;
    uint32_t end;
};

/* The same TLBs of each of these CPUs, which may be more than are needed. */
struct tlb_set {
    uint64_t cpus;
    uint32_t tlbs;
};

/* What has been derived from a watched page. It is allocated in the code cache, and so is freed
 * when that is emptied. */
struct watch {
    struct watch *next;
    struct frame *frame;
    uint32_t patience;

    uint64_t code[PAGE_BYTES / 64]; /* a bit for each byte that a block may hold */
    struct watched_block *blocks;

    /* For each unit of a walked descriptor, the start of its virtual range plus its shift. Else 0.
     */
    uint64_t *ranges;
    uint32_t range_count;
    struct tlb_set walkers; /* that the walks were for */
};

/* A physical page. */
struct frame {
    struct watch *watch; /* NULL if it has never been watched */

    /* Generated code can store to it only through these two virtual pages, in these TLBs. */
    uint64_t aliases[2];
    uint64_t alias_cpus[2];
    uint16_t alias_tlbs[2];
    uint8_t doublings;
    bool is_watched;
};

_Static_assert(TLB_COUNT <= 16, "a set of TLBs fits `alias_tlbs`");

/* The first of a set. */
static struct memory *cpu_of(const struct memory *memory, uint64_t cpus)
{
    return memory->shared->cpus[__builtin_ctzll(cpus)];
}

bool memory_open(struct memory *memory, struct memory *first, const struct pmusim_ram *ram,
                 struct code_cache *cache, struct target_state *state,
                 struct pmusim_known_pages *known)
{
    *memory = (struct memory){
        .ram = ram, .cache = cache, .state = state, .known = known, .shared = &first->own};
    struct shared_memory *shared = memory->shared;
    memory->cpu_bit = UINT64_C(1) << shared->cpu_count;
    shared->cpus[shared->cpu_count++] = memory;
    bool is_open = tlbs_open(&memory->tlbs);
    for (uint32_t i = 0; memory == first && i < ram->bank_count; i++) {
        shared->frames[i] = calloc(ram->banks[i].size / PAGE_BYTES, sizeof(struct frame));
        is_open &= shared->frames[i] != NULL;
    }
    return is_open;
}

void memory_close(struct memory *memory)
{
    for (size_t i = 0; i < PMUSIM_MAX_BANKS; i++) {
        free(memory->own.frames[i]);
    }
    tlbs_close(&memory->tlbs);
}

/* Invalidates the copies of TLB entries that generated code and the PMU keep. */
static void forget_copies(struct memory *memory)
{
    memory->state->stack_page = TLB_NO_PAGE;
    memory->known->trace.description = NULL;
    memory->known->epoch++;
}

static void drop_range(struct memory *memory, uint32_t tlbs, uint64_t start, uint64_t size)
{
    tlbs_drop_range(&memory->tlbs, tlbs & memory->tlbs.used, start, size);
    forget_copies(memory);
}

void memory_unmap(struct memory *memory, uint64_t start, uint64_t size)
{
    drop_range(memory, UINT32_MAX, start, size);
}

void memory_reset(struct memory *memory)
{
    struct shared_memory *shared = memory->shared;
    for (struct watch *watch = shared->watches; watch != NULL; watch = watch->next) {
        watch->frame->watch = NULL;
        watch->frame->is_watched = false;
    }
    shared->watches = NULL;
    for (uint32_t i = 0; i < shared->cpu_count; i++) {
        memory_unmap(shared->cpus[i], 0, UINT64_MAX);
    }
}

static uint32_t bank_of(const struct memory *memory, const uint8_t *bytes)
{
    uint32_t i = 0;
    while ((uintptr_t)bytes - (uintptr_t)memory->ram->banks[i].bytes >=
           memory->ram->banks[i].size) {
        i++;
    }
    return i;
}

uint64_t memory_physical(const struct memory *memory, const uint8_t *bytes)
{
    const struct pmusim_bank *bank = &memory->ram->banks[bank_of(memory, bytes)];
    return bank->base + (uint64_t)(bytes - bank->bytes);
}

static struct frame *frame_of(const struct memory *memory, const uint8_t *bytes)
{
    uint32_t bank = bank_of(memory, bytes);
    return &memory->shared->frames[bank][(bytes - memory->ram->banks[bank].bytes) / PAGE_BYTES];
}

/* Each bank of RAM is page-aligned on the host, so a host address has the guest's page offset. */
static uint32_t offset_of(const uint8_t *bytes)
{
    return (uintptr_t)bytes % PAGE_BYTES;
}

bool memory_is_watched(const struct memory *memory, const uint8_t *bytes)
{
    return frame_of(memory, bytes)->is_watched;
}

bool memory_holds_descriptors(const struct memory *memory, const uint8_t *bytes)
{
    const struct frame *frame = frame_of(memory, bytes);
    return frame->is_watched && frame->watch->range_count != 0;
}

/* Beginning to watch. */

static void drop_alias(struct memory *memory, struct frame *frame, size_t index)
{
    memory->state->stack_page = TLB_NO_PAGE;
    for (uint64_t *cpus = &frame->alias_cpus[index]; *cpus != 0; *cpus &= *cpus - 1) {
        struct tlbs *tlbs = &cpu_of(memory, *cpus)->tlbs;
        tlbs_drop_writes(tlbs, frame->alias_tlbs[index] & tlbs->used, frame->aliases[index]);
    }
    frame->alias_tlbs[index] = 0;
}

static void add_alias(struct memory *memory, struct frame *frame, const struct tlb *tlb,
                      uint64_t page)
{
    if (frame->aliases[0] != page && frame->aliases[1] != page) {
        drop_alias(memory, frame, 1);
        frame->aliases[1] = frame->aliases[0];
        frame->alias_tlbs[1] = frame->alias_tlbs[0];
        frame->alias_cpus[1] = frame->alias_cpus[0];
        frame->aliases[0] = page;
        frame->alias_cpus[0] = 0;
        frame->alias_tlbs[0] = 0;
    }
    frame->alias_tlbs[frame->aliases[0] != page] |= (uint16_t)tlb->bit;
    frame->alias_cpus[frame->aliases[0] != page] |= memory->cpu_bit;
}

static struct watch *watch_page(struct memory *memory, const uint8_t *bytes)
{
    struct frame *frame = frame_of(memory, bytes);
    if (frame->watch == NULL) {
        frame->watch = code_cache_allocate(memory->cache, sizeof(struct watch));
        frame->watch->frame = frame;
        frame->watch->next = memory->shared->watches;
        memory->shared->watches = frame->watch;
    }
    if (!frame->is_watched) {
        frame->is_watched = true;
        frame->watch->patience = (uint32_t)FIRST_PATIENCE << frame->doublings;
        drop_alias(memory, frame, 0);
        drop_alias(memory, frame, 1);
        for (uint32_t i = 0; i < memory->shared->cpu_count; i++) {
            forget_copies(memory->shared->cpus[i]);
        }
    }
    return frame->watch;
}

static void watch_descriptor(struct memory *memory, const struct tlb *tlb, uint64_t address,
                             const struct descriptor *descriptor)
{
    struct watch *watch = watch_page(memory, descriptor->bytes);
    if (watch->ranges == NULL) {
        watch->ranges = code_cache_allocate(memory->cache, PAGE_UNITS * sizeof *watch->ranges);
    }
    uint64_t range = (address >> descriptor->shift << descriptor->shift) + descriptor->shift;
    uint64_t *unit = &watch->ranges[offset_of(descriptor->bytes) / DESCRIPTOR_UNIT];
    for (uint32_t done = 0; done < descriptor->size; done += DESCRIPTOR_UNIT, unit++) {
        watch->range_count += *unit == 0;
        *unit = *unit == 0 || *unit == range ? range : WHOLE_SPACE_SHIFT;
    }
    watch->walkers.cpus |= memory->cpu_bit;
    watch->walkers.tlbs |= tlb->bit;
}

void memory_map(struct memory *memory, struct tlb *tlb, uint64_t address, const uint8_t *bytes,
                const struct mapping *mapping)
{
    if (!code_cache_has_room(memory->cache)) {
        return;
    }
    for (uint32_t i = 0; i < mapping->descriptor_count; i++) {
        watch_descriptor(memory, tlb, address, &mapping->descriptors[i]);
    }
    uint64_t page = address - address % PAGE_BYTES;
    struct frame *frame = frame_of(memory, bytes);
    if (mapping->writable && !frame->is_watched) {
        add_alias(memory, frame, tlb, page);
    }
    *tlb_claim(tlb, address) = (struct tlb_entry){
        .read = page + (mapping->is_execute_only ? TLB_UNREADABLE : 0),
        .write = mapping->writable ? page + (frame->is_watched ? TLB_WATCHED : 0) : TLB_NO_PAGE,
        .code = mapping->executable ? tlb_code_tag(address, mapping->physical) : 0,
        .addend = (uintptr_t)bytes - address,
    };
}

/* The bits of word `word` that stand for the bytes from `start` up to `end`. */
static uint64_t bits_within(uint32_t word, uint32_t start, uint32_t end)
{
    uint64_t from = start > word * 64 ? UINT64_MAX << start % 64 : UINT64_MAX;
    return end < (word + 1) * 64 ? from & ~(UINT64_MAX << end % 64) : from;
}

static void mark_code(struct watch *watch, const struct watched_block *held)
{
    for (uint32_t word = held->start / 64; word * 64 < held->end; word++) {
        watch->code[word] |= bits_within(word, held->start, held->end);
    }
}

static void watch_code(struct memory *memory, struct block *block, const uint8_t *bytes,
                       uint32_t size)
{
    struct watch *watch = watch_page(memory, bytes);
    struct watched_block *held = code_cache_allocate(memory->cache, sizeof *held);
    *held = (struct watched_block){watch->blocks, block, offset_of(bytes), offset_of(bytes) + size};
    watch->blocks = held;
    mark_code(watch, held);
}

void memory_watch_block(struct memory *memory, struct block *block)
{
    uint32_t room = PAGE_BYTES - offset_of(block->bytes);
    watch_code(memory, block, block->bytes, block->size < room ? block->size : room);
    if (block->size > room) {
        watch_code(memory, block, block->second_page, block->size - room);
    }
}

/* Stores. */

static bool holds_code(const struct watch *watch, uint32_t start, uint32_t end)
{
    uint64_t found = 0;
    for (uint32_t word = start / 64; word * 64 < end; word++) {
        found |= watch->code[word] & bits_within(word, start, end);
    }
    return found != 0;
}

static bool holds_descriptor(const struct watch *watch, uint32_t start, uint32_t end)
{
    uint64_t found = 0;
    for (uint32_t unit = start / DESCRIPTOR_UNIT;
         watch->range_count != 0 && unit * DESCRIPTOR_UNIT < end; unit++) {
        found |= watch->ranges[unit];
    }
    return found != 0;
}

static void drop_code(struct memory *memory, struct watch *watch, uint32_t start, uint32_t end)
{
    if (!holds_code(watch, start, end)) {
        return;
    }
    memset(watch->code, 0, sizeof watch->code);
    for (struct watched_block **place = &watch->blocks; *place != NULL;) {
        const struct watched_block *held = *place;
        if (held->start < end && start < held->end) {
            code_cache_drop(memory->cache, held->block);
        }
        if (held->block->is_dropped) {
            *place = held->next;
        } else {
            mark_code(watch, held);
            place = &(*place)->next;
        }
    }
}

static void drop_mappings(struct memory *memory, struct watch *watch, uint32_t start, uint32_t end)
{
    uint64_t dropped = 0;
    for (uint32_t unit = start / DESCRIPTOR_UNIT;
         watch->range_count != 0 && unit * DESCRIPTOR_UNIT < end; unit++) {
        uint64_t range = watch->ranges[unit];
        if (range != 0 && range != dropped) {
            for (uint64_t cpus = watch->walkers.cpus; cpus != 0; cpus &= cpus - 1) {
                drop_range(cpu_of(memory, cpus), watch->walkers.tlbs, range - range % PAGE_BYTES,
                           UINT64_C(1) << range % 64);
            }
            dropped = range;
        }
        watch->range_count -= range != 0;
        watch->ranges[unit] = 0;
    }
    watch->walkers = watch->range_count != 0 ? watch->walkers : (struct tlb_set){0};
}

bool memory_store_drops(const struct memory *memory, const uint8_t *bytes, uint32_t size)
{
    const struct frame *frame = frame_of(memory, bytes);
    uint32_t start = offset_of(bytes);
    return frame->is_watched &&
           (frame->watch->patience == 0 || holds_code(frame->watch, start, start + size) ||
            holds_descriptor(frame->watch, start, start + size));
}

void memory_note_store(struct memory *memory, const uint8_t *bytes, uint32_t size)
{
    struct frame *frame = frame_of(memory, bytes);
    struct watch *watch = frame->watch;
    if (!frame->is_watched) {
        return;
    }
    uint32_t start = offset_of(bytes);
    if (watch->patience-- == 0) {
        frame->doublings = (uint8_t)(frame->doublings + (frame->doublings < MOST_DOUBLINGS));
        start = 0;
        size = PAGE_BYTES;
    }
    drop_code(memory, watch, start, start + size);
    drop_mappings(memory, watch, start, start + size);
    frame->is_watched = watch->blocks != NULL || watch->range_count != 0;
}

void memory_set_bits(struct memory *memory, uint8_t *byte, uint8_t bits)
{
    if ((*byte & bits) == bits) {
        return;
    }
    *byte |= bits;
    struct frame *frame = frame_of(memory, byte);
    if (frame->is_watched) {
        drop_code(memory, frame->watch, offset_of(byte), offset_of(byte) + 1);
    }
}
