#include "sim/devices/gic_links.h"

#include "common/links.h"

enum { ICDISR = 0x080, ICDISER = 0x100, ICDIPR = 0x400, ICCICR_ACK_CTL = 1 << 2 };
enum { PRIORITY_BITS = 0xF8, PRIORITY_SHIFT = 3 };

const struct controller_register gic_distributor_registers[] = {
    {"ICDDCR", 0x000, 1, 0},
    {"ICDISR", ICDISR, GIC_WORDS, 0},
    {"ICDISER", ICDISER, GIC_WORDS, 0},
    {"ICDICER", 0x180, GIC_WORDS, 0},
    {"ICDISPR", 0x200, GIC_WORDS, 0},
    {"ICDICPR", 0x280, GIC_WORDS, 0},
    {"ICDABR", 0x300, GIC_WORDS, 0},
    {"ICDIPR", ICDIPR, GIC_INTERRUPTS / 4, 0},
    {"ICDIPTR", 0x800, GIC_INTERRUPTS / 4, 0},
    {"ICDICFR", 0xC00, GIC_INTERRUPTS / 16, 0},
    {"ICDSGIR", 0xF00, 1, 0},
    {0},
};

const struct controller_register gic_cpu_registers[] = {
    {"ICCICR", 0x00, 1, 0},  {"ICCPMR", 0x04, 1, 0},  {"ICCBPR", 0x08, 1, 0},
    {"ICCIAR", 0x0C, 1, 0},  {"ICCEOIR", 0x10, 1, 0}, {"ICCRPR", 0x14, 1, 0},
    {"ICCHPIR", 0x18, 1, 0}, {"ICCABPR", 0x1C, 1, 0}, {0},
};

uint32_t gic_links(const struct gic *gic, uint64_t distributor, uint32_t interrupt,
                   struct pmusim_chain *chain)
{
    uint64_t word = interrupt / 32;
    uint32_t bit = UINT32_C(1) << interrupt % 32;
    bool is_group_1 = (gic->group_1[word] & bit) != 0;
    uint32_t group_enable = is_group_1 ? 2 : 1;
    const char *group_field = is_group_1 ? "EnableNS" : "EnableS";
    uint32_t priority = gic->priorities[interrupt];
    bool is_held_back =
        (gic->active[word] & bit) != 0 ||
        (gic->active_priorities & ((UINT64_C(2) << (priority >> PRIORITY_SHIFT)) - 1)) != 0;

    LINK(chain, DELIVER, HOLDS(gic->group_1[word], bit), .name = "ICDISR",
         .address = distributor + ICDISR + 4 * word);
    LINK(chain, DELIVER, NEEDS_SET(gic->distributor_control, group_enable), .name = "ICDDCR",
         .field = group_field,
         .remedy = "set it, which turns the GIC's distributor on for the interrupt's group");
    LINK(chain, DELIVER, NEEDS_SET(gic->enabled[word], bit), .name = "ICDISER", .alias = "ICDICER",
         .address = distributor + ICDISER + 4 * word,
         .remedy = "set it, since that is the bit of the PMU's interrupt number");
    LINK(chain, DELIVER, NEEDS_SET(gic->cpu_control, group_enable), .name = "ICCICR",
         .field = group_field,
         .remedy = "set it, which turns the GIC's CPU interface on for the interrupt's group");
    LINK(chain, DELIVER, NEEDS(priority < gic->priority_mask, gic->priority_mask, PRIORITY_BITS),
         .name = "ICCPMR", .cause = "ICCPMR masks the priority that ICDIPR gives the interrupt",
         .remedy = "write a greater number to ICCPMR than to the interrupt's byte of ICDIPR");
    if (is_group_1) {
        LINK(chain, VECTOR, NEEDS_SET(gic->cpu_control, ICCICR_ACK_CTL), .name = "ICCICR",
             .field = "AckCtl",
             .remedy = "set it, or ICCIAR gives 1022 for an interrupt of group 1");
    }
    LINK(chain, ACKNOWLEDGE, NEEDS(!is_held_back, 0, 0), .name = "ICCEOIR",
         .cause = "an earlier interrupt is still active, since no write to ICCEOIR has ended it",
         .remedy = "have every handler write to ICCEOIR what it read from ICCIAR");
    return gic_line_of(gic, interrupt);
}
