/* Signals that end a run in good order: SIGINT, SIGTERM and SIGHUP. */
#ifndef TOOLS_SUPPORT_SIGNALS_H
#define TOOLS_SUPPORT_SIGNALS_H

#include "pmusim/pmusim.h"

/* Catches them from now on. It also turns a closed pipe into an error of `write`. */
void signals_catch(void);

/* Between a call with true and one with false, an abort or a fault ends the process as a crash of
 * the guest. */
void signals_guard(bool is_running);

/* Sets the machine that a signal stops, or none for NULL. An earlier signal stops it at once. */
void signals_stop(struct pmusim *machine);

/* The number of the signal that came, or 0. */
int signals_caught(void);

/* As poll(2) for one descriptor, but it also returns once a signal has been caught, however long
 * ago. True if the descriptor is ready. */
bool signals_poll(int descriptor, short events, int timeout_ms);

#endif
