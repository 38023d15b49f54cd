/* The vocabulary that cores count in and counters select from. docs/reference/counting.md defines
 * it. */
#ifndef PMUSIM_EVENTS_H
#define PMUSIM_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum pmusim_event {
    PMUSIM_INSTRUCTIONS,
    PMUSIM_CYCLES,
    PMUSIM_BRANCHES,
    PMUSIM_TAKEN_BRANCHES,
    PMUSIM_CALLS,
    PMUSIM_RETURNS,
    PMUSIM_LOADS,
    PMUSIM_STORES,
    PMUSIM_EXCEPTIONS, /* faults, traps and system calls */
    PMUSIM_INTERRUPTS, /* asynchronous, maskable or not */

    /* From here on, a core counts an event only while a budget wants it. */
    PMUSIM_MULTIPLIES,
    PMUSIM_DIVIDES,
    PMUSIM_FLOAT_OPERATIONS, /* x87 arithmetic; on MIPS, all of the FPU's instructions */
    PMUSIM_SEGMENT_LOADS,
    PMUSIM_MMX_INSTRUCTIONS,
    PMUSIM_SSE_PACKED_INSTRUCTIONS,
    PMUSIM_SSE_SCALAR_INSTRUCTIONS,
    PMUSIM_LOOP_0_PASSES, /* through the last instruction of an active hardware loop */
    PMUSIM_LOOP_1_PASSES,
    PMUSIM_ABSOLUTE_BRANCHES, /* to an address in a register, returns included */
    PMUSIM_SYSTEM_CALLS,      /* instructions that ask for an exception, such as EXCPT */
    PMUSIM_ALIGNMENT_FAULTS,
    PMUSIM_FETCH_REFILLS, /* exceptions that ask software to refill the TLB */
    PMUSIM_DATA_REFILLS,
    PMUSIM_SYNCS,           /* instructions that drain the pipeline, such as CSYNC */
    PMUSIM_SYNC_STALLS,     /* the cycles that detailed timing adds for them, or would add */
    PMUSIM_DIRECT_BRANCHES, /* MIPS's j and jal; ARM's branches to an immediate */
    PMUSIM_INDIRECT_JUMPS,  /* to an address in a register, other than returns */
    PMUSIM_NO_OPERATIONS,
    PMUSIM_STORE_CONDITIONALS,
    PMUSIM_PREFETCHES,           /* instructions that ask for one */
    PMUSIM_INTEGER_INSTRUCTIONS, /* all but the floating-point unit's */
    PMUSIM_EXCEPTION_RETURNS,
    PMUSIM_CONTEXT_WRITES,        /* to ARM's CONTEXTIDR */
    PMUSIM_MASKED_CYCLES,         /* with maskable interrupts disabled */
    PMUSIM_MASKED_PENDING_CYCLES, /* the same, while one is waiting */

    /* From the branch predictor of docs/reference/timing.md, which starts when one of them is
       wanted. */
    PMUSIM_MISPREDICTS,
    PMUSIM_TAKEN_MISPREDICTS,
    PMUSIM_RETURN_MISPREDICTS,
    PMUSIM_TARGET_BUFFER_HITS,
    PMUSIM_BRANCH_STALLS, /* stalls are the cycles that detailed timing adds, or would add */

    /* From the caches and TLBs, which start together. */
    PMUSIM_FETCHES, /* aligned groups of instruction bytes */
    PMUSIM_FETCH_MISSES,
    PMUSIM_LOAD_MISSES,
    PMUSIM_STORE_MISSES,
    PMUSIM_WRITEBACKS,
    PMUSIM_BANK_A_FILLS, /* a data cache that has no banks is all bank A */
    PMUSIM_BANK_B_FILLS,
    PMUSIM_BANK_A_EVICTIONS,
    PMUSIM_BANK_B_EVICTIONS,
    PMUSIM_L2_FETCH_MISSES, /* every first-level miss is an access to the second level */
    PMUSIM_L2_LOAD_MISSES,
    PMUSIM_L2_STORE_MISSES,
    PMUSIM_L2_PREFETCHES,
    PMUSIM_L2_WRITEBACKS,
    PMUSIM_ITLB_MISSES,
    PMUSIM_DTLB_LOAD_MISSES,
    PMUSIM_DTLB_STORE_MISSES,
    PMUSIM_FETCH_STALLS,
    PMUSIM_LOAD_STALLS,
    PMUSIM_STORE_STALLS,

    PMUSIM_EVENT_COUNT,
    PMUSIM_FIRST_ON_DEMAND_EVENT = PMUSIM_MULTIPLIES,
    PMUSIM_FIRST_MODELLED_EVENT = PMUSIM_MISPREDICTS,
    PMUSIM_FIRST_MEMORY_EVENT = PMUSIM_FETCHES,
};

