/* The registers of the GIC's CPU interface. */
#include "sim/devices/gic_registers.h"

enum { ID_BITS = 0x3FF, SOURCE_SHIFT = 10, OTHER_GROUP = 1022, BINARY_POINT_BITS = 7 };
enum { GROUP_0 = 1, GROUP_1 = 2 };

/* What a register that shows only some groups reads for an interrupt. */
static uint32_t identify(const struct gic *gic, uint32_t cpu, uint32_t interrupt, uint32_t groups)
{
    if (interrupt == GIC_SPURIOUS || (groups >> gic_group(gic, cpu, interrupt) & 1) == 0) {
        bool hints = interrupt != GIC_SPURIOUS && groups == GROUP_0 && gic->version < 3;
        return hints ? OTHER_GROUP : GIC_SPURIOUS;
    }
    uint32_t sources = interrupt < GIC_SGIS ? gic->cpus[cpu].sgi_sources[interrupt] : 0;
    return interrupt | (sources != 0 ? (uint32_t)__builtin_ctz(sources) << SOURCE_SHIFT : 0);
}

static uint32_t acknowledge(struct gic *gic, uint32_t cpu, uint32_t groups)
{
    uint32_t identity = identify(gic, cpu, gic_signalled(gic, cpu), groups);
    if ((identity & ID_BITS) < GIC_INTERRUPTS) {
        gic_activate(gic, cpu, identity & ID_BITS);
    }
    return identity;
}

static void set_binary_point(struct gic *gic, uint32_t cpu, uint32_t group, uint32_t value)
{
    uint32_t least = group + (gic->version == 3 ? GIC_PRIORITY_SHIFT - 1 : 0);
    value &= BINARY_POINT_BITS;
    gic->cpus[cpu].binary_points[group] = value > least ? value : least;
}

uint32_t gic_read_cpu(struct gic *gic, uint32_t cpu, uint32_t offset)
{
    const struct gic_cpu *own = &gic->cpus[cpu];
    uint32_t groups = GROUP_0 | ((own->control & GIC_ACKNOWLEDGES_BOTH) != 0 ? GROUP_1 : 0);
    if (gic->version == 1 && offset > GICC_ABPR && offset != GICC_IIDR) {
        return 0;
    }
    switch (offset) {
    case GICC_CTLR:
        return own->control;
    case GICC_PMR:
        return own->priority_mask;
    case GICC_BPR:
    case GICC_ABPR:
        return own->binary_points[offset == GICC_ABPR];
    case GICC_IAR:
        return acknowledge(gic, cpu, groups);
    case GICC_AIAR:
        gic->cpus[cpu].has_read_aiar = true;
        return acknowledge(gic, cpu, GROUP_1);
    case GICC_RPR:
        return gic_running_priority(gic, cpu);
    case GICC_HPPIR:
    case GICC_AHPPIR:
        return identify(gic, cpu, gic_most_urgent(gic, cpu),
                        offset == GICC_HPPIR ? groups : GROUP_1);
    case GICC_APR:
    case GICC_NSAPR:
        return own->active_priorities[offset == GICC_NSAPR];
    case GICC_IIDR:
        return gic->version << 16 | GIC_IMPLEMENTER_ARM;
    default:
        return 0;
    }
}

void gic_write_cpu(struct gic *gic, uint32_t cpu, uint32_t offset, uint32_t value)
{
    struct gic_cpu *own = &gic->cpus[cpu];
    if (gic->version == 1 && offset > GICC_ABPR) {
        return;
    }
    if (offset == GICC_CTLR) {
        own->control = value & (gic->version == 1 ? 0x1F : 0x3FF);
    } else if (offset == GICC_PMR) {
        own->priority_mask = value & GIC_PRIORITY_BITS;
    } else if (offset == GICC_BPR || offset == GICC_ABPR) {
        set_binary_point(gic, cpu, offset == GICC_ABPR, value);
    } else if (offset == GICC_EOIR || offset == GICC_AEOIR) {
        gic_end(gic, cpu, value & ID_BITS);
    } else if (offset == GICC_APR || offset == GICC_NSAPR) {
        own->active_priorities[offset == GICC_NSAPR] = value;
    } else if (offset == GICC_DIR) {
        gic_deactivate(gic, cpu, value & ID_BITS);
    }
}

/* System registers. */

enum { CTLR_CBPR = 1 << 0, CTLR_EOI_MODE = 1 << 1, CTLR_FIVE_PRIORITY_BITS = 4 << 8 };
enum { SRE_ALWAYS = 0x7, SRE_ENABLE = 1 << 3, WIDE_ID_BITS = 0xFFFFFF };

