/* One run of one guest, from its options to its exit status. */
#ifndef TOOLS_RUN_GUEST_RUN_H
#define TOOLS_RUN_GUEST_RUN_H

#include "tools/run/observers.h"

/* Where the machine comes from. Make it the first member of what the callbacks need. */
struct guest_source {
    /* Sets `machine`, and may set `limit`. The options have the console and the log. The run is
     * watched and counted from where the machine then is. */
    bool (*create)(struct guest_source *source, const struct pmusim_options *options,
                   struct pmusim_error *error);

    /* Called after the run, unless it is NULL. It may change the result, and say things. */
    void (*finish)(struct guest_source *source, struct console *console,
                   struct pmusim_result *result, struct verdict *verdict);

    /* Whether no output may replace this file, though it is not the guest's. It may be NULL. */
    bool (*reads)(const struct guest_source *source, const char *path);

    void (*destroy)(struct guest_source *source); /* even after an error */

    struct pmusim *machine;
    uint64_t limit;
    bool is_fixed; /* a debugger may not change it */
};

/* Runs the guest on the standard streams, says what went wrong, and writes the files asked for. */
int run_guest(const struct run_options *options, struct guest_source *source);

#endif
