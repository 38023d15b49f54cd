/* What passes between two rows of a CPU belongs to the activity that is open, or else to the task.
 */
#include "tools/analysis/report/avm.h"

#include "tools/analysis/report/avm_row.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES, CLOCKS, COUNTER_0, COUNTER_1, COLUMN_COUNT };
enum { MOST_OPEN = 32, LONGEST_LINE = 4096, CLOCKS_PER_VALUE = 100000 };

#define UNKNOWN_CLOCK_HZ 1e9

struct activity {
    const char *kind; /* NULL for the task */
    struct path *path;
    size_t slice;
};

struct cpu {
    uint64_t time;
    bool has_counters;
    uint32_t counters[2];
    uint64_t value_start; /* these two are of the point that the tracks of values get next */
    uint64_t gains[2];
    uint32_t depth;
    struct activity open[MOST_OPEN];
    struct track *slices;
    struct track *marks;
    struct track *values[2];
};

struct reader {
    struct profile *profile;
    struct cpu *cpus[ROW_MAX_CPUS];
    uint64_t latest; /* of any CPU, which share one clock; 0 before the first row */
    uint64_t samples;
    uint32_t capture;    /* counted from 0 */
    bool has_rows;       /* in this capture */
    uint32_t clock;      /* at `latest` */
    uint64_t start;      /* of this capture */
    double milliseconds; /* that its heading gives */
    double timed_clocks; /* these two are of the finished captures that had a heading */
    double timed_milliseconds;
};

/* The clock has 32 bits, and a row may lie a little before the one above it. A capture starts
 * where the one before it ended. */
static uint64_t time_of(struct reader *reader, uint32_t clock)
{
    struct chart *chart = &reader->profile->chart;
    if (reader->latest == 0) {
        reader->latest = chart->start = UINT64_C(1) << 32;
    }
    if (!reader->has_rows) {
        reader->has_rows = true;
        reader->start = reader->latest;
        reader->clock = clock;
    }
    uint64_t time = reader->latest + (uint64_t)(int32_t)(clock - reader->clock);
    if (time > reader->latest) {
        reader->latest = time;
        reader->clock = clock;
    }
    chart->end = reader->latest;
    return time > reader->start ? time : reader->start;
}

/* Takes `name` over. */
static char *with_capture(char *name, uint32_t capture)
{
    char *longer = text_format("%s [capture %u]", name, capture + 1);
    free(name);
    return longer;
}

static struct track *add_track(struct reader *reader, enum track_kind kind, char *name)
{
    return chart_add_track(&reader->profile->chart, kind,
                           reader->capture != 0 ? with_capture(name, reader->capture) : name);
}

static struct function *function_named(struct reader *reader, const char *name)
{
    if (reader->capture == 0) {
        return profile_heading(reader->profile, name);
    }
    char *longer = with_capture(must(strdup(name)), reader->capture);
    struct function *function = profile_heading(reader->profile, longer);
    free(longer);
    return function;
}

/* The first capture's names get their number once there turns out to be a second. */
static void number_first_capture(struct profile *profile)
{
    for (size_t i = 0; i < profile->function_count; i++) {
        struct function *function = profile->functions[i];
        char *name = with_capture(must(strdup(function->name)), 0);
        function->name = function->symbol = profile_keep_text(profile, name);
        free(name);
    }
    for (size_t i = 0; i < profile->chart.track_count; i++) {
        profile->chart.tracks[i]->name = with_capture(profile->chart.tracks[i]->name, 0);
    }
}

static struct cpu *cpu_of(struct reader *reader, uint32_t number, uint64_t time)
{
    if (reader->cpus[number] == NULL) {
        struct cpu *cpu = reader->cpus[number] = must(calloc(1, sizeof *cpu));
        cpu->time = cpu->value_start = time;
        cpu->slices = add_track(reader, TRACK_SLICES, text_format("CPU %u", number));
        cpu->marks =
            add_track(reader, TRACK_MARKS, text_format("CPU %u: samples and events", number));
        for (uint32_t i = 0; i < 2; i++) {
            cpu->values[i] =
                add_track(reader, TRACK_VALUES,
                          text_format("CPU %u: counter %u per 1,000 clocks", number, i));
        }
    }
    return reader->cpus[number];
}

