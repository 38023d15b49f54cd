/* RISC-V's instructions as one table, which the core, the translator and the random guests share.
 *
 * A 64-bit hart has RV64GC, and a 32-bit one RV32IMAFC. Both have Zba, Zbb and Zbs. */
#ifndef CPU_ISA_RISCV_ENCODING_ENCODING_H
#define CPU_ISA_RISCV_ENCODING_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What an instruction does, whatever its width and whether or not it takes an immediate. */
enum riscv_operation {
    RISCV_ILLEGAL,

    /* The core executes these. */
    RISCV_ECALL,
    RISCV_EBREAK,
    RISCV_SRET,
    RISCV_MRET,
    RISCV_WFI,
    RISCV_SFENCE,

    RISCV_CSR_WRITE,
    RISCV_CSR_SET,
    RISCV_CSR_CLEAR,
    RISCV_FENCE,
    RISCV_PAUSE,
    RISCV_JAL,
    RISCV_JALR,
    RISCV_BRANCH,
    RISCV_LUI,
    RISCV_AUIPC,
    RISCV_LOAD,
    RISCV_STORE,
    RISCV_LR,
    RISCV_SC,

    /* Integer arithmetic. In RISCV_FORMAT_ATOMIC, it acts on memory. */
    RISCV_SWAP,
    RISCV_ADD,
    RISCV_SUB,
    RISCV_SLT,
    RISCV_SLTU,
    RISCV_AND,
    RISCV_OR,
    RISCV_XOR,
    RISCV_ANDN,
    RISCV_ORN,
    RISCV_XNOR,
    RISCV_MIN,
    RISCV_MAX,
    RISCV_MINU,
    RISCV_MAXU,
    RISCV_SHIFT_ADD,
    RISCV_SLL,
    RISCV_SRL,
    RISCV_SRA,
    RISCV_ROL,
    RISCV_ROR,
    RISCV_BCLR,
    RISCV_BSET,
    RISCV_BINV,
    RISCV_BEXT,
    RISCV_CLZ,
    RISCV_CTZ,
    RISCV_CPOP,
    RISCV_SEXT_B,
    RISCV_SEXT_H,
    RISCV_ZEXT_H,
    RISCV_ORC_B,
    RISCV_REV8,
    RISCV_MUL,
    RISCV_MULH,
    RISCV_MULHSU,
    RISCV_MULHU,
    RISCV_DIV,
    RISCV_DIVU,
    RISCV_REM,
    RISCV_REMU,

    /* Floating point, from here on. */
    RISCV_FLOAD,
    RISCV_FSTORE,
    RISCV_FMV_TO_INTEGER,
    RISCV_FMV_FROM_INTEGER,
    RISCV_FMADD, /* and the three that negate */
    RISCV_FADD,
    RISCV_FSUB,
    RISCV_FMUL,
    RISCV_FDIV,
    RISCV_FSQRT,
    RISCV_FSGNJ,
    RISCV_FMIN_MAX,
    RISCV_FCVT,
    RISCV_FCVT_FROM_INTEGER,
    RISCV_FCVT_TO_INTEGER,
    RISCV_FCOMPARE,
    RISCV_FCLASS,
};

/* Which bits of an instruction are its operands. */
enum riscv_format {
    RISCV_FORMAT_NONE,
    RISCV_FORMAT_R,
    RISCV_FORMAT_I,
    RISCV_FORMAT_S,
    RISCV_FORMAT_B,
    RISCV_FORMAT_U,
    RISCV_FORMAT_J,
    RISCV_FORMAT_SHIFT, /* an immediate that is less than the width */
    RISCV_FORMAT_UNARY,
    RISCV_FORMAT_CSR,
    RISCV_FORMAT_SOURCES,
    RISCV_FORMAT_ATOMIC,
    RISCV_FORMAT_RESERVE,
    RISCV_FORMAT_ROUNDED, /* these three have a rounding mode */
    RISCV_FORMAT_ROUNDED_UNARY,
    RISCV_FORMAT_FUSED,
};

enum {
    RISCV_ONLY_32 = 1 << 0,
    RISCV_ONLY_64 = 1 << 1,
    RISCV_WORD = 1 << 2,          /* it computes in 32 bits, and sign-extends the result */
    RISCV_UNSIGNED_WORD = 1 << 3, /* its first source is zero-extended from 32 bits */
};

struct riscv_encoding {
    const char *name;
    uint32_t match;
    uint8_t format;
    uint8_t operation;
    uint8_t flags;
};

extern const struct riscv_encoding riscv_encodings[];
extern const size_t riscv_encoding_count;

/* The bits of a word that have to equal `match`. */
uint32_t riscv_fixed_bits(const struct riscv_encoding *encoding);

static inline bool riscv_has(const struct riscv_encoding *encoding, bool is_64_bit)
{
    return (encoding->flags & (is_64_bit ? RISCV_ONLY_32 : RISCV_ONLY_64)) == 0;
}

struct riscv_instruction {
    const struct riscv_encoding *encoding; /* with RISCV_ILLEGAL, if there is none */
    uint32_t word;                         /* of a compressed one, what it stands for */
    int32_t immediate;                     /* or the number of a CSR */
    uint8_t size;
    uint8_t rd;
    uint8_t rs1;
    uint8_t rs2;
    uint8_t funct3;
};

enum { RISCV_DYNAMIC_ROUNDING = 7, RISCV_ROUNDING_MODES = 5 };

static inline uint32_t riscv_size_of(uint8_t first_byte)
{
    return (first_byte & 3) == 3 ? 4 : 2;
}

/* Reads as many bytes as the instruction has. */
struct riscv_instruction riscv_decode(const uint8_t *bytes, bool is_64_bit);

/* The word that a compressed instruction stands for, or 0 if it is reserved. */
uint32_t riscv_expand(uint16_t half, bool is_64_bit);

/* The bits of an immediate in the formats that scatter it. */
uint32_t riscv_store_offset(uint32_t offset);
uint32_t riscv_branch_offset(uint32_t offset);
uint32_t riscv_jump_offset(uint32_t offset);

/* `csrrs` and `csrrc` only read if they name x0 or the immediate 0. */
static inline bool riscv_writes_csr(const struct riscv_instruction *instruction)
{
    return instruction->encoding->operation == RISCV_CSR_WRITE || instruction->rs1 != 0;
}

#endif
