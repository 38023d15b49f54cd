#include "sim/devices/generic_timer.h"

enum {
    CNTPCT_EL0 = SYSTEM_REGISTER(3, 3, 14, 0, 1),
    CNTVCT_EL0 = SYSTEM_REGISTER(3, 3, 14, 0, 2),
    CNTVOFF_EL2 = SYSTEM_REGISTER(3, 4, 14, 0, 3),
};
enum { TVAL, CTL, CVAL, PARTS };
enum { CTL_ENABLE = 1 << 0, CTL_IMASK = 1 << 1, CTL_ISTATUS = 1 << 2 };
enum { SECURE_INTERRUPT = 29, PHYSICAL_INTERRUPT = 30, VIRTUAL_INTERRUPT = 27, EL2_INTERRUPT = 26 };

const uint32_t generic_timer_interrupts[GENERIC_TIMERS] = {PHYSICAL_INTERRUPT, VIRTUAL_INTERRUPT,
                                                           EL2_INTERRUPT};

/* GENERIC_TIMERS if the address is none of a timer's three. */
static enum generic_timer timer_at(uint64_t address)
{
    static const uint32_t bases[GENERIC_TIMERS] = {SYSTEM_REGISTER(3, 3, 14, 2, 0),
                                                   SYSTEM_REGISTER(3, 3, 14, 3, 0),
                                                   SYSTEM_REGISTER(3, 4, 14, 2, 0)};
    enum generic_timer timer = 0;
    while (timer < GENERIC_TIMERS && address - bases[timer] >= PARTS) {
        timer++;
    }
    return timer;
}

bool generic_timers_have(uint64_t address, bool is_write)
{
    return timer_at(address) < GENERIC_TIMERS || address == CNTVOFF_EL2 ||
           (!is_write && (address == CNTPCT_EL0 || address == CNTVCT_EL0));
}

static uint64_t count_for(const struct generic_timers *timers, uint64_t count,
                          enum generic_timer timer)
{
    return count - (timer == TIMER_VIRTUAL ? timers->virtual_offset : 0);
}

uint64_t generic_timers_read(const struct generic_timers *timers, uint64_t count, uint64_t address)
{
    enum generic_timer timer = timer_at(address);
    if (timer == GENERIC_TIMERS) {
        return address == CNTVOFF_EL2  ? timers->virtual_offset
               : address == CNTVCT_EL0 ? count - timers->virtual_offset
                                       : count;
    }
    uint64_t now = count_for(timers, count, timer);
    uint64_t comparator = timers->comparators[timer];
    uint32_t control = timers->controls[timer];
    const uint64_t parts[PARTS] = {
        [TVAL] = (uint32_t)(comparator - now),
        [CTL] = control | ((control & CTL_ENABLE) && now >= comparator ? CTL_ISTATUS : 0),
        [CVAL] = comparator,
    };
    return parts[address % 16];
}

void generic_timers_write(struct generic_timers *timers, uint64_t count, uint64_t address,
                          uint64_t value)
{
    enum generic_timer timer = timer_at(address);
    if (timer == GENERIC_TIMERS) {
        timers->virtual_offset = value;
    } else if (address % 16 == CTL) {
        timers->controls[timer] = value & (CTL_ENABLE | CTL_IMASK);
    } else {
        timers->comparators[timer] =
            address % 16 == CVAL ? value
                                 : count_for(timers, count, timer) + (uint64_t)(int32_t)value;
    }
}

uint64_t generic_timer_wait(const struct generic_timers *timers, uint64_t count,
                            enum generic_timer timer)
{
    uint64_t now = count_for(timers, count, timer);
    uint64_t comparator = timers->comparators[timer];
    return timers->controls[timer] != CTL_ENABLE ? UINT64_MAX
           : now >= comparator                   ? 0
                                                 : comparator - now;
}

void generic_timers_describe(struct device_tree *tree)
{
    tree_begin_node(tree, "timer");
    tree_string(tree, "compatible", "arm,armv8-timer");
    TREE_CELLS(tree, "interrupts", GIC_CELLS(SECURE_INTERRUPT), GIC_CELLS(PHYSICAL_INTERRUPT),
               GIC_CELLS(VIRTUAL_INTERRUPT), GIC_CELLS(EL2_INTERRUPT));
    tree_flag(tree, "always-on");
    tree_end_node(tree);
}
