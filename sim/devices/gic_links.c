#include "sim/devices/gic_links.h"

#include "common/links.h"

const struct controller_register gic_v1_distributor_registers[] = {
    {"ICDDCR", GICD_CTLR, 1, 0},
    {"ICDISR", GICD_IGROUPR, GIC_WORDS, 0},
    {"ICDISER", GICD_ISENABLER, GIC_WORDS, 0},
    {"ICDICER", GICD_ICENABLER, GIC_WORDS, 0},
    {"ICDISPR", GICD_ISPENDR, GIC_WORDS, 0},
    {"ICDICPR", GICD_ICPENDR, GIC_WORDS, 0},
    {"ICDABR", GICD_ISACTIVER, GIC_WORDS, 0},
    {"ICDIPR", GICD_IPRIORITYR, GIC_INTERRUPTS / 4, 0},
    {"ICDIPTR", GICD_ITARGETSR, GIC_INTERRUPTS / 4, 0},
    {"ICDICFR", GICD_ICFGR, GIC_INTERRUPTS / 16, 0},
    {"ICDSGIR", GICD_SGIR, 1, 0},
    {0},
};

const struct controller_register gic_v1_cpu_registers[] = {
    {"ICCICR", GICC_CTLR, 1, 0},   {"ICCPMR", GICC_PMR, 1, 0},   {"ICCBPR", GICC_BPR, 1, 0},
    {"ICCIAR", GICC_IAR, 1, 0},    {"ICCEOIR", GICC_EOIR, 1, 0}, {"ICCRPR", GICC_RPR, 1, 0},
    {"ICCHPIR", GICC_HPPIR, 1, 0}, {"ICCABPR", GICC_ABPR, 1, 0}, {0},
};

/* clang-format off */
#define NAMED(name, count) {#name, name, count, 0}
#define PRIVATE(name, count) {"GICR_" #name, GICR_SECOND_FRAME + GICD_##name, count, 0}
#define SYSTEM(name) {#name "_EL1", (name) - ICC_PMR, 1, 0}
/* clang-format on */

const struct controller_register gic_distributor_registers[] = {
    NAMED(GICD_CTLR, 1),
    NAMED(GICD_IGROUPR, GIC_WORDS),
    NAMED(GICD_ISENABLER, GIC_WORDS),
    NAMED(GICD_ICENABLER, GIC_WORDS),
    NAMED(GICD_ISPENDR, GIC_WORDS),
    NAMED(GICD_ICPENDR, GIC_WORDS),
    NAMED(GICD_ISACTIVER, GIC_WORDS),
    NAMED(GICD_ICACTIVER, GIC_WORDS),
    NAMED(GICD_IPRIORITYR, GIC_INTERRUPTS / 4),
    NAMED(GICD_ITARGETSR, GIC_INTERRUPTS / 4),
    NAMED(GICD_ICFGR, GIC_INTERRUPTS / 16),
    NAMED(GICD_SGIR, 1),
    {0},
};

const struct controller_register gic_cpu_registers[] = {
    NAMED(GICC_CTLR, 1),  NAMED(GICC_PMR, 1),  NAMED(GICC_BPR, 1),   NAMED(GICC_IAR, 1),
    NAMED(GICC_EOIR, 1),  NAMED(GICC_RPR, 1),  NAMED(GICC_HPPIR, 1), NAMED(GICC_ABPR, 1),
    NAMED(GICC_AEOIR, 1), NAMED(GICC_AIAR, 1), NAMED(GICC_DIR, 1),   {0},
};

const struct controller_register gic_redistributor_registers[] = {
    NAMED(GICR_WAKER, 1),
    PRIVATE(IGROUPR, 1),
    PRIVATE(ISENABLER, 1),
    PRIVATE(ICENABLER, 1),
    PRIVATE(ISPENDR, 1),
    PRIVATE(ICPENDR, 1),
    PRIVATE(ISACTIVER, 1),
    PRIVATE(ICACTIVER, 1),
    PRIVATE(IPRIORITYR, GIC_FIRST_SPI / 4),
    PRIVATE(ICFGR, 2),
    {0},
};

