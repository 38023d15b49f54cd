/* One page that needs nothing else. The profile is JSON inside it, which page/report.js describes.
 */
#include "tools/analysis/report/writers.h"
#include "tools/support/embed.h"
#include "tools/support/script_json.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

EMBED(page_style, PAGE_DIRECTORY "/report.css");
EMBED(page_body, PAGE_DIRECTORY "/report.html");
EMBED(page_script, PAGE_DIRECTORY "/report.js");

enum {
    MOST_LISTED_SITES = 100000, /* hot functions come first */
    LEAST_PATH_SHARE = 1000000, /* one in so many, of some event */
};

static json_t *counts_as_json(const uint64_t *counts, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_array_append_new(array, json_integer((json_int_t)counts[i]));
    }
    return array;
}

static json_t *place_as_json(const char *file, uint32_t line)
{
    return file != NULL ? json_sprintf("%s:%" PRIu32, basename(file), line) : json_string("");
}

static json_t *listing_as_json(const struct profile *profile, const struct function *function)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < function->site_count; i++) {
        const struct site *site = function->sites[i];
        uint64_t samples = 0;
        for (uint32_t j = 0; j < profile->sampling_count; j++) {
            samples += site->samples[j];
        }
        json_array_append_new(rows,
                              json_pack("[o, s, o, I, o]", json_sprintf("%" PRIx64, site->pc),
                                        site->text != NULL ? site->text : "",
                                        place_as_json(site->file, site->line), (json_int_t)samples,
                                        counts_as_json(site->self, profile->column_count)));
    }
    return rows;
}

static json_t *functions_as_json(const struct profile *profile)
{
    json_t *array = json_array();
    size_t listed = 0;
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct function *function = profile->functions[i];
        json_t *listing =
            listed < MOST_LISTED_SITES ? listing_as_json(profile, function) : json_array();
        listed += function->site_count;
        json_array_append_new(
            array, json_pack("[s, o, o, o, o]", function->name,
                             place_as_json(function->file, function->line),
                             counts_as_json(function->self, profile->column_count),
                             counts_as_json(function->total, profile->column_count), listing));
    }
    return array;
}

static json_t *paths_as_json(const struct profile *profile)
{
    json_t *array = json_array();
    for (size_t i = 0; i < profile->path_count; i++) {
        const struct path *path = profile->paths[i];
        bool is_shown = false;
        for (uint32_t j = 0; j < profile->column_count; j++) {
            is_shown |= path->total[j] > profile->root->total[j] / LEAST_PATH_SHARE;
        }
        if (is_shown) {
            json_array_append_new(
                array, json_pack("[i, i, o]", (int)path->function->index, (int)path->depth,
                                 counts_as_json(path->total, profile->column_count)));
        }
    }
    return array;
}

static json_t *sampling_as_json(const struct profile *profile, uint32_t index)
{
    const struct sampling *sampling = &profile->samplings[index];
    json_t *rows = json_array();
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct function *function = profile->functions[i];
        if (function->samples[index] + function->truth[index] != 0) {
            json_array_append_new(rows, json_pack("[i, I, I]", (int)i,
                                                  (json_int_t)function->samples[index],
                                                  (json_int_t)function->truth[index]));
        }
    }
    return json_pack("{s:s, s:I, s:I, s:I, s:f, s:o}", "name", sampling->name, "samples",
                     (json_int_t)sampling->samples, "lost", (json_int_t)sampling->lost, "truth",
                     (json_int_t)sampling->truth, "error", sampling_error(profile, index), "rows",
                     rows);
}

static json_t *track_as_json(const struct chart *chart, const struct track *track)
{
    static const char *const kinds[] = {
        [TRACK_SLICES] = "slices", [TRACK_MARKS] = "marks", [TRACK_VALUES] = "values"};
    json_t *entries = json_array();
    for (size_t i = 0; i < track->count; i++) {
        const struct entry *entry = &track->entries[i];
        json_array_append_new(entries,
                              json_pack("[I, I, f, s]", (json_int_t)(entry->start - chart->start),
                                        (json_int_t)(entry->end - chart->start), entry->value,
                                        entry->name != NULL ? entry->name : ""));
    }
    return json_pack("{s:s, s:s, s:o}", "name", track->name, "kind", kinds[track->kind], "entries",
                     entries);
}

static json_t *profile_as_json(const struct profile *profile)
{
    const struct chart *chart = &profile->chart;
    json_t *columns = json_array();
    json_t *samplings = json_array();
    json_t *tracks = json_array();
    for (uint32_t i = 0; i < profile->column_count; i++) {
        json_array_append_new(columns, json_string(profile->columns[i]));
    }
    for (uint32_t i = 0; i < profile->sampling_count; i++) {
        if (sampling_has_begun(&profile->samplings[i])) {
            json_array_append_new(samplings, sampling_as_json(profile, i));
        }
    }
    for (size_t i = 0; i < chart->track_count; i++) {
        if (chart->tracks[i]->count != 0) {
            json_array_append_new(tracks, track_as_json(chart, chart->tracks[i]));
        }
    }
    /* clang-format off */
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:I, s:f, s:I, s:o, s:s?}",
                     "title", profile->title,
                     "columns", columns,
                     "totals", counts_as_json(profile->root->total, profile->column_count),
                     "functions", functions_as_json(profile),
                     "paths", paths_as_json(profile),
                     "samplings", samplings,
                     "handler", (json_int_t)profile->handler_count,
                     "clockHz", chart->clock_hz,
                     "duration", (json_int_t)(chart->end - chart->start),
                     "tracks", tracks,
                     "findings", profile->findings);
    /* clang-format on */
}

void write_html(const struct profile *profile, FILE *out)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
          "content=\"width=device-width\">\n<title>pmusim</title>\n<style>\n",
          out);
    fwrite(page_style_start, 1, EMBEDDED_SIZE(page_style), out);
    fputs("</style>\n", out);
    fwrite(page_body_start, 1, EMBEDDED_SIZE(page_body), out);
    fputs("<script id=\"data\" type=\"application/json\">", out);
    json_t *json = must(profile_as_json(profile));
    script_json_write(json, JSON_COMPACT | JSON_REAL_PRECISION(6), out);
    json_decref(json);
    fputs("</script>\n<script>\n", out);
    fwrite(page_script_start, 1, EMBEDDED_SIZE(page_script), out);
    fputs("</script>\n</html>\n", out);
}
