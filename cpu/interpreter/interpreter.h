/* The engine of the project's own 32-bit cores: runs predecoded instructions and counts them.
 *
 * The fast engine caches blocks of ops and charges them to the block budget. It steps where a block
 * does not fit, and wherever a device or rewritten code is touched. The step engine decodes each
 * instruction afresh and counts the accesses that it really makes.
 *
 * A core supplies a struct interpreter_isa and those of its struct core_ops that are not
 * declared here. Its `run` has this shape:
 *
 *     if (interpreter_begin(interpreter, budget))
 *         return CORE_RUNNING;
 *     if (an interrupt is due)
 *         enter its handler, and call interpreter_enter_trap;
 *     else if (halted)
 *         return CORE_HALTED;
 *     else if (interpreter_run(interpreter) == INTERPRETER_FAULT)
 *         enter the fault's handler, and call interpreter_enter_trap;
 */
#ifndef CPU_INTERPRETER_INTERPRETER_H
#define CPU_INTERPRETER_INTERPRETER_H

#include "cpu/core/core.h"
#include "cpu/interpreter/blocks.h"
#include "cpu/interpreter/pages.h"
#include "cpu/timing/timing.h"

struct interpreter_isa {
    bool big_endian;

    /* `decoded` starts as zeros, and `bytes` has INTERPRETER_MAX_INSTRUCTION_BYTES, of which those
     * past the page may be zeros too. The result may depend on `state.mode`. If it depends on
     * anything else, a change of that needs interpreter_drop_code. Every encoding gets a size and
     * an op, if only one that faults. */
    void (*decode)(struct interpreter *interpreter, uint32_t pc, const uint8_t *bytes,
                   struct interpreter_decoded *decoded);

    /* Returns false, having noted the fault in the core's state. A result holds for the whole 1 KiB
     * page until interpreter_forget_mappings or interpreter_set_mode. It may be asked twice. */
    bool (*translate)(struct interpreter *interpreter, uint32_t address,
                      enum interpreter_access access, struct interpreter_mapping *mapping);

    /* Whether the access may go on, though misaligned. If not, notes the fault. */
    bool (*allows_misaligned)(struct interpreter *interpreter, uint32_t address, uint32_t size,
                              enum interpreter_access access);

    /* An access to a physical address that is not RAM; `value` is read or written. Returns false,
     * having noted a fault. The instruction is being stepped, and may do what a INTERPRETER_SYSTEM
     * one may. NULL sends all of them to the bus. */
    bool (*use_device)(struct interpreter *interpreter, uint32_t physical, uint32_t size,
                       enum interpreter_access access, uint64_t *value);

    uint32_t (*stack_pointer)(struct interpreter *interpreter);

    /* Called after each taken branch while `state.core_follows_branches`. Returns true if the
     * core's `run` is to get control back. May be NULL. */
    bool (*follow_branch)(struct interpreter *interpreter, uint32_t from, uint32_t to);
};

/* The engine's part of a snapshot. */
struct interpreter_state {
    uint32_t pc; /* exact except inside a handler, which has `op->pc` and returns the next */
    uint8_t mode;
    enum pmusim_level level;
    bool core_follows_branches;
    bool has_entry; /* a trap instruction has retired, and `entry` is still to be counted */
    struct pmusim_trap entry;
};

/* The first member of an interpreted core's struct. */
struct interpreter {
    struct core core;
    struct interpreter_state state;

    struct block_budget block_budget;
    const struct quick_page *quick_pages; /* empty while accesses are being observed */
    uint64_t loaded;                      /* the result of interpreter_access */

    /* The instruction that is being stepped. */
    bool is_exact;   /* it is added to the totals at once, and not through the block budget */
    bool needs_core; /* interpreter_run is to return to the core's `run` after it */
    bool has_register_write;
    uint64_t register_address;
    uint64_t register_value;
    struct pmusim_instruction record;

    bool single_step; /* set by the core: interpreter_run returns after one instruction */

    const struct interpreter_isa *isa;
    struct core_wiring wiring;
    const struct pmusim_observer *observer;
    void *core_state;
    size_t core_state_size;
    struct counting counting;
    struct timing timing;
    struct pages pages;
    struct blocks blocks;
};

/* `interpreter` is zeroed and needs interpreter_close even if this fails. Snapshots include the
 * core's own `core_state`, which has no pointers. */
bool interpreter_open(struct interpreter *interpreter, const struct interpreter_isa *isa,
                      const struct core_wiring *wiring, void *core_state, size_t core_state_size,
                      struct pmusim_error *error);
void interpreter_close(struct interpreter *interpreter);

/* For struct core_ops. */
void interpreter_observe(struct core *core, const struct pmusim_observer *observer);
uint64_t interpreter_pc(struct core *core);
bool interpreter_read_virtual(struct core *core, uint64_t address, void *bytes, size_t size);
bool interpreter_write_virtual(struct core *core, uint64_t address, const void *bytes, size_t size);
void interpreter_save(struct core *core, void *state);
void interpreter_restore(struct core *core, const void *state);

