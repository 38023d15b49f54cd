/* The counters: fixed events for the records, or every event in turn for the totals. */
#ifndef PROFILERS_AVM_PERFORM_H
#define PROFILERS_AVM_PERFORM_H

#include "profilers/avm/chip.h"
#include "runtime/print.h"

/* For the recorder and the sampler, with everything masked. */

void perform_follow_recorder(bool is_recording);
bool perform_is_running(void);
void perform_tick(void);

/* What a record holds for a counter. It is 0 while the events rotate. */
uint32_t perform_reading(uint32_t counter);

/* For perform_file.c. */

enum perform_state { PERFORM_STOPPED, PERFORM_SIMPLE, PERFORM_ROTATING };

/* Starting zeroes the totals. */
void perform_set_state(enum perform_state state);
void perform_set_event(uint32_t counter, const struct chip_event *event);
void perform_set_levels(enum chip_levels levels);

/* NULL if the counter has none of that code. */
const struct chip_event *perform_find_event(uint32_t counter, uint32_t code);

/* What it counts while the events do not rotate. */
const struct chip_event *perform_fixed_event(uint32_t counter);

struct perform_total {
    uint64_t count;
    uint64_t clocks; /* for which the event had a counter */
};

struct perform_total perform_total(const struct chip_event *event);

/* The files `perform` and `performlist`. */

void perform_command(const char *text);
void perform_print_help(struct writer *out);
void perform_print_ratios(struct writer *out);
void perform_print_rates(struct writer *out);

#endif
