/* Turns the runs of blocks, and the counts of stepped instructions, into a profile.
 *
 * To run a function's first instruction is to call it, unless its own branch has led there. That
 * counts tail calls and calls through pointers, which the machine does not report. */
#include "tools/analysis/report/collecting.h"

#include <stdlib.h>
#include <xxhash.h>

#define ALL_PLAIN (PMUSIM_EVENT_BIT(PLAIN_EVENTS) - 1)

static void counts_of(const struct block *block, uint32_t index, struct runs runs,
                      uint64_t counts[PLAIN_EVENTS])
{
    const struct step *step = &block->steps[index];
    for (int event = 0; event < PLAIN_EVENTS; event++) {
        counts[event] = -(uint64_t)(step->events >> event & 1) & runs.all;
    }
    counts[PMUSIM_LOADS] = step->loads * runs.all;
    counts[PMUSIM_STORES] = step->stores * runs.all;
    for (pmusim_event_set rest = index + 1 == block->count ? block->if_taken : 0; rest != 0;
         rest &= rest - 1) {
        counts[__builtin_ctzll(rest)] += runs.all - runs.untaken;
    }
}

static inline void add_counts(const struct collector *self, uint64_t *sums, pmusim_event_set events,
                              const uint64_t *counts)
{
    if (events == ALL_PLAIN && self->options.event_count == 0) { /* the usual columns */
#pragma GCC unroll 16
        for (int event = 0; event < PLAIN_EVENTS; event++) {
            sums[event] += counts[event];
        }
        return;
    }
    for (; events != 0; events &= events - 1) {
        int event = __builtin_ctzll(events);
        if (self->column_of[event] != NO_COLUMN) {
            sums[self->column_of[event]] += counts[event];
        }
    }
}

static bool is_entry(const struct site *site)
{
    return site->pc == site->function->address;
}

/* The leaf for one instruction, which is in the same context as `leaf` and under the same caller.
 */
static struct leaf *leaf_beside(struct collector *self, const struct leaf *leaf,
                                const struct site *site)
{
    struct path *path = site->function == leaf->path->function
                            ? leaf->path
                            : profile_callee(&self->profile, leaf->path->parent, site->function);
    return profile_leaf(&self->profile, path, leaf->context, leaf->level,
                        self->options.keeps_instructions ? site : NULL);
}

static void add_by_instruction(struct collector *self, const struct block *block,
                               const struct leaf *leaf, struct runs runs)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const struct site *site = block->steps[i].site;
        struct leaf *own = leaf_beside(self, leaf, site);
        uint64_t counts[PLAIN_EVENTS];
        counts_of(block, i, runs, counts);
        add_counts(self, own->self, ALL_PLAIN, counts);
        if (block->is_mixed) {
            own->calls += is_entry(site) ? runs.all : 0;
            samples_add_truth(&self->samples, leaf->context->cpu, site->function, leaf->level,
                              ALL_PLAIN, counts);
        }
    }
}

static void add_whole(struct collector *self, const struct block *block, struct leaf *leaf,
                      struct runs runs, uint64_t counts[PLAIN_EVENTS])
{
    for (int event = 0; event < PLAIN_EVENTS; event++) {
        counts[event] = block->costs[event] * runs.all;
    }
    for (pmusim_event_set rest = block->if_taken; rest != 0; rest &= rest - 1) {
        counts[__builtin_ctzll(rest)] -= runs.untaken;
    }
    add_counts(self, leaf->self, ALL_PLAIN, counts);
}

