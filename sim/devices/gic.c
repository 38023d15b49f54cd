#include "sim/devices/gic.h"

#include "pmusim/bus.h"

#include <string.h>

enum { SGI_BITS = (1 << GIC_SGIS) - 1 };

void gic_reset(struct gic *gic, uint32_t version, uint32_t cpu_count)
{
    memset(gic, 0, sizeof *gic);
    gic->version = version;
    gic->cpu_count = cpu_count;
    for (uint32_t i = 0; i < GIC_SPIS; i++) {
        gic->targets[i] = version == 3;
    }
    for (struct gic_cpu *cpu = gic->cpus; cpu < gic->cpus + cpu_count; cpu++) {
        cpu->own.enabled = version < 3 ? SGI_BITS : 0;
        cpu->own.edge = SGI_BITS;
        cpu->control = version == 3 ? GIC_GROUP_0_IS_FIQ : 0;
        cpu->binary_points[0] = version == 3 ? GIC_PRIORITY_SHIFT - 1 : 0;
        cpu->binary_points[1] = cpu->binary_points[0] + 1;
    }
}

bool gic_set_input(struct gic *gic, uint32_t cpu, uint32_t interrupt, bool level)
{
    struct gic_bank *bank = GIC_BANK(gic, cpu, interrupt);
    uint32_t before = bank->inputs & gic_bit(interrupt);
    uint32_t after = level ? gic_bit(interrupt) : 0;
    bank->latched |= after & ~before & bank->edge;
    bank->inputs ^= before ^ after;
    return before != 0;
}

/* Choosing an interrupt. */

uint32_t gic_group(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    return (GIC_BANK(gic, cpu, interrupt)->group_1 & gic_bit(interrupt)) != 0;
}

static uint32_t priority_of(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    return GIC_BANK(gic, cpu, interrupt)->priorities[interrupt % 32];
}

static bool is_forwarded(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    uint32_t groups = gic->control & (gic->version == 3 ? gic->cpus[cpu].control : UINT32_MAX);
    return (GIC_BANK(gic, cpu, interrupt)->enabled & gic_bit(interrupt)) != 0 &&
           (groups >> gic_group(gic, cpu, interrupt) & 1) != 0 && !gic->cpus[cpu].is_asleep &&
           (interrupt < GIC_FIRST_SPI || gic->version == 1 ||
            (gic->cpu_count == 1 && gic->version == 2) ||
            (gic->targets[interrupt - GIC_FIRST_SPI] >> cpu & 1) != 0);
}

bool gic_is_open(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    return is_forwarded(gic, cpu, interrupt) &&
           (gic->cpus[cpu].control >> gic_group(gic, cpu, interrupt) & 1) != 0;
}

/* A lower number wins among equal priorities. */
static bool outranks(const struct gic *gic, uint32_t cpu, uint32_t interrupt, uint32_t other)
{
    return other == GIC_SPURIOUS || priority_of(gic, cpu, interrupt) * GIC_INTERRUPTS + interrupt <
                                        priority_of(gic, cpu, other) * GIC_INTERRUPTS + other;
}

uint32_t gic_most_urgent(const struct gic *gic, uint32_t cpu)
{
    uint32_t best = GIC_SPURIOUS;
    for (uint32_t first = 0; first < GIC_INTERRUPTS; first += 32) {
        const struct gic_bank *bank = GIC_BANK(gic, cpu, first);
        uint32_t pending = bank->latched | (bank->inputs & ~bank->edge);
        for (uint32_t rest = pending & bank->enabled & ~bank->active; rest != 0; rest &= rest - 1) {
            uint32_t interrupt = first + (uint32_t)__builtin_ctz(rest);
            if (is_forwarded(gic, cpu, interrupt) && outranks(gic, cpu, interrupt, best)) {
                best = interrupt;
            }
        }
    }
    return best;
}

/* The part of a priority that counts for preemption. */
static uint32_t group_priority(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    const struct gic_cpu *own = &gic->cpus[cpu];
    bool has_own_point =
        gic_group(gic, cpu, interrupt) == 1 && (own->control & GIC_COMMON_BINARY_POINT) == 0;
    uint32_t shift = has_own_point ? own->binary_points[1] : own->binary_points[0] + 1;
    return priority_of(gic, cpu, interrupt) >> shift << shift;
}

