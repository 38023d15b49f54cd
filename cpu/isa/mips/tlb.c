/* Segments and the TLB.
 *
 * Chosen: of two entries that match, the lower wins, and there is no machine check. */
#include "cpu/isa/mips/cpu.h"

#define KSEG0 0x80000000U
#define KSSEG 0xc0000000U
#define KSEG3 0xe0000000U
#define INDEX_NO_MATCH (1U << 31)

enum { LOW_GLOBAL = 1 << 0, LOW_VALID = 1 << 1, LOW_DIRTY = 1 << 2, LOW_FRAME_SHIFT = 6 };
enum { UNMAPPED_BYTES = 0x20000000 };

static const struct mips_tlb_entry *find_entry(const struct mips_vpe *vpe, uint32_t address)
{
    for (const struct mips_tlb_entry *entry = vpe->tlb; entry < vpe->tlb + TLB_ENTRIES; entry++) {
        bool is_ours = (entry->low[0] & LOW_GLOBAL) ||
                       ((entry->high ^ vpe->cp0[CP0_ENTRYHI]) & ENTRYHI_ASID) == 0;
        if (((entry->high ^ address) & ENTRYHI_VPN2 & ~entry->mask) == 0 && is_ours &&
            entry->is_used) {
            return entry;
        }
    }
    return NULL;
}

static bool may_reach(const struct mips_cpu *cpu, uint32_t address)
{
    return address < KSEG0 || mips_is_kernel(cpu) ||
           (mips_level(cpu) == PMUSIM_SUPERVISOR && address >= KSSEG && address < KSEG3);
}

static bool translate_mapped(struct mips_cpu *cpu, uint32_t address, enum access_type type,
                             struct mapping *mapping)
{
    struct mips_fault fault = {.code =
                                   type == ACCESS_WRITE ? EXCEPTION_TLB_STORE : EXCEPTION_TLB_LOAD,
                               .address = address};
    const struct mips_tlb_entry *entry = find_entry(mips_vpe(cpu), address);
    if (entry == NULL) {
        fault.refill = type == ACCESS_FETCH ? EVENT(FETCH_REFILLS) : EVENT(DATA_REFILLS);
        cpu->fault = fault;
        return false;
    }
    uint32_t within = (entry->mask | ~ENTRYHI_VPN2) >> 1;
    uint32_t low = entry->low[(address & (within + 1)) != 0];
    mapping->physical = ((low >> LOW_FRAME_SHIFT) * PAGE_BYTES & ~within) | (address & within);
    mapping->writable = (low & LOW_DIRTY) != 0;
    if ((low & LOW_VALID) && (mapping->writable || type != ACCESS_WRITE)) {
        return true;
    }
    fault.code = (low & LOW_VALID) ? EXCEPTION_MODIFIED : fault.code;
    cpu->fault = fault;
    return false;
}

uint64_t mips_address_space(struct engine *engine)
{
    struct mips_cpu *cpu = mips_of(engine);
    const uint32_t *cp0 = mips_vpe(cpu)->cp0;
    return cpu->state.vpe << 16 | (cp0[CP0_ENTRYHI] & ENTRYHI_ASID) << 8 |
           (cp0[CP0_STATUS] & STATUS_ERL) | (mips_level(cpu) == PMUSIM_SUPERVISOR);
}

bool mips_walk(struct engine *engine, uint64_t wide_address, enum access_type type,
               enum accessor accessor, struct mapping *mapping)
{
    struct mips_cpu *cpu = mips_of(engine);
    uint32_t address = (uint32_t)wide_address;
    *mapping = identity_mapping(address);
    if (accessor == AS_OBSERVER) {
        type = ACCESS_READ;
    } else if (!may_reach(cpu, address)) {
        cpu->fault = (struct mips_fault){.code = type == ACCESS_WRITE ? EXCEPTION_ADDRESS_STORE
                                                                      : EXCEPTION_ADDRESS_LOAD,
                                         .address = address};
        return false;
    }
    if (address >= KSEG0 && address < KSSEG) {
        mapping->physical = address % UNMAPPED_BYTES;
        return true;
    }
    const struct mips_fault pending = cpu->fault;
    bool is_mapped = (address < KSEG0 && (mips_vpe(cpu)->cp0[CP0_STATUS] & STATUS_ERL)) ||
                     translate_mapped(cpu, address, type, mapping);
    cpu->fault = accessor == AS_OBSERVER ? pending : cpu->fault;
    return is_mapped;
}

void mips_read_tlb(struct mips_cpu *cpu)
{
    uint32_t *cp0 = mips_vpe(cpu)->cp0;
    const struct mips_tlb_entry *entry = &mips_vpe(cpu)->tlb[cp0[CP0_INDEX] % TLB_ENTRIES];
    cp0[CP0_PAGEMASK] = entry->mask;
    cp0[CP0_ENTRYLO0] = entry->low[0];
    cp0[CP0_ENTRYLO1] = entry->low[1];
    mips_write_cp0(cpu, CP0_ENTRYHI, entry->high);
}

static void unmap(struct mips_cpu *cpu, const struct mips_tlb_entry *entry)
{
    memory_unmap(&cpu->risc.engine.memory, entry->high & ENTRYHI_VPN2,
                 (uint64_t)(entry->mask | ~ENTRYHI_VPN2) + 1);
}

void mips_write_tlb(struct mips_cpu *cpu, uint32_t index)
{
    const uint32_t *cp0 = mips_vpe(cpu)->cp0;
    uint32_t kept =
        cp0[CP0_ENTRYLO0] & cp0[CP0_ENTRYLO1] & LOW_GLOBAL ? UINT32_MAX : ~(uint32_t)LOW_GLOBAL;
    /* A mask with holes is undefined. Filling them keeps every page in one piece. */
    uint32_t mask =
        cp0[CP0_PAGEMASK] != 0 ? UINT32_MAX >> __builtin_clz(cp0[CP0_PAGEMASK]) & ENTRYHI_VPN2 : 0;
    unmap(cpu, &mips_vpe(cpu)->tlb[index]);
    mips_vpe(cpu)->tlb[index] = (struct mips_tlb_entry){
        .mask = mask,
        .high = cp0[CP0_ENTRYHI] & ~mask,
        .low = {cp0[CP0_ENTRYLO0] & kept, cp0[CP0_ENTRYLO1] & kept},
        .is_used = true,
    };
    unmap(cpu, &mips_vpe(cpu)->tlb[index]);
}

void mips_probe_tlb(struct mips_cpu *cpu)
{
    struct mips_vpe *vpe = mips_vpe(cpu);
    const struct mips_tlb_entry *entry = find_entry(vpe, vpe->cp0[CP0_ENTRYHI]);
    vpe->cp0[CP0_INDEX] =
        entry != NULL ? (uint32_t)(entry - vpe->tlb) : vpe->cp0[CP0_INDEX] | INDEX_NO_MATCH;
}
