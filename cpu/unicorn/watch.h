/* Watchpoints on Unicorn, which reports an access by its physical address. The fills of the TLB
 * tell where the watched pages are. */
#ifndef CPU_UNICORN_WATCH_H
#define CPU_UNICORN_WATCH_H

#include "cpu/probes.h"

struct watch {
    struct watched_page {
        bool is_known;
        uint64_t page;
        uint64_t physical;
    } pages[PMUSIM_MAX_WATCHPOINTS][2]; /* a watchpoint may straddle two */
};

void watch_note_mapping(struct watch *watch, const struct probes *probes, uint64_t page,
                        uint64_t physical);
void watch_note_access(const struct watch *watch, struct probes *probes, uint64_t physical,
                       uint32_t size, bool is_store);

#endif
