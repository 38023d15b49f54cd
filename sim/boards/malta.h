/* The ISA devices of a MIPS Malta, where QEMU's boot code leaves them. See
 * docs/machines/mips34k.md. */
#ifndef SIM_BOARDS_MALTA_H
#define SIM_BOARDS_MALTA_H

#include "sim/boards/board.h"

/* Its lines are levels. Bit n, from 2 to 6, is Cause.IPn. */
enum { MALTA_LINE_ISA = 1 << 2, MALTA_LINE_PMU = 1 << 8 };

/* `acknowledge` takes the pending, unmasked lines, and only says whether the PMU's is among them.
 * It takes no configuration. */
extern const struct board_model malta_board;

#endif
