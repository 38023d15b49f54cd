/* Guest memory, as far as the TLBs and the translations depend on it.
 *
 * The guest always sees its current page tables and its current code, as if the chip had neither a
 * TLB nor a prefetcher. So a run never depends on what the engine has cached. For that, a page that
 * holds a translated instruction or a descriptor that has been walked is *watched*: no TLB lets
 * generated code store to it, and a store to those very bytes drops what was derived from them.
 *
 * Each CPU has its own TLBs, and all share the watches. So each also sees at once what another does
 * to its page tables or its code. */
#ifndef CPU_UNICORN_MEMORY_H
#define CPU_UNICORN_MEMORY_H

#include "cpu/unicorn/code_cache.h"
#include "pmusim/bus.h"

enum access_type {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_FETCH,
};

/* The first two are also the values of an `is_user`. */
enum accessor {
    AS_SUPERVISOR,
    AS_USER,
    AS_OBSERVER, /* may go anywhere; it sets no accessed or dirty bit, and leaves a pending fault */
};

/* The most descriptors of a walk: four levels, each found through four of a second stage. */
enum { MAX_WALK_LEVELS = 24 };

/* What a walk of the page tables has found. */
struct mapping {
    uint64_t physical;
    bool writable; /* with no further look at the page tables */
    bool executable;
    bool is_execute_only; /* any other page that can be reached can be read */
    bool is_divided;      /* the answer holds only for this access, and not for its whole page */
    uint32_t descriptor_count;
    struct descriptor {
        uint8_t *bytes; /* in RAM */
        uint8_t size;
        uint8_t shift; /* it decides for an aligned range of 2^shift virtual bytes */
    } descriptors[MAX_WALK_LEVELS];
};

static inline struct mapping identity_mapping(uint64_t address)
{
    return (struct mapping){.physical = address, .writable = true, .executable = true};
}

struct frame;
struct watch;

struct memory;

struct shared_memory {
    struct frame *frames[PMUSIM_MAX_BANKS];
    struct watch *watches;
    uint32_t cpu_count;
    struct memory *cpus[PMUSIM_MAX_CPUS];
};

/* One CPU's view. */
struct memory {
    struct tlbs tlbs;
    const struct pmusim_ram *ram;
    struct code_cache *cache;
    struct target_state *state;
    struct pmusim_known_pages *known; /* its epoch ends whenever a mapping does */
    uint64_t cpu_bit;                 /* It stands for the CPU in a set of CPUs. */
    struct shared_memory *shared;     /* CPU 0's `own` */
    struct shared_memory own;
};

/* `first` is CPU 0's, which may be this one. */
bool memory_open(struct memory *memory, struct memory *first, const struct pmusim_ram *ram,
                 struct code_cache *cache, struct target_state *state,
                 struct pmusim_known_pages *known);
void memory_close(struct memory *memory);

/* Forgets all CPUs' mappings and all watches, as the code cache is emptied. */
void memory_reset(struct memory *memory);

/* The mappings of a virtual range have changed in every address space, other than by a store. */
void memory_unmap(struct memory *memory, uint64_t start, uint64_t size);

/* Enters a mapping of RAM in a TLB, unless the code cache is full. `bytes` is the host address of
 * `address`. */
void memory_map(struct memory *memory, struct tlb *tlb, uint64_t address, const uint8_t *bytes,
                const struct mapping *mapping);

/* Has the block dropped when any of its bytes is overwritten. */
void memory_watch_block(struct memory *memory, struct block *block);

/* The rest take the host's address of a range of RAM within one page. */

uint64_t memory_physical(const struct memory *memory, const uint8_t *bytes);
bool memory_is_watched(const struct memory *memory, const uint8_t *bytes);
bool memory_holds_descriptors(const struct memory *memory, const uint8_t *bytes);

/* Whether memory_note_store would drop anything. */
bool memory_store_drops(const struct memory *memory, const uint8_t *bytes, uint32_t size);
void memory_note_store(struct memory *memory, const uint8_t *bytes, uint32_t size);

/* Sets accessed or dirty bits, which changes no mapping. */
void memory_set_bits(struct memory *memory, uint8_t *byte, uint8_t bits);

#endif
