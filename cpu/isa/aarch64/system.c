/* mrs and msr: who may use a system register, and what a move does. */
#include "cpu/isa/aarch64/cpu.h"
#include "cpu/timing/config.h"

#define AT SYSTEM_REGISTER

enum {
    MIDR_EL1 = AT(3, 0, 0, 0, 0),
    MPIDR_EL1 = AT(3, 0, 0, 0, 5),
    REVIDR_EL1 = AT(3, 0, 0, 0, 6),
    FIRST_ID = AT(3, 0, 0, 1, 0),
    LAST_ID = AT(3, 0, 0, 7, 7),
    CCSIDR_EL1 = AT(3, 1, 0, 0, 0),
    CLIDR_EL1 = AT(3, 1, 0, 0, 1),
    AIDR_EL1 = AT(3, 1, 0, 0, 7),
    ACTLR_EL1 = AT(3, 0, 1, 0, 1),
    SPSEL = AT(3, 0, 4, 2, 0),
    PAN = AT(3, 0, 4, 2, 3),
    UAO = AT(3, 0, 4, 2, 4),
    OSLAR_EL1 = AT(2, 0, 1, 0, 4),
    PMCR_EL0 = AT(3, 3, 9, 12, 0),
    PMSWINC_EL0 = AT(3, 3, 9, 12, 4),
    PMSELR_EL0 = AT(3, 3, 9, 12, 5),
    PMCCNTR_EL0 = AT(3, 3, 9, 13, 0),
    PMXEVCNTR_EL0 = AT(3, 3, 9, 13, 2),
    PMEVCNTR0_EL0 = AT(3, 3, 14, 8, 0),
    CNTPCT_EL0 = AT(3, 3, 14, 0, 1),
    CNTVCT_EL0 = AT(3, 3, 14, 0, 2),
    CNTP_TVAL_EL0 = AT(3, 3, 14, 2, 0),
    CNTV_TVAL_EL0 = AT(3, 3, 14, 3, 0),
};

static uint64_t own_mpidr(const struct aarch64_cpu *cpu)
{
    return UINT32_C(1) << 31 | AFFINITY_OF(cpu->risc.engine.core.cpu);
}

void aarch64_reset_system_registers(struct aarch64_cpu *cpu)
{
    for (size_t i = 0; i < SYSTEM_WORD_END; i++) {
        cpu->words[i] = system_registers[i].reset;
    }
    cpu->words[VPIDR_EL2] = cpu->chip->midr;
    cpu->words[VMPIDR_EL2] = own_mpidr(cpu);
}

/* Permission. These return the level that a move traps to, or 0. */

static bool is_pmu_register(uint32_t address)
{
    return (address & 0xfcfc0) == AT(3, 0, 9, 12, 0) || (address & 0xfff80) == PMEVCNTR0_EL0;
}

static uint32_t pmu_trap(const struct aarch64_cpu *cpu, uint32_t address, bool reads)
{
    enum { EN = 1 << 0, SW = 1 << 1, CR = 1 << 2, ER = 1 << 3 };
    bool is_count = address == PMXEVCNTR_EL0 || (address & 0xfffc0) == PMEVCNTR0_EL0;
    uint32_t enables = EN | (address == PMSWINC_EL0 ? SW : 0) |
                       (address == PMCCNTR_EL0 && reads ? CR : 0) |
                       ((is_count && reads) || address == PMSELR_EL0 ? ER : 0);
    if (aarch64_level(cpu) == 0 && address != ADDRESS_PMUSERENR_EL0 &&
        !(cpu->state.pmuserenr & enables)) {
        return 1;
    }
    return (cpu->state.mdcr & (MDCR_TPM | (address == PMCR_EL0 ? MDCR_TPMCR : 0))) ? 2 : 0;
}

