#include "tools/run/stats.h"

#include "tools/support/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { STATS_FORMAT = 1 };

static const char *const reasons[] = {
    [PMUSIM_STOP_GUEST] = "guest",           [PMUSIM_STOP_LIMIT] = "limit",
    [PMUSIM_STOP_REQUESTED] = "interrupted", [PMUSIM_STOP_CRASH] = "crash",
    [PMUSIM_STOP_DEADLOCK] = "deadlock",
};

static void choose_events(struct event_list *events, struct pmusim *machine,
                          const struct event_list *more)
{
    for (enum pmusim_event event = 0; event < PMUSIM_FIRST_ON_DEMAND_EVENT; event++) {
        events->items[events->count++] = event;
    }
    pmusim_event_set basic = 0;
    struct pmusim_subevents subevents = {{0}};
    for (const enum pmusim_event *event = more->items; event < more->items + more->count; event++) {
        if (*event >= PMUSIM_FIRST_SUBEVENT) {
            pmusim_subevents_add(&subevents, *event);
        } else {
            basic |= PMUSIM_EVENT_BIT(*event);
        }
        if (*event >= PMUSIM_FIRST_ON_DEMAND_EVENT) {
            events->items[events->count++] = *event;
        }
    }
    pmusim_count_events(machine, basic | pmusim_subevents_parents(&subevents));
    pmusim_count_subevents(machine, &subevents);
}

void stats_start(struct run_stats *stats, struct pmusim *machine,
                 const struct event_list *more_events, const struct linux_guest *guest)
{
    choose_events(&stats->events, machine, more_events);
    pmusim_stats(machine, &stats->machine);
    stats->cpu_count = pmusim_cpu_count(machine);
    stats->cpus = must(calloc(stats->cpu_count, sizeof stats->cpus[0]));
    for (uint32_t i = 0; i < stats->cpu_count; i++) {
        pmusim_cpu_stats(machine, i, &stats->cpus[i]);
    }
    if (guest != NULL && guest->tasks != NULL) {
        stats->command = command_counts_attach(machine, guest->tasks, &stats->events);
    }
}

static void subtract_start(struct pmusim_stats *stats, const struct pmusim_stats *start)
{
    for (enum pmusim_event event = 0; event < PMUSIM_EVENT_END; event++) {
        for (enum pmusim_level level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
            stats->totals.count[event][level] -= start->totals.count[event][level];
        }
    }
    stats->halted_cycles -= start->halted_cycles;
    stats->overflows -= start->overflows;
    stats->pmu_interrupts -= start->pmu_interrupts;
    stats->warnings -= start->warnings;
}

void stats_end(struct run_stats *stats, const struct pmusim *machine)
{
    struct pmusim_stats start = stats->machine;
    pmusim_stats(machine, &stats->machine);
    subtract_start(&stats->machine, &start);
    for (uint32_t i = 0; i < stats->cpu_count; i++) {
        start = stats->cpus[i];
        pmusim_cpu_stats(machine, i, &stats->cpus[i]);
        subtract_start(&stats->cpus[i], &start);
    }
    if (stats->command != NULL) {
        command_counts_finish(stats->command);
    }
}

void stats_free(struct run_stats *stats)
{
    command_counts_destroy(stats->command);
    free(stats->cpus);
}

/* Jansson's integers are signed, and a guest that sleeps can pass 2^63 cycles. */
static json_int_t saturated(uint64_t count)
{
    return count < INT64_MAX ? (json_int_t)count : INT64_MAX;
}

/* Adds to an object, or to a new one for NULL, and returns that. */
static json_t *with_counts(json_t *object, const struct event_list *events,
                           const struct count *counts)
{
    json_t *all = must(json_object());
    json_t *user = must(json_object());
    json_t *kernel = must(json_object());
    for (uint32_t i = 0; i < events->count; i++) {
        const char *name = pmusim_event_name(events->items[i]);
        json_object_set_new(all, name, json_integer(saturated(counts[i].user + counts[i].kernel)));
        json_object_set_new(user, name, json_integer(saturated(counts[i].user)));
        json_object_set_new(kernel, name, json_integer(saturated(counts[i].kernel)));
    }
    object = object != NULL ? object : must(json_object());
    json_object_set_new(object, "events", all);
    json_object_set_new(object, "levels",
                        must(json_pack("{s:o, s:o}", "user", user, "kernel", kernel)));
    return object;
}

static json_t *with_totals(json_t *object, const struct event_list *events,
                           const struct pmusim_stats *stats)
{
    struct count counts[PMUSIM_EVENT_END];
    counts_from_totals(counts, events, &stats->totals);
    return with_counts(object, events, counts);
}

static json_t *with_time_and_pmu(json_t *object, const struct pmusim_stats *stats)
{
    json_object_set_new(object, "halted_cycles", json_integer(saturated(stats->halted_cycles)));
    json_object_set_new(object, "pmu",
                        json_pack("{s:I, s:I}", "overflows", saturated(stats->overflows),
                                  "interrupts", saturated(stats->pmu_interrupts)));
    return object;
}

static json_t *process_as_json(const struct event_list *events, const struct process_counts *counts)
{
    const struct linux_process *process = counts->process;
    char *name = text_of_output(process->name, strlen(process->name));
    json_t *object = must(json_pack("{s:I, s:I, s:s}", "pid", (json_int_t)process->pid, "parent",
                                    (json_int_t)process->parent->pid, "name", name));
    free(name);
    return with_counts(object, events, counts->counts);
}

static void add_command(json_t *json, const struct event_list *events,
                        const struct command_counts *command)
{
    json_t *processes = must(json_array());
    for (size_t i = 0; i < command->process_count; i++) {
        json_array_append_new(processes, process_as_json(events, command->processes[i]));
    }
    json_t *regions = must(json_object());
    for (size_t i = 0; i < command->region_count; i++) {
        const struct region_counts *region = command->regions[i];
        char *name = text_of_output(region->name, strlen(region->name));
        json_object_set_new(
            regions, name,
            with_counts(must(json_pack("{s:I}", "entries", saturated(region->entries))), events,
                        region->counts));
        free(name);
    }
    json_object_set_new(json, "processes", processes);
    json_object_set_new(json, "regions", regions);
}

static json_t *stats_as_json(const struct run_stats *stats, struct stats_exit end)
{
    const struct event_list *events = &stats->events;
    json_t *json = must(json_pack("{s:i, s:s, s:{s:s, s:I}}", "format", STATS_FORMAT, "machine",
                                  stats->machine.machine, "exit", "reason",
                                  end.stopped_by_check ? "check" : reasons[end.stop], "code",
                                  (json_int_t)end.code));
    if (stats->command != NULL) {
        with_time_and_pmu(with_counts(json, events, stats->command->total), &stats->machine);
        add_command(json, events, stats->command);
        json_object_set_new(json, "system", with_totals(NULL, events, &stats->machine));
    } else {
        with_time_and_pmu(with_totals(json, events, &stats->machine), &stats->machine);
    }
    if (stats->cpu_count > 1) {
        json_t *cpus = must(json_array());
        for (const struct pmusim_stats *cpu = stats->cpus; cpu < stats->cpus + stats->cpu_count;
             cpu++) {
            json_array_append_new(cpus, with_time_and_pmu(with_totals(NULL, events, cpu), cpu));
        }
        json_object_set_new(json, "cpus", cpus);
    }
    return json;
}

bool stats_write(const struct output_file *file, const struct run_stats *stats,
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
