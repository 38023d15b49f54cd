/* Paging in its three formats, and the core's own accesses by linear address. */
#include "cpu/unicorn/x86/cpu.h"

#include <string.h>

#define ENTRY_PRESENT (1ULL << 0)
#define ENTRY_WRITABLE (1ULL << 1)
#define ENTRY_USER (1ULL << 2)
#define ENTRY_ACCESSED (1ULL << 5)
#define ENTRY_DIRTY (1ULL << 6)
#define ENTRY_LARGE (1ULL << 7)
#define ENTRY_NO_EXECUTE (1ULL << 63)
#define ENTRY_ADDRESS 0x0000000ffffff000ULL /* every chip here has 36 address bits */
#define ENTRY_RESERVED_64 0x000ffff000000000ULL
#define ENTRY_RESERVED_PAE 0x7ffffff000000000ULL

enum {
    PAGE_SHIFT = 12,
    MAX_LEVELS = 4,

    ERROR_PRESENT = 1U << 0,
    ERROR_WRITE = 1U << 1,
    ERROR_USER = 1U << 2,
    ERROR_RESERVED = 1U << 3,
    ERROR_FETCH = 1U << 4,
};

struct walk {
    uint8_t *entries[MAX_LEVELS]; /* those that have an accessed bit; the last maps the page */
    uint32_t count;
    uint64_t allowed; /* ENTRY_WRITABLE and ENTRY_USER, where every level has them */
    bool executable;
    uint64_t physical;
    uint32_t error_code;
};

static bool walk_tables(const struct x86_cpu *cpu, uint64_t linear, struct walk *walk)
{
    const struct x86_registers *regs = cpu->regs;
    bool wide = (regs->cr[4] & CR4_PAE) != 0;
    bool is_long = (regs->efer & EFER_LMA) != 0;
    uint32_t entry_size = wide ? 8 : 4;
    uint32_t index_bits = wide ? 9 : 10;
    uint32_t large_shift = wide || (regs->cr[4] & CR4_PSE) ? PAGE_SHIFT + index_bits : 0;
    uint64_t reserved = (is_long ? ENTRY_RESERVED_64 : ENTRY_RESERVED_PAE) |
                        ((regs->efer & EFER_NXE) ? 0 : ENTRY_NO_EXECUTE);
    uint64_t table = regs->cr[3] & (wide && !is_long ? 0xffffffe0 : ENTRY_ADDRESS);

    *walk = (struct walk){.allowed = ENTRY_WRITABLE | ENTRY_USER, .executable = true};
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
        bool large = (entry & ENTRY_LARGE) != 0 && shift == large_shift;
        uint64_t misaligned = large ? offset_mask & ~0x1fffULL : 0;
        if ((entry & (reserved | misaligned)) != 0 || (shift > 22 && (entry & ENTRY_LARGE) != 0)) {
            walk->error_code = ERROR_PRESENT | ERROR_RESERVED;
            return false;
        }
        if (is_long || shift != 30) { /* PAE's four top entries have no permissions */
            walk->allowed &= entry;
            walk->executable &= (entry & ENTRY_NO_EXECUTE) == 0;
            walk->entries[walk->count++] = at;
        }
        table = entry & ENTRY_ADDRESS;
        if (large || shift == PAGE_SHIFT) {
            walk->physical = (table & ~offset_mask) | (linear & offset_mask);
            walk->error_code = ERROR_PRESENT;
            return true;
        }
    }
}

static bool page_fault(struct x86_cpu *cpu, uint64_t linear, enum access_type type,
                       enum x86_accessor accessor, uint32_t error_code)
{
    bool reports_fetch = (cpu->regs->efer & EFER_NXE) && (cpu->regs->cr[4] & CR4_PAE);
    error_code |= type == ACCESS_WRITE ? ERROR_WRITE : 0;
    error_code |= accessor == AS_USER ? ERROR_USER : 0;
    error_code |= type == ACCESS_FETCH && reports_fetch ? ERROR_FETCH : 0;
    cpu->fault = (struct x86_fault){VECTOR_PF, error_code, linear};
    return false;
}

bool x86_translate(struct x86_cpu *cpu, uint64_t linear, enum access_type type,
                   enum x86_accessor accessor, struct mapping *mapping)
{
    if ((cpu->regs->efer & EFER_LMA) == 0) {
        linear = (uint32_t)linear;
    } else if (!x86_is_canonical(linear)) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if ((cpu->regs->cr[0] & CR0_PG) == 0) {
        *mapping = (struct mapping){linear, true, true};
        return true;
    }

    struct walk walk;
    if (!walk_tables(cpu, linear, &walk)) {
        return page_fault(cpu, linear, type, accessor, walk.error_code);
    }
    *mapping = (struct mapping){.physical = walk.physical, .executable = walk.executable};
    if (accessor == AS_OBSERVER) {
        return true;
    }
    bool writable = (walk.allowed & ENTRY_WRITABLE) != 0 ||
                    (accessor == AS_SUPERVISOR && (cpu->regs->cr[0] & CR0_WP) == 0);
    if ((accessor == AS_USER && (walk.allowed & ENTRY_USER) == 0) ||
        (type == ACCESS_WRITE && !writable) || (type == ACCESS_FETCH && !walk.executable)) {
        return page_fault(cpu, linear, type, accessor, walk.error_code);
    }

