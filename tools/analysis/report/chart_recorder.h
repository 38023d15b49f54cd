/* Records a run's timeline in bounded memory. It keeps one change of function in each interval of
 * time, and doubles the interval whenever its table is full. */
#ifndef TOOLS_ANALYSIS_REPORT_CHART_RECORDER_H
#define TOOLS_ANALYSIS_REPORT_CHART_RECORDER_H

#include "pmusim/pmusim.h"
#include "tools/analysis/report/profile.h"
#include "tools/analysis/verify/shadow_stack.h"

/* One CPU's part. */
struct lane {
    uint64_t now;
    uint64_t next_interval; /* the time from which a change is kept again */
    uint64_t interval;
    struct change *changes;
    size_t change_count;
    bool is_halted;
    const struct path *left_in; /* when another CPU got the turn */

    struct reading *readings;
    size_t reading_count;
    uint32_t counters; /* a bit for each that has run */

    /* A PMU interrupt shares its serial with the overflows before it, so they are kept together. */
    uint64_t overflow_serial;
    uint32_t overflows_of_serial;
    uint64_t handler_serial;
    uint64_t interrupt_serial;

    struct track *functions;
    struct track *overflows; /* a mark's value is the count of instructions */
    struct track *handlers;
    struct track *interrupts;
};

struct chart_recorder {
    struct lane *lane; /* of the CPU that is running */
    struct lane *lanes;
    uint64_t reading_gap; /* in steps */
    uint32_t event_count;
    enum pmusim_event events[PMUSIM_EVENT_END]; /* those whose rates are charted */

    struct pmusim *machine;
    struct chart *chart;
    struct map names;
    struct strings owned;
};

void chart_recorder_open(struct chart_recorder *recorder, struct pmusim *machine,
                         struct chart *chart, pmusim_event_set events,
                         const struct pmusim_subevents *subevents);
void chart_recorder_free(struct chart_recorder *recorder);

void chart_recorder_keep(struct chart_recorder *recorder, const struct path *path);

/* `path` has run until `time`. */
static inline void chart_recorder_note(struct chart_recorder *recorder, uint64_t time,
                                       const struct path *path)
{
    recorder->lane->now = time;
    if (time >= recorder->lane->next_interval) {
        chart_recorder_keep(recorder, path);
    }
}

void chart_recorder_note_trap(struct chart_recorder *recorder, const struct path *path);
void chart_recorder_note_halt(struct chart_recorder *recorder, const struct path *path);
void chart_recorder_turn(struct chart_recorder *recorder, const struct path *path, uint32_t cpu);
void chart_recorder_enter_pmu_handler(struct chart_recorder *recorder);
void chart_recorder_leave_handler(void *context, const struct shadow_frame *frame);
void chart_recorder_record(struct chart_recorder *recorder, const struct pmusim_pmu_record *record);

/* As an observer's alarm. */
uint64_t chart_recorder_read_counts(struct chart_recorder *recorder);

/* Fills the chart. */
void chart_recorder_finish(struct chart_recorder *recorder, const struct path *path);

/* Afterwards: sets the earliest and the latest time at which the finding's instruction can have
 * run. */
void chart_recorder_date(const struct chart_recorder *recorder, struct finding *finding);

#endif
