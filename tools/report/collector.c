/* A stretch's runs pile up for as long as it is entered from the same chain of calls. Only when
 * that changes are they added to a path, and only at the end to its instructions. */
#include "tools/report/collector.h"

#include "pmusim/debug.h"
#include "pmusim/follower.h"
#include "tools/report/moments.h"
#include "tools/report/samples.h"
#include "tools/verify/shadow_stack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { PLAIN_EVENTS = PMUSIM_FIRST_ON_DEMAND_EVENT, NO_COLUMN = -1 };

struct runs {
    uint64_t all;
    uint64_t untaken;
};

struct stretch {
    struct pmusim_stretch shared; /* its `path` is the caller's */
    struct path *path;            /* of its last instruction */
    struct function *function;    /* likewise; NULL until it has run */
    bool is_mixed;                /* it lies in several */
    bool is_recent;
    struct runs recent; /* since the counters last changed */
    uint64_t target;    /* of its latest call */
    struct function *callee;
    uint32_t costs[PLAIN_EVENTS]; /* of a run that is taken */
    pmusim_event_set if_taken;
    enum pmusim_level level;
    uint32_t count;
    struct stretch *next_recent;
    struct stretch *older;
    struct step {
        struct pmusim_site shape;
        struct site *site;
    } steps[];
};

struct collector {
    struct pmusim_follower follower;
    struct pmusim *machine;
    struct collector_options options;
    int32_t column_of[PMUSIM_EVENT_COUNT];
    struct profile profile;
    struct samples samples;
    struct moments moments;

    struct path *caller;  /* of the code that is running */
    struct path *running; /* as of the latest count or transfer */
    uint64_t start_pc;
    struct map sites;
    struct map stretches;
    struct stretch *newest;
    struct stretch *recent;
    struct pmusim_instruction call;
    struct shadow_stack stack; /* a frame's note is its caller */
};

/* Places in the code. */

static struct site *site_at(struct collector *self, uint64_t pc)
{
    void **place = map_place(&self->sites, pc, 0);
    if (*place == NULL) {
        struct site *site = *place = profile_add_site(&self->profile, pc);
        char text[160];
        if (self->options.disassembles &&
            pmusim_disassemble(self->machine, pc, text, sizeof text) != 0) {
            site->text = profile_keep_text(&self->profile, text);
        }
    }
    return *place;
}

/* Code that has no symbol is named after the call in which it first runs. */
static struct function *function_of(struct collector *self, struct site *site, uint64_t entry)
{
    struct pmusim_symbol symbol;
    char name[32];
    if (site->function == NULL && pmusim_symbol_at(self->machine, site->pc, &symbol)) {
        site->function = profile_function(&self->profile, symbol.name, symbol.address);
    } else if (site->function == NULL) {
        snprintf(name, sizeof name, "0x%" PRIx64, entry);
        site->function = profile_function(&self->profile, name, entry);
    }
    return site->function;
}

static struct function *running_function(struct collector *self, struct site *site)
{
    const struct shadow_task *task = &self->stack.current;
    return site->function != NULL
               ? site->function
               : function_of(self, site,
                             task->depth != 0 ? task->frames[task->depth - 1].entry
                                              : self->start_pc);
}

/* Counting. */

static void counts_of(const struct stretch *stretch, uint32_t index, struct runs runs,
                      uint64_t counts[PLAIN_EVENTS])
{
    const struct pmusim_site *shape = &stretch->steps[index].shape;
    pmusim_event_set if_taken = index + 1 == stretch->count ? stretch->if_taken : 0;
    for (int event = 0; event < PLAIN_EVENTS; event++) {
        counts[event] = (shape->events >> event & 1) * runs.all +
                        (if_taken >> event & 1) * (runs.all - runs.untaken);
    }
    counts[PMUSIM_LOADS] = shape->loads * runs.all;
    counts[PMUSIM_STORES] = shape->stores * runs.all;
}

