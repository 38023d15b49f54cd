/* One page that needs nothing else. page/data.js describes its data. What the first views need
 * comes before the script, so that they are drawn while the browser reads the rest. */
#include "tools/analysis/report/html_code.h"
#include "tools/analysis/report/writers.h"
#include "tools/support/embed.h"
#include "tools/support/script_json.h"

#include <inttypes.h>
#include <stdlib.h>

EMBED(page_style, PAGE_DIRECTORY "/report.css");
EMBED(page_body, PAGE_DIRECTORY "/report.html");
EMBED(page_script, PAGE_SCRIPT);

enum { MOST_SLICE_ROWS = 14 };

/* The summary. */

static json_t *finding_as_json(const struct profile *profile, const struct finding *finding)
{
    static const char *const kinds[] = {
        [FINDING_NOTE] = "note", [FINDING_WARNING] = "warning", [FINDING_FAILURE] = "failure"};
    const struct site *site = finding->site;
    uint64_t start = profile->chart.start;
    return json_pack(
        "{s:s, s:s, s:o?, s:o?}", "text", finding->text, "kind", kinds[finding->kind], "site",
        site != NULL
            ? json_pack("[i, o]", (int)site->function->index, json_sprintf("%" PRIx64, site->pc))
            : NULL,
        "moment",
        finding->kind != FINDING_NOTE ? json_pack("[I, I]", (json_int_t)(finding->earliest - start),
                                                  (json_int_t)(finding->latest - start))
                                      : NULL);
}

static json_t *samplings_as_json(const struct profile *profile)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < profile->sampling_count; i++) {
        const struct sampling *sampling = &profile->samplings[i];
        if (sampling_has_begun(sampling)) {
            json_array_append_new(
                array, json_pack("{s:s, s:I, s:I, s:I, s:f}", "name", sampling->name, "samples",
                                 (json_int_t)sampling->samples, "lost", (json_int_t)sampling->lost,
                                 "truth", (json_int_t)sampling->truth, "error",
                                 sampling_error(profile, i)));
        }
    }
    return array;
}

static bool is_drawn(const struct track *track, const struct entry *entry)
{
    return track->kind != TRACK_SLICES || entry->value < MOST_SLICE_ROWS;
}

static json_t *track_as_json(const struct track *track)
{
    static const char *const kinds[] = {
        [TRACK_SLICES] = "slices", [TRACK_MARKS] = "marks", [TRACK_VALUES] = "values"};
    int rows = 1;
    for (size_t i = 0; i < track->count && track->kind == TRACK_SLICES; i++) {
        if (is_drawn(track, &track->entries[i]) && track->entries[i].value >= rows) {
            rows = (int)track->entries[i].value + 1;
        }
    }
    return json_pack("{s:s, s:s, s:o?, s:s?, s:i, s:I, s:I}", "name", track->name, "kind",
                     kinds[track->kind], "cpu",
                     track->cpu != NO_CPU ? json_integer(track->cpu) : NULL, "event", track->event,
                     "rows", rows, "resolution", (json_int_t)track->resolution, "thinning",
                     (json_int_t)1 << track->thinnings);
}

/* Only those that have counts get their names. */
static json_t *levels_as_json(const struct profile *profile)
{
    pmusim_level_set used = 0;
    for (size_t i = 0; i < profile->leaf_count; i++) {
        used |= PMUSIM_LEVEL_BIT(profile->leaves[i]->level);
    }
    json_t *array = json_array();
    for (enum pmusim_level level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        json_array_append_new(array, (used & PMUSIM_LEVEL_BIT(level)) != 0
                                         ? json_string(pmusim_level_name(level))
                                         : json_null());
    }
    return array;
}

static void append(json_t *summary, const char *key, json_t *item)
{
    json_array_append_new(json_object_get(summary, key), item);
}

