/* Follows the chain of calls, and hands what the machine tells to the parts that keep it. */
#include "tools/analysis/report/collecting.h"

#include <stdlib.h>

/* The chain of calls. */

/* The caller of the function that runs when the stack has `depth` frames. */
static struct path *caller_at(const struct collector *self, uint32_t depth)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return depth != 0 ? (struct path *)self->stack.current.frames[depth - 1].note
                      : self->profile.root;
}

/* `next` is the path that should run now, or NULL if that is not known. To count tail calls, the
 * follower's token is the running path, so that a jump to another function enters its block. */
static inline void follow_stack(struct collector *self, struct path *next)
{
    self->follower.ignores_jumps = false;
    self->follower.path = self->caller = caller_at(self, self->stack.current.depth);
    if (self->options.counts_tail_calls) {
        self->previous = next != NULL ? next->function : NULL;
        self->expected = next != NULL && next->parent == self->caller ? next : NULL;
        self->follower.path = self->expected != NULL ? (const void *)self->expected : self;
    }
}

/* The path that has pushed the top frame. That is the one that was running, unless the shadow stack
 * has just found that frames were abandoned, as after a longjmp. */
static struct path *path_below_top(struct collector *self)
{
    struct path *caller = caller_at(self, self->stack.current.depth - 1);
    return caller == self->caller ? self->running
                                  : profile_callee(&self->profile, caller, self->running->function);
}

static inline struct path *note_call(struct collector *self, struct shadow_frame *frame,
                                     struct path *caller, struct function *function)
{
    struct path *callee = profile_callee(&self->profile, caller, function);
    frame->note = (uintptr_t)caller;
    path_count_call(callee, frame->return_pc);
    return callee;
}

static struct path *follow_call(struct collector *self, const struct pmusim_transfer *call)
{
    self->call.next_pc = call->target;
    self->call.return_pc = call->return_pc;
    self->call.stack_pointer = call->stack_pointer;
    self->call.stores = call->has_pushed;
    struct shadow_frame *frame = shadow_stack_call(&self->stack, &self->call, call->time);
    struct block *block = (struct block *)call->stretch;
    if (frame == NULL) {
        return NULL;
    }
    bool is_known = block != NULL && block->callee != NULL && block->target == call->target;
    struct function *function =
        is_known ? block->callee
                 : collector_function_of(self, collector_site_at(self, call->target), call->target);
    if (block != NULL) {
        block->target = call->target;
        block->callee = function;
    }
    return note_call(self, frame, path_below_top(self), function);
}

static void transfer(struct pmusim_follower *follower, const struct pmusim_transfer *transfer)
{
    struct collector *self = (struct collector *)follower;
    if (transfer->flow == PMUSIM_FLOW_JUMP) {
        shadow_stack_jump(&self->stack, transfer->target);
        follower->ignores_jumps = self->stack.jump_count == SHADOW_JUMPS;
        return;
    }
    if (transfer->stretch != NULL) {
        self->running = ((struct block *)transfer->stretch)->path;
    }
    chart_recorder_note(&self->recorder, transfer->time, self->running);
    struct path *next = NULL;
    if (transfer->flow == PMUSIM_FLOW_CALL) {
        next = follow_call(self, transfer);
    } else if (transfer->flow == PMUSIM_FLOW_RETURN) {
        next = self->caller;
        shadow_stack_return(&self->stack, transfer->target, transfer->stack_pointer);
    } else {
        shadow_stack_trap_return(&self->stack, transfer->target, transfer->stack_pointer);
    }
    follow_stack(self, next);
}

/* An exception is part of the code that causes it. An interrupt starts a chain of its own. */
static struct path *caller_of_handler(struct collector *self, const struct pmusim_trap *trap,
                                      bool samples)
{
    if (trap->kind != PMUSIM_TRAP_INTERRUPT) {
        return path_below_top(self);
    }
    struct path *path = profile_callee(
        &self->profile, self->profile.root,
        profile_function(&self->profile, samples ? "[profiler's interrupt]" : "[interrupt]", 0));
    path->is_in_handler = samples;
    return path;
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct collector *self = context;
    bool is_timer = self->options.samples_by_timer && trap->kind == PMUSIM_TRAP_INTERRUPT &&
                    !trap->from_pmu && trap->vector == self->options.timer_vector;
    if (trap->from_pmu || is_timer) {
        struct site *site = collector_site_at(self, trap->pc);
        collector_running_function(self, site);
        samples_interrupt(&self->samples, trap->origin.cpu, site, is_timer);
    }
    chart_recorder_note_trap(&self->recorder, self->running);
    struct shadow_frame *frame = shadow_stack_trap(&self->stack, trap, pmusim_time(self->machine));
    struct path *next = NULL;
    if (frame != NULL) {
        next = note_call(self, frame, caller_of_handler(self, trap, trap->from_pmu || is_timer),
                         collector_function_of(self, collector_site_at(self, trap->handler_pc),
                                               trap->handler_pc));
    }
    follow_stack(self, next);
}

