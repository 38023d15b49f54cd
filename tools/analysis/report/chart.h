/* A profile's timeline: tracks of slices, of marks and of values. */
#ifndef TOOLS_ANALYSIS_REPORT_CHART_H
#define TOOLS_ANALYSIS_REPORT_CHART_H

#include <stddef.h>
#include <stdint.h>

enum track_kind { TRACK_SLICES, TRACK_MARKS, TRACK_VALUES };

struct entry {
    uint64_t start;
    uint64_t end;
    const char *name; /* borrowed; NULL for a value */
    double value;     /* of a slice, its depth */
};

struct track {
    char *name;
    enum track_kind kind;
    struct entry *entries;
    size_t count;
    uint64_t offered;
    uint32_t thinnings; /* track_offer keeps one in two to the power of this */
};

/* It starts as {0}. */
struct chart {
    double clock_hz;
    uint64_t start;
    uint64_t end;
    struct track **tracks;
    size_t track_count;
};

/* Takes `name` over. */
struct track *chart_add_track(struct chart *chart, enum track_kind kind, char *name);
void chart_free(struct chart *chart);

void track_add(struct track *track, struct entry entry);

/* The same, but a track that grows too long keeps only every second entry, then every fourth. */
void track_offer(struct track *track, struct entry entry);

#endif
