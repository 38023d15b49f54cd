/* The kernel's allocator, on a fixed pool whose memory is never used twice. */
#ifndef LINUX_SHIM_LINUX_SLAB_H
#define LINUX_SHIM_LINUX_SLAB_H

#include <stddef.h>
#include <stdint.h>

#define GFP_KERNEL 0

void *kzalloc(size_t size, uint32_t flags);
void kfree(const void *block);

/* For tests: how many blocks have not been freed. */
uint32_t slab_blocks_in_use(void);

#endif
