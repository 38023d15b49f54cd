/* What lies outside a core: RAM, device registers, system registers and interrupt lines. */
#ifndef PMUSIM_BUS_H
#define PMUSIM_BUS_H

#include "pmusim/events.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PMUSIM_MAX_BANKS = 8 };

struct pmusim_bank {
    uint64_t base;
    uint64_t size;
    uint8_t *bytes;
};

/* Physical RAM. Bank 0 is main memory, which --memory sizes. Banks are whole 4 KiB pages. */
struct pmusim_ram {
    uint32_t bank_count;
    struct pmusim_bank banks[PMUSIM_MAX_BANKS];
};

/* The host address of a physical range, or NULL unless one bank holds all of it. */
static inline uint8_t *pmusim_ram_at(const struct pmusim_ram *ram, uint64_t address, uint64_t size)
{
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        const struct pmusim_bank *bank = &ram->banks[i];
        uint64_t offset = address - bank->base;
        if (offset < bank->size && size <= bank->size - offset) {
            return bank->bytes + offset;
        }
    }
    return NULL;
}

struct pmusim_known_page {
    uint64_t address;
    uint64_t epoch;
    uint8_t *bytes;
};

/* Lets a core append to the Branch Trace Store by itself, for as long as the index stays in one
 * page and short of the maximum and the threshold. The PMU opens it after storing a branch, and the
 * core closes it whenever the epoch, the level or the PMU's registers may change. */
struct pmusim_trace_window {
    uint8_t *description; /* the host address of the buffer's four fields; NULL if closed */
    uint64_t page;        /* virtual */
    uint8_t *bytes;       /* of that page */
    uint32_t field_size;
    uint32_t predicted; /* the third field of a record, unless it is mispredicted */
};

/* The last two virtual pages that a core has found to be writable RAM for someone else. They hold
 * for as long as `epoch`, which is never 0, stays the same. */
struct pmusim_known_pages {
    uint64_t epoch;
    struct pmusim_known_page pages[2];
    struct pmusim_trace_window trace;
};

enum { PMUSIM_TRACE_BASE, PMUSIM_TRACE_INDEX, PMUSIM_TRACE_MAXIMUM, PMUSIM_TRACE_THRESHOLD };

/* The host address of a range within one of them, or NULL. */
static inline uint8_t *pmusim_known_at(const struct pmusim_known_pages *known, uint64_t address,
                                       uint64_t size)
{
    for (size_t i = 0; i < 2; i++) {
        const struct pmusim_known_page *page = &known->pages[i];
        if (address - page->address <= 4096 - size && page->epoch == known->epoch) {
            return page->bytes + (address - page->address);
        }
    }
    return NULL;
}

enum pmusim_space {
    PMUSIM_SPACE_MEMORY,   /* physical addresses that are not RAM */
    PMUSIM_SPACE_PORT,     /* x86 I/O ports */
    PMUSIM_SPACE_REGISTER, /* system registers: MSRs, coprocessor registers */
    PMUSIM_SPACE_COUNTER,  /* counters by index, read-only: rdpmc */
    PMUSIM_SPACE_HOST,     /* write-only: what a guest asks of the simulator itself */
};

/* The addresses of PMUSIM_SPACE_HOST. */
enum {
    PMUSIM_HOST_OUTPUT, /* a byte for the console */
    PMUSIM_HOST_EXIT,   /* the guest's exit code */
};

enum pmusim_access {
    PMUSIM_ACCESS_OK,
    PMUSIM_ACCESS_ABSENT,  /* nothing answers at this address */
    PMUSIM_ACCESS_REFUSED, /* the register exists and rejects the value */
};

/* Interrupt inputs of a core, as a bit set. A line stays up until it is acknowledged. */
enum {
    PMUSIM_LINE_IRQ = 1U << 0,
    PMUSIM_LINE_NMI = 1U << 1, /* or the architecture's urgent line, such as ARM's FIQ */
};

/* In their place, on a core that has an input for each of its priority levels. */
#define PMUSIM_LINE_LEVEL(level) (4U << (level))

struct pmusim_interrupt {
    uint32_t vector;
    bool from_pmu;
};

