/* The vocabulary that cores count in and counters select from. docs/reference/counting.md defines
 * it.
 *
 * There are two sorts of event. A basic event, such as PMUSIM_BRANCHES, has a bit in a
 * pmusim_event_set. A subevent, such as PMUSIM_CONDITIONAL_BRANCHES, is a part of a basic event and
 * has no such bit, so there can be any number of them. Totals are indexed by either sort. */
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
    PMUSIM_FLOAT_OPERATIONS, /* x87 arithmetic; on MIPS, the FPU's instructions but accesses */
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
    PMUSIM_REP_PAUSES,            /* in a long x86 string instruction; these are always counted */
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
    PMUSIM_LINE_TRANSFERS, /* misses of a line that another CPU's data cache holds modified */
    PMUSIM_FETCH_STALLS,
    PMUSIM_LOAD_STALLS,
    PMUSIM_STORE_STALLS,

    PMUSIM_EVENT_COUNT, /* of the basic events */

    /* The subevents. Their numbers begin past the width of a pmusim_event_set, so that compilers
       warn of PMUSIM_EVENT_BIT on one. A core counts one only while a budget wants it. */
    PMUSIM_FIRST_SUBEVENT = 64,
    PMUSIM_CONDITIONAL_BRANCHES = PMUSIM_FIRST_SUBEVENT,
    PMUSIM_ALL_DIRECT_BRANCHES, /* on every instruction set, unlike PMUSIM_DIRECT_BRANCHES */
    PMUSIM_INDIRECT_BRANCHES,
    PMUSIM_INDIRECT_CALLS,
    PMUSIM_LOAD_INSTRUCTIONS,
    PMUSIM_STORE_INSTRUCTIONS,

    /* Only x86 tells these apart. */
    PMUSIM_FAR_BRANCHES,
    PMUSIM_FAR_CALLS,
    PMUSIM_FAR_RETURNS,
    PMUSIM_NEAR_INDIRECT_BRANCHES,
    PMUSIM_LOCKED_INSTRUCTIONS,
    PMUSIM_CPUID_INSTRUCTIONS,
    PMUSIM_LINE_FLUSHES,
    PMUSIM_PAUSES,
    PMUSIM_NON_TEMPORAL_PREFETCHES,
    PMUSIM_FIRST_LEVEL_PREFETCHES,
    PMUSIM_OUTER_LEVEL_PREFETCHES,
    PMUSIM_WRITE_PREFETCHES,
    PMUSIM_INTEGER_MULTIPLIES,
    PMUSIM_INTEGER_DIVIDES,
    PMUSIM_FLOAT_ARITHMETIC, /* instructions, of x87, SSE and AVX */
    PMUSIM_FLOAT_MULTIPLIES,
    PMUSIM_FLOAT_DIVIDES,
    PMUSIM_X87_MULTIPLIES,
    PMUSIM_X87_DIVIDES,
    PMUSIM_SCALAR_SINGLE_INSTRUCTIONS, /* moves and logic too */
    PMUSIM_SCALAR_DOUBLE_INSTRUCTIONS,
    PMUSIM_PACKED_SINGLE_INSTRUCTIONS,
    PMUSIM_PACKED_DOUBLE_INSTRUCTIONS,
    PMUSIM_SCALAR_SINGLE_ARITHMETIC, /* a fused multiply-add counts twice */
    PMUSIM_SCALAR_DOUBLE_ARITHMETIC,
    PMUSIM_SINGLE_128_ARITHMETIC,
    PMUSIM_DOUBLE_128_ARITHMETIC,
    PMUSIM_SINGLE_256_ARITHMETIC,
    PMUSIM_DOUBLE_256_ARITHMETIC,
    PMUSIM_ADD_FLOPS, /* of SSE and AVX: one for each element, or two if it is fused */
    PMUSIM_MULTIPLY_FLOPS,
    PMUSIM_DIVIDE_FLOPS,
    PMUSIM_FUSED_FLOPS,

    /* From the timing models. */
    PMUSIM_INDIRECT_MISPREDICTS, /* of jumps and calls */
    PMUSIM_INDIRECT_CALL_MISPREDICTS,
    PMUSIM_MISSED_LOADS, /* as PMUSIM_LOAD_MISSES, but one at most for an instruction or iteration
                          */
    PMUSIM_L3_FETCH_MISSES,
    PMUSIM_L3_LOAD_MISSES,
    PMUSIM_L3_STORE_MISSES,
    PMUSIM_L3_PREFETCH_MISSES,
    PMUSIM_FETCH_WALKS, /* misses in a second-level TLB */
    PMUSIM_LOAD_WALKS,
    PMUSIM_STORE_WALKS,

    PMUSIM_EVENT_END, /* past the last event of either sort */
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
/* What pmusim_run's limit counts. Traps and pauses are in it so that a loop of faults, or an
 * endless string instruction, ends. */
