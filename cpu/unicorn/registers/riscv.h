/* A RISC-V hart's registers, which the core and the generated code share. They lie over Unicorn's
 * own state, of which only the places of the general registers and the PC matter.
 *
 * A 32-bit hart keeps its general registers sign-extended, and its PC and CSRs zero-extended. */
#ifndef CPU_UNICORN_REGISTERS_RISCV_H
#define CPU_UNICORN_REGISTERS_RISCV_H

#include "cpu/isa/riscv/encoding/csrs.h"

#include <unicorn/riscv.h> /* the numbers of its models */

/* The bits of `mode`, which is part of the key of a translation. */
enum {
    HART_64_BIT = 1 << 0,
    HART_FETCHES_AS_USER = 1 << 1,
    HART_ACCESSES_AS_USER = 1 << 2, /* through the second TLB, which also serves mstatus.MPRV */
    HART_HAS_FLOAT = 1 << 3,        /* mstatus.FS is not Off */
    HART_CANNOT_ROUND = 1 << 4,     /* frm holds a reserved value */
};

#define NO_RESERVATION UINT64_MAX

/* The upper half of a register that holds a single. */
#define NAN_BOX UINT64_C(0xffffffff00000000)

struct riscv_registers {
    uint64_t general[32];
    uint64_t floats[32];
    uint64_t pc;
    uint64_t reservation; /* the virtual address of the last lr */
    uint64_t csrs[SLOT_COUNT];
    uint64_t watched_status; /* quiet bits of mstatus whose changes the core waits for */
    uint32_t mode;
};

#endif
