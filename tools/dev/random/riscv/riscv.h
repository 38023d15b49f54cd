/* Random RISC-V guests, of both widths. x8 to x15 and a few others hold data, of which x9 is also
 * the pointer. Each handler has two registers to itself, and x29 sums up the exceptions. */
#ifndef TOOLS_DEV_RANDOM_RISCV_RISCV_H
#define TOOLS_DEV_RANDOM_RISCV_RISCV_H

#include "cpu/isa/riscv/encoding/encoding.h"
#include "tools/dev/random/backend.h"

/* Offsets in the image. Two pages of data can also be reached through the window. */
enum {
    PAGE = 0x1000,
    FUNCTIONS = 0x1e00, /* so that the program runs over the end of a page */
    CODE_LIMIT = 0x3800,
    DATA = 0x4000,
    STACK = 0x7000,
    TABLES = STACK, /* four, with the leaves last */
    LEAVES = TABLES + 3 * PAGE,
    CODE_COPY = LEAVES + PAGE, /* of the three pages from PAGE on */
    WINDOW = CODE_COPY + 3 * PAGE,
    IMAGE_SIZE = WINDOW + 2 * PAGE,
    AIMED_BYTES = 0x80, /* about the place where two pages meet */
};

enum { ZERO, RA, SP, T0 = 5, SCRATCH, SPARE, RESULT, POINTER, SUM = 29 };

/* Instructions without their operands. */
enum {
    LW = 0x2003,
    SB = 0x23,
    SW = 0x2023,
    ADDI = 0x13,
    SLLI = 0x1013,
    ADD = 0x33,
    AUIPC = 0x17,
    BNE = 0x1063,
    JALR = 0x67,
    JAL = 0x6f,
    CSRRW = 0x1073,
    CSRRS = 0x2073,
    CSRRC = 0x3073,
    ECALL = 0x73,
    FENCE_I = 0x100f,
};

static inline bool is_64_bit(const struct generator *generator)
{
    return generator->target->backend->is_64_bit;
}

/* The load or store of a whole register, from that of a word. */
static inline uint32_t widest(const struct generator *generator, uint32_t word)
{
    return word | (is_64_bit(generator) ? 0x1000 : 0);
}

static inline uint32_t address_of(const struct generator *generator, uint32_t offset)
{
    return generator->target->backend->address + offset;
}

/* instructions.c. `last` is rs2 or an immediate. */
void riscv_emit(struct generator *generator, uint32_t word, uint32_t rd, uint32_t rs1,
                uint32_t last);
void riscv_store(struct generator *generator, uint32_t word, uint32_t source, uint32_t base,
                 uint32_t offset);
void riscv_branch(struct generator *generator, uint32_t word, uint32_t rs1, uint32_t rs2,
                  uint32_t target);
void riscv_load_value(struct generator *generator, uint32_t rd, uint32_t value); /* sign-extended */
void riscv_load_address(struct generator *generator, uint32_t rd, uint32_t address);

/* A value for a register of either kind. */
uint64_t riscv_random_operand(struct generator *generator);

void riscv_compute(struct generator *generator);
void riscv_compute_compressed(struct generator *generator);
void riscv_compute_float(struct generator *generator);
void riscv_transfer(struct generator *generator);
void riscv_transfer_atomically(struct generator *generator);
void riscv_hop(struct generator *generator);
void riscv_rewrite(struct generator *generator);
void riscv_trap(struct generator *generator);

uint32_t riscv_begin_loop(struct generator *generator, uint32_t turns);
void riscv_end_loop(struct generator *generator, uint32_t top);
uint32_t riscv_begin_if(struct generator *generator);
void riscv_end_if(struct generator *generator, uint32_t mark);
uint32_t riscv_begin_function(struct generator *generator);
void riscv_end_function(struct generator *generator, uint32_t mark);
void riscv_call(struct generator *generator, uint32_t address);

#endif
