/* Runs the same x86 instructions on the host and in pmusim, from the same states and at the same
 * addresses. docs/internals/differential.md describes the method. */
#ifndef TOOLS_DEV_DIFFERENTIAL_DIFFERENTIAL_H
#define TOOLS_DEV_DIFFERENTIAL_DIFFERENTIAL_H

#include "common/splitmix.h"
#include "cpu/isa/x86/architecture.h"
#include "cpu/isa/x86/vector/vector.h"

#include <stdio.h>

/* The addresses, which 32-bit code can reach too. Nothing is mapped at GUARD. */
#define ARENA 0x101fa000U
#define CODE ARENA
#define EPILOGUE (ARENA + 0x1000U) /* where the code under test jumps when it is done */
#define MARKER (ARENA + 0x4000U)   /* a byte that the code sets unless a branch skips that */
#define PAGE_BREAK (ARENA + 0x5000U)
#define GUARD (ARENA + 0x6000U)

enum { WINDOW_BYTES = 1024, MOST_CODE_BYTES = 256, MARKING_BYTES = 8, NO_FAULT = 255 };

#define ARITHMETIC_FLAGS (FLAG_CF | FLAG_PF | FLAG_AF | FLAG_ZF | FLAG_SF | FLAG_OF)

/* As xsave lays it out. */
struct saved_vectors {
    uint16_t x87_control;
    uint16_t x87_status;
    uint8_t x87_tags;
    uint8_t x87_last[19];
    uint32_t mxcsr;
    uint32_t mxcsr_mask;
    uint64_t x87[8][2];
    uint8_t xmm[VECTOR_REGISTERS][XMM_BYTES];
    uint8_t unused[96];
    uint64_t header[8];
    uint8_t upper[VECTOR_REGISTERS][XMM_BYTES];
};

struct state {
    _Alignas(64) struct saved_vectors vectors;
    uint64_t general[16];
    uint64_t flags;
    uint8_t fault; /* its vector */
    uint8_t marker;
    uint8_t memory[WINDOW_BYTES];
};

enum set { SET_INTEGER, SET_X87, SET_SSE, SET_V3, SET_SEQUENCES, SET_COUNT };

/* The code under test. */
struct subject {
    uint8_t bytes[MOST_CODE_BYTES]; /* with the marking and the jump that follow it */
    uint32_t size;
    uint32_t all_size;
    uint8_t code_size;
    uint32_t window; /* the address of the state's memory */
    uint32_t target; /* of the operand in memory */

    /* These are left as zeros for a sequence. */
    struct x86_decoded decoded;
    const struct rule *rule;
    const struct vector_row *row; /* or NULL */
    struct vector_instruction vector;
};

static inline uint32_t below(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)((splitmix_next(seed) >> 32) * limit >> 32);
}

/* rules.c: what the instructions outside the vector table need, and what they leave undefined. */

enum quirk {
    LEFT_OUT = 1 << 0,
    USES_STACK = 1 << 1,
    IS_STRING = 1 << 2,
    IS_BRANCH = 1 << 3,
    IS_SHIFT = 1 << 4,
    OFFSETS_BITS = 1 << 5, /* a register moves its operand in memory */
    HAS_POINTER = 1 << 6,  /* it has an address other than in ModRM */
    TAKES_REPEAT = 1 << 7, /* a prefix F2 or F3 has a meaning */
    ONLY_MEMORY = 1 << 8,
    NOT_16_BITS = 1 << 9,
    NEVER_FAULTS = 1 << 10, /* chips differ in whether it does, so it stays clear of the guard */
};

struct rule {
    uint16_t first, last;
    uint8_t groups;
    uint16_t quirks;
    uint16_t undefined_flags;
};

const struct rule *rule_for(const struct x86_decoded *decoded);

/* Clears, in the state after the subject, all that the manuals leave undefined or that depends on
 * the vendor. `expected` is the host's state, to which an approximation is moved if it is near. */
void rules_blur(const struct subject *subject, const struct state *before,
                const struct state *expected, struct state *after);

/* subjects.c */

struct form {
    uint16_t opcode;
    uint8_t selector;
    bool is_vex;
};

struct generator {
    const struct x86_chip *host;
    enum set set;
    struct form forms[2048]; /* those that the host and pmusim both have */
    uint32_t form_count;
};

void generator_open(struct generator *generator, const struct x86_chip *host, enum set set);

/* Subjects with successive numbers go through all the forms. */
void subject_make(const struct generator *generator, uint64_t number, uint64_t *seed,
                  struct subject *subject);

/* values.c */

void state_make(const struct subject *subject, uint64_t *seed, struct state *state);

/* native.c. The host is described as a chip. */

const struct x86_chip *native_open(struct pmusim_error *error);
void native_load(const struct subject *subject);
void native_run(const struct subject *subject, struct state *state);

/* simulated.c */

struct simulator;
struct simulator *simulator_open(bool step_engine, struct pmusim_error *error);
void simulator_close(struct simulator *simulator);
void simulator_load(struct simulator *simulator, const struct subject *subject);
void simulator_run(struct simulator *simulator, const struct subject *subject, struct state *state);
void simulator_print_code(struct simulator *simulator, const struct subject *subject, FILE *out);

/* compare.c */

bool states_agree(const struct state *expected, const struct state *found);
void states_print(const struct subject *subject, const struct state *before,
                  const struct state *expected, const struct state *found, FILE *out);

#endif
