#include "tools/analysis/report/chart_recorder.h"

#include "pmusim/debug.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_CHANGES = 1 << 14,
    MOST_READINGS = 512,
    FIRST_READING_GAP = 64,
    MOST_INTERRUPTS = 1 << 17, /* in each kind of track, of all CPUs together */
    MOST_OVERFLOWS_OF_SERIAL = 16,
};

/* What ran from the change before until this one. */
struct change {
    uint64_t time;
    const struct path *path; /* NULL while halted */
};

struct reading {
    uint64_t time;
    uint64_t instructions;
    uint64_t *totals; /* of the charted events */
    uint64_t counters[PMUSIM_MAX_COUNTERS];
};

static uint32_t cpu_of(const struct chart_recorder *recorder)
{
    return (uint32_t)(recorder->lane - recorder->lanes);
}

static struct track *add_track(struct chart_recorder *recorder, enum track_kind kind, char *name)
{
    struct track *track = chart_add_track(recorder->chart, kind, name);
    track->cpu = (int32_t)cpu_of(recorder);
    return track;
}

static uint64_t instructions_in(const struct pmusim_stats *stats)
{
    return pmusim_event_total(&stats->totals, PMUSIM_INSTRUCTIONS, PMUSIM_ALL_LEVELS);
}

static void add_reading(struct chart_recorder *recorder)
{
    struct lane *lane = recorder->lane;
    lane->readings = grown(lane->readings, lane->reading_count, sizeof lane->readings[0]);
    struct reading *reading = &lane->readings[lane->reading_count++];
    struct pmusim_stats stats;
    pmusim_cpu_stats(recorder->machine, cpu_of(recorder), &stats);
    *reading = (struct reading){
        .time = pmusim_time(recorder->machine),
        .instructions = instructions_in(&stats),
        .totals = must(calloc(recorder->event_count + 1, sizeof reading->totals[0])),
    };
    for (uint32_t i = 0; i < recorder->event_count; i++) {
        reading->totals[i] =
            pmusim_event_total(&stats.totals, recorder->events[i], PMUSIM_ALL_LEVELS);
    }
    for (uint32_t rest = lane->counters; rest != 0; rest &= rest - 1) {
        struct pmusim_counter counter = {0};
        pmusim_read_counter(recorder->machine, (size_t)__builtin_ctz(rest), &counter);
        reading->counters[__builtin_ctz(rest)] = counter.value;
    }
}

/* Has the machine and the recorder look at each CPU in turn. */
static void for_each_lane(struct chart_recorder *recorder, void (*act)(struct chart_recorder *))
{
    uint32_t running = pmusim_current_origin(recorder->machine).cpu;
    for (uint32_t cpu = 0; cpu < recorder->chart->cpu_count; cpu++) {
        pmusim_select_cpu(recorder->machine, cpu);
        recorder->lane = &recorder->lanes[cpu];
        act(recorder);
    }
    pmusim_select_cpu(recorder->machine, running);
    recorder->lane = &recorder->lanes[running];
}

static void open_lane(struct chart_recorder *recorder)
{
    struct lane *lane = recorder->lane;
    uint64_t now = pmusim_time(recorder->machine);
    recorder->chart->start = now < recorder->chart->start ? now : recorder->chart->start;
    lane->interval = 1;
    lane->changes = must(calloc(MOST_CHANGES, sizeof(struct change)));
    lane->functions = add_track(recorder, TRACK_SLICES, text_format("functions"));
    lane->overflows = add_track(recorder, TRACK_MARKS, text_format("overflows"));
    lane->handlers = add_track(recorder, TRACK_SLICES, text_format("PMU interrupts"));
    lane->interrupts = add_track(recorder, TRACK_SLICES, text_format("interrupts"));
    add_reading(recorder);
}

void chart_recorder_open(struct chart_recorder *recorder, struct pmusim *machine,
                         struct chart *chart, pmusim_event_set events,
                         const struct pmusim_subevents *subevents)
{
    chart->clock_hz = (double)pmusim_clock_hz(machine);
    chart->start = UINT64_MAX;
    chart->cpu_count = pmusim_cpu_count(machine);
    *recorder = (struct chart_recorder){
        .lanes = must(calloc(chart->cpu_count, sizeof(struct lane))),
        .reading_gap = FIRST_READING_GAP,
        .machine = machine,
        .chart = chart,
    };
    for (events &= ~PMUSIM_EVENT_BIT(PMUSIM_CYCLES); events != 0; events &= events - 1) {
        recorder->events[recorder->event_count++] = (enum pmusim_event)__builtin_ctzll(events);
    }
    PMUSIM_FOR_SUBEVENTS (event, subevents) {
        recorder->events[recorder->event_count++] = event;
    }
    for_each_lane(recorder, open_lane);
}

