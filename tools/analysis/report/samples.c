#include "tools/analysis/report/samples.h"

#include "pmusim/follower.h"

#include <stdlib.h>
#include <string.h>

static void describe(struct selection selection, char *name, size_t size)
{
    const pmusim_level_set user = PMUSIM_LEVEL_BIT(PMUSIM_USER);
    FILE *out = must(fmemopen(name, size - 1, "w"));
    for (pmusim_event_set rest = selection.events; rest != 0; rest &= rest - 1) {
        fprintf(out, "%s%s", rest == selection.events ? "" : " + ",
                pmusim_event_name((enum pmusim_event)__builtin_ctzll(rest)));
    }
    PMUSIM_FOR_SUBEVENTS (event, &selection.subevents) {
        fprintf(out, "%s%s", ftell(out) == 0 ? "" : " + ", pmusim_event_name(event));
    }
    for (pmusim_event_set rest = selection.excluded; rest != 0; rest &= rest - 1) {
        fprintf(out, " - %s", pmusim_event_name((enum pmusim_event)__builtin_ctzll(rest)));
    }
    PMUSIM_FOR_SUBEVENTS (event, &selection.excluded_subevents) {
        fprintf(out, " - %s", pmusim_event_name(event));
    }
    fputs(selection.levels == user     ? " in user mode"
          : !(selection.levels & user) ? " in the kernel"
                                       : "",
          out);
    fclose(out);
}

/* Returns the index for a new sampling. If all are taken, it reuses one whose counter has stopped
 * without ever asking for a sample. Returns MAX_SAMPLINGS if there is none. */
static uint32_t make_room(struct samples *samples)
{
    struct profile *profile = samples->profile;
    if (profile->sampling_count < MAX_SAMPLINGS) {
        return profile->sampling_count++;
    }
    uint32_t taken = samples->overflowed;
    for (uint32_t cpu = 0; cpu < pmusim_cpu_count(samples->machine); cpu++) {
        taken |= samples->cpus[cpu].running;
    }
    uint32_t place = 0;
    while (place < MAX_SAMPLINGS && (taken >> place & 1)) {
        place++;
    }
    for (size_t i = 0; place < MAX_SAMPLINGS && i < profile->function_count; i++) {
        profile->functions[i]->truth[place] = 0;
    }
    return place;
}

/* Returns the bit of the selection's sampling, or 0 if there are too many samplings. */
static uint32_t sampling_for(struct samples *samples, struct selection selection)
{
    struct profile *profile = samples->profile;
    for (uint32_t i = 0; i < profile->sampling_count; i++) {
        const struct selection *known = &samples->selections[i];
        if (known->events == selection.events && known->excluded == selection.excluded &&
            known->levels == selection.levels &&
            memcmp(&known->subevents, &selection.subevents, sizeof selection.subevents) == 0 &&
            memcmp(&known->excluded_subevents, &selection.excluded_subevents,
                   sizeof selection.subevents) == 0) {
            return 1U << i;
        }
    }
    uint32_t place = make_room(samples);
    if (place == MAX_SAMPLINGS) {
        return 0;
    }
    describe(selection, profile->samplings[place].name, sizeof profile->samplings[place].name);
    samples->selections[place] = selection;
    return 1U << place;
}

void samples_open(struct samples *samples, struct pmusim *machine, struct profile *profile,
                  bool by_timer)
{
    *samples = (struct samples){.machine = machine, .profile = profile};
    samples->cpus = must(calloc(pmusim_cpu_count(machine), sizeof samples->cpus[0]));
    for (uint32_t cpu = 0; by_timer && cpu < pmusim_cpu_count(machine); cpu++) {
        samples_start_timer(samples, cpu);
        samples->cpus[cpu].running = samples->timer;
    }
}

void samples_free(struct samples *samples)
{
    free(samples->cpus);
}

void samples_start_timer(struct samples *samples, uint32_t cpu)
{
    samples->timer =
        sampling_for(samples, (struct selection){.events = PMUSIM_EVENT_BIT(PMUSIM_CYCLES),
                                                 .levels = PMUSIM_ALL_LEVELS});
    samples->overflowed |= samples->timer;
    samples->cpus[cpu].timer_count++;
}

void samples_stop_timer(struct samples *samples, uint32_t cpu)
{
    samples->cpus[cpu].timer_count -= samples->cpus[cpu].timer_count != 0;
}

uint32_t samples_wanted(const struct samples *samples, uint32_t cpu)
{
    const struct sample_source *sources = samples->cpus[cpu].sources;
    uint32_t wanted = samples->cpus[cpu].timer_count != 0 ? samples->timer : 0;
    for (size_t i = 0; i < PMUSIM_MAX_COUNTERS; i++) {
        wanted |= sources[i].is_running ? sources[i].sampling : 0;
    }
    return wanted;
}

