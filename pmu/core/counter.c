#include "pmu/core/counter.h"

#define CYCLES PMUSIM_EVENT_BIT(PMUSIM_CYCLES)

/* Events that last as long as their instruction does, penalty cycles included. */
static const pmusim_event_set durations = CYCLES | PMUSIM_EVENT_BIT(PMUSIM_MASKED_CYCLES) |
                                          PMUSIM_EVENT_BIT(PMUSIM_MASKED_PENDING_CYCLES);

/* Events that happen at most once in an instruction or a trap, so that a threshold on them can be
 * worked out from the totals. One that is missing here is still counted right, but slowly. */
static const pmusim_event_set at_most_once =
    PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_BRANCHES) |
    PMUSIM_EVENT_BIT(PMUSIM_TAKEN_BRANCHES) | PMUSIM_EVENT_BIT(PMUSIM_CALLS) |
    PMUSIM_EVENT_BIT(PMUSIM_RETURNS) | PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS) |
    PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS);

/* How many events a cycle needs in order to meet the threshold. */
static uint64_t least_events(const struct pmusim_counter_settings *settings)
{
    return settings->threshold != 0 ? settings->threshold : 1;
}

/* The most selected events that one cycle can have, or UINT64_MAX if no bound is known. */
static uint64_t most_events(const struct pmusim_counter_settings *settings)
{
    pmusim_event_set events = settings->events;
    uint64_t terms = (uint64_t)__builtin_popcountll(events);
    PMUSIM_FOR_SUBEVENTS (event, &settings->subevents) {
        const struct pmusim_subevent *subevent = pmusim_subevent(event);
        if (subevent->weight != PMUSIM_WEIGHT_ONE) {
            return UINT64_MAX;
        }
        events |= PMUSIM_EVENT_BIT(subevent->parent);
        terms++;
    }
    return (events & ~(at_most_once | durations)) == 0 ? terms : UINT64_MAX;
}

static void choose_method(struct counter *counter)
{
    const struct pmusim_counter_settings *settings = &counter->settings;
    uint64_t most = most_events(settings);
    bool never_met = least_events(settings) > most;

    counter->source = settings->events;
    counter->source_subevents = settings->subevents;
    if (!pmusim_has_events(settings) || settings->levels == 0 || (never_met && !settings->invert)) {
        counter->method = COUNTER_STOPPED;
    } else if (settings->threshold == 0 && !settings->edge) {
        counter->method = COUNTER_SUM;
    } else if (settings->edge || (most > 1 && !never_met)) {
        counter->method = COUNTER_PER_CYCLE;
    } else if (never_met) {
        /* The inverse of a threshold that is never met holds in every cycle. */
        counter->method = COUNTER_SUM;
        counter->source = CYCLES;
        counter->source_subevents = (struct pmusim_subevents){{0}};
    } else {
        counter->method = settings->invert ? COUNTER_COMPLEMENT : COUNTER_SUM;
    }
    counter->is_plain = counter->method == COUNTER_SUM && settings->excluded == 0 &&
                        !pmusim_subevents_any(&settings->subevents) &&
                        !pmusim_subevents_any(&settings->excluded_subevents);
}

static uint64_t composite_total(const struct counter *counter, const struct pmusim_totals *totals)
{
    uint64_t total =
        pmusim_total(totals, counter->source, counter->settings.levels) +
        pmusim_subevents_total(totals, &counter->source_subevents, counter->settings.levels);
    if (counter->source == counter->settings.events) {
        total -= pmusim_total(totals, counter->settings.excluded, counter->settings.levels) +
                 pmusim_subevents_total(totals, &counter->settings.excluded_subevents,
                                        counter->settings.levels);
    }
    if (counter->method == COUNTER_COMPLEMENT) {
        return pmusim_total(totals, CYCLES, counter->settings.levels) - total;
    }
    return total;
}

static inline uint64_t source_total(const struct counter *counter,
                                    const struct pmusim_totals *totals)
{
    return counter->is_plain ? pmusim_total(totals, counter->source, counter->settings.levels)
                             : composite_total(counter, totals);
}

static uint64_t value_mask(const struct counter *counter)
{
    return UINT64_MAX >> (64 - counter->settings.width);
}

void counter_configure(struct counter *counter, const struct pmusim_counter_settings *settings,
                       const struct pmusim_totals *totals)
{
    if (settings->divider != counter->settings.divider) {
        counter->undivided = 0;
    }
    counter->settings = *settings;
    counter->value &= value_mask(counter);
    choose_method(counter);
    if (counter->method == COUNTER_STOPPED) {
        return;
    }
    counter->seen = source_total(counter, totals);
    counter->seen_own_cycles = pmusim_total(totals, CYCLES, settings->levels);
    counter->seen_cycles = pmusim_total(totals, CYCLES, PMUSIM_ALL_LEVELS);
    counter->condition_held = false;
}

static uint64_t top_bit(const struct counter *counter)
{
    return value_mask(counter) / 2 + 1;
}

