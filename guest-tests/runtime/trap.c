#include "runtime/trap.h"

#include "runtime/print.h"

static trap_handler *handlers[TRAP_KIND_COUNT];

void trap_set_handler(enum trap_kind kind, trap_handler *handler)
{
    handlers[kind] = handler;
}

void trap_dispatch(struct trap *trap)
{
    if (handlers[trap->kind] == NULL) {
        panic("trap %u at 0x%lx in %s mode has no handler", trap->number, (unsigned long)trap->pc,
              trap->user ? "user" : "kernel");
    }
    handlers[trap->kind](trap);
}