const struct controller_register gic_system_registers[] = {
    SYSTEM(ICC_PMR),  SYSTEM(ICC_IAR0),    SYSTEM(ICC_EOIR0),   SYSTEM(ICC_HPPIR0),
    SYSTEM(ICC_BPR0), SYSTEM(ICC_DIR),     SYSTEM(ICC_RPR),     SYSTEM(ICC_SGI1R),
    SYSTEM(ICC_IAR1), SYSTEM(ICC_EOIR1),   SYSTEM(ICC_HPPIR1),  SYSTEM(ICC_BPR1),
    SYSTEM(ICC_CTLR), SYSTEM(ICC_IGRPEN0), SYSTEM(ICC_IGRPEN1), {0},
};

/* What each version calls the registers. Those with two names have one for each group. */
static const struct wording {
    const char *groups, *distributor, *enable_fields[2], *enables, *disables, *controls[2];
    const char *mask, *masked, *unmask;
    const char *ends[2], *unended[2], *end[2], *deactivator;
} wordings[] = {
#define MASK(mask, priorities)                                                \
    mask, mask " masks the priority that " priorities " gives the interrupt", \
        "write a greater number to " mask " than to the interrupt's byte of " priorities
#define UNENDED(end) "an earlier interrupt is still active, since no write to " end " has ended it"
#define END(end, read) "have every handler write to " end " what it read from " read
#define ENDS(end_0, read_0, end_1, read_1)            \
    {end_0, end_1}, {UNENDED(end_0), UNENDED(end_1)}, \
    {                                                 \
        END(end_0, read_0), END(end_1, read_1)        \
    }
    /* clang-format off */
    {"ICDISR", "ICDDCR", {"EnableS", "EnableNS"}, "ICDISER", "ICDICER", {"ICCICR", "ICCICR"},
     MASK("ICCPMR", "ICDIPR"), ENDS("ICCEOIR", "ICCIAR", "ICCEOIR", "ICCIAR"), NULL},
    {"GICD_IGROUPR", "GICD_CTLR", {"EnableGrp0", "EnableGrp1"}, "GICD_ISENABLER", "GICD_ICENABLER",
     {"GICC_CTLR", "GICC_CTLR"}, MASK("GICC_PMR", "GICD_IPRIORITYR"),
     ENDS("GICC_EOIR", "GICC_IAR", "GICC_EOIR", "GICC_IAR"), "GICC_DIR"},
    {"GICR_IGROUPR", "GICD_CTLR", {"EnableGrp0", "EnableGrp1"}, "GICR_ISENABLER", "GICR_ICENABLER",
     {"ICC_IGRPEN0_EL1", "ICC_IGRPEN1_EL1"}, MASK("ICC_PMR_EL1", "GICR_IPRIORITYR"),
     ENDS("ICC_EOIR0_EL1", "ICC_IAR0_EL1", "ICC_EOIR1_EL1", "ICC_IAR1_EL1"), "ICC_DIR_EL1"},
    /* clang-format on */
};

static const char *const other_group_only[2][2] = {
    {"the PMU's interrupt is in group 0, and GICC_CTLR enables only group 1",
     "the PMU's interrupt is in group 1, and GICC_CTLR enables only group 0"},
    {"the PMU's interrupt is in group 0, and ICC_IGRPEN1_EL1 is set but not ICC_IGRPEN0_EL1",
     "the PMU's interrupt is in group 1, and ICC_IGRPEN0_EL1 is set but not ICC_IGRPEN1_EL1"},
};

static void link_delivery(const struct gic *gic, uint32_t cpu, uint64_t bitmaps, uint32_t interrupt,
                          struct pmusim_chain *chain)
{
    const struct wording *words = &wordings[gic->version - 1];
    const struct gic_cpu *own = &gic->cpus[cpu];
    const struct gic_bank *bank = GIC_BANK(gic, cpu, interrupt);
    uint64_t word = bitmaps + interrupt / 32 * sizeof(uint32_t);
    uint32_t group = gic_group(gic, cpu, interrupt);
    bool is_third = gic->version == 3;
    uint32_t other = 1U << (1 - group);

