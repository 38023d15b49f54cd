/* A Versatile Express with one Cortex-A9, as QEMU lays it out. See docs/machines/cortex-a9.md. */
#ifndef SIM_BOARDS_VEXPRESS_H
#define SIM_BOARDS_VEXPRESS_H

#include "sim/boards/board.h"
#include "sim/devices/device_tree.h"

#define VEXPRESS_CONSOLE "/serial@10009000"

/* It takes no configuration. */
extern const struct board_model vexpress_board;

/* Adds the nodes of the CPU and the devices to the root, which has no node yet. */
void vexpress_describe(struct device_tree *tree);

#endif
