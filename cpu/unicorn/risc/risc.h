/* What the MIPS and ARM cores share. Unicorn runs their ordinary instructions and knows nothing of
 * the system: modes, exceptions, address translation and the system coprocessor are the core's. */
#ifndef CPU_UNICORN_RISC_RISC_H
#define CPU_UNICORN_RISC_RISC_H

#include "cpu/unicorn/engine.h"

#define EVENT(name) PMUSIM_EVENT_BIT(PMUSIM_##name)

/* The first member of such a core's own struct. */
struct risc {
    struct engine engine;
    void *registers; /* Unicorn's own, which are current inside a hook too */
    size_t registers_size;
    void *state; /* the core's own, without pointers */
    size_t state_size;
    bool swaps_data; /* loads and stores are big-endian */
    bool observing;  /* the access being translated is not the guest's, and is always allowed */
    bool crashed;
};

static inline uint32_t bits(uint32_t word, uint32_t high, uint32_t low)
{
    return word << (31 - high) >> (31 - high + low);
}

static inline bool bit(uint32_t word, uint32_t number)
{
    return (word >> number & 1) != 0;
}

/* `risc` is zeroed but for `state` and its size, and needs engine_close even if this fails. */
bool risc_open(struct risc *risc, const struct isa *isa, int32_t unicorn_model,
               const struct core_wiring *wiring, struct pmusim_error *error);

/* Runs instructions. STOP_REFUSED means that `translate` has just found a fault. */
enum engine_stop risc_run(struct risc *risc);

/* Aligned accesses of an instruction that the core executes. False if `translate` finds a fault. */
bool risc_load(struct risc *risc, uint32_t address, uint32_t *value);
bool risc_store(struct risc *risc, uint32_t address, uint32_t value);

/* Reads code as the guest may, and returns how many of the bytes it could. */
size_t risc_fetch(struct risc *risc, uint32_t address, void *bytes, size_t size);

/* False if an exception vector is not in RAM, or has only zeros up to the end of its page. */
bool risc_has_handler(struct risc *risc, uint32_t vector);

/* Copies guest memory to the console. Returns how many bytes it could read. */
uint32_t risc_print(struct risc *risc, uint32_t address, uint32_t size);
void risc_exit(struct risc *risc, uint32_t code);

/* Members of struct core_ops. */
bool risc_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size);
bool risc_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size);
uint8_t *risc_map_virtual(struct core *core, uint64_t address, size_t size);
void risc_save(struct core *core, void *state);
void risc_restore(struct core *core, const void *state);

#endif
