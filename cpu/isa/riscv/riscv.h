/* The RISC-V hart, of either width, with M, S and U modes. See docs/machines/rv64.md. */
#ifndef CPU_ISA_RISCV_RISCV_H
#define CPU_ISA_RISCV_RISCV_H

#include "cpu/core/core.h"

/* A range of physical addresses that has devices. */
struct riscv_io_range {
    uint64_t base;
    uint64_t size; /* 0 ends a table */
};

struct riscv_model {
    bool is_64_bit;

    /* The physical memory attributes: an access outside these and RAM is an access fault. */
    const struct riscv_io_range *io_ranges;
};

/* For read_register. The general registers come first. */
enum riscv_register {
    RISCV_PC = 32,
    RISCV_F0,
    RISCV_PRIVILEGE = RISCV_F0 + 32,
    RISCV_CSR_0,
};

/* Its line PMUSIM_LINE_LEVEL(n) is bit n of mip. The supervisor's timer line is stimecmp's, which
 * the hart heeds only with menvcfg.STCE. */
core_factory riscv_create;

#endif
