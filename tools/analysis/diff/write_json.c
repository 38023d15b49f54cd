/* Every change, as JSON; and the page, which is drawn from the same JSON with the chains added. */
#include "tools/analysis/diff/writers.h"
#include "tools/support/embed.h"
#include "tools/support/script_json.h"

#include <math.h>
#include <stdlib.h>

EMBED(diff_body, PAGE_DIRECTORY "/diff.html");
EMBED(diff_script, PAGE_DIRECTORY "/diff.js");

enum { DIFF_FORMAT = 1, LEAST_CHAIN_SHARE = 20000 /* one in so many, on either side */ };

static json_t *with_counts(json_t *object, const int64_t counts[SIDES])
{
    json_object_update_new(object, json_pack("{s:I, s:I, s:I}", "old", (json_int_t)counts[OLD],
                                             "new", (json_int_t)counts[NEW], "change",
                                             (json_int_t)change_of(counts)));
    return object;
}

static json_t *number_or_null(uint32_t number)
{
    return number != 0 ? json_integer(number) : json_null();
}

static json_t *item_as_json(const struct item *item)
{
    json_t *json = with_counts(json_pack("{s:s}", "name", item->name), item->counts);
    if (item->kind != FUNCTION_ITEM) {
        return json;
    }
    json_t *lines = json_array();
    for (const struct line *line = item->lines; line < item->lines + item->line_count; line++) {
        if (change_of(line->counts) != 0) {
            json_t *place = json_pack("{s:s, s:o, s:o, s:s?}", "file", line->file, "line",
                                      number_or_null(line->numbers[NEW]), "old_line",
                                      number_or_null(line->numbers[OLD]), "inlined", line->inlined);
            json_array_append_new(lines, with_counts(place, line->counts));
        }
    }
    json_object_update_new(json, json_pack("{s:s, s:o}", "object", item->object, "lines", lines));
    return json;
}

static json_t *comparison_as_json(const struct comparison *comparison)
{
    static const char *const levels[] = {"all", "user", "kernel"};
    static const char *const tables[] = {"functions", "processes", "regions", "levels", "events"};
    json_t *json = must(json_pack("{s:i, s:s, s:s, s:b, s:o}", "format", DIFF_FORMAT, "event",
                                  comparison->event, "level", levels[comparison->levels], "failed",
                                  comparison_fails(comparison), "total",
                                  with_counts(json_object(), comparison->totals)));
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        json_object_set_new(json, tables[kind], json_array());
    }
    for (size_t i = 0; i < comparison->item_count; i++) {
        const struct item *item = comparison->items[i];
        if (change_of(item->counts) != 0) {
            json_array_append_new(json_object_get(json, tables[item->kind]), item_as_json(item));
        }
    }
    return json;
}

void write_diff_json(const struct comparison *comparison, FILE *out)
{
    json_t *json = comparison_as_json(comparison);
    json_dumpf(json, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(json);
}

/* Each is [parent's index, name, old, new]. */
static json_t *chains_as_json(const struct comparison *comparison)
{
    json_t *array = json_array();
    struct map shown = {0}; /* the index of each */
    for (size_t i = 0; i < comparison->chain_count; i++) {
        const struct chain *chain = comparison->chains[i];
        const double *whole = comparison->chains[0]->counts;
        if (fmax(chain->counts[OLD], chain->counts[NEW]) * LEAST_CHAIN_SHARE >
            fmax(whole[OLD], whole[NEW])) {
            size_t *index = must(malloc(sizeof *index));
            const size_t *parent = map_get(&shown, (uintptr_t)chain->parent, 0);
            *index = json_array_size(array);
            json_array_append_new(array, json_pack("[I, s, f, f]",
                                                   parent != NULL ? (json_int_t)*parent : -1LL,
                                                   chain->name, round(chain->counts[OLD]),
                                                   round(chain->counts[NEW])));
            *(void **)must(map_place(&shown, (uintptr_t)chain, 0)) = index;
        }
    }
    map_free_with_values(&shown);
    return array;
}

void write_diff_page(const struct comparison *comparison, FILE *out)
{
    json_t *json = comparison_as_json(comparison);
    char *subject = comparison_subject(comparison);
    char *verdict = comparison_verdict(comparison);
    json_object_update_new(
        json, json_pack("{s:s, s:s?, s:[s, s], s:b, s:o}", "subject", subject, "verdict", verdict,
                        "paths", comparison->paths[OLD], comparison->paths[NEW], "estimated",
                        comparison->has_estimated_chains, "chains", chains_as_json(comparison)));
    fwrite(diff_body_start, 1, EMBEDDED_SIZE(diff_body), out);
    fputs("<script id=\"data\" type=\"application/json\">", out);
    script_json_write(json, JSON_COMPACT, out);
    fputs("</script>\n<script>\n", out);
    fwrite(diff_script_start, 1, EMBEDDED_SIZE(diff_script), out);
    fputs("</script>\n</html>\n", out);
    json_decref(json);
    free(subject);
    free(verdict);
}
