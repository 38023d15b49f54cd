#include "tools/analysis/report/chart_recorder.h"

#include "pmusim/debug.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_CHANGES = 1 << 14, MOST_READINGS = 512, FIRST_READING_GAP = 64 };

/* What ran from the change before until this one. */
struct change {
    uint64_t time;
    const struct path *path; /* NULL while halted */
};

struct reading {
    uint64_t time;
    uint64_t totals[PMUSIM_EVENT_END];
    uint64_t counters[PMUSIM_MAX_COUNTERS];
};

void chart_recorder_open(struct chart_recorder *recorder, struct pmusim *machine,
                         struct chart *chart, pmusim_event_set events,
                         const struct pmusim_subevents *subevents)
{
    chart->clock_hz = (double)pmusim_clock_hz(machine);
    chart->start = pmusim_time(machine);
    *recorder = (struct chart_recorder){
        .interval = 1,
        .changes = must(calloc(MOST_CHANGES, sizeof(struct change))),
        .readings = must(calloc(MOST_READINGS + 1, sizeof(struct reading))),
        .reading_gap = FIRST_READING_GAP,
        .machine = machine,
        .chart = chart,
        .functions = chart_add_track(chart, TRACK_SLICES, text_format("functions")),
    };
    for (events &= ~PMUSIM_EVENT_BIT(PMUSIM_CYCLES); events != 0; events &= events - 1) {
        recorder->events[recorder->event_count++] = (enum pmusim_event)__builtin_ctzll(events);
    }
    PMUSIM_FOR_SUBEVENTS (event, subevents) {
        recorder->events[recorder->event_count++] = event;
    }
    recorder->interrupts = chart_add_track(chart, TRACK_SLICES, text_format("interrupts"));
    recorder->overflows = chart_add_track(chart, TRACK_MARKS, text_format("overflows"));
}

void chart_recorder_free(struct chart_recorder *recorder)
{
    free(recorder->changes);
    free(recorder->readings);
    map_free(&recorder->names);
    strings_free(&recorder->owned);
}

/* Keeps the first change in each interval, which tells what was running as that began. */
void chart_recorder_keep(struct chart_recorder *recorder, const struct path *path)
{
    while (recorder->change_count == MOST_CHANGES) {
        recorder->interval *= 2;
        recorder->change_count = 1;
        for (size_t i = 1; i < MOST_CHANGES; i++) {
            if (recorder->changes[i].time / recorder->interval !=
                recorder->changes[recorder->change_count - 1].time / recorder->interval) {
                recorder->changes[recorder->change_count++] = recorder->changes[i];
            }
        }
    }
    recorder->changes[recorder->change_count++] = (struct change){recorder->now, path};
    recorder->next_interval = (recorder->now / recorder->interval + 1) * recorder->interval;
}

void chart_recorder_note_trap(struct chart_recorder *recorder, const struct path *path)
{
    chart_recorder_note(recorder, pmusim_time(recorder->machine),
                        recorder->is_halted ? NULL : path);
    recorder->is_halted = false;
}

void chart_recorder_note_halt(struct chart_recorder *recorder, const struct path *path)
{
    chart_recorder_note_trap(recorder, path);
    recorder->is_halted = true;
}

static const char *numbered(struct chart_recorder *recorder, const char *noun, uint32_t number)
{
    void **place = must(map_place(&recorder->names, (uintptr_t)noun, number));
    if (*place == NULL) {
        strings_add(&recorder->owned, *place = text_format("%s %" PRIu32, noun, number));
    }
    return *place;
}

void chart_recorder_leave_handler(void *context, const struct shadow_frame *frame)
{
    struct chart_recorder *recorder = context;
    if (frame->kind == SHADOW_INTERRUPT) {
        track_offer(
            recorder->interrupts,
            (struct entry){
                frame->retired, recorder->now,
                numbered(recorder, frame->from_pmu ? "PMU interrupt" : "interrupt", frame->vector),
                0});
    }
}

