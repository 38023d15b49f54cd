/* Intel 8254 programmable interval timer, wired as in a PC: OUT0 is an interrupt, and port B
 * (0x61) holds GATE2 and shows OUT2. The other two gates are high.
 *
 * Chosen: a count of 1, which modes 2 and 3 forbid, acts as 2 there. Port B's refresh bit toggles
 * every 18 pulses, whatever counter 1 does.
 *
 * Left out: the speaker, and port B's parity and channel check errors. */
#ifndef SIM_DEVICES_I8254_H
#define SIM_DEVICES_I8254_H

#include <stdbool.h>
#include <stdint.h>

enum { PIT_HZ = 1193182, PIT_COUNTERS = 3 };

/* Offsets 0 to 2 are the counters. */
enum {
    PIT_CONTROL = PIT_COUNTERS,
    PIT_PORT_B,
};

struct pit_counter {
    uint64_t synced;  /* the clock pulse that the rest describes */
    uint64_t elapsed; /* pulses counted since `period` was loaded; in modes 2 and 3, below it */
    uint32_t period;
    uint16_t count_register;
    uint16_t stopped_count; /* what a read gives while not `running` */
    uint16_t latched_count;
    uint8_t latched_status;
    uint8_t control;
    uint8_t low_byte; /* of a count that is half written */
    bool gate;
    bool running;
    bool has_count;    /* one has been written since the control word */
    bool null_count;   /* the count register has yet to be loaded */
    bool load_pending; /* the next pulse loads it */
    bool count_is_latched;
    bool status_is_latched;
    bool read_high_next;
    bool write_high_next;
};

struct pit {
    struct pit_counter counters[PIT_COUNTERS];
    uint64_t clock_hz;
    uint64_t next_irq; /* when OUT0 rises, in cycles, or CYCLES_NEVER */
    uint8_t port_b;
};

/* No counter runs, and every OUT is high. */
void pit_reset(struct pit *pit, uint64_t clock_hz);

/* Returns whether OUT0 has risen since the last call. Call it before each access. */
bool pit_catch_up(struct pit *pit, uint64_t now);

uint8_t pit_read(struct pit *pit, uint64_t now, uint32_t offset);
void pit_write(struct pit *pit, uint64_t now, uint32_t offset, uint8_t value);

#endif
