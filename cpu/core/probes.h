/* Breakpoints and watchpoints, as the engines see them. A core's `run` returns after the step that
 * leads to a breakpoint or touches a watchpoint, and the machine does the rest. */
#ifndef CPU_CORE_PROBES_H
#define CPU_CORE_PROBES_H

#include "pmusim/debug.h"

struct hook {
    uint64_t address;
    pmusim_hook_function *call;
    void *context;
};

struct probes {
    const struct pmusim_watchpoint *touched; /* or NULL; the machine clears it */
    struct pmusim_probes set;

    /* To a core, a hook is one more breakpoint. */
    size_t hook_count;
    struct hook hooks[PMUSIM_MAX_HOOKS];
    uint64_t hooked_steps; /* the core's steps when one was last called */
};

static inline bool probes_have_breakpoints(const struct probes *probes)
{
    return probes->set.breakpoint_count + probes->hook_count != 0;
}

/* Whether the debugger has a breakpoint in the range. */
static inline bool probes_set_within(const struct probes *probes, uint64_t start, uint64_t size)
{
    for (size_t i = 0; i < probes->set.breakpoint_count; i++) {
        if (probes->set.breakpoints[i] - start < size) {
            return true;
        }
    }
    return false;
}

static inline bool probes_break_within(const struct probes *probes, uint64_t start, uint64_t size)
{
    for (size_t i = 0; i < probes->hook_count; i++) {
        if (probes->hooks[i].address - start < size) {
            return true;
        }
    }
    return probes_set_within(probes, start, size);
}

/* Whether the core is to return before the instruction at `pc`. */
static inline bool probes_stop_at(const struct probes *probes, uint64_t pc)
{
    return probes->touched != NULL || probes_break_within(probes, pc, 1);
}

static inline bool watchpoint_overlaps(const struct pmusim_watchpoint *watchpoint, uint64_t address,
                                       uint64_t size)
{
    return address - watchpoint->address < watchpoint->size || watchpoint->address - address < size;
}

static inline void probes_note_access(struct probes *probes, uint64_t address, uint32_t size,
                                      bool is_store)
{
    for (size_t i = 0; i < probes->set.watchpoint_count; i++) {
        const struct pmusim_watchpoint *watchpoint = &probes->set.watchpoints[i];
        if ((is_store ? watchpoint->on_store : watchpoint->on_load) &&
            watchpoint_overlaps(watchpoint, address, size)) {
            probes->touched = watchpoint;
        }
    }
}

#endif
