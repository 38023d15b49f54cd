/* The parts of Unicorn's x86 state that the core uses in place. tcg/x86.h checks the layout when it
 * is compiled. */
#ifndef CPU_UNICORN_REGISTERS_X86_H
#define CPU_UNICORN_REGISTERS_X86_H

#include "cpu/unicorn/registers/x86_vector.h"

#include <uc_x86_runtime.h>
#include <unicorn/x86.h> /* the numbers of its models and registers */

struct x86_segment {
    uint32_t selector;
    uint64_t base;
    uint32_t limit;
    uint32_t flags; /* the descriptor's upper half */
};

/* The bits of `mode`, which is part of the key of a translation. */
#define MODE_CPL 3U
#define MODE_SHADOW (1U << 3) /* after sti or a load of SS */
#define MODE_CODE_32 (1U << 4)
#define MODE_STACK_32 (1U << 5)
#define MODE_ADD_BASES (1U << 6)
#define MODE_PROTECTED (1U << 7)
#define MODE_TASK_SWITCHED (1U << 11)
#define MODE_LONG (1U << 14)
#define MODE_CODE_64 (1U << 15)
#define MODE_SSE (1U << 22)

/* These are the core's own. Each says that a segment's limit or type could refuse an access. */
#define MODE_CHECKS_CS (1U << 2)
#define MODE_CHECKS_DATA (1U << 29) /* DS, ES or SS */
#define MODE_CHECKS_FS (1U << 30)
#define MODE_CHECKS_GS (1U << 31)

#define EXTRA_NMI_BLOCKED (1U << 2)

struct x86_registers {
    uint64_t general[16];
    uint64_t ip;
    uint64_t flags;         /* while code runs, without DF and the arithmetic flags */
    uint32_t lazy_flags[7]; /* which are then held as an operation and its operands */
    int32_t direction;      /* and as 1 or -1 */
    uint32_t mode;
    uint32_t extra;
    struct x86_segment segments[6];
    struct x86_segment ldt;
    struct x86_segment task;
    struct x86_segment gdt;
    struct x86_segment idt;
    uint64_t cr[5];
    uint64_t unused[12];
    uint64_t efer;
};

/* The MSRs of the fast system calls. */
struct x86_call_registers {
    uint64_t sysenter_cs; /* the upper half is padding */
    uint64_t sysenter_esp;
    uint64_t sysenter_eip;
    uint64_t star;
    uint64_t unused;
    uint64_t lstar;
    uint64_t cstar;
    uint64_t fmask;
    uint64_t kernel_gs_base;
};

struct x87_register {
    uint64_t significand;
    uint16_t sign_and_exponent;
};

struct x87_registers {
    uint32_t unused;
    uint32_t top;
    uint16_t status; /* without `top` */
    uint16_t control;
    bool is_empty[8];
    struct x87_register values[8]; /* by their physical numbers, as `is_empty` is */

    /* Of the last instruction that was not one for control. */
    uint16_t opcode;
    uint16_t code_selector;
    uint16_t data_selector;
    uint64_t ip;
    uint64_t data_pointer;
};

struct x86_view {
    struct x86_registers *registers;
    struct x86_call_registers *calls;
    struct x87_registers *x87;
    struct uc_x86_runtime *runtime;
    union vector *ymm;
    uint32_t *mxcsr;
    uint64_t *xcr0;
};

#endif
