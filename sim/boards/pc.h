/* The PC board of every x86 machine. docs/machines/pc-board.md describes it. */
#ifndef SIM_BOARDS_PC_H
#define SIM_BOARDS_PC_H

#include "sim/boards/board.h"

struct pc_config {
    bool pmi_masks_lvtpc; /* every chip after the Pentium III */
    bool xapic;           /* NetBurst and later: APIC version 0x14, with a thermal LVT entry */
    bool x2apic;          /* and the TSC deadline timer */
    bool extended_lvts;   /* AMD's */
};

extern const struct board_model pc_board;

#endif