static uint32_t timer_trap(const struct aarch64_cpu *cpu, uint32_t address)
{
    enum { PHYSICAL_COUNT = 1 << 0, VIRTUAL_COUNT = 1 << 1, VIRTUAL = 1 << 8, PHYSICAL = 1 << 9 };
    enum { EL1_PHYSICAL_COUNT = 1 << 0, EL1_PHYSICAL = 1 << 1 };
    uint32_t enables = address >= CNTV_TVAL_EL0   ? VIRTUAL
                       : address >= CNTP_TVAL_EL0 ? PHYSICAL
                       : address == CNTVCT_EL0    ? VIRTUAL_COUNT
                       : address == CNTPCT_EL0    ? PHYSICAL_COUNT
                                                  : PHYSICAL_COUNT | VIRTUAL_COUNT;
    uint64_t needed = least_level(address) != 0 ? 0
                      : enables == PHYSICAL     ? EL1_PHYSICAL
                      : address == CNTPCT_EL0   ? EL1_PHYSICAL_COUNT
                                                : 0;
    if (aarch64_level(cpu) == 0 && !(cpu->words[CNTKCTL_EL1] & enables)) {
        return 1;
    }
    return (cpu->words[CNTHCTL_EL2] & needed) != needed ? 2 : 0;
}

/* The real chips have controls here that change nothing that is modelled. */
static bool is_vendors(uint32_t address)
{
    return (address & 0xf0f00) == AT(3, 0, 15, 0, 0) && least_level(address) != 0;
}

static uint64_t hypervisor_trap_bit(uint32_t address, enum system_word number, bool reads)
{
    if (number != SYSTEM_WORD_END && (system_registers[number].rules & CONTROLS_MEMORY)) {
        return reads ? HCR_TRVM : HCR_TVM;
    }
    if (number == CTR_EL0 || number == CSSELR_EL1 || address == CCSIDR_EL1 ||
        address == CLIDR_EL1) {
        return HCR_TID2;
    }
    return address >= FIRST_ID && address <= LAST_ID      ? HCR_TID3
           : address == REVIDR_EL1 || address == AIDR_EL1 ? HCR_TID1
           : address == ACTLR_EL1                         ? HCR_TACR
           : is_vendors(address)                          ? HCR_TIDCP
                                                          : 0;
}

static uint32_t trap_of(const struct aarch64_cpu *cpu, uint32_t address, enum system_word number,
                        bool reads)
{
    if (aarch64_level(cpu) == 2) {
        return 0;
    }
    if (is_pmu_register(address)) {
        return pmu_trap(cpu, address, reads);
    }
    if (is_timer_register(address)) {
        return timer_trap(cpu, address);
    }
    uint64_t needed = number == DAIF ? SCTLR_UMA : number == CTR_EL0 ? SCTLR_UCT : 0;
    if (aarch64_level(cpu) == 0 && (cpu->words[SCTLR_EL1] & needed) != needed) {
        return 1;
    }
    if (address >> 16 == 2) { /* debug */
        uint32_t bit = (address & 0xf00) == 0x100 ? MDCR_TDOSA : MDCR_TDA;
        return (cpu->state.mdcr & (MDCR_TDE | bit)) ? 2 : 0;
    }
    bool traps = number == CPACR_EL1
                     ? cpu->words[CPTR_EL2] >> 31 != 0
                     : (aarch64_hcr(cpu) & hypervisor_trap_bit(address, number, reads)) != 0;
    return traps ? 2 : 0;
}

static bool is_undefined(const struct aarch64_cpu *cpu, uint32_t address, enum system_word number,
                         bool reads)
{
    uint32_t level = aarch64_level(cpu);
    bool is_read_only =
        (number != SYSTEM_WORD_END && system_registers[number].writable == 0) ||
        (level == 0 && (number == TPIDRRO_EL0 || address == ADDRESS_PMUSERENR_EL0)) ||
        (number == CNTFRQ_EL0 && level != 1U + cpu->state.has_el2);
    return level < least_level(address) || (is_read_only && !reads) ||
           (number == SP_EL0 && !(cpu->state.control & PSTATE_SP));
}

