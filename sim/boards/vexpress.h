/* A Versatile Express with one Cortex-A9, as QEMU lays it out. See docs/machines/cortex-a9.md. */
#ifndef SIM_BOARDS_VEXPRESS_H
#define SIM_BOARDS_VEXPRESS_H

#include "sim/boards/board.h"

/* Its lines are levels: PMUSIM_LINE_IRQ, and PMUSIM_LINE_NMI for FIQ. `acknowledge` only says
 * which interrupt is signalled. It takes no configuration. */
extern const struct board_model vexpress_board;

#endif
