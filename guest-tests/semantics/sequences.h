/* Code of exactly known length, which each back end supplies to the portable suite.
 *
 * Every cost is worked out from the code as it is written, never taken from a run. */
#ifndef SEMANTICS_SEQUENCES_H
#define SEMANTICS_SEQUENCES_H

#include "runtime/counter.h"
#include "runtime/machine.h"

struct cost {
    uint32_t instructions, branches, taken, references;
    uint32_t traps; /* exceptions taken, at a cycle each */
};

/* A function to count as a whole. Like a loop below, it need keep no register but the stack
 * pointer, so only run_sequence may call it. */
struct sequence {
    const char *name;
    guest_function *run;
    uint32_t levels;      /* the modes that it can run in */
    struct cost own;      /* in the mode that it runs in */
    struct cost handlers; /* of its traps, in kernel mode */
};

/* The section "sequences" holds them all. The first takes no trap, and runs in both modes. */
extern const struct sequence sequences[] __asm__("__start_sequences");
extern const struct sequence sequences_end[] __asm__("__stop_sequences");

/* Installs the handlers that those sequences trap to. */
void prepare_sequences(void);

/* A function to follow instruction by instruction. Its argument is the number of turns, and past
 * its entry it keeps the number that it has begun where a trap's `value` shows it. */
struct loop {
    const char *name;
    guest_function *run;
    uint32_t events; /* a bit for each that is frequent enough to aim an overflow with */

    /* In the order in which they run: once up to `body`, then over and over up to `end`. The first
     * of the body begins a turn. */
    const struct step *entry, *body, *end;
};

struct step {
    uintptr_t pc;
    uint32_t branches, taken, references;
};

extern const struct loop loops[] __asm__("__start_loops");
extern const struct loop loops_end[] __asm__("__stop_loops");

/* Runs `spin_instructions` in each turn, one of them a branch. Its argument is the turns. */
guest_function spin;
extern const uint32_t spin_instructions;

/* Holds an undefined instruction at `undefined_pc`, and returns the trap's `value` if it is resumed
 * at `undefined_resume`. */
guest_function undefined;
extern const char undefined_pc[], undefined_resume[];

/* Starts the counters, calls `function` in kernel mode and stops them. */
uintptr_t run_counting(guest_function *function, uintptr_t argument);

/* What is counted besides the function itself: by run_counting, and in user mode by
 * run_in_user_mode. Of either, `call_cost` is all that comes before the function. */
extern const struct cost kernel_overhead, user_overhead, call_cost;

/* The rest is portable. */

/* Whether the suite can check this event on this chip. */
bool is_checked(enum counter_event event);

const char *level_name(enum counter_levels level);
uint32_t events_in(const struct cost *cost, enum counter_event event);

/* Calls `function` in one mode with the counters running. */
uintptr_t run_sequence(enum counter_levels level, guest_function *function, uintptr_t argument);

#endif
