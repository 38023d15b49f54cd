/* Continuing and stepping, in both directions.
 *
 * A debugger never changes whose turn it is. So other CPUs may run before the one that is stepped
 * has its next step, and they run even when GDB resumes only one thread, though without stopping.
 */
#include "tools/gdb/session.h"
#include "tools/support/status.h"

#include <inttypes.h>
#include <string.h>

/* GDB's own numbers. */
enum {
    GDB_SIGINT = 2,
    GDB_SIGTRAP = 5,
    GDB_SIGABRT = 6,
    GDB_SIGSEGV = 11,
    GDB_SIGSTOP = 17,
    GDB_SIGXCPU = 24
};

static struct timeline *_Atomic moving;

void on_socket_ready(int number)
{
    (void)number;
    struct timeline *timeline = moving;
    if (timeline != NULL) {
        timeline_interrupt(timeline);
    }
}

enum arrival move(struct gdb_server *server, uint64_t steps, const struct stops *stops)
{
    moving = server->timeline;
    enum arrival arrival = INTERRUPTED;
    while (arrival == INTERRUPTED && !connection_is_interrupted(&server->connection)) {
        arrival = timeline_move(server->timeline, steps, stops);
    }
    moving = NULL;
    server->options.on_stop(server->options.context);
    return arrival;
}

static uint32_t current_cpu(const struct gdb_server *server)
{
    return pmusim_current_origin(machine_of(server)).cpu;
}

static void reply_stop(struct gdb_server *server, int signal, uint32_t cpu, const char *reason)
{
    server->stopped_cpu = server->shown_cpu = cpu;
    reply(server, "T%02xthread:%" PRIx32 ";%s", signal, cpu + 1, reason);
}

void report_stop(struct gdb_server *server, const char *text)
{
    (void)text;
    reply_stop(server, GDB_SIGTRAP, server->stopped_cpu, "");
}

/* A run that went wrong stops with a signal first, so that one can go back from there. */
static void report_end(struct gdb_server *server)
{
    const struct pmusim_result *result = timeline_result(server->timeline);
    int signal = result->stop == PMUSIM_STOP_CRASH      ? GDB_SIGSEGV
                 : result->stop == PMUSIM_STOP_DEADLOCK ? GDB_SIGSTOP
                 : result->stop == PMUSIM_STOP_LIMIT    ? GDB_SIGXCPU
                                                        : GDB_SIGABRT;
    if (result->stop == PMUSIM_STOP_GUEST) {
        reply(server, "W%02x", (uint8_t)status_of_exit_code(result->exit_code));
        server->state = ENDED;
    } else if (server->has_shown_end) {
        reply(server, "X%02x", signal);
        server->state = ENDED;
    } else {
        show(server, *result->report != '\0'
                         ? result->report
                         : "pmusim has stopped the run; a check may have failed");
        show(server, "\n");
        reply_stop(server, signal, current_cpu(server), "");
    }
    server->has_shown_end = true;
}

/* What GDB has asked for. */
struct request {
    uint32_t cpu;
    bool steps;
    bool is_alone; /* it expects to hear of no other thread */
    bool goes_back;
};

static uint64_t steps_of(const struct gdb_server *server, uint32_t cpu)
{
    struct pmusim_stats stats;
    pmusim_cpu_stats(machine_of(server), cpu, &stats);
    return pmusim_total(&stats.totals, PMUSIM_STEP_EVENTS, PMUSIM_ALL_LEVELS);
}

/* Whether a move has stopped for a thread that GDB believes to be standing still. */
static bool is_unexpected(const struct gdb_server *server, struct request request,
                          enum arrival arrival)
{
    return request.is_alone && arrival >= AT_BREAKPOINT && arrival <= AT_OVERFLOW &&
           timeline_stopped_cpu(server->timeline) != request.cpu;
}

static enum arrival step_forward(struct gdb_server *server, struct request request)
{
    struct stops stops = server->stops;
    stops.awaited_cpus = UINT64_C(1) << request.cpu;
    uint64_t before = steps_of(server, request.cpu);
    for (;;) {
        enum arrival arrival =
            timeline_turn(server->timeline) == request.cpu
                ? move(server, pmusim_steps(machine_of(server)) + 1, &server->stops)
                : move(server, PMUSIM_NO_LIMIT, &stops);
        bool has_stepped = steps_of(server, request.cpu) != before;
        bool is_own = timeline_stopped_cpu(server->timeline) == request.cpu;
        if (arrival == ARRIVED || arrival == AT_TURN || is_unexpected(server, request, arrival) ||
            (arrival == AT_BREAKPOINT && (has_stepped || is_own))) {
            if (has_stepped) {
                return ARRIVED;
            }
        } else {
            return arrival;
        }
    }
}

