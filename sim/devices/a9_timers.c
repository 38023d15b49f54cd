#include "sim/devices/a9_timers.h"

#include "sim/devices/gic.h"

#include "sim/devices/cycles.h"

enum { CONTROL = 0x08, STATUS = 0x0C };
enum { ENABLE = 1 << 0, IRQ_ENABLE = 1 << 2, PRESCALER_SHIFT = 8, PRESCALER = 0xFF << 8 };

static uint64_t ticks_per_count(uint32_t control)
{
    return ((control & PRESCALER) >> PRESCALER_SHIFT) + 1;
}

/* Moves `synced` on by whole counts, and returns how many. */
static uint64_t take_counts(uint64_t *synced, uint32_t control, uint64_t now)
{
    if ((control & ENABLE) == 0) {
        return 0;
    }
    uint64_t counts = (now - *synced) / ticks_per_count(control);
    *synced += counts * ticks_per_count(control);
    return counts;
}

static uint64_t tick_after(uint64_t synced, uint32_t control, uint64_t counts)
{
    uint64_t ticks = 0;
    bool too_late = __builtin_mul_overflow(counts, ticks_per_count(control), &ticks);
    return too_late ? A9_TIMER_NEVER : cycles_after(synced, ticks);
}

/* The private timer. */

enum { LOAD = 0x00, COUNT = 0x04, AUTO_RELOAD = 1 << 1 };

/* Until it next goes from 1 to 0; 0 if it never will. Reloading takes a count of its own. */
static uint64_t counts_to_event(const struct private_timer *timer)
{
    bool reloads = (timer->control & AUTO_RELOAD) != 0 && timer->load != 0;
    return timer->count == 0 && reloads ? (uint64_t)timer->load + 1 : timer->count;
}

void private_timer_catch_up(struct private_timer *timer, uint64_t now)
{
    uint64_t counts = take_counts(&timer->synced, timer->control, now);
    uint64_t to_event = counts_to_event(timer);
    if (counts == 0 || to_event == 0) {
        return;
    }
    if (counts < to_event) {
        timer->count = (uint32_t)(to_event - counts);
        return;
    }
    timer->event = true;
    timer->count = 0;
    uint64_t period = counts_to_event(timer);
    if (period != 0) {
        timer->count = (uint32_t)((period - (counts - to_event) % period) % period);
    }
}

uint32_t private_timer_read(const struct private_timer *timer, uint32_t offset)
{
    switch (offset) {
    case LOAD:
        return timer->load;
    case COUNT:
        return timer->count;
    case CONTROL:
        return timer->control;
    case STATUS:
        return timer->event;
    default:
        return 0;
    }
}

void private_timer_write(struct private_timer *timer, uint64_t now, uint32_t offset, uint32_t value)
{
    if (offset == LOAD) {
        timer->load = timer->count = value;
    } else if (offset == COUNT) {
        timer->count = value;
    } else if (offset == CONTROL) {
        timer->control = value & (ENABLE | AUTO_RELOAD | IRQ_ENABLE | PRESCALER);
    } else if (offset == STATUS && (value & 1) != 0) {
        timer->event = false;
    }
    if (offset <= CONTROL) {
        timer->synced = now;
    }
}

bool private_timer_irq(const struct private_timer *timer)
{
    return timer->event && (timer->control & IRQ_ENABLE) != 0;
}

uint64_t private_timer_next_irq(const struct private_timer *timer)
{
    uint64_t counts = counts_to_event(timer);
    if (timer->event || counts == 0 || (~timer->control & (ENABLE | IRQ_ENABLE)) != 0) {
        return A9_TIMER_NEVER;
    }
    return tick_after(timer->synced, timer->control, counts);
}

/* The global timer. */

enum {
    COUNT_LOW = 0x00,
    COUNT_HIGH = 0x04,
    COMPARATOR_LOW = 0x10,
    COMPARATOR_HIGH = 0x14,
    INCREMENT = 0x18,
};

enum { COMPARE_ENABLE = 1 << 1, AUTO_INCREMENT = 1 << 3 };

