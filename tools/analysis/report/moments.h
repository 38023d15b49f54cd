/* Records a run's timeline in bounded memory: as the run grows, so does the grain. */
#ifndef TOOLS_ANALYSIS_REPORT_MOMENTS_H
#define TOOLS_ANALYSIS_REPORT_MOMENTS_H

#include "pmusim/pmusim.h"
#include "tools/analysis/report/profile.h"
#include "tools/analysis/verify/shadow_stack.h"

struct moments {
    uint64_t now;
    uint64_t next_grain; /* the time from which a change is kept again */
    uint64_t grain;
    struct change *changes;
    size_t change_count;
    bool is_halted;

    struct reading *readings;
    size_t reading_count;
    uint64_t reading_gap; /* in steps */
    uint32_t event_count;
    enum pmusim_event events[PMUSIM_EVENT_END]; /* those whose rates are charted */
    uint32_t counters;                          /* a bit for each that has run */

    struct pmusim *machine;
    struct chart *chart;
    struct track *functions;
    struct track *interrupts;
    struct track *overflows;
    struct map names;
    struct strings owned;
};

void moments_open(struct moments *moments, struct pmusim *machine, struct chart *chart,
                  pmusim_event_set events, const struct pmusim_subevents *subevents);
void moments_free(struct moments *moments);

void moments_keep(struct moments *moments, const struct path *path);

/* `path` has run until `time`. */
static inline void moments_note(struct moments *moments, uint64_t time, const struct path *path)
{
    moments->now = time;
    if (time >= moments->next_grain) {
        moments_keep(moments, path);
    }
}

void moments_note_trap(struct moments *moments, const struct path *path);
void moments_note_halt(struct moments *moments, const struct path *path);
void moments_leave_handler(void *context, const struct shadow_frame *frame);
void moments_record(struct moments *moments, const struct pmusim_pmu_record *record);

/* As an observer's alarm. */
uint64_t moments_read_counts(struct moments *moments);

/* Fills the chart. */
void moments_finish(struct moments *moments, const struct path *path);

#endif
