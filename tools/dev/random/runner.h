/* Runs one guest after another in the same machine, since making one takes longer than a run. */
#ifndef TOOLS_DEV_RANDOM_RUNNER_H
#define TOOLS_DEV_RANDOM_RUNNER_H

#include "tools/analysis/verify/verify.h"
#include "tools/dev/random/guest.h"
#include "tools/dev/random/outcome.h"

/* Starts as zeros but for the first two members, and does not move once it has run. */
struct runner {
    enum pmusim_engine engine;
    bool verifies;

    const struct target *target;
    struct setting setting;
    struct pmusim *machine;
    struct pmusim_snapshot *at_reset;
    struct pmusim_observer to_verifier;

    /* Of the last run. */
    struct outcome outcome;
    struct verifier *verifier;
};

/* Leaves `machine` at reset with the guest in it, and begins the outcome. */
bool runner_load(struct runner *runner, const struct guest *guest, struct pmusim_error *error);

/* Loads and runs. Returns false only if the guest could not be run. */
bool runner_run(struct runner *runner, const struct guest *guest, struct pmusim_error *error);
void runner_close(struct runner *runner);

#endif
