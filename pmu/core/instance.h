/* A PMU's own data, shared by the files that make up the common code. Models use pmu/core/model.h.
 */
#ifndef PMU_CORE_INSTANCE_H
#define PMU_CORE_INSTANCE_H

#include "pmu/core/counter.h"
#include "pmu/core/model.h"

/* Each uint32_t is a set with a bit for each counter. */
struct pmu_state {
    struct counter counters[PMUSIM_MAX_COUNTERS];
    char event_names[PMUSIM_MAX_COUNTERS][64]; /* copies, since a snapshot holds no pointer */
    pmusim_event_set selected; /* the modelled events that any counter has ever been set to */
    uint32_t running;          /* those that are not COUNTER_STOPPED */
    uint32_t interrupting;     /* those that interrupt on overflow */
    uint32_t flags;            /* those whose overflow flag is set */
    uint32_t late_interrupts;  /* those that will interrupt on their next count */
    uint32_t awaited;          /* those whose next count calls `awaited_count` */
    bool line;                 /* the interrupt line, unless it sends pulses */
};

/* A snapshot is a copy of the last two members. */
struct pmu {
    const struct pmu_model *model;
    const struct pmu_host *host;
    bool observed; /* false during reset and peeks */
    struct pmu_state state;
    uint64_t model_state[];
};

/* Makes a level output agree with the flags and the interrupt enables. */
void pmu_update_line(struct pmu *pmu);

/* Fills in `events` from the table, or says why the counter cannot count its event. Returns the
 * event's row, if it has one. */
const struct pmu_event *pmu_resolve_event(const struct pmu_model *model, uint32_t counter,
                                          struct pmu_setup *setup);

/* Fills in the `cause` and the `remedy` of the record that sets up an idle counter. */
void pmu_explain_idle(struct pmu *pmu, struct pmusim_pmu_record *record);

/* The modelled events whose models have to run for this row. */
pmusim_event_set pmu_modelled_events(const struct pmu_event *event);

/* Warns if pmu_resolve_event found such a reason. */
void pmu_warn_of_event(const struct pmu *pmu, uint32_t counter,
                       const struct pmusim_counter_settings *settings,
                       const struct pmu_event *event);

#endif
