/* GDB's packets, one to a line. A line that begins with '$' is sent as it is. */
#include "tools/dev/fuzz/fuzz.h"
#include "tools/gdb/connection.h"
#include "tools/gdb/server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LIMIT = 300 };

static bool is_ready(int descriptor)
{
    (void)descriptor;
    return true;
}

static void do_nothing(void *context)
{
    (void)context;
}

static void send_lines(int descriptor, const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size < PACKET_BYTES ? size : PACKET_BYTES);
    char *rest = text;
    const char *line = NULL;
    for (uint32_t count = 0; count < 32 && (line = strsep(&rest, "\n")) != NULL; count++) {
        if (*line == '$') {
            send(descriptor, line, strlen(line), 0);
        } else {
            connection_send(&(struct connection){.descriptor = descriptor}, line);
        }
    }
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const uint8_t zeros[4];
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        abort();
    }
    send_lines(ends[1], bytes, size);
    shutdown(ends[1], SHUT_RDWR);

    struct pmusim *machine =
        machine_of((struct pmusim_options){.machine = machine_for(size)}, zeros, sizeof zeros);
    struct gdb_server *server = gdb_create(
        machine, &(struct gdb_options){.limit = LIMIT, .wait = is_ready, .on_stop = do_nothing},
        &(struct pmusim_error){0});
    gdb_serve(server, ends[0]);
    gdb_destroy(server);
    pmusim_destroy(machine);
    close(ends[1]);
    return 0;
}
