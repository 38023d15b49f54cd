/* The mode of the terminal on standard input. */
#ifndef TOOLS_SUPPORT_TERMINAL_H
#define TOOLS_SUPPORT_TERMINAL_H

#include <stdbool.h>

/* Has keys delivered at once and without echo; Ctrl-C and Ctrl-Z still send their signals. Call it
 * before each read, since Ctrl-Z undoes it. False while this process is in the background, where
 * touching the terminal would suspend it. */
bool terminal_take(void);

/* The same for a guest that has a terminal of its own: no byte is changed or sends a signal. */
bool terminal_take_raw(void);

/* Restores the mode, as does any signal that suspends or kills the process. */
void terminal_release(void);

#endif
