/* Physical memory protection: 16 entries, with a grain of 4 bytes. The other 48 read as 0. */
#include "cpu/isa/riscv/cpu.h"

enum { CSR_PMPCFG = 0x3a0, CSR_PMPADDR = 0x3b0, CONFIG_REGISTERS = 16, ADDRESS_REGISTERS = 64 };
enum { MATCH = 0x18, MATCH_TOP = 0x08, MATCH_NAPOT = 0x18, LOCKED = 0x80 };

#define ADDRESS_BITS ((UINT64_C(1) << 54) - 1)

struct range {
    uint64_t start;
    uint64_t end;
};

static struct range range_of(const struct riscv_state *state, uint32_t entry)
{
    uint64_t address = state->pmp_addresses[entry];
    uint32_t match = state->pmp_configs[entry] & MATCH;
    if (match == MATCH_TOP) {
        return (struct range){entry != 0 ? 4 * state->pmp_addresses[entry - 1] : 0, 4 * address};
    }
    uint64_t ignored = match == MATCH_NAPOT ? address ^ (address + 1) : 0;
    return (struct range){4 * (address & ~ignored), 4 * ((address | ignored) + 1)};
}

/* With no entry locked, M mode may use even a range of which an entry has only a part. */
uint32_t riscv_pmp_rights(const struct riscv_cpu *cpu, uint32_t privilege, uint64_t address,
                          uint64_t size)
{
    const uint8_t *configs = cpu->state.pmp_configs;
    uint32_t any = 0;
    for (uint32_t entry = 0; entry < PMP_ENTRIES; entry++) {
        any |= configs[entry];
    }
    bool is_machine = privilege == PRIVILEGE_MACHINE;
    for (uint32_t entry = 0; entry < PMP_ENTRIES && (!is_machine || (any & LOCKED)); entry++) {
        struct range range = range_of(&cpu->state, entry);
        if ((configs[entry] & MATCH) != 0 && range.start < range.end && address < range.end &&
            range.start < address + size) {
            return address < range.start || address + size > range.end ? 0
                   : is_machine && !(configs[entry] & LOCKED)          ? MAY_ALL
                                                                       : configs[entry] & MAY_ALL;
        }
    }
    return is_machine ? MAY_ALL : 0;
}

static uint32_t configs_in_register(const struct riscv_cpu *cpu)
{
    return cpu->risc.is_64_bit ? 8 : 4;
}

bool riscv_read_pmp(const struct riscv_cpu *cpu, uint32_t number, uint64_t *value)
{
    *value = 0;
    if (number - CSR_PMPADDR < ADDRESS_REGISTERS) {
        *value =
            number - CSR_PMPADDR < PMP_ENTRIES ? cpu->state.pmp_addresses[number - CSR_PMPADDR] : 0;
        return true;
    }
    uint32_t first = 4 * (number - CSR_PMPCFG);
    if (number - CSR_PMPCFG >= CONFIG_REGISTERS || first % configs_in_register(cpu) != 0) {
        return false;
    }
    if (first < PMP_ENTRIES) {
        memcpy(value, &cpu->state.pmp_configs[first], configs_in_register(cpu));
    }
    return true;
}

static bool is_address_locked(const struct riscv_state *state, uint32_t entry)
{
    return (state->pmp_configs[entry] & LOCKED) ||
           (entry + 1 < PMP_ENTRIES &&
            (state->pmp_configs[entry + 1] & (LOCKED | MATCH)) == (LOCKED | MATCH_TOP));
}

/* Writing without reading is reserved, and such an entry loses its W. */
static uint8_t legal_config(uint64_t value)
{
    uint8_t config = value & (LOCKED | MATCH | MAY_ALL);
    return (config & MAY_READ) ? config : config & (uint8_t)~MAY_WRITE;
}

void riscv_write_pmp(struct riscv_cpu *cpu, uint32_t number, uint64_t value)
{
    struct riscv_state *state = &cpu->state;
    if (number >= CSR_PMPADDR) {
        uint32_t entry = number - CSR_PMPADDR;
        if (entry < PMP_ENTRIES && !is_address_locked(state, entry)) {
            state->pmp_addresses[entry] = value & ADDRESS_BITS;
        }
    } else {
        uint32_t first = 4 * (number - CSR_PMPCFG);
        for (uint32_t i = 0; i < configs_in_register(cpu) && first < PMP_ENTRIES; i++) {
            uint8_t *config = &state->pmp_configs[first + i];
            *config = (*config & LOCKED) ? *config : legal_config(value >> 8 * i);
        }
    }
    memory_unmap(&cpu->risc.engine.memory, 0, UINT64_MAX);
}
