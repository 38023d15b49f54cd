/* Code of known length for the driver to count, and the events that the tests open. */
#ifndef LINUX_SHIM_BLACKFIN_PERF_TESTS_SUBJECT_H
#define LINUX_SHIM_BLACKFIN_PERF_TESTS_SUBJECT_H

#include "linux-shim/blackfin-perf/core.h"
#include "runtime/bfin/bfin.h"
#include "runtime/tap.h"

/* Each of its turns is an LSETUP, two passes through a CSYNC, an addition, a comparison and a jump
 * that is hinted as taken. */
guest_function subject;

enum { TURN_INSTRUCTIONS = 6 };

/* Runs that many instructions in user mode, the ways in and out included. At least 6. */
void run_user_instructions(uint32_t count);

/* Opens an event, or ends the guest. */
void open_event(struct perf_event *event, uint32_t type, uint32_t config,
                enum counter_levels levels);

#endif
