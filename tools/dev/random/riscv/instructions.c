/* The snippets and constructs that any mode may run. A handler skips 4 bytes, so a compressed
 * instruction that may trap has c.nop after it. */
#include "tools/dev/random/riscv/riscv.h"

enum { LUI = 0x37, ADDIW = 0x1b, C_NOP = 1, FLOAT_REGISTERS = 4 };

void riscv_emit(struct generator *generator, uint32_t word, uint32_t rd, uint32_t rs1,
                uint32_t last)
{
    emit(generator, 4, word | rd << 7 | rs1 << 15 | last << 20);
}

void riscv_store(struct generator *generator, uint32_t word, uint32_t source, uint32_t base,
                 uint32_t offset)
{
    riscv_emit(generator, word | riscv_store_offset(offset), 0, base, source);
}

void riscv_branch(struct generator *generator, uint32_t word, uint32_t rs1, uint32_t rs2,
                  uint32_t target)
{
    riscv_emit(generator, word | riscv_branch_offset(target - generator->here), 0, rs1, rs2);
}

static uint32_t upper_part(uint32_t value)
{
    return (value + 0x800) & ~0xfffU;
}

void riscv_load_value(struct generator *generator, uint32_t rd, uint32_t value)
{
    riscv_emit(generator, LUI | upper_part(value), rd, 0, 0);
    riscv_emit(generator, is_64_bit(generator) ? ADDIW : ADDI, rd, rd, value);
}

void riscv_load_address(struct generator *generator, uint32_t rd, uint32_t address)
{
    uint32_t distance = address - generator->here;
    riscv_emit(generator, AUIPC | upper_part(distance), rd, 0, 0);
    riscv_emit(generator, ADDI, rd, rd, distance);
}

/* Integers, and numbers of both precisions with an exponent and a fraction that are often special.
 */
uint64_t riscv_random_operand(struct generator *generator)
{
    static const uint32_t exponents[] = {0,     0,     1,     0x3fe, 0x3ff, 0x400,
                                         0x41d, 0x41e, 0x43e, 0x7fe, 0x7ff};
    uint64_t low = random_value(generator);
    uint64_t high = random_value(generator);
    uint32_t exponent = RANDOM_ELEMENT(generator, exponents);
    uint64_t fraction = one_in(generator, 3) ? -(low & 1) : high << 32 | low;
    uint64_t sign = random_below(generator, 2);
    switch (random_below(generator, 6)) {
    case 0:
        return (uint64_t)(int32_t)low;
    case 1:
        return high << 32 | low;
    case 2:
    case 3:
        return sign << 63 | (uint64_t)exponent << 52 | fraction >> 12;
    default:
        return UINT64_MAX << 32 | sign << 31 | ((exponent >> 3 & 0x80) | (exponent & 0x7f)) << 23 |
               fraction >> 41;
    }
}

static uint32_t random_register(struct generator *generator)
{
    static const uint8_t registers[] = {ZERO, 8, 9, 10, 11, 12, 13, 14, 15, 8, 10, 18, 19, 20, 21};
    return RANDOM_ELEMENT(generator, registers);
}

/* A row whose operation is in the range, and is or is not atomic. */
static const struct riscv_encoding *random_row(struct generator *generator, uint32_t first,
                                               uint32_t last, bool is_atomic)
{
    for (;;) {
        const struct riscv_encoding *row =
            &riscv_encodings[random_below(generator, (uint32_t)riscv_encoding_count)];
        if (row->operation >= first && row->operation <= last &&
            riscv_has(row, is_64_bit(generator)) &&
            is_atomic ==
                (row->format == RISCV_FORMAT_ATOMIC || row->format == RISCV_FORMAT_RESERVE)) {
            return row;
        }
    }
}

/* Takes from `operands` the bits that the row leaves open. */
static void emit_row(struct generator *generator, const struct riscv_encoding *row,
                     uint32_t operands)
{
    emit(generator, 4, row->match | (operands & ~riscv_fixed_bits(row)));
}

void riscv_compute(struct generator *generator)
{
    const struct riscv_encoding *row = one_in(generator, 24)
                                           ? random_row(generator, RISCV_LUI, RISCV_AUIPC, false)
                                           : random_row(generator, RISCV_SWAP, RISCV_REMU, false);
    /* QEMU 7.2's ctzw counts on into the high half, so chains get clzw in its place. */
    enum { CTZW = 0x6010101b, CLZW = 0x6000101b };
    if (generator->is_chained && row->match == CTZW) {
        row = riscv_decode((const uint8_t *)&(uint32_t){CLZW}, true).encoding;
    }
    uint32_t operands = random_register(generator) << 7;
    operands |= random_register(generator) << 15;
    operands |=
        (row->format == RISCV_FORMAT_R ? random_register(generator) : random_value(generator))
        << 20;
    emit_row(generator, row, operands);
}

