/* A line on stderr that shows how a long run is getting on, if that is a terminal. */
#ifndef TOOLS_SUPPORT_PROGRESS_H
#define TOOLS_SUPPORT_PROGRESS_H

#include "pmusim/pmusim.h"

/* Only one machine may be attached at a time. */
bool progress_attach(struct pmusim *machine, struct pmusim_error *error);

/* Call this before writing to `descriptor`. If that write `leaves_line_open`, by not ending in a
 * newline, the progress line is not drawn again until a later write ends the line. */
void progress_erase(int descriptor, bool leaves_line_open);

#endif
