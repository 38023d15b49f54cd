/* The guest's registers, where Unicorn keeps them.
 *
 * Unicorn's API cannot change the privilege level, load a segment's hidden part, or read an error
 * code or the interrupt shadow. Its own record holds them all, in a private layout that this file
 * alone knows and that context_open checks. */
#ifndef CPU_UNICORN_X86_CONTEXT_H
#define CPU_UNICORN_X86_CONTEXT_H

#include "cpu/unicorn/x86/architecture.h"
#include "pmusim/error.h"

#include <unicorn/unicorn.h>

struct x86_segment {
    uint32_t selector;
    uint64_t base;
    uint32_t limit;
    uint32_t flags; /* the descriptor's upper half */
};

/* `mode` is part of the key of Unicorn's translations. */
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
#define MODE_STEPPING (1U << 30) /* unused by Unicorn: ours, to keep two translations apart */

#define EXTRA_NMI_BLOCKED (1U << 2)

/* While Unicorn runs, the arithmetic flags are held as an operation and its operands. With this
 * operation, `flags_source` simply is the flags. */
#define FLAGS_COMPUTED 1U

/* The start of that record. */
struct x86_registers {
    uint64_t general[X86_REGISTER_COUNT];
    uint64_t ip;
    uint64_t flags;
    uint64_t flags_result;
    uint64_t flags_source;
    uint64_t flags_source_2;
    uint32_t flags_operation;
    int32_t direction;
    uint32_t mode;
    uint32_t extra;
    struct x86_segment segments[X86_SEGMENT_COUNT];
    struct x86_segment ldt;
    struct x86_segment task;
    struct x86_segment gdt;
    struct x86_segment idt;
    uint64_t cr[9];
    int32_t address_mask;
    uint64_t unused[11];
    uint64_t efer;
};

struct x86_context {
    struct x86_registers *registers;
    uc_engine *uc;
    size_t whole_size; /* of all of Unicorn's state, which they begin */
    size_t dr0_offset;
};

bool context_open(struct x86_context *context, uc_engine *uc, struct pmusim_error *error);

/* Returns the error code of the exception that Unicorn has raised, and tells it that this one has
 * been delivered, or it would take the next for a double fault. */
uint32_t context_take_error_code(struct x86_context *context);

/* The MSRs that Unicorn's own instructions use. */
uint64_t context_read_msr(struct x86_context *context, uint32_t number);
void context_write_msr(struct x86_context *context, uint32_t number, uint64_t value);

#endif
