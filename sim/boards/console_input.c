#include "sim/boards/console_input.h"

#include "sim/devices/cycles.h"

enum {
    /* A guest that only prints also reads the status, once or twice for each byte. */
    POLLS_PER_FETCH = 4,
    FETCHES_PER_SECOND = 1000,
};

void console_input_reset(struct console_input *input)
{
    *input = (struct console_input){.due = BOARD_NEVER};
}

bool console_input_poll(struct console_input *input)
{
    input->polls = (input->polls + 1) % POLLS_PER_FETCH;
    return input->polls == 0;
}

void console_input_listen(struct console_input *input, const struct board_host *host,
                          bool listening)
{
    if (!listening || input->ended) {
        input->due = BOARD_NEVER;
    } else if (input->due == BOARD_NEVER) {
        input->due = cycles_after(host->now, host->clock_hz / FETCHES_PER_SECOND);
    }
}

bool console_input_fetch(struct console_input *input, const struct board_host *host, bool idle,
                         uint8_t *byte)
{
    if (input->ended) {
        return false;
    }
    int32_t answer = host->console.read(host->console.context, idle);
    input->ended = answer == PMUSIM_INPUT_END;
    input->dry = answer == PMUSIM_INPUT_NOT_YET;
    *byte = (uint8_t)answer;
    return answer >= 0;
}
