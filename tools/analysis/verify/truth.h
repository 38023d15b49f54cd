/* What the verifier counts with: single steps, batches of instructions, and the true totals. */
#ifndef TOOLS_ANALYSIS_VERIFY_TRUTH_H
#define TOOLS_ANALYSIS_VERIFY_TRUTH_H

#include "pmusim/observer.h"

/* What an instruction, a trap or a penalty cycle adds to the counts. */
struct step {
    pmusim_event_set events;
    uint64_t loads;
    uint64_t stores;
    pmusim_event_set modelled; /* as in struct pmusim_instruction */
    const uint64_t *modelled_counts;
    enum pmusim_level level;
    pmusim_attributes attributes;
    bool is_penalty; /* one cycle in which nothing else happens */
};

/* The sum of consecutive instructions at one level, during which no counter can overflow. Adding an
 * instruction to a batch is much cheaper than adding it to every total and counter. */
struct batch {
    uint64_t room; /* what may still be added: 1 for an instruction and 1 for each access */
    uint64_t packed_counts; /* the counts of the events before PMUSIM_LOADS, in fields of 10 bits */
    uint64_t loads;
    uint64_t stores;
    enum pmusim_level level;
};

enum {
    BATCH_FIELD_BITS = 10,
    BATCH_MAX_ROOM = (1 << BATCH_FIELD_BITS) - 1,
    BATCH_EVENTS = (1 << (PMUSIM_STORES + 1)) - 1,
};

/* Moves bit N of the six lowest event bits to bit 10 * N, which is the lowest bit of that event's
 * field in `packed_counts`, so that one addition counts all six events.
 *
 * The multiplication lays down six copies of the bits, copy N starting at bit 9 * N. That puts bit
 * N of copy N at bit 10 * N, and the mask keeps only those. So 0b101 becomes 1 << 20 | 1. */
static inline uint64_t batch_pack_events(uint64_t events)
{
    const uint64_t every_9th_bit = UINT64_C(01001001001001001);
    const uint64_t every_10th_bit = UINT64_C(0x4010040100401);
    _Static_assert(PMUSIM_LOADS == 6 && BATCH_FIELD_BITS == 10, "the two constants assume these");
    return events % (1U << PMUSIM_LOADS) * every_9th_bit & every_10th_bit;
}

/* Returns false, having done nothing, if the instruction does not fit. */
static inline bool batch_add(struct batch *batch, const struct pmusim_instruction *instruction)
{
    uint64_t size = 1 + instruction->loads + instruction->stores;
    if (size > batch->room || instruction->level != batch->level) {
        return false;
    }
    batch->room -= size;
    batch->packed_counts += batch_pack_events(instruction->events);
    batch->loads += instruction->loads;
    batch->stores += instruction->stores;
    return true;
}

/* Adds all of `other`, which began with BATCH_MAX_ROOM, or returns false if it does not fit. */
static inline bool batch_merge(struct batch *batch, const struct batch *other)
{
    uint64_t size = BATCH_MAX_ROOM - other->room;
    if (size > batch->room || other->level != batch->level) {
        return false;
    }
    batch->room -= size;
    batch->packed_counts += other->packed_counts;
    batch->loads += other->loads;
    batch->stores += other->stores;
    return true;
}

/* `event` is one of BATCH_EVENTS. */
static inline uint64_t batch_count(const struct batch *batch, uint32_t event)
{
    if (event >= PMUSIM_LOADS) {
        return event == PMUSIM_LOADS ? batch->loads : batch->stores;
    }
    return batch->packed_counts >> event * BATCH_FIELD_BITS & BATCH_MAX_ROOM;
}

/* The verifier's own totals, of the events that every core always counts. */
struct true_totals {
    uint64_t count[PMUSIM_FIRST_ON_DEMAND_EVENT][PMUSIM_LEVEL_COUNT];
};

static inline void totals_add_step(struct true_totals *totals, struct step step)
{
    pmusim_event_set kept = step.events % PMUSIM_EVENT_BIT(PMUSIM_FIRST_ON_DEMAND_EVENT);
    for (; kept != 0; kept &= kept - 1) {
        totals->count[__builtin_ctzll(kept)][step.level]++;
    }
    totals->count[PMUSIM_LOADS][step.level] += step.loads;
    totals->count[PMUSIM_STORES][step.level] += step.stores;
}

static inline void totals_add_batch(struct true_totals *totals, const struct batch *batch)
{
    for (uint32_t event = 0; event <= PMUSIM_STORES; event++) {
        totals->count[event][batch->level] += batch_count(batch, event);
    }
}

#endif
