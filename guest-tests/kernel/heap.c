#include "kernel/heap.h"

#include "runtime/machine.h"

enum { HEAP_BYTES = 96 << 20 };

/* Blocks lie end to end. Free neighbours are joined when a search meets them. */
struct block {
    _Alignas(8) size_t size; /* this header included */
    bool is_used;
};

static struct block *block_at(uintptr_t address)
{
    return (struct block *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static size_t rounded_up(size_t size)
{
    return (size + sizeof(struct block) - 1) / sizeof(struct block) * sizeof(struct block);
}

void *heap_allocate(size_t size)
{
    uintptr_t start = rounded_up((uintptr_t)image_end);
    uintptr_t end = start + HEAP_BYTES;
    if (block_at(start)->size == 0) { /* RAM starts as zeros */
        block_at(start)->size = HEAP_BYTES;
    }
    size_t needed = size < HEAP_BYTES ? rounded_up(size) + sizeof(struct block) : SIZE_MAX;
    for (uintptr_t at = start; at < end; at += block_at(at)->size) {
        struct block *block = block_at(at);
        while (!block->is_used && at + block->size < end && !block_at(at + block->size)->is_used) {
            block->size += block_at(at + block->size)->size;
        }
        if (!block->is_used && block->size >= needed) {
            if (block->size > needed) {
                *block_at(at + needed) = (struct block){block->size - needed, false};
            }
            *block = (struct block){needed, true};
            return block + 1;
        }
    }
    return NULL;
}

void heap_free(void *memory)
{
    if (memory != NULL) {
        ((struct block *)memory - 1)->is_used = false;
    }
}
