/* Moves through a run in both directions.
 *
 * The caller's machine only ever goes forward, so its observers and its console see each step once.
 * The past is shown by a second machine, which restarts from snapshots and is given the same input.
 */
#ifndef TOOLS_GDB_TIMELINE_H
#define TOOLS_GDB_TIMELINE_H

#include "pmusim/debug.h"

enum arrival {
    ARRIVED, /* at the step that was asked for */
    AT_BREAKPOINT,
    AT_WATCHPOINT, /* going forward, after the access; going back, before it */
    AT_OVERFLOW,   /* after the instruction that caused it */
    AT_TURN,       /* of an awaited CPU; only going forward */
    AT_BEGINNING,
    AT_END, /* of the run; timeline_result says why */
    INTERRUPTED,
};

struct timeline;

/* What a move stops for. */
struct stops {
    struct pmusim_probes probes;
    bool at_overflows;
    uint64_t awaited_cpus;
};

/* `on_twin` may be NULL. It is told of the machine that runs the past, once that has been made. */
struct timeline *timeline_create(struct pmusim *machine, uint64_t limit,
                                 void (*on_twin)(void *context, struct pmusim *twin), void *context,
                                 struct pmusim_error *error);
void timeline_destroy(struct timeline *timeline);

/* The machine that shows the current step. */
struct pmusim *timeline_machine(const struct timeline *timeline);
bool timeline_is_in_past(const struct timeline *timeline);

/* Moves toward a step, in either direction. `stops` may be NULL. */
enum arrival timeline_move(struct timeline *timeline, uint64_t steps, const struct stops *stops);

/* The CPU whose turn it is, and the one that ended the latest move. */
uint32_t timeline_turn(const struct timeline *timeline);
uint32_t timeline_stopped_cpu(const struct timeline *timeline);

/* Whether the machine's current CPU is. */
bool timeline_is_at_breakpoint(const struct timeline *timeline, const struct stops *stops);

/* After AT_WATCHPOINT. */
const struct pmusim_watchpoint *timeline_watchpoint(const struct timeline *timeline);

/* Makes this move or a later one end with INTERRUPTED. Safe in a signal handler. */
void timeline_interrupt(struct timeline *timeline);

/* Call this after changing the present's registers or memory. */
void timeline_note_change(struct timeline *timeline);

/* Runs the caller's machine on, with no stops, or leaves it where it is. Returns how it ended. */
struct pmusim_result timeline_finish(struct timeline *timeline, bool runs_on);

/* NULL until the run has ended. */
const struct pmusim_result *timeline_result(const struct timeline *timeline);

#endif