static void add_runs(struct collector *self, struct block *block, struct leaf *leaf,
                     struct runs runs)
{
    block->runs.all += runs.all;
    block->runs.untaken += runs.untaken;
    leaf->calls -= block->loops ? runs.all - runs.untaken : 0;
    if (block->is_mixed) {
        add_by_instruction(self, block, leaf, runs);
        return;
    }
    uint64_t counts[PLAIN_EVENTS];
    add_whole(self, block, leaf, runs, counts);
    leaf->calls += block->has_entry ? runs.all : 0;
    samples_add_truth(&self->samples, leaf->context->cpu, block->function, leaf->level, ALL_PLAIN,
                      counts);
    if (self->options.keeps_instructions) {
        visits_add(&self->visits[leaf->level != PMUSIM_USER], (struct visit){block, leaf, runs},
                   self->options.depth == 1);
    }
}

void blocks_add_runs(void *collector, const struct tallied *tallied, size_t count)
{
    struct collector *self = collector;
    struct block *blocks[TALLY_BATCH];
    for (size_t i = 0; i < count; i++) {
        blocks[i] = self->blocks[tallied[i].edge / 2 - 1];
        __builtin_prefetch(&blocks[i]->is_mixed);
        __builtin_prefetch(&blocks[i]->if_taken);
        if (tallied[i].leaf != NULL) {
            __builtin_prefetch(tallied[i].leaf);
            __builtin_prefetch(&tallied[i].leaf->self[self->profile.column_count / 2]);
            __builtin_prefetch(&tallied[i].leaf->self[self->profile.column_count - 1]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t runs = tallied[i].runs;
        if (tallied[i].leaf != NULL) {
            add_runs(self, blocks[i], tallied[i].leaf,
                     (struct runs){runs, tallied[i].edge % 2 * runs});
        }
    }
}

static void move_to_instructions(struct collector *self, const struct visits *visits)
{
    uint64_t counts[PLAIN_EVENTS];
    for (size_t i = 0; i < visits->count; i++) {
        const struct visit *visit = &visits->all[i];
        add_whole(self, visit->block, visit->leaf,
                  (struct runs){-visit->runs.all, -visit->runs.untaken}, counts);
        add_by_instruction(self, visit->block, visit->leaf, visit->runs);
    }
}

void blocks_finish(struct collector *self)
{
    uint64_t counts[PLAIN_EVENTS];
    tallies_empty(&self->tallies);
    for (size_t i = 0; i < self->block_count; i++) {
        const struct block *block = self->blocks[i];
        for (uint32_t j = 0; block->runs.all != 0 && j < block->count; j++) {
            counts_of(block, j, block->runs, counts);
            add_counts(self, block->steps[j].site->self, ALL_PLAIN, counts);
        }
    }
    move_to_instructions(self, &self->visits[0]);
    move_to_instructions(self, &self->visits[1]);
}

/* The follower. */

static struct pmusim_stretch *make(struct pmusim_follower *follower,
                                   const struct pmusim_stretch_shape *shape)
{
    struct collector *self = (struct collector *)follower;
    struct place place = collector_place_of(self, shape->sites->pc);
    uint64_t hash = XXH3_64bits_withSeed(shape->sites, shape->count * sizeof shape->sites[0],
                                         shape->if_taken * PMUSIM_LEVEL_COUNT + shape->level);
    void **known =
        must(map_place(&self->blocks_by_shape, hash, (uintptr_t)place.code + place.bias));
    if (*known != NULL) {
        return *known;
    }
    struct block *block = *known =
        arena_allocate(&self->profile.arena, sizeof *block + shape->count * sizeof block->steps[0]);
    self->blocks = grown(self->blocks, self->block_count, sizeof(struct block *));
    self->blocks[self->block_count++] = block;
    block->shared.edge = 2 * (uint32_t)self->block_count;
    block->if_taken = shape->if_taken;
    block->level = shape->level;
    block->count = shape->count;
    block->bias = place.bias;
    for (uint32_t i = 0; i < shape->count; i++) {
        const struct pmusim_site *site = &shape->sites[i];
        block->steps[i] =
            (struct step){codes_site(&self->codes, place, site->pc), (uint32_t)site->events,
                          (uint16_t)site->loads, (uint16_t)site->stores};
        uint64_t counts[PLAIN_EVENTS];
        counts_of(block, i, (struct runs){1, 0}, counts);
        for (int event = 0; event < PLAIN_EVENTS; event++) {
            block->costs[event] += (uint16_t)counts[event];
        }
    }
    return &block->shared;
}

static void find_functions(struct collector *self, struct block *block)
{
    uint64_t entry = stacks_entry(self) - block->bias;
    uint32_t i = 0;
    do {
        struct site *site = block->steps[i].site;
        codes_find_function(&self->codes, site, entry, i != 0 ? block->steps[i - 1].site : NULL);
        block->is_mixed |= i != 0 && site->function != block->function;
        block->has_entry |= is_entry(site);
        block->function = site->function;
    } while (++i < block->count);
}

static void miss(struct pmusim_follower *follower, const struct pmusim_transfer *run)
{
    struct collector *self = (struct collector *)follower;
    struct block *block = (struct block *)run->stretch;
    stacks_make_room(self);
    if (block->function == NULL) {
        find_functions(self, block);
    }
    for (uint32_t i = 0; block->is_mixed && i < block->count; i++) {
        stacks_path(self, block->steps[i].site->function);
    }
    self->running = stacks_path(self, block->function);
    struct leaf *leaf = self->context != NULL ? profile_leaf(&self->profile, self->running,
                                                             self->context, block->level, NULL)
                                              : NULL;
    struct pmusim_tally *tally =
        tallies_claim(&self->tallies, follower->row, block->shared.edge + run->is_untaken, leaf);
    tally->runs++;
    if (run->flow != PMUSIM_FLOW_NONE) {
        stacks_transfer(self, run, tally);
    } else if (!run->is_untaken) {
        block->loops =
            block->if_taken != 0 && run->target - block->bias == block->function->address;
    }
}

static void count(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                  pmusim_event_set events, const uint64_t *counts)
{
    struct collector *self = (struct collector *)follower;
    if (self->context == NULL) {
        return;
    }
    struct site *site = collector_running_site(self, pc);
    self->running = stacks_path(self, site->function);
    self->running_bias = pc - site->pc;
    self->stepped = profile_leaf(&self->profile, self->running, self->context, level,
                                 self->options.keeps_instructions ? site : NULL);
    if (is_entry(site) && (events & PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS))) {
        self->stepped->calls += counts[PMUSIM_INSTRUCTIONS];
    }
    add_counts(self, site->self, events, counts);
    add_counts(self, self->stepped->self, events, counts);
    samples_add_truth(&self->samples, self->context->cpu, site->function, level, events, counts);
}

/* `count` has just had the subevent's parent. */
static void count_subevent(struct pmusim_follower *follower, uint64_t pc, enum pmusim_level level,
                           enum pmusim_event event, uint64_t amount)
{
    struct collector *self = (struct collector *)follower;
    if (self->context == NULL) {
        return;
    }
    struct site *site = collector_running_site(self, pc);
    if (self->column_of[event] != NO_COLUMN) {
        site->self[self->column_of[event]] += amount;
        self->stepped->self[self->column_of[event]] += amount;
    }
    samples_add_subevent_truth(&self->samples, self->context->cpu, site->function, level, event,
                               amount);
}

/* `count` has just had the instruction. */
static void transfer(struct pmusim_follower *follower, const struct pmusim_transfer *step)
{
    struct collector *self = (struct collector *)follower;
    const struct function *function = self->running->function;
    if (step->flow != PMUSIM_FLOW_NONE) {
        stacks_make_room(self);
        stacks_transfer(self, step, &(struct pmusim_tally){0});
    } else if (function != NULL && step->target - self->running_bias == function->address) {
        self->stepped->calls--;
    }
}

void blocks_follow(struct pmusim_follower *follower)
{
    follower->make = make;
    follower->miss = miss;
    follower->count = count;
    follower->count_subevent = count_subevent;
    follower->transfer = transfer;
}
