#include "cpu/unicorn/watch.h"

#include "cpu/unicorn/isa.h"

#include <assert.h>

static_assert((int)PMUSIM_MAX_WATCHED_BYTES <= (int)PAGE_BYTES, "a watchpoint has two pages");

void watch_note_mapping(struct watch *watch, const struct probes *probes, uint64_t page,
                        uint64_t physical)
{
    for (size_t i = 0; i < probes->set.watchpoint_count; i++) {
        const struct pmusim_watchpoint *watchpoint = &probes->set.watchpoints[i];
        if (watchpoint_overlaps(watchpoint, page, PAGE_BYTES)) {
            watch->pages[i][page > watchpoint->address] =
                (struct watched_page){true, page, physical};
        }
    }
}

void watch_note_access(const struct watch *watch, struct probes *probes, uint64_t physical,
                       uint32_t size, bool is_store)
{
    for (size_t i = 0; i < probes->set.watchpoint_count * 2; i++) {
        const struct watched_page *known = &watch->pages[i / 2][i % 2];
        uint64_t offset = physical - known->physical;
        if (known->is_known && (offset < PAGE_BYTES || -offset < size)) {
            probes_note_access(probes, known->page + offset, size, is_store);
        }
    }
}
