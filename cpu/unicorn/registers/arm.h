/* The parts of Unicorn's ARM state that the core uses in place. tcg/arm.h checks the layout when it
 * is compiled. Unicorn stays in User or System mode, and the core swaps the banked registers. */
#ifndef CPU_UNICORN_REGISTERS_ARM_H
#define CPU_UNICORN_REGISTERS_ARM_H

#include <stdint.h>
#include <unicorn/arm.h> /* the numbers of its models and registers */

struct arm_flags {
    uint32_t carry;
    uint32_t overflow; /* these two are in bit 31 */
    uint32_t negative;
    uint32_t not_zero;
    uint32_t saturated;
    uint32_t greater_or_equal;
    uint32_t thumb;
    uint32_t if_then;
};

struct arm_view {
    uint32_t *general;
    struct arm_flags *flags;
};

#endif
