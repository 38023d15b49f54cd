#include "tools/analysis/report/moments.h"

#include "pmusim/debug.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_CHANGES = 1 << 14, MOST_READINGS = 512, FIRST_READING_GAP = 64, MOST_COUNTERS = 32 };

/* What ran from the change before until this one. */
struct change {
    uint64_t time;
    const struct path *path; /* NULL while halted */
};

struct reading {
    uint64_t time;
    uint64_t totals[PMUSIM_EVENT_END];
    uint64_t counters[MOST_COUNTERS];
};

void moments_open(struct moments *moments, struct pmusim *machine, struct chart *chart,
                  pmusim_event_set events, const struct pmusim_subevents *subevents)
{
    chart->clock_hz = (double)pmusim_clock_hz(machine);
    chart->start = pmusim_time(machine);
    *moments = (struct moments){
        .grain = 1,
        .changes = must(calloc(MOST_CHANGES, sizeof(struct change))),
        .readings = must(calloc(MOST_READINGS + 1, sizeof(struct reading))),
        .reading_gap = FIRST_READING_GAP,
        .machine = machine,
        .chart = chart,
        .functions = chart_add_track(chart, TRACK_SLICES, text_format("functions")),
    };
    for (events &= ~PMUSIM_EVENT_BIT(PMUSIM_CYCLES); events != 0; events &= events - 1) {
        moments->events[moments->event_count++] = (enum pmusim_event)__builtin_ctzll(events);
    }
    PMUSIM_FOR_SUBEVENTS (event, subevents) {
        moments->events[moments->event_count++] = event;
    }
    moments->interrupts = chart_add_track(chart, TRACK_SLICES, text_format("interrupts"));
    moments->overflows = chart_add_track(chart, TRACK_MARKS, text_format("overflows"));
}

void moments_free(struct moments *moments)
{
    free(moments->changes);
    free(moments->readings);
    map_free(&moments->names);
    strings_free(&moments->owned);
}

/* Keeps the first change in each grain, which tells what was running as that began. */
void moments_keep(struct moments *moments, const struct path *path)
{
    while (moments->change_count == MOST_CHANGES) {
        moments->grain *= 2;
        moments->change_count = 1;
        for (size_t i = 1; i < MOST_CHANGES; i++) {
            if (moments->changes[i].time / moments->grain !=
                moments->changes[moments->change_count - 1].time / moments->grain) {
                moments->changes[moments->change_count++] = moments->changes[i];
            }
        }
    }
    moments->changes[moments->change_count++] = (struct change){moments->now, path};
    moments->next_grain = (moments->now / moments->grain + 1) * moments->grain;
}

void moments_note_trap(struct moments *moments, const struct path *path)
{
    moments_note(moments, pmusim_time(moments->machine), moments->is_halted ? NULL : path);
    moments->is_halted = false;
}

void moments_note_halt(struct moments *moments, const struct path *path)
{
    moments_note_trap(moments, path);
    moments->is_halted = true;
}

static const char *numbered(struct moments *moments, const char *noun, uint32_t number)
{
    void **place = must(map_place(&moments->names, (uintptr_t)noun, number));
    if (*place == NULL) {
        strings_add(&moments->owned, *place = text_format("%s %" PRIu32, noun, number));
    }
    return *place;
}

void moments_leave_handler(void *context, const struct shadow_frame *frame)
{
    struct moments *moments = context;
    if (frame->kind == SHADOW_INTERRUPT) {
        track_offer(
            moments->interrupts,
            (struct entry){
                frame->retired, moments->now,
                numbered(moments, frame->from_pmu ? "PMU interrupt" : "interrupt", frame->vector),
                0});
    }
}

void moments_record(struct moments *moments, const struct pmusim_pmu_record *record)
{
    if (record->action == PMUSIM_PMU_OVERFLOW) {
        uint64_t now = pmusim_time(moments->machine);
        track_offer(
            moments->overflows,
            (struct entry){now, now, numbered(moments, "overflow of counter", record->counter), 0});
    } else if (record->action == PMUSIM_PMU_COUNTER_SET_UP && pmusim_has_events(record->settings) &&
               record->counter < MOST_COUNTERS) {
        moments->counters |= 1U << record->counter;
    }
}