void chart_recorder_record(struct chart_recorder *recorder, const struct pmusim_pmu_record *record)
{
    if (record->action == PMUSIM_PMU_OVERFLOW) {
        uint64_t now = pmusim_time(recorder->machine);
        track_offer(recorder->overflows,
                    (struct entry){now, now,
                                   numbered(recorder, "overflow of counter", record->counter), 0});
    } else if (record->action == PMUSIM_PMU_COUNTER_SET_UP && pmusim_has_events(record->settings) &&
               record->counter < PMUSIM_MAX_COUNTERS) {
        recorder->counters |= 1U << record->counter;
    }
}

static void add_reading(struct chart_recorder *recorder)
{
    struct reading *reading = &recorder->readings[recorder->reading_count++];
    struct pmusim_stats stats;
    pmusim_stats(recorder->machine, &stats);
    reading->time = pmusim_time(recorder->machine);
    for (uint32_t i = 0; i < recorder->event_count; i++) {
        enum pmusim_event event = recorder->events[i];
        reading->totals[event] = pmusim_event_total(&stats.totals, event, PMUSIM_ALL_LEVELS);
    }
    for (size_t i = 0; i < PMUSIM_MAX_COUNTERS; i++) {
        struct pmusim_counter counter = {0};
        reading->counters[i] =
            (recorder->counters >> i & 1) && pmusim_read_counter(recorder->machine, i, &counter)
                ? counter.value
                : 0;
    }
}

uint64_t chart_recorder_read_counts(struct chart_recorder *recorder)
{
    if (recorder->reading_count == MOST_READINGS) {
        recorder->reading_count /= 2;
        recorder->reading_gap *= 2;
        for (size_t i = 0; i < recorder->reading_count; i++) {
            recorder->readings[i] = recorder->readings[2 * i];
        }
    }
    add_reading(recorder);
    return pmusim_steps(recorder->machine) + recorder->reading_gap;
}

/* A slice lasts for as long as one change after another has its path in their chain. */
static void add_slices(struct chart_recorder *recorder)
{
    struct {
        const struct path *path;
        size_t entry;
    } open[MAX_PATH_DEPTH + 1] = {{0}};
    struct track *track = recorder->functions;
    uint64_t start = recorder->chart->start;
    for (size_t i = 0; i < recorder->change_count; start = recorder->changes[i++].time) {
        const struct path *chain[MAX_PATH_DEPTH + 1] = {0};
        for (const struct path *path = recorder->changes[i].path; path != NULL;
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
                track->entries[open[depth].entry].end = recorder->changes[i].time;
            }
            open[depth].path = chain[depth];
        }
    }
}

static void add_values(struct chart_recorder *recorder)
{
    const struct reading *readings = recorder->readings;
    const struct reading *last = &readings[recorder->reading_count - 1];
    for (uint32_t i = 0; i < recorder->event_count; i++) {
        enum pmusim_event event = recorder->events[i];
        struct track *track =
            chart_add_track(recorder->chart, TRACK_VALUES,
                            text_format("%s per 1,000 cycles", pmusim_event_name(event)));
        for (const struct reading *one = readings;
             one < last && last->totals[event] != readings->totals[event]; one++) {
            track_add(track,
                      (struct entry){one->time, one[1].time, NULL,
                                     1000 * share_of(one[1].totals[event] - one->totals[event],
                                                     one[1].time - one->time)});
        }
    }
    for (uint32_t rest = recorder->counters; rest != 0; rest &= rest - 1) {
        struct pmusim_counter counter = {0};
        pmusim_read_counter(recorder->machine, (size_t)__builtin_ctz(rest), &counter);
        struct track *track = chart_add_track(recorder->chart, TRACK_VALUES,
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

void chart_recorder_finish(struct chart_recorder *recorder, const struct path *path)
{
    recorder->chart->end = recorder->now = pmusim_time(recorder->machine);
    chart_recorder_keep(recorder, recorder->is_halted ? NULL : path);
    add_slices(recorder);
    add_reading(recorder);
    add_values(recorder);
    note_thinning(recorder->interrupts);
    note_thinning(recorder->overflows);
}