void global_timer_catch_up(struct global_timer *timer, uint64_t now)
{
    timer->count += take_counts(&timer->synced, timer->control, now);
    if ((~timer->control & (ENABLE | COMPARE_ENABLE)) != 0 || timer->count < timer->comparator) {
        return;
    }
    timer->event = true;
    if ((timer->control & AUTO_INCREMENT) != 0 && timer->increment != 0) {
        uint64_t periods = (timer->count - timer->comparator) / timer->increment + 1;
        timer->comparator += periods * timer->increment;
    }
}

/* Where in its 64-bit register the word at `offset` lies. */
static uint32_t half_shift(uint32_t offset)
{
    return offset % 8 * 8;
}

static void write_half(uint64_t *whole, uint32_t offset, uint32_t value)
{
    uint32_t shift = half_shift(offset);
    *whole = (*whole & ~((uint64_t)UINT32_MAX << shift)) | (uint64_t)value << shift;
}

uint32_t global_timer_read(const struct global_timer *timer, uint32_t offset)
{
    switch (offset) {
    case COUNT_LOW:
    case COUNT_HIGH:
        return (uint32_t)(timer->count >> half_shift(offset));
    case CONTROL:
        return timer->control;
    case STATUS:
        return timer->event;
    case COMPARATOR_LOW:
    case COMPARATOR_HIGH:
        return (uint32_t)(timer->comparator >> half_shift(offset));
    case INCREMENT:
        return timer->increment;
    default:
        return 0;
    }
}

void global_timer_write(struct global_timer *timer, uint64_t now, uint32_t offset, uint32_t value)
{
    if (offset <= COUNT_HIGH && (timer->control & ENABLE) == 0) {
        write_half(&timer->count, offset, value);
    } else if (offset == CONTROL) {
        /* Drivers rewrite it to arm the comparator, which must not make the clock drift. */
        if (((timer->control ^ value) & (ENABLE | PRESCALER)) != 0) {
            timer->synced = now;
        }
        timer->control =
            value & (ENABLE | COMPARE_ENABLE | IRQ_ENABLE | AUTO_INCREMENT | PRESCALER);
    } else if (offset == STATUS && (value & 1) != 0) {
        timer->event = false;
    } else if (offset == COMPARATOR_LOW || offset == COMPARATOR_HIGH) {
        write_half(&timer->comparator, offset, value);
    } else if (offset == INCREMENT) {
        timer->increment = value;
    }
    global_timer_catch_up(timer, now);
}

bool global_timer_irq(const struct global_timer *timer)
{
    return timer->event && (timer->control & IRQ_ENABLE) != 0;
}

uint64_t global_timer_next_irq(const struct global_timer *timer)
{
    if (timer->event || (~timer->control & (ENABLE | COMPARE_ENABLE | IRQ_ENABLE)) != 0) {
        return A9_TIMER_NEVER;
    }
    return tick_after(timer->synced, timer->control, timer->comparator - timer->count);
}

void a9_timers_describe(struct device_tree *tree, uint64_t global_base, uint64_t private_base,
                        uint32_t clock_hz)
{
    enum { CLOCK_PHANDLE = GIC_PHANDLE + 2 };
    tree_add_clock(tree, "timer-clock", CLOCK_PHANDLE, clock_hz);
    for (uint32_t is_global = 0; is_global < 2; is_global++) {
        uint32_t interrupt = is_global ? A9_GLOBAL_TIMER_INTERRUPT : A9_PRIVATE_TIMER_INTERRUPT;
        tree_begin_device(tree, "timer", is_global ? global_base : private_base, A9_TIMER_SIZE);
        tree_string(tree, "compatible",
                    is_global ? "arm,cortex-a9-global-timer" : "arm,cortex-a9-twd-timer");
        TREE_CELLS(tree, "interrupts", GIC_CELLS(interrupt));
        TREE_CELLS(tree, "clocks", CLOCK_PHANDLE);
        tree_end_node(tree);
    }
}
