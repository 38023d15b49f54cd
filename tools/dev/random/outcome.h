/* All that can be seen of one run, and the first way in which two runs differ. */
#ifndef TOOLS_DEV_RANDOM_OUTCOME_H
#define TOOLS_DEV_RANDOM_OUTCOME_H

#include "tools/dev/random/backend.h"

enum happening_kind { HAPPENING_TRAP, HAPPENING_PMU, HAPPENING_HALT, HAPPENING_CONSOLE };

enum { HAPPENING_DETAILS = 10 };

struct happening {
    enum happening_kind kind;
    uint64_t instructions; /* before it */
    uint64_t cycles;
    uint64_t details[HAPPENING_DETAILS]; /* outcome.c names them */
};

struct outcome {
    const struct backend *backend;
    struct pmusim *machine;
    bool out_of_memory;

    size_t happening_count;
    size_t happening_room;
    struct happening *happenings;

    enum pmusim_stop stop;
    uint32_t exit_code;
    struct pmusim_stats stats;
    char registers[4096];
    uint8_t *memory; /* of the back end's `size` */
};

/* `outcome` starts as zeros, and can be used for any number of runs. */
void outcome_begin(struct outcome *outcome, const struct backend *backend, struct pmusim *machine);
struct pmusim_observer outcome_observer(struct outcome *outcome);
struct pmusim_console outcome_console(struct outcome *outcome);
bool outcome_end(struct outcome *outcome, const struct pmusim_result *result,
                 struct pmusim_error *error);
void outcome_free(struct outcome *outcome);

/* If they are not the same, `difference` says how, in a few lines. */
bool outcomes_agree(const struct outcome *expected, const struct outcome *found,
                    struct pmusim_error *difference);

#endif
