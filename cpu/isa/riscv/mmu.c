/* From a virtual address to a physical one: Sv32, Sv39 and Sv48, then PMP and the memory map. The
 * hart sets a page's accessed and dirty bits itself. */
#include "cpu/isa/riscv/cpu.h"

enum {
    PAGE_SHIFT = 12,

    ENTRY_VALID = 1 << 0,
    ENTRY_USER = 1 << 4,
    ENTRY_ACCESSED = 1 << 6,
    ENTRY_DIRTY = 1 << 7,
    ENTRY_PAGE_SHIFT = 10,
    ENTRY_RESERVED_SHIFT = 54,
};

#define SATP_64_ASID (UINT64_C(0xffff) << 44)
#define SATP_32_ASID (UINT64_C(0x1ff) << 22)

enum outcome { ALLOWED, PAGE_FAULT, ACCESS_FAULT };

struct walk {
    uint64_t address;
    enum access_type type;
    uint32_t privilege;
    bool is_observer;
    uint64_t leaf; /* its entry, or 0 without paging */
};

static uint32_t right_for(enum access_type type)
{
    return type == ACCESS_READ ? MAY_READ : type == ACCESS_WRITE ? MAY_WRITE : MAY_EXECUTE;
}

/* satp without its ASID, of which the place is free for other uses. */
static uint64_t root_of(const struct riscv_cpu *cpu)
{
    return cpu->registers->csrs[SLOT_SATP] & ~(cpu->risc.is_64_bit ? SATP_64_ASID : SATP_32_ASID);
}

bool riscv_is_paging(const struct riscv_cpu *cpu)
{
    return (root_of(cpu) & riscv_top_bit(cpu->risc.is_64_bit)) != 0;
}

/* In M mode, the first TLB has physical addresses, and the second what mstatus.MPRV gives. */
uint64_t riscv_address_space(struct engine *engine)
{
    const struct riscv_cpu *cpu = riscv_of(engine);
    uint32_t privilege = riscv_data_privilege(cpu);
    if (privilege == PRIVILEGE_MACHINE) {
        return UINT64_MAX;
    }
    uint64_t bits = cpu->registers->csrs[SLOT_STATUS] &
                    (STATUS_MXR | (privilege == PRIVILEGE_SUPERVISOR ? STATUS_SUM : 0));
    bits |= cpu->state.privilege == PRIVILEGE_MACHINE ? STATUS_MPRV | privilege << 15 : 0;
    return root_of(cpu) | bits << 32;
}

/* Paging. */

static enum outcome find_leaf(const struct riscv_cpu *cpu, struct walk *walk,
                              struct mapping *mapping)
{
    bool is_64_bit = cpu->risc.is_64_bit;
    uint8_t entry_size = is_64_bit ? 8 : 4;
    uint32_t index_bits = is_64_bit ? 9 : 10;
    uint32_t levels = is_64_bit ? (uint32_t)(root_of(cpu) >> 60) - 5 : 2;
    uint32_t shift = PAGE_SHIFT + levels * index_bits;
    if (is_64_bit && (walk->address + (UINT64_C(1) << (shift - 1))) >> shift != 0) {
        return PAGE_FAULT;
    }
    uint64_t table = (root_of(cpu) & ~riscv_top_bit(is_64_bit)) << PAGE_SHIFT;
    while (shift != PAGE_SHIFT) {
        shift -= index_bits;
        uint64_t place = table + (walk->address >> shift) % (1U << index_bits) * entry_size;
        uint8_t *bytes = pmusim_ram_at(&cpu->risc.engine.wiring.bus->ram, place, entry_size);
        if (bytes == NULL ||
            !(riscv_pmp_rights(cpu, PRIVILEGE_SUPERVISOR, place, entry_size) & MAY_READ)) {
            return ACCESS_FAULT;
        }
        uint64_t entry = 0;
        access_copy(&entry, bytes, entry_size);
        uint32_t rights = entry >> 1 & MAY_ALL;
        if (!(entry & ENTRY_VALID) || (rights & (MAY_READ | MAY_WRITE)) == MAY_WRITE ||
            entry >> ENTRY_RESERVED_SHIFT != 0 ||
            (rights == 0 && (entry & (ENTRY_USER | ENTRY_ACCESSED | ENTRY_DIRTY)))) {
            return PAGE_FAULT;
        }
        mapping->descriptors[mapping->descriptor_count++] =
            (struct descriptor){bytes, entry_size, (uint8_t)shift};
        table = entry >> ENTRY_PAGE_SHIFT << PAGE_SHIFT;
        if (rights != 0) {
            uint64_t offset_mask = (UINT64_C(1) << shift) - 1;
            walk->leaf = entry;
            mapping->physical = table | (walk->address & offset_mask);
            return (table & offset_mask) == 0 ? ALLOWED : PAGE_FAULT;
        }
    }
    return PAGE_FAULT;
}

static uint32_t page_rights(const struct riscv_cpu *cpu, const struct walk *walk)
{
    uint32_t rights = walk->leaf >> 1 & MAY_ALL;
    rights |= (rights & MAY_EXECUTE) && riscv_has_status(cpu, STATUS_MXR) ? MAY_READ : 0;
    if (((walk->leaf & ENTRY_USER) != 0) == (walk->privilege == PRIVILEGE_USER)) {
        return rights;
    }
    return walk->privilege == PRIVILEGE_SUPERVISOR && riscv_has_status(cpu, STATUS_SUM)
               ? rights & ~(uint32_t)MAY_EXECUTE
               : 0;
}

