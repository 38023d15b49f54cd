#include "tools/exec/demand.h"

#include "guest-tests/agent/protocol.h"

#include <poll.h>

enum { SEARCHED_BYTES = 256 };

static bool is_input(const struct demand *demand, uint64_t file)
{
    return demand->pipe != 0 &&
           tasks_read_pointer(demand->tasks, file + demand->pipe_offset) == demand->pipe;
}

static bool is_command_running(const struct demand *demand)
{
    uint32_t cpu = pmusim_current_origin(demand->machine).cpu;
    return tasks_running(demand->tasks, cpu)->process->is_command;
}

/* vfs_read(file, buffer, size, offset) */
static void on_read(void *context)
{
    struct demand *demand = context;
    if (is_input(demand, tasks_argument(demand->tasks, 0))) {
        uint64_t size = tasks_argument(demand->tasks, 2);
        demand->latest_size = size < AGENT_INPUT_BYTES ? size : AGENT_INPUT_BYTES;
        demand->is_read |= demand->unread == 0;
        demand->unread -= size < demand->unread ? size : demand->unread;
    }
}

/* pipe_poll(file, table), in which the events follow a pointer. Rust's runtime polls for none. */
static void on_poll(void *context)
{
    struct demand *demand = context;
    const struct tasks *tasks = demand->tasks;
    if (demand->is_being_shown) {
        demand->file = tasks_argument(tasks, 0);
    } else if (demand->unread == 0 && is_command_running(demand) &&
               is_input(demand, tasks_argument(tasks, 0))) {
        uint64_t events = tasks_argument(tasks, 1) + tasks_pointer_size(tasks);
        demand->is_polled |= (tasks_read_pointer(tasks, events) & POLLIN) != 0;
    }
}

/* add_wait_queue(queue, entry). The queue is near the start of the pipe, and has a list that leads
 * to itself while it is empty. */
static void on_wait(void *context)
{
    struct demand *demand = context;
    const struct tasks *tasks = demand->tasks;
    if (!demand->is_being_shown || demand->file == 0) {
        return;
    }
    demand->is_being_shown = false;
    uint64_t queue = tasks_argument(tasks, 0);
    for (uint64_t offset = 0; offset < 2 * SEARCHED_BYTES; offset += tasks_pointer_size(tasks)) {
        uint64_t pointer = tasks_read_pointer(tasks, demand->file + offset);
        if (demand->pipe == 0 && pointer < queue && queue - pointer < SEARCHED_BYTES &&
            pointer - demand->file >= SEARCHED_BYTES) {
            demand->pipe = pointer;
            demand->pipe_offset = offset;
        }
        if (demand->waiters == 0 && tasks_read_pointer(tasks, queue + offset) == queue + offset) {
            demand->waiters = queue + offset;
        }
    }
}

void demand_watch_pipe(struct demand *demand, struct pmusim *machine, struct tasks *tasks)
{
    *demand = (struct demand){.machine = machine, .tasks = tasks};
    tasks_hook(tasks, "vfs_read", on_read, demand);
    tasks_hook(tasks, "pipe_poll", on_poll, demand);
    tasks_hook(tasks, "add_wait_queue", on_wait, demand);
}

/* Other calls, such as readv and splice, show only by waiting. A poll does not say how much will be
 * read after it. */
int64_t demand_size(struct demand *demand)
{
    demand->unread = 0;
    if (demand->is_read) {
        return (int64_t)demand->latest_size;
    }
    if (demand->is_polled) {
        return demand->latest_size > 1 ? (int64_t)demand->latest_size : DEMAND_LINE;
    }
    bool is_awaited = demand->waiters == 0 ||
                      tasks_read_pointer(demand->tasks, demand->waiters) != demand->waiters;
    return !is_awaited               ? 0
           : demand->latest_size > 0 ? (int64_t)demand->latest_size
                                     : AGENT_INPUT_BYTES;
}

void demand_meet(struct demand *demand, size_t size)
{
    demand->unread = size;
    demand->is_read = demand->is_polled = false;
}

static void on_terminal_use(void *context)
{
    struct demand *demand = context;
    demand->uses_terminal |= is_command_running(demand);
}

void demand_watch_terminal(struct demand *demand, struct pmusim *machine, struct tasks *tasks)
{
    *demand = (struct demand){.machine = machine, .tasks = tasks};
    tasks_hook(tasks, "n_tty_read", on_terminal_use, demand);
    tasks_hook(tasks, "n_tty_poll", on_terminal_use, demand);
}