#define PMUSIM_STEP_EVENTS                                                         \
    (PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS) | \
     PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS) | PMUSIM_EVENT_BIT(PMUSIM_REP_PAUSES))

#define PMUSIM_EVENTS_FROM(event) (PMUSIM_EVENT_BIT(PMUSIM_EVENT_COUNT) - PMUSIM_EVENT_BIT(event))
#define PMUSIM_MODELLED_EVENTS PMUSIM_EVENTS_FROM(PMUSIM_FIRST_MODELLED_EVENT)
#define PMUSIM_ON_DEMAND_EVENTS \
    (PMUSIM_EVENTS_FROM(PMUSIM_FIRST_ON_DEMAND_EVENT) & ~PMUSIM_MODELLED_EVENTS)
#define PMUSIM_MEMORY_EVENTS PMUSIM_EVENTS_FROM(PMUSIM_FIRST_MEMORY_EVENT)
#define PMUSIM_PREDICTOR_EVENTS (PMUSIM_MODELLED_EVENTS & ~PMUSIM_MEMORY_EVENTS)
#define PMUSIM_ALL_LEVELS (PMUSIM_LEVEL_BIT(PMUSIM_LEVEL_COUNT) - 1)

/* What an instruction or a trap is, besides the basic events that it counts as. Attributes that
 * exclude each other can share a field of several bits. A return, a trap and a return from a trap
 * are neither direct nor indirect. */
typedef uint16_t pmusim_attributes;
enum {
    PMUSIM_IS_CONDITIONAL = 1 << 0, /* a branch that has a condition, whether or not it holds */
    PMUSIM_IS_DIRECT = 1 << 1,      /* a jump or call that has its target in the instruction */
    PMUSIM_IS_INDIRECT = 1 << 2,    /* one that takes its target from a register or from memory */
    PMUSIM_IS_FAR = 1 << 3, /* an x86 branch that loads CS, traps and their returns included */

    /* The width of an SSE or AVX instruction, and the type of its elements unless they are
       integers. */
    PMUSIM_WIDTH_FIELD = 3 << 4,
    PMUSIM_IS_SCALAR = 1 << 4,
    PMUSIM_IS_128_BITS = 2 << 4,
    PMUSIM_IS_256_BITS = 3 << 4,
    PMUSIM_IS_PACKED = 2 << 4, /* the bit that those two have */
    PMUSIM_IS_SINGLE = 1 << 6,
    PMUSIM_IS_DOUBLE = 1 << 7,

    /* Floating-point arithmetic. Each kind has the bit PMUSIM_IS_ARITHMETIC. */
    PMUSIM_OPERATION_FIELD = 7 << 8,
    PMUSIM_IS_ARITHMETIC = 1 << 8,
    PMUSIM_IS_FLOAT_ADD = 1 << 8, /* or any arithmetic that is none of the others */
    PMUSIM_IS_FLOAT_MULTIPLY = 3 << 8,
    PMUSIM_IS_FLOAT_DIVIDE = 5 << 8, /* or a square root or a reciprocal */
    PMUSIM_IS_FLOAT_FUSED = 7 << 8,  /* a multiply-add or a dot product */