    for (uint32_t i = 0; i < walk.count; i++) {
        *walk.entries[i] |= ENTRY_ACCESSED;
    }
    uint8_t *last = walk.entries[walk.count - 1];
    *last |= type == ACCESS_WRITE ? ENTRY_DIRTY : 0;
    mapping->writable = writable && (*last & ENTRY_DIRTY) != 0;
    return true;
}

static size_t bytes_in_page(uint64_t address, size_t size)
{
    size_t room = PAGE_BYTES - address % PAGE_BYTES;
    return size < room ? size : room;
}

/* Translates both pages of an access before any of it is made. */
static bool translate_parts(struct x86_cpu *cpu, uint64_t linear, uint32_t size,
                            enum access_type type, enum x86_accessor accessor,
                            struct mapping parts[2])
{
    size_t first = bytes_in_page(linear, size);
    return x86_translate(cpu, linear, type, accessor, &parts[0]) &&
           (first == size || x86_translate(cpu, linear + first, type, accessor, &parts[1]));
}

bool x86_load(struct x86_cpu *cpu, uint64_t linear, uint32_t size, enum x86_accessor accessor,
              uint64_t *value)
{
    struct mapping parts[2] = {{0}};
    if (!translate_parts(cpu, linear, size, ACCESS_READ, accessor, parts)) {
        return false;
    }
    probes_note_access(&cpu->engine.core.probes, linear, size, false);
    uint32_t first = (uint32_t)bytes_in_page(linear, size);
    *value = memory_load(&cpu->engine, parts[0].physical, first);
    if (first < size) {
        *value |= memory_load(&cpu->engine, parts[1].physical, size - first) << (8 * first);
    }
    return true;
}

bool x86_store(struct x86_cpu *cpu, uint64_t linear, uint32_t size, enum x86_accessor accessor,
               uint64_t value)
{
    struct mapping parts[2] = {{0}};
    if (!translate_parts(cpu, linear, size, ACCESS_WRITE, accessor, parts)) {
        return false;
    }
    probes_note_access(&cpu->engine.core.probes, linear, size, true);
    uint32_t first = (uint32_t)bytes_in_page(linear, size);
    memory_store(&cpu->engine, parts[0].physical, first, value & x86_size_mask(first));
    if (first < size) {
        memory_store(&cpu->engine, parts[1].physical, size - first, value >> (8 * first));
    }
    return true;
}

size_t x86_read_ram(struct x86_cpu *cpu, uint64_t linear, enum access_type type,
                    enum x86_accessor accessor, void *bytes, size_t size)
{
    size_t done = 0;
    struct mapping mapping = {0};
    while (done < size && x86_translate(cpu, linear + done, type, accessor, &mapping)) {
        size_t part = bytes_in_page(linear + done, size - done);
        const uint8_t *ram = pmusim_ram_at(&cpu->engine.wiring.bus->ram, mapping.physical, part);
        if (ram == NULL) {
            break;
        }
        memcpy((uint8_t *)bytes + done, ram, part);
        done += part;
    }
    return done;
}

size_t x86_write_ram(struct x86_cpu *cpu, uint64_t linear, const void *bytes, size_t size)
{
    size_t done = 0;
    struct mapping mapping = {0};
    while (done < size &&
           x86_translate(cpu, linear + done, ACCESS_WRITE, AS_SUPERVISOR, &mapping)) {
        size_t part = bytes_in_page(linear + done, size - done);
        uint8_t *ram = pmusim_ram_at(&cpu->engine.wiring.bus->ram, mapping.physical, part);
        if (ram == NULL) {
            break;
        }
        memcpy(ram, (const uint8_t *)bytes + done, part);
        memory_note_write(&cpu->engine, mapping.physical, part);
        done += part;
    }
    return done;
}

uint8_t *x86_map(struct core *core, uint64_t linear, size_t size)
{
    struct x86_cpu *cpu = (struct x86_cpu *)core;
    uint64_t offset = linear % PAGE_BYTES;
    if (size > PAGE_BYTES - offset) {
        return NULL;
    }
    struct mapping mapping;
    if (!x86_translate(cpu, linear - offset, ACCESS_WRITE, AS_SUPERVISOR, &mapping)) {
        return NULL;
    }
    uint8_t *bytes = memory_data_page(&cpu->engine, mapping.physical);
    if (bytes == NULL) {
        return NULL;
    }
    core->known.pages[1] = core->known.pages[0];
    core->known.pages[0] = (struct pmusim_known_page){linear - offset, core->known.epoch, bytes};
    return bytes + offset;
}

bool x86_decode_at(struct x86_cpu *cpu, uint64_t pc, struct x86_decoded *decoded)
{
    uint8_t bytes[X86_MAX_INSTRUCTION_BYTES];
    size_t available = x86_read_ram(cpu, pc, ACCESS_FETCH, AS_OBSERVER, bytes, sizeof bytes);
    return x86_decode(bytes, available, x86_code_size(cpu), decoded);
}
