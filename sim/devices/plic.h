/* RISC-V's platform-level interrupt controller, as QEMU's virt board has it: sources 1 to 95, which
 * are levels, and priorities from 0 to 7. Context 2n is M mode of hart n, and 2n + 1 is its S mode.
 */
#ifndef SIM_DEVICES_PLIC_H
#define SIM_DEVICES_PLIC_H

#include "sim/devices/clint.h"

enum { PLIC_SIZE = 0x600000, PLIC_SOURCES = 96, PLIC_WORDS = PLIC_SOURCES / 32 };

struct plic {
    uint32_t context_count;
    uint32_t pending[PLIC_WORDS];
    uint32_t claimed[PLIC_WORDS];
    uint8_t priorities[PLIC_SOURCES];
    struct plic_context {
        uint32_t enabled[PLIC_WORDS];
        uint32_t threshold;
    } contexts[2 * CLINT_MOST_HARTS];
};

void plic_reset(struct plic *plic, uint32_t hart_count);

/* These take an aligned word. */
uint32_t plic_read(struct plic *plic, uint32_t offset);
void plic_write(struct plic *plic, uint32_t offset, uint32_t value);

/* A source's line is up. The board says so again after each access, for as long as it is. */
void plic_request(struct plic *plic, uint32_t source);

/* The bits of a hart's mip that it drives; and those that a request from the source would set. */
uint32_t plic_pending(const struct plic *plic, uint32_t hart);
uint32_t plic_targets(const struct plic *plic, uint32_t hart, uint32_t source);

bool plic_is_claimed(const struct plic *plic, uint32_t source);

/* `first_hart` is as for clint_describe. */
void plic_describe(struct device_tree *tree, uint64_t base, uint32_t hart_count,
                   uint32_t first_hart, uint32_t phandle);

#endif
