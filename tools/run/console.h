/* The guest's console, on standard input and output. */
#ifndef TOOLS_RUN_CONSOLE_H
#define TOOLS_RUN_CONSOLE_H

#include "pmusim/pmusim.h"

enum { CONSOLE_BUFFER_SIZE = 4096 };

struct console {
    struct pmusim *machine; /* it is stopped if its output cannot be written */
    bool output_failed;     /* the error has been printed */

    bool output_is_terminal;
    bool is_mid_line;
    size_t output_size;
    uint8_t output[CONSOLE_BUFFER_SIZE];

    bool input_is_terminal;
    size_t input_next;
    size_t input_size;
    uint8_t input[CONSOLE_BUFFER_SIZE];
};

/* Returns the callbacks for a machine, which the caller then stores in `console->machine`. */
struct pmusim_console console_open(struct console *console);

/* Call this before pmusim writes anything of its own to `descriptor`. It writes out what the guest
 * has printed, and ends the guest's line if the two go to one place. */
void console_flush_before(struct console *console, int descriptor);

/* Writes out what the guest has printed, and restores the terminal. */
void console_close(struct console *console);

#endif