void chart_recorder_free(struct chart_recorder *recorder)
{
    for (uint32_t cpu = 0; cpu < recorder->chart->cpu_count; cpu++) {
        struct lane *lane = &recorder->lanes[cpu];
        for (size_t i = 0; i < lane->reading_count; i++) {
            free(lane->readings[i].totals);
        }
        free(lane->changes);
        free(lane->readings);
    }
    free(recorder->lanes);
    map_free(&recorder->names);
    strings_free(&recorder->owned);
}

/* Keeps the first change in each interval, which tells what was running as that began. */
void chart_recorder_keep(struct chart_recorder *recorder, const struct path *path)
{
    struct lane *lane = recorder->lane;
    while (lane->change_count == MOST_CHANGES) {
        lane->interval *= 2;
        lane->change_count = 1;
        for (size_t i = 1; i < MOST_CHANGES; i++) {
            if (lane->changes[i].time / lane->interval !=
                lane->changes[lane->change_count - 1].time / lane->interval) {
                lane->changes[lane->change_count++] = lane->changes[i];
            }
        }
    }
    lane->changes[lane->change_count++] = (struct change){lane->now, path};
    lane->next_interval = (lane->now / lane->interval + 1) * lane->interval;
}

void chart_recorder_note_trap(struct chart_recorder *recorder, const struct path *path)
{
    chart_recorder_note(recorder, pmusim_time(recorder->machine),
                        recorder->lane->is_halted ? NULL : path);
    recorder->lane->is_halted = false;
}

void chart_recorder_note_halt(struct chart_recorder *recorder, const struct path *path)
{
    chart_recorder_note_trap(recorder, path);
    recorder->lane->is_halted = true;
}

void chart_recorder_turn(struct chart_recorder *recorder, const struct path *path, uint32_t cpu)
{
    recorder->lane->left_in = path;
    recorder->lane = &recorder->lanes[cpu];
    if (recorder->lane->change_count == 0) { /* it has been off until now */
        chart_recorder_note_trap(recorder, NULL);
    }
}

static const char *numbered(struct chart_recorder *recorder, const char *noun, uint32_t number)
{
    void **place = must(map_place(&recorder->names, (uintptr_t)noun, number));
    if (*place == NULL) {
        strings_add(&recorder->owned, *place = text_format("%s %" PRIu32, noun, number));
    }
    return *place;
}

static void offer(const struct chart_recorder *recorder, struct track *track, struct entry entry,
                  uint64_t serial)
{
    track_offer(track, entry, serial, MOST_INTERRUPTS / recorder->chart->cpu_count);
}

void chart_recorder_enter_pmu_handler(struct chart_recorder *recorder)
{
    recorder->lane->handler_serial = recorder->lane->overflow_serial++;
    recorder->lane->overflows_of_serial = 0;
}

void chart_recorder_leave_handler(void *context, const struct shadow_frame *frame)
{
    struct chart_recorder *recorder = context;
    struct lane *lane = recorder->lane;
    if (frame->kind == SHADOW_INTERRUPT && frame->retired <= lane->now) {
        const char *name =
            numbered(recorder, frame->from_pmu ? "PMU interrupt" : "interrupt", frame->vector);
        offer(recorder, frame->from_pmu ? lane->handlers : lane->interrupts,
              (struct entry){frame->retired, lane->now, name, 0},
              frame->from_pmu ? lane->handler_serial : lane->interrupt_serial++);
    }
}

static void add_overflow(struct chart_recorder *recorder, uint32_t counter)
{
    struct lane *lane = recorder->lane;
    if (++lane->overflows_of_serial > MOST_OVERFLOWS_OF_SERIAL) {
        lane->overflow_serial++;
        lane->overflows_of_serial = 1;
    }
    uint64_t now = pmusim_time(recorder->machine);
    struct pmusim_stats stats;
    pmusim_cpu_stats(recorder->machine, cpu_of(recorder), &stats);
    offer(recorder, lane->overflows,
          (struct entry){now, now, numbered(recorder, "overflow of counter", counter),
                         (double)instructions_in(&stats)},
          lane->overflow_serial);
}

void chart_recorder_record(struct chart_recorder *recorder, const struct pmusim_pmu_record *record)
{
    if (record->action == PMUSIM_PMU_OVERFLOW) {
        add_overflow(recorder, record->counter);
    } else if (record->action == PMUSIM_PMU_COUNTER_SET_UP && pmusim_has_events(record->settings) &&
               record->counter < PMUSIM_MAX_COUNTERS) {
        recorder->lanes[record->origin.cpu].counters |= 1U << record->counter;
    }
}

