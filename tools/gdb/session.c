#include "tools/gdb/session.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void reply(struct gdb_server *server, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(server->reply, sizeof server->reply, format, arguments);
    va_end(arguments);
}

void reply_whether(struct gdb_server *server, bool is_done)
{
    reply(server, is_done ? "OK" : "E01");
}

void show(struct gdb_server *server, const char *text)
{
    for (size_t size = 0; (size = strnlen(text, PACKET_BYTES / 4)) != 0; text += size) {
        server->reply[0] = 'O';
        hex_encode(server->reply + 1, text, size);
        connection_send(&server->connection, server->reply);
    }
}

bool take_thread(const struct gdb_server *server, const char *text, uint32_t *cpu)
{
    uint64_t number = strtoull(text, NULL, 16) - 1;
    bool is_one = number < pmusim_cpu_count(machine_of(server));
    *cpu = is_one ? (uint32_t)number : *cpu;
    return is_one;
}
