/* Paging in its three formats, and the core's own accesses by linear address. */
#include "cpu/isa/x86/cpu.h"

#include <string.h>

#define ENTRY_PRESENT (1ULL << 0)
#define ENTRY_WRITABLE (1ULL << 1)
#define ENTRY_USER (1ULL << 2)
#define ENTRY_ACCESSED (1ULL << 5)
#define ENTRY_DIRTY (1ULL << 6)
#define ENTRY_LARGE (1ULL << 7)
#define ENTRY_NO_EXECUTE (1ULL << 63)
#define ENTRY_ADDRESS (X86_PHYSICAL_MASK & ~0xfffULL)
#define ENTRY_RESERVED_64 0x000ffff000000000ULL
#define ENTRY_RESERVED_PAE 0x7ffffff000000000ULL

enum {
    PAGE_SHIFT = 12,

    ERROR_PRESENT = 1U << 0,
    ERROR_WRITE = 1U << 1,
    ERROR_USER = 1U << 2,
    ERROR_RESERVED = 1U << 3,
    ERROR_FETCH = 1U << 4,
};

struct walk {
    uint32_t first_marked; /* the descriptors from here on have an accessed bit */
    uint64_t allowed;      /* ENTRY_WRITABLE and ENTRY_USER, where every level has them */
    uint32_t error_code;
};

uint64_t x86_address_space(struct engine *engine)
{
    const struct x86_registers *regs = x86_of(engine)->regs;
    return (regs->cr[3] & ((regs->efer & EFER_LMA) ? ENTRY_ADDRESS : CR3_PAE_TABLE)) |
           (regs->cr[4] & (CR4_PSE | CR4_PAE | CR4_SMEP | CR4_SMAP)) << 36 |
           ((regs->cr[0] & (CR0_PG | CR0_WP)) | (regs->efer & (EFER_LMA | EFER_NXE))) << 32;
}

static bool walk_tables(const struct x86_cpu *cpu, uint64_t linear, struct walk *walk,
                        struct mapping *mapping)
{
    const struct x86_registers *regs = cpu->regs;
    bool wide = (regs->cr[4] & CR4_PAE) != 0;
    bool is_long = (regs->efer & EFER_LMA) != 0;
    uint32_t entry_size = wide ? 8 : 4;
    uint32_t index_bits = wide ? 9 : 10;
    uint32_t large_shift = wide || (regs->cr[4] & CR4_PSE) ? PAGE_SHIFT + index_bits : 0;
    uint64_t reserved = (is_long ? ENTRY_RESERVED_64 : ENTRY_RESERVED_PAE) |
                        ((regs->efer & EFER_NXE) ? 0 : ENTRY_NO_EXECUTE);
    uint64_t table = regs->cr[3] & (wide && !is_long ? CR3_PAE_TABLE : ENTRY_ADDRESS);

    /* PAE's four top entries have no permissions either. */
    *walk = (struct walk){.first_marked = wide && !is_long, .allowed = ENTRY_WRITABLE | ENTRY_USER};
    mapping->executable = true;
    for (uint32_t shift = is_long ? 39 : wide ? 30 : 22;; shift -= index_bits) {
        uint64_t index = (linear >> shift) & ((1U << index_bits) - 1);
        uint8_t *at =
            pmusim_ram_at(&cpu->engine.wiring.bus->ram, table + index * entry_size, entry_size);
        uint64_t entry = 0;
        if (at != NULL) {
            memcpy(&entry, at, entry_size);
        }
        if ((entry & ENTRY_PRESENT) == 0) {
            return false;
        }

        uint64_t offset_mask = (1ULL << shift) - 1;
        bool large = (entry & ENTRY_LARGE) != 0 &&
                     (shift == large_shift || (shift == 30 && is_long && cpu->has_gigabyte_pages));
        uint64_t misaligned = large ? offset_mask & ~0x1fffULL : 0;
        if ((entry & (reserved | misaligned)) != 0 ||
            (shift > 22 && !large && (entry & ENTRY_LARGE) != 0)) {
            walk->error_code = ERROR_PRESENT | ERROR_RESERVED;
            return false;
        }
        if (mapping->descriptor_count >= walk->first_marked) {
            walk->allowed &= entry;
            mapping->executable &= (entry & ENTRY_NO_EXECUTE) == 0;
        }
        mapping->descriptors[mapping->descriptor_count++] =
            (struct descriptor){at, (uint8_t)entry_size, (uint8_t)shift};
        table = entry & ENTRY_ADDRESS;
        if (large || shift == PAGE_SHIFT) {
            mapping->physical = (table & ~offset_mask) | (linear & offset_mask);
            walk->error_code = ERROR_PRESENT;
            return true;
        }
    }
}

