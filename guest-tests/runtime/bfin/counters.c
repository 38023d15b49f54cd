/* The portable counters on a Blackfin. PFPWR runs both.
 *
 * Every wrap interrupts, and no flag says which counter it was. A count is right for 2^32 events
 * from the last write. */
#include "runtime/bfin/bfin.h"

#include <stddef.h>

enum {
    PFPWR = 1 << 0,
    PFCEN_SHIFT = 3, /* its two bits are those of enum counter_levels */
    PFMON_SHIFT = 5,
    FIELD_DISTANCE = 11,
    PFCNT_SHIFT = 24,
};

/* The chip counts no cycles, untaken branches or data references. Interrupts are left out, since
 * the way back from user mode is one. */
static const uint8_t event_codes[COUNTER_EVENT_COUNT] = {
    [COUNT_INSTRUCTIONS] = BFIN_INSTRUCTIONS,
    [COUNT_TAKEN_BRANCHES] = BFIN_TAKEN_BRANCHES,
    [COUNT_MISPREDICTS] = BFIN_MISPREDICTED_BRANCHES,
    [COUNT_CACHE_MISSES] = BFIN_HIGH_PRIORITY_FILLS,
};

static struct {
    uint32_t fields;
    volatile int32_t written;
    bool interrupts;
    volatile bool armed;
    overflow_handler *handler;
} counters[COUNTER_COUNT];

bool counter_has_event(enum counter_event event)
{
    return event < COUNTER_EVENT_COUNT && event_codes[event] != 0;
}

uint32_t bfin_start_value(void)
{
    return counters[0].fields | counters[1].fields | PFPWR;
}

static void set_fields(uint32_t index, uint32_t fields)
{
    counters[index].fields = fields;
    counters[index].interrupts = false;
    counters[index].armed = false;
    counters_stop();
    counter_write(index, 0);
}

void bfin_counter_select(uint32_t index, uint32_t event, enum counter_levels levels)
{
    uint32_t fields = (event & 0xFF) << PFMON_SHIFT | (uint32_t)levels << PFCEN_SHIFT;
    uint32_t edges = (event & BFIN_EACH_CYCLE) == 0 ? 1U << PFCNT_SHIFT : 0;
    set_fields(index, fields << FIELD_DISTANCE * index | edges << index);
}

void counter_configure(uint32_t index, enum counter_event event, enum counter_levels levels,
                       enum counter_interrupt interrupt)
{
    counter_require(event);
    if (event == COUNT_CACHE_MISSES) {
        bfin_enable_caches();
    }
    bfin_counter_select(index, event_codes[event], levels);
    if (interrupt != OVERFLOW_SILENT) {
        counters[index].interrupts = true;
        bfin_keep_overflow_unmasked(interrupt == OVERFLOW_NON_MASKABLE);
    }
}

void counter_release(uint32_t index)
{
    set_fields(index, 0);
}

void counters_start(void)
{
    mmr_write(PFCTL, bfin_start_value());
}

void counters_stop(void)
{
    mmr_write(PFCTL, counters[0].fields | counters[1].fields);
}

int64_t counter_read(uint32_t index)
{
    int32_t written = 0;
    uint32_t value = 0;
    do {
        written = counters[index].written;
        value = mmr_read(PFCNTR0 + 4 * index);
    } while (written != counters[index].written);
    return (int64_t)written + (value - (uint32_t)written);
}

void counter_write(uint32_t index, int32_t value)
{
    counters[index].written = value;
    mmr_write(PFCNTR0 + 4 * index, (uint32_t)value);
}

/* The flag goes first, since a short period can end before the next instruction. */
void counter_arm(uint32_t index, uint32_t period)
{
    counters[index].armed = counters[index].interrupts;
    counter_write(index, -(int32_t)period);
}

void bfin_handle_overflow(struct trap *trap)
{
    for (uint32_t index = 0; index < COUNTER_COUNT; index++) {
        if (!counters[index].armed || counters[index].handler == NULL) {
            continue;
        }
        int64_t value = counter_read(index);
        if (value >= 0) {
            counters[index].armed = false;
            counters[index].handler(index, (uint32_t)value, trap);
        }
    }
}

void counter_on_overflow(uint32_t index, overflow_handler *handler)
{
    counters[index].handler = handler;
}
