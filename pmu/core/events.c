/* Looks events up in a chip's table. */
#include "pmu/core/instance.h"

#include <inttypes.h>

const struct pmu_event pmu_unmodelled_mask = {.name = "with this mask",
                                              .fidelity = PMUSIM_NOT_MODELLED};

const struct pmu_event pmu_unknown_event = {0};

static size_t inherited_count(const struct pmu_model *model)
{
    size_t count = 0;
    for (model = model->parent; model != NULL; model = model->parent) {
        count += model->event_count;
    }
    return count;
}

const struct pmu_event *pmu_event_at(const struct pmu_model *model, size_t index)
{
    while (index < inherited_count(model)) {
        model = model->parent;
    }
    index -= inherited_count(model);
    return index < model->event_count ? &model->events[index] : NULL;
}

const struct pmu_event *pmu_find_event(const struct pmu_model *model, uint32_t code)
{
    for (; model != NULL; model = model->parent) {
        for (size_t i = 0; i < model->event_count; i++) {
            if (model->events[i].code == code) {
                return &model->events[i];
            }
        }
    }
    return NULL;
}

/* An event's code without its unit mask. */
static uint32_t number_of(const struct pmu_model *model, uint32_t code)
{
    return model->has_no_unit_masks ? code : code & 0xFF;
}

static const struct pmu_event *find_event(const struct pmu_model *model,
                                          const struct pmu_setup *setup)
{
    uint32_t code = setup->settings.event_code;
    if (setup->event != NULL) {
        return setup->event != &pmu_unknown_event ? setup->event : NULL;
    }
    const struct pmu_event *event = pmu_find_event(model, code);
    return event != NULL ? event : pmu_find_event(model, number_of(model, code));
}

static bool fits(const struct pmu_event *event, uint32_t counter)
{
    return event->counters == 0 || (event->counters >> counter & 1) != 0;
}

static void take_terms(const struct pmu_event *event, struct pmusim_counter_settings *settings)
{
    pmusim_event_set *events = &settings->events;
    struct pmusim_subevents *subevents = &settings->subevents;
    *events |= event->events;
    for (const enum pmusim_event *next = event->subevents;
         next != NULL && *next != PMUSIM_EVENT_END; next++) {
        if (*next == PMU_MINUS) {
            events = &settings->excluded;
            subevents = &settings->excluded_subevents;
        } else if (*next < PMUSIM_EVENT_COUNT) {
            *events |= PMUSIM_EVENT_BIT(*next);
        } else {
            pmusim_subevents_add(subevents, *next);
        }
    }
}

pmusim_event_set pmu_modelled_events(const struct pmu_event *event)
{
    struct pmusim_counter_settings sum = {0};
    take_terms(event, &sum);
    pmusim_subevents_merge(&sum.subevents, &sum.excluded_subevents);
    return (sum.events | sum.excluded | pmusim_subevents_parents(&sum.subevents)) &
           PMUSIM_MODELLED_EVENTS;
}

const struct pmu_event *pmu_resolve_event(const struct pmu_model *model, uint32_t counter,
                                          struct pmu_setup *setup)
{
    struct pmusim_counter_settings *settings = &setup->settings;
    if (settings->idle == PMUSIM_IDLE_UNPROGRAMMED) {
        return NULL;
    }

    /* Drivers park a counter by taking its levels away, and leave any number in its event field. */
    const struct pmu_event *event = find_event(model, setup);
    if (settings->levels == 0) {
        return event;
    }

    if (event == NULL || !fits(event, counter)) {
        settings->idle = PMUSIM_IDLE_UNKNOWN_EVENT;
    } else if (event->fidelity == PMUSIM_NOT_MODELLED) {
        settings->idle = PMUSIM_IDLE_UNMODELLED_EVENT;
    } else if (settings->idle == PMUSIM_IDLE_NONE) {
        take_terms(event, settings);
    }
    return event;
}

/* The machine passes on each text once, so a text holds nothing that varies for one event. */
void pmu_warn_of_event(const struct pmu *pmu, uint32_t counter,
                       const struct pmusim_counter_settings *settings,
                       const struct pmu_event *event)
{
    const struct pmusim_log *log = &pmu->host->log;
    if (settings->idle != PMUSIM_IDLE_UNKNOWN_EVENT &&
        settings->idle != PMUSIM_IDLE_UNMODELLED_EVENT) {
        return;
    }
    if (event == NULL) {
        pmusim_warn(log, PMUSIM_WARNING_GUEST,
                    "event 0x%02" PRIX32 " does not exist on this chip and counts nothing; "
                    "see `pmusim list events`",
                    settings->event_code > UINT16_MAX
                        ? settings->event_code
                        : number_of(pmu->model, settings->event_code));
    } else if (!fits(event, counter)) {
        pmusim_warn(log, PMUSIM_WARNING_GUEST,
                    "event 0x%02" PRIX32 " (%s) does not exist on counter %" PRIu32
                    " and counts nothing there; use counter %d",
                    event->code, event->name, counter, __builtin_ctz(event->counters));
    } else {
        pmusim_warn(log, PMUSIM_WARNING_UNMODELLED,
                    "event 0x%02" PRIX32 " (%s) is not modelled and counts nothing; "
                    "see `pmusim list events`",
                    event == &pmu_unmodelled_mask ? settings->event_code : event->code,
                    event->name);
    }
}
