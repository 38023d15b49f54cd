/* What a machine tells its observers. An observer never changes what the guest sees. */
#ifndef PMUSIM_OBSERVER_H
#define PMUSIM_OBSERVER_H

#include "pmusim/bus.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PMUSIM_MAX_CPUS = 64, PMUSIM_MAX_THREADS = 9 /* hardware threads of one CPU */ };

/* The CPU on which something has happened, and the address space that it was using.
 *
 * An address space has the architecture's own number. On x86 that is CR3, and on Arm it is TTBR0
 * with the ASID in bits 55:48; both are 0 while translation is off. On MIPS and AVR32 it is the
 * ASID, and without an MMU it is always 0. */
struct pmusim_origin {
    uint32_t cpu; /* counted from 0 */
    uint64_t address_space;
};

enum pmusim_flow {
    PMUSIM_FLOW_NONE,
    PMUSIM_FLOW_JUMP, /* conditional or not; a tail call is one of these */
    PMUSIM_FLOW_CALL,
    PMUSIM_FLOW_RETURN,
    PMUSIM_FLOW_TRAP,        /* int, sysenter, svc: a struct pmusim_trap follows */
    PMUSIM_FLOW_TRAP_RETURN, /* iret, sysexit, eret */
};

/* One instruction as it was seen to execute. Nothing here comes from an engine's block summaries
 * or its decoder: the addresses and accesses are observed, and the class is the disassembler's. */
struct pmusim_instruction {
    uint64_t pc;
    uint64_t next_pc;
    uint64_t return_pc;     /* where a call or trap made here comes back to */
    uint64_t stack_pointer; /* afterwards; set unless the flow is NONE or JUMP */
    uint64_t loads;
    uint64_t stores;
    uint64_t penalty_cycles; /* the timing models', under detailed timing; they come first */
    pmusim_event_set events; /* those that happened once, apart from loads and stores */
    enum pmusim_level level;
    enum pmusim_flow flow;

    /* What the timing models found: for each member of the set, a count indexed by the event.
     * The subevents of each member have their counts there too. */
    pmusim_event_set modelled;
    const uint64_t *modelled_counts;

    /* False for a string instruction that a trap or a pause cut short. Its accesses count, and a
     * pause has events and cycles of its own. */
    bool retired;

    /* The last store, if `stores` is not 0. */
    uint32_t store_size;
    uint64_t store_address; /* physical */
    uint64_t store_value;

    struct pmusim_origin origin;  /* as the instruction began */
    pmusim_attributes attributes; /* with `events`, these decide which subevents it counts as */
};

enum { PMUSIM_SEQUENCE_NOTES = 4 };

/* Instructions that have retired one after another, at one level. */
struct pmusim_sequence {
    /* All but the last. Apart from their origin, these are the same each time that the sequence
     * comes: none changes the flow or has met a timing model, and of a store only the size is set.
     */
    const struct pmusim_instruction *instructions;
    size_t count;
    const struct pmusim_instruction *last;

    /* For the observer to keep what it has worked out from `instructions`; zeros at first. */
    uint64_t *notes;
};

enum pmusim_trap_kind {
    PMUSIM_TRAP_FAULT,     /* the instruction at `pc` did not retire, or a debug trap precedes it */
    PMUSIM_TRAP_CALL,      /* the instruction before asked for it */
    PMUSIM_TRAP_INTERRUPT, /* asynchronous */
};

/* The core has entered a handler. */
struct pmusim_trap {
    enum pmusim_trap_kind kind;
    uint32_t vector;
    bool from_pmu;
    pmusim_event_set events; /* what entering it cost, counted at `level` */
    enum pmusim_level level; /* of the interrupted code, as are `pc` and `stack_pointer` */
    uint64_t pc;
    uint64_t stack_pointer;
    uint64_t handler_pc;
    uint64_t handler_stack_pointer;
    struct pmusim_origin origin; /* of the interrupted code */
    pmusim_attributes attributes;
};