static uint64_t sum_of(pmusim_event_set events, const uint64_t *counts)
{
    uint64_t sum = 0;
    for (; events != 0; events &= events - 1) {
        sum += counts[__builtin_ctzll(events)];
    }
    return sum;
}

void samples_add_truth(const struct samples *samples, uint32_t cpu, struct function *function,
                       enum pmusim_level level, pmusim_event_set events, const uint64_t *counts)
{
    for (uint32_t rest = samples->cpus[cpu].running; rest != 0; rest &= rest - 1) {
        const struct selection *selection = &samples->selections[__builtin_ctz(rest)];
        if (selection->levels & PMUSIM_LEVEL_BIT(level)) {
            function->truth[__builtin_ctz(rest)] += sum_of(selection->events & events, counts) -
                                                    sum_of(selection->excluded & events, counts);
        }
    }
}

void samples_add_subevent_truth(const struct samples *samples, uint32_t cpu,
                                struct function *function, enum pmusim_level level,
                                enum pmusim_event event, uint64_t count)
{
    for (uint32_t rest = samples->cpus[cpu].running; rest != 0; rest &= rest - 1) {
        const struct selection *selection = &samples->selections[__builtin_ctz(rest)];
        if (selection->levels & PMUSIM_LEVEL_BIT(level)) {
            function->truth[__builtin_ctz(rest)] +=
                count * pmusim_subevents_has(&selection->subevents, event) -
                count * pmusim_subevents_has(&selection->excluded_subevents, event);
        }
    }
}

/* A counter with an inverted threshold, such as Linux's for precise cycles, stands for cycles. */
static struct selection selection_of(const struct pmusim_counter_settings *settings)
{
    return settings->invert
               ? (struct selection){.events = PMUSIM_EVENT_BIT(PMUSIM_CYCLES),
                                    .levels = settings->levels}
               : (struct selection){settings->events, settings->excluded, settings->levels,
                                    settings->subevents, settings->excluded_subevents};
}

static void set_up(struct samples *samples, struct sample_source *source,
                   const struct pmusim_counter_settings *settings)
{
    source->is_running = pmusim_has_events(settings);
    if (pmusim_has_events(settings)) {
        source->sampling = sampling_for(samples, selection_of(settings));
    }
}

static void add_samples(struct samples *samples, uint32_t sampling, struct site *site,
                        uint64_t lost)
{
    if (sampling != 0) {
        samples->profile->samplings[__builtin_ctz(sampling)].lost += lost;
    }
    if (sampling != 0 && site != NULL) {
        site->samples[__builtin_ctz(sampling)]++;
        site->function->samples[__builtin_ctz(sampling)]++;
    }
}

void samples_record(struct samples *samples, const struct pmusim_pmu_record *record,
                    struct site *site)
{
    const struct pmusim_counter_settings *settings = record->settings;
    struct sample_source *source = &samples->cpus[record->origin.cpu].sources[record->counter];
    uint32_t sampling = source->sampling;
    if (record->action == PMUSIM_PMU_COUNTER_SET_UP) {
        set_up(samples, source, settings);
    } else if (record->action == PMUSIM_PMU_OVERFLOW) {
        source->unserved += settings->interrupts;
        samples->overflowed |= settings->interrupts ? sampling : 0;
    } else if (record->action == PMUSIM_PMU_SAMPLE_ARMED) {
        source->unserved = 0;
        samples->overflowed |= sampling;
    } else if (record->action == PMUSIM_PMU_SAMPLE_CAPTURED) {
        add_samples(samples, sampling, site, record->capture->lost);
    }
    if (settings != NULL && (settings->interrupts || record->action == PMUSIM_PMU_SAMPLE_ARMED)) {
        pmusim_follow_events(samples->machine, settings->events | settings->excluded);
        pmusim_follow_subevents(samples->machine, &settings->subevents);
        pmusim_follow_subevents(samples->machine, &settings->excluded_subevents);
    }
}

void samples_interrupt(struct samples *samples, uint32_t cpu, struct site *site, bool is_timer)
{
    struct sample_source *sources = samples->cpus[cpu].sources;
    add_samples(samples, is_timer ? samples->timer : 0, site, 0);
    for (uint32_t i = 0; !is_timer && i < PMUSIM_MAX_COUNTERS; i++) {
        if (sources[i].unserved != 0) {
            add_samples(samples, sources[i].sampling, site, sources[i].unserved - 1);
            sources[i].unserved = 0;
        }
    }
}

void samples_finish(struct samples *samples)
{
    for (uint32_t cpu = 0; cpu < pmusim_cpu_count(samples->machine); cpu++) {
        const struct sample_source *sources = samples->cpus[cpu].sources;
        for (size_t i = 0; i < PMUSIM_MAX_COUNTERS; i++) {
            add_samples(samples, sources[i].sampling, NULL, sources[i].unserved);
        }
    }
}
