/* Address spaces, in each of x86's page-table formats. */
#ifndef RUNTIME_X86_PAGING_H
#define RUNTIME_X86_PAGING_H

#include "runtime/x86/x86.h"

/* A 64-bit guest has only the last, and a 32-bit one all the others. */
enum paging_format {
    PAGING_32,
    PAGING_PSE, /* the same, with large pages allowed */
    PAGING_PAE,
    PAGING_LONG,
};

/* The entry that maps a small page, and the one above it, which may map a large page. */
enum { LEVEL_PAGE, LEVEL_DIRECTORY };

struct address_space {
    enum paging_format format;
    void *root;
};

/* Maps memory up to the end of the guest, its command line and the local APIC to themselves, in
 * small pages that are open to both modes. Tables come from a fixed pool, and are never given back.
 */
struct address_space space_create(enum paging_format format);

/* These make any missing table above the entry, and open it to both modes. Writing an entry also
 * drops the address from the TLB. */
uint64_t space_entry(struct address_space space, uintptr_t address, uint32_t level);
void space_set_entry(struct address_space space, uintptr_t address, uint32_t level, uint64_t entry);

/* `flags` are PAGE_PRESENT and its like. */
void space_map(struct address_space space, uintptr_t address, const void *page, uint64_t flags);

/* Turns paging on, or changes to another space. Ring 0 obeys write protection. */
void space_enter(struct address_space space);

#endif