static bool is_harmless(const struct riscv_instruction *instruction)
{
    uint32_t operation = instruction->encoding->operation;
    return (operation == RISCV_LUI || (operation >= RISCV_SWAP && operation < RISCV_FLOAD)) &&
           (instruction->rd == ZERO || instruction->rd / 8 == 1) &&
           (instruction->encoding->format != RISCV_FORMAT_R || instruction->rs2 < 24);
}

static bool is_transfer(const struct riscv_instruction *instruction)
{
    uint32_t operation = instruction->encoding->operation;
    return (operation == RISCV_LOAD || operation == RISCV_STORE || operation == RISCV_FLOAD ||
            operation == RISCV_FSTORE) &&
           instruction->rs1 == POINTER && instruction->immediate < AIMED_BYTES / 2;
}

static void emit_compressed(struct generator *generator,
                            bool (*suits)(const struct riscv_instruction *instruction))
{
    for (;;) {
        uint32_t half = (random_bits(generator) & 0xfffc) | random_below(generator, 3);
        const struct riscv_instruction instruction = riscv_decode(
            (const uint8_t[]){(uint8_t)half, (uint8_t)(half >> 8)}, is_64_bit(generator));
        if (suits(&instruction)) {
            emit(generator, 2, half);
            return;
        }
    }
}

void riscv_compute_compressed(struct generator *generator)
{
    emit_compressed(generator, is_harmless);
}

/* A result's register is one of x8 to x11 or f8 to f11, whichever its kind. */
void riscv_compute_float(struct generator *generator)
{
    static const uint32_t roundings[] = {0, 1, 2, 3, 4, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 5};
    enum { FFLAGS = 1, FRM = 2, IMMEDIATE = 0x4000 };
    uint32_t operands = RANDOM_ELEMENT(generator, roundings) << 12;
    static const uint32_t fields[] = {7, 15, 20, 27};
    for (size_t i = 0; i < LENGTH(fields); i++) {
        operands |= (8 + random_below(generator, i == 0 ? FLOAT_REGISTERS : 8)) << fields[i];
    }
    if (one_in(generator, 8)) {
        riscv_emit(generator, CSRRW | IMMEDIATE, RESULT, random_below(generator, 6), FRM);
    }
    emit_row(generator, random_row(generator, RISCV_FMV_TO_INTEGER, RISCV_FCLASS, false), operands);
    if (one_in(generator, 2)) {
        riscv_emit(generator, CSRRW, SCRATCH, ZERO, FFLAGS);
        riscv_emit(generator, ADD, SUM, SUM, SCRATCH);
    }
}

static void aim(struct generator *generator, bool is_tame)
{
    uint32_t offset = PAGE - AIMED_BYTES / 2 + 8 * random_below(generator, AIMED_BYTES / 16);
    offset += !is_tame && one_in(generator, 4) ? random_below(generator, 8) : 0;
    offset += !is_tame && one_in(generator, 3) ? WINDOW : DATA;
    riscv_load_address(generator, POINTER, address_of(generator, offset));
}

void riscv_transfer(struct generator *generator)
{
    aim(generator, false);
    if (one_in(generator, 4)) {
        emit_compressed(generator, is_transfer);
        emit(generator, 2, C_NOP);
        return;
    }
    const struct riscv_encoding *row = one_in(generator, 4)
                                           ? random_row(generator, RISCV_FLOAD, RISCV_FSTORE, false)
                                           : random_row(generator, RISCV_LOAD, RISCV_STORE, false);
    uint32_t data = random_register(generator);
    uint32_t offset = 8 * random_below(generator, 4);
    emit_row(generator, row,
             POINTER << 15 |
                 (row->format == RISCV_FORMAT_S ? data << 20 | riscv_store_offset(offset)
                                                : data << 7 | offset << 20));
}

/* QEMU's sc compares values, and its atomic operations fault as loads. */
void riscv_transfer_atomically(struct generator *generator)
{
    enum { LR_TO_SC = 1 << 27 };
    aim(generator, generator->is_chained);
    const struct riscv_encoding *row = one_in(generator, 3)
                                           ? random_row(generator, RISCV_LR, RISCV_LR, true)
                                           : random_row(generator, RISCV_SC, RISCV_REMU, true);
    uint32_t operands = (random_bits(generator) & 3 << 25) | POINTER << 15 | RESULT << 7;
    emit_row(generator, row, operands | random_register(generator) << 20);
    if (row->operation == RISCV_LR && (generator->is_chained || one_in(generator, 2))) {
        riscv_emit(generator, row->match + LR_TO_SC, RESULT + 2, POINTER,
                   random_register(generator));
    }
}