/* Finds the CPU's latest step by bisection, since others may have run for long after it. */
static enum arrival step_back(struct gdb_server *server, struct request request)
{
    uint64_t own = steps_of(server, request.cpu);
    uint64_t later = pmusim_steps(machine_of(server));
    uint64_t earlier = later;
    enum arrival arrival = own != 0 ? ARRIVED : AT_BEGINNING;
    for (uint64_t distance = 1; arrival == ARRIVED && steps_of(server, request.cpu) == own;
         distance *= 4) {
        later = earlier;
        earlier = later > distance ? later - distance : 0;
        arrival = move(server, earlier, NULL);
    }
    if (steps_of(server, request.cpu) == own || arrival == INTERRUPTED) {
        return arrival;
    }
    earlier = pmusim_steps(machine_of(server));
    while (later - earlier > 1 && arrival != INTERRUPTED) {
        uint64_t middle = earlier + (later - earlier) / 2;
        arrival = move(server, middle, NULL);
        *(steps_of(server, request.cpu) == own ? &later : &earlier) = middle;
    }
    if (arrival == INTERRUPTED || server->stops.probes.watchpoint_count == 0) {
        return arrival == INTERRUPTED ? arrival : move(server, earlier, NULL);
    }
    move(server, later, NULL);
    arrival = move(server, earlier, &server->stops);
    return arrival == AT_BREAKPOINT ? ARRIVED : arrival;
}

static enum arrival go(struct gdb_server *server, struct request request)
{
    if (request.steps) {
        return request.goes_back ? step_back(server, request) : step_forward(server, request);
    }
    enum arrival arrival = ARRIVED;
    do {
        arrival = move(server, request.goes_back ? 0 : PMUSIM_NO_LIMIT, &server->stops);
    } while (is_unexpected(server, request, arrival));
    return arrival;
}

/* GDB takes a branch and its delay slot for one instruction. */
static bool is_in_delay_slot(const struct gdb_server *server, uint32_t cpu)
{
    pmusim_select_cpu(machine_of(server), cpu);
    return pmusim_is_in_delay_slot(machine_of(server));
}

/* GDB steps over the access itself on some architectures, so it has to be shown the other side. */
static void undo_access(struct gdb_server *server, uint32_t cpu, bool went_back)
{
    const struct stops stops = server->stops;
    const struct request step = {cpu, .steps = true, .is_alone = true, .goes_back = !went_back};
    server->stops = (struct stops){0};
    while (go(server, step) == ARRIVED && is_in_delay_slot(server, cpu)) {
    }
    server->stops = stops;
}

static void serve(struct gdb_server *server, struct request request)
{
    server->has_shown_end &= !request.goes_back;
    enum arrival arrival = go(server, request);
    uint32_t cpu = (request.steps && arrival == ARRIVED) || request.is_alone
                       ? request.cpu
                       : timeline_stopped_cpu(server->timeline);
    if ((arrival == ARRIVED || arrival == INTERRUPTED) && is_in_delay_slot(server, cpu)) {
        enum arrival next = go(server, (struct request){cpu, true, true, request.goes_back});
        arrival = next != ARRIVED ? next : arrival;
    }
    char reason[64] = "";
    if (arrival == AT_WATCHPOINT) {
        const struct pmusim_watchpoint *watchpoint = timeline_watchpoint(server->timeline);
        snprintf(reason, sizeof reason, "%s:%" PRIx64 ";",
                 !watchpoint->on_load   ? "watch"
                 : watchpoint->on_store ? "awatch"
                                        : "rwatch",
                 watchpoint->address);
        if (server->registers.watches_before_access) {
            undo_access(server, cpu, request.goes_back);
        }
    } else if (arrival == AT_OVERFLOW) {
        show(server, "A counter has overflowed; 'monitor pmu' shows them.\n");
    }
    if (arrival == AT_END) {
        report_end(server);
    } else {
        reply_stop(server, arrival == INTERRUPTED ? GDB_SIGINT : GDB_SIGTRAP, cpu,
                   arrival == AT_BEGINNING ? "replaylog:begin;" : reason);
    }
}

/* A step can end just as another CPU comes to a breakpoint. */
static bool has_unreported_breakpoint(const struct gdb_server *server)
{
    uint32_t cpu = timeline_turn(server->timeline);
    pmusim_select_cpu(machine_of(server), cpu);
    return cpu != server->stopped_cpu &&
           timeline_is_at_breakpoint(server->timeline, &server->stops);
}

/* GDB names no thread when it lets them all go back. It has then just looked at the one it steps.
 */
static uint32_t implied_cpu(const struct gdb_server *server)
{
    return server->has_stepped_cpu ? server->stepped_cpu : server->shown_cpu;
}

/* The first action is the one that matters, as in `vCont;s:2;c`. A signal that GDB passes on means
 * nothing to a bare machine. */
void resume(struct gdb_server *server, const char *text)
{
    const char *action = server->packet[0] == 'v' ? text : server->packet;
    const char *thread = action + strcspn(action, ":;");
    struct request request = {implied_cpu(server), .steps = *action == 's' || *action == 'S'};
    request.is_alone = *thread == ':' && take_thread(server, thread + 1, &request.cpu) &&
                       strchr(thread, ';') == NULL;
    if (!request.steps && !request.is_alone && has_unreported_breakpoint(server)) {
        reply_stop(server, GDB_SIGTRAP, current_cpu(server), "");
    } else {
        serve(server, request);
    }
}

void reverse(struct gdb_server *server, const char *text)
{
    bool steps = *text == 's';
    if (pmusim_steps(machine_of(server)) == 0) {
        reply_stop(server, GDB_SIGTRAP, implied_cpu(server), "replaylog:begin;");
    } else {
        serve(server, (struct request){implied_cpu(server), steps, steps, .goes_back = true});
    }
}
