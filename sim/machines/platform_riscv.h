/* The harts of the RISC-V virt board. */
#ifndef SIM_MACHINES_PLATFORM_RISCV_H
#define SIM_MACHINES_PLATFORM_RISCV_H

#include "cpu/isa/riscv/riscv.h"

extern const struct riscv_model rv32_hart, rv64_hart;

#endif
