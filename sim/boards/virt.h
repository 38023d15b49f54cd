/* QEMU's virt board for AArch64, with either of two GICs. See docs/machines/aarch64.md. */
#ifndef SIM_BOARDS_VIRT_H
#define SIM_BOARDS_VIRT_H

#include "sim/boards/board.h"
#include "sim/devices/device_tree.h"

#define VIRT_RAM UINT64_C(0x40000000)
#define VIRT_CONSOLE "/serial@9000000"

/* They take no configuration. */
extern const struct board_model virt_gicv2_board;
extern const struct board_model virt_gicv3_board;

/* Adds the nodes of the CPUs and the devices to the root, which has no node yet. */
void virt_describe(struct device_tree *tree, uint32_t gic_version, uint32_t cpu_count,
                   bool has_el2);

#endif
