/* Turns the runs of blocks into counts. A block only counts its runs for as long as it is entered
 * from the same chain of calls. They are added to that chain when it changes, and to the block's
 * instructions when a counter is set up or the run ends. */
#include "pmusim/debug.h"
#include "tools/analysis/report/collecting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

/* Places in the code. */

struct site *collector_site_at(struct collector *self, uint64_t pc)
{
    void **place = must(map_place(&self->sites, pc, 0));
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
    if (site->function != NULL) {
        return site->function;
    }
    site->origin = pmusim_current_origin(self->machine);
    struct pmusim_symbol symbol;
    char name[32];
    if (pmusim_symbol_at(self->machine, site->pc, &symbol)) {
        site->function = profile_function(&self->profile, symbol.name, symbol.address);
    } else {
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

static void counts_of(const struct block *block, uint32_t index, struct runs runs,
                      uint64_t counts[PLAIN_EVENTS])
{
    const struct pmusim_site *shape = &block->steps[index].shape;
    pmusim_event_set if_taken = index + 1 == block->count ? block->if_taken : 0;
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

static void add_to_paths(struct collector *self, const struct block *block, struct path *caller,
                         struct runs runs)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const struct site *site = block->steps[i].site;
        struct path *path = profile_callee(&self->profile, caller, site->function);
        uint64_t counts[PLAIN_EVENTS];
        counts_of(block, i, runs, counts);
        add_counts(self, path->self, ALL_PLAIN, counts);
        if (self->options.keeps_leaves) {
            add_counts(self, profile_leaf(&self->profile, path, site)->self, ALL_PLAIN, counts);
        }
    }
}

__attribute__((noinline)) static struct visit *find_visit(struct collector *self,
                                                          const struct block *block)
{
    void **place = must(map_place(&self->visits, (uintptr_t)block, (uintptr_t)block->caller));
    if (*place == NULL) {
        struct visit *visit = *place = must(malloc(sizeof *visit));
        *visit = (struct visit){
            .block = block, .caller = block->path->parent, .older = self->newest_visit};
        self->newest_visit = visit;
    }
    return *place;
}

static inline void add_to_visit(struct collector *self, const struct block *block, struct runs runs)
{
    struct visit **recent = &self->recent_visits[recent_index(block, block->caller)];
    struct visit *visit = *recent;
    if (visit == NULL || visit->block != block || visit->caller != block->caller) {
        visit = *recent = find_visit(self, block);
    }
    visit->runs.all += runs.all;
    visit->runs.untaken += runs.untaken;
}

void collector_take_visits(struct collector *self)
{
    for (const struct visit *visit = self->newest_visit; visit != NULL; visit = visit->older) {
        add_to_paths(self, visit->block, visit->caller, visit->runs);
    }
}

static inline void take_runs(struct collector *self, struct block *block)
{
    struct runs runs = {block->shared.runs, block->shared.untaken};
    block->shared.runs = block->shared.untaken = 0;
    block->recent.all += runs.all;
    block->recent.untaken += runs.untaken;
    if (self->options.keeps_leaves) {
        add_to_visit(self, block, runs);
        return;
    }
    if (block->is_mixed || self->options.event_count != 0) {
        add_to_paths(self, block, block->path->parent, runs);
        return;
    }
    uint64_t *sums = block->path->self;
#pragma GCC unroll 16
    for (int event = 0; event < PLAIN_EVENTS; event++) {
        sums[event] += block->costs[event] * runs.all;
    }
    sums[PMUSIM_TAKEN_BRANCHES] -= runs.untaken;
    sums[PMUSIM_RETURNS] -= (block->if_taken >> PMUSIM_RETURNS & 1) * runs.untaken;
}

/* Brings the instructions, and the truth of each sampling, up to date. */
void collector_take_runs(struct collector *self)
{
    for (struct block *block = self->recent; block != NULL; block = block->next_recent) {
        take_runs(self, block);
        for (uint32_t i = 0; i < block->count; i++) {
            struct site *site = block->steps[i].site;
            uint64_t counts[PLAIN_EVENTS];
            counts_of(block, i, block->recent, counts);
            add_counts(self, site->self, ALL_PLAIN, counts);
            samples_add_truth(&self->samples, site->function, block->level, ALL_PLAIN, counts);
        }
        block->recent = (struct runs){0};
        block->is_recent = false;
        block->shared.path = NULL;
    }
    self->recent = NULL;
}

struct pmusim_stretch *collector_make(struct pmusim_follower *follower,
                                      const struct pmusim_stretch_shape *shape)
{
    struct collector *self = (struct collector *)follower;
    void **place = must(map_place(&self->blocks,
                                  XXH3_64bits(shape->sites, shape->count * sizeof shape->sites[0]),
                                  shape->if_taken * PMUSIM_LEVEL_COUNT + shape->level));
    if (*place != NULL) {
        return *place;
    }
    struct block *block = *place =
        must(calloc(1, sizeof *block + shape->count * sizeof block->steps[0]));
    block->if_taken = shape->if_taken;
    block->level = shape->level;
    block->count = shape->count;
    block->older = self->newest;
    self->newest = block;
    for (uint32_t i = 0; i < shape->count; i++) {
        block->steps[i] =
            (struct step){shape->sites[i], collector_site_at(self, shape->sites[i].pc)};
        uint64_t counts[PLAIN_EVENTS];
        counts_of(block, i, (struct runs){1, 0}, counts);
        for (int event = 0; event < PLAIN_EVENTS; event++) {
            block->costs[event] += (uint32_t)counts[event];
        }
    }
    return &block->shared;
}

__attribute__((noinline)) static void make_recent(struct collector *self, struct block *block)
{
    for (uint32_t i = 0; block->path == NULL && i < block->count; i++) {
        struct function *function = collector_running_function(self, block->steps[i].site);
        block->is_mixed |= i != 0 && function != block->function;
        block->function = function;
    }
    block->is_recent = true;
    block->next_recent = self->recent;
    self->recent = block;
}

/* To reach a function's first instruction from another function is to call it. */
static void reach(struct collector *self, const struct site *site)
{
    const struct shadow_task *task = &self->stack.current;
    if (site->pc == site->function->address && site->function != self->previous &&
        self->previous != NULL && task->depth != 0) {
        path_count_call(profile_callee(&self->profile, self->caller, site->function),
                        task->frames[task->depth - 1].return_pc);
    }
    self->previous = site->function;
}

/* A block that lies in several functions is entered on each run. */
__attribute__((noinline)) static void reach_block(struct collector *self, struct block *block)
{
    for (uint32_t i = 0; i < (block->is_mixed ? block->count : 1); i++) {
        reach(self, block->steps[i].site);
    }
    self->follower.path = self->expected = block->path;
    block->shared.path = block->is_mixed ? NULL : block->path;
}

/* Other counts, such as a repeated instruction's loads, may come before their block's run. */
static bool shows_progress(pmusim_event_set events, const uint64_t *counts)
{
    events &= PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS) |
              PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS);
    while (events != 0 && (int64_t)counts[__builtin_ctzll(events)] <= 0) {
        events &= events - 1;
    }
    return events != 0;
}

