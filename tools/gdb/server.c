/* Serves GDB's requests, apart from those that run the guest. */
#include "tools/gdb/monitor.h"
#include "tools/gdb/session.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROBE_WRITE = 2, PROBE_READ, PROBE_ACCESS };

/* Takes a hexadecimal number, and the separator after it. */
static uint64_t take_number(const char **text)
{
    char *end = NULL;
    uint64_t number = strtoull(*text, &end, 16);
    *text = end + (*end != '\0');
    return number;
}

/* GDB extends the sign of a MIPS address. */
static uint64_t take_address(const struct gdb_server *server, const char **text)
{
    uint64_t address = take_number(text);
    return server->registers.each[0].size == sizeof(uint32_t) ? (uint32_t)address : address;
}

/* Registers and memory. */

static bool may_write(const struct gdb_server *server)
{
    if (server->options.is_read_only || timeline_is_in_past(server->timeline)) {
        return false;
    }
    timeline_note_change(server->timeline);
    return true;
}

static void add_register(struct gdb_server *server, size_t number)
{
    uint8_t bytes[MAX_REGISTER_BYTES];
    gdb_register_read(&server->registers.each[number], machine_of(server), bytes);
    hex_encode(strchr(server->reply, '\0'), bytes, server->registers.each[number].size);
}

static bool set_register(struct gdb_server *server, size_t number, const char **text)
{
    const struct gdb_register *which = &server->registers.each[number];
    uint8_t bytes[MAX_REGISTER_BYTES];
    if (!hex_decode(bytes, *text, which->size)) {
        return false;
    }
    *text += 2 * which->size;
    return gdb_register_write(which, machine_of(server), bytes);
}

static void read_registers(struct gdb_server *server, const char *text)
{
    (void)text;
    for (size_t i = 0; i < server->registers.count; i++) {
        add_register(server, i);
    }
}

static void write_registers(struct gdb_server *server, const char *text)
{
    bool is_done = may_write(server);
    for (size_t i = 0; is_done && i < server->registers.count; i++) {
        is_done = set_register(server, i, &text);
    }
    reply_whether(server, is_done);
}

static void read_register(struct gdb_server *server, const char *text)
{
    uint64_t number = take_number(&text);
    if (number < server->registers.count) {
        add_register(server, number);
    } else {
        reply(server, "xxxxxxxx");
    }
}

static void write_register(struct gdb_server *server, const char *text)
{
    uint64_t number = take_number(&text);
    reply_whether(server, number < server->registers.count && may_write(server) &&
                              set_register(server, number, &text));
}

