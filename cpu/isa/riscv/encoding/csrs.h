/* The control and status registers that are views on a word of the hart's state. The counters are
 * the PMU's, the timer is the board's, and pmp.c in the core has physical memory protection. */
#ifndef CPU_ISA_RISCV_ENCODING_CSRS_H
#define CPU_ISA_RISCV_ENCODING_CSRS_H

#include <stdbool.h>
#include <stdint.h>

enum riscv_slot {
    SLOT_ZERO,
    SLOT_FCSR,
    SLOT_STATUS,
    SLOT_IE,
    SLOT_IP, /* the bits that software sets */
    SLOT_ISA,
    SLOT_HARTID,
    SLOT_MEDELEG,
    SLOT_MIDELEG,
    SLOT_SATP,
    SLOT_MCOUNTEREN,
    SLOT_SCOUNTEREN,
    SLOT_MENVCFG,
    SLOT_SENVCFG,
    SLOT_MTVEC,
    SLOT_MSCRATCH,
    SLOT_MEPC,
    SLOT_MCAUSE,
    SLOT_MTVAL,
    SLOT_STVEC,
    SLOT_SSCRATCH,
    SLOT_SEPC,
    SLOT_SCAUSE,
    SLOT_STVAL,
    SLOT_COUNT,
};

enum {
    STATUS_SIE = 1 << 1,
    STATUS_MIE = 1 << 3,
    STATUS_SPIE = 1 << 5,
    STATUS_MPIE = 1 << 7,
    STATUS_SPP = 1 << 8,
    STATUS_MPP_SHIFT = 11,
    STATUS_MPP = 3 << STATUS_MPP_SHIFT,
    STATUS_FS = 3 << 13,
    STATUS_MPRV = 1 << 17,
    STATUS_SUM = 1 << 18,
    STATUS_MXR = 1 << 19,
    STATUS_TVM = 1 << 20,
    STATUS_TW = 1 << 21,
    STATUS_TSR = 1 << 22,

    FCSR_FLAGS = 0x1f,
    FCSR_ROUNDING_SHIFT = 5,
};

/* An interrupt's number is its bit in mip and mie, and its code in mcause. */
enum riscv_interrupt {
    INTERRUPT_SSI = 1,
    INTERRUPT_MSI = 3,
    INTERRUPT_STI = 5,
    INTERRUPT_MTI = 7,
    INTERRUPT_SEI = 9,
    INTERRUPT_MEI = 11,
    INTERRUPT_LCOFI = 13,
};

#define ENVCFG_STCE (UINT64_C(1) << 63)

struct riscv_csr {
    const char *name;
    uint16_t number;
    uint8_t slot;
    uint8_t shift;   /* of its bit 0 in the slot */
    bool needs_core; /* what it shows, or who may use it, depends on other registers */

    /* Bits of the slot. The core need not know when the quiet ones change. */
    uint64_t readable;
    uint64_t writable;
    uint64_t quiet;
};

/* NULL if it is not one of these. */
const struct riscv_csr *riscv_find_csr(uint32_t number, bool is_64_bit);

/* The SD bit of mstatus, or the interrupt bit of mcause. */
static inline uint64_t riscv_top_bit(bool is_64_bit)
{
    return UINT64_C(1) << (is_64_bit ? 63 : 31);
}

#endif