static bool page_fault(struct x86_cpu *cpu, uint64_t linear, enum access_type type,
                       enum accessor accessor, uint32_t error_code)
{
    bool reports_fetch = (cpu->regs->cr[4] & CR4_SMEP) ||
                         ((cpu->regs->efer & EFER_NXE) && (cpu->regs->cr[4] & CR4_PAE));
    error_code |= type == ACCESS_WRITE ? ERROR_WRITE : 0;
    error_code |= accessor == AS_USER ? ERROR_USER : 0;
    error_code |= type == ACCESS_FETCH && reports_fetch ? ERROR_FETCH : 0;
    cpu->fault = (struct x86_fault){VECTOR_PF, error_code, linear};
    return false;
}

/* Sets the accessed and dirty bits, or returns false if one is due and the engine bars that. */
static bool mark(struct engine *engine, const struct mapping *mapping, uint32_t first,
                 enum access_type type)
{
    for (uint32_t i = first; i < mapping->descriptor_count; i++) {
        uint8_t *byte = mapping->descriptors[i].bytes;
        bool is_dirtied = type == ACCESS_WRITE && i + 1 == mapping->descriptor_count;
        uint8_t bits = ENTRY_ACCESSED | (is_dirtied ? ENTRY_DIRTY : 0);
        if ((*byte & bits) == bits) {
            continue;
        }
        if (engine->marking == MARKING_BARRED) {
            engine->marking = MARKING_NEEDED;
            return false;
        }
        memory_set_bits(&engine->memory, byte, bits);
    }
    return true;
}

/* In ring 3, a supervisor's access is an implicit one, for which AC does not count. */
static bool may_touch_user(const struct x86_cpu *cpu)
{
    return ((cpu->regs->flags & FLAG_AC) != 0 && x86_cpl(cpu) != 3) || cpu->is_debugger_writing;
}

/* Applies SMEP and SMAP to a supervisor's access to a user's page. AC changes too often to be part
 * of the address space, so under SMAP no such page is readable through the supervisor's TLB. */
static bool protects_user(const struct x86_cpu *cpu, enum access_type type, struct mapping *mapping)
{
    mapping->executable &= (cpu->regs->cr[4] & CR4_SMEP) == 0;
    mapping->is_execute_only = (cpu->regs->cr[4] & CR4_SMAP) != 0;
    return mapping->is_execute_only && type != ACCESS_FETCH && !may_touch_user(cpu);
}

/* That would make a walk of each such access, but the user's TLB nearly always has the answer. */
static bool borrows_from_user(struct x86_cpu *cpu, uint64_t linear, enum access_type type,
                              struct mapping *mapping)
{
    const uint8_t *bytes =
        (cpu->regs->cr[4] & CR4_SMAP) && type != ACCESS_FETCH && may_touch_user(cpu)
            ? access_quickly(&cpu->engine, linear, 1, type == ACCESS_WRITE, true)
            : NULL;
    if (bytes != NULL) {
        mapping->physical = memory_physical(&cpu->engine.memory, bytes);
        mapping->is_divided = true;
    }
    return bytes != NULL;
}

static bool walk_pages(struct x86_cpu *cpu, uint64_t linear, enum access_type type,
                       enum accessor accessor, struct mapping *mapping)
{
    struct walk walk;
    if (!walk_tables(cpu, linear, &walk, mapping)) {
        return accessor != AS_OBSERVER && page_fault(cpu, linear, type, accessor, walk.error_code);
    }
    if (accessor == AS_OBSERVER) {
        return true;
    }
    bool is_users = (walk.allowed & ENTRY_USER) != 0;
    bool writable = (walk.allowed & ENTRY_WRITABLE) != 0 ||
                    (accessor == AS_SUPERVISOR && (cpu->regs->cr[0] & CR0_WP) == 0);
    if ((accessor == AS_USER ? !is_users : is_users && protects_user(cpu, type, mapping)) ||
        (type == ACCESS_WRITE && !writable) || (type == ACCESS_FETCH && !mapping->executable)) {
        return page_fault(cpu, linear, type, accessor, walk.error_code);
    }

    if (!mark(&cpu->engine, mapping, walk.first_marked, type)) {
        return false;
    }
    const uint8_t *last = mapping->descriptors[mapping->descriptor_count - 1].bytes;
    mapping->writable = writable && (*last & ENTRY_DIRTY) != 0 && !mapping->is_execute_only;
    return true;
}

