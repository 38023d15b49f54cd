#include "tools/exec/input.h"

#include "tools/linux/messages.h"
#include "tools/support/message.h"
#include "tools/support/signals.h"
#include "tools/support/terminal.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 10000, MOST_IDLE_WAIT_MS = 64, TYPED_BYTES = 1024, IDLE_SHARE = 8 };

uint32_t input_choose(struct input *input, bool allows_terminal)
{
    struct stat status;
    if (allows_terminal && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        input->flags = RUN_TERMINAL | (isatty(STDERR_FILENO) ? RUN_TERMINAL_ERRORS : 0);
    } else if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
               pread(STDIN_FILENO, input->bytes, 1, status.st_size) == 0) { /* unlike /proc's */
        input->flags = RUN_INPUT_FILE;
    }
    return input->flags;
}

void input_attach(struct input *input, struct pmusim *machine, struct tasks *tasks)
{
    input->demand.machine = machine;
    if (input->flags & RUN_TERMINAL) {
        demand_watch_terminal(&input->demand, machine, tasks);
    } else if (!(input->flags & RUN_INPUT_FILE)) {
        demand_watch_pipe(&input->demand, machine, tasks);
    }
}

/* Returns how long the guest has been idle since the agent last asked, or 0 if it has been busy. To
 * wait for as long keeps its timeouts from running out at once. */
static int idle_ms(struct input *input)
{
    struct pmusim *machine = input->demand.machine;
    uint64_t cycles = pmusim_time(machine) - input->time;
    uint64_t instructions = pmusim_steps(machine) - input->instructions;
    input->time += cycles;
    input->instructions += instructions;
    uint64_t milliseconds = cycles / (pmusim_clock_hz(machine) / 1000);
    return instructions > cycles / IDLE_SHARE ? 0
           : milliseconds < MOST_IDLE_WAIT_MS ? (int)milliseconds
                                              : MOST_IDLE_WAIT_MS;
}

static void read_some(struct input *input, size_t size)
{
    ssize_t count = read(STDIN_FILENO, input->bytes + input->size, size);
    if (count < 0 && errno != EINTR && errno != EAGAIN) {
        say("cannot read the command's input, so it ends here: %s", strerror(errno));
        count = 0;
    }
    input->has_ended = count == 0;
    input->size += count > 0 ? (size_t)count : 0;
}

static void hand_over(struct input *input, struct pmusim_exchange *exchange)
{
    memcpy(answer_bytes(exchange), input->bytes, input->size);
    answer_with(exchange, input->size != 0 ? AGENT_DATA : AGENT_END, 0, input->size);
    demand_meet(&input->demand, input->size);
    input->size = 0;
    input->is_late = false;
}

static bool is_complete(const struct input *input, int64_t wanted)
{
    bool ends_line = input->size != 0 && input->bytes[input->size - 1] == '\n';
    return input->has_ended || input->size == AGENT_INPUT_BYTES ||
           (wanted != DEMAND_LINE && input->size >= (size_t)wanted) ||
           (ends_line && (wanted == DEMAND_LINE || isatty(STDIN_FILENO)));
}

/* The machine stands still until all that is wanted has come, so the writer's timing does not show.
 * A command may wait for input that never comes while it does its work, so that has a limit. */
static void feed_pipe(struct input *input, struct pmusim_exchange *exchange)
{
    int idle = idle_ms(input);
    int64_t wanted = demand_size(&input->demand);
    if (wanted == 0) {
        return;
    }
    while (!is_complete(input, wanted)) {
        if (!signals_poll(STDIN_FILENO, POLLIN, input->is_late ? idle : PATIENCE_MS)) {
            input->is_late = true;
            return;
        }
        read_some(input, wanted == DEMAND_LINE ? 1 : (size_t)wanted - input->size);
    }
    hand_over(input, exchange);
}

/* Until the command uses its terminal, the host's is left alone, and Ctrl-C stops pmusim. */
static void feed_terminal(struct input *input, struct pmusim_exchange *exchange)
{
    int idle = idle_ms(input);
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    uint32_t window = (uint32_t)size.ws_col << 16 | size.ws_row;
    if (window != input->window) {
        input->window = window;
        answer_with(exchange, AGENT_WINDOW, window, 0);
    } else if (input->demand.uses_terminal &&
               signals_poll(terminal_take_raw() ? STDIN_FILENO : -1, POLLIN, idle)) {
        read_some(input, TYPED_BYTES);
        if (input->size != 0 || input->has_ended) {
            hand_over(input, exchange);
        }
    }
}

void input_answer(struct input *input, struct pmusim_exchange *exchange)
{
    struct request request = request_of(exchange);
    int64_t offset = 0;
    if (request.kind == AGENT_INPUT_PIPE) {
        input->demand.is_being_shown = true;
    } else if (input->flags & RUN_TERMINAL) {
        feed_terminal(input, exchange);
    } else if (!(input->flags & RUN_INPUT_FILE)) {
        feed_pipe(input, exchange);
    } else if (request.kind == AGENT_INPUT_OFFSET && request.size == sizeof offset) {
        memcpy(&offset, request.bytes, sizeof offset);
        lseek(STDIN_FILENO, offset > 0 ? offset : 0, SEEK_CUR);
    }
}
