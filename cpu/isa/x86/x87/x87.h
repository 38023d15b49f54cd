/* The x87 floating-point unit. It works on the registers and on a copy of the memory operand, and
 * knows nothing of addresses or faults: cpu/isa/x86/coprocessor.c connects it to the core. */
#ifndef CPU_ISA_X86_X87_X87_H
#define CPU_ISA_X86_X87_X87_H

#include "cpu/isa/x86/x87/number.h"

enum { X87_EXTENDED_IMAGE_BYTES = 160 };

struct x87_run;

/* A row of the opcode map. */
struct x87_form {
    void (*execute)(struct x87_run *run); /* NULL if the opcode is undefined */
    x87_operation *operation;
    uint8_t operand; /* enum x87_operand */
    uint8_t traits;  /* enum x87_trait */
    uint8_t pops;
    uint8_t variant; /* means something to `execute` alone */
};

enum x87_operand {
    X87_NO_MEMORY,
    X87_INTEGER_16,
    X87_INTEGER_32,
    X87_INTEGER_64,
    X87_FLOAT_32,
    X87_FLOAT_64,
    X87_FLOAT_80,
    X87_DECIMAL,
    X87_ENVIRONMENT,
    X87_STATE, /* the environment and the registers */
};

enum x87_trait {
    X87_STORES = 1 << 0,      /* It writes its memory operand, and does not read it. */
    X87_CONTROLS = 1 << 1,    /* It leaves the last opcode and the two pointers alone. */
    X87_NO_WAIT = 1 << 2,     /* It runs although an exception is pending. */
    X87_CONDITIONAL = 1 << 3, /* `value` says whether its condition holds. */
    X87_SETS_FLAGS = 1 << 4,  /* It leaves the arithmetic flags in `value`. */
    X87_SETS_AX = 1 << 5,     /* It leaves AX in `value`. */
    X87_NEEDS_SSE3 = 1 << 6,
};

/* The variants of the four basic operations, which are otherwise ST(0) = ST(0) op source. */
enum { X87_REVERSED = 1 << 0, X87_INTO_SOURCE = 1 << 1 };

/* See shortcuts.h. */
enum x87_shortcut_kind {
    X87_NO_SHORTCUT,
    X87_QUICK_ADD,
    X87_QUICK_MULTIPLY,
    X87_QUICK_COMPARE,
    X87_QUICK_LOAD,
    X87_QUICK_MOVE,
    X87_QUICK_EXCHANGE,
    X87_QUICK_STORE,
};

/* One execution of an instruction. */
struct x87_run {
    struct x87_registers *registers;
    uint8_t *operand; /* the bytes in memory */
    const struct x87_form *form;
    uint32_t index;    /* the i of ST(i) */
    bool is_16_bit;    /* by its operand size */
    bool is_real_mode; /* or virtual-8086 mode */
    uint64_t value;

    /* x87_execute sets the rest. */
    struct x87_context context;
    uint32_t conditions; /* those of C0 to C3 that it sets or clears */
    bool is_cancelled;   /* An unmasked exception has left it without a result. */
};

/* `opcode` has the low three bits of the first byte, and then the ModRM byte. */
const struct x87_form *x87_form_of(uint32_t opcode);

extern const struct x87_form x87_wait;

uint32_t x87_operand_size(const struct x87_form *form, bool is_16_bit);
enum x87_shortcut_kind x87_shortcut_of(const struct x87_form *form);

/* An instruction runs in two halves. One that stores changes no register in the first, so that its
 * store can come between them, and fault. */
static inline void x87_execute(struct x87_run *run)
{
    run->context = (struct x87_context){run->registers->control, 0};
    run->conditions = (run->form->traits & X87_CONTROLS) ? 0 : X87_C1;
    run->is_cancelled = false;
    run->form->execute(run);
}

void x87_finish(const struct x87_run *run);

static inline void x87_pop(struct x87_registers *registers, uint32_t count)
{
    for (; count != 0; count--) {
        registers->is_empty[registers->top] = true;
        registers->top = (registers->top + 1) % 8;
    }
}

/* images.c */

/* As fninit does. */
void x87_reset(struct x87_registers *registers);

/* Derives the status word's two summary bits. */
static inline void x87_summarize(struct x87_registers *registers)
{
    bool is_pending = (registers->status & ~registers->control & X87_EXCEPTIONS) != 0;
    registers->status = (uint16_t)((registers->status & ~(X87_PENDING | X87_BUSY)) |
                                   (is_pending ? X87_PENDING | X87_BUSY : 0));
}

uint16_t x87_status_word(const struct x87_registers *registers);
void x87_set_control_word(struct x87_registers *registers, uint32_t value);

/* The operand of fnstenv, fldenv, fnsave and frstor. */
void x87_save_image(struct x87_run *run);
void x87_load_image(struct x87_run *run);

/* The x87's part of the image of fxsave and xsave. Neither touches the 8 bytes for MXCSR. With
 * REX.W the image is wide: it has pointers of 64 bits, and no selectors. */
void x87_save_extended(const struct x87_registers *registers,
                       uint8_t image[X87_EXTENDED_IMAGE_BYTES], bool is_wide);
void x87_load_extended(struct x87_registers *registers,
                       const uint8_t image[X87_EXTENDED_IMAGE_BYTES], bool is_wide);

/* transcendental.c: frees the constants that MPFR keeps for this thread. */
void x87_free_caches(void);

#endif
