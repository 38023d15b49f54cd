/* The shares are those of the timing model's cycles: one for each instruction, and the stalls. They
 * are therefore the same whether or not detailed timing adds the stalls to the cycles. */
#include "pmu/x86/topdown.h"

#include "pmu/core/event_table.h"

enum { WHOLE = 0xFF, SHARE_BITS = 8 };

static const struct pmu_event shares[TOPDOWN_SHARES] = {
    {0x8000, "PERF_METRICS.RETIRING", MODELLED(OF(INSTRUCTIONS)), ANY, NULL},
    {0x8100, "PERF_METRICS.BAD_SPECULATION", MODELLED(OF(BRANCH_STALLS)), ANY, NULL},
    {0x8200, "PERF_METRICS.FRONTEND_BOUND", MODELLED(OF(FETCH_STALLS)), ANY, NULL},
    {0x8300, "PERF_METRICS.BACKEND_BOUND", MODELLED(OF(LOAD_STALLS) | OF(STORE_STALLS)), ANY, NULL},
};

void topdown_set_up(struct pmu *pmu, uint32_t slots, bool is_enabled)
{
    const struct pmusim_counter_settings *settings = pmu_settings(pmu, slots);
    bool runs = is_enabled && settings->idle == PMUSIM_IDLE_NONE;
    for (uint32_t i = 0; i < TOPDOWN_SHARES; i++) {
        struct pmu_setup setup = {.settings.idle = PMUSIM_IDLE_UNPROGRAMMED};
        if (runs) {
            setup = (struct pmu_setup){
                .settings = {.event_code = shares[i].code, .levels = settings->levels},
                .event = &shares[i]};
        }
        pmu_set_up(pmu, slots + 1 + i, &setup);
    }
}

uint32_t topdown_read(struct pmu *pmu, const struct topdown *topdown, uint32_t slots)
{
    enum { PRECISION = 15 }; /* bits, so that a product with 48 bits of slots fits */
    uint64_t cycles[TOPDOWN_SHARES];
    uint64_t all_cycles = 0;
    for (uint32_t i = 0; i < TOPDOWN_SHARES; i++) {
        cycles[i] = pmu_read_counter(pmu, slots + 1 + i);
        all_cycles += cycles[i];
    }
    if (all_cycles == 0) {
        return topdown->metrics;
    }
    uint32_t shift = 0;
    while (all_cycles >> shift >> PRECISION != 0) {
        shift++;
    }

    uint64_t now = pmu_counter_value(pmu, slots);
    uint64_t earlier = topdown->slots <= now ? topdown->slots : 0;
    uint64_t parts[TOPDOWN_SHARES];
    uint64_t total = 0;
    for (uint32_t i = 0; i < TOPDOWN_SHARES; i++) {
        parts[i] = earlier * (topdown->metrics >> SHARE_BITS * i & WHOLE) / WHOLE +
                   (now - earlier) * (cycles[i] >> shift) / (all_cycles >> shift);
        total += parts[i];
    }

    /* Rounding the running sum makes the four add up to the whole. */
    uint32_t metrics = 0;
    uint64_t sum = 0;
    uint32_t given = 0;
    for (uint32_t i = 0; i < TOPDOWN_SHARES && total != 0; i++) {
        sum += parts[i];
        uint32_t share = (uint32_t)((sum * WHOLE + total / 2) / total) - given;
        metrics |= share << SHARE_BITS * i;
        given += share;
    }
    return metrics;
}

void topdown_write(struct pmu *pmu, struct topdown *topdown, uint32_t slots, uint32_t metrics)
{
    *topdown = (struct topdown){pmu_counter_value(pmu, slots), metrics};
    for (uint32_t i = 0; i < TOPDOWN_SHARES; i++) {
        pmu_write_counter(pmu, slots + 1 + i, 0);
    }
}
