/* SiFive's core-local interruptor: the timer that all harts share, and for each hart a software
 * interrupt and a compare register. Sstc's stimecmp is kept here too, beside the time.
 *
 * Chosen: the compare registers start at their highest value, so no interrupt is pending at reset.
 */
#ifndef SIM_DEVICES_CLINT_H
#define SIM_DEVICES_CLINT_H

#include "sim/devices/device_tree.h"

#include <stdbool.h>

enum { CLINT_SIZE = 0x10000, CLINT_CYCLES_PER_TICK = 100 };

/* A hart's interrupts, by their bits in mip. */
enum { MIP_MSI = 3, MIP_STI = 5, MIP_MTI = 7, MIP_SEI = 9, MIP_MEI = 11, MIP_LCOFI = 13 };

struct clint_hart {
    uint64_t mtimecmp;
    uint64_t stimecmp;
    bool msip;
};

enum { CLINT_MOST_HARTS = 64 };

struct clint {
    uint64_t offset; /* of mtime from the ticks since reset */
    uint32_t hart_count;
    struct clint_hart harts[CLINT_MOST_HARTS];
};

void clint_reset(struct clint *clint, uint32_t hart_count);

/* `now` is in cycles. */
uint64_t clint_time(const struct clint *clint, uint64_t now);

/* These take an aligned word. */
uint32_t clint_read(const struct clint *clint, uint64_t now, uint32_t offset);
void clint_write(struct clint *clint, uint64_t now, uint32_t offset, uint32_t value);

/* The bits of mip that it drives; and when it next sets one of the `wanted` ones. */
uint32_t clint_pending(const struct clint *clint, uint32_t hart, uint64_t now);
uint64_t clint_deadline(const struct clint *clint, uint32_t hart, uint64_t now, uint32_t wanted);

/* The phandles of the harts' own interrupt controllers count up from `first_hart`. */
void clint_describe(struct device_tree *tree, uint64_t base, uint32_t hart_count,
                    uint32_t first_hart);

/* Says of the current node that it drives these two interrupts of every hart. */
void clint_describe_outputs(struct device_tree *tree, uint32_t hart_count, uint32_t first_hart,
                            uint32_t one, uint32_t other);

#endif
