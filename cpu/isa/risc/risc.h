/* What the RISC cores share. Unicorn runs their ordinary instructions and knows nothing of
 * the system: modes, exceptions, address translation and the system coprocessor are the core's. */
#ifndef CPU_ISA_RISC_RISC_H
#define CPU_ISA_RISC_RISC_H

#include "cpu/unicorn/access.h"
#include "cpu/unicorn/retire.h"
#include "cpu/unicorn/run.h"
#include "cpu/unicorn/setup.h"

#define EVENT(name) PMUSIM_EVENT_BIT(PMUSIM_##name)

/* The first member of such a core's own struct. */
struct risc {
    struct engine engine;
    bool swaps_data; /* loads and stores are big-endian */
    bool is_64_bit;
};

static inline uint32_t bits(uint32_t word, uint32_t high, uint32_t low)
{
    return word << (31 - high) >> (31 - high + low);
}

static inline bool bit(uint32_t word, uint32_t number)
{
    return (word >> number & 1) != 0;
}

/* For an instruction that the core executes. These return false if the walk finds a fault. */
bool risc_translate(struct risc *risc, uint64_t address, enum access_type type,
                    struct place *place);

/* These take an aligned address. */
bool risc_load(struct risc *risc, uint64_t address, uint32_t *value);
bool risc_store(struct risc *risc, uint64_t address, uint32_t value);

/* Reads code as the guest may, and returns how many of the bytes it could. */
size_t risc_fetch(struct risc *risc, uint64_t address, void *bytes, size_t size);

/* False if an exception vector is not in RAM, or has only zeros up to the end of its page. */
bool risc_has_handler(struct risc *risc, uint64_t vector);

/* Copies guest memory to the console. Returns how many bytes it could read. */
uint64_t risc_print(struct risc *risc, uint64_t address, uint64_t size);
void risc_exit(struct risc *risc, uint32_t code);

/* Members of struct core_ops. */
bool risc_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size);
bool risc_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size);
uint8_t *risc_map_virtual(struct core *core, uint64_t address, size_t size);

#endif
