/* A profile's timeline: tracks of slices, of marks and of values. */
#ifndef TOOLS_ANALYSIS_REPORT_CHART_H
#define TOOLS_ANALYSIS_REPORT_CHART_H

#include <stddef.h>
#include <stdint.h>

enum track_kind { TRACK_SLICES, TRACK_MARKS, TRACK_VALUES };

enum { NO_CPU = -1 };

/* A mark, and a value that was read at one moment, ends where it starts. */
struct entry {
    uint64_t start;
    uint64_t end;
    const char *name; /* borrowed; NULL for a value */
    double value;     /* of a slice, its depth */
};

struct track {
    char *name;
    enum track_kind kind;
    int32_t cpu;
    const char *event;   /* whose rate it shows; or NULL */
    uint64_t resolution; /* if over 1, its slices are true only at multiples of this time */
    struct entry *entries;
    size_t count;

    uint64_t *serials;  /* of the entries that were offered */
    uint32_t thinnings; /* it has the serials that are multiples of two to the power of this */
};

/* It starts as {0}. */
struct chart {
    double clock_hz;
    uint64_t start;
    uint64_t end;
    uint32_t cpu_count;
    struct track **tracks;
    size_t track_count;
};

/* Takes `name` over. */
struct track *chart_add_track(struct chart *chart, enum track_kind kind, char *name);
void chart_free(struct chart *chart);

/* Leaves out what comes before `start`. */
void chart_crop(struct chart *chart, uint64_t start);

void track_add(struct track *track, struct entry entry);

/* The same, but a track that would grow past `most` is thinned. A serial is shared by few entries.
 */
void track_offer(struct track *track, struct entry entry, uint64_t serial, size_t most);
void track_thin(struct track *track, uint32_t thinnings);

#endif
