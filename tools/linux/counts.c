#include "tools/linux/counts.h"

#include "common/map.h"
#include "pmusim/regions.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

/* A region in one process, which may have entered it several times over. */
struct visit {
    struct region_counts *region;
    const struct process_counts *process;
    uint64_t depth;
    struct count start[];
};

/* The regions that a thread is in, with the innermost last. */
struct visit_stack {
    size_t count;
    struct visit **items;
};

struct counter {
    struct command_counts shown;
    struct pmusim *machine;
    struct tasks *tasks;
    const struct event_list *events;
    size_t counts_size; /* in bytes */
    struct count settled[PMUSIM_MAX_CPUS]
                        [PMUSIM_EVENT_END]; /* each CPU's totals, as far as they are shared out */
    struct map by_process;
    struct map by_name;
    struct map visits; /* by region and process */
    struct map stacks; /* by task */
};

void counts_from_totals(struct count *counts, const struct event_list *events,
                        const struct pmusim_totals *totals)
{
    for (uint32_t i = 0; i < events->count; i++) {
        uint64_t user = totals->count[events->items[i]][PMUSIM_USER];
        counts[i] = (struct count){
            user, pmusim_event_total(totals, events->items[i], PMUSIM_ALL_LEVELS) - user};
    }
}

static void add_difference(const struct counter *counter, struct count *sum,
                           const struct count *end, const struct count *start)
{
    for (uint32_t i = 0; i < counter->events->count; i++) {
        sum[i].user += end[i].user - start[i].user;
        sum[i].kernel += end[i].kernel - start[i].kernel;
    }
}

static struct process_counts *counts_of(const struct counter *counter,
                                        const struct linux_process *process)
{
    return map_get(&counter->by_process, (uintptr_t)process, 0);
}

static void settle(struct counter *counter, uint32_t cpu)
{
    struct pmusim_stats stats;
    struct count now[PMUSIM_EVENT_END];
    pmusim_cpu_stats(counter->machine, cpu, &stats);
    counts_from_totals(now, counter->events, &stats.totals);
    struct process_counts *owner = counts_of(counter, tasks_running(counter->tasks, cpu)->process);
    if (owner != NULL) {
        add_difference(counter, owner->counts, now, counter->settled[cpu]);
        add_difference(counter, counter->shown.total, now, counter->settled[cpu]);
    }
    memcpy(counter->settled[cpu], now, counter->counts_size);
}

static void settle_all(struct counter *counter)
{
    for (uint32_t cpu = 0; cpu < pmusim_cpu_count(counter->machine); cpu++) {
        settle(counter, cpu);
    }
}

static void on_switch(void *counter, uint32_t cpu, struct linux_task *from, struct linux_task *to)
{
    (void)from, (void)to;
    settle(counter, cpu);
}

static void add_process(void *context, struct linux_task *task)
{
    struct counter *counter = context;
    struct command_counts *shown = &counter->shown;
    if (!task->process->is_command || counts_of(counter, task->process) != NULL) {
        return;
    }
    settle_all(counter);
    struct process_counts *added = must(calloc(1, sizeof *added + counter->counts_size));
    added->process = task->process;
    *(void **)must(map_place(&counter->by_process, (uintptr_t)task->process, 0)) = added;
    shown->processes = grown(shown->processes, shown->process_count, sizeof(void *));
    shown->processes[shown->process_count++] = added;
}

static void on_fork(void *counter, struct linux_task *parent, struct linux_task *child)
{
    (void)parent;
    add_process(counter, child);
}

/* Regions. */

static void *value_or_zeros(struct map *map, const void *first, const void *second, size_t size)
{
    void **place = must(map_place(map, (uintptr_t)first, (uintptr_t)second));
    *place = *place != NULL ? *place : must(calloc(1, size));
    return *place;
}

