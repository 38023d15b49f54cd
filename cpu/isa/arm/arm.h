/* The Cortex-A9 core: ARMv7-A with Thumb-2, VFPv3 and NEON. See docs/machines/cortex-a9.md. */
#ifndef CPU_ISA_ARM_ARM_H
#define CPU_ISA_ARM_ARM_H

#include "cpu/core/core.h"

/* For read_register. The current mode's r0 to r15 come first. */
enum arm_register {
    ARM_SP = 13,
    ARM_LR,
    ARM_PC,
    ARM_CPSR,
    ARM_SPSR,
    ARM_FPSCR,
    ARM_D0,
    ARM_SCTLR = ARM_D0 + 32,
    ARM_TTBR0,
    ARM_VBAR,
    ARM_DFSR,
    ARM_DFAR,
};

/* It takes no model. Its FIQ is PMUSIM_LINE_NMI. */
core_factory arm_create;

#endif
