/* The Blackfin core of the ADSP-BF537. docs/machines/bf537.md describes it.
 *
 * How it meets the board:
 * - RAM is the bus's banks. L1 code memory takes no loads or stores, and L1 data memory no fetches.
 * - System MMRs (0xffc00000 up), and any other address that is not RAM, go to the bus as
 *   PMUSIM_SPACE_MEMORY. A read that is not PMUSIM_ACCESS_OK is a hardware error: cause 0x02 among
 *   the system MMRs, and 0x03 elsewhere. Below the MMRs, a write is such an error too.
 * - Core MMRs (0xffe00000 up) are the core's own, except PFCTL, PFCNTR0 and PFCNTR1, which are
 *   PMUSIM_SPACE_REGISTER at their MMR addresses.
 * - Bit n of `lines` requests level n. Bit 5 is the PMU's pulse: the core latches it in ILAT, with
 *   hardware error cause 0x12, and acknowledges it. Bits 7 to 15 are the SIC's levels, which the
 *   core never acknowledges.
 * - OUTC, HLT, ABORT and the libgloss calls write to PMUSIM_SPACE_HOST.
 * - The core timer runs on the bus's `now`. Supervisor mode counts as PMUSIM_KERNEL.
 * - Both stack pointers start at the end of RAM bank 0. */
#ifndef CPU_ISA_BLACKFIN_BLACKFIN_H
#define CPU_ISA_BLACKFIN_BLACKFIN_H

#include "cpu/core/core.h"

/* The architecture's own numbering, eight to a group; also that of `read_register`. */
enum blackfin_register {
    BLACKFIN_R0 = 0,
    BLACKFIN_P0 = 8,
    BLACKFIN_SP = 14,
    BLACKFIN_FP,
    BLACKFIN_I0 = 16,
    BLACKFIN_M0 = 20,
    BLACKFIN_B0 = 24,
    BLACKFIN_L0 = 28,
    BLACKFIN_A0X = 32,
    BLACKFIN_A0W,
    BLACKFIN_A1X,
    BLACKFIN_A1W,
    BLACKFIN_ASTAT = 38,
    BLACKFIN_RETS,
    BLACKFIN_LC0 = 48,
    BLACKFIN_LT0,
    BLACKFIN_LB0,
    BLACKFIN_LC1,
    BLACKFIN_LT1,
    BLACKFIN_LB1,
    BLACKFIN_CYCLES,
    BLACKFIN_CYCLES2,
    BLACKFIN_USP,
    BLACKFIN_SEQSTAT,
    BLACKFIN_SYSCFG,
    BLACKFIN_RETI,
    BLACKFIN_RETX,
    BLACKFIN_RETN,
    BLACKFIN_RETE,
    BLACKFIN_EMUDAT,
    BLACKFIN_REGISTER_COUNT,
};

enum { BLACKFIN_LINE_PMU = 1U << 5 };

/* Takes no model. */
core_factory blackfin_create;

#endif
