#include "cpu/isa/riscv/encoding/csrs.h"

#include <stddef.h>

#define ALL UINT64_MAX
#define SSTATUS_VIEW UINT64_C(0x80000003800c6122)
#define SSTATUS_BITS (STATUS_SIE | STATUS_SPIE | STATUS_SPP | STATUS_FS | STATUS_SUM | STATUS_MXR)
#define MSTATUS_BITS                                                                               \
    (SSTATUS_BITS | STATUS_MIE | STATUS_MPIE | STATUS_MPP | STATUS_MPRV | STATUS_TVM | STATUS_TW | \
     STATUS_TSR)
#define STATUS_QUIET (STATUS_SIE | STATUS_SPIE | STATUS_SPP | STATUS_MIE | STATUS_MPIE)

enum {
    ALL_INTERRUPTS = 0x2aaa,
    SUPERVISOR_INTERRUPTS = 0x2222,
    DELEGABLE_EXCEPTIONS = 0xb3ff,
    ENVCFG_FIOM = 1,
};

/* clang-format off */
#define PLAIN(name, number, slot, bits) {name, number, SLOT_##slot, 0, false, ALL, bits, ALL}
#define WATCHED(name, number, slot, bits) {name, number, SLOT_##slot, 0, false, ALL, bits, 0}
#define SPECIAL(name, number, slot, bits) {name, number, SLOT_##slot, 0, true, ALL, bits, 0}
/* clang-format on */

/* The busiest come first. */
static const struct riscv_csr csrs[] = {
    {"sstatus", 0x100, SLOT_STATUS, 0, false, SSTATUS_VIEW, SSTATUS_BITS, STATUS_QUIET},
    {"mstatus", 0x300, SLOT_STATUS, 0, false, ALL, MSTATUS_BITS, STATUS_QUIET},
    SPECIAL("sie", 0x104, IE, SUPERVISOR_INTERRUPTS),
    SPECIAL("sip", 0x144, IP, 1 << INTERRUPT_SSI | 1 << INTERRUPT_LCOFI),
    SPECIAL("satp", 0x180, SATP, ALL),
    PLAIN("stvec", 0x105, STVEC, ~UINT64_C(2)),
    PLAIN("sscratch", 0x140, SSCRATCH, ALL),
    PLAIN("sepc", 0x141, SEPC, ~UINT64_C(1)),
    PLAIN("scause", 0x142, SCAUSE, ALL),
    PLAIN("stval", 0x143, STVAL, ALL),
    PLAIN("scounteren", 0x106, SCOUNTEREN, UINT32_MAX),
    PLAIN("senvcfg", 0x10a, SENVCFG, ENVCFG_FIOM),

    {"fflags", 0x001, SLOT_FCSR, 0, false, FCSR_FLAGS, FCSR_FLAGS, FCSR_FLAGS},
    {"frm", 0x002, SLOT_FCSR, FCSR_ROUNDING_SHIFT, false, 0xe0, 0xe0, 0},
    {"fcsr", 0x003, SLOT_FCSR, 0, false, 0xff, 0xff, FCSR_FLAGS},

    WATCHED("mie", 0x304, IE, ALL_INTERRUPTS),
    SPECIAL("mip", 0x344, IP, SUPERVISOR_INTERRUPTS),
    WATCHED("mideleg", 0x303, MIDELEG, SUPERVISOR_INTERRUPTS),
    WATCHED("menvcfg", 0x30a, MENVCFG, ENVCFG_STCE | ENVCFG_FIOM),
    PLAIN("medeleg", 0x302, MEDELEG, DELEGABLE_EXCEPTIONS),
    PLAIN("mtvec", 0x305, MTVEC, ~UINT64_C(2)),
    PLAIN("mcounteren", 0x306, MCOUNTEREN, UINT32_MAX),
    PLAIN("mscratch", 0x340, MSCRATCH, ALL),
    PLAIN("mepc", 0x341, MEPC, ~UINT64_C(1)),
    PLAIN("mcause", 0x342, MCAUSE, ALL),
    PLAIN("mtval", 0x343, MTVAL, ALL),
    PLAIN("misa", 0x301, ISA, 0),
    PLAIN("mhartid", 0xf14, HARTID, 0),
    PLAIN("mvendorid", 0xf11, ZERO, 0),
    PLAIN("marchid", 0xf12, ZERO, 0),
    PLAIN("mimpid", 0xf13, ZERO, 0),
    PLAIN("mconfigptr", 0xf15, ZERO, 0),

    /* A type of 0 in tdata1 says that there are no triggers. */
    PLAIN("tselect", 0x7a0, ZERO, 0),
    PLAIN("tdata1", 0x7a1, ZERO, 0),
    PLAIN("tdata2", 0x7a2, ZERO, 0),
};

static const struct riscv_csr high_halves[] = {
    PLAIN("mstatush", 0x310, ZERO, 0),
    {"menvcfgh", 0x31a, SLOT_MENVCFG, 32, true, ALL, ENVCFG_STCE, 0},
};

static const struct riscv_csr *search(const struct riscv_csr *rows, size_t count, uint32_t number)
{
    for (size_t i = 0; i < count; i++) {
        if (rows[i].number == number) {
            return &rows[i];
        }
    }
    return NULL;
}

const struct riscv_csr *riscv_find_csr(uint32_t number, bool is_64_bit)
{
    const struct riscv_csr *csr = search(csrs, sizeof csrs / sizeof csrs[0], number);
    return csr != NULL || is_64_bit
               ? csr
               : search(high_halves, sizeof high_halves / sizeof high_halves[0], number);
}