static struct path *callee_named(struct reader *reader, struct path *caller, const char *name)
{
    return profile_callee(reader->profile, caller, function_named(reader, name));
}

static void open_activity(struct cpu *cpu, const char *kind, struct path *path)
{
    if (cpu->depth < MOST_OPEN) {
        path->calls++;
        cpu->open[cpu->depth] = (struct activity){kind, path, cpu->slices->count};
        track_add(cpu->slices,
                  (struct entry){cpu->time, cpu->time, path->function->name, cpu->depth++});
    }
}

static void end_value(struct cpu *cpu)
{
    for (uint32_t i = 0; i < 2 && cpu->time != cpu->value_start; i++) {
        track_add(cpu->values[i],
                  (struct entry){cpu->value_start, cpu->time, NULL,
                                 1000 * share_of(cpu->gains[i], cpu->time - cpu->value_start)});
        cpu->gains[i] = 0;
    }
    cpu->value_start = cpu->time;
}

/* Counters that read as 0 are being rotated, and one that goes back has been set. */
static void pass_time(struct profile *profile, struct cpu *cpu, const struct row *row,
                      uint64_t time)
{
    uint64_t *counts = profile_path_counts(profile, cpu->open[cpu->depth - 1].path);
    counts[CLOCKS] += time > cpu->time ? time - cpu->time : 0;
    cpu->time = time > cpu->time ? time : cpu->time;
    for (uint32_t i = 0; i < cpu->depth; i++) {
        cpu->slices->entries[cpu->open[i].slice].end = cpu->time;
    }
    if (!row->type->has_counters) {
        return;
    }
    bool has_counters = (row->counters[0] | row->counters[1]) != 0;
    for (uint32_t i = 0; i < 2; i++) {
        int32_t gain =
            has_counters && cpu->has_counters ? (int32_t)(row->counters[i] - cpu->counters[i]) : 0;
        counts[COUNTER_0 + i] += gain > 0 ? (uint32_t)gain : 0;
        cpu->gains[i] += gain > 0 ? (uint32_t)gain : 0;
        cpu->counters[i] = row->counters[i];
    }
    cpu->has_counters = has_counters;
    if (cpu->time - cpu->value_start >= CLOCKS_PER_VALUE) {
        end_value(cpu);
    }
}

static void switch_task(struct reader *reader, struct cpu *cpu, const char *task)
{
    char *name = text_format("[task %s]", task);
    struct path *path = callee_named(reader, reader->profile->root, name);
    free(name);
    if (cpu->depth == 0 || cpu->open[0].path != path) {
        cpu->depth = 0;
        open_activity(cpu, NULL, path);
    }
}

static void add_sample(struct reader *reader, struct cpu *cpu, const struct row *row)
{
    struct path *path = cpu->open[cpu->depth - 1].path;
    for (uint32_t i = row->frame_count; i-- > 0;) {
        struct function *function = function_named(reader, row->frames[i]);
        path = path->function == function && i + 1 == row->frame_count
                   ? path
                   : profile_callee(reader->profile, path, function);
    }
    profile_path_counts(reader->profile, path)[SAMPLES]++;
    reader->samples++;
    track_add(cpu->marks, (struct entry){cpu->time, cpu->time, path->function->name, 0});
}

static void take_row(struct reader *reader, const struct row *row)
{
    if (!reader->has_rows && reader->capture == 1) {
        number_first_capture(reader->profile);
    }
    const struct row_type *type = row->type;
    uint64_t time = time_of(reader, row->time);
    struct cpu *cpu = cpu_of(reader, row->cpu, time);
    if (cpu->depth == 0) {
        switch_task(reader, cpu, row->task);
    }
    pass_time(reader->profile, cpu, row, time);
    if (type->role == ROLE_SAMPLE || type->role == ROLE_SWITCH) {
        switch_task(reader, cpu, row->task);
    }
    if (type->role == ROLE_SAMPLE) {
        add_sample(reader, cpu, row);
    } else if (type->role == ROLE_BEGIN) {
        open_activity(
            cpu, type->activity,
            callee_named(reader,
                         callee_named(reader, cpu->open[cpu->depth - 1].path, type->activity),
                         row->frames[0]));
    } else if (type->role == ROLE_MARK && type->activity != NULL) {
        track_add(cpu->marks, (struct entry){cpu->time, cpu->time, type->activity, 0});
    }
    for (uint32_t depth = cpu->depth; type->role == ROLE_END && depth-- > 1;) {
        if (strcmp(cpu->open[depth].kind, type->activity) == 0) {
            cpu->depth = depth;
            break;
        }
    }
}