/* For the core's `run`. */

/* Returns true if this call has been used up by counting the entry after a trap instruction. No
 * interrupt line is open until then: see `state.has_entry`. */
bool interpreter_begin(struct interpreter *interpreter, const struct pmusim_budget *budget);

/* After interpreter_begin: makes interpreter_run return once this many cycles, at least 1, have
 * passed. */
void interpreter_limit_cycles(struct interpreter *interpreter, uint64_t cycles);

enum interpreter_stop {
    INTERPRETER_PAUSED,
    INTERPRETER_FAULT,   /* the instruction at `state.pc` has not retired */
    INTERPRETER_CRASHED, /* see the core's `crash` */
};

enum interpreter_stop interpreter_run(struct interpreter *interpreter);

/* The core has entered a handler and filled in `trap`, with any on-demand events. This sets the PC.
 * A trap instruction calls this from its handler, with PMUSIM_TRAP_CALL, and returns the handler's
 * address. */
void interpreter_enter_trap(struct interpreter *interpreter, struct pmusim_trap *trap);

/* `mode` is whatever decoding and translation depend on. It determines the level. */
void interpreter_set_mode(struct interpreter *interpreter, uint8_t mode, enum pmusim_level level);

/* A TLB entry, a protection setting or a cache attribute has changed. */
void interpreter_forget_mappings(struct interpreter *interpreter);

/* Has the instruction at `address`, and others near it, decoded again. Only while `is_exact`. */
void interpreter_drop_code(struct interpreter *interpreter, uint32_t address);

/* For handlers. */

/* A conditional branch calls this when it is not taken. */
static inline void interpreter_note_untaken(struct interpreter *interpreter)
{
    lanes_add(&interpreter->block_budget.left, LANE_UNTAKEN, UINT64_MAX);
}

/* A number that interpreter_note_untaken changes, so that a caller can see whether it was called.
 */
static inline uint64_t interpreter_untaken_mark(const struct interpreter *interpreter)
{
    return lanes_get(&interpreter->block_budget.left, LANE_UNTAKEN);
}

/* A conditional return calls this instead. It then counts as a plain branch. */
static inline void interpreter_note_untaken_return(struct interpreter *interpreter)
{
    interpreter_note_untaken(interpreter);
    interpreter->record.events &= ~PMUSIM_EVENT_BIT(PMUSIM_RETURNS);
    lanes_add(&interpreter->block_budget.left, LANE_RETURNS, !interpreter->is_exact);
}

/* One of the instruction's `possible_events` has happened. */
static inline void interpreter_count(struct interpreter *interpreter, enum pmusim_event event)
{
    interpreter->record.events |= PMUSIM_EVENT_BIT(event);
}

/* Probes a system register. If the bus accepts the value, it is written after retirement. */
enum pmusim_access interpreter_write_register(struct interpreter *interpreter, uint64_t address,
                                              uint64_t value);

/* The slow path of the two below. A load leaves its value in `loaded`. */
bool interpreter_access(struct interpreter *interpreter, uint32_t address, uint32_t size,
                        enum interpreter_access access, uint64_t value);

/* Finds an access's bytes if they are plain RAM. If not, it has to go through interpreter_access.
 */
static inline bool interpreter_find_quick(struct interpreter *interpreter, uint32_t address,
                                          uint32_t size, enum interpreter_access access,
                                          uint8_t **bytes)
{
    const struct quick_page *page = &interpreter->quick_pages[page_index(address)];
    if (__builtin_expect(page->tags[access] != page_tag(address, size), 0)) {
        return false;
    }
    *bytes = quick_page_at(page, address);
    return true;
}

/* `size` is 1, 2, 4 or 8, and with `big_endian` should be a constant. On false, the handler
 * returns op_abandon. */
static inline bool interpreter_load(struct interpreter *interpreter, uint32_t address,
                                    uint32_t size, bool big_endian, uint64_t *value)
{
    const struct quick_page *page = &interpreter->quick_pages[page_index(address)];
    if (__builtin_expect(page->tags[INTERPRETER_READ] == page_tag(address, size), 1)) {
        *value = bytes_to_value(quick_page_at(page, address), size, big_endian);
        return true;
    }
    bool succeeded = interpreter_access(interpreter, address, size, INTERPRETER_READ, 0);
    *value = interpreter->loaded;
    return succeeded;
}

static inline bool interpreter_store(struct interpreter *interpreter, uint32_t address,
                                     uint32_t size, bool big_endian, uint64_t value)
{
    const struct quick_page *page = &interpreter->quick_pages[page_index(address)];
    if (__builtin_expect(page->tags[INTERPRETER_WRITE] == page_tag(address, size), 1)) {
        value_to_bytes(quick_page_at(page, address), size, big_endian, value);
        return true;
    }
    return interpreter_access(interpreter, address, size, INTERPRETER_WRITE, value);
}

#endif
