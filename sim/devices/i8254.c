#include "sim/devices/i8254.h"

#include "sim/devices/cycles.h"

enum mode {
    MODE_TERMINAL_COUNT,
    MODE_ONE_SHOT,
    MODE_RATE,
    MODE_SQUARE_WAVE,
    MODE_SOFTWARE_STROBE,
    MODE_HARDWARE_STROBE,
};

enum {
    CONTROL_BCD = 0x01,
    CONTROL_MODE = 0x0e,
    CONTROL_MODE_SHIFT = 1,
    CONTROL_LOW_BYTE = 0x10,
    CONTROL_HIGH_BYTE = 0x20,
    CONTROL_BOTH_BYTES = CONTROL_LOW_BYTE | CONTROL_HIGH_BYTE,
    CONTROL_STORED = 0x3f,
    CONTROL_SELECT_SHIFT = 6,

    SELECT_READ_BACK = 3,
    READ_BACK_COUNTER_0 = 0x02,
    READ_BACK_NO_STATUS = 0x10,
    READ_BACK_NO_COUNT = 0x20,

    STATUS_NULL_COUNT = 0x40,
    STATUS_OUT = 0x80,

    PORT_B_GATE = 0x01,
    PORT_B_WRITABLE = 0x0f,
    PORT_B_REFRESH = 0x10,
    PORT_B_OUT = 0x20,
    REFRESH_PULSES = 18,

    IRQ_COUNTER = 0,
    PORT_B_COUNTER = 2,
};

static enum mode mode_of(const struct pit_counter *counter)
{
    /* Modes 6 and 7 are 2 and 3. */
    uint32_t mode = (counter->control & CONTROL_MODE) >> CONTROL_MODE_SHIFT;
    return (enum mode)(mode > MODE_HARDWARE_STROBE ? mode - 4 : mode);
}

static bool is_periodic(const struct pit_counter *counter)
{
    return mode_of(counter) == MODE_RATE || mode_of(counter) == MODE_SQUARE_WAVE;
}

/* In these modes the gate's edge starts the count, and its level does not matter. */
static bool is_gate_started(const struct pit_counter *counter)
{
    return mode_of(counter) == MODE_ONE_SHOT || mode_of(counter) == MODE_HARDWARE_STROBE;
}

static uint32_t modulus(const struct pit_counter *counter)
{
    return counter->control & CONTROL_BCD ? 10000 : 0x10000;
}

/* Reads four digits in one base and writes them in another. */
static uint32_t change_base(uint32_t value, uint32_t from, uint32_t to)
{
    uint32_t result = 0;
    for (uint32_t digit = 0, weight = 1; digit < 4; digit++, weight *= to, value /= from) {
        result += value % from * weight;
    }
    return result;
}

static uint32_t written_period(const struct pit_counter *counter)
{
    uint32_t count = counter->count_register;
    if (count == 0) {
        return modulus(counter);
    }
    if (count == 1 && is_periodic(counter)) {
        return 2;
    }
    return counter->control & CONTROL_BCD ? change_base(count, 16, 10) : count;
}

/* For how many pulses of a square wave OUT is high. */
static uint32_t high_half(uint32_t period)
{
    return (period + 1) / 2;
}

static bool in_high_half(const struct pit_counter *counter)
{
    return mode_of(counter) == MODE_SQUARE_WAVE && counter->elapsed < high_half(counter->period);
}

static bool out(const struct pit_counter *counter)
{
    if (!counter->running) {
        return mode_of(counter) != MODE_TERMINAL_COUNT;
    }
    switch (mode_of(counter)) {
    case MODE_TERMINAL_COUNT:
    case MODE_ONE_SHOT:
        return counter->elapsed >= counter->period;
    case MODE_RATE:
        return !counter->gate || counter->load_pending || counter->elapsed != counter->period - 1;
    case MODE_SQUARE_WAVE:
        return !counter->gate || counter->load_pending || in_high_half(counter);
    default:
        return counter->elapsed != counter->period;
    }
}

