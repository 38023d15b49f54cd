/* A histogram of program counters, in bins of equal width. */
#ifndef PROFILERS_HISTOGRAM_H
#define PROFILERS_HISTOGRAM_H

#include <stdint.h>

struct histogram {
    uintptr_t start;
    uintptr_t size;
    uint32_t shift; /* a bin covers 2^shift bytes */
    uint32_t *bins;
    uint32_t outside; /* samples that fell in no bin */
};

/* Covers the addresses from `start` up to `end` as finely as `bin_count` bins allow, which must be
 * at least 2, and empties them. */
void histogram_init(struct histogram *histogram, uint32_t *bins, uint32_t bin_count,
                    uintptr_t start, uintptr_t end);

static inline void histogram_add(struct histogram *histogram, uintptr_t pc)
{
    uintptr_t offset = pc - histogram->start;
    if (offset < histogram->size) {
        histogram->bins[offset >> histogram->shift]++;
    } else {
        histogram->outside++;
    }
}

/* The samples in the bins that begin from `start` up to `end`. */
uint64_t histogram_sum(const struct histogram *histogram, uintptr_t start, uintptr_t end);

#endif
