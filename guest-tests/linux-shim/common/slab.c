#include "linux-shim/common/linux/slab.h"

enum { POOL_BYTES = 256 << 10, ALIGNMENT = 64 };

static _Alignas(ALIGNMENT) uint8_t pool[POOL_BYTES];
static size_t used;
static uint32_t blocks;

void *kzalloc(size_t size, uint32_t flags)
{
    (void)flags;
    if (size > POOL_BYTES - used) {
        return NULL;
    }
    void *block = pool + used;
    used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    blocks++;
    return block;
}

void kfree(const void *block)
{
    blocks -= block != NULL;
}

uint32_t slab_blocks_in_use(void)
{
    return blocks;
}
