#include "cpu/unicorn/risc/risc.h"

#include <string.h>

bool risc_open(struct risc *risc, const struct isa *isa, int32_t unicorn_model,
               const struct core_wiring *wiring, struct pmusim_error *error)
{
    struct engine *engine = &risc->engine;
    if (!engine_open(engine, isa, unicorn_model, wiring, error)) {
        return false;
    }
    risc->swaps_data = wiring->is_big_endian;
    risc->registers = find_live_registers(engine->uc, &risc->registers_size);
    engine->core.state_size = risc->state_size + sizeof engine->delayed + risc->registers_size +
                              engine->timing.state_size;
    return risc->registers != NULL || fail_unknown_layout(error, "engine");
}

enum engine_stop risc_run(struct risc *risc)
{
    struct engine *engine = &risc->engine;
    struct memory *memory = &engine->memory;
    struct mapping mapping;
    engine->pause_after_one = false;
    enum engine_stop stop = engine_run(engine);
    while (stop == STOP_REFUSED && engine->isa->translate(engine, *memory->refused_address,
                                                          memory->refused_type, &mapping)) {
        memory_admit(engine);
        stop = engine_run(engine);
    }
    if (memory->admitting) {
        memory_end_admission(engine);
    }
    risc->crashed = stop == STOP_BROKEN;
    return stop;
}

/* The guest's own accesses. */

static bool begin_access(struct risc *risc, uint32_t address, enum access_type type,
                         uint64_t *physical, bool *is_swapped)
{
    struct engine *engine = &risc->engine;
    struct mapping mapping;
    if (!engine->isa->translate(engine, address, type, &mapping)) {
        return false;
    }
    bool is_ram = pmusim_ram_at(&engine->wiring.bus->ram, mapping.physical, 4) != NULL;
    if (is_ram && engine->timing.state->models_memory) {
        timing_queue(&engine->timing, (uint32_t)mapping.physical, 4,
                     type == ACCESS_WRITE ? TIMING_STORE : 0);
    }
    probes_note_access(&engine->core.probes, address, 4, type == ACCESS_WRITE);
    *physical = mapping.physical;
    *is_swapped = is_ram && risc->swaps_data;
    return true;
}

bool risc_load(struct risc *risc, uint32_t address, uint32_t *value)
{
    uint64_t physical = 0;
    bool is_swapped = false;
    if (!begin_access(risc, address, ACCESS_READ, &physical, &is_swapped)) {
        return false;
    }
    uint32_t word = (uint32_t)memory_load(&risc->engine, physical, 4);
    *value = is_swapped ? __builtin_bswap32(word) : word;
    witness_load(&risc->engine.witness);
    return true;
}

bool risc_store(struct risc *risc, uint32_t address, uint32_t value)
{
    uint64_t physical = 0;
    bool is_swapped = false;
    if (!begin_access(risc, address, ACCESS_WRITE, &physical, &is_swapped)) {
        return false;
    }
    memory_store(&risc->engine, physical, 4, is_swapped ? __builtin_bswap32(value) : value);
    witness_store(&risc->engine.witness, physical, 4, value);
    return true;
}

/* RAM by virtual address. */

/* The host address of as much of the range as lies in its first page, or NULL. */
static uint8_t *find_piece(struct risc *risc, uint32_t address, enum access_type type, size_t *size,
                           uint64_t *physical)
{
    struct engine *engine = &risc->engine;
    struct mapping mapping;
    size_t in_page = PAGE_BYTES - address % PAGE_BYTES;
    *size = *size < in_page ? *size : in_page;
    if (!engine->isa->translate(engine, address, type, &mapping)) {
        return NULL;
    }
    *physical = mapping.physical;
    return pmusim_ram_at(&engine->wiring.bus->ram, mapping.physical, *size);
}

/* Copies out to `to`, or in from `from`. */
static size_t copy(struct risc *risc, uint32_t address, enum access_type type, uint8_t *to,
                   const uint8_t *from, size_t size)
{
    size_t done = 0;
    while (done < size) {
        size_t piece = size - done;
        uint64_t physical = 0;
        uint8_t *ram = find_piece(risc, address + (uint32_t)done, type, &piece, &physical);
        if (ram == NULL) {
            break;
        }
        if (to != NULL) {
            memcpy(to + done, ram, piece);
        } else {
            memcpy(ram, from + done, piece);
            memory_note_write(&risc->engine, physical, piece);
        }
        done += piece;
    }
    return done;
}

size_t risc_fetch(struct risc *risc, uint32_t address, void *bytes, size_t size)
{
    return copy(risc, address, ACCESS_FETCH, bytes, NULL, size);
}

static bool observe(struct core *core, uint64_t address, uint8_t *to, const uint8_t *from,
                    size_t size)
{
    struct risc *risc = (struct risc *)core;
    risc->observing = true;
    bool whole =
        address <= UINT32_MAX && copy(risc, (uint32_t)address, ACCESS_READ, to, from, size) == size;
    risc->observing = false;
    return whole;
}

bool risc_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size)
{
    return observe(core, address, bytes, NULL, size);
}

bool risc_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size)
{
    return observe(core, address, NULL, bytes, size);
}

uint8_t *risc_map_virtual(struct core *core, uint64_t address, size_t size)
{
    (void)core;
    (void)address;
    (void)size;
    return NULL; /* neither chip's monitor writes to memory */
}

bool risc_has_handler(struct risc *risc, uint32_t vector)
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

uint32_t risc_print(struct risc *risc, uint32_t address, uint32_t size)
{
    uint32_t done = 0;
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

/* The core as a whole. */

void risc_save(struct core *core, void *state)
{
    struct risc *risc = (struct risc *)core;
    uint8_t *next = mempcpy(state, risc->state, risc->state_size);
    next = mempcpy(next, &risc->engine.delayed, sizeof risc->engine.delayed);
    next = mempcpy(next, risc->registers, risc->registers_size);
    timing_save(&risc->engine.timing, next);
}

static const uint8_t *take(const uint8_t *next, void *part, size_t size)
{
    memcpy(part, next, size);
    return next + size;
}

void risc_restore(struct core *core, const void *state)
{
    struct risc *risc = (struct risc *)core;
    const uint8_t *next = take(state, risc->state, risc->state_size);
    next = take(next, &risc->engine.delayed, sizeof risc->engine.delayed);
    next = take(next, risc->registers, risc->registers_size);
    timing_restore(&risc->engine.timing, next);
    risc->engine.witness.must_rejoin = true;
    risc->crashed = false;
    engine_flush(&risc->engine);
}
