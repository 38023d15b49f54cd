/* A baseline is kept under version control, so it is small, and sorted by name. */
#include "tools/analysis/diff/writers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int compare_items(const void *left, const void *right)
{
    const struct item *a = *(struct item *const *)left;
    const struct item *b = *(struct item *const *)right;
    return a->object != b->object ? strcmp(a->object, b->object) : strcmp(a->name, b->name);
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    int order = strcmp(basename(a->file), basename(b->file));
    return order != 0 ? order
                      : (a->numbers[OLD] > b->numbers[OLD]) - (a->numbers[OLD] < b->numbers[OLD]);
}

/* A name that begins with a bracket could be taken for a name's number. */
static void write_name(const char *key, const char *name, FILE *out)
{
    fprintf(out, "%s=%s%s\n", key, name[0] == '(' ? "(0) " : "", name);
}

static void write_function(struct item *item, FILE *out)
{
    write_name("fn", item->name, out);
    int64_t rest = item->counts[OLD];
    if (item->line_count != 0) {
        qsort(item->lines, item->line_count, sizeof item->lines[0], compare_lines);
    }
    for (const struct line *line = item->lines; line < item->lines + item->line_count; line++) {
        if (line == item->lines || line->file != line[-1].file) {
            write_name("fi", basename(line->file), out);
        }
        fprintf(out, "%" PRIu32 " %" PRId64 "\n", line->numbers[OLD], line->counts[OLD]);
        rest -= line->counts[OLD];
    }
    if (rest != 0) {
        fprintf(out, "0 %" PRId64 "\n", rest);
    }
}

void write_baseline(const struct comparison *comparison, FILE *out)
{
    struct item **items = must(calloc(comparison->item_count + 1, sizeof(struct item *)));
    size_t count = 0;
    for (size_t i = 0; i < comparison->item_count; i++) {
        if (comparison->items[i]->kind == FUNCTION_ITEM && comparison->items[i]->counts[OLD] != 0) {
            items[count++] = comparison->items[i];
        }
    }
    qsort(items, count, sizeof(struct item *), compare_items);
    /* The kernel's object, even with no costs, shows that the file tells the levels apart. */
    fprintf(out,
            "# callgrind format\ncreator: pmusim\nevents: %s\nsummary: %" PRId64
            "\nfl=???\nob=[kernel]\n",
            comparison->event, comparison->totals[OLD]);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || items[i]->object != items[i - 1]->object) {
            write_name("ob", items[i]->object, out);
        }
        write_function(items[i], out);
    }
    free(items);
}
