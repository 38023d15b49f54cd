#include "cpu/timing/timing.h"

#include <stdlib.h>
#include <string.h>

static void shape_tlb(struct cache *tlb, const struct tlb_config *config)
{
    cache_shape(tlb, &(struct cache_config){.bytes = config->entries * TIMING_PAGE_BYTES,
                                            .ways = config->ways,
                                            .line_bytes = TIMING_PAGE_BYTES});
}

bool timing_open(struct timing *timing, const struct timing_config *config, bool detailed)
{
    *timing = (struct timing){.config = *config, .detailed = detailed};
    cache_shape(&timing->instruction_cache, &config->instruction_cache);
    cache_shape(&timing->data_cache, &config->data_cache);
    cache_shape(&timing->second_level, &config->second_level);
    cache_shape(&timing->third_level, &config->third_level);
    shape_tlb(&timing->second_level_tlb, &config->second_level_tlb);
    shape_tlb(&timing->instruction_tlb, &config->instruction_tlb);
    shape_tlb(&timing->data_tlb, &config->data_tlb);

    struct cache *const caches[] = {&timing->instruction_cache, &timing->data_cache,
                                    &timing->second_level,      &timing->instruction_tlb,
                                    &timing->data_tlb,          &timing->third_level,
                                    &timing->second_level_tlb,  NULL};
    timing->state_size =
        sizeof *timing->state + config->predictor.entries * sizeof *timing->branches;
    for (size_t i = 0; caches[i] != NULL; i++) {
        timing->state_size += caches[i]->slot_count * sizeof *caches[i]->slots;
    }
    timing->state = calloc(1, timing->state_size);
    if (timing->state == NULL) {
        return false;
    }
    timing->branches = (struct predictor_entry *)(timing->state + 1);
    uint64_t *slots = (uint64_t *)(timing->branches + config->predictor.entries);
    for (size_t i = 0; caches[i] != NULL; i++) {
        caches[i]->slots = slots;
        slots += caches[i]->slot_count;
    }
    timing_want(timing, detailed ? PMUSIM_MODELLED_EVENTS : 0, 0);
    return true;
}

void timing_close(struct timing *timing)
{
    free(timing->state);
}

void timing_join(struct timing *timing, struct timing *first)
{
    if (timing->third_level.ways != 0) {
        timing->third_level.slots = first->third_level.slots;
    } else {
        timing->second_level.slots = first->second_level.slots;
    }
    timing->peer = first->peer != NULL ? first->peer : first;
    first->peer = timing;
}

static void start_models(struct timing *timing, pmusim_event_set selected,
                         pmusim_event_set followed)
{
    struct timing_state *state = timing->state;
    pmusim_event_set fresh = selected & ~state->selected;
    if (fresh & PMUSIM_PREDICTOR_EVENTS) {
        state->selected |= PMUSIM_PREDICTOR_EVENTS;
        state->return_top = 0;
        memset(state->returns, 0, sizeof state->returns);
        memset(timing->branches, 0, timing->config.predictor.entries * sizeof *timing->branches);
    }
    if (fresh & PMUSIM_MEMORY_EVENTS) {
        state->selected |= PMUSIM_MEMORY_EVENTS;
        memset(state->streams, 0, sizeof state->streams);
        timing_empty_caches(timing, TIMING_ALL_CACHES);
        timing_empty_tlbs(timing);
        timing->queue_length = 0;
    }
    state->predicts |= ((selected | followed) & PMUSIM_PREDICTOR_EVENTS) != 0;
    state->models_memory |= ((selected | followed) & PMUSIM_MEMORY_EVENTS) != 0;
}

void timing_start(struct timing *timing, pmusim_event_set selected, pmusim_event_set followed)
{
    bool was_running = timing->state->models_memory;
    pmusim_event_set fresh = selected & ~timing->state->selected;
    start_models(timing, selected, followed);
    if (was_running == timing->state->models_memory && (fresh & PMUSIM_MEMORY_EVENTS) == 0) {
        return;
    }
    for (struct timing *peer = timing->peer; peer != NULL && peer != timing; peer = peer->peer) {
        start_models(peer, selected & PMUSIM_MEMORY_EVENTS, followed & PMUSIM_MEMORY_EVENTS);
    }
}

void timing_count_found(struct timing *timing, struct counting *counting, enum pmusim_level level)
{
    uint64_t most = 0;
    for (pmusim_event_set rest = timing->found; rest != 0; rest &= rest - 1) {
        int event = __builtin_ctzll(rest);
        counting->totals->count[event][level] += timing->counts[event];
        most |= timing->counts[event];
    }
    PMUSIM_FOR_SUBEVENTS (event, &timing->found_subevents) {
        counting->totals->count[event][level] += timing->counts[event];
        timing->counts[event] = 0;
    }
    timing->found_subevents = (struct pmusim_subevents){{0}};
    counting_use(counting, most);
    if (timing->penalty != 0) {
        counting_add(counting, level, counting->cycle_events, timing->penalty);
    }
    timing->found = 0;
    timing->penalty = 0;
}

void timing_save(const struct timing *timing, void *state)
{
    memcpy(state, timing->state, timing->state_size);
}

void timing_restore(struct timing *timing, const void *state)
{
    memcpy(timing->state, state, timing->state_size);
    timing_want(timing, timing->detailed ? PMUSIM_MODELLED_EVENTS : 0, 0);
}