static void add_reading(struct moments *moments)
{
    struct reading *reading = &moments->readings[moments->reading_count++];
    struct pmusim_stats stats;
    pmusim_stats(moments->machine, &stats);
    reading->time = pmusim_time(moments->machine);
    for (uint32_t i = 0; i < moments->event_count; i++) {
        enum pmusim_event event = moments->events[i];
        reading->totals[event] = pmusim_event_total(&stats.totals, event, PMUSIM_ALL_LEVELS);
    }
    for (size_t i = 0; i < MOST_COUNTERS; i++) {
        struct pmusim_counter counter = {0};
        reading->counters[i] =
            (moments->counters >> i & 1) && pmusim_read_counter(moments->machine, i, &counter)
                ? counter.value
                : 0;
    }
}

uint64_t moments_read_counts(struct moments *moments)
{
    if (moments->reading_count == MOST_READINGS) {
        moments->reading_count /= 2;
        moments->reading_gap *= 2;
        for (size_t i = 0; i < moments->reading_count; i++) {
            moments->readings[i] = moments->readings[2 * i];
        }
    }
    add_reading(moments);
    return pmusim_steps(moments->machine) + moments->reading_gap;
}

/* A slice lasts for as long as one change after another has its path in their chain. */
static void add_slices(struct moments *moments)
{
    struct {
        const struct path *path;
        size_t entry;
    } open[MAX_PATH_DEPTH + 1] = {{0}};
    struct track *track = moments->functions;
    uint64_t start = moments->chart->start;
    for (size_t i = 0; i < moments->change_count; start = moments->changes[i++].time) {
        const struct path *chain[MAX_PATH_DEPTH + 1] = {0};
        for (const struct path *path = moments->changes[i].path; path != NULL;
             path = path->parent) {
            chain[path->depth] = path;
        }
        for (uint32_t depth = 1;
             depth <= MAX_PATH_DEPTH && (chain[depth] != NULL || open[depth].path != NULL);
             depth++) {
            if (chain[depth] != NULL && chain[depth] != open[depth].path) {
                open[depth].entry = track->count;
                track_add(track, (struct entry){start, 0, chain[depth]->function->name, depth - 1});
            }
            if (chain[depth] != NULL) {
                track->entries[open[depth].entry].end = moments->changes[i].time;
            }
            open[depth].path = chain[depth];
        }
    }
}

static void add_values(struct moments *moments)
{
    const struct reading *readings = moments->readings;
    const struct reading *last = &readings[moments->reading_count - 1];
    for (uint32_t i = 0; i < moments->event_count; i++) {
        enum pmusim_event event = moments->events[i];
        struct track *track =
            chart_add_track(moments->chart, TRACK_VALUES,
                            text_format("%s per 1,000 cycles", pmusim_event_name(event)));
        for (const struct reading *one = readings;
             one < last && last->totals[event] != readings->totals[event]; one++) {
            track_add(track,
                      (struct entry){one->time, one[1].time, NULL,
                                     1000 * share_of(one[1].totals[event] - one->totals[event],
                                                     one[1].time - one->time)});
        }
    }
    for (uint32_t rest = moments->counters; rest != 0; rest &= rest - 1) {
        struct pmusim_counter counter = {0};
        pmusim_read_counter(moments->machine, (size_t)__builtin_ctz(rest), &counter);
        struct track *track = chart_add_track(moments->chart, TRACK_VALUES,
                                              text_format("counter %d", __builtin_ctz(rest)));
        uint64_t sign = UINT64_C(1) << ((counter.settings.width - 1) &
                                        63); /* one that samples counts up to 0 */
        for (const struct reading *one = readings; one < last; one++) {
            track_add(track,
                      (struct entry){
                          one->time, one[1].time, NULL,
                          (double)(int64_t)((one[1].counters[__builtin_ctz(rest)] ^ sign) - sign)});
        }
    }
}

static void note_thinning(struct track *track)
{
    if (track->thinnings != 0) {
        char *name =
            text_format("%s (1 in %" PRIu64 ")", track->name, UINT64_C(1) << track->thinnings);
        free(track->name);
        track->name = name;
    }
}

void moments_finish(struct moments *moments, const struct path *path)
{
    moments->chart->end = moments->now = pmusim_time(moments->machine);
    moments_keep(moments, moments->is_halted ? NULL : path);
    add_slices(moments);
    add_reading(moments);
    add_values(moments);
    note_thinning(moments->interrupts);
    note_thinning(moments->overflows);
}
