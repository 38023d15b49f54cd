/* The firmware of an AArch64 board: version 1.1 of the Power State Coordination Interface.
 *
 * Chosen: CPU_SUSPEND returns at once, as if an interrupt had come. */
#ifndef SIM_BOARDS_PSCI_H
#define SIM_BOARDS_PSCI_H

#include "common/aarch64_registers.h"
#include "sim/boards/board.h"
#include "sim/devices/device_tree.h"

/* `words` are as ADDRESS_FIRMWARE describes them. Returns the caller's x0. */
int64_t psci_call(const struct board_host *host, const uint64_t words[FIRMWARE_WORDS]);

/* Adds its own node, and those of the CPUs. */
void psci_describe(struct device_tree *tree, uint32_t cpu_count, bool has_el2);

#endif
