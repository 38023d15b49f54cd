/* When a board asks the host for a byte of console input.
 *
 * Reading a pipe blocks, which makes runs repeat. So a board asks only at points that the guest
 * fixes, and only when the guest has shown that it wants a byte: it polls, or it has been ready
 * for a receive interrupt for a while, or it halts to wait for one. */
#ifndef SIM_BOARDS_CONSOLE_INPUT_H
#define SIM_BOARDS_CONSOLE_INPUT_H

#include "sim/boards/board.h"

struct console_input {
    uint64_t due;   /* when a listening guest is next given a byte, or BOARD_NEVER */
    uint32_t polls; /* since the guest last did anything else with the port */
    bool ended;
    bool dry; /* the last answer was that a terminal had nothing */
};

void console_input_reset(struct console_input *input);

/* Notes that the guest looked at an empty receiver, and says whether that earns it a byte. */
bool console_input_poll(struct console_input *input);

/* Keeps `due` up to date. A guest listens while a byte would send it an unmasked interrupt. */
void console_input_listen(struct console_input *input, const struct board_host *host,
                          bool listening);

/* Returns false if there is no byte. `idle` is as in struct pmusim_console. */
bool console_input_fetch(struct console_input *input, const struct board_host *host, bool idle,
                         uint8_t *byte);

#endif