static void add_counts(const struct collector *self, uint64_t *sums, pmusim_event_set events,
                       const uint64_t *counts)
{
    for (; events != 0; events &= events - 1) {
        int event = __builtin_ctzll(events);
        if (self->column_of[event] != NO_COLUMN) {
            sums[self->column_of[event]] += counts[event];
        }
    }
}

#define ALL_PLAIN (PMUSIM_EVENT_BIT(PLAIN_EVENTS) - 1)

static void add_to_paths(struct collector *self, const struct stretch *stretch, struct runs runs)
{
    for (uint32_t i = 0; i < stretch->count; i++) {
        uint64_t counts[PLAIN_EVENTS];
        counts_of(stretch, i, runs, counts);
        add_counts(
            self,
            profile_callee(&self->profile, stretch->path->parent, stretch->steps[i].site->function)
                ->self,
            ALL_PLAIN, counts);
    }
}

static inline void take_runs(struct collector *self, struct stretch *stretch)
{
    struct runs runs = {stretch->shared.runs, stretch->shared.untaken};
    stretch->shared.runs = stretch->shared.untaken = 0;
    stretch->recent.all += runs.all;
    stretch->recent.untaken += runs.untaken;
    if (stretch->is_mixed || self->options.event_count != 0) {
        add_to_paths(self, stretch, runs);
        return;
    }
    uint64_t *sums = stretch->path->self;
    for (int event = 0; event < PLAIN_EVENTS; event++) {
        sums[event] += stretch->costs[event] * runs.all;
    }
    sums[PMUSIM_TAKEN_BRANCHES] -= runs.untaken;
    sums[PMUSIM_RETURNS] -= (stretch->if_taken >> PMUSIM_RETURNS & 1) * runs.untaken;
}

/* Brings the instructions, and the truth of each sampling, up to date. */
static void take_recent_runs(struct collector *self)
{
    for (struct stretch *stretch = self->recent; stretch != NULL; stretch = stretch->next_recent) {
        take_runs(self, stretch);
        for (uint32_t i = 0; i < stretch->count; i++) {
            struct site *site = stretch->steps[i].site;
            uint64_t counts[PLAIN_EVENTS];
            counts_of(stretch, i, stretch->recent, counts);
            add_counts(self, site->self, ALL_PLAIN, counts);
            samples_add_truth(&self->samples, site->function, stretch->level, ALL_PLAIN, counts);
        }
        stretch->recent = (struct runs){0};
        stretch->is_recent = false;
        stretch->shared.path = NULL;
    }
    self->recent = NULL;
}

static struct pmusim_stretch *make(struct pmusim_follower *follower,
                                   const struct pmusim_stretch_shape *shape)
{
    struct collector *self = (struct collector *)follower;
    void **place = map_place(&self->stretches,
                             XXH3_64bits(shape->sites, shape->count * sizeof shape->sites[0]),
                             shape->if_taken * PMUSIM_LEVEL_COUNT + shape->level);
    if (*place != NULL) {
        return *place;
    }
    struct stretch *stretch = *place =
        must(calloc(1, sizeof *stretch + shape->count * sizeof stretch->steps[0]));
    stretch->if_taken = shape->if_taken;
    stretch->level = shape->level;
    stretch->count = shape->count;
    stretch->older = self->newest;
    self->newest = stretch;
    for (uint32_t i = 0; i < shape->count; i++) {
        stretch->steps[i] = (struct step){shape->sites[i], site_at(self, shape->sites[i].pc)};
        uint64_t counts[PLAIN_EVENTS];
        counts_of(stretch, i, (struct runs){1, 0}, counts);
        for (int event = 0; event < PLAIN_EVENTS; event++) {
            stretch->costs[event] += (uint32_t)counts[event];
        }
    }
    return &stretch->shared;
}

