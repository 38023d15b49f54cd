#include "cpu/isa/aarch64/system_registers.h"

#include "cpu/timing/timing.h"

_Static_assert((int)SYSTEM_WORD_END <= (int)WORD_COUNT, "the translator has room for them");

#define AT SYSTEM_REGISTER
#define ALL UINT64_MAX

enum { INLINE = READ_INLINE | WRITE_INLINE, MAPS = CONTROLS_MEMORY | REMAPS };

#define BREAKPOINT(n)                                           \
    [DBGBVR0_EL1 + (n)] = {AT(2, 0, 0, n, 4), 0, ~UINT64_C(3)}, \
                   [DBGBCR0_EL1 + (n)] = {AT(2, 0, 0, n, 5), 0, 0x00ffe1e7}
#define WATCHPOINT(n)                                           \
    [DBGWVR0_EL1 + (n)] = {AT(2, 0, 0, n, 6), 0, ~UINT64_C(3)}, \
                   [DBGWCR0_EL1 + (n)] = {AT(2, 0, 0, n, 7), 0, 0x1f1fffff}

const struct system_register system_registers[SYSTEM_WORD_END] = {
    [DAIF] = {AT(3, 3, 4, 2, 1), READ_INLINE, DAIF_BITS, DAIF_BITS},
    [SP_EL0] = {AT(3, 0, 4, 1, 0), INLINE, ALL},
    [SP_EL1] = {AT(3, 4, 4, 1, 0), 0, ALL},
    [ELR_EL1] = {AT(3, 0, 4, 0, 1), INLINE, ALL},
    [ELR_EL2] = {AT(3, 4, 4, 0, 1), 0, ALL},
    [SPSR_EL1] = {AT(3, 0, 4, 0, 0), INLINE, ALL},
    [SPSR_EL2] = {AT(3, 4, 4, 0, 0), 0, ALL},
    [ESR_EL1] = {AT(3, 0, 5, 2, 0), READ_INLINE | CONTROLS_MEMORY, UINT32_MAX},
    [ESR_EL2] = {AT(3, 4, 5, 2, 0), 0, UINT32_MAX},
    [FAR_EL1] = {AT(3, 0, 6, 0, 0), INLINE | CONTROLS_MEMORY, ALL},
    [FAR_EL2] = {AT(3, 4, 6, 0, 0), 0, ALL},
    [VBAR_EL1] = {AT(3, 0, 12, 0, 0), INLINE, ALL},
    [VBAR_EL2] = {AT(3, 4, 12, 0, 0), 0, ALL},
    [SCTLR_EL1] = {AT(3, 0, 1, 0, 0), READ_INLINE | CONTROLS_MEMORY, UINT32_MAX, 0x30d00800},
    [SCTLR_EL2] = {AT(3, 4, 1, 0, 0), 0, UINT32_MAX, 0x30c50830},
    [TCR_EL1] = {AT(3, 0, 2, 0, 2), READ_INLINE | MAPS, ALL},
    [TCR_EL2] = {AT(3, 4, 2, 0, 2), REMAPS, UINT32_MAX},
    [TTBR0_EL1] = {AT(3, 0, 2, 0, 0), READ_INLINE | CONTROLS_MEMORY, ALL},
    [TTBR0_EL2] = {AT(3, 4, 2, 0, 0), 0, ALL},
    [TTBR1_EL1] = {AT(3, 0, 2, 0, 1), READ_INLINE | CONTROLS_MEMORY, ALL},
    [MAIR_EL1] = {AT(3, 0, 10, 2, 0), CONTROLS_MEMORY, ALL},
    [MAIR_EL2] = {AT(3, 4, 10, 2, 0), 0, ALL},
    [TPIDR_EL0] = {AT(3, 3, 13, 0, 2), INLINE | USER_READS | USER_WRITES, ALL},
    [TPIDRRO_EL0] = {AT(3, 3, 13, 0, 3), INLINE | USER_READS, ALL},
    [TPIDR_EL1] = {AT(3, 0, 13, 0, 4), INLINE, ALL},
    [TPIDR_EL2] = {AT(3, 4, 13, 0, 2), 0, ALL},
    [CURRENT_EL] = {AT(3, 0, 4, 2, 2), READ_INLINE, 0},
    [CTR_EL0] = {AT(3, 3, 0, 0, 1), READ_INLINE, 0, 0x8444c004},
    [DCZID_EL0] = {AT(3, 3, 0, 0, 7), READ_INLINE | USER_READS, 0},
    [CONTEXTIDR_EL1] = {AT(3, 0, 13, 0, 1), INLINE | CONTROLS_MEMORY, ALL},
    [CPACR_EL1] = {AT(3, 0, 1, 0, 2), 0, 0x00300000},
    [PAR_EL1] = {AT(3, 0, 7, 4, 0), INLINE, ALL},
    [CSSELR_EL1] = {AT(3, 2, 0, 0, 0), 0, 0xf},
    [CNTFRQ_EL0] = {AT(3, 3, 14, 0, 0), READ_INLINE, UINT32_MAX, GENERIC_TIMER_HZ},
    [CNTKCTL_EL1] = {AT(3, 0, 14, 1, 0), 0, 0x3ff},
    [CNTHCTL_EL2] = {AT(3, 4, 14, 1, 0), 0, 0xff, 3},
    [HCR_EL2] = {AT(3, 4, 1, 1, 0), 0, 0x37fffffff, UINT64_C(1) << 31},
    [CPTR_EL2] = {AT(3, 4, 1, 1, 2), 0, 0x80000400, 0x33ff},
    [HSTR_EL2] = {AT(3, 4, 1, 1, 3), 0, 0xbfef},
    [HPFAR_EL2] = {AT(3, 4, 6, 0, 4), 0, ALL},
    [VTTBR_EL2] = {AT(3, 4, 2, 1, 0), REMAPS, ALL},
    [VTCR_EL2] = {AT(3, 4, 2, 1, 2), REMAPS, UINT32_MAX},
    [VPIDR_EL2] = {AT(3, 4, 0, 0, 0), 0, UINT32_MAX},
    [VMPIDR_EL2] = {AT(3, 4, 0, 0, 5), 0, ALL},
    [MDSCR_EL1] = {AT(2, 0, 0, 2, 2), READ_INLINE, 0xf001},
    [OSLSR_EL1] = {AT(2, 0, 1, 1, 4), 0, 0, 0xa},
    [OSDLR_EL1] = {AT(2, 0, 1, 3, 4), 0, 1},
    [MDCCINT_EL1] = {AT(2, 0, 0, 2, 0), 0, 0x60000000},
    BREAKPOINT(0),
    BREAKPOINT(1),
    BREAKPOINT(2),
    BREAKPOINT(3),
    BREAKPOINT(4),
    BREAKPOINT(5),
    WATCHPOINT(0),
    WATCHPOINT(1),
    WATCHPOINT(2),
    WATCHPOINT(3),
};

