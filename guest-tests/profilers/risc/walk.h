/* Finds a function's caller by following its code to a return, and minding only the stack pointer,
 * the frame pointer and the link register. That is right in prologues and epilogues too. */
#ifndef PROFILERS_RISC_WALK_H
#define PROFILERS_RISC_WALK_H

#include "profilers/backtrace.h"

enum { UNKNOWN = 0, MAX_STORED = 3 };

enum tracked { FRAME_POINTER, LINK, TRACKED_COUNT };

struct walk {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t values[TRACKED_COUNT];
    struct {
        uintptr_t address;
        uintptr_t value;
    } stored[MAX_STORED]; /* by a prologue that has not really run; the latest first */
    uint32_t notes;       /* these two are the architecture's own */
    uintptr_t scratch;
};

enum step {
    STEP_ON,
    STEP_FORKS,
    STEP_RETURNS, /* to `pc` */
    STEP_LOST,
};

/* For each architecture to provide. */

struct walk walk_begin(const struct trap *trap);

/* Passes one instruction. If it forks, `other` is the second way. */
enum step walk_step(struct walk *walk, struct walk *other, const struct backtrace_bounds *bounds);

/* For a function in which no way leads to a return: leaves it as if its frame were complete. */
bool walk_guess(struct walk *walk, const struct backtrace_bounds *bounds);

/* For them to use. */

void walk_store(struct walk *walk, enum tracked which, uintptr_t address);

/* UNKNOWN if the address is not on the stack. */
uintptr_t walk_load(const struct walk *walk, uintptr_t address,
                    const struct backtrace_bounds *bounds);

static inline bool walk_is_code(uintptr_t address, const struct backtrace_bounds *bounds)
{
#if defined(__mips__) || defined(__aarch64__)
    if (address % 4 != 0) {
        return false; /* reading it would fault */
    }
#endif
    return address >= bounds->code_start && address < bounds->code_end;
}

#endif
