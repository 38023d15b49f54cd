/* What lint asks of whatever it watches: a machine, a chip by itself, or a test's script. */
#ifndef SIM_LINT_VIEW_H
#define SIM_LINT_VIEW_H

#include "pmusim/lint.h"

struct lint_view {
    void *context;
    uint32_t cpu_count;
    bool starts_at_reset; /* so lint sees every write that there has been */

    /* Without a core, time goes by cycles, and the caller's own code is the handler. */
    bool has_core;

    const struct pmusim_totals *(*totals)(void *context, uint32_t cpu);
    bool (*counter)(void *context, uint32_t cpu, size_t index, struct pmusim_counter *found);
    bool (*chain)(void *context, uint32_t cpu, size_t counter, struct pmusim_chain *chain);
    void (*describe)(void *context, uint64_t address, char *text, size_t size);

    /* Of the current CPU, as the functions of pmusim.h. */
    uint64_t (*last_pc)(void *context);
    struct pmusim_origin (*origin)(void *context);

    /* These may be NULL. */
    bool (*interrupt_due)(void *context);
    bool (*has_failed)(void *context); /* the guest has crashed, or exited with an error */
    void (*stop)(void *context);
};

struct pmusim_lint *lint_create(const struct lint_view *view, struct pmusim_error *error);
struct pmusim_observer lint_observer(struct pmusim_lint *all);

#endif