static uint16_t current_count(const struct pit_counter *counter)
{
    if (!counter->running) {
        /* On a PC, a port takes longer than a pulse, and Linux counts on finding the new count. */
        return counter->load_pending ? counter->count_register : counter->stopped_count;
    }
    uint32_t wrap = modulus(counter);
    uint32_t start = counter->period;
    uint64_t counted = counter->elapsed;
    if (mode_of(counter) == MODE_SQUARE_WAVE) {
        /* Each half counts down in twos, from an even number. */
        counted = 2 * (in_high_half(counter) ? counted : counted - high_half(start));
        start &= ~1U;
    }
    uint32_t count = (start + wrap - (uint32_t)(counted % wrap)) % wrap;
    return (uint16_t)(counter->control & CONTROL_BCD ? change_base(count, 10, 16) : count);
}

static void load(struct pit_counter *counter)
{
    counter->period = written_period(counter);
    counter->elapsed = 0;
    counter->running = true;
    counter->null_count = false;
    counter->load_pending = false;
}

static void stop(struct pit_counter *counter)
{
    counter->stopped_count = current_count(counter);
    counter->running = false;
    counter->load_pending = false;
}

/* A new count takes over when the period ends, or in a square wave the half period. */
static void run_periodic(struct pit_counter *counter, uint64_t pulses)
{
    bool mid_period = in_high_half(counter);
    uint64_t to_reload =
        (mid_period ? high_half(counter->period) : counter->period) - counter->elapsed;
    if (counter->null_count && pulses >= to_reload) {
        pulses -= to_reload;
        load(counter);
        counter->elapsed = mid_period ? high_half(counter->period) : 0;
    }
    counter->elapsed = (counter->elapsed + pulses) % counter->period;
}

static void run_to(struct pit_counter *counter, uint64_t pulse)
{
    uint64_t pulses = pulse - counter->synced;
    counter->synced = pulse;
    if (pulses > 0 && counter->load_pending) {
        load(counter);
        pulses--;
    }
    if (!counter->running || !(counter->gate || is_gate_started(counter))) {
        return;
    }
    if (is_periodic(counter)) {
        run_periodic(counter, pulses);
    } else {
        counter->elapsed += pulses;
    }
}

/* The pulse at which OUT next rises, or CYCLES_NEVER, given that the gate stays high. */
static uint64_t next_rise(struct pit_counter counter)
{
    if (counter.load_pending) {
        bool was_low = !out(&counter);
        run_to(&counter, counter.synced + 1);
        if (was_low && out(&counter)) {
            return counter.synced;
        }
    }
    if (!counter.running) {
        return CYCLES_NEVER;
    }
    uint64_t rise = counter.period;
    if (mode_of(&counter) >= MODE_SOFTWARE_STROBE) {
        rise++;
    } else if (counter.null_count && in_high_half(&counter)) {
        rise = high_half(counter.period) + written_period(&counter) / 2;
    }
    return counter.elapsed < rise ? counter.synced + rise - counter.elapsed : CYCLES_NEVER;
}

static struct pit_counter *counter_at(struct pit *pit, uint32_t index, uint64_t now)
{
    run_to(&pit->counters[index], cycles_to_ticks(now, pit->clock_hz, PIT_HZ));
    return &pit->counters[index];
}

static void schedule_irq(struct pit *pit)
{
    pit->next_irq = cycles_from_ticks(next_rise(pit->counters[IRQ_COUNTER]), pit->clock_hz, PIT_HZ);
}

void pit_reset(struct pit *pit, uint64_t clock_hz)
{
    *pit = (struct pit){.clock_hz = clock_hz, .next_irq = CYCLES_NEVER};
    for (uint32_t i = 0; i < PIT_COUNTERS; i++) {
        pit->counters[i].control = CONTROL_BOTH_BYTES | MODE_SQUARE_WAVE << CONTROL_MODE_SHIFT;
        pit->counters[i].gate = i != PORT_B_COUNTER;
    }
}

bool pit_catch_up(struct pit *pit, uint64_t now)
{
    if (now < pit->next_irq) {
        return false;
    }
    counter_at(pit, IRQ_COUNTER, now);
    schedule_irq(pit);
    return true;
}

/* Says which byte of the count an access moves, and notes that it has. */
static bool take_high_byte(const struct pit_counter *counter, bool *high_next)
{
    if ((counter->control & CONTROL_BOTH_BYTES) != CONTROL_BOTH_BYTES) {
        return counter->control & CONTROL_HIGH_BYTE;
    }
    *high_next = !*high_next;
    return !*high_next;
}