static struct region_counts *region_named(struct counter *counter, uint64_t address)
{
    char name[PMUSIM_REGION_NAME_BYTES + 1] = "";
    for (size_t i = 0;
         i < PMUSIM_REGION_NAME_BYTES &&
         pmusim_read_virtual(counter->machine, address + i, &name[i], 1) && name[i] != '\0';
         i++) {
    }
    struct region_counts *region = map_get_named(&counter->by_name, name);
    if (region == NULL) {
        struct command_counts *shown = &counter->shown;
        region = must(calloc(1, sizeof *region + counter->counts_size));
        region->name = must(strdup(name));
        *(void **)must(map_place_named(&counter->by_name, region->name)) = region;
        shown->regions = grown(shown->regions, shown->region_count, sizeof(void *));
        shown->regions[shown->region_count++] = region;
    }
    return region;
}

static struct visit *begin_visit(struct counter *counter, struct region_counts *region,
                                 const struct process_counts *process)
{
    struct visit *visit =
        value_or_zeros(&counter->visits, region, process, sizeof *visit + counter->counts_size);
    if (visit->depth == 0) {
        *visit = (struct visit){region, process, 0};
        memcpy(visit->start, process->counts, counter->counts_size);
    }
    visit->depth++;
    region->entries++;
    return visit;
}

static void end_visit(const struct counter *counter, const struct visit *visit)
{
    add_difference(counter, visit->region->counts, visit->process->counts, visit->start);
}

static void on_prctl(void *context)
{
    struct counter *counter = context;
    const struct linux_task *task =
        tasks_running(counter->tasks, pmusim_current_origin(counter->machine).cpu);
    const struct process_counts *process = counts_of(counter, task->process);
    if (process == NULL || (uint32_t)tasks_argument(counter->tasks, 0) != PMUSIM_REGION_MARK) {
        return;
    }
    settle_all(counter);
    struct visit_stack *stack = value_or_zeros(&counter->stacks, task, NULL, sizeof *stack);
    uint64_t name = tasks_argument(counter->tasks, 1);
    if (name != 0) {
        stack->items = grown(stack->items, stack->count, sizeof(void *));
        stack->items[stack->count++] = begin_visit(counter, region_named(counter, name), process);
    } else if (stack->count != 0 && --stack->items[--stack->count]->depth == 0) {
        end_visit(counter, stack->items[stack->count]);
    }
}

struct command_counts *command_counts_attach(struct pmusim *machine, struct tasks *tasks,
                                             const struct event_list *events)
{
    struct counter *counter = must(calloc(1, sizeof *counter));
    counter->machine = machine;
    counter->tasks = tasks;
    counter->events = events;
    counter->counts_size = events->count * sizeof(struct count);
    tasks_listen(tasks, &(struct task_listener){.context = counter,
                                                .switched = on_switch,
                                                .forked = on_fork,
                                                .executed = add_process});
    tasks_hook(tasks, "cap_task_prctl", on_prctl, counter); /* every prctl comes here first */
    return &counter->shown;
}

void command_counts_finish(struct command_counts *counts)
{
    struct counter *counter = (struct counter *)counts;
    settle_all(counter);
    for (size_t i = 0; i < counter->visits.size; i++) {
        const struct visit *visit = counter->visits.slots[i].value;
        if (visit != NULL && visit->depth != 0) {
            end_visit(counter, visit);
        }
    }
}

void command_counts_destroy(struct command_counts *counts)
{
    struct counter *counter = (struct counter *)counts;
    if (counter == NULL) {
        return;
    }
    for (size_t i = 0; i < counter->stacks.size; i++) {
        const struct visit_stack *stack = counter->stacks.slots[i].value;
        free(stack != NULL ? stack->items : NULL);
    }
    for (size_t i = 0; i < counts->region_count; i++) {
        free(counts->regions[i]->name);
    }
    map_free_with_values(&counter->by_process);
    map_free_with_values(&counter->by_name);
    map_free_with_values(&counter->visits);
    map_free_with_values(&counter->stacks);
    free(counts->processes);
    free(counts->regions);
    free(counter);
}
