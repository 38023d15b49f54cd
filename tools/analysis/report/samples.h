/* What a guest's profiler samples, as the machine sees it, and the truth to hold that against. */
#ifndef TOOLS_ANALYSIS_REPORT_SAMPLES_H
#define TOOLS_ANALYSIS_REPORT_SAMPLES_H

#include "pmusim/pmusim.h"
#include "tools/analysis/report/profile.h"

/* One counter of one CPU. */
struct sample_source {
    uint32_t sampling; /* the latest that it was set up for, as a bit */
    bool is_running;
    uint64_t unserved; /* overflows that have had no interrupt yet */
};

struct sampling_cpu {
    uint32_t running; /* a bit for each sampling that is being counted */
    uint32_t timer_count;
    struct sample_source sources[PMUSIM_MAX_COUNTERS];
};

/* Any counter may turn out to sample, so the truth is kept for each way that one is set up. */
struct samples {
    struct pmusim *machine;
    struct profile *profile;
    struct selection {
        pmusim_event_set events;
        pmusim_event_set excluded;
        pmusim_level_set levels;
        struct pmusim_subevents subevents;
        struct pmusim_subevents excluded_subevents;
    } selections[MAX_SAMPLINGS];
    uint32_t timer;      /* a bit for its sampling, if there is one */
    uint32_t overflowed; /* a bit for each sampling that has asked for a sample */
    struct sampling_cpu *cpus;
};

void samples_open(struct samples *samples, struct pmusim *machine, struct profile *profile,
                  bool by_timer);
void samples_free(struct samples *samples);

void samples_start_timer(struct samples *samples, uint32_t cpu);
void samples_stop_timer(struct samples *samples, uint32_t cpu);

/* What the owner should set a CPU's `running` to, once it has added the truth so far. */
uint32_t samples_wanted(const struct samples *samples, uint32_t cpu);

/* `counts` is indexed by event, and set for the members of `events`. */
void samples_add_truth(const struct samples *samples, uint32_t cpu, struct function *function,
                       enum pmusim_level level, pmusim_event_set events, const uint64_t *counts);
void samples_add_subevent_truth(const struct samples *samples, uint32_t cpu,
                                struct function *function, enum pmusim_level level,
                                enum pmusim_event event, uint64_t count);

/* `site` is that of a sample that the chip has captured, or NULL. */
void samples_record(struct samples *samples, const struct pmusim_pmu_record *record,
                    struct site *site);

/* The PMU or the timer has interrupted the code before `site`, which is NULL if it is not profiled.
 */
void samples_interrupt(struct samples *samples, uint32_t cpu, struct site *site, bool is_timer);

void samples_finish(struct samples *samples);

#endif