static uint8_t read_counter(struct pit_counter *counter)
{
    if (counter->status_is_latched) {
        counter->status_is_latched = false;
        return counter->latched_status;
    }
    uint16_t count = counter->count_is_latched ? counter->latched_count : current_count(counter);
    bool high = take_high_byte(counter, &counter->read_high_next);
    counter->count_is_latched &= counter->read_high_next;
    return (uint8_t)(high ? count >> 8 : count);
}

uint8_t pit_read(struct pit *pit, uint64_t now, uint32_t offset)
{
    if (offset == PIT_CONTROL) {
        return 0xff;
    }
    if (offset != PIT_PORT_B) {
        return read_counter(counter_at(pit, offset, now));
    }
    const struct pit_counter *counter = counter_at(pit, PORT_B_COUNTER, now);
    bool refresh = counter->synced / REFRESH_PULSES % 2;
    return (uint8_t)(pit->port_b | (refresh ? PORT_B_REFRESH : 0) |
                     (out(counter) ? PORT_B_OUT : 0));
}

static void write_count(struct pit_counter *counter, uint8_t value)
{
    if (mode_of(counter) == MODE_TERMINAL_COUNT) {
        stop(counter);
    }
    bool high = take_high_byte(counter, &counter->write_high_next);
    if (counter->write_high_next) {
        counter->low_byte = value;
        return;
    }
    counter->count_register = (uint16_t)(high ? value << 8 | counter->low_byte : value);
    counter->has_count = true;
    counter->null_count = true;
    if (!is_gate_started(counter) && !(is_periodic(counter) && counter->running)) {
        counter->load_pending = true;
    }
}

/* A latch that has not been read yet keeps its value. */
static void latch_count(struct pit_counter *counter)
{
    if (!counter->count_is_latched) {
        counter->count_is_latched = true;
        counter->latched_count = current_count(counter);
    }
}

static void latch_status(struct pit_counter *counter)
{
    if (!counter->status_is_latched) {
        counter->status_is_latched = true;
        counter->latched_status = (uint8_t)(counter->control | (out(counter) ? STATUS_OUT : 0) |
                                            (counter->null_count ? STATUS_NULL_COUNT : 0));
    }
}

static void read_back(struct pit *pit, uint64_t now, uint8_t command)
{
    for (uint32_t i = 0; i < PIT_COUNTERS; i++) {
        if (!(command & READ_BACK_COUNTER_0 << i)) {
            continue;
        }
        struct pit_counter *counter = counter_at(pit, i, now);
        if (!(command & READ_BACK_NO_COUNT)) {
            latch_count(counter);
        }
        if (!(command & READ_BACK_NO_STATUS)) {
            latch_status(counter);
        }
    }
}

static void write_control(struct pit *pit, uint64_t now, uint8_t value)
{
    uint32_t select = value >> CONTROL_SELECT_SHIFT;
    if (select == SELECT_READ_BACK) {
        read_back(pit, now, value);
        return;
    }
    struct pit_counter *counter = counter_at(pit, select, now);
    if (!(value & CONTROL_BOTH_BYTES)) {
        latch_count(counter);
        return;
    }
    *counter = (struct pit_counter){
        .synced = counter->synced,
        .stopped_count = current_count(counter),
        .control = value & CONTROL_STORED,
        .gate = counter->gate,
        .null_count = true,
    };
}

static void set_gate(struct pit_counter *counter, bool gate)
{
    bool triggers = is_gate_started(counter) || is_periodic(counter);
    if (gate && !counter->gate && triggers && counter->has_count) {
        counter->load_pending = true;
    }
    counter->gate = gate;
}

void pit_write(struct pit *pit, uint64_t now, uint32_t offset, uint8_t value)
{
    const struct pit_counter *irq_counter = counter_at(pit, IRQ_COUNTER, now);
    bool was_low = !out(irq_counter);

    if (offset == PIT_PORT_B) {
        pit->port_b = value & PORT_B_WRITABLE;
        set_gate(counter_at(pit, PORT_B_COUNTER, now), value & PORT_B_GATE);
    } else if (offset == PIT_CONTROL) {
        write_control(pit, now, value);
    } else {
        write_count(counter_at(pit, offset, now), value);
    }

    /* A control word can itself raise OUT. */
    if (was_low && out(irq_counter)) {
        pit->next_irq = now;
    } else {
        schedule_irq(pit);
    }
}
