#include "profilers/histogram.h"

static uintptr_t bins_in_use(const struct histogram *histogram)
{
    return histogram->size == 0 ? 0 : ((histogram->size - 1) >> histogram->shift) + 1;
}

static uintptr_t bin_address(const struct histogram *histogram, uintptr_t bin)
{
    return histogram->start + (bin << histogram->shift);
}

void histogram_init(struct histogram *histogram, uint32_t *bins, uint32_t bin_count,
                    uintptr_t start, uintptr_t end)
{
    *histogram = (struct histogram){.start = start, .size = end - start, .bins = bins};
    while (bins_in_use(histogram) > bin_count) {
        histogram->shift++;
    }
    for (uintptr_t bin = 0; bin < bins_in_use(histogram); bin++) {
        bins[bin] = 0;
    }
}

uint64_t histogram_sum(const struct histogram *histogram, uintptr_t start, uintptr_t end)
{
    uint64_t sum = 0;
    for (uintptr_t bin = 0; bin < bins_in_use(histogram); bin++) {
        uintptr_t address = bin_address(histogram, bin);
        sum += start <= address && address < end ? histogram->bins[bin] : 0;
    }
    return sum;
}