static enum outcome mark(struct riscv_cpu *cpu, struct walk *walk, const struct mapping *mapping)
{
    struct engine *engine = &cpu->risc.engine;
    const struct descriptor *leaf = &mapping->descriptors[mapping->descriptor_count - 1];
    uint8_t marks = ENTRY_ACCESSED | (walk->type == ACCESS_WRITE ? ENTRY_DIRTY : 0);
    if ((walk->leaf & marks) == marks) {
        return ALLOWED;
    }
    if (engine->marking == MARKING_BARRED) {
        engine->marking = MARKING_NEEDED;
        return PAGE_FAULT;
    }
    uint64_t place = memory_physical(&engine->memory, leaf->bytes);
    if (!(riscv_pmp_rights(cpu, PRIVILEGE_SUPERVISOR, place, leaf->size) & MAY_WRITE)) {
        return ACCESS_FAULT;
    }
    memory_set_bits(&engine->memory, leaf->bytes, marks);
    walk->leaf |= marks;
    return ALLOWED;
}

/* Physical memory. */

static uint32_t map_rights(const struct riscv_cpu *cpu, uint64_t physical)
{
    if (pmusim_ram_at(&cpu->risc.engine.wiring.bus->ram, physical, 1) != NULL) {
        return MAY_ALL;
    }
    for (const struct riscv_io_range *range = cpu->model->io_ranges; range->size != 0; range++) {
        if (physical - range->base < range->size) {
            return MAY_READ | MAY_WRITE;
        }
    }
    return 0;
}

/* How much of the access lies in this page. A fetch is of the instruction at the PC. */
static uint32_t size_of(const struct riscv_cpu *cpu, const struct walk *walk, uint64_t physical)
{
    const uint8_t *bytes = pmusim_ram_at(&cpu->risc.engine.wiring.bus->ram, physical, 1);
    if (walk->type != ACCESS_FETCH) {
        return cpu->risc.engine.access_size;
    }
    return bytes != NULL && walk->address == cpu->registers->pc
               ? size_in_page(physical, riscv_size_of(*bytes))
               : 2;
}

/* A page that PMP divides stays out of the TLB, so that each access to it comes here. */
static enum outcome check_physical(struct riscv_cpu *cpu, const struct walk *walk,
                                   struct mapping *mapping, uint32_t *rights)
{
    uint64_t physical = mapping->physical;
    uint64_t page = physical - physical % PAGE_BYTES;
    uint32_t allowed = map_rights(cpu, physical);
    if (allowed == 0) {
        return ACCESS_FAULT;
    }
    uint32_t protection = riscv_pmp_rights(cpu, walk->privilege, page, PAGE_BYTES);
    mapping->is_divided = protection == 0;
    if (mapping->is_divided) {
        protection = riscv_pmp_rights(cpu, walk->privilege, physical, size_of(cpu, walk, physical));
    }
    *rights &= allowed & protection;
    if (!(*rights & right_for(walk->type))) {
        return ACCESS_FAULT;
    }
    if (cpu->state.tohost - page < PAGE_BYTES) {
        *rights &= ~(uint32_t)MAY_WRITE;
        if (walk->type == ACCESS_WRITE &&
            !riscv_note_tohost(cpu, physical, cpu->risc.engine.access_size)) {
            return ACCESS_FAULT;
        }
    }
    return ALLOWED;
}

static enum outcome translate(struct riscv_cpu *cpu, struct walk *walk, struct mapping *mapping)
{
    uint32_t rights = MAY_ALL;
    enum outcome outcome = ALLOWED;
    mapping->physical = walk->address;
    if (walk->privilege != PRIVILEGE_MACHINE && riscv_is_paging(cpu)) {
        outcome = find_leaf(cpu, walk, mapping);
        if (outcome != ALLOWED || walk->is_observer) {
            return outcome;
        }
        rights = page_rights(cpu, walk);
        outcome = (rights & right_for(walk->type)) ? mark(cpu, walk, mapping) : PAGE_FAULT;
        rights &= (walk->leaf & ENTRY_DIRTY) ? MAY_ALL : ~(uint32_t)MAY_WRITE;
    }
    if (outcome == ALLOWED && !walk->is_observer) {
        outcome = check_physical(cpu, walk, mapping, &rights);
    }
    mapping->is_execute_only = !(rights & MAY_READ);
    mapping->writable = (rights & MAY_WRITE) != 0;
    mapping->executable = (rights & MAY_EXECUTE) != 0;
    return outcome;
}

bool riscv_walk(struct engine *engine, uint64_t address, enum access_type type,
                enum accessor accessor, struct mapping *mapping)
{
    static const uint8_t causes[][3] = {
        [PAGE_FAULT] = {CAUSE_LOAD_PAGE, CAUSE_STORE_PAGE, CAUSE_FETCH_PAGE},
        [ACCESS_FAULT] = {CAUSE_LOAD_ACCESS, CAUSE_STORE_ACCESS, CAUSE_FETCH_ACCESS},
    };
    struct riscv_cpu *cpu = riscv_of(engine);
    struct walk walk = {
        .address = riscv_unsigned(cpu, address),
        .type = type,
        .privilege = accessor == AS_USER ? riscv_data_privilege(cpu) : cpu->state.privilege,
        .is_observer = accessor == AS_OBSERVER,
    };
    enum outcome outcome = translate(cpu, &walk, mapping);
    if (outcome != ALLOWED && !walk.is_observer) {
        cpu->fault = (struct riscv_fault){causes[outcome][type], walk.address};
    }
    return outcome == ALLOWED;
}
