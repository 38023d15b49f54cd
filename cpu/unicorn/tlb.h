/* The TLBs that generated code looks in. They only speed the engine up, and no guest can observe
 * them. The TLBs whose misses a guest counts are in cpu/timing/.
 *
 * Each of the last few address spaces has its own, so a context switch loses nothing. They are
 * direct-mapped and cover a gigabyte, and the host gives them memory only where they are used. */
#ifndef CPU_UNICORN_TLB_H
#define CPU_UNICORN_TLB_H

#include "cpu/unicorn/block.h"

enum { TLB_SIZE = 1 << 18, TLB_SPACES = 8, TLB_COUNT = 2 * TLB_SPACES };

#define TLB_NO_PAGE UINT64_MAX

/* In `write`: the guest may store, but the engine has to see it. No address that generated code
 * compares has this bit. */
enum { TLB_WATCHED = PAGE_BYTES / 2 };

/* The same bit in `read`: the page is mapped only to be executed. */
enum { TLB_UNREADABLE = TLB_WATCHED };

/* An entry that has never been filled is all zeros, which only page 0 could match. */
struct tlb_entry {
    uint64_t read; /* the virtual page, or TLB_NO_PAGE */
    uint64_t write;
    uint64_t code;    /* tlb_code_tag, or 0 */
    uintptr_t addend; /* from the virtual address to the host's */
};

struct tlb {
    struct tlb_entry *entries;
    uint32_t *filled; /* the indexes of those that are not all zeros */
    uint32_t filled_count;
    uint32_t bit; /* This bit stands for the TLB in a set of TLBs. */
};

struct tlbs {
    struct tlb *current; /* two: for privileged accesses, and for a user's */
    uint64_t space;
    uint32_t used;           /* the set of those that have ever been current */
    struct tlb_entry *empty; /* in which nothing is ever found */
    uint64_t switches;
    uint64_t spaces[TLB_SPACES];
    uint64_t last_uses[TLB_SPACES]; /* 0 if unused */
    struct tlb all[TLB_COUNT];
};

bool tlbs_open(struct tlbs *tlbs);
void tlbs_close(struct tlbs *tlbs);

/* Makes the TLBs of this address space the current ones. */
void tlbs_switch(struct tlbs *tlbs, uint64_t space);

static inline uint32_t tlb_index_of(uint64_t address)
{
    return address / PAGE_BYTES % TLB_SIZE;
}

static inline bool tlb_holds(const struct tlb_entry *entry, uint64_t page)
{
    return (entry->read & ~(uint64_t)TLB_UNREADABLE) == page;
}

static inline uint8_t *tlb_host_address(const struct tlb_entry *entry, uint64_t address)
{
    return (uint8_t *)(address + entry->addend); /* NOLINT(performance-no-int-to-ptr) */
}

/* One number for a virtual page and the physical page that it maps to, so that a block can check
 * its mapping with one comparison. The entry's index supplies the rest of the virtual address,
 * which leaves room for RAM in the first 4 TiB. */
static inline uint64_t tlb_code_tag(uint64_t address, uint64_t physical)
{
    return (address / PAGE_BYTES / TLB_SIZE << 30) + physical / PAGE_BYTES + 1;
}

/* The entry for an address, which the caller is about to fill. */
struct tlb_entry *tlb_claim(struct tlb *tlb, uint64_t address);

/* These act on a set of TLBs. */
void tlbs_drop_range(struct tlbs *tlbs, uint32_t set, uint64_t start, uint64_t size);
void tlbs_drop_writes(struct tlbs *tlbs, uint32_t set, uint64_t page);

#endif
