#include "tools/gdb/inputs.h"

#include <stdlib.h>

struct input_entry {
    uint64_t refusals; /* how often the console had nothing, before it gave this */
    int32_t answer;
};

static void keep(void *context, bool idle, int32_t answer)
{
    struct input_log *log = context;
    if (answer == PMUSIM_INPUT_NOT_YET) {
        log->written.refusals += !idle;
        return;
    }
    if (!log->is_closed && log->written.entry == log->capacity) {
        void *entries = reallocarray(log->entries, 2 * log->capacity + 64, sizeof log->entries[0]);
        log->is_closed = entries == NULL;
        log->entries = entries != NULL ? entries : log->entries;
        log->capacity = 2 * log->capacity + 64;
    }
    if (!log->is_closed) {
        log->entries[log->written.entry++] = (struct input_entry){log->written.refusals, answer};
        log->written.refusals = 0;
    }
}

static int32_t give(void *context, bool idle)
{
    struct input_log *log = context;
    if (log->read.entry == log->written.entry) {
        log->read.refusals += !idle;
        return idle ? PMUSIM_INPUT_END : PMUSIM_INPUT_NOT_YET;
    }
    if (!idle && log->read.refusals < log->entries[log->read.entry].refusals) {
        log->read.refusals++;
        return PMUSIM_INPUT_NOT_YET;
    }
    log->read.refusals = 0;
    return log->entries[log->read.entry++].answer;
}

bool input_log_attach(struct input_log *log, struct pmusim *machine, struct pmusim_error *error)
{
    return pmusim_observe(machine, &(struct pmusim_observer){.context = log, .input = keep}, error);
}

void input_log_supply(struct input_log *log, struct pmusim_options *options)
{
    options->console = (struct pmusim_console){.context = log, .read = give};
}

void input_log_free(struct input_log *log)
{
    free(log->entries);
}