/* The registers that are not kept. */

static uint32_t pstate_field(const struct aarch64_cpu *cpu, uint32_t address)
{
    bool has_extensions = cpu->chip->mmfr2 != 0;
    return address == SPSEL                   ? PSTATE_SP
           : address == PAN && has_extensions ? PSTATE_PAN
           : address == UAO && has_extensions ? PSTATE_UAO
                                              : 0;
}

/* These read as 0 and ignore writes. */
static bool is_empty(uint32_t address)
{
    uint32_t for_el1 = address & ~(uint32_t)AT(0, 4, 0, 0, 0);
    return for_el1 == ACTLR_EL1 || (for_el1 & ~1U) == AT(3, 0, 5, 1, 0) /* AFSR0 and AFSR1 */ ||
           for_el1 == AT(3, 0, 10, 3, 0) /* AMAIR */ || address == AT(3, 4, 1, 1, 7) /* HACR */ ||
           is_vendors(address);
}

static uint64_t describe_cache(const struct aarch64_cpu *cpu)
{
    const struct timing_config *timing = cpu->risc.engine.wiring.timing;
    const struct cache_config *caches[] = {&timing->data_cache, &timing->instruction_cache,
                                           &timing->second_level};
    uint64_t selected = cpu->words[CSSELR_EL1];
    const struct cache_config *cache = caches[selected < 2 ? selected : 2];
    return (cache->bytes / cache->ways / cache->line_bytes - 1) << 13 | (cache->ways - 1) << 3 |
           ((uint32_t)__builtin_ctz(cache->line_bytes) - 4);
}

static bool read_identity(const struct aarch64_cpu *cpu, uint32_t address, uint64_t *value)
{
    enum { PFR0_EL2 = 1 << 8, TWO_LEVELS = 0x0a200023 };
    const struct aarch64_chip *chip = cpu->chip;
    bool is_virtual = aarch64_level(cpu) == 1;
    const uint64_t registers[][2] = {
        {MIDR_EL1, is_virtual ? cpu->words[VPIDR_EL2] : chip->midr},
        {MPIDR_EL1, is_virtual ? cpu->words[VMPIDR_EL2] : own_mpidr(cpu)},
        {REVIDR_EL1, 0},
        {AT(3, 0, 0, 4, 0), chip->pfr0 | (cpu->state.has_el2 ? PFR0_EL2 : 0)},
        {AT(3, 0, 0, 5, 0), chip->dfr0},
        {AT(3, 0, 0, 6, 0), chip->isar0},
        {AT(3, 0, 0, 6, 1), chip->isar1},
        {AT(3, 0, 0, 7, 0), chip->mmfr0},
        {AT(3, 0, 0, 7, 1), chip->mmfr1},
        {AT(3, 0, 0, 7, 2), chip->mmfr2},
        {CCSIDR_EL1, describe_cache(cpu)},
        {CLIDR_EL1, TWO_LEVELS},
        {AIDR_EL1, 0},
        {AT(3, 0, 12, 1, 0), cpu->pending_masks}, /* ISR_EL1 */
        {AT(2, 3, 0, 1, 0), 0},                   /* MDCCSR_EL0 */
    };
    for (size_t i = 0; i < sizeof registers / sizeof registers[0]; i++) {
        if (registers[i][0] == address) {
            *value = registers[i][1];
            return true;
        }
    }
    return address >= FIRST_ID && address <= LAST_ID;
}

static bool is_on_bus(uint32_t address)
{
    return is_timer_register(address) || is_gic_register(address) || is_pmu_register(address);
}

static bool read_register(struct aarch64_cpu *cpu, uint32_t address, enum system_word number,
                          uint64_t *value)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    if (number != SYSTEM_WORD_END) {
        *value = cpu->words[number];
        return true;
    }
    if (!is_on_bus(address) && (pstate_field(cpu, address) != 0 || is_empty(address) ||
                                read_identity(cpu, address, value))) {
        *value |= cpu->state.control & pstate_field(cpu, address);
        return true;
    }
    cpu->state.has_read_time |= address == CNTVCT_EL0 || address == CNTPCT_EL0;
    return bus->read(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof *value, value) ==
           PMUSIM_ACCESS_OK;
}

