/* Translation tables in the short-descriptor format. */
#include "cpu/isa/arm/cpu.h"

#include <string.h>

enum { DOMAIN_CLIENT = 1, DOMAIN_MANAGER = 3, TTBCR_PD0 = 4, FOR_PAGE = 2 };

/* What a walk finds. */
struct leaf {
    uint32_t physical;
    uint32_t domain;
    uint32_t permissions; /* AP[2:0] */
    bool never_executes;
    bool is_page;
};

static bool read_descriptor(const struct arm_cpu *cpu, uint32_t address, uint32_t *descriptor,
                            struct mapping *mapping)
{
    uint8_t *bytes = pmusim_ram_at(&cpu->risc.engine.wiring.bus->ram, address, sizeof *descriptor);
    if (bytes != NULL) {
        uint8_t shift = mapping->descriptor_count == 0 ? 20 : 12;
        mapping->descriptors[mapping->descriptor_count++] =
            (struct descriptor){bytes, sizeof *descriptor, shift};
        memcpy(descriptor, bytes, sizeof *descriptor);
        *descriptor =
            (cpu->state.cp15[CP15_SCTLR] & SCTLR_EE) ? __builtin_bswap32(*descriptor) : *descriptor;
    }
    return bytes != NULL;
}

static uint32_t join(uint32_t base, uint32_t address, uint32_t offset_bits)
{
    return base >> offset_bits << offset_bits | bits(address, offset_bits - 1, 0);
}

/* These return a fault status, or 0. */

static uint32_t find_page(const struct arm_cpu *cpu, uint32_t table, uint32_t address,
                          struct leaf *leaf, struct mapping *mapping)
{
    uint32_t page = 0;
    leaf->is_page = true;
    if (!read_descriptor(cpu, join(table, bits(address, 19, 12) << 2, 10), &page, mapping)) {
        return FAULT_FIRST_WALK + FOR_PAGE;
    }
    bool is_small = bit(page, 1);
    leaf->physical = join(page, address, is_small ? 12 : 16);
    leaf->permissions = bits(page, 9, 9) << 2 | bits(page, 5, 4);
    leaf->never_executes = bit(page, is_small ? 0 : 15);
    return bits(page, 1, 0) != 0 ? 0 : FAULT_SECTION_TRANSLATION + FOR_PAGE;
}

static uint32_t find_leaf(const struct arm_cpu *cpu, uint32_t address, struct leaf *leaf,
                          struct mapping *mapping)
{
    enum { TABLE = 1, SECTION = 2 };
    const uint32_t *cp15 = cpu->state.cp15;
    uint32_t split = bits(cp15[CP15_TTBCR], 2, 0);
    bool is_upper = split != 0 && address >> (32 - split) != 0;
    uint32_t place = join(cp15[is_upper ? CP15_TTBR1 : CP15_TTBR0], address >> 20 << 2,
                          is_upper ? 14 : 14 - split);
    uint32_t first = 0;
    if (bit(cp15[CP15_TTBCR], TTBCR_PD0 + is_upper)) {
        return FAULT_SECTION_TRANSLATION;
    }
    if (!read_descriptor(cpu, place, &first, mapping)) {
        return FAULT_FIRST_WALK;
    }
    if (bits(first, 1, 0) == TABLE) {
        leaf->domain = bits(first, 8, 5);
        return find_page(cpu, first, address, leaf, mapping);
    }
    if (bits(first, 1, 0) != SECTION) {
        return FAULT_SECTION_TRANSLATION;
    }
    bool is_super = bit(first, 18);
    leaf->physical = join(first, address, is_super ? 24 : 20);
    leaf->domain = is_super ? 0 : bits(first, 8, 5);
    leaf->permissions = bits(first, 15, 15) << 2 | bits(first, 11, 10);
    leaf->never_executes = bit(first, 4);
    return 0;
}

static uint32_t check_leaf(const struct arm_cpu *cpu, const struct leaf *leaf,
                           enum access_type type, enum accessor accessor, struct mapping *mapping)
{
    /* A bit for each value of AP, for user mode and for the others. */
    static const uint8_t readable[] = {0xcc, 0xee};
    static const uint8_t writable[] = {0x08, 0x0e};
    uint32_t role = cpu->state.cp15[CP15_DACR] >> 2 * leaf->domain & 3;
    uint32_t for_page = leaf->is_page ? FOR_PAGE : 0;
    bool is_privileged = accessor != AS_USER;
    mapping->physical = leaf->physical;
    mapping->writable = mapping->executable = true;
    if (accessor == AS_OBSERVER) {
        return 0;
    }
    if ((cpu->state.cp15[CP15_SCTLR] & SCTLR_AFE) && !bit(leaf->permissions, 0)) {
        return leaf->is_page ? FAULT_PAGE_ACCESS_FLAG : FAULT_SECTION_ACCESS_FLAG;
    }
    if (role != DOMAIN_CLIENT) {
        return role == DOMAIN_MANAGER ? 0 : FAULT_SECTION_DOMAIN + for_page;
    }
    bool may_read = bit(readable[is_privileged], leaf->permissions);
    mapping->writable = bit(writable[is_privileged], leaf->permissions);
    mapping->executable = may_read && !leaf->never_executes;
    bool is_allowed = type == ACCESS_READ    ? may_read
                      : type == ACCESS_WRITE ? mapping->writable
                                             : mapping->executable;
    return is_allowed ? 0 : FAULT_SECTION_PERMISSION + for_page;
}

bool arm_walk(struct engine *engine, uint64_t wide_address, enum access_type type,
              enum accessor accessor, struct mapping *mapping)
{
    struct arm_cpu *cpu = arm_of(engine);
    uint32_t address = (uint32_t)wide_address;
    if (!(cpu->state.cp15[CP15_SCTLR] & SCTLR_M)) {
        *mapping = identity_mapping(address);
        return true;
    }
    struct leaf leaf = {0};
    uint32_t status = find_leaf(cpu, address, &leaf, mapping);
    status = status != 0 ? status : check_leaf(cpu, &leaf, type, accessor, mapping);
    if (accessor == AS_OBSERVER) {
        return status == 0;
    }
    if (status != 0 && type == ACCESS_FETCH) {
        cpu->fault = (struct arm_fault){EXCEPTION_PREFETCH_ABORT, status, address};
    } else if (status != 0) {
        status |= leaf.domain << 4 | (type == ACCESS_WRITE ? FAULT_WRITE : 0);
        cpu->fault = (struct arm_fault){EXCEPTION_DATA_ABORT, status, address};
    }
    return status == 0;
}