static json_t *summary_of(const struct profile *profile)
{
    const struct chart *chart = &profile->chart;
    /* clang-format off */
    json_t *summary = must(json_pack(
        "{s:s, s:[], s:[], s:[], s:[], s:[], s:[], s:o, s:o, s:I, s:i, s:i, s:b, s:f, s:I, s:I}",
        "title", profile->title,
        "events", "totals", "objects", "contexts", "findings", "tracks",
        "levels", levels_as_json(profile),
        "samplings", samplings_as_json(profile),
        "handler", (json_int_t)profile->handler_count,
        "sitesPerPart", SITES_PER_PART,
        "contextLines", CONTEXT_LINES,
        "hasSource", profile->open_source != NULL,
        "clockHz", chart->clock_hz,
        "start", (json_int_t)chart->start,
        "duration", (json_int_t)(chart->end - chart->start)));
    /* clang-format on */
    for (uint32_t i = 0; i < profile->column_count; i++) {
        append(summary, "events", json_string(profile->columns[i]));
        append(summary, "totals", json_integer((json_int_t)profile->root->total[i]));
    }
    for (size_t i = 0; i < profile->object_count; i++) {
        append(summary, "objects", json_string(profile->objects[i]->path));
    }
    for (size_t i = 0; i < profile->context_count || i == 0; i++) {
        struct context context =
            i < profile->context_count ? *profile->contexts[i] : (struct context){0};
        append(summary, "contexts",
               json_pack("[i, i, s?]", (int)context.cpu, (int)context.pid, context.process));
    }
    for (size_t i = 0; i < profile->finding_count; i++) {
        append(summary, "findings", finding_as_json(profile, &profile->findings[i]));
    }
    for (size_t i = 0; i < chart->track_count; i++) {
        if (chart->tracks[i]->count != 0) {
            append(summary, "tracks", track_as_json(chart->tracks[i]));
        }
    }
    return summary;
}

/* The parts. */

/* Writes a part that has a number for each item of an array. */
#define WRITE_EACH(parts, items, count, item, number, ...) \
    do {                                                   \
        double *numbers = parts_add_numbers(parts, count); \
        for (size_t each = 0; each < (count); each++) {    \
            __typeof__(*(items)) item = (items)[each];     \
            numbers[each] = (double)(number);              \
        }                                                  \
        parts_write_numbers(parts, __VA_ARGS__);           \
    } while (0)

static void write_functions(const struct profile *profile, const struct source_files *files,
                            struct parts *parts)
{
    size_t count = profile->function_count;
    double *first_sites = parts_add_numbers(parts, count + 1);
    for (size_t i = 0; i < count; i++) {
        parts_add_line(parts, profile->functions[i]->name);
        first_sites[i + 1] = first_sites[i] + (double)profile->functions[i]->site_count;
    }
    parts_write_lines(parts, "names");
    parts_write_numbers(parts, "firstSiteOf");
    WRITE_EACH(parts, profile->functions, count, one,
               one->object != NULL ? one->object->index + 1 : 0, "objectOf");
    WRITE_EACH(parts, profile->functions, count, one, source_file_number(files, one->file),
               "fileOf");
    WRITE_EACH(parts, profile->functions, count, one, one->line, "lineOf");
}

static void write_samples(const struct profile *profile, struct parts *parts)
{
    for (uint32_t i = 0, shown = 0; i < profile->sampling_count; i++) {
        if (sampling_has_begun(&profile->samplings[i])) {
            WRITE_EACH(parts, profile->functions, profile->function_count, one, one->samples[i],
                       "samples-%" PRIu32, shown);
            WRITE_EACH(parts, profile->functions, profile->function_count, one, one->truth[i],
                       "truth-%" PRIu32, shown++);
        }
    }
}

static void write_paths(const struct profile *profile, struct parts *parts)
{
    double *sizes = parts_add_numbers(parts, profile->path_count);
    for (size_t i = profile->path_count; i-- > 0;) {
        const struct path *parent = profile->paths[i]->parent;
        sizes[i]++;
        if (parent != profile->root) {
            sizes[parent->index] += sizes[i];
        }
    }
    parts_write_numbers(parts, "sizeAt");
    WRITE_EACH(parts, profile->paths, profile->path_count, one, one->function->index, "functionAt");
    WRITE_EACH(parts, profile->paths, profile->path_count, one, one->is_recursive, "isRecursiveAt");
}

static uint32_t group_of(const struct leaf *leaf)
{
    return leaf->context->index * PMUSIM_LEVEL_COUNT + leaf->level;
}

/* The page does not keep instructions apart. */
static bool begins_leaf(const struct profile *profile, size_t index)
{
    struct leaf *const *leaf = &profile->leaves[index];
    return index == 0 || leaf[0]->path != leaf[-1]->path || group_of(leaf[0]) != group_of(leaf[-1]);
}