static void on_halt(void *context)
{
    struct collector *self = context;
    chart_recorder_note_halt(&self->recorder, self->running);
}

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    struct collector *self = context;
    struct site *site = NULL;
    if (record->action == PMUSIM_PMU_COUNTER_SET_UP) {
        collector_take_runs(self);
    } else if (record->action == PMUSIM_PMU_SAMPLE_CAPTURED && !record->capture->lost) {
        site = collector_site_at(self, record->capture->to);
        collector_running_function(self, site);
    }
    samples_record(&self->samples, record, site);
    chart_recorder_record(&self->recorder, record);
}

static uint64_t on_alarm(void *context)
{
    return chart_recorder_read_counts(&((struct collector *)context)->recorder);
}

/* Making and finishing a collector. */

static pmusim_event_set name_columns(struct collector *self, struct pmusim_subevents *subevents)
{
    const struct collector_options *options = &self->options;
    struct profile *profile = &self->profile;
    pmusim_event_set events = 0;
    for (int event = 0; event < PMUSIM_EVENT_END; event++) {
        self->column_of[event] = NO_COLUMN;
    }
    profile->column_count = options->event_count != 0 ? options->event_count : PLAIN_EVENTS;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        enum pmusim_event event =
            options->event_count != 0 ? options->events[i] : (enum pmusim_event)i;
        profile->columns[i] = pmusim_event_name(event);
        self->column_of[event] = (int32_t)i;
        if (event < PMUSIM_FIRST_SUBEVENT) {
            events |= PMUSIM_EVENT_BIT(event);
        } else {
            pmusim_subevents_add(subevents, event);
        }
    }
    return events;
}

struct collector *collector_attach(struct pmusim *machine, const struct collector_options *options,
                                   struct pmusim_error *error)
{
    struct collector *self = must(calloc(1, sizeof *self));
    self->machine = machine;
    self->options = *options;
    self->start_pc = pmusim_pc(machine);
    self->call.store_size = 1; /* any size puts the caller's stack pointer above the callee's */
    struct pmusim_subevents subevents = {{0}};
    pmusim_event_set events = name_columns(self, &subevents);
    char *title =
        text_format("%s on %s", pmusim_setup(machine)->guest, pmusim_setup(machine)->machine);
    profile_open(&self->profile, title);
    free(title);
    self->profile.program =
        options->program != NULL ? options->program : pmusim_setup(machine)->guest;
    self->caller = self->profile.root;
    self->follower = (struct pmusim_follower){
        self->caller, collector_make, collector_enter,         collector_count,
        transfer,     false,          collector_count_subevent};
    follow_stack(self, NULL);
    samples_open(&self->samples, machine, &self->profile, options->samples_by_timer);
    chart_recorder_open(&self->recorder, machine, &self->profile.chart, events, &subevents);
    shadow_stack_init(&self->stack, pmusim_steps(machine) == 0, chart_recorder_leave_handler,
                      &self->recorder);

    const struct pmusim_observer observer = {
        .context = self, .trap = on_trap, .pmu = on_pmu, .halt = on_halt, .alarm = on_alarm};
    if (!pmusim_observe(machine, &observer, error)) {
        collector_destroy(self);
        return NULL;
    }
    pmusim_follow(machine, &self->follower);
    pmusim_follow_events(machine, events);
    pmusim_follow_subevents(machine, &subevents);
    return self;
}

static void find_line(struct collector *self, struct map *files, uint64_t address,
                      const char **file, uint32_t *line)
{
    const char *path = NULL;
    if (pmusim_source_line(self->machine, address, &path, line)) {
        void **place = must(map_place(files, (uintptr_t)path, 0));
        *file = *place = *place != NULL ? *place : profile_keep_text(&self->profile, path);
    }
}

struct profile *collector_finish(struct collector *self)
{
    struct profile *profile = &self->profile;
    collector_take_runs(self);
    collector_take_visits(self);
    samples_finish(&self->samples);
    chart_recorder_finish(&self->recorder, self->running);
    profile_finish(profile);

    struct map files = {0};
    for (size_t i = 0; i < profile->function_count; i++) {
        struct function *function = profile->functions[i];
        for (size_t j = 0; j < function->site_count; j++) {
            struct site *site = function->sites[j];
            find_line(self, &files, site->pc, &site->file, &site->line);
        }
        if (function->site_count != 0) {
            find_line(self, &files, function->address, &function->file, &function->line);
        }
    }
    map_free(&files);
    return profile;
}

void collector_destroy(struct collector *self)
{
    if (self == NULL) {
        return;
    }
    while (self->newest != NULL) {
        struct block *block = self->newest;
        self->newest = block->older;
        free(block);
    }
    while (self->newest_visit != NULL) {
        struct visit *visit = self->newest_visit;
        self->newest_visit = visit->older;
        free(visit);
    }
    map_free(&self->visits);
    map_free(&self->sites);
    map_free(&self->blocks);
    shadow_stack_free(&self->stack);
    samples_free(&self->samples);
    chart_recorder_free(&self->recorder);
    profile_free(&self->profile);
    free(self);
}
