/* A line on stderr that shows how a long run is getting on, if that is a terminal. */
#ifndef TOOLS_SUPPORT_PROGRESS_H
#define TOOLS_SUPPORT_PROGRESS_H

#include "pmusim/pmusim.h"

/* One machine at a time. */
bool progress_attach(struct pmusim *machine, struct pmusim_error *error);

/* Call this before writing anything. The line stays away while another is open on the terminal. */
void progress_make_way(int descriptor, bool leaves_line_open);

#endif