enum system_word system_word_at(uint32_t address)
{
    enum system_word number = 0;
    while (number < SYSTEM_WORD_END && system_registers[number].address != address) {
        number++;
    }
    return number;
}

enum { INSTRUCTIONS = TIMING_INSTRUCTION_CACHE, DATA = TIMING_DATA_CACHE | TIMING_SECOND_LEVEL };

static const struct system_operation operations[] = {
    {AT(1, 3, 7, 4, 1), 0, OPERATION_ZERO, 0, HCR_TDZ},                      /* dc zva */
    {AT(1, 0, 7, 1, 0), 0x40, OPERATION_WHOLE_CACHE, INSTRUCTIONS, HCR_TPU}, /* ic iallu */
    {AT(1, 3, 7, 5, 1), 0, OPERATION_BY_ADDRESS, INSTRUCTIONS, HCR_TPU},     /* ic ivau */
    {AT(1, 0, 7, 6, 1), 0, OPERATION_BY_ADDRESS, DATA, HCR_TPC},             /* dc ivac */
    {AT(1, 3, 7, 14, 1), 0, OPERATION_BY_ADDRESS, DATA, HCR_TPC},            /* dc civac */
    {AT(1, 3, 7, 10, 1), 0, OPERATION_BY_ADDRESS, 0, HCR_TPC},               /* dc cvac */
    {AT(1, 3, 7, 11, 1), 0, OPERATION_BY_ADDRESS, 0, HCR_TPU},               /* dc cvau */
    {AT(1, 3, 7, 12, 1), 0, OPERATION_BY_ADDRESS, 0, HCR_TPC},               /* dc cvap */
    {AT(1, 0, 7, 6, 2), 0x80, OPERATION_WHOLE_CACHE, DATA, HCR_TSW},         /* dc isw, cisw */
    {AT(1, 0, 7, 10, 2), 0, OPERATION_WHOLE_CACHE, 0, HCR_TSW},              /* dc csw */
    {AT(1, 0, 7, 8, 0), 3, OPERATION_TRANSLATE, 0, 0},                       /* at s1e1r... */
    {AT(1, 4, 7, 8, 0), 1, OPERATION_TRANSLATE, 0, 0},                       /* at s1e2r... */
    {AT(1, 4, 7, 8, 4), 3, OPERATION_TRANSLATE, 0, 0},                       /* at s12e1r... */
    {AT(1, 0, 8, 3, 0), 0x43, OPERATION_TLB, 0, HCR_TTLB},                   /* tlbi vmalle1... */
    {AT(1, 0, 8, 3, 5), 0x42, OPERATION_TLB, 0, HCR_TTLB},                   /* tlbi vale1... */
    {AT(1, 4, 8, 3, 0), 0x45, OPERATION_TLB, 0, 0},                          /* tlbi alle2... */
    {AT(1, 4, 8, 3, 6), 0x40, OPERATION_TLB, 0, 0},                          /* tlbi vmalls12e1 */
    {AT(1, 4, 8, 0, 1), 0x44, OPERATION_TLB, 0, 0},                          /* tlbi ipas2e1... */
};

const struct system_operation *system_operation_at(uint32_t address)
{
    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        if ((address & ~operations[i].variants) == operations[i].address) {
            return &operations[i];
        }
    }
    return NULL;
}
