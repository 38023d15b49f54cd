/* 64-bit code that runs between two writes to an MSR, so that a PMU sees nothing else. */
#ifndef SEMANTICS_X86_SWITCHED_H
#define SEMANTICS_X86_SWITCHED_H

#include "semantics/x86/probe.h"

/* The second write and what leads to it count too. None of them is a branch or an access. */
enum { SWITCH_INSTRUCTIONS = 4 };

/* The code finds its data in RSI, and must keep R11. */
#define SWITCHED(name, code)                                                                 \
    ASSEMBLE(name, "mov (%rdi), %r11; mov 8(%rdi), %eax; mov 12(%rdi), %edx\n"               \
                   "mov 16(%rdi), %rsi; mov %r11d, %ecx; wrmsr\n" code "\nmov %r11d, %ecx\n" \
                   "xor %eax, %eax; xor %edx, %edx; wrmsr")

/* Writes `value` to the MSR, runs the code, and writes 0. */
static inline void run_switched(guest_function *code, uint32_t msr, uint64_t value, void *data)
{
    uint64_t arguments[] = {msr, value, (uintptr_t)data};
    code((uintptr_t)arguments);
}

/* A label that C can name, once MARKS has declared it. */
#define MARK(name) "\n.globl " #name "\n" #name ":\n"
#define MARKS extern const char

#endif
