/* The devices of a PC/AT that the Malta has too: two 8259s, the PIT and a 16550, which is the
 * console. */
#ifndef SIM_BOARDS_LEGACY_H
#define SIM_BOARDS_LEGACY_H

#include "sim/boards/skeleton.h"
#include "sim/devices/i8254.h"
#include "sim/devices/i8259.h"
#include "sim/devices/uart16550.h"

enum { IRQ_PIT = 0, IRQ_UART = 4 };

/* A region's `unit` is the 8259, or the first register of the PIT, that it leads to. Every device
 * is 8 bits wide. The board passes on any interrupt that an access raises. */
void legacy_use_pic(struct pic *pic, struct board_access *access);
void legacy_use_elcr(struct pic *pic, struct board_access *access);
void legacy_use_pit(struct pit *pit, uint64_t now, struct board_access *access);
void legacy_use_uart(struct uart16550 *uart, const struct board *board,
                     struct board_access *access);

#endif
