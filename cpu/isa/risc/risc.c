#include "cpu/isa/risc/risc.h"

/* The guest's own accesses. */

static enum accessor accessor_of(struct risc *risc)
{
    return risc->engine.isa->level(&risc->engine) == PMUSIM_USER ? AS_USER : AS_SUPERVISOR;
}

bool risc_translate(struct risc *risc, uint64_t address, enum access_type type, struct place *place)
{
    return access_translate(&risc->engine, address, type, accessor_of(risc), place);
}

static uint32_t swap_for(const struct risc *risc, struct place place, uint32_t word)
{
    return place.bytes != NULL && risc->swaps_data ? __builtin_bswap32(word) : word;
}

bool risc_load(struct risc *risc, uint64_t address, uint32_t *value)
{
    struct place place;
    if (!risc_translate(risc, address, ACCESS_READ, &place)) {
        return false;
    }
    *value = swap_for(risc, place, (uint32_t)access_load(&risc->engine, place, sizeof *value));
    access_note(&risc->engine, address, place, sizeof *value, false, *value);
    return true;
}

bool risc_store(struct risc *risc, uint64_t address, uint32_t value)
{
    struct place place;
    if (!risc_translate(risc, address, ACCESS_WRITE, &place)) {
        return false;
    }
    access_store(&risc->engine, place, sizeof value, swap_for(risc, place, value));
    access_note(&risc->engine, address, place, sizeof value, true, value);
    return true;
}

size_t risc_fetch(struct risc *risc, uint64_t address, void *bytes, size_t size)
{
    return access_read_ram(&risc->engine, address, ACCESS_FETCH, accessor_of(risc), bytes, size);
}

/* An observer's. */

static bool is_address(const struct core *core, uint64_t address)
{
    return address <= UINT32_MAX || ((const struct risc *)core)->is_64_bit;
}

bool risc_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size)
{
    return is_address(core, address) && access_read_ram((struct engine *)core, address, ACCESS_READ,
                                                        AS_OBSERVER, bytes, size) == size;
}

bool risc_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size)
{
    return is_address(core, address) &&
           access_write_ram((struct engine *)core, address, AS_OBSERVER, bytes, size) == size;
}

uint8_t *risc_map_virtual(struct core *core, uint64_t address, size_t size)
{
    (void)core;
    (void)address;
    (void)size;
    return NULL; /* no such chip's monitor writes to memory */
}

bool risc_has_handler(struct risc *risc, uint64_t vector)
{
    uint32_t word = 0;
    while (risc_read_virtual(&risc->engine.core, vector, &word, sizeof word) && word == 0 &&
           (vector += sizeof word) % PAGE_BYTES != 0) {
    }
    return word != 0;
}

/* Semihosting. */

static void ask_host(struct risc *risc, uint64_t request, uint32_t value)
{
    const struct pmusim_bus *bus = risc->engine.wiring.bus;
    bus->write(bus->context, PMUSIM_SPACE_HOST, request, sizeof value, value);
}

uint64_t risc_print(struct risc *risc, uint64_t address, uint64_t size)
{
    uint64_t done = 0;
    uint8_t byte = 0;
    for (; done < size && risc_read_virtual(&risc->engine.core, address + done, &byte, 1); done++) {
        ask_host(risc, PMUSIM_HOST_OUTPUT, byte);
    }
    return done;
}

void risc_exit(struct risc *risc, uint32_t code)
{
    ask_host(risc, PMUSIM_HOST_EXIT, code);
}
