#include "cpu/unicorn/code_cache.h"

#include <sys/mman.h>

enum {
    MAX_BLOCKS = 1 << 20,
    ARENA_BYTES = 256 << 20, /* of address space; pages are touched as they are used */
    MOST_BYTES_FOR_A_BLOCK = 1 << 20,
    SMALL_GUEST_BYTES = 256 << 10, /* of the arena, which are not worth a huge page */
};

#define BUCKET_BYTES (sizeof(void *) << CODE_CACHE_BUCKET_BITS)
#define INDEX_BYTES (BUCKET_BYTES + MAX_BLOCKS * sizeof(void *))

bool code_cache_open(struct code_cache *cache, struct target *target)
{
    uint8_t *space = mmap(NULL, INDEX_BYTES + ARENA_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED) {
        return false;
    }
    madvise(space + INDEX_BYTES + SMALL_GUEST_BYTES, ARENA_BYTES - SMALL_GUEST_BYTES,
            MADV_HUGEPAGE);
    *cache = (struct code_cache){.target = target,
                                 .buckets = (struct block **)space,
                                 .numbered = (struct block **)(space + BUCKET_BYTES),
                                 .arena = space + INDEX_BYTES};
    return true;
}

void code_cache_close(struct code_cache *cache)
{
    if (cache->buckets != NULL) {
        munmap(cache->buckets, INDEX_BYTES + ARENA_BYTES);
    }
}

void code_cache_empty(struct code_cache *cache)
{
    for (; cache->count != 0; cache->count--) {
        const struct block *block = cache->numbered[cache->count];
        *code_cache_bucket(cache, &block->key, block->bytes) = NULL;
    }
    cache->arena_used = 0;
    cache->is_full = false;
    cache->last_found = NULL;
    cache->target->ops->forget_code(cache->target);
}

void *code_cache_allocate(struct code_cache *cache, size_t size)
{
    void *memory = cache->arena + cache->arena_used;
    cache->arena_used += (size + EXIT_MASK) & ~(size_t)EXIT_MASK;
    cache->is_full |= cache->arena_used + MOST_BYTES_FOR_A_BLOCK >= ARENA_BYTES;
    return memset(memory, 0, size);
}

void code_cache_add(struct code_cache *cache, struct block *block)
{
    cache->numbered[++cache->count] = block;
    cache->is_full |=
        cache->count + 1 >= MAX_BLOCKS || !cache->target->ops->has_room(cache->target);
    if (block->kind != BLOCK_PREFIX) {
        struct block **bucket = code_cache_bucket(cache, &block->key, block->bytes);
        block->next = *bucket;
        *bucket = block;
    }
}

void code_cache_link(struct code_cache *cache, struct link *link, struct block *block)
{
    cache->target->ops->link(link, link->leaves_page ? block->far_entry : block->entry);
    link->next = block->incoming;
    block->incoming = link;
}

void code_cache_unlink(struct code_cache *cache, struct block *block)
{
    for (; block->incoming != NULL; block->incoming = block->incoming->next) {
        cache->target->ops->link(block->incoming, block->incoming->stub);
    }
}

void code_cache_drop(struct code_cache *cache, struct block *block)
{
    if (block->is_dropped) {
        return;
    }
    block->is_dropped = true;
    struct block **place = code_cache_bucket(cache, &block->key, block->bytes);
    while (*place != block) {
        place = &(*place)->next;
    }
    *place = block->next;
    code_cache_unlink(cache, block);
    if (block->jump_slot != NULL && *block->jump_slot == block->code) {
        cache->target->ops->clear_jump_slot(cache->target, block->jump_slot);
    }
}

const struct block *code_cache_block_at(const struct code_cache *cache, uintptr_t host_pc)
{
    uint32_t low = 1;
    for (uint32_t length = cache->count; length > 1; length -= length / 2) {
        low += (uintptr_t)cache->numbered[low + length / 2]->code < host_pc ? length / 2 : 0;
    }
    return cache->numbered[low];
}