/* Writes. */

static void warn_of_controls(const struct aarch64_cpu *cpu, uint64_t sctlr)
{
    if (sctlr & SCTLR_BIG_ENDIAN) {
        pmusim_warn(cpu->risc.engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "SCTLR asks for big-endian data, which is not modelled");
    }
}

static void write_word(struct aarch64_cpu *cpu, enum system_word number, uint64_t value)
{
    const uint64_t table_base = UINT64_C(0x0000fffffffffffe);
    const struct system_register *row = &system_registers[number];
    bool is_sctlr = number == SCTLR_EL1 || number == SCTLR_EL2;
    uint64_t changed = (cpu->words[number] ^ value) & row->writable;
    uint64_t mapping_bits = (row->rules & REMAPS) ? UINT64_MAX
                            : is_sctlr            ? SCTLR_M | SCTLR_WXN
                            : number == TTBR1_EL1 ? table_base
                            : number == HCR_EL2   ? HCR_VM | HCR_DC | HCR_TGE
                                                  : 0;
    cpu->words[number] ^= changed;
    if (changed & mapping_bits) {
        memory_unmap(&cpu->risc.engine.memory, 0, UINT64_MAX);
    }
    if (is_sctlr) {
        warn_of_controls(cpu, value);
    } else if (number >= DBGBVR0_EL1) {
        aarch64_update_debug_points(cpu);
    }
}

static bool write_register(struct aarch64_cpu *cpu, uint32_t address, enum system_word number,
                           uint64_t value)
{
    enum { OS_LOCKED = 1 << 1 };
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    uint32_t field = pstate_field(cpu, address);
    if (number != SYSTEM_WORD_END) {
        write_word(cpu, number, value);
    } else if (field != 0) {
        aarch64_set_pstate(cpu, (aarch64_pstate(cpu) & ~field) | ((uint32_t)value & field));
    } else if (address == OSLAR_EL1) {
        cpu->words[OSLSR_EL1] = (cpu->words[OSLSR_EL1] & ~(uint64_t)OS_LOCKED) | (value & 1) << 1;
    } else if (!is_empty(address)) {
        if (bus->probe(bus->context, address, value) != PMUSIM_ACCESS_OK) {
            return false;
        }
        aarch64_retire(cpu);
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof value, value);
        cpu->state.pmuserenr =
            address == ADDRESS_PMUSERENR_EL0 ? (uint32_t)value : cpu->state.pmuserenr;
        cpu->state.mdcr = address == ADDRESS_MDCR_EL2 ? (uint32_t)value : cpu->state.mdcr;
        aarch64_configure(cpu);
        return true;
    }
    aarch64_configure(cpu);
    aarch64_retire(cpu);
    return true;
}

void aarch64_move_system_register(struct aarch64_cpu *cpu, uint32_t word)
{
    uint32_t address = system_address(word);
    enum system_word number = cpu->risc.engine.instruction->condition;
    bool reads = bit(word, 21);
    uint64_t value = 0;
    if (is_undefined(cpu, address, number, reads)) {
        aarch64_raise_undefined(cpu);
        return;
    }
    uint32_t trap = trap_of(cpu, address, number, reads);
    if (trap != 0) {
        aarch64_trap_system(cpu, word, trap);
    } else if (reads && read_register(cpu, address, number, &value)) {
        if (bits(word, 4, 0) != 31) {
            cpu->general->x[bits(word, 4, 0)] = value;
        }
        aarch64_retire(cpu);
    } else if (reads || !write_register(cpu, address, number, aarch64_operand(cpu, word))) {
        aarch64_raise_undefined(cpu);
    }
}
