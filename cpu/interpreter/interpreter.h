/* The engine of the project's own 32-bit cores: runs predecoded instructions and counts them.
 *
 * The fast engine caches blocks of ops and burns their cost as fuel. It steps where a block does
 * not fit, and wherever a device or rewritten code is touched. The step engine decodes each
 * instruction afresh and counts the accesses that it really makes.
 *
 * A core supplies a struct native_isa and those of its struct core_ops that are not
 * declared here. Its `run` has this shape:
 *
 *     if (native_begin(native, budget))  return CORE_RUNNING;
 *     if (an interrupt is due)           enter its handler, then native_enter_trap
 *     else if (halted)                   return CORE_HALTED;
 *     else switch (native_run(native))   on NATIVE_FAULT, enter its handler, then native_enter_trap
 */
#ifndef CPU_INTERPRETER_INTERPRETER_H
#define CPU_INTERPRETER_INTERPRETER_H

#include "cpu/core/core.h"
#include "cpu/interpreter/blocks.h"
#include "cpu/interpreter/pages.h"
#include "cpu/timing/timing.h"

struct native_isa {
    bool big_endian;

    /* `decoded` starts as zeros, and `bytes` has NATIVE_MAX_INSTRUCTION_BYTES, of which those past
     * the page may be zeros too. The result may depend on `state.mode`. If it depends on anything
     * else, a change of that needs native_drop_code. Every encoding gets a size and an op, if only
     * one that faults. */
    void (*decode)(struct native *native, uint32_t pc, const uint8_t *bytes,
                   struct native_decoded *decoded);

    /* Returns false, having noted the fault in the core's state. A result holds for the whole 1 KiB
     * page until native_forget_mappings or native_set_mode. It may be asked twice. */
    bool (*translate)(struct native *native, uint32_t address, enum native_access access,
                      struct native_mapping *mapping);

    /* Whether the access may go on, though misaligned. If not, notes the fault. */
    bool (*allows_misaligned)(struct native *native, uint32_t address, uint32_t size,
                              enum native_access access);

    /* An access to a physical address that is not RAM; `value` is read or written. Returns false,
     * having noted a fault. The instruction is being stepped, and may do what a NATIVE_SYSTEM one
     * may. NULL sends all of them to the bus. */
    bool (*use_device)(struct native *native, uint32_t physical, uint32_t size,
                       enum native_access access, uint64_t *value);

    uint32_t (*stack_pointer)(struct native *native);

    /* Called after each taken branch while `state.core_follows_branches`. Returns true if the
     * core's `run` is to get control back. May be NULL. */
    bool (*follow_branch)(struct native *native, uint32_t from, uint32_t to);
};

/* The engine's part of a snapshot. */
struct native_state {
    uint32_t pc; /* exact except inside a handler, which has `op->pc` and returns the next */
    uint8_t mode;
    enum pmusim_level level;
    bool core_follows_branches;
    bool has_entry; /* a trap instruction has retired, and `entry` is still to be counted */
    struct pmusim_trap entry;
};

/* The first member of an own core's struct. */
struct native {
    struct core core;
    struct native_state state;

    struct fuel_tank tank;
    const struct quick_page *quick_pages; /* empty while accesses are being observed */
    uint64_t loaded;                      /* the result of native_access */

    /* The instruction that is being stepped. */
    bool is_exact; /* it is counted by the meter, not by fuel */
    bool needs_core;
    bool has_register_write;
    uint64_t register_address;
    uint64_t register_value;
    struct pmusim_instruction record;

    bool single_step; /* set by the core: native_run returns after one instruction */

    const struct native_isa *isa;
    struct core_wiring wiring;
    const struct pmusim_observer *observer;
    void *core_state;
    size_t core_state_size;
    struct meter meter;
    struct timing timing;
    struct pages pages;
    struct blocks blocks;
};

/* `native` is zeroed and needs native_close even if this fails. Snapshots include the core's own
 * `core_state`, which has no pointers. */
bool native_open(struct native *native, const struct native_isa *isa,
                 const struct core_wiring *wiring, void *core_state, size_t core_state_size,
                 struct pmusim_error *error);
void native_close(struct native *native);

/* For struct core_ops. */
void native_observe(struct core *core, const struct pmusim_observer *observer);
uint64_t native_pc(struct core *core);
bool native_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size);
bool native_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size);
void native_save(struct core *core, void *state);
void native_restore(struct core *core, const void *state);