__attribute__((noinline)) static void make_recent(struct collector *self, struct stretch *stretch)
{
    for (uint32_t i = 0; stretch->path == NULL && i < stretch->count; i++) {
        struct function *function = running_function(self, stretch->steps[i].site);
        stretch->is_mixed |= i != 0 && function != stretch->function;
        stretch->function = function;
    }
    stretch->is_recent = true;
    stretch->next_recent = self->recent;
    self->recent = stretch;
}

static void enter(struct pmusim_follower *follower, struct pmusim_stretch *shared)
{
    struct collector *self = (struct collector *)follower;
    struct stretch *stretch = (struct stretch *)shared;
    if (stretch->is_recent) {
        take_runs(self, stretch);
    } else {
        make_recent(self, stretch);
    }
    shared->path = self->caller;
    stretch->path = profile_callee(&self->profile, self->caller, stretch->function);
}

static void count(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                  pmusim_event_set events, const uint64_t *counts)
{
    struct collector *self = (struct collector *)follower;
    struct site *site = site_at(self, pc);
    self->running = profile_callee(&self->profile, self->caller, running_function(self, site));
    add_counts(self, site->self, events, counts);
    add_counts(self, self->running->self, events, counts);
    samples_add_truth(&self->samples, site->function, level, events, counts);
}

/* The chain of calls. */

static void follow_stack(struct collector *self)
{
    const struct shadow_task *task = &self->stack.current;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    self->caller =
        task->depth != 0 ? (struct path *)task->frames[task->depth - 1].note : self->profile.root;
    self->follower.path = self->caller;
}

/* The stack may have turned out to be another than was thought, as after a longjmp. */
static struct path *path_below_top(struct collector *self)
{
    const struct shadow_task *task = &self->stack.current;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct path *caller =
        task->depth > 1 ? (struct path *)task->frames[task->depth - 2].note : self->profile.root;
    return caller == self->caller ? self->running
                                  : profile_callee(&self->profile, caller, self->running->function);
}

static void note_call(struct collector *self, struct shadow_frame *frame, struct path *caller,
                      struct function *function)
{
    struct path *callee = profile_callee(&self->profile, caller, function);
    frame->note = (uintptr_t)caller;
    if (callee->calls++ == 0 || frame->return_pc < callee->return_pc) {
        callee->return_pc = frame->return_pc;
    }
}

static void follow_call(struct collector *self, const struct pmusim_transfer *call)
{
    self->call.next_pc = call->target;
    self->call.return_pc = call->return_pc;
    self->call.stack_pointer = call->stack_pointer;
    self->call.stores = call->has_pushed;
    struct shadow_frame *frame = shadow_stack_call(&self->stack, &self->call, call->time);
    struct stretch *stretch = (struct stretch *)call->stretch;
    if (frame == NULL) {
        return;
    }
    bool is_known = stretch != NULL && stretch->callee != NULL && stretch->target == call->target;
    struct function *function =
        is_known ? stretch->callee : function_of(self, site_at(self, call->target), call->target);
    if (stretch != NULL) {
        stretch->target = call->target;
        stretch->callee = function;
    }
    note_call(self, frame, path_below_top(self), function);
}

static void transfer(struct pmusim_follower *follower, const struct pmusim_transfer *transfer)
{
    struct collector *self = (struct collector *)follower;
    if (transfer->flow == PMUSIM_FLOW_JUMP) {
        shadow_stack_jump(&self->stack, transfer->target);
        return;
    }
    if (transfer->stretch != NULL) {
        self->running = ((struct stretch *)transfer->stretch)->path;
    }
    moments_note(&self->moments, transfer->time, self->running);
    if (transfer->flow == PMUSIM_FLOW_CALL) {
        follow_call(self, transfer);
    } else if (transfer->flow == PMUSIM_FLOW_RETURN) {
        shadow_stack_return(&self->stack, transfer->target, transfer->stack_pointer);
    } else {
        shadow_stack_trap_return(&self->stack, transfer->target, transfer->stack_pointer);
    }
    follow_stack(self);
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
        struct site *site = site_at(self, trap->pc);
        running_function(self, site);
        samples_interrupt(&self->samples, site, is_timer);
    }
    moments_note_trap(&self->moments, self->running);
    struct shadow_frame *frame = shadow_stack_trap(&self->stack, trap, pmusim_time(self->machine));
    if (frame != NULL) {
        note_call(self, frame, caller_of_handler(self, trap, trap->from_pmu || is_timer),
                  function_of(self, site_at(self, trap->handler_pc), trap->handler_pc));
    }
    follow_stack(self);
}

