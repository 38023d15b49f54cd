/* Runs a guest under the step engine with the verifier, and compares a plain run under the fast
 * engine with that. Some guests get a third run, under the fast engine with the verifier. */
#ifndef TOOLS_DEV_RANDOM_TRIAL_H
#define TOOLS_DEV_RANDOM_TRIAL_H

#include "tools/dev/random/runner.h"

enum verdict { VERDICT_SAME, VERDICT_DIFFERENT, VERDICT_ERROR };

/* What the guests did, which says how much their agreement is worth. */
struct coverage {
    uint64_t guests;
    uint64_t finished; /* with exit code 0 */
    uint64_t instructions;
    uint64_t user_instructions;
    uint64_t exceptions;
    uint64_t interrupts;
    uint64_t overflows;
    uint64_t pmu_interrupts;
};

struct trial {
    struct runner step;
    struct runner fast;
    struct runner verified_fast;
    struct coverage coverage;
};

void trial_open(struct trial *trial);
void trial_close(struct trial *trial);

/* Unless the verdict is SAME, `message` gives the difference or the error. */
enum verdict trial_run(struct trial *trial, const struct guest *guest,
                       struct pmusim_error *message);

#endif
