/* A stretch's runs pile up for as long as it is entered from the same chain of calls. Only when
 * that changes are they added to a path, and only at the end to its instructions. */
#include "pmusim/debug.h"
#include "tools/analysis/report/collecting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

/* Places in the code. */

struct site *collector_site_at(struct collector *self, uint64_t pc)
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
struct function *collector_function_of(struct collector *self, struct site *site, uint64_t entry)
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

struct function *collector_running_function(struct collector *self, struct site *site)
{
    const struct shadow_task *task = &self->stack.current;
    return site->function != NULL
               ? site->function
               : collector_function_of(self, site,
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
void collector_take_runs(struct collector *self)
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

struct pmusim_stretch *collector_make(struct pmusim_follower *follower,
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
        stretch->steps[i] =
            (struct step){shape->sites[i], collector_site_at(self, shape->sites[i].pc)};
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
        struct function *function = collector_running_function(self, stretch->steps[i].site);
        stretch->is_mixed |= i != 0 && function != stretch->function;
        stretch->function = function;
    }
    stretch->is_recent = true;
    stretch->next_recent = self->recent;
    self->recent = stretch;
}

void collector_enter(struct pmusim_follower *follower, struct pmusim_stretch *shared)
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

void collector_count(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                     pmusim_event_set events, const uint64_t *counts)
{
    struct collector *self = (struct collector *)follower;
    struct site *site = collector_site_at(self, pc);
    self->running =
        profile_callee(&self->profile, self->caller, collector_running_function(self, site));
    add_counts(self, site->self, events, counts);
    add_counts(self, self->running->self, events, counts);
    samples_add_truth(&self->samples, site->function, level, events, counts);
}
