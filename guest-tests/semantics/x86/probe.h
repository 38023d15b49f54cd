/* Ways for the x86 suites to try an instruction, and to see where traps strike. */
#ifndef SEMANTICS_X86_PROBE_H
#define SEMANTICS_X86_PROBE_H

#include "runtime/tap.h"
#include "runtime/x86/asm.h"
#include "semantics/x86/support.h"

/* Defines a function in assembly. */
#define ASSEMBLE(name, code)                                                                      \
    uintptr_t name(uintptr_t argument);                                                           \
    __asm__(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" code \
            "\nret\n"                                                                             \
            ".size " #name ", . - " #name "\n.popsection")

/* The value of a macro, as text for assembly. */
#define TEXT(macro) QUOTE(macro)
#define QUOTE(words) #words

#define STACK BY_WORD_SIZE("%esp", "%rsp")

/* Assembly that adds one to EAX many times, so that a trap's frame tells where it struck. */
#define SLED(length) ".rept " #length "; inc %eax; .endr\n"

/* Functions of one instruction. */
guest_function just_rdpmc, just_rdmsr, just_wrmsr;

struct outcome {
    uint64_t value; /* EDX:EAX */
    bool faulted;
    bool protection; /* with #GP(0), on the function's first instruction */
};

/* Calls `code` with ECX and EDX:EAX set, and catches any fault in it. */
struct outcome attempt(enum counter_levels level, guest_function *code, uint32_t ecx,
                       uint64_t value);

/* The frames of the traps since the last `watch`, as far as they fit. */
extern struct machine_frame caught[16];
extern volatile uint32_t caught_count;

/* Records a vector's traps, and acknowledges them. */
void watch(uint32_t vector);
void catch_trap(struct machine_frame *frame);

/* A Core 2's counters also need their global enable bits, which the runtime uses as its switch. */
static inline void enable_globally(void)
{
    if (x86_is_architectural()) {
        write_msr(MSR_GLOBAL_CTRL, 3);
    }
}

/* Checks that just one trap came, at this count of a sled. */
void check_caught_at(uint32_t eax, const char *name);

#endif
