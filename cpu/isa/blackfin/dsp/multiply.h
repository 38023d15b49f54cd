/* The fields of an instruction for the two multiplier-accumulators. */
#ifndef CPU_ISA_BLACKFIN_DSP_MULTIPLY_H
#define CPU_ISA_BLACKFIN_DSP_MULTIPLY_H

#include "cpu/isa/blackfin/registers.h"

enum mac_operation { MAC_ASSIGN, MAC_ADD, MAC_SUBTRACT, MAC_KEEP };

/* What one of the two units is asked to do. */
struct mac_unit {
    enum mac_operation operation;
    bool writes;   /* to a data register */
    bool is_mixed; /* (M): the left operand is signed and the right one unsigned */
    bool left_high;
    bool right_high;
};

static inline struct mac_unit mac_unit(uint32_t word, uint32_t number)
{
    if (number == 0) {
        return (struct mac_unit){bits(word, 11, 2), bit(word, 13), false, bit(word, 10),
                                 bit(word, 9)};
    }
    return (struct mac_unit){bits(word, 16, 2), bit(word, 18), bit(word, 20), bit(word, 15),
                             bit(word, 14)};
}

static inline bool mac_accumulates(uint32_t word)
{
    return !bit(word, 25);
}

/* Whether the results are a register pair's words, and not one register's halves. */
static inline bool mac_writes_words(uint32_t word)
{
    return bit(word, 19);
}

/* Such as "IS"; empty for the default, and NULL for a reserved one. */
const char *blackfin_mac_mode_name(uint32_t word);

#endif
