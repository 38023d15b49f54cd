/* Lint: an observer that explains how a guest misuses its PMU. docs/guide/lint.md gives the rules.
 */
#ifndef TOOLS_ANALYSIS_LINT_LINT_H
#define TOOLS_ANALYSIS_LINT_LINT_H

#include "pmusim/pmusim.h"

#include <stdio.h>

enum lint_kind {
    LINT_NEVER_COUNTS,
    LINT_OVERFLOW_LOST,
    LINT_NEVER_TAKEN,
    LINT_FLAG_UNSERVED,
    LINT_NEIGHBOUR_WRITE,
    LINT_RESERVED_BITS,
    LINT_WRAPPED_UNREAD,
    LINT_NO_PROGRESS,
    LINT_BAD_BUFFER,
    LINT_KIND_COUNT,
};

enum { LINT_FINDINGS_PER_KIND = 16 };

/* One mistake at one site. The texts are those of its first occurrence. */
struct lint_finding {
    enum lint_kind kind;
    char text[256];
    const char *remedy; /* static; may be NULL */
    uint64_t pc;
    char where[256];      /* `pc` as a symbol and a source line */
    uint64_t instruction; /* how many had retired */
    uint64_t count;

    /* In the last of a kind's LINT_FINDINGS_PER_KIND findings: occurrences that got no finding. */
    uint64_t unlisted;

    struct pmusim_origin origin; /* of the first occurrence */
};

struct lint;

/* Makes a lint and subscribes it to `machine`, which must not have run yet. The machine must not
 * run once the lint is destroyed, nor be restored from a snapshot before then. NULL on error. */
struct lint *lint_attach(struct pmusim *machine, struct pmusim_error *error);

/* Adds the findings that only the end shows. Call it once, after the last run and however that
 * ended. Nothing needs the machine afterwards. */
void lint_finish(struct lint *lint);

/* The findings, in order of first occurrence; NULL past the last. */
const struct lint_finding *lint_finding_at(const struct lint *lint, size_t index);

/* Prints every finding, and nothing if there is none. */
void lint_print(const struct lint *lint, FILE *out);

/* Accepts NULL. */
void lint_destroy(struct lint *lint);

/* The two halves of lint_attach, for a caller with a stream of its own. */

/* What the rules ask of a machine, as pmusim_stats, pmusim_last_pc, pmusim_describe_address and
 * pmusim_current_origin. */
struct lint_view {
    void *context;
    uint64_t (*total)(void *context, enum pmusim_event event, pmusim_level_set levels);
    uint64_t (*last_pc)(void *context);
    void (*describe)(void *context, uint64_t address, char *text, size_t size);
    struct pmusim_origin (*origin)(void *context);
};

struct lint *lint_create(const struct lint_view *view, struct pmusim_error *error);
struct pmusim_observer lint_observer(struct lint *lint);

#endif