    /* The hint of a prefetch, in the same field. It is 0 for one into the first level. */
    PMUSIM_IS_NON_TEMPORAL = 2 << 8,
    PMUSIM_IS_FOR_OUTER_LEVEL = 4 << 8,
    PMUSIM_IS_FOR_WRITING = 6 << 8,

    PMUSIM_CLASS_FIELD = 7 << 11,
    PMUSIM_IS_LOCKED = 1 << 11,
    PMUSIM_IS_CPUID = 2 << 11,
    PMUSIM_IS_LINE_FLUSH = 3 << 11,
    PMUSIM_IS_PAUSE = 4 << 11,
};

/* How much an instruction adds to a subevent that it counts as. */
enum pmusim_weight {
    PMUSIM_WEIGHT_ONE,
    PMUSIM_WEIGHT_OPERATIONS, /* two for PMUSIM_IS_FLOAT_FUSED */
    PMUSIM_WEIGHT_FLOPS,      /* that, times the number of its SSE or AVX elements */
};

/* A subevent happens when its parent does, if the attributes under `mask` equal `value`. The parent
 * may be any event that an instruction or trap has at most once, apart from cycles and taken
 * branches. With loads or stores as its parent, it happens once in each instruction that retires
 * with any. The parent may also be a modelled event, and then the model counts the subevent. In
 * these last two cases `mask` is 0. */
struct pmusim_subevent {
    const char *name;
    enum pmusim_event parent;
    pmusim_attributes mask;
    pmusim_attributes value; /* not 0, unless `mask` is or the parent is counted on demand */
    enum pmusim_weight weight;
};

/* `event` is a subevent. */
const struct pmusim_subevent *pmusim_subevent(enum pmusim_event event);

/* Whether an instruction or trap with these events and attributes counts as the subevent. */
static inline bool pmusim_subevent_matches(const struct pmusim_subevent *subevent,
                                           pmusim_event_set events, pmusim_attributes attributes)
{
    return (events & PMUSIM_EVENT_BIT(subevent->parent)) != 0 &&
           (attributes & subevent->mask) == subevent->value;
}

/* What an instruction that matches the subevent adds to it. */
uint32_t pmusim_subevent_weight(const struct pmusim_subevent *subevent,
                                pmusim_attributes attributes);

/* A set of subevents, which is as wide as their number demands. Zeros make an empty one. */
enum { PMUSIM_SUBEVENT_WORDS = (PMUSIM_EVENT_END - PMUSIM_FIRST_SUBEVENT + 63) / 64 };
struct pmusim_subevents {
    uint64_t words[PMUSIM_SUBEVENT_WORDS];
};

static inline void pmusim_subevents_add(struct pmusim_subevents *set, enum pmusim_event event)
{
    set->words[(event - PMUSIM_FIRST_SUBEVENT) / 64] |= UINT64_C(1) << event % 64;
}

static inline bool pmusim_subevents_has(const struct pmusim_subevents *set, enum pmusim_event event)
{
    return (set->words[(event - PMUSIM_FIRST_SUBEVENT) / 64] >> event % 64 & 1) != 0;
}

static inline void pmusim_subevents_merge(struct pmusim_subevents *set,
                                          const struct pmusim_subevents *other)
{
    for (int word = 0; word < PMUSIM_SUBEVENT_WORDS; word++) {
        set->words[word] |= other->words[word];
    }
}

/* The lowest member that is not below `from`, or PMUSIM_EVENT_END. */
static inline enum pmusim_event pmusim_subevents_next(const struct pmusim_subevents *set, int from)
{
    for (; from < PMUSIM_EVENT_END; from += 64 - from % 64) {
        uint64_t rest = set->words[(from - PMUSIM_FIRST_SUBEVENT) / 64] >> from % 64;
        if (__builtin_expect(rest != 0, 0)) { /* most sets are empty */
            return (enum pmusim_event)(from + __builtin_ctzll(rest));
        }
    }
    return PMUSIM_EVENT_END;
}

