/* Tells the collector which of Linux's threads is running, and what code each address holds.
 *
 * Only the command's processes are counted. Everything is learnt through hooks on the kernel's own
 * functions, so the guest counts what it would have counted anyway. */
#ifndef TOOLS_ANALYSIS_REPORT_LINUX_SYSTEM_H
#define TOOLS_ANALYSIS_REPORT_LINUX_SYSTEM_H

#include "tools/analysis/report/collecting.h"

/* Makes the running thread the collector's. */
struct linux_system *system_attach(struct collector *collector, const struct linux_guest *guest,
                                   struct pmusim_error *error);

/* Once the collector has let go of its thread. It accepts NULL. */
void system_destroy(struct linux_system *system);

void system_turn(struct linux_system *system, uint32_t cpu);
struct place system_place_of(struct linux_system *system, uint64_t pc);

/* Reads the symbols of generated code. */
void system_finish(struct linux_system *system);

#endif
