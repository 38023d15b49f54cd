#include "cpu/unicorn/access.h"

enum { WIDEST_DEVICE_ACCESS = 4 };

static bool allows(const struct memory *memory, const struct tlb_entry *entry, uint64_t page,
                   enum access_type type)
{
    if (type == ACCESS_WRITE) {
        return entry->write == page || (entry->write == page + TLB_WATCHED &&
                                        memory_is_watched(memory, tlb_host_address(entry, page)));
    }
    return type == ACCESS_READ ? entry->read == page : tlb_holds(entry, page) && entry->code != 0;
}

struct place access_place(const struct engine *engine, uint64_t physical)
{
    return (struct place){physical, pmusim_ram_at(engine->memory.ram, physical, 1)};
}

bool access_translate(struct engine *engine, uint64_t address, enum access_type type,
                      enum accessor accessor, struct place *place)
{
    struct tlb *tlb = &access_tlbs(engine)[accessor == AS_USER];
    const struct tlb_entry *entry = &tlb->entries[tlb_index_of(address)];
    if (allows(&engine->memory, entry, address - address % PAGE_BYTES, type)) {
        place->bytes = tlb_host_address(entry, address);
        place->physical = memory_physical(&engine->memory, place->bytes);
        return true;
    }
    struct mapping mapping;
    mapping.descriptor_count = 0;
    mapping.is_execute_only = mapping.is_divided = false;
    if (!engine->isa->walk(engine, address, type, accessor, &mapping)) {
        return false;
    }
    *place = access_place(engine, mapping.physical);
    if (place->bytes != NULL && accessor != AS_OBSERVER && !mapping.is_divided) {
        memory_map(&engine->memory, tlb, address, place->bytes, &mapping);
    }
    return true;
}

uint64_t access_load(struct engine *engine, struct place place, uint32_t size)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    uint64_t value = 0;
    if (place.bytes != NULL) {
        memcpy(&value, place.bytes, size);
    } else {
        engine->has_used_bus = true;
        bus->read(bus->context, PMUSIM_SPACE_MEMORY, place.physical, size, &value);
    }
    return value;
}

void access_store(struct engine *engine, struct place place, uint32_t size, uint64_t value)
{
    const struct pmusim_bus *bus = engine->wiring.bus;
    if (place.bytes != NULL) {
        memcpy(place.bytes, &value, size);
        memory_note_store(&engine->memory, place.bytes, size);
    } else {
        engine->has_used_bus = true;
        bus->write(bus->context, PMUSIM_SPACE_MEMORY, place.physical, size, value);
    }
}

size_t access_read_ram(struct engine *engine, uint64_t address, enum access_type type,
                       enum accessor accessor, void *bytes, size_t size)
{
    size_t done = 0;
    struct place place;
    while (done < size && access_translate(engine, address + done, type, accessor, &place) &&
           place.bytes != NULL) {
        uint32_t part = size_in_page(address + done, size - done);
        memcpy((uint8_t *)bytes + done, place.bytes, part);
        done += part;
    }
    return done;
}

size_t access_write_ram(struct engine *engine, uint64_t address, enum accessor accessor,
                        const void *bytes, size_t size)
{
    size_t done = 0;
    struct place place;
    while (done < size &&
           access_translate(engine, address + done, ACCESS_WRITE, accessor, &place) &&
           place.bytes != NULL) {
        uint32_t part = size_in_page(address + done, size - done);
        memcpy(place.bytes, (const uint8_t *)bytes + done, part);
        memory_note_store(&engine->memory, place.bytes, part);
        done += part;
    }
    return done;
}

void access_note(struct engine *engine, uint64_t address, struct place place, uint32_t size,
                 bool is_store, uint64_t value)
{
    reporter_access(&engine->reporter, is_store, place.physical, size, value);
    probes_note_access(&engine->core.probes, address, size, is_store);
    if (engine->timing.state->models_memory && place.bytes != NULL) {
        engine->queued_addresses[engine->timing.queue_length] = address;
        timing_queue(&engine->timing, place.physical, size_in_page(address, size),
                     is_store ? TIMING_STORE : 0);
    }
}

/* Leaving the generated code. */

static void locate(struct engine *engine, uintptr_t host_pc)
{
    const struct block *block = code_cache_block_at(engine->cache, host_pc);
    uintptr_t offset = host_pc - (uintptr_t)block->code;
    uint32_t index = 0;
    while (index < block->count && block->instructions[index].code_end < offset) {
        index++;
    }
    if (index == block->count) {
        uint32_t position = engine->target->state->position;
        block = engine->cache->numbered[position / MAX_BLOCK_INSTRUCTIONS];
        index = position % MAX_BLOCK_INSTRUCTIONS;
    }
    engine->block = block;
    engine->instruction = &block->instructions[index];
}

