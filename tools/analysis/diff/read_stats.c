/* The file of --stats. */
#include "tools/analysis/diff/reading.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { STATS_FORMAT = 1 };

/* The whole run, a process and a region each have these members. */
static json_t *events_of(const json_t *part, enum levels levels)
{
    return levels == BOTH_LEVELS ? json_object_get(part, "events")
                                 : json_object_get(json_object_get(part, "levels"),
                                                   levels == USER_LEVEL ? "user" : "kernel");
}

static bool add(struct input *input, enum item_kind kind, const char *name, const json_t *count)
{
    struct comparison *comparison = input->comparison;
    if (name == NULL || !json_is_integer(count)) {
        return pmusim_fail(input->error, "%s: is damaged: a name or a count of %s is missing",
                           input->path, kind == EVENT_ITEM ? name : comparison->event);
    }
    struct item *item = comparison_item(comparison, input->side, kind,
                                        comparison_text(comparison, name, strlen(name)), NULL);
    return input_add(input, &item->counts[input->side], json_integer_value(count));
}

static bool add_part(struct input *input, enum item_kind kind, const char *name, const json_t *part,
                     enum levels levels)
{
    return add(input, kind, name,
               json_object_get(events_of(part, levels), input->comparison->event));
}

static bool add_events(struct input *input, json_t *events)
{
    struct comparison *comparison = input->comparison;
    const char **names = must(calloc(json_object_size(events) + 1, sizeof *names));
    size_t count = 0;
    size_t usual = 0;
    bool is_valid = true;
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (events, name, value) {
        usual = strcmp(name, "instructions") == 0 ? count : usual;
        names[count++] = comparison_text(comparison, name, strlen(name));
        is_valid = is_valid && add(input, EVENT_ITEM, name, value);
    }
    is_valid = is_valid && input_choose_event(input, names, count, usual, &usual);
    free(names);
    if (is_valid) {
        comparison->totals[input->side] =
            json_integer_value(json_object_get(events, comparison->event));
    }
    return is_valid;
}

/* Processes go by name, since their numbers shift. */
static bool add_parts(struct input *input, const json_t *stats)
{
    enum levels levels = input->comparison->levels;
    bool is_valid =
        levels != BOTH_LEVELS || (add_part(input, LEVEL_ITEM, "user", stats, USER_LEVEL) &&
                                  add_part(input, LEVEL_ITEM, "kernel", stats, KERNEL_LEVEL));
    size_t index = 0;
    const char *name = NULL;
    const json_t *part = NULL;
    json_array_foreach(json_object_get(stats, "processes"), index, part)
    {
        name = json_string_value(json_object_get(part, "name"));
        is_valid = is_valid && add_part(input, PROCESS_ITEM, name, part, levels);
    }
    json_object_foreach (json_object_get(stats, "regions"), name, part) {
        is_valid = is_valid && add_part(input, REGION_ITEM, name, part, levels);
    }
    return is_valid;
}

static bool add_stats(struct input *input, json_t *stats)
{
    struct comparison *comparison = input->comparison;
    int format = 0;
    const char *reason = NULL;
    json_int_t code = 0;
    if (json_unpack(stats, "{s:i}", "format", &format) == 0 && format > STATS_FORMAT) {
        return pmusim_fail(input->error, "%s: has format %d, which needs a newer pmusim",
                           input->path, format);
    }
    if (json_unpack(stats, "{s:{s:s, s:I}}", "exit", "reason", &reason, "code", &code) != 0) {
        return pmusim_fail(input->error,
                           "%s: is JSON, but not a file from --stats; a profile has to be a "
                           ".callgrind or .pprof file",
                           input->path);
    }
    char *ending = strcmp(reason, "guest") == 0 ? text_format("exit code %lld", code)
                                                : text_format("\"%s\"", reason);
    comparison->endings[input->side] = comparison_text(comparison, ending, strlen(ending));
    free(ending);
    return add_events(input, events_of(stats, comparison->levels)) && add_parts(input, stats);
}

bool read_stats(struct input *input)
{
    json_error_t cause;
    json_t *stats = json_loadb(input->bytes, input->size, 0, &cause);
    bool is_read = stats != NULL ? add_stats(input, stats)
                                 : pmusim_fail(input->error, "%s:%d: bad JSON: %s", input->path,
                                               cause.line, cause.text);
    json_decref(stats);
    return is_read;
}
