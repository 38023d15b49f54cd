/* Memory from the 96 MiB after the guest's image, for one task at a time. */
#ifndef KERNEL_HEAP_H
#define KERNEL_HEAP_H

#include <stddef.h>

/* NULL if there is no room. The memory is not cleared. */
void *heap_allocate(size_t size);
void heap_free(void *memory);

#endif
