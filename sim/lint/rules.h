/* What the rules share. Each has a file, and a state in struct lint that only that file touches. */
#ifndef SIM_LINT_RULES_H
#define SIM_LINT_RULES_H

#include "sim/lint/wording.h"

/* The requester of an interrupt that no counter asked for, such as that of a full buffer. */
enum { LINT_NO_COUNTER = PMUSIM_MAX_COUNTERS };

/* Lint cannot see a driver's functions begin and end, so it allows them a number of instructions.
 */
enum {
    LINT_DRIVER_CALL = 500, /* enough to program a PMU, or to stop it */
    LINT_WORK = 2000,       /* more than that, so the guest has gone on to its work */
    LINT_HANDLER = 10000,   /* enough for a handler that takes a backtrace */
};

enum { LINT_STALLS = 16 }; /* interrupts in a row that make a livelock */

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared here */
#define FOR_COUNTERS(each, set)                                                   \
    for (uint32_t each##_rest = (set), each = 0;                                  \
         each##_rest != 0 && (each = (uint32_t)__builtin_ctz(each##_rest), true); \
         each##_rest &= each##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

struct lint_report {
    enum pmusim_finding_kind kind;
    uint32_t counter; /* or LINT_NO_COUNTER */
    struct lint_place place;
    uint64_t subject;        /* whatever else tells two mistakes apart */
    const char *remedy;      /* NULL for that of the link */
    struct lint_blame blame; /* may be left out */
};

/* A report that becomes a finding unless the guest goes on to show that it is no mistake. */
struct lint_suspicion {
    bool is_held;
    struct lint_report report;
    char text[sizeof((struct pmusim_finding *)NULL)->text];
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
    const char *clearer; /* the register through which it was cleared */
    struct kept_chain kept;
};

/* levels.c: a counter that leaves out the level at which the guest runs. */
struct level_counter {
    uint64_t key; /* its event and levels; the rest is about the time since it got them */
    bool has_met;
    uint64_t ran;
    uint64_t ran_at_levels;
    struct lint_place place;
    struct lint_blame blame;
    struct lint_suspicion suspicion;
    uint64_t suspected_ran;
};

/* stops.c: a counter that is stopped by mistake. */
struct stop_counter {
    enum stop_kind { STOP_AT_START, STOP_IN_HANDLER, STOP_BY_CHIP } kind;
    bool is_wanted; /* the guest expects samples or a count of it */
    struct lint_place place;
    struct lint_suspicion suspicion;
};

struct stops {
    struct stop_counter counters[PMUSIM_MAX_COUNTERS];
    uint32_t watched;
};

/* periods.c: a value that keeps a counter from overflowing. */
struct period {
    uint64_t length;         /* the counts from its load to the overflow; 0 if that is far away */
    uint64_t earlier_length; /* of the period that this one should have continued, or 0 */

    /* Since the load, or since the overflow if there has been one. */
    uint64_t base; /* the counter's value then */
    uint64_t ran_before;
    uint64_t ran_at_levels_before;
    uint64_t samples_before;
    uint64_t counted; /* these two only with the interrupt on */
    uint64_t ran;
    bool was_read;
    bool was_polled;
    bool was_served; /* a handler has used the PMU */

    bool has_overflowed;
    struct lint_place overflow;
    bool was_wiped;    /* it began when a write to another register reset a preload */
    bool may_be_saved; /* `base` may be a count that the guest has read before */
};

struct period_counter {
    struct period period;
    struct lint_place place; /* of the load, or of the start if there has been none */
    struct lint_suspicion no_result;
    struct lint_suspicion no_reload;
};

/* flags.c: an overflow that nothing attends to. */
struct flag_counter {
    const char *status;     /* the register that shows its flag, or NULL */
    bool status_is_control; /* that register has its interrupt enable too */
    bool is_status_read;
    bool is_set;
    bool is_reloaded; /* since the flag was set */
    bool is_polled;
    bool is_awaited; /* the controller is set up, and no counter's interrupt is */
    uint64_t cleared;
    struct lint_place reload;
    struct lint_suspicion silent;
    struct lint_suspicion stays;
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
    struct lint_blame blame; /* for OVERFLOW_DROPPED */
    const char *clearer;     /* the register through which the flag was cleared */
    uint64_t write;          /* the number of the register write that cleared the flag */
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
    uint32_t counter;
    struct lint_place place;
    uint64_t events_at_start;
    bool is_self_masked; /* the overflow has turned the counter's interrupt off, as on RISC-V */
    bool has_halted;
    uint64_t halt_instruction;
    struct lint_blame blocker; /* what held it back when it was requested */
    uint64_t requests;
    uint32_t vector;
    struct lint_place new_vector; /* the first request that went to it */
    bool is_long_overdue;
    struct lint_suspicion suspicion;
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
    uint64_t start;
    uint64_t period; /* the longest since the guest last moved */
    uint32_t stalls;

    bool requested_anew; /* since the last interrupt */
    uint64_t raised;     /* the instruction at which it was requested */
    uint32_t counter;    /* that requested it */
};

/* Lint's state for one CPU. */
struct lint {
    struct pmusim_lint *all;
    uint32_t cpu;
    const struct pmusim_totals *totals;
    enum pmusim_event clock;     /* what lint_now counts */
    struct pmusim_origin origin; /* of the last record */

    /* These three change after the rules have seen a record. */
    struct history history;
    struct pmusim_counter_settings settings[PMUSIM_MAX_COUNTERS];
    uint64_t periods[PMUSIM_MAX_COUNTERS]; /* from the last load to the overflow; 0 if none */

    uint64_t writes;      /* how many writes of the PMU there have been */
    uint32_t undelivered; /* counters whose request has not reached the interrupt controller */
    uint32_t explained;   /* those that have a finding which names a link */
    bool holds_line;      /* the PMU's interrupt is a level */

    struct idle_counter idle[PMUSIM_MAX_COUNTERS];
    struct level_counter levels[PMUSIM_MAX_COUNTERS];
    struct stops stops;
    struct period_counter spans[PMUSIM_MAX_COUNTERS];
    struct flag_counter flags[PMUSIM_MAX_COUNTERS];
    uint32_t unsettled_reads; /* flags.c: counters whose control register has just been read */
    uint32_t last_silent;     /* flags.c: the one that has just overflowed without an interrupt */
    struct overflows overflows;
    struct pending pending;
    struct neighbours neighbours;
    struct progress progress;
    struct lint_suspicion strays[PMUSIM_MAX_COUNTERS]; /* cpus.c */
};

enum { LINT_MOST_MET = 256 };

struct pmusim_lint {
    struct lint_view view;
    uint32_t stalls_to_stop; /* 0 for never */
    bool has_stopped;

    bool has_read_counts;
    bool has_enabled_interrupts;
    size_t met_count;
    uint64_t met[LINT_MOST_MET]; /* levels.c: the keys that some counter has met */

    size_t entry_count;
    struct lint_entry {
        struct pmusim_finding finding;
        struct lint_report report;
    } entries[PMUSIM_LINT_KIND_COUNT * PMUSIM_FINDINGS_PER_KIND];

    struct lint cpus[];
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

/* The counts from `value` to the overflow. Where that is 2^64, the result is one less. */
static inline uint64_t lint_distance(const struct pmusim_counter_settings *settings, uint64_t value)
{
    uint64_t highest = UINT64_MAX >> (64 - settings->width + (settings->top_bit_is_flag ? 1 : 0));
    uint64_t to_highest = ~value & highest;
    return to_highest < UINT64_MAX ? to_highest + 1 : UINT64_MAX;
}

/* Whether a value is a preload: it is nearer to the overflow than to 0. */
static inline bool lint_is_near(const struct pmusim_counter_settings *settings, uint64_t value)
{
    return lint_distance(settings, value) <= lint_distance(settings, 0) / 2;
}

static inline bool lint_is_preloaded(const struct lint *lint, uint32_t counter)
{
    uint64_t period = lint->periods[counter];
    return period != 0 && period <= lint_distance(&lint->settings[counter], 0) / 2;
}

/* The number of instructions that the CPU has retired. */
static inline uint64_t lint_now(const struct lint *lint)
{
    uint64_t sum = 0;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        sum += lint->totals->count[lint->clock][level];
    }
    return sum;
}

/* The guest arms counters for one interrupt at a time, as a test of the PMU does. Time and again it
 * has followed an interrupt with another period, or with another counter. */
static inline bool lint_takes_single_shots(const struct lint *lint)
{
    return lint->history.rearmings >= 2;
}

struct lint_place lint_here(const struct lint *lint);

/* The write that is to blame, if there has been one. */
static inline struct lint_place lint_site(const struct lint_blame *blame,
                                          struct lint_place otherwise)
{
    return blame->write.name != NULL ? blame->write.place : otherwise;
}

/* Signs that the guest wants samples. It has set an interrupt enable, on a chip that has one; it
 * has chosen a handler; it has opened an interrupt controller for the PMU. */
bool lint_asks_for_interrupts(const struct lint *lint, uint32_t counter);
bool lint_has_handler(const struct lint *lint, uint32_t counter);
bool lint_route_was_opened(const struct lint *lint, uint32_t counter);

/* findings.c. lint_report is the other two together. lint_confirm ignores what is not held. */
void lint_report(struct lint *lint, const struct lint_report *report, const char *format, ...)
    PMUSIM_PRINTF(3);
void lint_suspect(struct lint_suspicion *suspicion, const struct lint_report *report,
                  const char *format, ...) PMUSIM_PRINTF(3);
void lint_confirm(struct lint *lint, struct lint_suspicion *suspicion);

/* explain.c. `lint` may be NULL. */
void print_present_chain(const struct pmusim_chain *chain, const struct lint *lint,
                         uint32_t counter, FILE *out);

/* In a record of an interrupt request, `counter` is the one that made it, or LINT_NO_COUNTER. */
void lint_idle_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_idle_finish(struct lint *lint);

void lint_levels_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_levels_end(struct lint *lint); /* for every CPU, before any is finished */
void lint_levels_finish(struct lint *lint);

void lint_stops_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_stops_finish(struct lint *lint);

void lint_periods_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_periods_finish(struct lint *lint);

void lint_flags_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_flags_finish(struct lint *lint);

void lint_cpus_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_cpus_finish(struct lint *lint);

void lint_overflows_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_overflows_interrupt(struct lint *lint);
void lint_overflows_finish(struct lint *lint);

void lint_pending_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_pending_interrupt(struct lint *lint, uint32_t vector);
void lint_pending_halt(struct lint *lint);
struct wording lint_absent_handler(const struct lint *lint, uint32_t counter);
void lint_pending_finish(struct lint *lint);
struct lint_blame lint_pending_blocker(const struct lint *lint);

void lint_neighbours_record(struct lint *lint, const struct pmusim_pmu_record *record);

void lint_progress_record(struct lint *lint, const struct pmusim_pmu_record *record);
void lint_progress_trap(struct lint *lint, const struct pmusim_trap *trap);
void lint_progress_halt(struct lint *lint);

#endif