void access_unwind(void *context, uintptr_t host_pc)
{
    struct engine *engine = context;
    if (engine->is_in_blocks) {
        locate(engine, host_pc);
    }
    engine->target->ops->restore(engine->target, engine->block, engine->instruction);
    engine->is_unwound = true;
}

_Noreturn void access_give_up(struct engine *engine, enum engine_stop stop)
{
    engine->stop = stop;
    siglongjmp(*engine->target->unwinding, 1);
}

_Noreturn static void give_up(struct engine *engine, const struct access *access,
                              enum engine_stop stop)
{
    if (access->host_pc != 0) {
        access_unwind(engine, access->host_pc);
    }
    access_give_up(engine, stop);
}

/* The slow path. */

struct pieces {
    struct place places[2];
    uint32_t sizes[2]; /* the second is 0 unless the access crosses into another page */
};

static bool needs_step(struct engine *engine, const struct access *access, enum access_type type,
                       const struct pieces *pieces)
{
    /* A block knows nothing of the accesses that its helpers make. */
    bool minds_helpers = (engine->mode & (MODE_MODELS_MEMORY | MODE_OBSERVED)) != 0;
    for (size_t i = 0; i < 2 && pieces->sizes[i] != 0; i++) {
        const uint8_t *bytes = pieces->places[i].bytes;
        if (bytes == NULL || (type == ACCESS_WRITE &&
                              memory_store_drops(&engine->memory, bytes, pieces->sizes[i]))) {
            return true;
        }
        /* A later store of the same helper may need a step, and this one could not be undone. */
        minds_helpers |= type == ACCESS_WRITE && memory_is_watched(&engine->memory, bytes);
    }
    if (minds_helpers) {
        locate(engine, access->host_pc);
        return engine->instruction->calls_helper;
    }
    return false;
}

/* Only a step gives the load of a read-modify-write the fault of a store. */
static bool modifies_in_block(struct engine *engine, const struct access *access)
{
    if (engine->is_in_blocks) {
        locate(engine, access->host_pc);
    }
    return engine->is_in_blocks && (engine->instruction->traits & TRAIT_MODIFIES) != 0;
}

/* Translates both pages of an access before any of it is made. */
static struct pieces resolve(struct engine *engine, const struct access *access,
                             enum access_type type)
{
    if ((access->address & (access->alignment - 1)) != 0) {
        engine->misaligned_address = access->address;
        give_up(engine, access, STOP_MISALIGNED);
    }
    if (engine->isa->check_access != NULL &&
        !engine->isa->check_access(engine, access, type == ACCESS_WRITE)) {
        give_up(engine, access, engine->is_in_blocks ? STOP_NONE : STOP_FAULT);
    }
    enum access_type needed = (engine->access_traits & TRAIT_MODIFIES) ? ACCESS_WRITE : type;
    uint32_t first = size_in_page(access->address, access->size);
    struct pieces pieces = {.sizes = {first, access->size - first}};
    engine->marking = engine->is_in_blocks ? MARKING_BARRED : MARKING_ALLOWED;
    bool is_mapped = true;
    for (uint32_t i = 0; i < 2 && is_mapped && pieces.sizes[i] != 0; i++) {
        engine->access_size = pieces.sizes[i];
        is_mapped = access_translate(engine, access->address + (i != 0 ? first : 0), needed,
                                     access->is_user, &pieces.places[i]);
    }
    bool needs_marking = engine->marking == MARKING_NEEDED;
    engine->marking = MARKING_ALLOWED;
    if (!is_mapped) {
        give_up(engine, access,
                needs_marking || modifies_in_block(engine, access) ? STOP_NONE : STOP_FAULT);
    }
    if (!engine->is_in_blocks) {
        if (pieces.places[0].bytes == NULL && !engine->has_used_bus && engine_is_early(engine)) {
            give_up(engine, access, STOP_PAUSED);
        }
    } else if (needs_step(engine, access, type, &pieces)) {
        give_up(engine, access, STOP_NONE);
    }
    return pieces;
}

static struct pieces resolve_and_note(struct engine *engine, const struct access *access,
                                      enum access_type type, uint64_t value)
{
    const struct pieces pieces = resolve(engine, access, type);
    if (!engine->is_in_blocks) {
        access_note(engine, access->address, pieces.places[0], access->size, type == ACCESS_WRITE,
                    value);
    }
    return pieces;
}

