#include "tools/analysis/report/chart.h"

#include "tools/support/text.h"

#include <stdlib.h>

enum { MOST_OFFERED = 1 << 14 };

struct track *chart_add_track(struct chart *chart, enum track_kind kind, char *name)
{
    struct track *track = must(malloc(sizeof *track));
    *track = (struct track){.name = name, .kind = kind};
    chart->tracks = grown(chart->tracks, chart->track_count, sizeof(struct track *));
    return chart->tracks[chart->track_count++] = track;
}

void chart_free(struct chart *chart)
{
    for (size_t i = 0; i < chart->track_count; i++) {
        free(chart->tracks[i]->name);
        free(chart->tracks[i]->entries);
        free(chart->tracks[i]);
    }
    free(chart->tracks);
}

void track_add(struct track *track, struct entry entry)
{
    track->entries = grown(track->entries, track->count, sizeof entry);
    track->entries[track->count++] = entry;
}

void track_offer(struct track *track, struct entry entry)
{
    if (track->offered++ % (UINT64_C(1) << track->thinnings) != 0) {
        return;
    }
    if (track->count == MOST_OFFERED) {
        track->count /= 2;
        track->thinnings++;
        for (size_t i = 0; i < track->count; i++) {
            track->entries[i] = track->entries[2 * i];
        }
    }
    track_add(track, entry);
}
