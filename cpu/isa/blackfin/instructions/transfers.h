/* Single loads and stores. A form's `transfer` is a mode, a kind and perhaps a direction.
 *
 * In the op, `a` is the data register, `b` the pointer, `c` a register to add to the pointer, and
 * `d` where the changed pointer goes. `immediate` is the offset or the step, and `extra` the
 * transfer. */
#ifndef CPU_ISA_BLACKFIN_INSTRUCTIONS_TRANSFERS_H
#define CPU_ISA_BLACKFIN_INSTRUCTIONS_TRANSFERS_H

#include "cpu/isa/blackfin/forms.h"

enum transfer_kind {
    LOAD_WORD,
    LOAD_HALF,
    LOAD_SIGNED_HALF,
    LOAD_BYTE,
    LOAD_SIGNED_BYTE,
    LOAD_LOW,
    LOAD_HIGH,
    STORE_WORD,
    STORE_LOW,
    STORE_HIGH,
    STORE_BYTE,
};

enum {
    TRANSFER_KIND_MASK = 0xf,

    AT_OFFSET = 1U << 4,
    THEN_STEP = 2U << 4,
    THEN_CIRCLE = 3U << 4, /* within the I register's buffer */
    AFTER_STEP = 4U << 4,
    TRANSFER_MODE_MASK = 7U << 4,

    UP = 1U << 7, /* by its size */
    DOWN = 1U << 8,

    /* What a bundle adds. */
    TRANSFER_ALIGNS = 1U << 9,
    TRANSFER_DAG_1 = 1U << 10,
};

static inline bool transfer_stores(uint32_t transfer)
{
    return (transfer & TRANSFER_KIND_MASK) >= STORE_WORD;
}

/* The bits of its register that a load writes. */
static inline uint32_t transfer_mask(uint32_t transfer)
{
    uint32_t kind = transfer & TRANSFER_KIND_MASK;
    return kind == LOAD_LOW ? 0x0000ffff : kind == LOAD_HIGH ? 0xffff0000 : UINT32_MAX;
}

/* Turns an op that has its syntax's operands into the transfer. */
void blackfin_prepare_transfer(struct decoding *decoding, uint32_t transfer);

/* `address` plus `step`, with the carries running from the top bit down. */
uint32_t blackfin_add_reversed(uint32_t address, uint32_t step);

#endif