static uint64_t reverse_if(bool condition, uint64_t value, uint32_t size)
{
    return condition ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

/* The next part of an access that can be made at once. A device takes aligned words or bytes. */
static uint32_t next_part(const struct pieces *pieces, uint32_t done, struct place *place)
{
    bool is_second = done >= pieces->sizes[0];
    uint32_t offset = is_second ? done - pieces->sizes[0] : done;
    uint32_t size = pieces->sizes[is_second];
    *place = pieces->places[is_second];
    place->physical += offset;
    if (place->bytes != NULL) {
        return size;
    }
    size = size < WIDEST_DEVICE_ACCESS ? size : WIDEST_DEVICE_ACCESS;
    return pieces->sizes[1] == 0 && pieces->places[0].physical % size == 0 ? size : 1;
}

/* Most accesses that come here are a helper's, and would have hit the TLB. */
static inline uint8_t *find_quickly(struct engine *engine, const struct access *access,
                                    bool is_store, uint64_t value)
{
    if ((access->address & (access->alignment - 1)) != 0 ||
        (engine->sees_accesses && engine->is_in_blocks) ||
        (engine->access_traits & TRAIT_CHECKED)) {
        return NULL;
    }
    uint8_t *bytes = access_quickly(engine, access->address, access->size,
                                    is_store || engine->access_traits != 0, access->is_user);
    if (bytes != NULL && engine->sees_accesses) {
        access_note(engine, access->address,
                    (struct place){memory_physical(&engine->memory, bytes), bytes}, access->size,
                    is_store, value);
    }
    return bytes;
}

/* The slow load and the slow store both handle bytes in the order of their addresses. A device's
 * register is a number, which is converted to or from bytes in the guest's byte order. */

uint64_t access_load_slowly(void *context, const struct access *access)
{
    struct engine *engine = context;
    uint64_t bytes = 0;
    const uint8_t *ram = find_quickly(engine, access, false, 0);
    if (ram != NULL) {
        access_copy(&bytes, ram, access->size);
        return reverse_if(access->is_big_endian, bytes, access->size);
    }
    const struct pieces pieces = resolve_and_note(engine, access, ACCESS_READ, 0);
    for (uint32_t done = 0, size = 0; done < access->size; done += size) {
        struct place place;
        size = next_part(&pieces, done, &place);
        bool is_reversed = place.bytes == NULL && engine->wiring.is_big_endian;
        bytes |= reverse_if(is_reversed, access_load(engine, place, size), size) << 8 * done;
    }
    return reverse_if(access->is_big_endian, bytes, access->size);
}

void access_store_slowly(void *context, const struct access *access, uint64_t value)
{
    struct engine *engine = context;
    uint64_t bytes = reverse_if(access->is_big_endian, value, access->size);
    uint8_t *ram = find_quickly(engine, access, true, value);
    if (ram != NULL) {
        access_copy(ram, &bytes, access->size);
        return;
    }
    const struct pieces pieces = resolve_and_note(engine, access, ACCESS_WRITE, value);
    for (uint32_t done = 0, size = 0; done < access->size; done += size) {
        struct place place;
        size = next_part(&pieces, done, &place);
        bool is_reversed = place.bytes == NULL && engine->wiring.is_big_endian;
        uint64_t part = bytes >> 8 * done & UINT64_MAX >> (64 - 8 * size);
        if (place.bytes == NULL) {
            engine->core.last_pc = engine_instruction_pc(engine);
        }
        access_store(engine, place, size, reverse_if(is_reversed, part, size));
    }
}

void access_load_bytes(struct engine *engine, const struct access *access, void *bytes)
{
    const uint8_t *ram = find_quickly(engine, access, false, 0);
    if (ram != NULL) {
        access_copy(bytes, ram, access->size);
        return;
    }
    const struct pieces pieces = resolve_and_note(engine, access, ACCESS_READ, 0);
    for (uint32_t done = 0, size = 0; done < access->size; done += size) {
        struct place place;
        size = next_part(&pieces, done, &place);
        uint64_t value = place.bytes == NULL ? access_load(engine, place, size) : 0;
        memcpy((uint8_t *)bytes + done, place.bytes != NULL ? place.bytes : (uint8_t *)&value,
               size);
    }
}

void access_store_bytes(struct engine *engine, const struct access *access, const void *bytes)
{
    uint64_t value = 0;
    access_copy(&value, bytes, access->size < sizeof value ? access->size : sizeof value);
    uint8_t *ram = find_quickly(engine, access, true, value);
    if (ram != NULL) {
        access_copy(ram, bytes, access->size);
        return;
    }
    const struct pieces pieces = resolve_and_note(engine, access, ACCESS_WRITE, value);
    for (uint32_t done = 0, size = 0; done < access->size; done += size) {
        struct place place;
        size = next_part(&pieces, done, &place);
        value = 0;
        memcpy(place.bytes != NULL ? place.bytes : (uint8_t *)&value, (const uint8_t *)bytes + done,
               size);
        if (place.bytes != NULL) {
            memory_note_store(&engine->memory, place.bytes, size);
        } else {
            access_store(engine, place, size, value);
        }
    }
}

void access_probe_store(struct engine *engine, const struct access *access)
{
    if (access_quickly(engine, access->address, access->size, true, access->is_user) == NULL) {
        resolve(engine, access, ACCESS_WRITE);
    }
}
