/* Runs one instruction between a set-up and a clean-up, and says which fault it has raised. */
#ifndef SEMANTICS_X86_TRIAL_H
#define SEMANTICS_X86_TRIAL_H

#include "semantics/x86/probe.h"

/* Defines a function that has its argument in AX. After a fault it goes on at `after`. */
#define TRIAL(name, before, instruction, after)                                           \
    ASSEMBLE(name, "mov " BY_WORD_SIZE(                                                   \
                       "4(%esp), %eax",                                                   \
                       "%rdi, %rax") "\n"                                                 \
                                     "movl $8f, trial_site; movl $9f, trial_end\n" before \
                                     "\n8: " instruction "\n9: " after)

#define REGISTER(name) BY_WORD_SIZE("%e" #name, "%r" #name)
#define AT(name) "(" REGISTER(name) ")"

enum { NO_FAULT = 256, ELSEWHERE };

/* Returns the vector of the fault, NO_FAULT, or ELSEWHERE if it was not at the instruction. */
uint32_t fault_of(enum counter_levels level, guest_function *code, uintptr_t argument);

extern struct machine_frame trial_frame; /* of that fault */
extern uintptr_t trial_result;

/* Fills the spare slot `index`, from 0 to 3, of a larger copy of the GDT, and returns its selector.
 * `type` is the descriptor's sixth byte, and `flags` the upper half of its seventh. */
uint16_t define_segment(uint32_t index, const volatile void *base, uint32_t limit, uint8_t type,
                        uint8_t flags);

#endif
