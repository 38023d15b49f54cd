/* The accesses that generated code does not make by itself: the core's, and the slow path. */
#ifndef CPU_UNICORN_ACCESS_H
#define CPU_UNICORN_ACCESS_H

#include "cpu/unicorn/engine.h"

/* Where a virtual address leads. */
struct place {
    uint64_t physical;
    uint8_t *bytes; /* NULL unless it is RAM */
};

/* The TLBs of the guest's current address space. */
static inline struct tlb *access_tlbs(struct engine *engine)
{
    uint64_t space = engine->isa->address_space(engine);
    if (space != engine->memory.tlbs.space) {
        tlbs_switch(&engine->memory.tlbs, space);
        engine->core.known.epoch++;
    }
    return engine->memory.tlbs.current;
}

/* The host address of an access that generated code could make inline; or else NULL. */
static inline uint8_t *access_quickly(struct engine *engine, uint64_t address, uint32_t size,
                                      bool is_store, bool is_user)
{
    const struct tlb_entry *entry = &access_tlbs(engine)[is_user].entries[tlb_index_of(address)];
    uint64_t page = (address + size - 1) / PAGE_BYTES * PAGE_BYTES;
    return (is_store ? entry->write : entry->read) == page ? tlb_host_address(entry, address)
                                                           : NULL;
}

/* The sizes that matter need no call. */
static inline void access_copy(void *to, const void *from, uint32_t size)
{
    if (size == 4) {
        memcpy(to, from, 4);
    } else if (size == 8) {
        memcpy(to, from, 8);
    } else {
        memcpy(to, from, size);
    }
}

/* Translates an address through the TLB, and walks the page tables on a miss. Returns false if the
 * access would fault, and the instruction set's `walk` has then noted why. */
bool access_translate(struct engine *engine, uint64_t address, enum access_type type,
                      enum accessor accessor, struct place *place);

struct place access_place(const struct engine *engine, uint64_t physical);

/* Any number of bytes, in RAM only. These return how many they could reach. */
size_t access_read_ram(struct engine *engine, uint64_t address, enum access_type type,
                       enum accessor accessor, void *bytes, size_t size);
size_t access_write_ram(struct engine *engine, uint64_t address, enum accessor accessor,
                        const void *bytes, size_t size);

/* Up to 8 bytes within one page, to or from RAM or a device. In RAM they are little-endian. */
uint64_t access_load(struct engine *engine, struct place place, uint32_t size);
void access_store(struct engine *engine, struct place place, uint32_t size, uint64_t value);

/* Tells the reporter, the watchpoints and the cache model of an access that an instruction makes.
 */
void access_note(struct engine *engine, uint64_t address, struct place place, uint32_t size,
                 bool is_store, uint64_t value);

/* For struct target_client. They give the instruction up if it faults, and also if it is in a block
 * and has to be stepped: it reaches a device, or overwrites code or a page table. */
uint64_t access_load_slowly(void *context, const struct access *access);
void access_store_slowly(void *context, const struct access *access, uint64_t value);

/* The same for up to a page of bytes, of which none is stored if any faults. A probe gives the
 * instruction up if the store would, and has no other effect than to mark the pages as dirty. */
void access_load_bytes(struct engine *engine, const struct access *access, void *bytes);
void access_store_bytes(struct engine *engine, const struct access *access, const void *bytes);
void access_probe_store(struct engine *engine, const struct access *access);

/* Sets the guest's state, and the engine's `block` and `instruction`, to the start of the
 * instruction that is running at `host_pc`. If that is 0, it is the last to have called a helper.
 */
void access_unwind(void *context, uintptr_t host_pc);

/* Leaves the generated code for engine_run. With STOP_NONE, that steps the instruction. */
_Noreturn void access_give_up(struct engine *engine, enum engine_stop stop);

#endif