bool x86_walk(struct engine *engine, uint64_t linear, enum access_type type, enum accessor accessor,
              struct mapping *mapping)
{
    struct x86_cpu *cpu = x86_of(engine);
    if ((cpu->regs->efer & EFER_LMA) == 0) {
        linear = (uint32_t)linear;
    } else if (!x86_is_canonical(linear)) {
        return accessor != AS_OBSERVER && x86_fault(cpu, VECTOR_GP, 0);
    }
    if (accessor == AS_SUPERVISOR && borrows_from_user(cpu, linear, type, mapping)) {
        return true;
    }
    if ((cpu->regs->cr[0] & CR0_PG) == 0) {
        *mapping = identity_mapping(linear);
    } else if (!walk_pages(cpu, linear, type, accessor, mapping)) {
        return false;
    }
    if (accessor != AS_OBSERVER && x86_has_breakpoints(cpu)) {
        uint64_t page = linear - linear % PAGE_BYTES;
        mapping->writable =
            mapping->writable && x86_find_watchpoints(cpu, page, PAGE_BYTES, true) == 0;
        mapping->is_execute_only |= x86_find_watchpoints(cpu, page, PAGE_BYTES, false) != 0;
    }
    return true;
}

/* Translates both pages of an access before any of it is made, and tells the watchpoints. */
static bool translate_parts(struct x86_cpu *cpu, uint64_t linear, uint32_t size,
                            enum access_type type, enum accessor accessor, struct place parts[2])
{
    uint32_t first = size_in_page(linear, size);
    if (!access_translate(&cpu->engine, linear, type, accessor, &parts[0]) ||
        (first < size &&
         !access_translate(&cpu->engine, linear + first, type, accessor, &parts[1]))) {
        return false;
    }
    probes_note_access(&cpu->engine.core.probes, linear, size, type == ACCESS_WRITE);
    cpu->state.debug_traps |= x86_find_watchpoints(cpu, linear, size, type == ACCESS_WRITE);
    return true;
}

bool x86_load(struct x86_cpu *cpu, uint64_t linear, uint32_t size, enum accessor accessor,
              uint64_t *value)
{
    const uint8_t *ram = access_quickly(&cpu->engine, linear, size, false, accessor == AS_USER);
    if (ram != NULL && !cpu->engine.sees_accesses) {
        *value = 0;
        access_copy(value, ram, size);
        return true;
    }
    struct place parts[2] = {{0}};
    if (!translate_parts(cpu, linear, size, ACCESS_READ, accessor, parts)) {
        return false;
    }
    uint32_t first = size_in_page(linear, size);
    *value = access_load(&cpu->engine, parts[0], first);
    if (first < size) {
        *value |= access_load(&cpu->engine, parts[1], size - first) << (8 * first);
    }
    return true;
}

bool x86_store(struct x86_cpu *cpu, uint64_t linear, uint32_t size, enum accessor accessor,
               uint64_t value)
{
    uint8_t *ram = access_quickly(&cpu->engine, linear, size, true, accessor == AS_USER);
    if (ram != NULL && !cpu->engine.sees_accesses) {
        access_copy(ram, &value, size);
        return true;
    }
    struct place parts[2] = {{0}};
    if (!translate_parts(cpu, linear, size, ACCESS_WRITE, accessor, parts)) {
        return false;
    }
    uint32_t first = size_in_page(linear, size);
    access_store(&cpu->engine, parts[0], first, value & x86_size_mask(first));
    if (first < size) {
        access_store(&cpu->engine, parts[1], size - first, value >> (8 * first));
    }
    return true;
}

uint8_t *x86_map(struct core *core, uint64_t linear, size_t size)
{
    struct engine *engine = (struct engine *)core;
    uint64_t offset = linear % PAGE_BYTES;
    struct place page;
    if (size > PAGE_BYTES - offset || !code_cache_has_room(engine->cache) ||
        !access_translate(engine, linear - offset, ACCESS_WRITE, AS_SUPERVISOR, &page) ||
        page.bytes == NULL || memory_is_watched(&engine->memory, page.bytes)) {
        return NULL;
    }
    core->known.pages[1] = core->known.pages[0];
    core->known.pages[0] =
        (struct pmusim_known_page){linear - offset, core->known.epoch, page.bytes};
    return page.bytes + offset;
}

bool x86_decode_at(struct x86_cpu *cpu, uint64_t pc, struct x86_decoded *decoded)
{
    uint8_t bytes[X86_MAX_INSTRUCTION_BYTES];
    size_t available =
        access_read_ram(&cpu->engine, pc, ACCESS_FETCH, AS_OBSERVER, bytes, sizeof bytes);
    return x86_decode_for(cpu, bytes, available, decoded);
}
