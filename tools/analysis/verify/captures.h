/* Checks what the machine writes down by itself: every branch record and every precise sample. */
#ifndef TOOLS_ANALYSIS_VERIFY_CAPTURES_H
#define TOOLS_ANALYSIS_VERIFY_CAPTURES_H

#include "tools/analysis/verify/branches.h"
#include "tools/analysis/verify/counters.h"

/* The PMU may report a record a step before the observer is shown its branch, so a few wait. */
enum { CAPTURES_MAX_WAITING = 4 };

struct recorder {
    bool known; /* whether `levels` is */
    pmusim_level_set levels;
    uint32_t skipped_kinds;
    uint32_t waiting_count;
    struct pmusim_capture waiting[CAPTURES_MAX_WAITING]; /* oldest first */
};

struct captures {
    struct findings *findings;
    struct recorder recorders[PMUSIM_RECORDER_COUNT];
    bool records_branches;

    /* The latest branch. Only the next step shows the level at which it arrived. */
    bool expects_trap; /* `branch_levels` are those of the instruction that asked for it */
    bool has_branch;
    struct branch branch;
    struct moment branch_moment;
    pmusim_level_set branch_levels[PMUSIM_RECORDER_COUNT];

    uint32_t armed;       /* a bit for each counter */
    uint32_t maybe_armed; /* those that may have been armed before the verifier was attached */
    uint64_t due[PMUSIM_MAX_COUNTERS]; /* the value of `counted` that calls for the sample */
};

void captures_init(struct captures *captures, struct findings *findings, bool fresh);

/* Whether the functions below need to see each step. */
static inline bool captures_are_open(const struct captures *captures)
{
    return captures->records_branches || captures->has_branch || captures->armed != 0;
}

/* An instruction or a trap begins at this level. */
void captures_begin_step(struct captures *captures, enum pmusim_level level);

void captures_note_branch(struct captures *captures, struct branch branch,
                          enum pmusim_branch_kind kind, struct moment at);

enum pmusim_branch_kind captures_kind_of(const struct pmusim_instruction *branch);

/* Fails if a precise sample is due and the PMU has not taken it. */
void captures_check_sampled(struct captures *captures, const struct counters *counters,
                            struct moment at);

/* Takes any of the PMU's records. `next_pc` follows the instruction at `at`. */
void captures_record(struct captures *captures, const struct counters *counters,
                     const struct pmusim_pmu_record *record, struct moment at, uint64_t next_pc);

/* The chip records a trap instruction as it retires. If that instruction also overflows a counter
 * that freezes the recorder, the record is still made, so this notes the levels beforehand. */
void captures_expect_trap(struct captures *captures, struct branch branch, struct moment at);

void captures_finish(struct captures *captures, struct moment at);

#endif