void collector_enter(struct pmusim_follower *follower, struct pmusim_stretch *shared)
{
    struct collector *self = (struct collector *)follower;
    struct block *block = (struct block *)shared;
    if (!block->is_recent) {
        make_recent(self, block);
    } else if (block->caller != self->caller) {
        take_runs(self, block);
    }
    shared->path = block->caller = self->caller;
    if (self->previous == block->function && self->expected != NULL && !block->is_mixed) {
        shared->path = block->path = self->expected;
        return;
    }
    block->path = profile_callee(&self->profile, self->caller, block->function);
    if (self->options.counts_tail_calls) {
        reach_block(self, block);
    }
}

void collector_count(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                     pmusim_event_set events, const uint64_t *counts)
{
    struct collector *self = (struct collector *)follower;
    struct site *site = collector_site_at(self, pc);
    self->running =
        profile_callee(&self->profile, self->caller, collector_running_function(self, site));
    if (self->options.counts_tail_calls && shows_progress(events, counts)) {
        reach(self, site);
        follower->path = self->expected = self->running;
    }
    add_counts(self, site->self, events, counts);
    add_counts(self, self->running->self, events, counts);
    if (self->options.keeps_leaves) {
        add_counts(self, profile_leaf(&self->profile, self->running, site)->self, events, counts);
    }
    samples_add_truth(&self->samples, site->function, level, events, counts);
}

void collector_count_subevent(struct pmusim_follower *follower, uint64_t pc,
                              enum pmusim_level level, enum pmusim_event event, uint64_t count)
{
    struct collector *self = (struct collector *)follower;
    struct site *site = collector_site_at(self, pc);
    if (self->column_of[event] != NO_COLUMN) { /* collector_count has just had its parent */
        site->self[self->column_of[event]] += count;
        self->running->self[self->column_of[event]] += count;
        if (self->options.keeps_leaves) {
            profile_leaf(&self->profile, self->running, site)->self[self->column_of[event]] +=
                count;
        }
    }
    samples_add_subevent_truth(&self->samples, site->function, level, event, count);
}
