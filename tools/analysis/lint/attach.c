/* Connects the rules to a live machine. */
#include "tools/analysis/lint/lint.h"

static uint64_t total(void *machine, enum pmusim_event event, pmusim_level_set levels)
{
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    return pmusim_event_total(&stats.totals, event, levels);
}

static uint64_t last_pc(void *machine)
{
    return pmusim_last_pc(machine);
}

static void describe(void *machine, uint64_t address, char *text, size_t size)
{
    pmusim_describe_address(machine, address, text, size);
}

static struct pmusim_origin origin(void *machine)
{
    return pmusim_current_origin(machine);
}

struct lint *lint_attach(struct pmusim *machine, struct pmusim_error *error)
{
    struct lint *lint =
        lint_create(&(struct lint_view){machine, total, last_pc, describe, origin}, error);
    if (lint == NULL) {
        return NULL;
    }
    struct pmusim_observer observer = lint_observer(lint);
    if (!pmusim_observe(machine, &observer, error)) {
        lint_destroy(lint);
        return NULL;
    }
    return lint;
}
