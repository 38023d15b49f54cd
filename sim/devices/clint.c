#include "sim/devices/clint.h"

#include "sim/devices/cycles.h"

enum { MTIMECMP = 0x4000, MTIME = 0xbff8 };

void clint_reset(struct clint *clint, uint32_t hart_count)
{
    *clint = (struct clint){.hart_count = hart_count};
    for (uint32_t hart = 0; hart < hart_count; hart++) {
        clint->harts[hart].mtimecmp = clint->harts[hart].stimecmp = UINT64_MAX;
    }
}

uint64_t clint_time(const struct clint *clint, uint64_t now)
{
    return now / CLINT_CYCLES_PER_TICK + clint->offset;
}

uint32_t clint_read(const struct clint *clint, uint64_t now, uint32_t offset)
{
    if (offset / 4 < clint->hart_count) {
        return clint->harts[offset / 4].msip;
    }
    uint32_t hart = (offset - MTIMECMP) / 8;
    uint64_t whole = hart < clint->hart_count  ? clint->harts[hart].mtimecmp
                     : offset / 8 == MTIME / 8 ? clint_time(clint, now)
                                               : 0;
    return (uint32_t)(whole >> 8 * (offset % 8));
}

static uint64_t with_half(uint64_t whole, uint32_t offset, uint32_t half)
{
    uint32_t shift = 8 * (offset % 8);
    return (whole & ~((uint64_t)UINT32_MAX << shift)) | (uint64_t)half << shift;
}

void clint_write(struct clint *clint, uint64_t now, uint32_t offset, uint32_t value)
{
    uint32_t hart = (offset - MTIMECMP) / 8;
    if (offset / 4 < clint->hart_count) {
        clint->harts[offset / 4].msip = (value & 1) != 0;
    } else if (hart < clint->hart_count) {
        clint->harts[hart].mtimecmp = with_half(clint->harts[hart].mtimecmp, offset, value);
    } else if (offset / 8 == MTIME / 8) {
        uint64_t time = clint_time(clint, now);
        clint->offset += with_half(time, offset, value) - time;
    }
}

uint32_t clint_pending(const struct clint *clint, uint32_t hart, uint64_t now)
{
    const struct clint_hart *own = &clint->harts[hart];
    uint64_t time = clint_time(clint, now);
    return (own->msip ? 1U << MIP_MSI : 0) | (time >= own->mtimecmp ? 1U << MIP_MTI : 0) |
           (time >= own->stimecmp ? 1U << MIP_STI : 0);
}

static uint64_t time_of_match(const struct clint *clint, uint64_t now, uint64_t compare)
{
    uint64_t time = clint_time(clint, now);
    uint64_t delay = 0;
    return compare <= time || __builtin_mul_overflow(compare - time, CLINT_CYCLES_PER_TICK, &delay)
               ? CYCLES_NEVER
               : cycles_after(now - now % CLINT_CYCLES_PER_TICK, delay);
}

uint64_t clint_deadline(const struct clint *clint, uint32_t hart, uint64_t now, uint32_t wanted)
{
    const struct clint_hart *own = &clint->harts[hart];
    return cycles_earlier(
        (wanted >> MIP_MTI & 1) ? time_of_match(clint, now, own->mtimecmp) : CYCLES_NEVER,
        (wanted >> MIP_STI & 1) ? time_of_match(clint, now, own->stimecmp) : CYCLES_NEVER);
}

void clint_describe(struct device_tree *tree, uint64_t base, uint32_t hart_count,
                    uint32_t first_hart)
{
    tree_begin_device(tree, "clint", base, CLINT_SIZE);
    TREE_STRINGS(tree, "compatible", "sifive,clint0\0riscv,clint0");
    clint_describe_outputs(tree, hart_count, first_hart, MIP_MSI, MIP_MTI);
    tree_end_node(tree);
}

void clint_describe_outputs(struct device_tree *tree, uint32_t hart_count, uint32_t first_hart,
                            uint32_t one, uint32_t other)
{
    uint32_t cells[CLINT_MOST_HARTS][4];
    for (uint32_t hart = 0; hart < hart_count; hart++) {
        cells[hart][0] = cells[hart][2] = first_hart + hart;
        cells[hart][1] = one;
        cells[hart][3] = other;
    }
    tree_cells(tree, "interrupts-extended", (const uint32_t *)cells, 4 * (size_t)hart_count);
}