    /* A guest that has enabled only the other group has most likely forgotten to choose it. */
    LINK(chain, DELIVER,
         NEEDS(gic->version == 1 || (own->control & GIC_ENABLE_GROUPS) != other, bank->group_1,
               gic_bit(interrupt)),
         .name = words->groups, .address = word + GICD_IGROUPR,
         .cause = other_group_only[is_third][group],
         .remedy = "change the interrupt's bit in that register, or enable its group");
    LINK(chain, DELIVER, NEEDS_SET(gic->control, 1U << group), .name = words->distributor,
         .field = words->enable_fields[group],
         .remedy = "set it, which turns the GIC's distributor on for the interrupt's group");
    if (is_third) {
        LINK(chain, DELIVER, NEEDS_CLEAR(own->is_asleep ? 2U : 0U, 2U), .name = "GICR_WAKER",
             .field = "ProcessorSleep");
    }
    LINK(chain, DELIVER, NEEDS_SET(bank->enabled, gic_bit(interrupt)), .name = words->enables,
         .alias = words->disables, .address = word + GICD_ISENABLER,
         .remedy = is_third ? "set it: the PMU's interrupt is a PPI, so its enable is in the "
                              "redistributor of each CPU and not in the distributor"
                            : "set it, since that is the bit of the PMU's interrupt number");
    LINK(chain, DELIVER,
         NEEDS_SET(is_third ? own->control >> group & 1 : own->control, is_third ? 1 : 1U << group),
         .name = words->controls[group], .field = is_third ? "Enable" : words->enable_fields[group],
         .remedy = "set it, which turns the GIC's CPU interface on for the interrupt's group");
    LINK(chain, DELIVER,
         NEEDS(bank->priorities[interrupt % 32] < own->priority_mask, own->priority_mask,
               GIC_PRIORITY_BITS),
         .name = words->mask, .cause = words->masked, .remedy = words->unmask);
}

uint32_t gic_links(const struct gic *gic, uint32_t cpu, uint64_t bitmaps, uint32_t interrupt,
                   struct pmusim_chain *chain)
{
    const struct wording *words = &wordings[gic->version - 1];
    const struct gic_bank *bank = GIC_BANK(gic, cpu, interrupt);
    uint32_t control = gic->cpus[cpu].control;
    uint32_t group = gic_group(gic, cpu, interrupt);
    bool is_active = (bank->active & gic_bit(interrupt)) != 0;
    bool is_outranked = gic_running_priority(gic, cpu) <= bank->priorities[interrupt % 32];

    link_delivery(gic, cpu, bitmaps, interrupt, chain);
    if (group == 1 && gic->version != 3 && !gic->cpus[cpu].has_read_aiar) {
        LINK(chain, VECTOR, NEEDS_SET(control, GIC_ACKNOWLEDGES_BOTH), .name = words->controls[1],
             .field = "AckCtl",
             .remedy = gic->version == 1
                           ? "set it, or ICCIAR gives 1022 for an interrupt of group 1"
                           : "set it, or acknowledge an interrupt of group 1 through GICC_AIAR");
    }
    LINK(chain, ACKNOWLEDGE,
         NEEDS(!is_outranked && (!is_active || (control & GIC_SPLIT_END)), 0, 0),
         .name = words->ends[group], .cause = words->unended[group], .remedy = words->end[group]);
    if (control & GIC_SPLIT_END) {
        LINK(chain, ACKNOWLEDGE, NEEDS(!is_active, 0, 0), .name = words->deactivator,
             .alias = gic->version == 3 ? "ICC_CTLR_EL1" : "GICC_CTLR",
             .cause = "the last interrupt is still active, since EOImode is set",
             .remedy = "have the handler write the interrupt's number to that register too");
    }
    return gic_line_of(gic, cpu, interrupt);
}