/* Why a counter that has been programmed does not count. */
enum pmusim_idle {
    PMUSIM_IDLE_NONE,         /* it counts */
    PMUSIM_IDLE_UNPROGRAMMED, /* its control register is clear */
    PMUSIM_IDLE_DISABLED,
    PMUSIM_IDLE_NO_LEVEL,
    PMUSIM_IDLE_NO_POWER,
    PMUSIM_IDLE_UNKNOWN_EVENT,
    PMUSIM_IDLE_UNMODELLED_EVENT,
};

/* A counter's control registers, in terms that every chip shares. */
struct pmusim_counter_settings {
    pmusim_event_set events;   /* it counts these and `subevents`; none while it is idle */
    pmusim_event_set excluded; /* subtracted; no instruction has more of them than of `events` */
    pmusim_level_set levels;
    enum pmusim_idle idle;
    uint32_t event_code; /* the chip's own number for the event, with any unit mask */
    uint8_t width;       /* in bits; it overflows on wrapping to zero */
    bool interrupts;     /* on overflow */

    /* With a threshold, it counts the cycles that have at least that many events, or, inverted,
     * fewer. With `edge`, it counts only the first of each run of such cycles; a threshold of 0
     * then acts as 1. Cycles at other privilege levels never meet the condition, and a change of
     * settings ends a run. Events between two cycles, such as the accesses of a string instruction
     * that was cut short, fall in the later one. */
    uint8_t threshold;
    bool invert;
    bool edge;

    bool has_flag;        /* an overflow sets a flag, which stays until the guest clears it */
    bool top_bit_is_flag; /* it overflows on setting its top bit, and not on wrapping */
    bool interrupts_late; /* on the first count after the overflow */
    uint32_t divider;     /* events to a count; 0 acts as 1. A write to the counter restarts it. */

    struct pmusim_subevents subevents;
    struct pmusim_subevents excluded_subevents;
    uint64_t
        multiplier; /* counts to an event; 0 acts as 1. It goes with no threshold or divider. */
};

static inline bool pmusim_has_events(const struct pmusim_counter_settings *settings)
{
    return settings->events != 0 || pmusim_subevents_any(&settings->subevents);
}

enum pmusim_pmu_action {
    PMUSIM_PMU_REGISTER_READ,     /* address, value */
    PMUSIM_PMU_REGISTER_WRITE,    /* address, value; what it changes follows */
    PMUSIM_PMU_RESERVED_BITS,     /* address, value: the reserved bits that a write set */
    PMUSIM_PMU_COUNTER_SET_UP,    /* counter, settings: they have changed */
    PMUSIM_PMU_COUNTER_WRITE,     /* counter, value: what it now holds */
    PMUSIM_PMU_COUNTER_READ,      /* counter, value: what the guest is given */
    PMUSIM_PMU_COUNTER_INCREMENT, /* counter: the guest added one to it; an overflow may follow */
    PMUSIM_PMU_OVERFLOW,          /* counter */
    PMUSIM_PMU_FLAG_CLEARED,      /* counter: its overflow flag was set, and a write cleared it */
    PMUSIM_PMU_INTERRUPT_RAISED,  /* the request reached the interrupt controller, after any skid */
    PMUSIM_PMU_INTERRUPT_MERGED,  /* instead: an earlier request was still waiting there */
    PMUSIM_PMU_INTERRUPT_DROPPED, /* instead: the controller discarded it; cause, remedy */

    /* A chip that holds a level makes a request for each overflow too. Such a request arrives with
     * a `value` of 1, and stays however often it is taken. */
    PMUSIM_PMU_LINE_RAISED,  /* a write, not an overflow, makes a request, which follows */
    PMUSIM_PMU_LINE_LOWERED, /* every request is withdrawn, those in the skid included */

