/* What holds for a chip whose back end does not say otherwise. */
#include "runtime/counter.h"

__attribute__((weak)) bool counter_has_event(enum counter_event event)
{
    return counter_event_is_exact(event);
}

__attribute__((weak)) uint32_t counter_least_period(void)
{
    return 1;
}

__attribute__((weak)) bool counter_has_levels(void)
{
    return true;
}

__attribute__((weak)) bool counter_has_nmi(void)
{
    return true;
}

__attribute__((weak)) uint32_t counter_chip_number(uint32_t index)
{
    return index;
}
