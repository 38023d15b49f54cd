/* The AT32AP7000's devices. docs/machines/ap7000.md has the map. */
#ifndef SIM_BOARDS_AP7000_H
#define SIM_BOARDS_AP7000_H

#include "sim/boards/board.h"

/* Takes no configuration. */
extern const struct board_model ap7000_board;

#endif
