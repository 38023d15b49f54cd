/* The observers that a run's options ask for. A new one is a row in observers.c. */
#ifndef TOOLS_RUN_OBSERVERS_H
#define TOOLS_RUN_OBSERVERS_H

#include "tools/run/console.h"
#include "tools/run/run_options.h"

/* What the observers report about a run. A failure here has been printed already. */
struct verdict {
    uint64_t warnings; /* these fail the run under --strict */
    bool check_failed;
    bool output_failed;
    bool ended_by_debugger;
    struct finding *findings; /* what lint and the verifier have printed */
    size_t finding_count;
};

void verdict_free(struct verdict *verdict);

struct observers {
    void *states[PMUSIM_MAX_OBSERVERS]; /* by row; NULL for one that is not attached */
};

/* `observers` starts as {0}, and has to be destroyed even after an error. */
bool observers_attach(struct observers *observers, struct pmusim *machine,
                      const struct run_options *options, struct pmusim_error *error);

/* Lets each observer print its report, once the run has ended in whatever way. */
void observers_finish(struct observers *observers, struct console *console,
                      const struct pmusim_result *result, struct verdict *verdict);

void observers_destroy(struct observers *observers);

#endif
