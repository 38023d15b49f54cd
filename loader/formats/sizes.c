#include "loader/formats/sizes.h"

#include <inttypes.h>
#include <stdio.h>

/* What a 32-bit address space holds beside its devices. */
#define LARGEST_MEMORY (3 * GIB)

struct phrase size_in_words(uint64_t size)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    uint64_t scale = 1;
    size_t unit = 0;
    for (; size / scale >= KIB; unit++) {
        scale *= KIB;
    }

    struct phrase words;
    snprintf(words.text, sizeof words.text, "%.*f %s", size % scale == 0 ? 0 : 1,
             (double)size / (double)scale, size == 1 ? "byte" : units[unit]);
    return words;
}

struct phrase memory_advice(uint64_t needed, const char *otherwise)
{
    struct phrase advice;
    if (needed > LARGEST_MEMORY) {
        snprintf(advice.text, sizeof advice.text, "%s", otherwise);
        return advice;
    }

    uint64_t size = MIB;
    while (size < needed) {
        size += size < GIB ? size : GIB;
    }
    snprintf(advice.text, sizeof advice.text, "try --memory %" PRIu64 "%c",
             size / (size < GIB ? MIB : GIB), size < GIB ? 'M' : 'G');
    return advice;
}
