/* The timeline, in the JSON of trace events that Perfetto reads. Times are in microseconds. */
#include "tools/analysis/report/writers.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static void write_event(FILE *out, const char *separator, json_t *event)
{
    fputs(separator, out);
    json_dumpf(must(event), out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

/* Perfetto rounds a slice's start and its length to nanoseconds, each by itself. A slice could then
 * outlast its parent, so the start and the end are rounded here. */
static double nanoseconds_at(const struct chart *chart, uint64_t time)
{
    return round((double)(time - chart->start) * 1e9 / chart->clock_hz);
}

static json_t *event_for(const struct chart *chart, const struct track *track, const char *name,
                         int thread, const struct entry *entry)
{
    double start = nanoseconds_at(chart, entry->start) / 1000;
    switch (track->kind) {
    case TRACK_SLICES:
        return json_pack("{s:s, s:s, s:i, s:i, s:f, s:f}", "ph", "X", "name", entry->name, "pid", 1,
                         "tid", thread, "ts", start, "dur",
                         (nanoseconds_at(chart, entry->end) - nanoseconds_at(chart, entry->start)) /
                             1000);
    case TRACK_MARKS:
        return json_pack("{s:s, s:s, s:i, s:i, s:f, s:s}", "ph", "i", "name", entry->name, "pid", 1,
                         "tid", thread, "ts", start, "s", "t");
    default:
        return json_pack("{s:s, s:s, s:i, s:f, s:{s:f}}", "ph", "C", "name", name, "pid", 1, "ts",
                         start, "args", "value", entry->value);
    }
}

static json_t *name_event(const char *kind, int thread, const char *name)
{
    return json_pack("{s:s, s:s, s:i, s:i, s:{s:s}}", "ph", "M", "name", kind, "pid", 1, "tid",
                     thread, "args", "name", name);
}

static char *full_name(const struct chart *chart, const struct track *track)
{
    char cpu[32] = "";
    char share[48] = "";
    if (chart->cpu_count > 1) {
        snprintf(cpu, sizeof cpu, "CPU %" PRId32 ": ", track->cpu);
    }
    if (track->thinnings != 0) {
        snprintf(share, sizeof share, " (1 in %" PRIu64 ")", UINT64_C(1) << track->thinnings);
    }
    return text_format("%s%s%s", cpu, track->name, share);
}

void write_perfetto(const struct profile *profile, FILE *out)
{
    const struct chart *chart = &profile->chart;
    write_event(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n",
                name_event("process_name", 0, profile->title));
    for (size_t i = 0; i < chart->track_count; i++) {
        const struct track *track = chart->tracks[i];
        char *name = full_name(chart, track);
        if (track->kind != TRACK_VALUES) {
            write_event(out, ",\n", name_event("thread_name", (int)i + 1, name));
        }
        for (size_t j = 0; j < track->count; j++) {
            write_event(out, ",\n", event_for(chart, track, name, (int)i + 1, &track->entries[j]));
        }
        free(name);
    }
    fputs("\n]}\n", out);
}
