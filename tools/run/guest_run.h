/* One run of one guest, from its options to its exit status. */
#ifndef TOOLS_RUN_GUEST_RUN_H
#define TOOLS_RUN_GUEST_RUN_H

#include "tools/run/observers.h"

/* How a command makes its machine: from a guest file, a trace or a Linux boot. A command that has
 * more state embeds this as the first member of its own struct. */
struct guest_source {
    /* Sets `machine`, and may set `linux_guest` and `limit`. The options have the console and the
     * log. The run is observed and counted from the state in which this leaves the machine. */
    bool (*create)(struct guest_source *source, const struct pmusim_options *options,
                   struct pmusim_error *error);

    /* Called after the run, unless it is NULL. It may change the result, and print messages. */
    void (*finish)(struct guest_source *source, struct console *console,
                   struct pmusim_result *result, struct verdict *verdict);

    /* Returns whether the run reads this file, apart from the machine's own files, so that no
     * output may replace it. It may be NULL. */
    bool (*reads)(const struct guest_source *source, const char *path);

    void (*destroy)(struct guest_source *source); /* called even after an error */

    struct pmusim *machine;
    const struct linux_guest *linux_guest; /* or NULL */
    uint64_t limit;
    bool is_read_only; /* a debugger may not change the machine */
};

/* Runs the guest on the standard streams, says what went wrong, and writes the files asked for. */
int run_guest(const struct run_options *options, struct guest_source *source);

#endif
