/* The observers that a run's options ask for. A new one is a row in observers.c. */
#ifndef TOOLS_RUN_OBSERVERS_H
#define TOOLS_RUN_OBSERVERS_H

#include "tools/run/console.h"
#include "tools/run/run_options.h"

/* What the observers make of a run. */
struct verdict {
    uint64_t warnings;  /* which fail the run under --strict */
    bool check_failed;  /* and that has been said */
    bool output_failed; /* likewise */
    bool was_abandoned; /* by a debugger */
    char *findings;     /* what lint and the verifier have printed, for `free`; NULL without them */
};

struct observers {
    void *states[PMUSIM_MAX_OBSERVERS]; /* by row; NULL for one that is not attached */
};

/* `observers` starts as {0}, and has to be destroyed even after an error. */
bool observers_attach(struct observers *observers, struct pmusim *machine,
                      const struct run_options *options, struct pmusim_error *error);

/* Has each one report, once the run has ended in whatever way. */
void observers_finish(struct observers *observers, struct console *console,
                      const struct pmusim_result *result, struct verdict *verdict);

void observers_destroy(struct observers *observers);

#endif
