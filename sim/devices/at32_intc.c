#include "sim/devices/at32_intc.h"

enum { PRIORITIES = 0x000, REQUESTS = 0x100, CAUSES = 0x200 };

#define PRIORITY_BITS 0xc0ffffffU

const struct controller_register intc_registers[] = {
    {"IPR", PRIORITIES, INTC_GROUPS, 0},
    {"IRR", REQUESTS, INTC_GROUPS, 0},
    {"ICR", CAUSES, INTC_LEVELS, 0},
    {0},
};

uint32_t intc_cause(const struct at32_intc *intc, uint32_t level)
{
    uint32_t group = 0;
    while (group < INTC_GROUPS &&
           (intc->requests[group] == 0 || intc_level(intc, group) != level)) {
        group++;
    }
    return group;
}

uint32_t intc_read(const struct at32_intc *intc, uint32_t offset)
{
    uint32_t index = offset % REQUESTS / 4;
    if (offset >= CAUSES) {
        return intc_cause(intc, INTC_LEVELS - 1 - index) % INTC_GROUPS;
    }
    if (index >= INTC_GROUPS) {
        return 0;
    }
    return offset >= REQUESTS ? intc->requests[index] : intc->priorities[index];
}

void intc_write(struct at32_intc *intc, uint32_t offset, uint32_t value)
{
    if ((offset - PRIORITIES) / 4 < INTC_GROUPS) {
        intc->priorities[offset / 4] = value & PRIORITY_BITS;
    }
}
