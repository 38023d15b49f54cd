/* A reference copy of each of the PMU's counters, against which its reads and overflows are
 * checked. The PMU works its values out from the core's totals; these count the observed
 * instructions. */
#ifndef TOOLS_ANALYSIS_VERIFY_COUNTERS_H
#define TOOLS_ANALYSIS_VERIFY_COUNTERS_H

#include "tools/analysis/verify/findings.h"
#include "tools/analysis/verify/truth.h"

struct reference_counter {
    uint64_t counted;  /* all counts so far; a write does not change it */
    uint64_t deadline; /* the value of `counted` at the next overflow or late request */
    struct pmusim_counter_settings settings;
    bool set_up;
    bool known;                     /* whether `offset` and `overflow_at` hold */
    uint64_t observability_changes; /* of counter_is_unobservable */
    uint64_t offset;                /* added to `counted`, it gives what the guest reads */
    uint64_t overflow_at;
    uint64_t overflowed_at;
    uint64_t unreported_overflows;
    struct moment overflow_moment;
    bool request_on_next_count;

    uint64_t carried_events; /* those between two cycles, which count in the later one */
    bool condition_held;
    uint64_t undivided; /* events that the divider holds toward the next count */
};

/* Each uint32_t is a set, with a bit for each counter. */
struct counters {
    uint32_t followed;      /* those that count something observable */
    uint32_t unbatched;     /* those of them that have to see each instruction by itself */
    uint32_t unreported;    /* those that overflowed, and the PMU has yet to say so */
    uint32_t late_requests; /* those whose late request is due; the owner clears it */
    struct findings *findings;
    struct reference_counter each[PMUSIM_MAX_COUNTERS];
};

/* Unless the machine is `fresh` from reset, no value is known until it is written or read. */
void counters_init(struct counters *counters, struct findings *findings, bool fresh);

void counters_step(struct counters *counters, struct step step, struct moment at);

/* How much room a batch at this level may have, so that no counter reaches its deadline in it. */
uint64_t counters_room(const struct counters *counters, enum pmusim_level level);
void counters_add_batch(struct counters *counters, const struct batch *batch);

/* Whether the counter counts an event that observers are not told of, and so cannot be checked. */
bool counter_is_unobservable(const struct reference_counter *counter);

/* These take the PMU's records, whose `counter` must be below PMUSIM_MAX_COUNTERS. */
void counters_set_up(struct counters *counters, const struct pmusim_pmu_record *record);
void counters_write(struct counters *counters, const struct pmusim_pmu_record *record);
void counters_increment(struct counters *counters, const struct pmusim_pmu_record *record,
                        struct moment at);
void counters_check_read(struct counters *counters, const struct pmusim_pmu_record *record,
                         struct moment at);

/* When an overflow asks for its interrupt. */
enum request_time {
    REQUEST_NEVER,
    REQUEST_NOW,
    REQUEST_LATER, /* through `late_requests` */
    REQUEST_SOMETIME,
};

enum request_time counters_check_overflow(struct counters *counters,
                                          const struct pmusim_pmu_record *record, struct moment at);

/* Fails if a reference counter has overflowed and the PMU has not reported that. */
void counters_check_reported(struct counters *counters);

#endif
