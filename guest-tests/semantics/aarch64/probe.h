/* Tries an instruction, and says which exception it takes. */
#ifndef SEMANTICS_AARCH64_PROBE_H
#define SEMANTICS_AARCH64_PROBE_H

#include "runtime/aarch64/aarch64.h"
#include "runtime/tap.h"

/* ESR, of an exception of a class. Where there are two, the next is for one that stays at its
 * level. */
#define SYNDROME(kind, details) ((uint32_t)(kind) << 26 | 1U << 25 | (uint32_t)(details))
enum { UNKNOWN = 0x00, WFI = 0x01, FLOAT = 0x07, ILLEGAL = 0x0e, SMC = 0x17, SYSTEM = 0x18 };
enum { FETCH = 0x20, MISALIGNED_PC = 0x22, DATA = 0x24, BREAKPOINT = 0x30, STEP = 0x32 };
enum { WATCHPOINT = 0x34, BRK = 0x3c };
enum { TRANSLATION = 0x04, ACCESS_FLAG = 0x08, PERMISSION = 0x0c, ALIGNMENT = 0x21, WRITE = 0x40 };
enum { NO_TRAP = 0 };

/* Defines a guest_function that is these instructions, on x0. */
#define PROBE(name, code)                                                                      \
    guest_function name;                                                                       \
    __asm__(".text; .balign 4; .globl " #name "; .type " #name ", %function; " #name ": " code \
            "; ret; .size " #name ", . - " #name)

static volatile uint32_t syndrome;
static volatile uint64_t fault_address;

/* A fault ends the probe that takes it. */
static void note_fault(struct trap *trap)
{
    syndrome = trap->number;
    fault_address = read_system(far_el1);
    trap->pc = trap->frame->x[30];
    trap->frame->pstate &= ~(UINT64_C(1) << 20); /* IL */
}

/* Returns ESR_EL1, or NO_TRAP. */
static inline uint32_t try_at(uint32_t level, guest_function *probe, uintptr_t argument)
{
    trap_set_handler(TRAP_UNDEFINED, note_fault);
    trap_set_handler(TRAP_PROTECTION, note_fault);
    syndrome = NO_TRAP;
    (void)(level == 0 ? run_in_user_mode(probe, argument) : probe(argument));
    return syndrome;
}

#endif
