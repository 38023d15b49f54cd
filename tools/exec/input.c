#include "tools/exec/input.h"

#include "tools/linux/messages.h"
#include "tools/support/message.h"
#include "tools/support/signals.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { IDLE_WAIT_MS = 20 };

static bool has_been_idle(struct input *input, const struct pmusim *machine)
{
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    struct input before = *input;
    *input = (struct input){pmusim_time(machine), stats.halted_cycles};
    return input->halted_time - before.halted_time > (input->time - before.time) / 2;
}

/* Without `takes_any`, it waits for a full message or the end of the input, so that the timing of
 * the host's writer cannot affect the guest. */
static void read_input(struct pmusim_exchange *exchange, bool takes_any)
{
    size_t size = 0;
    ssize_t count = 1;
    while (count != 0 && size < AGENT_INPUT_BYTES && !(takes_any && size != 0) &&
           signals_caught() == 0) {
        if (signals_poll(STDIN_FILENO, POLLIN, -1)) {
            count = read(STDIN_FILENO, answer_bytes(exchange) + size, AGENT_INPUT_BYTES - size);
            if (count < 0 && errno != EINTR && errno != EAGAIN) {
                say("cannot read the command's input, so it ends here: %s", strerror(errno));
                count = 0;
            }
            size += count > 0 ? (size_t)count : 0;
        }
    }
    answer_with(exchange, size != 0 ? AGENT_DATA : count == 0 ? AGENT_END : AGENT_NOTHING, 0, size);
}

void input_answer(struct input *input, const struct pmusim *machine,
                  struct pmusim_exchange *exchange)
{
    bool is_awaited = request_of(exchange).number != 0;
    bool is_idle = has_been_idle(input, machine);
    bool is_terminal = isatty(STDIN_FILENO);
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    bool may_read = foreground < 0 || foreground == getpgrp();
    if ((is_awaited && !is_terminal) ||
        ((is_awaited || is_idle) &&
         signals_poll(may_read ? STDIN_FILENO : -1, POLLIN, is_idle ? IDLE_WAIT_MS : 0))) {
        read_input(exchange, is_terminal || !is_awaited);
    }
}