    PMUSIM_PMU_RECORDER_SET_UP,  /* capture: its recorder and levels */
    PMUSIM_PMU_BRANCH_CAPTURED,  /* capture; sent only while some observer follows instructions */
    PMUSIM_PMU_SAMPLE_ARMED,     /* counter: its next count is to capture a sample, or, with a
                                    capture, the count that overflowed */
    PMUSIM_PMU_SAMPLE_DISARMED,  /* counter: no longer; a write to the counter does that too */
    PMUSIM_PMU_SAMPLE_CAPTURED,  /* counter, capture: `to` is the next instruction */
    PMUSIM_PMU_BUFFER_INTERRUPT, /* name: a buffer has reached its threshold, and a request follows
                                  */
    PMUSIM_PMU_BUFFER_FAULT,     /* name, address, cause, remedy: what is wrong with its set-up */

    PMUSIM_PMU_CONTROLLER_WRITE, /* name, address, value: of the interrupt controller's register */
    PMUSIM_PMU_READ_FAULT,       /* of a system register: address, cause, and any name */
    PMUSIM_PMU_WRITE_FAULT,      /* the same, and the value */
};

enum pmusim_recorder {
    PMUSIM_RECORDER_REGISTERS, /* such as LBR */
    PMUSIM_RECORDER_MEMORY,    /* such as BTS */
    PMUSIM_RECORDER_COUNT,
};

/* What a chip writes down by itself: a taken branch, the entry to a handler, or a sample. */
struct pmusim_capture {
    enum pmusim_recorder recorder;
    pmusim_level_set levels; /* it takes every branch that arrives at one of these; none if off */
    bool lost;               /* its buffer is full or not mapped, and what follows is not set */
    uint64_t from;
    uint64_t to;

    /* In memory: the size of those two, and their virtual addresses, or 0 for one that is left
     * out. The `from` of a sample is the instruction that was counted. */
    uint32_t field_size;
    uint64_t from_address;
    uint64_t to_address;

    uint32_t skipped_kinds; /* with `levels`: a bit for each enum pmusim_branch_kind left out */
};

struct pmusim_pmu_record {
    enum pmusim_pmu_action action;
    uint32_t counter;
    uint64_t address;
    uint64_t value;
    const struct pmusim_counter_settings *settings; /* set whenever `counter` is */
    const struct pmusim_capture *capture;

    /* Static text in the chip's own terms, or NULL: the name of a register or of a newly set-up
     * event, why a counter is idle or an interrupt was dropped, and what the guest should do. */
    const char *name;
    const char *cause;
    const char *remedy;

    struct pmusim_origin origin;
};

/* A message from the guest over the link of pmusim.h, and the host's answer. */
struct pmusim_exchange {
    const uint8_t *request;
    size_t request_size;
    uint8_t *answer;
    size_t answer_size;
};

/* Calls come in the guest's order. A counter read precedes its instruction; a system register
 * write and an overflow follow theirs. Any callback may be NULL, and only `instruction` slows the
 * machine down. Where a callback is given no origin, pmusim_current_origin has it. */
struct pmusim_observer {
    void *context;
    void (*instruction)(void *context, const struct pmusim_instruction *instruction);
    void (*trap)(void *context, const struct pmusim_trap *trap);
    void (*pmu)(void *context, const struct pmusim_pmu_record *record);
    void (*halt)(void *context); /* the core has stopped to wait for an interrupt */

    void (*output)(void *context, uint8_t byte);
    void (*input)(void *context, bool idle, int32_t answer); /* of the console's `read` */
    void (*exchange)(void *context, const struct pmusim_exchange *exchange);

    /* Called between two steps, where the whole machine may be looked at: before the next one, and
     * then whenever pmusim_steps reaches the number that it returned. */
    uint64_t (*alarm)(void *context);

    /* If only one observer has `instruction`, a core may call this in place of many of those calls,
     * which is much faster. A store of the 32-bit value `signal` always comes by itself. */
    void (*sequence)(void *context, const struct pmusim_sequence *sequence);
    uint32_t signal;

    /* From here on, the calls are about this CPU. At reset it is CPU 0's turn. */
    void (*turn)(void *context, uint32_t cpu);

    /* The CPU goes on with this hardware thread, which may be the same one as before. */
    void (*thread)(void *context, uint32_t number);
};

#ifdef __cplusplus
}
#endif

#endif
