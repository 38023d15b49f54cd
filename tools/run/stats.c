#include "tools/run/stats.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { STATS_FORMAT = 1 };

static const char *const reasons[] = {
    [PMUSIM_STOP_GUEST] = "guest",           [PMUSIM_STOP_LIMIT] = "limit",
    [PMUSIM_STOP_REQUESTED] = "interrupted", [PMUSIM_STOP_CRASH] = "crash",
    [PMUSIM_STOP_DEADLOCK] = "deadlock",
};

/* Jansson's integers are signed, and a guest that sleeps can pass 2^63 cycles. */
static json_int_t saturated(uint64_t count)
{
    return count < INT64_MAX ? (json_int_t)count : INT64_MAX;
}

static json_t *events_at(const struct pmusim_totals *totals, pmusim_level_set levels)
{
    json_t *events = json_object();
    for (enum pmusim_event event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        uint64_t count = pmusim_total(totals, PMUSIM_EVENT_BIT(event), levels);
        if (json_object_set_new(events, pmusim_event_name(event), json_integer(saturated(count)))) {
            json_decref(events);
            return NULL;
        }
    }
    return events;
}

static json_t *stats_as_json(const struct pmusim_stats *stats, struct stats_exit end)
{
    const pmusim_level_set user = PMUSIM_LEVEL_BIT(PMUSIM_USER);
    /* clang-format off */
    return json_pack("{s:i, s:s, s:{s:s, s:I}, s:o, s:{s:o, s:o}, s:I, s:{s:I, s:I}}",
                     "format", STATS_FORMAT,
                     "machine", stats->machine,
                     "exit", "reason", end.stopped_by_check ? "check" : reasons[end.stop],
                             "code", (json_int_t)end.code,
                     "events", events_at(&stats->totals, PMUSIM_ALL_LEVELS),
                     "levels", "user", events_at(&stats->totals, user),
                               "kernel", events_at(&stats->totals, PMUSIM_ALL_LEVELS & ~user),
                     "halted_cycles", saturated(stats->halted_cycles),
                     "pmu", "overflows", saturated(stats->overflows),
                            "interrupts", saturated(stats->pmu_interrupts));
    /* clang-format on */
}

bool stats_write(const struct output_file *file, const struct pmusim_stats *stats,
                 struct stats_exit end, struct pmusim_error *error)
{
    json_t *json = stats_as_json(stats, end);
    char *text = json_dumps(json, JSON_INDENT(2));
    json_decref(json);
    if (text == NULL) {
        return pmusim_fail(error, "%s: out of memory", file->path);
    }
    size_t length = strlen(text);
    text[length] = '\n';
    bool written = output_file_write(file, text, length + 1, error);
    free(text);
    return written;
}
