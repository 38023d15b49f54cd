/* Sizes as messages give them. Private to the loader. */
#ifndef LOADER_FORMATS_SIZES_H
#define LOADER_FORMATS_SIZES_H

#include <stdint.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

struct phrase {
    char text[64];
};

/* "100 bytes", "8 KiB", "1.5 MiB". */
struct phrase size_in_words(uint64_t size);

/* "try --memory 2G", for main memory of at least `needed` bytes, or else `otherwise` if no machine
 * can have that much. */
struct phrase memory_advice(uint64_t needed, const char *otherwise);

#endif
