#include "tools/gdb/inputs.h"

#include <stdlib.h>
#include <string.h>

struct input_entry {
    uint64_t refusals; /* how often the console had nothing, before it gave this */
    int32_t answer;    /* the console's, or the size of the link's */
    uint8_t *bytes;    /* the link's */
};

static void add_entry(struct input_log *log, int32_t answer, const uint8_t *bytes)
{
    if (!log->is_closed && log->written.entry == log->capacity) {
        void *entries = reallocarray(log->entries, 2 * log->capacity + 64, sizeof log->entries[0]);
        log->is_closed = entries == NULL;
        log->entries = entries != NULL ? entries : log->entries;
        log->capacity = 2 * log->capacity + 64;
    }
    uint8_t *copy = bytes != NULL && !log->is_closed ? malloc((size_t)answer + 1) : NULL;
    log->is_closed |= bytes != NULL && copy == NULL;
    if (!log->is_closed) {
        log->entries[log->written.entry++] =
            (struct input_entry){log->written.refusals, answer,
                                 copy != NULL ? memcpy(copy, bytes, (size_t)answer) : NULL};
        log->written.refusals = 0;
    }
}

static void keep_answer(void *log, const struct pmusim_exchange *exchange)
{
    add_entry(log, (int32_t)exchange->answer_size, exchange->answer);
}

static void give_answer(void *context, struct pmusim_exchange *exchange)
{
    struct input_log *log = context;
    if (log->read.entry != log->written.entry && log->entries[log->read.entry].bytes != NULL) {
        const struct input_entry *entry = &log->entries[log->read.entry++];
        exchange->answer_size = (size_t)entry->answer;
        memcpy(exchange->answer, entry->bytes, exchange->answer_size);
        log->read.refusals = 0;
    }
}

static void keep(void *context, bool idle, int32_t answer)
{
    struct input_log *log = context;
    if (answer == PMUSIM_INPUT_NOT_YET) {
        log->written.refusals += !idle;
    } else {
        add_entry(log, answer, NULL);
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
    return pmusim_observe(
        machine, &(struct pmusim_observer){.context = log, .input = keep, .exchange = keep_answer},
        error);
}

void input_log_supply(struct input_log *log, struct pmusim_options *options)
{
    options->console = (struct pmusim_console){.context = log, .read = give};
    options->link = (struct pmusim_link){log, give_answer};
}

void input_log_free(struct input_log *log)
{
    for (size_t i = 0; i < log->written.entry; i++) {
        free(log->entries[i].bytes);
    }
    free(log->entries);
}
