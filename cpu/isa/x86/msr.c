/* The MSRs that belong to the core. The bus has the PMU's and the local APIC's. */
#include "cpu/isa/x86/cpu.h"

#define MSR_TSC 0x10U
#define MSR_FIRST_VARIABLE_MTRR 0x200U
#define MSR_FIRST_FIXED_MTRR 0x250U
#define MSR_PAT 0x277U
#define MSR_MTRR_DEF_TYPE 0x2ffU
#define MSR_DS_AREA 0x600U
#define MSR_TSC_DEADLINE 0x6e0U
#define MSR_XSS 0xda0U
#define MSR_EFER 0xc0000080U
#define MSR_CSTAR 0xc0000083U
#define MSR_FS_BASE 0xc0000100U
#define MSR_GS_BASE 0xc0000101U
#define MSR_KERNEL_GS_BASE 0xc0000102U
#define MSR_TSC_AUX 0xc0000103U

/* Nothing here speculates, so the chip is free of each flaw that has a bit to say so. */
#define IMMUNITIES 0x400000000d10e179ULL

/* MSRs that start-up code expects to find, and that have no effect here. */
static const struct plain_range {
    uint32_t first;
    uint32_t count;
    bool constant;
    uint64_t reset_value;
    const struct x86_chip *chip; /* the only one that has them, or NULL */
} plain_ranges[] = {
    {0x000, 2, true, 0, NULL},                     /* P5_MC_ADDR, P5_MC_TYPE */
    {0x017, 1, true, 0, NULL},                     /* PLATFORM_ID */
    {0x02a, 1, false, 0, NULL},                    /* EBL_CR_POWERON */
    {0x033, 1, false, 0, &x86_ice_lake},           /* TEST_CTRL */
    {0x034, 1, true, 0, &x86_ice_lake},            /* SMI_COUNT */
    {0x079, 1, true, 0, NULL},                     /* BIOS_UPDT_TRIG */
    {0x08b, 1, true, 0, NULL},                     /* BIOS_SIGN_ID */
    {0x0ce, 1, true, 0xa00, &x86_ice_lake},        /* PLATFORM_INFO: 10 times 100 MHz */
    {0x0fe, 1, true, 0x508, NULL},                 /* MTRRCAP */
    {0x10a, 1, true, IMMUNITIES, &x86_ice_lake},   /* ARCH_CAPABILITIES */
    {0x179, 1, true, 0, NULL},                     /* MCG_CAP: no banks */
    {0x17a, 1, false, 0, NULL},                    /* MCG_STATUS */
    {0x200, 16, false, 0, NULL},                   /* variable MTRRs */
    {0x250, 1, false, 0, NULL},                    /* fixed MTRRs */
    {0x258, 2, false, 0, NULL},                    /* fixed MTRRs */
    {0x268, 8, false, 0, NULL},                    /* fixed MTRRs */
    {0x277, 1, false, 0x0007040600070406, NULL},   /* PAT */
    {0x2ff, 1, false, 0x806, NULL},                /* MTRR_DEF_TYPE: enabled, write-back */
    {0xc0010010, 1, false, 0, &x86_zen_4},         /* SYS_CFG */
    {0xc0010015, 1, false, 0x1000000, &x86_zen_4}, /* HWCR: the TSC counts at the rate of P0 */
    {0xc001001f, 1, false, 0, &x86_zen_4},         /* NB_CFG */
    {0xc0010058, 1, false, 0, &x86_zen_4},         /* MMIO_CFG_BASE */
    {0xc0011020, 1, false, 0, &x86_zen_4},         /* LS_CFG */
    {0xc0011029, 1, false, 0x2, &x86_zen_4},       /* DE_CFG: lfence serializes */
    {0xc001102e, 1, false, 0, &x86_zen_4},         /* BP_CFG */
};

enum { PLAIN_RANGE_COUNT = sizeof plain_ranges / sizeof plain_ranges[0] };

void x86_reset_msrs(struct x86_cpu *cpu)
{
    uint64_t *slot = cpu->state.plain_msrs;
    for (size_t i = 0; i < PLAIN_RANGE_COUNT; i++) {
        for (uint32_t j = 0; j < plain_ranges[i].count; j++) {
            *slot++ = plain_ranges[i].reset_value;
        }
    }
}

/* Where an MSR's value is kept, if it is one of the core's. */
static uint64_t *find_slot(struct x86_cpu *cpu, uint32_t number, bool *constant)
{
    *constant = false;
    if (cpu->chip->has_long_mode && number == MSR_EFER) {
        return &cpu->regs->efer;
    }
    if (cpu->chip->has_long_mode && (number == MSR_FS_BASE || number == MSR_GS_BASE)) {
        return &cpu->regs->segments[number == MSR_FS_BASE ? FS : GS].base;
    }
    struct x86_call_registers *calls = cpu->calls;
    uint64_t *const sysenter[] = {&calls->sysenter_cs, &calls->sysenter_esp, &calls->sysenter_eip};
    uint64_t *const syscall[] = {&calls->star, &calls->lstar, &calls->cstar, &calls->fmask};
    if (number >= MSR_SYSENTER_CS && number <= MSR_SYSENTER_EIP) {
        return sysenter[number - MSR_SYSENTER_CS];
    }
    if (cpu->chip->has_long_mode && number >= MSR_STAR && number <= MSR_FMASK) {
        return syscall[number - MSR_STAR];
    }
    if (cpu->chip->has_long_mode && number == MSR_KERNEL_GS_BASE) {
        return &calls->kernel_gs_base;
    }
    if (number == MSR_XSS && x86_has(cpu->chip, FEATURE_XSAVES)) {
        return &cpu->state.xss;
    }
    if (number == MSR_TSC_AUX && x86_has(cpu->chip, FEATURE_RDTSCP)) {
        return &cpu->state.tsc_aux;
    }
    uint64_t *slot = cpu->state.plain_msrs;
    for (size_t i = 0; i < PLAIN_RANGE_COUNT && plain_ranges[i].first <= number; i++) {
        const struct plain_range *range = &plain_ranges[i];
        if (number - range->first < range->count &&
            (range->chip == NULL || range->chip == cpu->chip)) {
            *constant = range->constant;
            return slot + (number - range->first);
        }
        slot += range->count;
    }
    return NULL;
}

