/* What the rules share. Each has a file, and a state in struct lint that only that file touches. */
#ifndef TOOLS_ANALYSIS_LINT_RULES_H
#define TOOLS_ANALYSIS_LINT_RULES_H

#include "tools/analysis/lint/lint.h"

/* The requester of an interrupt that no counter asked for, such as that of a full buffer. */
enum { LINT_NO_COUNTER = PMUSIM_MAX_COUNTERS };

/* Lint cannot see a driver's functions begin and end, so it allows them a number of instructions.
 */
enum {
    LINT_DRIVER_CALL = 500, /* enough to program a PMU, or to stop it */
    LINT_HANDLER = 10000,   /* enough for a handler that takes a backtrace */
};

struct lint_place {
    uint64_t pc;
    uint64_t instruction;
    struct pmusim_origin origin;
};

/* idle.c: a counter that is programmed and never counts. */
struct idle_counter {
    bool has_run; /* since it was last cleared; `last_run` has its settings then */
    struct pmusim_counter_settings last_run;

    bool waiting; /* it has `settings`, and has not yet run with them */
    bool cleared; /* its control register has been cleared during the wait */
    bool read;    /* it has been read during the wait */
    struct pmusim_counter_settings settings;
    struct lint_place place;
    const char *name;
    const char *cause;
    const char *remedy;
};

/* overflows.c: an overflow that nobody learns of. */
struct overflow_counter {
    enum overflow_stage {
        OVERFLOW_SETTLED,
        OVERFLOW_UNSERVED,
        OVERFLOW_DROPPED,      /* it is lost unless another counter's handler serves it */
        OVERFLOW_FLAG_CLEARED, /* it is lost unless the guest reloads the counter soon */
    } stage;
    struct lint_place place; /* of what led to the stage */
    const char *cause;
    const char *remedy;
    uint64_t write; /* the number of the register write that cleared the flag */
    bool wrapped_unread;
};

struct overflows {
    struct overflow_counter counters[PMUSIM_MAX_COUNTERS];
    uint32_t requesting; /* counters whose request is at the interrupt controller */
    uint32_t handled;    /* those for which the last interrupt was taken */
    uint64_t handler_start;
    bool handler_has_cleared;
    uint64_t handler_write; /* the number of the register write that did so */
};

/* pending.c: an interrupt that is never taken. */
struct pending {
    bool active;
    bool overdue;
    uint32_t counter;
    struct lint_place place;
    uint64_t events_at_start;
    bool has_halted;
    uint64_t halt_instruction;
};

/* neighbours.c: a measurement that is spoilt while another counter is programmed. */
struct neighbour_counter {
    bool unread;        /* it has run since it was written or got its event, and was not read */
    uint64_t start;     /* the instruction at which that run began */
    uint64_t last_read; /* 0 if never */
    bool paused_unread; /* it was stopped, unread, after a long run */
    bool interrupted;   /* another counter was programmed while it was stopped */
    bool is_preloaded;  /* the last value written was not 0 */
    uint64_t resumed;
    uint32_t old_event_code;
};

struct neighbours {
    struct neighbour_counter counters[PMUSIM_MAX_COUNTERS];
    uint32_t last_programmed;

    /* Sets of counters, by what the current register write has done to them. */
    uint32_t programmed;
    uint32_t resumed;
    uint32_t zeroed;
    uint32_t redirected;
};

/* progress.c: interrupts that leave no time for anything else. */
struct progress {
    bool watching;
    struct pmusim_trap first;
    uint64_t first_predecessor;
    uint64_t level_instructions;
    uint32_t stalls;

    bool requested_anew; /* since the last interrupt */
    uint64_t raised;     /* the instruction at which it was requested */
    uint32_t counter;    /* that requested it */
};

struct lint {
    struct lint_view view;

    /* These two change after the rules have seen a record. */
    struct pmusim_counter_settings settings[PMUSIM_MAX_COUNTERS];
    uint64_t
        periods[PMUSIM_MAX_COUNTERS]; /* counts from the last write to the overflow; 0 if none */

    uint64_t writes;      /* how many register writes there have been */
    const char *written;  /* the name of the register that was written last */
    uint32_t undelivered; /* counters whose request has not reached the interrupt controller */

    struct idle_counter idle[PMUSIM_MAX_COUNTERS];
    struct overflows overflows;
    struct pending pending;
    struct neighbours neighbours;
    struct progress progress;

    size_t entry_count;
    struct lint_entry {
        struct lint_finding finding;
        uint64_t subject;
    } entries[LINT_KIND_COUNT * LINT_FINDINGS_PER_KIND];
};

static inline uint32_t lint_bit(uint32_t counter)
{
    return UINT32_C(1) << counter;
}

static inline bool lint_is_running(const struct pmusim_counter_settings *settings)
{
    return settings->idle == PMUSIM_IDLE_NONE;
}

static inline bool lint_is_sampling(const struct pmusim_counter_settings *settings)
{
    return lint_is_running(settings) && settings->interrupts;
}

/* The number of instructions that have retired. */
uint64_t lint_now(const struct lint *lint);
struct lint_place lint_here(const struct lint *lint);

/* Reports of one kind, place and subject (such as a counter's number) make one finding. */
struct lint_report {
    enum lint_kind kind;
    struct lint_place place;
    uint64_t subject;
    const char *remedy;
};

void lint_report(struct lint *lint, const struct lint_report *report, const char *format, ...)
    PMUSIM_PRINTF(3);

/* In a record of an interrupt request, `counter` is the one that made it, or LINT_NO_COUNTER. */
void lint_idle_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_idle_finish(struct lint *lint);

void lint_overflows_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_overflows_interrupt(struct lint *lint);
void lint_overflows_finish(struct lint *lint);

void lint_pending_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_pending_interrupt(struct lint *lint);
void lint_pending_halt(struct lint *lint);
void lint_pending_finish(struct lint *lint);

void lint_neighbours_record(struct lint *lint, const struct pmusim_pmu_record *record);

void lint_progress_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_progress_trap(struct lint *lint, const struct pmusim_trap *trap);
void lint_progress_halt(struct lint *lint);

#endif
