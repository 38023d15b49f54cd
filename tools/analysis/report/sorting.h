/* A stable radix sort of pointers, by a number. qsort would follow each pointer twenty times over,
 * and on a large profile miss the host's cache each time. */
#ifndef TOOLS_ANALYSIS_REPORT_SORTING_H
#define TOOLS_ANALYSIS_REPORT_SORTING_H

#include <stddef.h>
#include <stdint.h>

void sort_by_key(void *pointers, size_t count, uint64_t (*key_of)(const void *item));

#endif
