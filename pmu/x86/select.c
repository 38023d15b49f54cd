#include "pmu/x86/select.h"

/* L2 requests to lines in none of the four states: what Linux selects to stop a counter. */
enum { NO_OP_EVENT = 0x2E };

struct pmu_setup select_decode(uint32_t select)
{
    struct pmu_setup setup = {
        .settings.levels = select_levels((select & SELECT_USR) != 0, (select & SELECT_OS) != 0),
        .settings.event_code = select & SELECT_EVENT,
        .settings.interrupts = (select & SELECT_INT) != 0,
        .settings.threshold = (uint8_t)(select >> SELECT_CMASK_SHIFT),
        .settings.invert = (select & SELECT_INV) != 0,
        .settings.edge = (select & SELECT_EDGE) != 0,
    };
    struct pmusim_counter_settings *settings = &setup.settings;
    bool has_event = settings->event_code != 0 && settings->event_code != NO_OP_EVENT;

    if (settings->levels == 0 && !has_event) {
        settings->idle = PMUSIM_IDLE_UNPROGRAMMED;
    } else if (settings->levels == 0) {
        settings->idle = PMUSIM_IDLE_NO_LEVEL;
    }
    return setup;
}

void select_require(struct pmu_setup *setup, bool enabled)
{
    if (!enabled && setup->settings.idle == PMUSIM_IDLE_NONE) {
        setup->settings.idle = PMUSIM_IDLE_DISABLED;
    }
}

void select_links(uint64_t select, uint64_t address, struct pmusim_chain *chain)
{
    LINK(chain, EVENT, HOLDS(select, SELECT_EVENT), .address = address, .field = "event");
    LINK(chain, LEVEL, NEEDS_SET(select, SELECT_USR | SELECT_OS), .address = address,
         .remedy = "set USR (bit 16), OS (bit 17) or both");
    LINK(chain, INTERRUPT, NEEDS_SET(select, SELECT_INT), .address = address, .field = "INT");
}

void select_write_counter(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    /* EDX is ignored: bits 39:32 are copies of bit 31. */
    pmu_write_counter(pmu, counter, (uint64_t)(int64_t)(int32_t)value);
}