bool gic_has_system_register(uint64_t address, bool is_write)
{
    switch (address) {
    case ICC_IAR0:
    case ICC_IAR1:
    case ICC_HPPIR0:
    case ICC_HPPIR1:
    case ICC_RPR:
        return !is_write;
    case ICC_EOIR0:
    case ICC_EOIR1:
    case ICC_DIR:
    case ICC_SGI0R:
    case ICC_SGI1R:
    case ICC_ASGI1R:
        return is_write;
    default:
        return address == ICC_PMR || address == ICC_BPR0 || address == ICC_AP0R0 ||
               address == ICC_AP1R0 || (address >= ICC_BPR1 && address <= ICC_IGRPEN1) ||
               address == ICC_SRE_EL2 || address == ICH_HCR_EL2;
    }
}

uint64_t gic_read_system(struct gic *gic, uint32_t cpu, uint64_t address)
{
    const struct gic_cpu *own = &gic->cpus[cpu];
    switch (address) {
    case ICC_PMR:
        return own->priority_mask;
    case ICC_IAR0:
    case ICC_IAR1:
        return acknowledge(gic, cpu, address == ICC_IAR0 ? GROUP_0 : GROUP_1);
    case ICC_HPPIR0:
    case ICC_HPPIR1:
        return identify(gic, cpu, gic_most_urgent(gic, cpu),
                        address == ICC_HPPIR0 ? GROUP_0 : GROUP_1);
    case ICC_BPR0:
    case ICC_BPR1:
        return own->binary_points[address == ICC_BPR1];
    case ICC_AP0R0:
    case ICC_AP1R0:
        return own->active_priorities[address == ICC_AP1R0];
    case ICC_RPR:
        return gic_running_priority(gic, cpu);
    case ICC_CTLR:
        return CTLR_FIVE_PRIORITY_BITS |
               ((own->control & GIC_COMMON_BINARY_POINT) ? CTLR_CBPR : 0) |
               ((own->control & GIC_SPLIT_END) ? CTLR_EOI_MODE : 0);
    case ICC_SRE:
    case ICC_SRE_EL2:
        return SRE_ALWAYS | (address == ICC_SRE_EL2 ? SRE_ENABLE : 0);
    case ICC_IGRPEN0:
    case ICC_IGRPEN1:
        return own->control >> (address - ICC_IGRPEN0) & 1;
    default:
        return 0;
    }
}

/* With one security state, the register for group 1 can raise an SGI of either group. */
static void send_sgi(struct gic *gic, uint32_t sender, uint64_t value, bool is_for_group_1)
{
    const uint64_t to_others = UINT64_C(1) << 40;
    const uint64_t far_clusters = UINT64_C(0x00fff0ff00000000);
    uint32_t sgi = value >> 24 & 0xf;
    for (uint32_t cpu = 0; cpu < gic->cpu_count; cpu++) {
        bool is_named = (value & far_clusters) == 0 && (value >> 16 & 0xff) == cpu / CLUSTER_CPUS &&
                        (value >> cpu % CLUSTER_CPUS & 1) != 0;
        if (((value & to_others) != 0 ? cpu != sender : is_named) &&
            (is_for_group_1 || gic_group(gic, cpu, sgi) == 0)) {
            gic->cpus[cpu].own.latched |= gic_bit(sgi);
        }
    }
}

static void set_control(struct gic_cpu *cpu, uint32_t bit, bool is_set)
{
    cpu->control = is_set ? cpu->control | bit : cpu->control & ~bit;
}

void gic_write_system(struct gic *gic, uint32_t cpu, uint64_t address, uint64_t value)
{
    struct gic_cpu *own = &gic->cpus[cpu];
    if (address == ICC_PMR) {
        own->priority_mask = value & GIC_PRIORITY_BITS;
    } else if (address == ICC_EOIR0 || address == ICC_EOIR1) {
        gic_end(gic, cpu, value & WIDE_ID_BITS);
    } else if (address == ICC_DIR) {
        gic_deactivate(gic, cpu, value & WIDE_ID_BITS);
    } else if (address == ICC_BPR0 || address == ICC_BPR1) {
        set_binary_point(gic, cpu, address == ICC_BPR1, (uint32_t)value);
    } else if (address == ICC_AP0R0 || address == ICC_AP1R0) {
        own->active_priorities[address == ICC_AP1R0] = (uint32_t)value;
    } else if (address >= ICC_SGI1R && address <= ICC_SGI0R) {
        send_sgi(gic, cpu, value, address == ICC_SGI1R);
    } else if (address == ICC_CTLR) {
        set_control(own, GIC_COMMON_BINARY_POINT, (value & CTLR_CBPR) != 0);
        set_control(own, GIC_SPLIT_END, (value & CTLR_EOI_MODE) != 0);
    } else if (address == ICC_IGRPEN0 || address == ICC_IGRPEN1) {
        set_control(own, address == ICC_IGRPEN0 ? GROUP_0 : GROUP_1, (value & 1) != 0);
    }
}
