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

static void remember(struct interpreter *interpreter, uint32_t address,
                     enum interpreter_access access, struct interpreter_mapping mapping)
{
    struct pages *pages = &interpreter->pages;
    struct known_page *known = &pages->known[page_index(address)];
    struct quick_page *quick = &pages->quick[page_index(address)];
    uint32_t tag = page_tag(address, 1);
    if ((known->tags[INTERPRETER_READ] | known->tags[INTERPRETER_WRITE]) == 0) {
        pages->used[pages->used_count++] = (uint16_t)page_index(address);
    }
    mapping.physical -= address % INTERPRETER_PAGE_BYTES;
    known->tags[access] = tag;
    known->mappings[access] = mapping;

    uint8_t *bytes =
        pmusim_ram_at(&interpreter->wiring.bus->ram, mapping.physical, INTERPRETER_PAGE_BYTES);
    if (quick->bytes != bytes) {
        *quick = (struct quick_page){.bytes = bytes};
    }
    bool is_plain = bytes != NULL && (access == INTERPRETER_READ ||
                                      !blocks_page_has_code(interpreter, mapping.physical));
    quick->tags[access] = is_plain ? tag : 0;
}

static bool look_up(struct interpreter *interpreter, uint32_t address,
                    enum interpreter_access access, struct interpreter_mapping *mapping)
{
    const struct known_page *known = &interpreter->pages.known[page_index(address)];
    if (known->tags[access] == page_tag(address, 1)) {
        *mapping = known->mappings[access];
        mapping->physical += address % INTERPRETER_PAGE_BYTES;
        return true;
    }
    if (!interpreter->isa->translate(interpreter, address, access, mapping)) {
        return false;
    }
    remember(interpreter, address, access, *mapping);
    return true;
}

static bool use_device(struct interpreter *interpreter, uint32_t physical, uint32_t size,
                       enum interpreter_access access, uint64_t *value)
{
    const struct pmusim_bus *bus = interpreter->wiring.bus;
    interpreter->needs_core = true;
    if (interpreter->isa->use_device != NULL) {
        return interpreter->isa->use_device(interpreter, physical, size, access, value);
    }
    if (access == INTERPRETER_READ) {
        bus->read(bus->context, PMUSIM_SPACE_MEMORY, physical, size, value);
    } else {
        bus->write(bus->context, PMUSIM_SPACE_MEMORY, physical, size, *value);
    }
    return true;
}

/* `bytes` are in the guest's order, and lie in one page. */
static bool transfer(struct interpreter *interpreter, struct interpreter_mapping mapping,
                     uint32_t size, enum interpreter_access access, uint8_t *bytes)
{
    uint8_t *ram = pmusim_ram_at(&interpreter->wiring.bus->ram, mapping.physical, size);
    if (ram == NULL) {
        bool big_endian = interpreter->isa->big_endian;
        uint64_t value = bytes_to_value(bytes, size, big_endian);
        if (!interpreter->is_exact ||
            !use_device(interpreter, mapping.physical, size, access, &value)) {
            return false;
        }
        value_to_bytes(bytes, size, big_endian, value);
        return true;
    }
    if (access == INTERPRETER_READ) {
        memcpy(bytes, ram, size);
    } else {
        if (blocks_cover(interpreter, mapping.physical, size)) {
            if (!interpreter->is_exact) {
                return false;
            }
            blocks_drop_page(interpreter, mapping.physical);
        }
        memcpy(ram, bytes, size);
    }
    if (interpreter->timing.state->models_memory) {
        timing_queue(&interpreter->timing, mapping.physical, size,
                     mapping.attributes | (access == INTERPRETER_WRITE ? TIMING_STORE : 0));
    }
    return true;
}

bool interpreter_access(struct interpreter *interpreter, uint32_t address, uint32_t size,
                        enum interpreter_access access, uint64_t value)
{
    if (address % size != 0 &&
        !interpreter->isa->allows_misaligned(interpreter, address, size, access)) {
        return false;
    }
    uint32_t in_page = INTERPRETER_PAGE_BYTES - address % INTERPRETER_PAGE_BYTES;
    bool is_split = in_page < size;
    struct interpreter_mapping first;
    struct interpreter_mapping second;
    uint8_t bytes[sizeof value];
    value_to_bytes(bytes, size, interpreter->isa->big_endian, value);
    if (!look_up(interpreter, address, access, &first) ||
        (is_split && !look_up(interpreter, address + in_page, access, &second)) ||
        !transfer(interpreter, first, is_split ? in_page : size, access, bytes) ||
        (is_split && !transfer(interpreter, second, size - in_page, access, bytes + in_page))) {
        return false;
    }

    probes_note_access(&interpreter->core.probes, address, size, access == INTERPRETER_WRITE);
    struct pmusim_instruction *record = &interpreter->record;
    interpreter->loaded = bytes_to_value(bytes, size, interpreter->isa->big_endian);
    if (access == INTERPRETER_READ) {
        record->loads++;
    } else {
        record->stores++;
        record->store_address = first.physical;
        record->store_size = size;
        record->store_value = interpreter->loaded;
    }
    return true;
}

static uint8_t *peek(struct interpreter *interpreter, uint64_t address, uint32_t *physical)
{
    struct interpreter_mapping mapping;
    if (address > UINT32_MAX ||
        !interpreter->isa->translate(interpreter, (uint32_t)address, INTERPRETER_PEEK, &mapping)) {
        return NULL;
    }
    *physical = mapping.physical;
    return pmusim_ram_at(&interpreter->wiring.bus->ram, mapping.physical, 1);
}

bool interpreter_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint32_t physical = 0;
        const uint8_t *byte = peek((struct interpreter *)core, address + i, &physical);
        if (byte == NULL) {
            return false;
        }
        ((uint8_t *)bytes)[i] = *byte;
    }
    return true;
}

bool interpreter_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size)
{
    struct interpreter *interpreter = (struct interpreter *)core;
    for (size_t i = 0; i < size; i++) {
        uint32_t physical = 0;
        uint8_t *byte = peek(interpreter, address + i, &physical);
        if (byte == NULL) {
            return false;
        }
        blocks_drop_page(interpreter, physical);
        *byte = ((const uint8_t *)bytes)[i];
    }
    return true;
}

void interpreter_drop_code(struct interpreter *interpreter, uint32_t address)
{
    uint32_t physical = 0;
    if (peek(interpreter, address, &physical) != NULL) {
        blocks_drop_page(interpreter, physical);
    }
}
