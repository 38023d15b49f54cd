/* A chip's counters, as the profiler drives them. */
#ifndef PROFILERS_AVM_CHIP_H
#define PROFILERS_AVM_CHIP_H

#include <stdbool.h>
#include <stdint.h>

enum { CHIP_MAX_COUNTERS = 6, CHIP_MAX_EVENTS = 32 };

enum chip_levels { LEVELS_ALL, LEVELS_USER, LEVELS_KERNEL, LEVELS_COUNT };

struct chip_event {
    uint8_t code;
    uint8_t counters; /* a bit for each that can count it under this code */
    const char *name;
};

/* Of two events, by name. */
struct chip_ratio {
    const char *name;
    const char *part;
    const char *whole;
};

struct chip {
    uint32_t counter_count;
    uint8_t default_codes[CHIP_MAX_COUNTERS];
    bool has_levels;
    const struct chip_event *events; /* both lists end with a row that has no name */
    const struct chip_ratio *ratios;
};

extern const struct chip chip;

/* Zeroes a counter and starts it. */
void chip_count(uint32_t counter, uint32_t code, enum chip_levels levels);
void chip_stop(uint32_t counter);
uint32_t chip_read(uint32_t counter);

#endif
