#include "profilers/avm/perform.h"

#include "kernel/port.h"
#include "profilers/avm/sampler.h"
#include "runtime/string.h"

static struct {
    enum perform_state state;
    bool is_recording;
    enum chip_levels levels;
    uint32_t had_turn; /* a bit for each event, in this round */
    struct {
        const struct chip_event *chosen; /* NULL for the default */
        const struct chip_event *live;
        uint32_t collected;
        uint32_t collected_at;
    } counters[CHIP_MAX_COUNTERS];
    struct perform_total totals[CHIP_MAX_EVENTS];
} perform;

const struct chip_event *perform_find_event(uint32_t counter, uint32_t code)
{
    for (const struct chip_event *event = chip.events; event->name != NULL; event++) {
        if (event->code == code && (event->counters >> counter & 1) != 0) {
            return event;
        }
    }
    return NULL;
}

const struct chip_event *perform_fixed_event(uint32_t counter)
{
    const struct chip_event *chosen = perform.counters[counter].chosen;
    return chosen != NULL ? chosen : perform_find_event(counter, chip.default_codes[counter]);
}

bool perform_is_running(void)
{
    return perform.is_recording || perform.state != PERFORM_STOPPED;
}

uint32_t perform_reading(uint32_t counter)
{
    return perform.state != PERFORM_ROTATING ? chip_read(counter) : 0;
}

/* The sampler's longest gap is far shorter than a turn of a counter or of the clock. */
static void collect(void)
{
    for (uint32_t i = 0; i < chip.counter_count; i++) {
        if (perform.counters[i].live != NULL) {
            struct perform_total *total = &perform.totals[perform.counters[i].live - chip.events];
            uint32_t value = chip_read(i);
            uint32_t now = clock_read();
            total->count += value - perform.counters[i].collected;
            total->clocks += now - perform.counters[i].collected_at;
            perform.counters[i].collected_at = now;
            perform.counters[i].collected = value;
        }
    }
}

static const struct chip_event *take_turn(uint32_t counter)
{
    for (uint32_t i = 0; chip.events[i].name != NULL; i++) {
        if ((chip.events[i].counters >> counter & ~(perform.had_turn >> i) & 1) != 0) {
            perform.had_turn |= 1U << i;
            return &chip.events[i];
        }
    }
    return NULL;
}

static void give_event(uint32_t counter, const struct chip_event *event)
{
    perform.counters[counter].live = event;
    perform.counters[counter].collected = 0;
    if (event != NULL) {
        chip_count(counter, event->code, perform.levels);
    } else {
        chip_stop(counter);
    }
    perform.counters[counter].collected_at = clock_read();
}

static void give_events(void)
{
    if (chip.events[__builtin_ctz(~perform.had_turn)].name == NULL) {
        perform.had_turn = 0;
    }
    for (uint32_t i = 0; i < chip.counter_count; i++) {
        give_event(i, perform.state == PERFORM_ROTATING ? take_turn(i)
                      : perform_is_running()            ? perform_fixed_event(i)
                                                        : NULL);
    }
}

static void restart(bool zeroes_totals)
{
    collect();
    if (zeroes_totals) {
        memset(perform.totals, 0, sizeof perform.totals);
        perform.had_turn = 0;
    }
    give_events();
}

void perform_tick(void)
{
    collect();
    if (perform.state == PERFORM_ROTATING) {
        give_events();
    }
}

void perform_follow_recorder(bool is_recording)
{
    perform.is_recording = is_recording;
    if (perform.state == PERFORM_STOPPED) {
        restart(is_recording);
    }
}

void perform_set_state(enum perform_state state)
{
    struct sampler_hold hold = sampler_hold();
    perform.state = state;
    restart(state != PERFORM_STOPPED);
    sampler_update();
    sampler_release(hold);
}

void perform_set_event(uint32_t counter, const struct chip_event *event)
{
    struct sampler_hold hold = sampler_hold();
    perform.counters[counter].chosen = event;
    if (perform_is_running() && perform.state != PERFORM_ROTATING) {
        collect();
        give_event(counter, event);
    }
    sampler_release(hold);
}

void perform_set_levels(enum chip_levels levels)
{
    struct sampler_hold hold = sampler_hold();
    perform.levels = levels;
    restart(perform_is_running());
    sampler_release(hold);
}

struct perform_total perform_total(const struct chip_event *event)
{
    struct sampler_hold hold = sampler_hold();
    collect();
    struct perform_total total = perform.totals[event - chip.events];
    sampler_release(hold);
    return total;
}