/* For the core's `run`. */

/* Returns true if this call has been used up by counting the entry after a trap instruction. No
 * interrupt line is open until then: see `state.has_entry`. */
bool native_begin(struct native *native, const struct pmusim_budget *budget);

/* After native_begin: makes native_run return once this many cycles, at least 1, have passed. */
void native_limit_cycles(struct native *native, uint64_t cycles);

enum native_stop {
    NATIVE_PAUSED,
    NATIVE_FAULT,   /* the instruction at `state.pc` has not retired */
    NATIVE_CRASHED, /* see the core's `crash` */
};

enum native_stop native_run(struct native *native);

/* The core has entered a handler and filled in `trap`, with any on-demand events. This sets the PC.
 * A trap instruction calls this from its handler, with PMUSIM_TRAP_CALL, and returns the handler's
 * address. */
void native_enter_trap(struct native *native, struct pmusim_trap *trap);

/* `mode` is whatever decoding and translation depend on. It determines the level. */
void native_set_mode(struct native *native, uint8_t mode, enum pmusim_level level);

/* A TLB entry, a protection setting or a cache attribute has changed. */
void native_forget_mappings(struct native *native);

/* Has the instruction at `address`, and others near it, decoded again. Only while `is_exact`. */
void native_drop_code(struct native *native, uint32_t address);

/* For handlers. */

/* A conditional branch calls this when it is not taken. */
static inline void native_note_untaken(struct native *native)
{
    fuel_add(&native->tank.left, FUEL_UNTAKEN, UINT64_MAX);
}

/* A number that changes when it does. */
static inline uint64_t native_untaken_mark(const struct native *native)
{
    return fuel_lane(&native->tank.left, FUEL_UNTAKEN);
}

/* A conditional return calls this instead. It then counts as a plain branch. */
static inline void native_note_untaken_return(struct native *native)
{
    native_note_untaken(native);
    native->record.events &= ~PMUSIM_EVENT_BIT(PMUSIM_RETURNS);
    fuel_add(&native->tank.left, FUEL_RETURNS, !native->is_exact);
}

/* One of the instruction's `possible_events` has happened. */
static inline void native_count(struct native *native, enum pmusim_event event)
{
    native->record.events |= PMUSIM_EVENT_BIT(event);
}

/* Probes a system register. If the bus accepts the value, it is written after retirement. */
enum pmusim_access native_write_register(struct native *native, uint64_t address, uint64_t value);

/* The slow path of the two below. A load leaves its value in `loaded`. */
bool native_access(struct native *native, uint32_t address, uint32_t size,
                   enum native_access access, uint64_t value);

/* Finds an access's bytes if they are plain RAM. If not, it has to go through native_access. */
static inline bool native_find_quick(struct native *native, uint32_t address, uint32_t size,
                                     enum native_access access, uint8_t **bytes)
{
    const struct quick_page *page = &native->quick_pages[page_index(address)];
    if (__builtin_expect(page->tags[access] != page_tag(address, size), 0)) {
        return false;
    }
    *bytes = quick_page_at(page, address);
    return true;
}

/* `size` is 1, 2, 4 or 8, and with `big_endian` should be a constant. On false, the handler
 * returns op_abandon. */
static inline bool native_load(struct native *native, uint32_t address, uint32_t size,
                               bool big_endian, uint64_t *value)
{
    const struct quick_page *page = &native->quick_pages[page_index(address)];
    if (__builtin_expect(page->tags[NATIVE_READ] == page_tag(address, size), 1)) {
        *value = bytes_to_value(quick_page_at(page, address), size, big_endian);
        return true;
    }
    bool succeeded = native_access(native, address, size, NATIVE_READ, 0);
    *value = native->loaded;
    return succeeded;
}

static inline bool native_store(struct native *native, uint32_t address, uint32_t size,
                                bool big_endian, uint64_t value)
{
    const struct quick_page *page = &native->quick_pages[page_index(address)];
    if (__builtin_expect(page->tags[NATIVE_WRITE] == page_tag(address, size), 1)) {
        value_to_bytes(quick_page_at(page, address), size, big_endian, value);
        return true;
    }
    return native_access(native, address, size, NATIVE_WRITE, value);
}

#endif