/* In the order of their bits in x86's LBR_SELECT. */
enum pmusim_branch_kind {
    PMUSIM_BRANCH_CONDITIONAL,
    PMUSIM_BRANCH_DIRECT_CALL,
    PMUSIM_BRANCH_INDIRECT_CALL,
    PMUSIM_BRANCH_RETURN,
    PMUSIM_BRANCH_INDIRECT_JUMP,
    PMUSIM_BRANCH_DIRECT_JUMP,
    PMUSIM_BRANCH_FAR,          /* also a trap, or the return from one */
    PMUSIM_BRANCH_CALL_OF_NEXT, /* a direct call that only pushes its own address */
};

/* A taken branch that has retired, or the entry to a handler. */
struct pmusim_branch {
    uint64_t from; /* for a fault or an interrupt, the instruction that was to run next */
    uint64_t to;
    enum pmusim_level from_level;
    enum pmusim_level to_level;
    bool is_trap;
    bool mispredicted; /* only while a budget wants PMUSIM_MISPREDICTS */
    enum pmusim_branch_kind kind;
    uint64_t cycles; /* the total of all levels, with the branch's own */
};

enum { PMUSIM_CACHE_LEVELS = 3 };

/* A fetch, a load or a store, and what it met in the timing models. */
struct pmusim_reference {
    uint64_t address;
    uint64_t physical;
    uint32_t size;        /* 0 if there was none, or if the models are not running */
    uint16_t cache_stall; /* the cycles that detailed timing adds, or would add */
    uint16_t tlb_stall;
    uint8_t cache_misses; /* how many levels it missed */
    uint8_t tlb_misses;
    bool is_transferred; /* as PMUSIM_LINE_TRANSFERS */
};

/* The latest instruction or trap, for a precise sample. A core keeps this only while the budget
 * `describes_last`. All of it is then right for a step that uses up a limit, except that only `pc`
 * is if the limit was on the predictor's events. */
struct pmusim_details {
    uint64_t pc;
    uint64_t next_pc;
    pmusim_event_set events; /* with PMUSIM_MISPREDICTS; none unless an instruction retired */
    pmusim_attributes attributes;
    struct pmusim_reference fetch;
    struct pmusim_reference load; /* of several, the first of the slowest */
    struct pmusim_reference store;
};

/* The hardware thread that a core is running. At reset it is thread 0 of group 0, alone. */
struct pmusim_thread {
    uint32_t number;
    uint32_t group; /* on MIPS, its VPE */
    bool is_alone;  /* no other is allowed to run */
};

/* A core's totals are exact whenever it calls one of these, except `branch`. */
struct pmusim_bus {
    void *context;
    struct pmusim_ram ram;

    /* Called before the instruction retires. Absent memory and ports read as all ones. */
    enum pmusim_access (*read)(void *context, enum pmusim_space space, uint64_t address,
                               uint32_t size, uint64_t *value);

    /* A write to a system register takes two calls: `probe` says whether it faults, then the
     * instruction retires under the old settings, then `write` applies it. Writes to the other
     * spaces cannot fault, and come before the instruction retires. */
    enum pmusim_access (*probe)(void *context, uint64_t address, uint64_t value);
    void (*write)(void *context, enum pmusim_space space, uint64_t address, uint32_t size,
                  uint64_t value);

    struct pmusim_interrupt (*acknowledge)(void *context, uint32_t line);

    /* Only while the budget `reports_branches`. Returns true if the core is to return to the
     * machine before the next instruction. */
    bool (*branch)(void *context, const struct pmusim_branch *branch);

    /* The core is about to enter the handler of a debug exception. */
    void (*debug_trap)(void *context);

    /* Virtual time in cycles, halted time included. */
    uint64_t (*now)(void *context);

    /* With several CPUs: a hint that the guest is spinning is about to retire. Returns for how many
     * cycles it may as well stall, since nothing that it could be waiting for will happen. */
    uint64_t (*yield)(void *context);

    /* The core itself has refused a write to a system register, for this static reason. May be
     * NULL. */
    void (*refuse)(void *context, uint64_t address, uint64_t value, const char *cause);

    /* The core returns to the machine after this, without a step. */
    void (*switch_thread)(void *context, struct pmusim_thread thread);
};

#ifdef __cplusplus
}
#endif

#endif
