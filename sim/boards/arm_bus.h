/* What the Arm boards share: a bus of 32-bit words, and on it a GIC and PL011s. */
#ifndef SIM_BOARDS_ARM_BUS_H
#define SIM_BOARDS_ARM_BUS_H

#include "sim/boards/skeleton.h"
#include "sim/devices/gic_links.h"
#include "sim/devices/pl011.h"

/* The first member of such a board's state. */
struct arm_bus {
    struct board_common common;
    struct gic gic;
    struct pl011 console;
    uint32_t console_interrupt;
    uint32_t pmu_interrupt;
};

void arm_bus_reset(const struct board *board, uint32_t gic_version, uint32_t console_interrupt,
                   uint32_t pmu_interrupt);

/* For a board's `update_lines`, once it has given the GIC the outputs of its other devices. */
uint32_t arm_bus_lines(const struct board *board);

/* Rows of a map. */
void arm_bus_use_console(const struct board *board, struct board_access *access);
void arm_bus_use_distributor(const struct board *board, struct board_access *access);
void arm_bus_use_interface(const struct board *board, struct board_access *access);

/* Members of struct board_model. The lines are levels: PMUSIM_LINE_IRQ, and PMUSIM_LINE_NMI for
 * FIQ. Acknowledging only says which interrupt is signalled. */
void arm_bus_transfer(const struct board *board, struct board_access *access);
struct pmusim_interrupt arm_bus_acknowledge(const struct board *board, uint32_t line);
struct board_delivery arm_bus_set_pmu_line(const struct board *board, bool raised);
void arm_bus_receive(void *state, uint8_t byte);
bool arm_bus_is_listening(const void *state);
uint32_t arm_bus_line_for_input(const void *state);

#endif
