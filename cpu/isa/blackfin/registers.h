/* The Blackfin register file, and the arithmetic flags. */
#ifndef CPU_ISA_BLACKFIN_REGISTERS_H
#define CPU_ISA_BLACKFIN_REGISTERS_H

#include "cpu/isa/blackfin/blackfin.h"

enum astat_bit {
    ASTAT_AZ = 0,
    ASTAT_AN = 1,
    ASTAT_AC0_COPY = 2,
    ASTAT_V_COPY = 3,
    ASTAT_CC = 5,
    ASTAT_AQ = 6,
    ASTAT_RND_MOD = 8,
    ASTAT_AC0 = 12,
    ASTAT_AC1 = 13,
    ASTAT_AV0 = 16,
    ASTAT_AV0S = 17,
    ASTAT_AV1 = 18,
    ASTAT_AV1S = 19,
    ASTAT_V = 24,
    ASTAT_VS = 25,
};

/* Reserved numbers, whose places in the file are the simulator's own. */
enum {
    SPARE_DATA = 40, /* two of each, for a bundle's results */
    SPARE_POINTER = 42,
    SPARE_UNUSED = 44,
    SPARE_ZERO,
};

enum { SYSCFG_SSSTEP = 1U << 0, SYSCFG_CCEN = 1U << 1, SYSCFG_SNEN = 1U << 2 };

/* ASTAT is kept in pieces, so that the common instructions set their flags with plain stores. */
struct registers {
    uint32_t file[BLACKFIN_REGISTER_COUNT]; /* without the accumulators and ASTAT */
    int64_t accumulator[2];                 /* sign-extended from 40 bits */
    int64_t result;                         /* AZ if the low word is zero, AN if it is negative */

    /* In these two, bit 0 is the flag, and bit 1 says that a write to ASTAT made its copy differ.
     */
    uint8_t ac0;
    uint8_t v;

    bool vs;
    bool cc;
    uint32_t other_flags; /* in their places in ASTAT */
};

static inline uint32_t bits(uint32_t word, uint32_t position, uint32_t width)
{
    return (word >> position) & ((1U << width) - 1);
}

static inline bool bit(uint32_t word, uint32_t position)
{
    return (word >> position) & 1;
}

static inline int64_t sign_extend(uint64_t value, uint32_t width)
{
    uint32_t unused = (64 - width) % 64;
    return (int64_t)(value << unused) >> unused;
}

static inline uint32_t join_halves(int64_t high, int64_t low)
{
    return (uint32_t)high << 16 | (uint16_t)low;
}

static inline int16_t half_of(uint32_t word, bool high)
{
    return (int16_t)(high ? word >> 16 : word);
}

static inline void set_half(uint32_t *word, bool high, int64_t value)
{
    *word = high ? join_halves(value, *word) : join_halves(*word >> 16, value);
}

static inline uint64_t unsigned_accumulator(const struct registers *registers, uint32_t number)
{
    return (uint64_t)registers->accumulator[number] & ((UINT64_C(1) << 40) - 1);
}

/* Whether it is just a word of the file, to read and to write. */
static inline bool is_plain_register(uint32_t number)
{
    return number < BLACKFIN_A0X || number == BLACKFIN_RETS || number == BLACKFIN_LC0 ||
           number == BLACKFIN_LC1;
}

static inline bool other_flag(const struct registers *registers, enum astat_bit flag)
{
    return bit(registers->other_flags, flag);
}

static inline void set_other_flag(struct registers *registers, enum astat_bit flag, bool value)
{
    registers->other_flags = (registers->other_flags & ~(1U << flag)) | (uint32_t)value << flag;
}

static inline void set_az_an(struct registers *registers, bool zero, bool negative)
{
    registers->result = (int64_t)((uint64_t)negative << 63 | !zero);
}

static inline void set_v(struct registers *registers, bool overflow)
{
    registers->v = overflow;
    registers->vs |= overflow;
}

/* Sets AZ and AN from a result, and returns it. */
static inline uint32_t flag_result(struct registers *registers, uint32_t result)
{
    registers->result = (int32_t)result;
    return result;
}

/* The same for a logical operation, which also clears AC0 and V. */
static inline uint32_t flag_logical(struct registers *registers, uint32_t result)
{
    registers->ac0 = 0;
    registers->v = 0;
    return flag_result(registers, result);
}

uint32_t blackfin_astat(const struct registers *registers);
void blackfin_set_astat(struct registers *registers, uint32_t value);

/* Any register as an instruction sees it, but with no effect on the rest of the core. */
uint32_t blackfin_get(const struct registers *registers, uint32_t number);
void blackfin_set(struct registers *registers, uint32_t number, uint32_t value);

/* NULL for a reserved number. */
const char *blackfin_register_name(uint32_t number);

#endif