static void on_halt(void *context)
{
    struct collector *self = context;
    moments_note_halt(&self->moments, self->running);
}

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    struct collector *self = context;
    struct site *site = NULL;
    if (record->action == PMUSIM_PMU_COUNTER_SET_UP) {
        take_recent_runs(self);
    } else if (record->action == PMUSIM_PMU_SAMPLE_CAPTURED && !record->capture->lost) {
        site = site_at(self, record->capture->to);
        running_function(self, site);
    }
    samples_record(&self->samples, record, site);
    moments_record(&self->moments, record);
}

static uint64_t on_alarm(void *context)
{
    return moments_read_counts(&((struct collector *)context)->moments);
}

/* Its life. */

static pmusim_event_set name_columns(struct collector *self)
{
    const struct collector_options *options = &self->options;
    struct profile *profile = &self->profile;
    pmusim_event_set events = 0;
    for (int event = 0; event < PMUSIM_EVENT_COUNT; event++) {
        self->column_of[event] = NO_COLUMN;
    }
    profile->column_count = options->event_count != 0 ? options->event_count : PLAIN_EVENTS;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        enum pmusim_event event =
            options->event_count != 0 ? options->events[i] : (enum pmusim_event)i;
        profile->columns[i] = pmusim_event_name(event);
        self->column_of[event] = (int32_t)i;
        events |= PMUSIM_EVENT_BIT(event);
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
    pmusim_event_set events = name_columns(self);
    char *title =
        text_format("%s on %s", pmusim_setup(machine)->guest, pmusim_setup(machine)->machine);
    profile_open(&self->profile, title);
    free(title);
    self->caller = self->profile.root;
    self->follower = (struct pmusim_follower){self->caller, make, enter, count, transfer};
    samples_open(&self->samples, machine, &self->profile, options->samples_by_timer);
    moments_open(&self->moments, machine, &self->profile.chart, events);
    shadow_stack_init(&self->stack, pmusim_steps(machine) == 0, moments_leave_handler,
                      &self->moments);

    const struct pmusim_observer observer = {
        .context = self, .trap = on_trap, .pmu = on_pmu, .halt = on_halt, .alarm = on_alarm};
    if (!pmusim_observe(machine, &observer, error)) {
        collector_destroy(self);
        return NULL;
    }
    pmusim_follow(machine, &self->follower);
    pmusim_follow_events(machine, events);
    return self;
}

static void find_line(struct collector *self, struct map *files, uint64_t address,
                      const char **file, uint32_t *line)
{
    const char *path = NULL;
    if (pmusim_source_line(self->machine, address, &path, line)) {
        void **place = map_place(files, (uintptr_t)path, 0);
        *file = *place = *place != NULL ? *place : profile_keep_text(&self->profile, path);
    }
}

struct profile *collector_finish(struct collector *self)
{
    struct profile *profile = &self->profile;
    take_recent_runs(self);
    samples_finish(&self->samples);
    moments_finish(&self->moments, self->running);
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
        struct stretch *stretch = self->newest;
        self->newest = stretch->older;
        free(stretch);
    }
    map_free(&self->sites);
    map_free(&self->stretches);
    shadow_stack_free(&self->stack);
    moments_free(&self->moments);
    profile_free(&self->profile);
    free(self);
}