/* Stands in place of `for (...)`, and declares `event`. */
#define PMUSIM_FOR_SUBEVENTS(event, set)                                              \
    for (enum pmusim_event event = pmusim_subevents_next(set, PMUSIM_FIRST_SUBEVENT); \
         (event) != PMUSIM_EVENT_END; (event) = pmusim_subevents_next(set, (int)(event) + 1))

static inline bool pmusim_subevents_any(const struct pmusim_subevents *set)
{
    uint64_t members = 0;
    for (int word = 0; word < PMUSIM_SUBEVENT_WORDS; word++) {
        members |= set->words[word];
    }
    return members != 0;
}

pmusim_event_set pmusim_subevents_parents(const struct pmusim_subevents *set);

enum pmusim_fidelity {
    PMUSIM_EXACT,
    PMUSIM_MODELLED,
    PMUSIM_NOT_MODELLED,
};

/* Everything that has happened since reset. No count ever decreases. */
struct pmusim_totals {
    uint64_t count[PMUSIM_EVENT_END][PMUSIM_LEVEL_COUNT];
};

/* The total of one event of either sort. */
static inline uint64_t pmusim_event_total(const struct pmusim_totals *totals,
                                          enum pmusim_event event, pmusim_level_set levels)
{
    const uint64_t *count = totals->count[event];
    uint64_t sum = 0;
    for (; levels != 0; levels &= levels - 1) {
        sum += count[(unsigned)__builtin_ctz(levels)];
    }
    return sum;
}

static inline uint64_t pmusim_total(const struct pmusim_totals *totals, pmusim_event_set events,
                                    pmusim_level_set levels)
{
    uint64_t sum = 0;
    for (; events != 0; events &= events - 1) {
        sum += pmusim_event_total(totals, (enum pmusim_event)__builtin_ctzll(events), levels);
    }
    return sum;
}

uint64_t pmusim_subevents_total(const struct pmusim_totals *totals,
                                const struct pmusim_subevents *set, pmusim_level_set levels);

const char *pmusim_level_name(enum pmusim_level level); /* such as "user" */

/* The event's key in a stats file, such as "taken_branches". NULL for a number that no event has.
 */
const char *pmusim_event_name(enum pmusim_event event);

/* A budget has a limit for each counter of a PMU, and a few for the run loop and the core. */
enum { PMUSIM_MAX_COUNTERS = 32, PMUSIM_MAX_LIMITS = PMUSIM_MAX_COUNTERS + 8 };

/* A bound on the sum of `events` and `subevents`. */
struct pmusim_limit {
    pmusim_event_set events;
    pmusim_level_set levels;
    uint64_t remaining; /* at least 1 */
    struct pmusim_subevents subevents;
};

/* How far a core may run: to the end of the instruction or trap that uses up any one limit. */
struct pmusim_budget {
    pmusim_event_set wanted; /* every basic event that something is counting */
    bool reports_branches;   /* the bus is to be told of taken branches and traps */
    bool describes_last;     /* see struct pmusim_details */
    bool steps_by_branches;  /* the guest's own single-stepping stops only after taken branches */
    uint32_t limit_count;
    struct pmusim_limit limits[PMUSIM_MAX_LIMITS];
    struct pmusim_subevents wanted_subevents;
};

static inline void pmusim_budget_add_limit(struct pmusim_budget *budget, struct pmusim_limit limit)
{
    budget->wanted |= limit.events;
    pmusim_subevents_merge(&budget->wanted_subevents, &limit.subevents);
    budget->limits[budget->limit_count++] = limit;
}

static inline void pmusim_budget_add(struct pmusim_budget *budget, pmusim_event_set events,
                                     pmusim_level_set levels, uint64_t remaining)
{
    const struct pmusim_limit limit = {events, levels, remaining, {{0}}};
    pmusim_budget_add_limit(budget, limit);
}

#ifdef __cplusplus
}
#endif

#endif
