/* Loads and stores that the quick pages do not serve: first touches, devices, misaligned ones,
 * stores near code, and all of them while they are being observed. */
#include "cpu/interpreter/interpreter.h"

void pages_flush(struct pages *pages)
{
    for (uint32_t i = 0; i < pages->used_count; i++) {
        pages->quick[pages->used[i]] = (struct quick_page){0};
        pages->known[pages->used[i]] = (struct known_page){0};
    }
    pages->used_count = 0;
}

static void remember(struct native *native, uint32_t address, enum native_access access,
                     struct native_mapping mapping)
{
    struct pages *pages = &native->pages;
    struct known_page *known = &pages->known[page_index(address)];
    struct quick_page *quick = &pages->quick[page_index(address)];
    uint32_t tag = page_tag(address, 1);
    if ((known->tags[NATIVE_READ] | known->tags[NATIVE_WRITE]) == 0) {
        pages->used[pages->used_count++] = (uint16_t)page_index(address);
    }
    mapping.physical -= address % NATIVE_PAGE_BYTES;
    known->tags[access] = tag;
    known->mappings[access] = mapping;

    uint8_t *bytes = pmusim_ram_at(&native->wiring.bus->ram, mapping.physical, NATIVE_PAGE_BYTES);
    if (quick->bytes != bytes) {
        *quick = (struct quick_page){.bytes = bytes};
    }
    bool is_plain =
        bytes != NULL && (access == NATIVE_READ || !blocks_page_has_code(native, mapping.physical));
    quick->tags[access] = is_plain ? tag : 0;
}

static bool look_up(struct native *native, uint32_t address, enum native_access access,
                    struct native_mapping *mapping)
{
    const struct known_page *known = &native->pages.known[page_index(address)];
    if (known->tags[access] == page_tag(address, 1)) {
        *mapping = known->mappings[access];
        mapping->physical += address % NATIVE_PAGE_BYTES;
        return true;
    }
    if (!native->isa->translate(native, address, access, mapping)) {
        return false;
    }
    remember(native, address, access, *mapping);
    return true;
}

static bool use_device(struct native *native, uint32_t physical, uint32_t size,
                       enum native_access access, uint64_t *value)
{
    const struct pmusim_bus *bus = native->wiring.bus;
    native->needs_core = true;
    if (native->isa->use_device != NULL) {
        return native->isa->use_device(native, physical, size, access, value);
    }
    if (access == NATIVE_READ) {
        bus->read(bus->context, PMUSIM_SPACE_MEMORY, physical, size, value);
    } else {
        bus->write(bus->context, PMUSIM_SPACE_MEMORY, physical, size, *value);
    }
    return true;
}

/* `bytes` are in the guest's order, and lie in one page. */
static bool transfer(struct native *native, struct native_mapping mapping, uint32_t size,
                     enum native_access access, uint8_t *bytes)
{
    uint8_t *ram = pmusim_ram_at(&native->wiring.bus->ram, mapping.physical, size);
    if (ram == NULL) {
        bool big_endian = native->isa->big_endian;
        uint64_t value = bytes_to_value(bytes, size, big_endian);
        if (!native->is_exact || !use_device(native, mapping.physical, size, access, &value)) {
            return false;
        }
        value_to_bytes(bytes, size, big_endian, value);
        return true;
    }
    if (access == NATIVE_READ) {
        memcpy(bytes, ram, size);
    } else {
        if (blocks_cover(native, mapping.physical, size)) {
            if (!native->is_exact) {
                return false;
            }
            blocks_drop_page(native, mapping.physical);
        }
        memcpy(ram, bytes, size);
    }
    if (native->timing.state->models_memory) {
        timing_queue(&native->timing, mapping.physical, size,
                     mapping.attributes | (access == NATIVE_WRITE ? TIMING_STORE : 0));
    }
    return true;
}

bool native_access(struct native *native, uint32_t address, uint32_t size,
                   enum native_access access, uint64_t value)
{
    if (address % size != 0 && !native->isa->allows_misaligned(native, address, size, access)) {
        return false;
    }
    uint32_t in_page = NATIVE_PAGE_BYTES - address % NATIVE_PAGE_BYTES;
    bool is_split = in_page < size;
    struct native_mapping first;
    struct native_mapping second;
    uint8_t bytes[sizeof value];
    value_to_bytes(bytes, size, native->isa->big_endian, value);
    if (!look_up(native, address, access, &first) ||
        (is_split && !look_up(native, address + in_page, access, &second)) ||
        !transfer(native, first, is_split ? in_page : size, access, bytes) ||
        (is_split && !transfer(native, second, size - in_page, access, bytes + in_page))) {
        return false;
    }

    probes_note_access(&native->core.probes, address, size, access == NATIVE_WRITE);
    struct pmusim_instruction *record = &native->record;
    native->loaded = bytes_to_value(bytes, size, native->isa->big_endian);
    if (access == NATIVE_READ) {
        record->loads++;
    } else {
        record->stores++;
        record->store_address = first.physical;
        record->store_size = size;
        record->store_value = native->loaded;
    }
    return true;
}

static uint8_t *peek(struct native *native, uint64_t address, uint32_t *physical)
{
    struct native_mapping mapping;
    if (address > UINT32_MAX ||
        !native->isa->translate(native, (uint32_t)address, NATIVE_PEEK, &mapping)) {
        return NULL;
    }
    *physical = mapping.physical;
    return pmusim_ram_at(&native->wiring.bus->ram, mapping.physical, 1);
}

bool native_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint32_t physical = 0;
        const uint8_t *byte = peek((struct native *)core, address + i, &physical);
        if (byte == NULL) {
            return false;
        }
        ((uint8_t *)bytes)[i] = *byte;
    }
    return true;
}

bool native_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size)
{
    struct native *native = (struct native *)core;
    for (size_t i = 0; i < size; i++) {
        uint32_t physical = 0;
        uint8_t *byte = peek(native, address + i, &physical);
        if (byte == NULL) {
            return false;
        }
        blocks_drop_page(native, physical);
        *byte = ((const uint8_t *)bytes)[i];
    }
    return true;
}

void native_drop_code(struct native *native, uint32_t address)
{
    uint32_t physical = 0;
    if (peek(native, address, &physical) != NULL) {
        blocks_drop_page(native, physical);
    }
}
