/* What lint remembers of a CPU for all of its rules: where each register was last written, and what
 * each counter has done. */
#ifndef SIM_LINT_HISTORY_H
#define SIM_LINT_HISTORY_H

#include "sim/lint/view.h"

struct lint;

struct lint_place {
    uint64_t pc;
    uint64_t instruction;
    struct pmusim_origin origin;
};

struct lint_write {
    const char *name; /* NULL if there has been none */
    uint64_t address;
    uint64_t value;
    struct lint_place place;
    bool is_load; /* it gave a counter its own value, and did not just reset it */
};

/* A link, and the write that had last touched its register when the link was looked at. */
struct lint_blame {
    struct pmusim_chain_link link;
    struct lint_write write;
};

/* How well a moment shows what the guest meant a counter to do; the later the better. */
enum lint_moment { MOMENT_NONE, MOMENT_IDLE, MOMENT_RUNNING, MOMENT_OVERFLOW };

struct kept_chain {
    enum lint_moment moment;
    uint32_t broken;   /* links, of those that let the counter count */
    uint64_t duration; /* of the state that it shows */
    struct pmusim_counter_settings settings;
    const char *event_name;
    struct pmusim_chain chain;
    struct lint_write writes[PMUSIM_MAX_CHAIN_LINKS];
};

struct counter_history {
    const char *event_name;
    struct lint_write event_write; /* the last that changed its event */
    struct lint_write load;        /* the last that changed its value */
    bool was_programmed;

    uint64_t overflows;
    uint64_t samples; /* overflows whose interrupt was taken */
    uint64_t loads;
    uint64_t reads;

    /* Instructions while it ran, up to `started`: all of them, and those at its own levels. */
    uint64_t ran;
    uint64_t ran_at_levels;
    uint64_t started;
    uint64_t started_at_levels;

    struct kept_chain kept;
};

enum { HISTORY_REGISTERS = 512, HISTORY_HINTS = 61 };

struct history {
    struct counter_history counters[PMUSIM_MAX_COUNTERS];

    /* Sets of counters. */
    uint32_t touched;
    uint32_t running;
    uint32_t interrupted; /* those that were running at the last interrupt */
    uint32_t unsampled;   /* they have overflowed, and their interrupt is on its way */

    struct lint_write last; /* of the PMU; no name while the chip acts by itself */
    uint64_t start;         /* the instruction at which lint began */
    uint64_t last_change;   /* the instruction of the last write, to the controller too */
    uint64_t last_access;   /* the instruction of the last read or write of the PMU */
    uint64_t interrupts;
    uint64_t last_interrupt; /* the instruction at which it was taken */

    /* For lint_takes_single_shots: the last preload, and the interrupts before it. */
    uint32_t armed_counter;
    uint64_t armed_period;
    uint64_t armed_after;
    uint64_t rearmings;

    size_t register_count;
    struct lint_write registers[HISTORY_REGISTERS];
    uint16_t hints[HISTORY_HINTS]; /* by address: where to look first */
};

/* A write is noted before it takes effect, and any other record after the rules have seen it. */
void history_write(struct lint *lint, const struct pmusim_pmu_record *record);
void history_record(struct lint *lint, const struct pmusim_pmu_record *record);
void history_interrupt(struct lint *lint);
void history_start(struct lint *lint);
void history_finish(struct lint *lint);

/* The instructions for which a counter has run so far: in all, and at the levels that it counts. */
uint64_t history_ran(const struct lint *lint, uint32_t counter);
uint64_t history_ran_at_levels(const struct lint *lint, uint32_t counter);

struct lint_write history_last_write(const struct lint *lint, uint32_t counter,
                                     const struct pmusim_chain_link *link);

/* Keeps the counter's present chain in `kept`, if this is a better moment than the one there. */
void history_keep(const struct lint *lint, uint32_t counter, enum lint_moment moment,
                  struct kept_chain *kept);

/* Each gives a link without a name if there is none. The first two look at the present: for the
 * earliest broken link from stage `first` to `last`, and for the first link of a stage. */
struct lint_blame blame_broken(const struct lint *lint, uint32_t counter, enum pmusim_stage first,
                               enum pmusim_stage last);
struct lint_blame blame_stage(const struct lint *lint, uint32_t counter, enum pmusim_stage stage);
struct lint_blame blame_kept(const struct kept_chain *kept, const struct pmusim_chain_link *link);

bool is_same_link(const struct pmusim_chain_link *one, const struct pmusim_chain_link *other);

#endif
