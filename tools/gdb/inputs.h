/* Everything that a machine was given from outside, kept to be given to another. */
#ifndef TOOLS_GDB_INPUTS_H
#define TOOLS_GDB_INPUTS_H

#include "pmusim/pmusim.h"

struct input_position {
    size_t entry;
    uint64_t refusals; /* since the entry before */
};

/* It starts as {0}. */
struct input_log {
    struct input_entry *entries;
    size_t capacity;
    struct input_position written;
    struct input_position read;
    bool is_closed; /* nothing more is kept */
};

bool input_log_attach(struct input_log *log, struct pmusim *machine, struct pmusim_error *error);

/* Sets the options of a machine that reads from `read` on, and whose output goes nowhere. */
void input_log_supply(struct input_log *log, struct pmusim_options *options);

void input_log_free(struct input_log *log);

#endif