uint64_t x86_tsc(const struct x86_cpu *cpu)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    return bus->now(bus->context) + cpu->state.tsc_offset;
}

/* The virtual time at which the TSC has reached a value. It is never 0, which disarms a deadline.
 */
static uint64_t time_of_tsc(const struct x86_cpu *cpu, uint64_t tsc)
{
    uint64_t time = tsc - cpu->state.tsc_offset;
    uint64_t now = x86_tsc(cpu) - cpu->state.tsc_offset;
    return tsc <= x86_tsc(cpu) ? 1 : time > now ? time : UINT64_MAX;
}

bool x86_read_msr(struct x86_cpu *cpu, uint32_t number, uint64_t *value)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    bool constant = false;
    const uint64_t *slot = find_slot(cpu, number, &constant);
    if (slot != NULL) {
        *value = *slot;
    } else if (number == MSR_TSC) {
        *value = x86_tsc(cpu);
    } else if (bus->read(bus->context, PMUSIM_SPACE_REGISTER, number, 8, value) !=
               PMUSIM_ACCESS_OK) {
        return false;
    } else if (number == MSR_TSC_DEADLINE && *value != 0) {
        *value += cpu->state.tsc_offset;
    }
    return true;
}

static bool accepts_efer(const struct x86_registers *regs, uint64_t value)
{
    bool changes_mode = ((value ^ regs->efer) & EFER_LME) != 0;
    return (value & ~(EFER_SCE | EFER_LME | EFER_LMA | EFER_NXE)) == 0 &&
           !(changes_mode && (regs->cr[0] & CR0_PG) != 0);
}

/* Whether each of the low `count` bytes is a member of the set `types`. */
static bool are_memory_types(uint64_t value, uint32_t count, uint32_t types)
{
    for (; count != 0; count--, value >>= 8) {
        if ((uint8_t)value > 7 || ((types >> (uint8_t)value) & 1) == 0) {
            return false;
        }
    }
    return true;
}

/* By the reserved bits and values of the MSR, if it exists. */
static bool accepts(const struct x86_cpu *cpu, uint32_t number, uint64_t value)
{
    enum { MTRR_TYPES = 0x73, PAT_TYPES = 0xf3 };
    switch (number) {
    case MSR_XSS:
        return value == 0;
    case MSR_EFER:
        return accepts_efer(cpu->regs, value);
    case MSR_SYSENTER_ESP:
    case MSR_SYSENTER_EIP:
    case MSR_DS_AREA:
    case MSR_LSTAR:
    case MSR_CSTAR:
    case MSR_FS_BASE:
    case MSR_GS_BASE:
    case MSR_KERNEL_GS_BASE:
        return !cpu->chip->has_long_mode || x86_is_canonical(value);
    case MSR_TSC_AUX:
        return value <= UINT32_MAX;
    case MSR_PAT:
        return are_memory_types(value, 8, PAT_TYPES);
    case MSR_MTRR_DEF_TYPE:
        return (value & ~0xcffULL) == 0 && are_memory_types(value, 1, MTRR_TYPES);
    default:
        break;
    }
    if (number >= MSR_FIRST_VARIABLE_MTRR && number < MSR_FIRST_FIXED_MTRR) {
        bool is_mask = number % 2 != 0;
        return (value & (~X86_PHYSICAL_MASK | (is_mask ? 0x7ff : 0xf00))) == 0 &&
               are_memory_types(value, 1, MTRR_TYPES);
    }
    return number < MSR_FIRST_FIXED_MTRR || number > MSR_PAT ||
           are_memory_types(value, 8, MTRR_TYPES);
}

bool x86_probe_msr(struct x86_cpu *cpu, uint32_t number, uint64_t value)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    bool constant = false;
    bool is_own = find_slot(cpu, number, &constant) != NULL;
    if (x86_cpl(cpu) != 0 || ((is_own || number == MSR_DS_AREA) && !accepts(cpu, number, value))) {
        if (bus->refuse != NULL) {
            bus->refuse(bus->context, number, value,
                        x86_cpl(cpu) != 0 ? "only ring 0 may write an MSR"
                                          : "it refuses that value");
        }
        return false;
    }
    return is_own || number == MSR_TSC ||
           bus->probe(bus->context, number, value) == PMUSIM_ACCESS_OK;
}

void x86_write_msr(struct x86_cpu *cpu, uint32_t number, uint64_t value)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    bool constant = false;
    uint64_t *slot = find_slot(cpu, number, &constant);
    if (slot != NULL && number == MSR_EFER) {
        *slot = (value & ~EFER_LMA) | (*slot & EFER_LMA);
    } else if (slot != NULL) {
        *slot = constant ? *slot : number == MSR_SYSENTER_CS ? (uint16_t)value : value;
    } else if (number == MSR_TSC) {
        cpu->state.tsc_offset = value - bus->now(bus->context);
    } else if (number == MSR_TSC_DEADLINE && value != 0) {
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, number, 8, time_of_tsc(cpu, value));
    } else {
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, number, 8, value);
    }
}
