/* Exceptions and interrupts, as every architecture has them. */
#ifndef RUNTIME_TRAP_H
#define RUNTIME_TRAP_H

#include <stdbool.h>
#include <stdint.h>

enum trap_kind {
    TRAP_UNDEFINED,   /* an undefined instruction */
    TRAP_PROTECTION,  /* an instruction or an access that this mode may not use */
    TRAP_SYSTEM_CALL, /* `pc` is past the call */
    TRAP_TIMER,
    TRAP_OVERFLOW, /* belongs to counter_on_overflow */
    TRAP_OTHER,
    TRAP_KIND_COUNT,
};

struct machine_frame; /* all saved registers; the back end defines it */

/* A handler may change `pc` and `value`. */
struct trap {
    enum trap_kind kind;
    uint32_t number; /* the architecture's own vector or cause */
    bool user;       /* whether it came from user mode */
    uintptr_t pc;    /* of the instruction that faulted, or else of the next one to run */
    uintptr_t sp;
    uintptr_t value; /* the register in which functions return their result */
    struct machine_frame *frame;
};

/* Runs in kernel mode with interrupts masked. The back end acknowledges the interrupt. */
typedef void trap_handler(struct trap *trap);

/* A trap that has no handler ends the guest. */
void trap_set_handler(enum trap_kind kind, trap_handler *handler);

/* For back ends. */
void trap_dispatch(struct trap *trap);

#endif
