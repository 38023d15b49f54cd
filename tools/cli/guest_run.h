/* One run of one guest, from its options to its exit status. */
#ifndef TOOLS_CLI_GUEST_RUN_H
#define TOOLS_CLI_GUEST_RUN_H

#include "tools/cli/run_options.h"

/* Runs the guest on the standard streams, says what went wrong, and writes the stats. */
int run_guest(const struct run_options *options);

#endif
