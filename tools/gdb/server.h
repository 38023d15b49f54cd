/* Lets GDB drive a machine, forward and back. */
#ifndef TOOLS_GDB_SERVER_H
#define TOOLS_GDB_SERVER_H

#include "pmusim/pmusim.h"

struct gdb_options {
    uint64_t limit;    /* as for pmusim_run */
    bool is_read_only; /* the run is recorded or replayed, so a change would falsify it */
    bool (*wait)(int descriptor);   /* until it can be read; false ends the run */
    void (*on_stop)(void *context); /* before GDB is told of one */

    /* Going back takes a second machine, which this gives whatever else the first was given. */
    void (*on_twin)(void *context, struct pmusim *twin);
    void *context;
};

struct gdb_server;

/* The server observes the machine, so it has to outlive every run of it. */
struct gdb_server *gdb_create(struct pmusim *machine, const struct gdb_options *options,
                              struct pmusim_error *error);
void gdb_destroy(struct gdb_server *server); /* or NULL */

/* Serves a connected socket, which it then closes, and returns how the run ended. After a detach
 * the guest runs on. It uses SIGIO, so a process can serve one at a time. */
struct pmusim_result gdb_serve(struct gdb_server *server, int descriptor);

#endif
