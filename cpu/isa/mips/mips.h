/* The MIPS 34Kf core: MIPS32 release 2, with the FPU and the DSP and MT extensions. See
 * docs/machines/mips34k.md. */
#ifndef CPU_ISA_MIPS_MIPS_H
#define CPU_ISA_MIPS_MIPS_H

#include "cpu/core/core.h"

/* For read_register. The general registers come first, and up to FIR this is GDB's order. */
enum mips_register {
    MIPS_STATUS = 32,
    MIPS_LO,
    MIPS_HI,
    MIPS_BADVADDR,
    MIPS_CAUSE,
    MIPS_PC,
    MIPS_F0,
    MIPS_FCSR = MIPS_F0 + 32,
    MIPS_FIR,
    MIPS_EPC,
    MIPS_ENTRYHI,
    MIPS_EBASE,
};

/* It takes no model. Of its lines, bit n from 2 to 6 is Cause.IPn, and this is the counters'. */
#define MIPS_LINE_COUNTERS (1U << 8)
core_factory mips_create;

#endif
