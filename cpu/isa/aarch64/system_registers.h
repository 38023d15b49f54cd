/* The system registers that the core keeps, and the system operations, as tables. The counters'
 * registers are the PMU's, and those of the timers and the GIC are the board's. */
#ifndef CPU_ISA_AARCH64_SYSTEM_REGISTERS_H
#define CPU_ISA_AARCH64_SYSTEM_REGISTERS_H

#include "common/aarch64_registers.h"
#include "cpu/unicorn/registers/aarch64.h"

#include <stdbool.h>

enum { BREAKPOINTS = 6, WATCHPOINTS = 4 };

/* A register's place among the words. One for EL2 follows its like for EL1. */
enum system_word {
    DAIF = WORD_DAIF,
    SP_EL0 = WORD_FIRST_SYSTEM, /* the one in use is stale */
    SP_EL1,
    SP_EL2,
    ELR_EL1,
    ELR_EL2,
    SPSR_EL1,
    SPSR_EL2,
    ESR_EL1,
    ESR_EL2,
    FAR_EL1,
    FAR_EL2,
    VBAR_EL1,
    VBAR_EL2,
    SCTLR_EL1,
    SCTLR_EL2,
    TCR_EL1,
    TCR_EL2,
    TTBR0_EL1,
    TTBR0_EL2,
    TTBR1_EL1,
    MAIR_EL1,
    MAIR_EL2,
    TPIDR_EL0,
    TPIDRRO_EL0,
    TPIDR_EL1,
    TPIDR_EL2,
    CURRENT_EL,
    CTR_EL0,
    DCZID_EL0,
    CONTEXTIDR_EL1,
    CPACR_EL1,
    PAR_EL1,
    CSSELR_EL1,
    CNTFRQ_EL0,
    CNTKCTL_EL1,
    CNTHCTL_EL2,
    HCR_EL2,
    CPTR_EL2,
    HSTR_EL2,
    HPFAR_EL2,
    VTTBR_EL2,
    VTCR_EL2,
    VPIDR_EL2,
    VMPIDR_EL2,
    MDSCR_EL1,
    OSLSR_EL1,
    OSDLR_EL1,
    MDCCINT_EL1,
    DBGBVR0_EL1,
    DBGBCR0_EL1 = DBGBVR0_EL1 + BREAKPOINTS,
    DBGWVR0_EL1 = DBGBCR0_EL1 + BREAKPOINTS,
    DBGWCR0_EL1 = DBGWVR0_EL1 + WATCHPOINTS,
    SYSTEM_WORD_END = DBGWCR0_EL1 + WATCHPOINTS,
};

enum {
    USER_READS = 1 << 0,
    USER_WRITES = 1 << 1,
    READ_INLINE = 1 << 2, /* generated code may do it, since it has no other effect */
    WRITE_INLINE = 1 << 3,
    CONTROLS_MEMORY = 1 << 4, /* HCR_EL2.TVM and TRVM trap it */
    REMAPS = 1 << 5,          /* a walk depends on it, and the address space does not include it */
};

struct system_register {
    uint32_t address; /* 0 if no instruction reaches it */
    uint32_t rules;
    uint64_t writable; /* with none, a write is undefined */
    uint64_t reset;
};

extern const struct system_register system_registers[SYSTEM_WORD_END];

/* SYSTEM_WORD_END if the core keeps no such register. */
enum system_word system_word_at(uint32_t address);

enum {
    ADDRESS_NZCV = SYSTEM_REGISTER(3, 3, 4, 2, 0),
    ADDRESS_FPCR = SYSTEM_REGISTER(3, 3, 4, 4, 0),
    ADDRESS_FPSR = SYSTEM_REGISTER(3, 3, 4, 4, 1),
};

/* The lowest exception level that may use a register or an operation, which its op1 gives. */
static inline uint32_t least_level(uint32_t address)
{
    static const uint8_t levels[] = {1, 1, 1, 0, 2, 3, 3, 3};
    return levels[address >> 12 & 7];
}

static inline bool is_timer_register(uint32_t address)
{
    return (address & 0xf0f80) == SYSTEM_REGISTER(3, 0, 14, 0, 0);
}

static inline bool is_gic_register(uint32_t address)
{
    return (address & 0xf0f80) == SYSTEM_REGISTER(3, 0, 12, 8, 0) ||
           address == SYSTEM_REGISTER(3, 0, 4, 6, 0);
}

enum {
    HCR_VM = 1 << 0,
    HCR_FMO = 1 << 3,
    HCR_IMO = 1 << 4,
    HCR_AMO = 1 << 5,
    HCR_VF = 1 << 6,
    HCR_VI = 1 << 7,
    HCR_VSE = 1 << 8,
    HCR_DC = 1 << 12,
    HCR_TWI = 1 << 13,
    HCR_TID1 = 1 << 16,
    HCR_TID2 = 1 << 17,
    HCR_TID3 = 1 << 18,
    HCR_TSC = 1 << 19,
    HCR_TIDCP = 1 << 20,
    HCR_TACR = 1 << 21,
    HCR_TSW = 1 << 22,
    HCR_TPC = 1 << 23,
    HCR_TPU = 1 << 24,
    HCR_TTLB = 1 << 25,
    HCR_TVM = 1 << 26,
    HCR_TGE = 1 << 27,
    HCR_TDZ = 1 << 28,
    HCR_HCD = 1 << 29,
    HCR_TRVM = 1 << 30,
};

enum operation_kind {
    OPERATION_BY_ADDRESS,
    OPERATION_WHOLE_CACHE, /* or one set and way of it, as in a loop over them all */
    OPERATION_ZERO,
    OPERATION_TRANSLATE,
    OPERATION_TLB,
};

struct system_operation {
    uint32_t address;
    uint32_t variants; /* the bits of the address that may have any value */
    enum operation_kind kind;
    uint32_t caches; /* those of the timing model that it invalidates */
    uint32_t trap;   /* its bit in HCR_EL2 */
};

/* NULL if there is none. */
const struct system_operation *system_operation_at(uint32_t address);

#endif
