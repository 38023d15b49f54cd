/* The part of Unicorn's private ARM state that the core uses in place. Unicorn stays in User or
 * System mode, and the core swaps the banked registers. */
#ifndef CPU_UNICORN_ARM_CONTEXT_H
#define CPU_UNICORN_ARM_CONTEXT_H

#include "cpu/unicorn/risc/risc.h"

/* A bit of `translation_key` that means nothing to Unicorn. */
enum { KEY_STEPPING = 1 << 19 };

struct arm_context {
    uint32_t general[16];
    uint64_t unused_aarch64[34];
    uint32_t translation_key;
    uint32_t unused_banks[45];
    uint32_t carry;
    uint32_t overflow; /* these two are in bit 31 */
    uint32_t negative;
    uint32_t not_zero;
    uint32_t saturated;
    uint32_t greater_or_equal;
    uint32_t thumb;
    uint32_t if_then;
};

/* NULL if the layout is not that. */
struct arm_context *arm_context_open(struct risc *risc, struct pmusim_error *error);

/* Tells Unicorn what it translates by: the privilege, the byte order and CPACR. It keeps no flag.
 */
void arm_context_configure(struct risc *risc, bool is_privileged, uint32_t coprocessor_access);

#endif