void counter_load(struct counter *counter, uint64_t value)
{
    counter->value = value & value_mask(counter);
    counter->undivided = 0;
}

/* Returns how much `total` has grown since it was last seen. */
static uint64_t take(uint64_t *seen, uint64_t total)
{
    uint64_t growth = total - *seen;
    *seen = total;
    return growth;
}

/* Applies threshold, invert and edge to a run of cycles that have `events` each. */
static uint64_t count_cycles(struct counter *counter, uint64_t cycles, uint64_t events)
{
    if (cycles == 0) {
        return 0;
    }
    bool held_before = counter->condition_held;
    counter->condition_held =
        (events >= least_events(&counter->settings)) != counter->settings.invert;
    if (!counter->condition_held) {
        return 0;
    }
    if (counter->settings.edge) {
        return held_before ? 0 : 1;
    }
    return cycles;
}

/* Counts for COUNTER_PER_CYCLE, whose budget ends after every instruction or trap. The cycles since
 * the last call are thus that step's penalty cycles, and then the one cycle that has its events. */
static uint64_t count_step(struct counter *counter, const struct pmusim_totals *totals)
{
    uint64_t cycles = take(&counter->seen_cycles, pmusim_total(totals, CYCLES, PMUSIM_ALL_LEVELS));
    if (cycles == 0) {
        return 0;
    }
    uint64_t events = take(&counter->seen, source_total(counter, totals));
    uint64_t own_cycles =
        take(&counter->seen_own_cycles, pmusim_total(totals, CYCLES, counter->settings.levels));
    if (own_cycles == 0) {
        counter->condition_held = false;
        return 0;
    }
    if ((counter->source & ~durations) == 0 && !pmusim_subevents_any(&counter->source_subevents)) {
        return count_cycles(counter, own_cycles, events / own_cycles);
    }
    uint64_t counts = count_cycles(counter, own_cycles - 1, 0);
    return counts + count_cycles(counter, 1, events);
}

struct counter_progress counter_catch_up(struct counter *counter,
                                         const struct pmusim_totals *totals)
{
    const struct pmusim_counter_settings *settings = &counter->settings;
    uint64_t counts = 0;
    if (counter->method == COUNTER_PER_CYCLE) {
        counts = count_step(counter, totals);
    } else if (counter->method != COUNTER_STOPPED) {
        counts = take(&counter->seen, source_total(counter, totals));
    }
    counts *= settings->multiplier > 1 ? settings->multiplier : 1;
    if (settings->divider > 1) {
        uint64_t rest = counter->undivided + counts % settings->divider;
        counts = counts / settings->divider + rest / settings->divider;
        counter->undivided = rest % settings->divider;
    }

    /* With its top bit flipped, a counter that overflows on setting that bit wraps instead. */
    uint64_t flip = settings->top_bit_is_flag ? top_bit(counter) : 0;
    uint64_t before = counter->value ^ flip;
    uint64_t after = (before + counts) & value_mask(counter);
    counter->value = after ^ flip;

    /* Each whole range of counts is one overflow, and the rest is one more if it wraps. The shift
     * has two steps because C does not define one by 64 bits. */
    uint64_t overflows = (counts >> (settings->width - 1) >> 1) + (after < before ? 1 : 0);
    return (struct counter_progress){counts, overflows, after};
}

bool counter_top_bit(const struct counter *counter)
{
    return (counter->value & top_bit(counter)) != 0;
}

uint64_t counter_headroom(const struct counter *counter)
{
    uint64_t mask = value_mask(counter) >> (counter->settings.top_bit_is_flag ? 1 : 0);
    uint64_t to_highest = mask - (counter->value & mask);
    return to_highest < UINT64_MAX ? to_highest + 1 : UINT64_MAX;
}

void counter_budget(const struct counter *counter, uint64_t counts, struct pmusim_budget *budget)
{
    const struct pmusim_counter_settings *settings = &counter->settings;
    budget->wanted |= settings->events | settings->excluded;
    pmusim_subevents_merge(&budget->wanted_subevents, &settings->subevents);
    pmusim_subevents_merge(&budget->wanted_subevents, &settings->excluded_subevents);
    if (counter->method == COUNTER_PER_CYCLE) {
        pmusim_budget_add(budget, CYCLES, PMUSIM_ALL_LEVELS, 1);
        return;
    }

    /* A limit cannot express a complement, or a sum with excluded events. A complement grows no
     * faster than the cycles, and such a sum no faster than `source`, so a limit on those is
     * reached early or on time. */
    uint64_t needed = settings->multiplier > 1 ? (counts - 1) / settings->multiplier + 1 : counts;
    if (settings->divider > 1 && __builtin_mul_overflow(counts, settings->divider, &needed)) {
        needed = UINT64_MAX;
    }
    struct pmusim_limit limit = {
        .events = CYCLES, .levels = settings->levels, .remaining = needed - counter->undivided};
    if (counter->method == COUNTER_SUM) {
        limit.events = counter->source;
        limit.subevents = counter->source_subevents;
    }
    pmusim_budget_add_limit(budget, limit);
}