static void end_capture(struct reader *reader)
{
    if (!reader->has_rows) {
        return;
    }
    for (size_t i = 0; i < ROW_MAX_CPUS; i++) {
        if (reader->cpus[i] != NULL) {
            end_value(reader->cpus[i]);
            free(reader->cpus[i]);
            reader->cpus[i] = NULL;
        }
    }
    if (reader->milliseconds >= 1 && reader->milliseconds < 1e12) {
        reader->timed_clocks += (double)(reader->latest - reader->start);
        reader->timed_milliseconds += reader->milliseconds;
    }
    reader->has_rows = false;
    reader->capture++;
}

/* Drops zero bytes and a terminal's escape sequences, and all of a line that is too long for a row.
 * Returns what ended the line: CR, LF or EOF. */
static int read_line(FILE *file, char line[LONGEST_LINE])
{
    size_t length = 0;
    bool is_escaped = false;
    int byte = 0;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte != '\0' && byte != '\033' && !is_escaped && length + 1 < LONGEST_LINE) {
            line[length++] = (char)byte;
        }
        is_escaped = byte == '\033' || (is_escaped && (byte == '[' || byte < '@'));
    }
    line[length] = '\0';
    return byte;
}

static bool read_rows(struct reader *reader, FILE *file, const char *name,
                      struct pmusim_error *error)
{
    static const char heading[] = "# measure time ";
    char line[LONGEST_LINE];
    size_t feeds = 0;
    size_t returns = 0; /* they number the lines of a file that has no LF */
    for (int end = 0; end != EOF; feeds += end == '\n', returns += end == '\r') {
        end = read_line(file, line);
        struct row row;
        struct pmusim_error cause;
        const char *measure = strstr(line, heading);
        if (measure != NULL) {
            end_capture(reader);
            reader->milliseconds = strtod(measure + strlen(heading), NULL);
        }
        if (!row_parse(line, &row, &cause)) {
            return pmusim_fail(error, "%s:%zu: bad row: %s", name,
                               1 + (feeds != 0 ? feeds : returns), cause.message);
        }
        if (row.type != NULL) {
            take_row(reader, &row);
        }
    }
    if (ferror(file)) {
        return pmusim_fail(error, "%s: cannot read: %s", name, strerror(errno));
    }
    return reader->latest != 0 ||
           pmusim_fail(error,
                       "%s: has no rows; it should be what 'cat /proc/avm/profile/csv' prints",
                       name);
}

/* Without samples, time is what a profile is about. */
static void put_clocks_first(struct profile *profile)
{
    profile->columns[SAMPLES] = "clocks";
    profile->columns[CLOCKS] = "samples";
    for (size_t i = 0; i < profile->path_count; i++) {
        uint64_t *counts = profile_path_counts(profile, profile->paths[i]);
        counts[SAMPLES] = counts[CLOCKS];
        counts[CLOCKS] = 0;
    }
}

bool avm_read(FILE *file, const char *name, struct profile *profile, struct pmusim_error *error)
{
    *profile = (struct profile){.column_count = COLUMN_COUNT,
                                .columns = {"samples", "clocks", "counter_0", "counter_1"}};
    profile_open(profile, basename(name));
    struct reader reader = {.profile = profile};
    bool is_read = read_rows(&reader, file, name, error);
    end_capture(&reader);
    if (reader.samples == 0) {
        put_clocks_first(profile);
    }
    profile->chart.clock_hz = reader.timed_clocks != 0
                                  ? 1000 * reader.timed_clocks / reader.timed_milliseconds
                                  : UNKNOWN_CLOCK_HZ;
    profile_finish(profile);
    return is_read;
}
