#include "sim/devices/lapic_links.h"

#include "common/links.h"
#include "sim/devices/lapic_parts.h"

const struct controller_register lapic_registers[] = {
    {"EOI", 0x0b0, 1, 0},           {"LVTPC", 0x340, 1, 0},
    {"APIC_ID", 0x020, 1, 0},       {"TPR", 0x080, 1, 0},
    {"PPR", 0x0a0, 1, 0},           {"LDR", 0x0d0, 1, 0},
    {"DFR", 0x0e0, 1, 0},           {"SVR", 0x0f0, 1, 0},
    {"ISR", 0x100, 8, 0x10},        {"IRR", 0x200, 8, 0x10},
    {"ESR", 0x280, 1, 0},           {"ICR", 0x300, 2, 0x10},
    {"LVT_TIMER", 0x320, 1, 0},     {"LVT_THERMAL", 0x330, 1, 0},
    {"LINT0", 0x350, 1, 0},         {"LINT1", 0x360, 1, 0},
    {"LVT_ERROR", 0x370, 1, 0},     {"TIMER_INITIAL", 0x380, 1, 0},
    {"TIMER_CURRENT", 0x390, 1, 0}, {"TIMER_DIVIDE", 0x3e0, 1, 0},
    {"EILVT0", 0x500, 1, 0},        {0},
};

const struct controller_register x2apic_registers[] = {
    {"EOI", 0x0b, 1, 0}, {"LVTPC", 0x34, 1, 0},  {"TPR", 0x08, 1, 0},
    {"SVR", 0x0f, 1, 0}, {"ISR", 0x10, 8, 1},    {"IRR", 0x20, 8, 1},
    {"ICR", 0x30, 1, 0}, {"EILVT0", 0x50, 1, 0}, {0},
};

const struct controller_register lapic_base_register[] = {{"APIC_BASE", 0, 1, 0}, {0}};

static const struct {
    const char *cause;
    const char *remedy;
} masked[LAPIC_OUTCOMES] = {
    [LAPIC_MASKED_BY_RESET] = {"LVTPC has been masked since the APIC was reset",
                               "write a vector or NMI mode, with bit 16 clear, to APIC register "
                               "0x340"},
    [LAPIC_MASKED_BY_GUEST] = {"the guest has masked LVTPC",
                               "clear bit 16 before the counter overflows"},
    [LAPIC_MASKED_BY_DELIVERY] = {"LVTPC is still masked from the previous interrupt",
                                  "the handler must clear bit 16"},
    [LAPIC_MASKED_BY_DISABLE] = {"LVTPC is still masked from when the APIC was software-disabled",
                                 "write LVTPC after setting bit 8 of SVR, not before"},
};

static bool is_in_service_from(const struct lapic *apic, uint32_t vector)
{
    uint64_t any = apic->isr.words[vector / 64] >> vector % 64;
    for (uint32_t word = vector / 64 + 1; word < 4; word++) {
        any |= apic->isr.words[word];
    }
    return any != 0;
}

uint32_t lapic_links(const struct lapic *apic, enum lapic_lvt source, struct pmusim_chain *chain)
{
    uint32_t entry = apic->lvt[source];
    bool is_extended = source != LVT_PC;
    const char *name = is_extended ? "EILVT0" : "LVTPC";
    LINK(chain, ACCEPT, NEEDS_SET(apic->base_msr, BASE_ENABLE), .name = "APIC_BASE", .field = "EN",
         .cause = "the local APIC is disabled",
         .remedy = "set bit 11 of MSR 0x1B and bit 8 of SVR, then write LVTPC");
    LINK(chain, ACCEPT, NEEDS_SET(apic->svr, SVR_ENABLE), .name = "SVR",
         .cause = "the local APIC is software-disabled",
         .remedy = "set bit 8 of SVR (APIC register 0xF0), then write LVTPC");
    LINK(chain, ACCEPT, NEEDS_CLEAR(entry, LVT_MASK), .name = name, .field = "mask",
         .cause = is_extended ? "EILVT0, the APIC's entry for IBS, is masked"
                              : masked[apic->lvtpc_masked_by].cause,
         .remedy = is_extended
                       ? "write a vector or NMI mode, with bit 16 clear, to APIC register 0x500"
                       : masked[apic->lvtpc_masked_by].remedy);
    LINK(chain, ACCEPT,
         NEEDS((entry & MODE) == MODE_FIXED || (entry & MODE) == MODE_NMI, entry, MODE),
         .name = name, .field = "mode",
         .cause = is_extended ? "EILVT0's delivery mode is neither fixed nor NMI"
                              : "LVTPC's delivery mode is neither fixed nor NMI",
         .remedy = "set bits 10:8 to 0 or 4");
    if ((entry & MODE) == MODE_NMI) {
        return PMUSIM_LINE_NMI;
    }
    uint32_t priority = entry & PRIORITY_CLASS;
    LINK(chain, ACCEPT, NEEDS_SET(entry, PRIORITY_CLASS), .name = name, .field = "priority",
         .cause = is_extended ? "EILVT0 holds an illegal vector" : "LVTPC holds an illegal vector",
         .remedy = "use a vector of 16 or more, or NMI mode");
    LINK(chain, DELIVER, NEEDS(priority == 0 || apic->tpr < priority, apic->tpr, PRIORITY_CLASS),
         .name = "TPR", .cause = "TPR holds back the priority class of LVTPC's vector",
         .remedy = "lower TPR (APIC register 0x80), or use a higher vector");
    LINK(chain, VECTOR, HOLDS(entry, VECTOR), .name = name, .field = "vector");
    LINK(chain, ACKNOWLEDGE, NEEDS(!is_in_service_from(apic, priority), 0, 0), .name = "EOI",
         .cause = "an earlier interrupt is still in service, since no EOI has ended it",
         .remedy = "have every handler write 0 to EOI (APIC register 0xB0)");
    return PMUSIM_LINE_IRQ;
}