static void branch_anyhow(struct generator *generator, uint32_t target)
{
    uint32_t match = random_row(generator, RISCV_BRANCH, RISCV_BRANCH, false)->match;
    uint32_t first = random_register(generator);
    riscv_branch(generator, match, first, random_register(generator), target);
}

/* One that goes to the next instruction, or one further. */
void riscv_hop(struct generator *generator)
{
    enum { C_BEQZ = 0xc001, C_BNEZ_BIT = 0x2000, C_RS1 = 0x380, C_J = 0xa001 };
    uint32_t skipped = 4 * random_below(generator, 2);
    if (one_in(generator, 2)) {
        branch_anyhow(generator, generator->here + 4 + skipped);
    } else {
        uint32_t branch = C_BEQZ | (random_bits(generator) & (C_BNEZ_BIT | C_RS1));
        emit(generator, 2, (one_in(generator, 4) ? C_J : branch) | (2 + skipped) << 2);
    }
    riscv_compute(generator);
}

/* Changes the immediate of the instruction ahead. */
void riscv_rewrite(struct generator *generator)
{
    bool flushes = !generator->remaps_freely;
    riscv_emit(generator, AUIPC, SCRATCH, 0, 0);
    riscv_store(generator, SB, RESULT, SCRATCH, flushes ? 15 : 11);
    if (flushes) {
        emit(generator, 4, FENCE_I);
    }
    riscv_emit(generator, ADDI, RESULT, RESULT, 0);
}

void riscv_trap(struct generator *generator)
{
    static const uint32_t words[] = {
        ECALL,      0x00100073, /* ebreak */
        0x00019002,             /* c.ebreak */
        0x00010000, 0xffffffff, /* no instructions */
        0x00002403, 0x00802023, /* lw and sw at 0 */
        0x30102073,             /* a read of misa */
        0xc0201073,             /* a write to instret */
    };
    emit(generator, 4, RANDOM_ELEMENT(generator, words));
}

/* Constructs. A loop's count is in a register of its own, from x22 on. */

enum { FIRST_COUNT = 22 };

uint32_t riscv_begin_loop(struct generator *generator, uint32_t turns)
{
    riscv_emit(generator, ADDI, FIRST_COUNT + generator->loop_depth, ZERO, turns);
    return generator->here;
}

void riscv_end_loop(struct generator *generator, uint32_t top)
{
    enum { BGE = 0x5063 };
    uint32_t count = FIRST_COUNT + generator->loop_depth;
    riscv_emit(generator, ADDI, count, count, UINT32_MAX);
    if (generator->here - top < PAGE) {
        riscv_branch(generator, BNE, count, ZERO, top);
    } else {
        riscv_branch(generator, BGE, ZERO, count, generator->here + 8);
        emit(generator, 4, JAL | riscv_jump_offset(top - generator->here));
    }
}

uint32_t riscv_begin_if(struct generator *generator)
{
    generator->here += 4;
    return generator->here - 4;
}

/* A body that is too long for a branch always runs. */
void riscv_end_if(struct generator *generator, uint32_t mark)
{
    uint32_t end = generator->here;
    generator->here = mark;
    branch_anyhow(generator, end - mark < PAGE ? end : mark + 4);
    generator->here = end;
}

uint32_t riscv_begin_function(struct generator *generator)
{
    riscv_emit(generator, ADDI, SP, SP, (uint32_t)-16);
    riscv_store(generator, widest(generator, SW), RA, SP, 0);
    return 0;
}

void riscv_end_function(struct generator *generator, uint32_t mark)
{
    enum { C_JR = 0x8002 };
    static const uint8_t links[] = {RA, RA, T0, SPARE};
    (void)mark;
    uint32_t link = RANDOM_ELEMENT(generator, links);
    riscv_emit(generator, widest(generator, LW), link, SP, 0);
    riscv_emit(generator, ADDI, SP, SP, 16);
    if (one_in(generator, 2)) {
        emit(generator, 2, C_JR | link << 7);
    } else {
        riscv_emit(generator, JALR, ZERO, link, random_below(generator, 2));
    }
}

void riscv_call(struct generator *generator, uint32_t address)
{
    enum { C_JALR = 0x9002 };
    uint32_t choice = random_below(generator, 3);
    if (choice == 0) {
        riscv_emit(generator, JAL | riscv_jump_offset(address - generator->here), RA, 0, 0);
        return;
    }
    uint32_t base = one_in(generator, 2) ? RA : SCRATCH;
    riscv_load_address(generator, base, address);
    if (choice == 1) {
        riscv_emit(generator, JALR, RA, base, 0);
    } else {
        emit(generator, 2, C_JALR | base << 7);
    }
}