/* Devices mind the width of an access, so this takes the widest that one answers. Returns it. */
static size_t read_device(struct pmusim *machine, uint64_t address, size_t most, uint8_t *bytes)
{
    uint64_t value = 0;
    uint32_t size = sizeof(uint32_t);
    while (size != 0 && (size > most || !pmusim_read_device(machine, address, size, &value))) {
        size /= 2;
    }
    for (uint32_t i = 0; i < size; i++) {
        bytes[pmusim_is_big_endian(machine) ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
    }
    return size;
}

static void read_memory(struct gdb_server *server, const char *text)
{
    uint8_t bytes[PACKET_BYTES / 2];
    uint64_t address = take_address(server, &text);
    uint64_t wanted = take_number(&text);
    size_t size = 0;
    wanted = wanted < sizeof bytes ? wanted : sizeof bytes;
    for (size_t part = 1; size < wanted && part != 0; size += part) {
        part = pmusim_read_virtual(machine_of(server), address + size, &bytes[size], 1)
                   ? 1
                   : read_device(machine_of(server), address + size, wanted - size, &bytes[size]);
    }
    hex_encode(server->reply, bytes, size);
    if (size == 0) {
        reply_whether(server, false);
    }
}

static void write_memory(struct gdb_server *server, const char *text)
{
    uint8_t bytes[PACKET_BYTES / 2];
    uint64_t address = take_address(server, &text);
    uint64_t size = take_number(&text);
    reply_whether(server, size <= sizeof bytes && hex_decode(bytes, text, size) &&
                              may_write(server) &&
                              pmusim_write_virtual(machine_of(server), address, bytes, size));
}

/* Breakpoints and watchpoints. None is written into memory. */

static bool change_breakpoint(struct pmusim_probes *probes, uint64_t address, bool adds)
{
    size_t i = 0;
    while (i < probes->breakpoint_count && probes->breakpoints[i] != address) {
        i++;
    }
    if (adds && probes->breakpoint_count < PMUSIM_MAX_BREAKPOINTS) {
        probes->breakpoints[probes->breakpoint_count++] = address;
        return true;
    }
    if (!adds && i < probes->breakpoint_count) {
        probes->breakpoints[i] = probes->breakpoints[--probes->breakpoint_count];
    }
    return !adds;
}

static bool change_watchpoint(struct pmusim_probes *probes, struct pmusim_watchpoint watchpoint,
                              bool adds)
{
    if (adds && probes->watchpoint_count < PMUSIM_MAX_WATCHPOINTS) {
        probes->watchpoints[probes->watchpoint_count++] = watchpoint;
        return true;
    }
    for (size_t i = 0; !adds && i < probes->watchpoint_count; i++) {
        struct pmusim_watchpoint *other = &probes->watchpoints[i];
        if (other->address == watchpoint.address && other->size == watchpoint.size &&
            other->on_load == watchpoint.on_load && other->on_store == watchpoint.on_store) {
            *other = probes->watchpoints[--probes->watchpoint_count];
            break;
        }
    }
    return !adds;
}

static void change_probe(struct gdb_server *server, const char *text)
{
    bool adds = server->packet[0] == 'Z';
    struct pmusim_probes *probes = &server->stops.probes;
    uint64_t type = take_number(&text);
    uint64_t address = take_address(server, &text);
    uint64_t size = take_number(&text);
    if (type < PROBE_WRITE) {
        reply_whether(server, change_breakpoint(
                                  probes, pmusim_code_address(machine_of(server), address), adds));
    } else if (type <= PROBE_ACCESS) {
        struct pmusim_watchpoint watchpoint = {address, (uint32_t)size, type != PROBE_WRITE,
                                               type != PROBE_READ};
        reply_whether(server, size != 0 && size <= PMUSIM_MAX_WATCHED_BYTES &&
                                  change_watchpoint(probes, watchpoint, adds));
    }
}

/* Threads. */

static void list_threads(struct gdb_server *server, const char *text)
{
    (void)text;
    char *next = server->reply;
    for (uint32_t cpu = 0; cpu < pmusim_cpu_count(machine_of(server)); cpu++) {
        next += snprintf(next, sizeof ",ffffffff", "%c%" PRIx32, cpu == 0 ? 'm' : ',', cpu + 1);
    }
}

static void describe_thread(struct gdb_server *server, const char *text)
{
    uint32_t cpu = 0;
    char name[sizeof "CPU 4294967295"];
    if (take_thread(server, text, &cpu)) {
        hex_encode(server->reply, name, (size_t)snprintf(name, sizeof name, "CPU %" PRIu32, cpu));
    }
}

static void name_thread(struct gdb_server *server, const char *text)
{
    (void)text;
    reply(server, "QC%" PRIx32, server->shown_cpu + 1);
}

static void choose_thread(struct gdb_server *server, const char *text)
{
    if (*text == 'g') {
        take_thread(server, text + 1, &server->shown_cpu);
    } else if (*text == 'c') {
        server->has_stepped_cpu = take_thread(server, text + 1, &server->stepped_cpu);
    }
    reply_whether(server, true);
}

static void check_thread(struct gdb_server *server, const char *text)
{
    reply_whether(server, take_thread(server, text, &(uint32_t){0}));
}

/* The rest. */

static void run_monitor(struct gdb_server *server, const char *text)
{
    char line[PACKET_BYTES / 2 + 1] = "";
    char *output = NULL;
    size_t size = 0;
    FILE *out = hex_decode(line, text, strlen(text) / 2) ? open_memstream(&output, &size) : NULL;
    if (out != NULL) {
        uint64_t steps = monitor_run(line, machine_of(server), server->lint, &server->stops, out);
        if (steps != PMUSIM_NO_LIMIT) {
            move(server, steps, NULL);
            fprintf(out, "At step %" PRIu64 ".\n", pmusim_steps(machine_of(server)));
        }
        show(server, fclose(out) == 0 ? output : "");
    }
    reply_whether(server, out != NULL);
    free(output);
}

static void list_features(struct gdb_server *server, const char *text)
{
    (void)text;
    reply(server,
          "PacketSize=%x;QStartNoAckMode+;ReverseStep+;ReverseContinue+;vContSupported+;swbreak+;"
          "hwbreak+%s",
          PACKET_BYTES, server->registers.description_size != 0 ? ";qXfer:features:read+" : "");
}

static void read_description(struct gdb_server *server, const char *text)
{
    uint64_t offset = take_number(&text);
    uint64_t size = take_number(&text);
    uint64_t left = offset < server->registers.description_size
                        ? server->registers.description_size - offset
                        : 0;
    size = size < PACKET_BYTES ? size : PACKET_BYTES - 1;
    reply(server, "%c%.*s", size < left ? 'm' : 'l', (int)size,
          left != 0 ? server->registers.description + offset : "");
}

static void stop_acknowledging(struct gdb_server *server, const char *text)
{
    (void)text;
    server->connection.skips_acknowledgements = true;
    reply_whether(server, true);
}

static void leave(struct gdb_server *server, const char *text)
{
    (void)text;
    server->state = server->packet[0] == 'D' ? DETACHED : ENDED;
    reply_whether(server, true);
}

/* The first whose name begins the packet is taken. Any other gets an empty reply. */
static const struct {
    const char *name;
    void (*serve)(struct gdb_server *server, const char *rest);
    const char *answer; /* if there is nothing to do */
} requests[] = {
    {"?", report_stop, NULL},
    {"g", read_registers, NULL},
    {"G", write_registers, NULL},
    {"p", read_register, NULL},
    {"P", write_register, NULL},
    {"m", read_memory, NULL},
    {"M", write_memory, NULL},
    {"Z", change_probe, NULL},
    {"z", change_probe, NULL},
    {"c", resume, NULL},
    {"C", resume, NULL},
    {"s", resume, NULL},
    {"S", resume, NULL},
    {"vCont;", resume, NULL},
    {"vCont?", NULL, "vCont;c;C;s;S"},
    {"b", reverse, NULL},
    {"qRcmd,", run_monitor, NULL},
    {"qSupported", list_features, NULL},
    {"qXfer:features:read:target.xml:", read_description, NULL},
    {"QStartNoAckMode", stop_acknowledging, NULL},
    {"qAttached", NULL, "1"},
    {"qThreadExtraInfo,", describe_thread, NULL},
    {"qfThreadInfo", list_threads, NULL},
    {"qsThreadInfo", NULL, "l"},
    {"qCRC", NULL, ""},
    {"qC", name_thread, NULL},
    {"H", choose_thread, NULL},
    {"T", check_thread, NULL},
    {"D", leave, NULL},
    {"k", leave, NULL},
    {"vKill", leave, NULL},
};

static void serve_packet(struct gdb_server *server)
{
    server->reply[0] = '\0';
    pmusim_select_cpu(machine_of(server), server->shown_cpu);
    for (size_t i = 0; i < sizeof requests / sizeof requests[0]; i++) {
        size_t length = strlen(requests[i].name);
        if (strncmp(server->packet, requests[i].name, length) != 0) {
            continue;
        }
        if (requests[i].serve != NULL) {
            requests[i].serve(server, server->packet + length);
        } else {
            reply(server, "%s", requests[i].answer);
        }
        break;
    }
    connection_send(&server->connection, server->reply);
}

struct pmusim_result gdb_serve(struct gdb_server *server, int descriptor)
{
    server->connection =
        (struct connection){.descriptor = descriptor, .wait = server->options.wait};
    sigaction(SIGIO, &(struct sigaction){.sa_handler = on_socket_ready, .sa_flags = SA_RESTART},
              NULL);
    fcntl(descriptor, F_SETOWN, getpid());
    fcntl(descriptor, F_SETFL, O_ASYNC);
    while (server->state == SERVING && connection_receive(&server->connection, server->packet)) {
        serve_packet(server);
    }
    close(descriptor);
    return timeline_finish(server->timeline, server->state == DETACHED);
}

struct gdb_server *gdb_create(struct pmusim *machine, const struct gdb_options *options,
                              struct pmusim_error *error)
{
    struct gdb_server *server = calloc(1, sizeof *server);
    if (server == NULL || !gdb_registers_init(&server->registers, machine)) {
        pmusim_fail(error, "out of memory");
    } else if ((server->lint = pmusim_lint_attach(machine, error)) != NULL &&
               (server->timeline = timeline_create(machine, options->limit, options->on_twin,
                                                   options->context, error)) != NULL) {
        server->options = *options;
        return server;
    }
    gdb_destroy(server);
    return NULL;
}

void gdb_destroy(struct gdb_server *server)
{
    if (server != NULL) {
        timeline_destroy(server->timeline);
        pmusim_lint_destroy(server->lint);
        gdb_registers_free(&server->registers);
        free(server);
    }
}
