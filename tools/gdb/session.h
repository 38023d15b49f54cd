/* A session with GDB, and what its files offer each other. Thread N is CPU N - 1. */
#ifndef TOOLS_GDB_SESSION_H
#define TOOLS_GDB_SESSION_H

#include "tools/gdb/connection.h"
#include "tools/gdb/registers.h"
#include "tools/gdb/server.h"
#include "tools/gdb/timeline.h"

enum state { SERVING, DETACHED, ENDED };

struct gdb_server {
    struct gdb_options options;
    struct timeline *timeline;
    struct pmusim_lint *lint; /* only to know where the present machine's registers were written */
    struct gdb_registers registers;
    struct connection connection;
    struct stops stops;
    enum state state;
    bool has_shown_end;
    uint32_t stopped_cpu; /* that the latest stop was reported for */
    uint32_t shown_cpu;   /* whose registers and memory GDB sees */
    uint32_t stepped_cpu; /* for a request that names no thread, if `has_stepped_cpu` */
    bool has_stepped_cpu;
    char packet[PACKET_BYTES + 1];
    char reply[PACKET_BYTES + 1];
};

static inline struct pmusim *machine_of(const struct gdb_server *server)
{
    return timeline_machine(server->timeline);
}

/* session.c */

void reply(struct gdb_server *server, const char *format, ...) PMUSIM_PRINTF(2);
void reply_whether(struct gdb_server *server, bool is_done);

/* GDB takes these only while the guest runs, or in answer to a monitor command. */
void show(struct gdb_server *server, const char *text);

/* Takes the CPU of a thread's number. Returns false for any or all threads, and for no such one. */
bool take_thread(const struct gdb_server *server, const char *text, uint32_t *cpu);

/* running.c */

/* The handler of SIGIO. */
void on_socket_ready(int number);

enum arrival move(struct gdb_server *server, uint64_t steps, const struct stops *stops);

/* These serve requests. */
void report_stop(struct gdb_server *server, const char *text);
void resume(struct gdb_server *server, const char *text);
void reverse(struct gdb_server *server, const char *text);

#endif