uint64_t chart_recorder_read_counts(struct chart_recorder *recorder)
{
    struct lane *lane = recorder->lane;
    if (lane->reading_count == MOST_READINGS) {
        recorder->reading_gap *= 2;
        for (uint32_t cpu = 0; cpu < recorder->chart->cpu_count; cpu++) {
            struct lane *each = &recorder->lanes[cpu];
            for (size_t i = 1; i < each->reading_count; i++) {
                if (i % 2 != 0) {
                    free(each->readings[i].totals);
                } else {
                    each->readings[i / 2] = each->readings[i];
                }
            }
            each->reading_count = (each->reading_count + 1) / 2;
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
    const struct lane *lane = recorder->lane;
    struct track *track = lane->functions;
    uint64_t start = lane->readings->time;
    track->resolution = lane->interval;
    for (size_t i = 0; i < lane->change_count; start = lane->changes[i++].time) {
        const struct path *chain[MAX_PATH_DEPTH + 1] = {0};
        for (const struct path *path = lane->changes[i].path; path != NULL; path = path->parent) {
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
                track->entries[open[depth].entry].end = lane->changes[i].time;
            }
            open[depth].path = chain[depth];
        }
    }
}

static void add_values(struct chart_recorder *recorder)
{
    const struct reading *readings = recorder->lane->readings;
    const struct reading *last = &readings[recorder->lane->reading_count - 1];
    for (uint32_t i = 0; i < recorder->event_count; i++) {
        const char *event = pmusim_event_name(recorder->events[i]);
        struct track *track =
            add_track(recorder, TRACK_VALUES, text_format("%s per 1,000 cycles", event));
        track->event = event;
        for (const struct reading *one = readings;
             one < last && last->totals[i] != readings->totals[i]; one++) {
            double rate = share_of(one[1].totals[i] - one->totals[i], one[1].time - one->time);
            if (one[1].time > one->time) {
                track_add(track, (struct entry){one->time, one[1].time, NULL, 1000 * rate});
            }
        }
    }
    for (uint32_t rest = recorder->lane->counters; rest != 0; rest &= rest - 1) {
        int index = __builtin_ctz(rest);
        struct track *track = add_track(recorder, TRACK_VALUES, text_format("counter %d", index));
        for (const struct reading *one = readings; one <= last; one++) {
            /* A double cannot hold the top values of 64 bits, so those are negative. */
            double value = (double)(int64_t)one->counters[index];
            track_add(track, (struct entry){one->time, one->time, NULL, value});
        }
    }
}

static void finish_lane(struct chart_recorder *recorder)
{
    struct lane *lane = recorder->lane;
    lane->now = pmusim_time(recorder->machine);
    recorder->chart->end = lane->now > recorder->chart->end ? lane->now : recorder->chart->end;
    chart_recorder_keep(recorder, lane->is_halted ? NULL : lane->left_in);
    add_slices(recorder);
    add_reading(recorder);
    add_values(recorder);
    if (lane->handlers->thinnings < lane->overflows->thinnings) {
        track_thin(lane->handlers, lane->overflows->thinnings);
    }
    track_thin(lane->overflows, lane->handlers->thinnings);
}

void chart_recorder_finish(struct chart_recorder *recorder, const struct path *path)
{
    recorder->lane->left_in = path;
    for_each_lane(recorder, finish_lane);

    uint64_t first = recorder->chart->end; /* under Linux, the command does not start at once */
    for (uint32_t cpu = 0; cpu < recorder->chart->cpu_count; cpu++) {
        const struct track *functions = recorder->lanes[cpu].functions;
        if (functions->count != 0 && functions->entries->start < first) {
            first = functions->entries->start;
        }
    }
    chart_crop(recorder->chart, first);
}

/* An instruction takes a cycle at least, so any time at which the count is known is a bound. */
static void narrow(struct finding *finding, uint64_t time, uint64_t instructions)
{
    uint64_t bound = time + finding->instruction - instructions;
    if (instructions <= finding->instruction && bound > finding->earliest) {
        finding->earliest = bound;
    }
    if (instructions >= finding->instruction && bound < finding->latest) {
        finding->latest = bound;
    }
}

void chart_recorder_date(const struct chart_recorder *recorder, struct finding *finding)
{
    const struct lane *lane = &recorder->lanes[finding->cpu];
    finding->earliest = recorder->chart->start;
    finding->latest = recorder->chart->end;
    for (size_t i = 0; i < lane->reading_count; i++) {
        narrow(finding, lane->readings[i].time, lane->readings[i].instructions);
    }
    for (size_t i = 0; i < lane->overflows->count; i++) {
        const struct entry *mark = &lane->overflows->entries[i];
        narrow(finding, mark->start, (uint64_t)mark->value);
    }
    finding->latest = finding->latest > finding->earliest ? finding->latest : finding->earliest;
}
