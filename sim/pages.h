/* The pages of RAM that hold anything. */
#ifndef SIM_PAGES_H
#define SIM_PAGES_H

#include "pmusim/bus.h"

enum { RAM_PAGE_BYTES = 4096 };

/* Returns false to end the walk. */
typedef bool page_visitor(void *context, uint64_t address, const uint8_t *bytes);

/* Visits each page that is not all zeros, bank by bank and upward. The time that it takes goes by
 * the pages that the guest has touched. Returns false if the visitor did. */
bool pages_visit(const struct pmusim_ram *ram, page_visitor *visit, void *context);

#endif