uint32_t gic_running_priority(const struct gic *gic, uint32_t cpu)
{
    uint32_t active = gic->cpus[cpu].active_priorities[0] | gic->cpus[cpu].active_priorities[1];
    return active != 0 ? (uint32_t)__builtin_ctz(active) << GIC_PRIORITY_SHIFT : GIC_IDLE_PRIORITY;
}

static bool gets_through(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    return gic_is_open(gic, cpu, interrupt) &&
           priority_of(gic, cpu, interrupt) < gic->cpus[cpu].priority_mask &&
           group_priority(gic, cpu, interrupt) < gic_running_priority(gic, cpu);
}

uint32_t gic_signalled(const struct gic *gic, uint32_t cpu)
{
    uint32_t best = gic_most_urgent(gic, cpu);
    return best != GIC_SPURIOUS && gets_through(gic, cpu, best) ? best : GIC_SPURIOUS;
}

uint32_t gic_line_of(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    if (interrupt == GIC_SPURIOUS) {
        return 0;
    }
    bool is_fast =
        gic_group(gic, cpu, interrupt) == 0 && (gic->cpus[cpu].control & GIC_GROUP_0_IS_FIQ) != 0;
    return is_fast ? PMUSIM_LINE_NMI : PMUSIM_LINE_IRQ;
}

uint32_t gic_would_raise(const struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    bool would_signal = gets_through(gic, cpu, interrupt) &&
                        (GIC_BANK(gic, cpu, interrupt)->active & gic_bit(interrupt)) == 0 &&
                        outranks(gic, cpu, interrupt, gic_most_urgent(gic, cpu));
    return would_signal ? gic_line_of(gic, cpu, interrupt) : 0;
}

/* Taking one. */

void gic_activate(struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    struct gic_cpu *own = &gic->cpus[cpu];
    struct gic_bank *bank = GIC_BANK(gic, cpu, interrupt);
    if (interrupt < GIC_SGIS) {
        own->sgi_sources[interrupt] &= (uint8_t)(own->sgi_sources[interrupt] - 1);
    }
    if (interrupt >= GIC_SGIS || own->sgi_sources[interrupt] == 0) {
        bank->latched &= ~gic_bit(interrupt);
    }
    bank->active |= gic_bit(interrupt);
    own->active_priorities[gic_group(gic, cpu, interrupt)] |=
        1U << (group_priority(gic, cpu, interrupt) >> GIC_PRIORITY_SHIFT);
}

void gic_end(struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    struct gic_cpu *own = &gic->cpus[cpu];
    uint32_t active = own->active_priorities[0] | own->active_priorities[1];
    if (interrupt >= GIC_INTERRUPTS) {
        return;
    }
    own->active_priorities[0] &= active - 1;
    own->active_priorities[1] &= active - 1;
    if ((own->control & GIC_SPLIT_END) == 0) {
        gic_deactivate(gic, cpu, interrupt);
    }
}

void gic_deactivate(struct gic *gic, uint32_t cpu, uint32_t interrupt)
{
    if (interrupt < GIC_INTERRUPTS) {
        GIC_BANK(gic, cpu, interrupt)->active &= ~gic_bit(interrupt);
    }
}

void gic_describe(struct device_tree *tree, uint32_t version, uint64_t distributor, uint64_t second,
                  uint64_t second_size)
{
    static const char *const names[] = {"arm,cortex-a9-gic", "arm,cortex-a15-gic", "arm,gic-v3"};
    tree_begin_node(tree, "interrupt-controller@%llx", (unsigned long long)distributor);
    tree_string(tree, "compatible", names[version - 1]);
    TREE_CELLS(tree, "reg", TREE_WIDE(distributor), TREE_WIDE(version == 1 ? 0x1000 : 0x10000),
               TREE_WIDE(second), TREE_WIDE(second_size));
    tree_flag(tree, "interrupt-controller");
    TREE_CELLS(tree, "#interrupt-cells", 3);
    TREE_CELLS(tree, "#address-cells", 0);
    TREE_CELLS(tree, "phandle", GIC_PHANDLE);
    tree_end_node(tree);
}