/* In a profile that has no leaves, each path stands for one. */
static void write_leaves(const struct profile *profile, struct parts *parts)
{
    double *counts = parts_add_numbers(parts, profile->path_count);
    for (size_t i = 0; i < profile->path_count; i++) {
        counts[i] = profile->leaf_count == 0;
    }
    for (size_t i = 0; i < profile->leaf_count; i++) {
        counts[profile->leaves[i]->path->index] += begins_leaf(profile, i);
    }
    parts_write_numbers(parts, "leafCountAt");
    parts_add_numbers(parts, profile->leaf_count == 0 ? profile->path_count : 0);
    for (size_t i = 0; i < profile->leaf_count; i++) {
        if (begins_leaf(profile, i)) {
            *parts_add_numbers(parts, 1) = group_of(profile->leaves[i]);
        }
    }
    parts_write_numbers(parts, "groupOfLeaf");
}

static void write_counts(const struct profile *profile, uint32_t column, struct parts *parts)
{
    for (size_t i = 0; i < profile->path_count && profile->leaf_count == 0; i++) {
        *parts_add_numbers(parts, 1) = (double)profile->paths[i]->self[column];
    }
    for (size_t i = 0; i < profile->leaf_count; i++) {
        parts_add_numbers(parts, begins_leaf(profile, i));
        parts->numbers[parts->number_count - 1] += (double)profile->leaves[i]->self[column];
    }
    parts_write_numbers(parts, "counts-%" PRIu32, column);
}

static void write_track(const struct chart *chart, const struct track *track, size_t index,
                        struct parts *parts)
{
    const struct entry **drawn = must(calloc(track->count, sizeof(struct entry *)));
    struct map names = {0}; /* each one's place in `drawn`, by its number */
    size_t count = 0;
    size_t name_count = 0;
    for (const struct entry *entry = track->entries; entry < track->entries + track->count;
         entry++) {
        if (is_drawn(track, entry)) {
            drawn[count++] = entry;
            void **place = must(map_place(&names, (uintptr_t)entry->name, 1));
            if (*place == NULL) {
                *place = &drawn[name_count++];
                parts_add_line(parts, entry->name != NULL ? entry->name : "");
            }
            *parts_add_numbers(parts, 1) = (double)((const struct entry **)*place - drawn);
        }
    }
    parts_write_lines(parts, "track-%zu-names", index);
    parts_write_numbers(parts, "track-%zu-nameAt", index);
    WRITE_EACH(parts, drawn, count, one, one->start - chart->start, "track-%zu-starts", index);
    WRITE_EACH(parts, drawn, count, one, one->end - one->start, "track-%zu-lengths", index);
    WRITE_EACH(parts, drawn, count, one, track->kind != TRACK_MARKS ? one->value : 0,
               "track-%zu-values", index);
    map_free(&names);
    free(drawn);
}

void write_html(const struct profile *profile, FILE *out)
{
    struct parts parts = {.out = out};
    struct source_files files = {0};
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
          "content=\"width=device-width\">\n<title>pmusim</title>\n<style>\n",
          out);
    fwrite(page_style_start, 1, EMBEDDED_SIZE(page_style), out);
    fputs("</style>\n", out);
    fwrite(page_body_start, 1, EMBEDDED_SIZE(page_body), out);
    fputs("<script id=\"profile\" type=\"application/json\">", out);
    json_t *summary = summary_of(profile);
    script_json_write(summary, JSON_COMPACT, out);
    json_decref(summary);
    fputs("</script>\n", out);

    source_files_gather(&files, profile, &parts);
    write_functions(profile, &files, &parts);
    write_samples(profile, &parts);
    write_paths(profile, &parts);
    write_leaves(profile, &parts);
    write_counts(profile, 0, &parts);
    fputs("<script>\n", out);
    fwrite(page_script_start, 1, EMBEDDED_SIZE(page_script), out);
    fputs("</script>\n", out);

    write_code_parts(profile, &files, &parts);
    for (uint32_t i = 1; i < profile->column_count; i++) {
        write_counts(profile, i, &parts);
    }
    for (size_t i = 0, shown = 0; i < profile->chart.track_count; i++) {
        if (profile->chart.tracks[i]->count != 0) {
            write_track(&profile->chart, profile->chart.tracks[i], shown++, &parts);
        }
    }
    fputs("</html>\n", out);
    source_files_free(&files);
    parts_free(&parts);
}
