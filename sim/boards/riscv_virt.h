/* QEMU's virt board for RISC-V. See docs/machines/rv64.md. */
#ifndef SIM_BOARDS_RISCV_VIRT_H
#define SIM_BOARDS_RISCV_VIRT_H

#include "sim/boards/board.h"
#include "sim/devices/plic.h"

enum {
    RISCV_VIRT_FINISHER = 0x100000,
    RISCV_VIRT_FINISHER_SIZE = 0x1000,
    RISCV_VIRT_CLINT = 0x2000000,
    RISCV_VIRT_PLIC = 0xc000000,
    RISCV_VIRT_UART = 0x10000000,
    RISCV_VIRT_UART_SIZE = 0x100,

    /* The phandle of hart 0's interrupt controller. The other harts' follow. */
    RISCV_VIRT_FIRST_HART = 3,
};

#define RISCV_VIRT_CONSOLE "/soc/serial@10000000"

/* Its line PMUSIM_LINE_LEVEL(n) is bit n of a hart's mip. */
extern const struct board_model riscv_virt_board;

/* Adds the devices to the root of a tree. */
void riscv_virt_describe(struct device_tree *tree, uint32_t hart_count);

#endif
