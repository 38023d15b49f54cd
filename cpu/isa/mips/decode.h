/* What a MIPS instruction counts as, and who executes it. */
#ifndef CPU_ISA_MIPS_DECODE_H
#define CPU_ISA_MIPS_DECODE_H

#include "cpu/isa/risc/risc.h"

enum { MIPS_INSTRUCTION_BYTES = 4, REGISTER_RA = 31 };

enum mips_opcode {
    OPCODE_SPECIAL,
    OPCODE_REGIMM,
    OPCODE_J,
    OPCODE_JAL,
    OPCODE_BEQ,
    OPCODE_BNE,
    OPCODE_BLEZ,
    OPCODE_BGTZ,
    OPCODE_COP0 = 16,
    OPCODE_COP1,
    OPCODE_COP2,
    OPCODE_COP1X,
    OPCODE_BEQL,
    OPCODE_BGTZL = 23,
    OPCODE_SPECIAL2 = 28,
    OPCODE_SPECIAL3 = 31,
    OPCODE_CACHE = 47,
    OPCODE_LL,
    OPCODE_PREF = 51,
    OPCODE_SC = 56,
};

enum mips_operation {
    MIPS_ORDINARY,
    MIPS_BRANCH,
    MIPS_COP0,
    MIPS_CACHE,
    MIPS_SYNCI,
    MIPS_LL,
    MIPS_SC,
    MIPS_RDHWR,
    MIPS_SYSCALL,
    MIPS_BREAK,
    MIPS_SDBBP,
    MIPS_FORK,
    MIPS_YIELD,
};

static inline uint32_t field_opcode(uint32_t word)
{
    return word >> 26;
}

static inline uint32_t field_rs(uint32_t word)
{
    return bits(word, 25, 21);
}

static inline uint32_t field_rt(uint32_t word)
{
    return bits(word, 20, 16);
}

static inline uint32_t field_rd(uint32_t word)
{
    return bits(word, 15, 11);
}

static inline uint32_t field_function(uint32_t word)
{
    return bits(word, 5, 0);
}

static inline uint32_t field_offset(uint32_t word)
{
    return (uint32_t)(int16_t)word;
}

/* A branch has TRAIT_HOST unless Unicorn can run it, with its slot, as the end of a whole block. */
struct instruction mips_decode(uint32_t word);

/* Whether the branch skips its slot when it is not taken. */
bool mips_is_likely(uint32_t word);

#endif
