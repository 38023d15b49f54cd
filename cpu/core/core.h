/* The interface of a core: it executes instructions and keeps the totals. */
#ifndef CPU_CORE_CORE_H
#define CPU_CORE_CORE_H

#include "cpu/core/following.h"
#include "cpu/core/probes.h"
#include "pmusim/bus.h"
#include "pmusim/error.h"
#include "pmusim/observer.h"

#include <stdatomic.h>
#include <stdio.h>

struct core;
struct timing_config;

/* What a core is wired to. The pointers outlive it. */
struct core_wiring {
    const struct pmusim_bus *bus;
    const struct pmusim_log *log;
    const atomic_bool *stop_requested;  /* polled often enough for Ctrl-C */
    const struct timing_config *timing; /* the chip's caches, TLBs and predictor */
    bool detailed_timing;               /* their penalties are added to the cycles */
    uint64_t seed;                      /* for instructions that give random numbers */
    bool step_engine;
    bool is_big_endian; /* the guest is; for a chip that can be either */
    uint32_t cpu;
    uint32_t cpu_count;
    uint32_t quantum;   /* in cycles, for a core whose hardware threads take turns */
    struct core *first; /* CPU 0's, with which the others share their code; NULL for that one */
};

/* Where the guest starts, and what its boot protocol puts in registers. */
struct core_start {
    uint64_t entry;
    uint64_t arguments[4];
    bool is_64_bit;
    bool is_secondary;        /* another CPU has started it, as an x86 start-up IPI or PSCI does */
    uint32_t exception_level; /* on AArch64; 0 acts as 1 */
    uint64_t stack_pointer;
    uint64_t tohost, fromhost; /* the words of Spike's host interface, or 0 */
    char command_line[1024];   /* for a guest that asks for it by semihosting */
};

enum core_status {
    CORE_RUNNING, /* time to look at the devices and make a new budget */
    CORE_HALTED,  /* waiting, and none of the lines wakes it */
    CORE_CRASHED, /* it cannot run again, and `crash` says why */
};

/* A row of the registers that a debugger shows and a trace's checkpoints hash. One of more than 8
 * bytes has two numbers, the first for its low half. */
struct core_register {
    const char *name; /* in lower case; NULL ends a table */
    uint16_t number;
    uint8_t size;  /* in bytes, up to 16 */
    uint8_t count; /* of a row of several, whose names end in `first`, `first` + 1...; else 0 */
    uint8_t first;
};

struct core_ops {
    void (*destroy)(struct core *core);
    void (*start)(struct core *core, const struct core_start *start);

    /* Takes an interrupt from `lines` or runs instructions. Returns, at the latest, when the
     * budget is spent or after an instruction that used the bus. It may return earlier. */
    enum core_status (*run)(struct core *core, const struct pmusim_budget *budget, uint32_t lines);

    /* The lines that the core would take at this instruction boundary. */
    uint32_t (*open_lines)(struct core *core);

    /* The lines that would end a halt, taken or not. NULL if they are the open ones. */
    uint32_t (*waking_lines)(struct core *core);

    /* While halted: the virtual time at which a timer inside the core will wake it, or UINT64_MAX.
     * NULL if the core has no such timer. */
    uint64_t (*wake_time)(struct core *core);

    /* Whether the core is between the two halves of an exclusive pair, and making the second half
     * fail. No other CPU runs while the monitor is held. Both are NULL if there are no such pairs.
     */
    bool (*holds_monitor)(struct core *core);
    void (*drop_monitor)(struct core *core);

    /* Sends instructions and traps to `observer`, which outlives the core. It is also called when
     * the core has been given a follower. */
    void (*observe)(struct core *core, const struct pmusim_observer *observer);

    uint64_t (*pc)(struct core *core);

    /* The architecture's number for the current address space, as struct pmusim_origin defines it.
     * NULL if the core has no MMU. */
    uint64_t (*address_space)(struct core *core);

    /* Access RAM through the guest's current mappings, and return false in place of a fault. */
    bool (*read_virtual)(struct core *core, uint64_t address, void *bytes, size_t size);
    bool (*write_virtual)(struct core *core, uint64_t address, const void *bytes, size_t size);

    /* For accesses that come often. Returns the host address of writable RAM, which is good until
     * the core next runs, or NULL if the two functions above have to be used. */
    uint8_t *(*map_virtual)(struct core *core, uint64_t address, size_t size);

    /* By the numbering that the core's own header gives. */
    uint64_t (*read_register)(struct core *core, uint32_t number);

    /* Between runs. Returns false if the register cannot be given that value from outside. */
    bool (*write_register)(struct core *core, uint32_t number, uint64_t value);

    /* Reading these changes nothing, and gives the same under both engines. */
    const struct core_register *registers;

    /* Writes an instruction as text, in the current mode. Returns its size, or 0 if it cannot be
     * read. */
    uint32_t (*disassemble)(struct core *core, uint64_t pc, char *text, size_t size);

    /* Prints the registers and the instructions at the PC, in indented lines. */
    void (*dump)(struct core *core, FILE *out);

    /* The state is `state_size` bytes without pointers. `restore` also forgets everything that
     * was derived from RAM, which the caller has replaced. */
    void (*save)(struct core *core, void *state);
    void (*restore)(struct core *core, const void *state);
};

/* The first member of every core's own struct. */
struct core {
    const struct core_ops *ops;
    uint32_t cpu; /* the number of the CPU that it belongs to */

    /* The engine sets it. Translates as `read_virtual` does, whether or not that leads to RAM. */
    bool (*translate)(struct core *core, uint64_t address, uint64_t *physical);
    size_t state_size;
    struct pmusim_totals totals;
    uint64_t last_pc;                /* see pmusim_last_pc */
    struct pmusim_error crash;       /* may have several lines */
    struct pmusim_known_pages known; /* what `map_virtual` has given out */
    struct pmusim_details details;
    struct probes probes;
    struct following following;
    pmusim_event_set kept_events;           /* to count, whatever the guest selects */
    struct pmusim_subevents kept_subevents; /* every budget is to want these */

    /* CPUs read the time and use devices in the order of virtual time. Once a core is past
     * `horizon`, the time of the CPU furthest behind, it returns before such an instruction with
     * `is_early` set, which the machine clears. */
    uint64_t horizon;
    bool is_early;
};

static inline struct pmusim_origin core_origin(struct core *core)
{
    return (struct pmusim_origin){
        core->cpu, core->ops->address_space != NULL ? core->ops->address_space(core) : 0};
}

/* For `dump`: every register from 4 bytes to the size of the first, and the instructions from the
 * PC on. */
void core_print_registers(struct core *core, FILE *out);
void core_print_code(struct core *core, FILE *out);
void core_dump(struct core *core, FILE *out); /* both */

/* `model` is the core's own description of the chip, from the machine's table row. */
typedef struct core *core_factory(const void *model, const struct core_wiring *wiring,
                                  struct pmusim_error *error);

#endif
