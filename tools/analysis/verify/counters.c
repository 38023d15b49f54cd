#include "tools/analysis/verify/counters.h"

#include <inttypes.h>

/* The stream reports all events but those that depend on the interrupt mask. */
static const pmusim_event_set observable =
    ~(PMUSIM_EVENT_BIT(PMUSIM_MASKED_CYCLES) | PMUSIM_EVENT_BIT(PMUSIM_MASKED_PENDING_CYCLES));

void counters_init(struct counters *counters, struct findings *findings, bool fresh)
{
    *counters = (struct counters){.findings = findings};
    for (uint32_t i = 0; i < PMUSIM_MAX_COUNTERS; i++) {
        counters->each[i].known = fresh;
    }
}

static bool is_running(const struct pmusim_counter_settings *settings)
{
    return settings->idle == PMUSIM_IDLE_NONE && pmusim_has_events(settings) &&
           settings->levels != 0;
}

bool counter_is_unobservable(const struct reference_counter *counter)
{
    return is_running(&counter->settings) && (counter->settings.events & ~observable) != 0;
}

static uint64_t highest_value(const struct reference_counter *counter)
{
    uint32_t width = counter->settings.width;
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

/* Returns start + distance + 1. No run is long enough for `counted` to reach UINT64_MAX, so that
 * stands for any sum that does not fit. */
static uint64_t one_past(uint64_t start, uint64_t distance)
{
    return distance < UINT64_MAX - start ? start + distance + 1 : UINT64_MAX;
}

static uint64_t value_of(const struct reference_counter *counter)
{
    return (counter->counted + counter->offset) & highest_value(counter);
}

/* How many more counts the counter can take without an overflow. */
static uint64_t counts_before_overflow(const struct reference_counter *counter)
{
    uint64_t highest = highest_value(counter);
    uint64_t last_value = counter->settings.top_bit_is_flag ? highest / 2 : highest;
    return (last_value - value_of(counter)) & highest;
}

static void set_deadline(struct reference_counter *counter)
{
    if (counter->request_on_next_count) {
        counter->deadline = counter->counted + 1;
    } else {
        counter->deadline = counter->known ? counter->overflow_at : UINT64_MAX;
    }
}

static void set_value(struct reference_counter *counter, uint64_t value)
{
    counter->offset = value - counter->counted;
    counter->overflow_at = one_past(counter->counted, counts_before_overflow(counter));
    set_deadline(counter);
}

static void reach_deadline(struct counters *counters, uint32_t index, struct moment at)
{
    struct reference_counter *counter = &counters->each[index];
    if (counter->request_on_next_count) {
        counter->request_on_next_count = false;
        counters->late_requests |= (uint32_t)counter->settings.interrupts << index;
    }
    while (counter->known && counter->counted >= counter->overflow_at) {
        counter->overflowed_at = counter->overflow_at;
        counter->overflow_at = one_past(counter->overflow_at, highest_value(counter));
        counter->overflow_moment = at;
        counter->unreported_overflows++;
        counters->unreported |= UINT32_C(1) << index;
    }
    set_deadline(counter);
}

/* Applies the threshold, invert and edge to one step, and returns its count: 0 or 1. */
static uint64_t count_condition(struct reference_counter *counter, struct step step,
                                bool at_own_level, uint64_t events)
{
    const struct pmusim_counter_settings *settings = &counter->settings;
    if ((step.events & PMUSIM_EVENT_BIT(PMUSIM_CYCLES)) == 0) {
        counter->carried_events += events;
        return 0;
    }
    if (!step.is_penalty) {
        events += counter->carried_events;
        counter->carried_events = 0;
    }
    bool enough = events != 0 && events >= settings->threshold;
    bool holds = at_own_level && enough != settings->invert;
    bool counts = holds && !(settings->edge && counter->condition_held);
    counter->condition_held = holds;
    return counts;
}

static bool counts_at(const struct reference_counter *counter, enum pmusim_level level)
{
    return (counter->settings.levels & PMUSIM_LEVEL_BIT(level)) != 0;
}

static uint64_t events_in(const struct step *step, pmusim_event_set events)
{
    uint64_t sum = 0;
    for (; events != 0; events &= events - 1) {
        int event = __builtin_ctzll(events);
        sum += event == PMUSIM_LOADS         ? step->loads
               : event == PMUSIM_STORES      ? step->stores
               : step->modelled >> event & 1 ? step->modelled_counts[event]
                                             : step->events >> event & 1;
    }
    return sum;
}

static uint64_t weight_of(const struct pmusim_subevent *subevent, pmusim_attributes attributes)
{
    uint64_t operations = (attributes & PMUSIM_OPERATION_FIELD) == PMUSIM_IS_FLOAT_FUSED ? 2 : 1;
    uint64_t in_128_bits = (attributes & PMUSIM_IS_SINGLE) != 0 ? 4 : 2;
    const uint64_t elements[] = {0, 1, in_128_bits, 2 * in_128_bits};
    const uint64_t weights[] = {
        [PMUSIM_WEIGHT_ONE] = 1,
        [PMUSIM_WEIGHT_OPERATIONS] = operations,
        [PMUSIM_WEIGHT_FLOPS] =
            operations * elements[(attributes & PMUSIM_WIDTH_FIELD) / PMUSIM_IS_SCALAR],
    };
    return weights[subevent->weight];
}

static uint64_t subevents_in(const struct step *step, const struct pmusim_subevents *subevents)
{
    uint64_t sum = 0;
    PMUSIM_FOR_SUBEVENTS (event, subevents) {
        const struct pmusim_subevent *subevent = pmusim_subevent(event);
        if (step->modelled >> subevent->parent & 1) {
            sum += step->modelled_counts[event];
        } else if (subevent->parent == PMUSIM_LOADS || subevent->parent == PMUSIM_STORES) {
            sum += (step->events >> PMUSIM_INSTRUCTIONS & 1) != 0 &&
                   events_in(step, PMUSIM_EVENT_BIT(subevent->parent)) != 0;
        } else if ((step->attributes & subevent->mask) == subevent->value) {
            sum += (step->events >> subevent->parent & 1) * weight_of(subevent, step->attributes);
        }
    }
    return sum;
}

static uint64_t counts_in(struct reference_counter *counter, struct step step)
{
    const struct pmusim_counter_settings *settings = &counter->settings;
    bool at_own_level = counts_at(counter, step.level);
    uint64_t counts = at_own_level ? events_in(&step, settings->events) +
                                         subevents_in(&step, &settings->subevents) -
                                         events_in(&step, settings->excluded) -
                                         subevents_in(&step, &settings->excluded_subevents)
                                   : 0;
    if (settings->threshold != 0 || settings->edge) {
        counts = count_condition(counter, step, at_own_level, counts);
    }
    if (settings->divider > 1) {
        counter->undivided += counts;
        counts = counter->undivided / settings->divider;
        counter->undivided %= settings->divider;
    }
    return settings->multiplier > 1 ? counts * settings->multiplier : counts;
}

void counters_step(struct counters *counters, struct step step, struct moment at)
{
    for (uint32_t rest = counters->followed; rest != 0; rest &= rest - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(rest);
        struct reference_counter *counter = &counters->each[index];
        counter->counted += counts_in(counter, step);
        if (counter->counted >= counter->deadline) {
            reach_deadline(counters, index, at);
        }
    }
}

/* A counter can take whole batches if it is a plain sum that grows by no more than a batch's room
 * shrinks: that of the loads, the stores and at most one other event that a batch holds. */
static bool takes_batches(const struct pmusim_counter_settings *settings)
{
    pmusim_event_set once =
        settings->events & ~(PMUSIM_EVENT_BIT(PMUSIM_LOADS) | PMUSIM_EVENT_BIT(PMUSIM_STORES));
    return settings->excluded == 0 && !pmusim_subevents_any(&settings->subevents) &&
           !pmusim_subevents_any(&settings->excluded_subevents) && settings->multiplier <= 1 &&
           settings->threshold == 0 && !settings->edge && settings->divider <= 1 &&
           (once & (once - 1)) == 0 && once < PMUSIM_EVENT_BIT(PMUSIM_FIRST_ON_DEMAND_EVENT);
}

uint64_t counters_room(const struct counters *counters, enum pmusim_level level)
{
    if ((counters->unbatched | counters->unreported) != 0) {
        return 0;
    }
    uint64_t room = BATCH_MAX_ROOM;
    for (uint32_t rest = counters->followed; rest != 0; rest &= rest - 1) {
        const struct reference_counter *counter = &counters->each[__builtin_ctz(rest)];
        uint64_t safe = counter->deadline - counter->counted - 1;
        if (safe < room && counts_at(counter, level) &&
            (counter->settings.events & BATCH_EVENTS) != 0) {
            room = safe;
        }
    }
    return room;
}

void counters_add_batch(struct counters *counters, const struct batch *batch)
{
    for (uint32_t rest = counters->followed; rest != 0; rest &= rest - 1) {
        struct reference_counter *counter = &counters->each[__builtin_ctz(rest)];
        pmusim_event_set events = counts_at(counter, batch->level) ? counter->settings.events : 0;
        for (events &= BATCH_EVENTS; events != 0; events &= events - 1) {
            counter->counted += batch_count(batch, (uint32_t)__builtin_ctzll(events));
        }
    }
}

static void set_member(uint32_t *set, uint32_t index, bool member)
{
    *set = (*set & ~(UINT32_C(1) << index)) | (uint32_t)member << index;
}

void counters_set_up(struct counters *counters, const struct pmusim_pmu_record *record)
{
    struct reference_counter *counter = &counters->each[record->counter];
    const struct pmusim_counter_settings *settings = record->settings;
    uint64_t value = value_of(counter);
    bool was_unobservable = counter_is_unobservable(counter);
    if (settings->divider != counter->settings.divider) {
        counter->undivided = 0;
    }
    counter->settings = *settings;
    counter->set_up = true;
    counter->carried_events = 0;
    counter->condition_held = false;

    bool unobservable = counter_is_unobservable(counter);
    counter->observability_changes += unobservable != was_unobservable;
    counter->known = counter->known && !unobservable;
    set_value(counter, value);

    bool followed = is_running(settings) && !unobservable;
    set_member(&counters->followed, record->counter, followed);
    set_member(&counters->unbatched, record->counter, followed && !takes_batches(settings));
}

/* Settings that date from before the verifier was attached are learnt from the first record. */
static struct reference_counter *counter_of(struct counters *counters,
                                            const struct pmusim_pmu_record *record)
{
    struct reference_counter *counter = &counters->each[record->counter];
    if (!counter->set_up) {
        counter->known = counter->known && !is_running(record->settings);
        counter->observability_changes += is_running(record->settings);
        counters_set_up(counters, record);
    }
    return counter;
}

void counters_write(struct counters *counters, const struct pmusim_pmu_record *record)
{
    struct reference_counter *counter = counter_of(counters, record);
    counter->known = !counter_is_unobservable(counter);
    counter->undivided = 0;
    counter->request_on_next_count = false;
    set_value(counter, record->value);
}

void counters_increment(struct counters *counters, const struct pmusim_pmu_record *record,
                        struct moment at)
{
    counter_of(counters, record)->counted++;
    reach_deadline(counters, record->counter, at);
}

static struct phrase phrase_value(uint64_t value)
{
    return phrase("%s (0x%" PRIx64 ")", phrase_number(value).text, value);
}

void counters_check_read(struct counters *counters, const struct pmusim_pmu_record *record,
                         struct moment at)
{
    struct reference_counter *counter = counter_of(counters, record);
    struct subject subject = {.kind = VERIFY_COUNTER_READS, .at = at};
    if (!counter->known) {
        /* Later reads can be checked against this one, unless a divider hides part of the count. */
        findings_unchecked(counters->findings, subject.kind);
        counter->known = !counter_is_unobservable(counter) && counter->settings.divider <= 1;
        set_value(counter, record->value);
    } else if (record->value == value_of(counter)) {
        findings_right(counters->findings, subject);
    } else {
        findings_wrong(counters->findings, subject,
                       phrase("counter %" PRIu32 " gave the guest a wrong value", record->counter),
                       phrase_value(value_of(counter)), phrase_value(record->value));
    }
}

static enum request_time time_request(struct reference_counter *counter)
{
    if (!counter->settings.interrupts) {
        return REQUEST_NEVER;
    }
    if (!counter->settings.interrupts_late) {
        return REQUEST_NOW;
    }
    if (!counter->known) {
        return REQUEST_SOMETIME;
    }
    if (counter->counted > counter->overflowed_at) {
        return REQUEST_NOW;
    }
    counter->request_on_next_count = true;
    set_deadline(counter);
    return REQUEST_LATER;
}

enum request_time counters_check_overflow(struct counters *counters,
                                          const struct pmusim_pmu_record *record, struct moment at)
{
    struct reference_counter *counter = counter_of(counters, record);
    struct subject subject = {.kind = VERIFY_OVERFLOWS, .at = at};
    if (counter->unreported_overflows != 0) {
        set_member(&counters->unreported, record->counter, --counter->unreported_overflows != 0);
        findings_right(counters->findings, subject);
    } else if (!counter->known) {
        findings_unchecked(counters->findings, subject.kind);
    } else {
        uint64_t left = one_past(0, counts_before_overflow(counter));
        findings_wrong(counters->findings, subject,
                       phrase("counter %" PRIu32 " overflowed too early", record->counter),
                       phrase("an overflow after %s more count%s", phrase_number(left).text,
                              left == 1 ? "" : "s"),
                       phrase("one with the counter at %s", phrase_value(value_of(counter)).text));
    }
    return time_request(counter);
}

void counters_check_reported(struct counters *counters)
{
    if (counters->unreported == 0) {
        return;
    }
    uint32_t index = (uint32_t)__builtin_ctz(counters->unreported);
    struct subject subject = {.kind = VERIFY_OVERFLOWS,
                              .at = counters->each[index].overflow_moment};
    findings_wrong(counters->findings, subject,
                   phrase("an overflow of counter %" PRIu32 " is missing or late", index),
                   phrase("an overflow here"), phrase("none"));
}
