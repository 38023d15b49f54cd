#include "tools/analysis/report/chart.h"

#include "tools/support/text.h"

#include <stdlib.h>

struct track *chart_add_track(struct chart *chart, enum track_kind kind, char *name)
{
    struct track *track = must(malloc(sizeof *track));
    *track = (struct track){.name = name, .kind = kind, .cpu = NO_CPU};
    chart->tracks = grown(chart->tracks, chart->track_count, sizeof(struct track *));
    return chart->tracks[chart->track_count++] = track;
}

void chart_free(struct chart *chart)
{
    for (size_t i = 0; i < chart->track_count; i++) {
        free(chart->tracks[i]->name);
        free(chart->tracks[i]->entries);
        free(chart->tracks[i]->serials);
        free(chart->tracks[i]);
    }
    free(chart->tracks);
}

void chart_crop(struct chart *chart, uint64_t start)
{
    chart->start = start;
    for (size_t i = 0; i < chart->track_count; i++) {
        struct track *track = chart->tracks[i];
        size_t count = track->count;
        track->count = 0;
        for (size_t j = 0; j < count; j++) {
            struct entry entry = track->entries[j];
            entry.start = entry.start > start ? entry.start : start;
            if (entry.end >= start) {
                track->entries[track->count++] = entry;
            }
        }
    }
}

void track_add(struct track *track, struct entry entry)
{
    track->entries = grown(track->entries, track->count, sizeof entry);
    track->entries[track->count++] = entry;
}

static bool is_kept(const struct track *track, uint64_t serial)
{
    return serial % (UINT64_C(1) << track->thinnings) == 0;
}

void track_thin(struct track *track, uint32_t thinnings)
{
    size_t count = track->count;
    track->thinnings = thinnings;
    track->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_kept(track, track->serials[i])) {
            track->serials[track->count] = track->serials[i];
            track->entries[track->count++] = track->entries[i];
        }
    }
}

void track_offer(struct track *track, struct entry entry, uint64_t serial, size_t most)
{
    if (track->count >= most && is_kept(track, serial)) {
        track_thin(track, track->thinnings + 1);
    }
    if (is_kept(track, serial)) {
        track->serials = grown(track->serials, track->count, sizeof serial);
        track->serials[track->count] = serial;
        track_add(track, entry);
    }
}
