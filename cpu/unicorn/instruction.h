/* What a decoder tells the engine about one instruction. */
#ifndef CPU_UNICORN_INSTRUCTION_H
#define CPU_UNICORN_INSTRUCTION_H

#include "pmusim/events.h"

enum instruction_trait {
    TRAIT_HOST = 1U << 0,        /* the core executes it, in place of Unicorn */
    TRAIT_REPEATS = 1U << 1,     /* its accesses are those of one iteration */
    TRAIT_CONDITIONAL = 1U << 2, /* a branch that may fall through */
    TRAIT_AMBIGUOUS = 1U << 3,   /* a conditional branch to the next instruction */
    TRAIT_MASKING = 1U << 4,     /* may mask or unmask interrupts */
    TRAIT_STEPPED = 1U << 5,     /* may change the mode, so it is never part of a longer block */
    TRAIT_MAINTAINS = 1U << 6,   /* acts on the modelled caches */
    TRAIT_REMAPS = 1U << 7,      /* empties the modelled TLBs */
    TRAIT_PREDICATED = 1U << 8,  /* it has only EVENTS_WHEN_SKIPPED unless its condition holds */
    TRAIT_DELAYED = 1U << 9,     /* a branch that takes effect after the next instruction */
    TRAIT_RESUMES = 1U << 10,    /* returns from a trap */
    TRAIT_BULK = 1U << 11,       /* it repeats, and the core can do many iterations at once */
    TRAIT_EXCLUSIVE = 1U << 12,  /* which accesses it makes depends on a monitor or a mask */
    TRAIT_ORDERED = 1U << 13, /* it reads the time, or reaches a device other than by an address */
    TRAIT_YIELDS = 1U << 14,  /* a hint that the guest is spinning */
    TRAIT_HOST_IF_STEPPED = 1U << 15, /* only a longer block has code for it, for the usual case */
    TRAIT_CHECKED = 1U << 24,         /* the core has to approve it, and each of its accesses */
    TRAIT_MODIFIES =
        1U << 25, /* it loads what it will store to, which has to be writable by then */
};

#define EVENTS_WHEN_SKIPPED                                                         \
    (PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_CYCLES) |      \
     PMUSIM_EVENT_BIT(PMUSIM_BRANCHES) | PMUSIM_EVENT_BIT(PMUSIM_DIRECT_BRANCHES) | \
     PMUSIM_EVENT_BIT(PMUSIM_INTEGER_INSTRUCTIONS))

struct instruction {
    pmusim_event_set events; /* those that happen once; a branch's is not marked as taken */
    pmusim_attributes attributes;
    uint16_t offset; /* in its block */
    uint32_t traits;
    uint8_t size;
    uint8_t loads;
    uint8_t stores;
    uint8_t operation;   /* in the core's own numbering */
    uint8_t branch_kind; /* the predictor's BRANCH_* */
    uint8_t condition;   /* in the core's own terms */

    /* The translator sets these. */
    uint16_t code_end;  /* the offset in the block's host code at which its own ends */
    uint8_t lazy_state; /* what a fault here has to restore besides the PC */
    bool calls_helper;
};

static inline bool instruction_is_branch(const struct instruction *instruction)
{
    return (instruction->events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0;
}

/* The bytes from a branch to where it goes if it is not taken, and where a call comes back. */
static inline uint32_t branch_span(const struct instruction *branch)
{
    return (branch->traits & TRAIT_DELAYED) ? 2U * branch->size : branch->size;
}

#endif
