#include "cpu/isa/blackfin/registers.h"

enum {
    SEPARATE_FLAGS = 1U << ASTAT_AZ | 1U << ASTAT_AN | 1U << ASTAT_AC0_COPY | 1U << ASTAT_V_COPY |
                     1U << ASTAT_CC | 1U << ASTAT_AC0 | 1U << ASTAT_V | 1U << ASTAT_VS,
};

static uint32_t unpack_copied(uint32_t packed, enum astat_bit flag, enum astat_bit copy)
{
    return (packed & 1) << flag | ((packed ^ packed >> 1) & 1) << copy;
}

static uint8_t pack_copied(uint32_t astat, enum astat_bit flag, enum astat_bit copy)
{
    return (uint8_t)(bit(astat, flag) | (bit(astat, flag) != bit(astat, copy)) << 1);
}

uint32_t blackfin_astat(const struct registers *registers)
{
    return registers->other_flags | (uint32_t)((uint32_t)registers->result == 0) << ASTAT_AZ |
           (uint32_t)(registers->result < 0) << ASTAT_AN | (uint32_t)registers->cc << ASTAT_CC |
           (uint32_t)registers->vs << ASTAT_VS |
           unpack_copied(registers->ac0, ASTAT_AC0, ASTAT_AC0_COPY) |
           unpack_copied(registers->v, ASTAT_V, ASTAT_V_COPY);
}

void blackfin_set_astat(struct registers *registers, uint32_t value)
{
    set_az_an(registers, bit(value, ASTAT_AZ), bit(value, ASTAT_AN));
    registers->cc = bit(value, ASTAT_CC);
    registers->vs = bit(value, ASTAT_VS);
    registers->ac0 = pack_copied(value, ASTAT_AC0, ASTAT_AC0_COPY);
    registers->v = pack_copied(value, ASTAT_V, ASTAT_V_COPY);
    registers->other_flags = value & ~(uint32_t)SEPARATE_FLAGS;
}

uint32_t blackfin_get(const struct registers *registers, uint32_t number)
{
    switch (number) {
    case BLACKFIN_A0X:
    case BLACKFIN_A1X:
        return (uint32_t)(registers->accumulator[number == BLACKFIN_A1X] >> 32);
    case BLACKFIN_A0W:
    case BLACKFIN_A1W:
        return (uint32_t)registers->accumulator[number == BLACKFIN_A1W];
    case BLACKFIN_ASTAT:
        return blackfin_astat(registers);
    default:
        return registers->file[number];
    }
}

void blackfin_set(struct registers *registers, uint32_t number, uint32_t value)
{
    int64_t *accumulator = &registers->accumulator[number >= BLACKFIN_A1X];
    switch (number) {
    case BLACKFIN_A0X:
    case BLACKFIN_A1X:
        *accumulator = sign_extend((uint64_t)value << 32 | (uint32_t)*accumulator, 40);
        break;
    case BLACKFIN_A0W:
    case BLACKFIN_A1W:
        *accumulator = (*accumulator & ~(int64_t)UINT32_MAX) | value;
        break;
    case BLACKFIN_ASTAT:
        blackfin_set_astat(registers, value);
        break;
    case BLACKFIN_LT0:
    case BLACKFIN_LT1:
        registers->file[number] = value & ~1U;
        break;
    case BLACKFIN_SEQSTAT: /* read-only */
    case BLACKFIN_EMUDAT:  /* goes to an emulator, and none is attached */
        break;
    default:
        registers->file[number] = value;
    }
}

const char *blackfin_register_name(uint32_t number)
{
    static const char *const names[8][8] = {
        {"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7"},
        {"P0", "P1", "P2", "P3", "P4", "P5", "SP", "FP"},
        {"I0", "I1", "I2", "I3", "M0", "M1", "M2", "M3"},
        {"B0", "B1", "B2", "B3", "L0", "L1", "L2", "L3"},
        {"A0.X", "A0.W", "A1.X", "A1.W", NULL, NULL, "ASTAT", "RETS"},
        {NULL},
        {"LC0", "LT0", "LB0", "LC1", "LT1", "LB1", "CYCLES", "CYCLES2"},
        {"USP", "SEQSTAT", "SYSCFG", "RETI", "RETX", "RETN", "RETE", "EMUDAT"},
    };
    return names[number / 8][number % 8];
}
