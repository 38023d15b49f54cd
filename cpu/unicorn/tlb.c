#include "cpu/unicorn/tlb.h"

#include <sys/mman.h>

enum { MOST_PAGES_DROPPED_SINGLY = 1024 };

#define TABLE_BYTES (TLB_SIZE * (sizeof(struct tlb_entry) + sizeof(uint32_t)))

static const struct tlb_entry no_entry = {TLB_NO_PAGE, TLB_NO_PAGE, 0, 0};

/* Page 0 would match zeros in the first entry, and in the last for an access that wraps around. */
static void guard_ends(struct tlb_entry *entries)
{
    entries[0] = entries[TLB_SIZE - 1] = no_entry;
}

bool tlbs_open(struct tlbs *tlbs)
{
    uint8_t *tables = mmap(NULL, (TLB_COUNT + 1) * TABLE_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (tables == MAP_FAILED) {
        return false;
    }
    madvise(tables, (TLB_COUNT + 1) * TABLE_BYTES, MADV_NOHUGEPAGE);
    tlbs->empty = (struct tlb_entry *)tables;
    guard_ends(tlbs->empty);
    for (uint32_t i = 0; i < TLB_COUNT; i++) {
        struct tlb_entry *entries = (struct tlb_entry *)(tables + (i + 1) * TABLE_BYTES);
        tlbs->all[i] = (struct tlb){entries, (uint32_t *)(entries + TLB_SIZE), 0, 1U << i};
    }
    tlbs_switch(tlbs, 0);
    return true;
}

void tlbs_close(struct tlbs *tlbs)
{
    if (tlbs->empty != NULL) {
        munmap(tlbs->empty, (TLB_COUNT + 1) * TABLE_BYTES);
    }
}

static void empty(struct tlb *tlb)
{
    for (; tlb->filled_count != 0; tlb->filled_count--) {
        tlb->entries[tlb->filled[tlb->filled_count - 1]] = (struct tlb_entry){0};
    }
    guard_ends(tlb->entries);
}

void tlbs_switch(struct tlbs *tlbs, uint64_t space)
{
    size_t chosen = 0;
    bool is_known = false;
    for (size_t i = 0; i < TLB_SPACES && !is_known; i++) {
        is_known = tlbs->spaces[i] == space && tlbs->last_uses[i] != 0;
        chosen = is_known || tlbs->last_uses[i] < tlbs->last_uses[chosen] ? i : chosen;
    }
    tlbs->current = &tlbs->all[2 * chosen];
    tlbs->space = tlbs->spaces[chosen] = space;
    tlbs->last_uses[chosen] = ++tlbs->switches;
    if (!is_known) {
        tlbs->used |= tlbs->current[0].bit | tlbs->current[1].bit;
        empty(&tlbs->current[0]);
        empty(&tlbs->current[1]);
    }
}

struct tlb_entry *tlb_claim(struct tlb *tlb, uint64_t address)
{
    struct tlb_entry *entry = &tlb->entries[tlb_index_of(address)];
    if ((entry->read | entry->addend) == 0) {
        tlb->filled[tlb->filled_count++] = tlb_index_of(address);
    }
    return entry;
}

void tlbs_drop_range(struct tlbs *tlbs, uint32_t set, uint64_t start, uint64_t size)
{
    for (; set != 0; set &= set - 1) {
        struct tlb *tlb = &tlbs->all[__builtin_ctz(set)];
        if (size / PAGE_BYTES > MOST_PAGES_DROPPED_SINGLY) {
            empty(tlb);
            continue;
        }
        for (uint64_t page = start; page - start < size; page += PAGE_BYTES) {
            if (tlb_holds(&tlb->entries[tlb_index_of(page)], page)) {
                tlb->entries[tlb_index_of(page)] = no_entry;
            }
        }
    }
}

void tlbs_drop_writes(struct tlbs *tlbs, uint32_t set, uint64_t page)
{
    for (; set != 0; set &= set - 1) {
        struct tlb_entry *entry = &tlbs->all[__builtin_ctz(set)].entries[tlb_index_of(page)];
        if (entry->write == page) {
            entry->write = TLB_NO_PAGE;
        }
    }
}
