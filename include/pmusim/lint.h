/* Lint: an observer that explains how a driver misuses its PMU. docs/guide/lint.md gives the rules.
 */
#ifndef PMUSIM_LINT_H
#define PMUSIM_LINT_H

#include "pmusim/chip.h"

#ifdef __cplusplus
extern "C" {
#endif

enum pmusim_finding_kind {
    PMUSIM_LINT_NEVER_COUNTS,
    PMUSIM_LINT_WRONG_LEVEL,
    PMUSIM_LINT_LEFT_STOPPED,
    PMUSIM_LINT_NEVER_OVERFLOWS,
    PMUSIM_LINT_INTERRUPT_OFF,
    PMUSIM_LINT_OVERFLOW_LOST,
    PMUSIM_LINT_NEVER_TAKEN,
    PMUSIM_LINT_HANDLER_FAILS,
    PMUSIM_LINT_FLAG_STAYS,
    PMUSIM_LINT_NOT_RELOADED,
    PMUSIM_LINT_NO_PROGRESS,
    PMUSIM_LINT_FLAG_UNSERVED,
    PMUSIM_LINT_NEIGHBOUR_WRITE,
    PMUSIM_LINT_RESERVED_BITS,
    PMUSIM_LINT_WRAPPED_UNREAD,
    PMUSIM_LINT_BAD_BUFFER,
    PMUSIM_LINT_OTHER_CPU,
    PMUSIM_LINT_KIND_COUNT,
};

enum { PMUSIM_FINDINGS_PER_KIND = 16 };

/* One mistake. The texts and the site are those of its first occurrence. */
struct pmusim_finding {
    enum pmusim_finding_kind kind;
    char text[384];
    const char *remedy; /* static; may be NULL */
    uint64_t count;

    /* The site. */
    uint64_t pc;
    char where[256];      /* `pc` as a symbol and a source line */
    uint64_t instruction; /* how many its CPU had retired */
    struct pmusim_origin origin;

    /* The link that is at fault, unless its name is NULL. `last_write` says where the guest last
     * wrote its register, or that it never did. It is empty if that write is the site, or if the
     * register is the core's own. */
    struct pmusim_chain_link link;
    char last_write[384];

    /* In the last finding of a kind that has no more room: occurrences that got no finding. */
    uint64_t unlisted;
};

struct pmusim_lint;

/* Makes a lint that watches a machine, or a chip by itself, from now on. Once the lint is destroyed
 * they must not run again, and until then no snapshot may be restored. NULL on error. */
struct pmusim_lint *pmusim_lint_attach(struct pmusim *machine, struct pmusim_error *error);
struct pmusim_lint *pmusim_lint_attach_chip(struct pmusim_chip *chip, struct pmusim_error *error);
void pmusim_lint_destroy(struct pmusim_lint *lint); /* or NULL */

/* Has lint call pmusim_request_stop once it has found a livelock, and that has lasted for so many
 * interrupts. The second function says whether it has done so. */
void pmusim_lint_stop_livelocks(struct pmusim_lint *lint, uint32_t interrupts);
bool pmusim_lint_has_stopped(const struct pmusim_lint *lint);

/* Adds the findings that only the end shows, which are most of them. Call it once, after the last
 * run and however that ended. The findings do not need the machine afterwards. */
void pmusim_lint_finish(struct pmusim_lint *lint);

/* The findings, in order of first occurrence; NULL past the last. */
const struct pmusim_finding *pmusim_lint_finding(const struct pmusim_lint *lint, size_t index);

/* Prints every finding, and nothing if there is none. */
void pmusim_lint_print(const struct pmusim_lint *lint, FILE *out);

/* After pmusim_lint_finish, and while the machine exists: prints the chain of each counter that the
 * guest has used, as it stood while the counter was at work. */
void pmusim_lint_explain(const struct pmusim_lint *lint, FILE *out);

/* Prints the links of one of the current CPU's counters as they are now. With a lint that watches
 * this machine, and not NULL, it also says where each register was last written. */
void pmusim_print_chain(struct pmusim *machine, size_t counter, const struct pmusim_lint *lint,
                        FILE *out);

#ifdef __cplusplus
}
#endif

#endif
