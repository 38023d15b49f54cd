/* The peripherals of an ADSP-BF537. See docs/machines/bf537.md. */
#ifndef SIM_BOARDS_BF537_H
#define SIM_BOARDS_BF537_H

#include "sim/boards/board.h"

/* Bit n of its lines requests the core's level n. It takes no configuration. */
extern const struct board_model bf537_board;

#endif