/* x86 has two of these: ring 0 is KERNEL and the other rings are USER. */
enum pmusim_level {
    PMUSIM_USER,
    PMUSIM_KERNEL,
    PMUSIM_SUPERVISOR,
    PMUSIM_EXCEPTION_LEVEL,
    PMUSIM_LEVEL_COUNT,
};

/* Bit sets, indexed by the two enumerations. A set of several events stands for their sum. */
typedef uint64_t pmusim_event_set;
typedef uint32_t pmusim_level_set;

#define PMUSIM_EVENT_BIT(event) ((pmusim_event_set)1 << (event))
#define PMUSIM_LEVEL_BIT(level) ((pmusim_level_set)1 << (level))
#define PMUSIM_EVENTS_FROM(event) (~(PMUSIM_EVENT_BIT(event) - 1))
#define PMUSIM_MODELLED_EVENTS PMUSIM_EVENTS_FROM(PMUSIM_FIRST_MODELLED_EVENT)
#define PMUSIM_ON_DEMAND_EVENTS \
    (PMUSIM_EVENTS_FROM(PMUSIM_FIRST_ON_DEMAND_EVENT) & ~PMUSIM_MODELLED_EVENTS)
#define PMUSIM_MEMORY_EVENTS PMUSIM_EVENTS_FROM(PMUSIM_FIRST_MEMORY_EVENT)
#define PMUSIM_PREDICTOR_EVENTS (PMUSIM_MODELLED_EVENTS & ~PMUSIM_MEMORY_EVENTS)
#define PMUSIM_ALL_LEVELS (PMUSIM_LEVEL_BIT(PMUSIM_LEVEL_COUNT) - 1)

enum pmusim_fidelity {
    PMUSIM_EXACT,
    PMUSIM_MODELLED,
    PMUSIM_NOT_MODELLED,
};

/* Everything that has happened since reset. No count ever decreases. */
struct pmusim_totals {
    uint64_t count[PMUSIM_EVENT_COUNT][PMUSIM_LEVEL_COUNT];
};

static inline uint64_t pmusim_total(const struct pmusim_totals *totals, pmusim_event_set events,
                                    pmusim_level_set levels)
{
    uint64_t sum = 0;
    for (; events != 0; events &= events - 1) {
        const uint64_t *count = totals->count[__builtin_ctzll(events)];
        for (pmusim_level_set rest = levels; rest != 0; rest &= rest - 1) {
            sum += count[__builtin_ctz(rest)];
        }
    }
    return sum;
}

/* The event's key in a stats file, such as "taken_branches". */
const char *pmusim_event_name(enum pmusim_event event);

/* A budget has a limit for each counter of a PMU, and a few for the run loop and the core. */
enum { PMUSIM_MAX_COUNTERS = 32, PMUSIM_MAX_LIMITS = PMUSIM_MAX_COUNTERS + 8 };

struct pmusim_limit {
    pmusim_event_set events;
    pmusim_level_set levels;
    uint64_t remaining; /* at least 1 */
};

/* How far a core may run: to the end of the instruction or trap that uses up any one limit. */
struct pmusim_budget {
    pmusim_event_set wanted; /* every event that something is counting */
    bool reports_branches;   /* the bus is to be told of taken branches and traps */
    bool steps_by_branches;  /* the guest's own single-stepping stops only after taken branches */
    uint32_t limit_count;
    struct pmusim_limit limits[PMUSIM_MAX_LIMITS];
};

static inline void pmusim_budget_add(struct pmusim_budget *budget, pmusim_event_set events,
                                     pmusim_level_set levels, uint64_t remaining)
{
    const struct pmusim_limit limit = {events, levels, remaining};
    budget->wanted |= events;
    budget->limits[budget->limit_count++] = limit;
}

#ifdef __cplusplus
}
#endif

#endif
