/* The largest changes, as text and as Markdown. */
#include "common/number.h"
#include "tools/analysis/diff/writers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROWN = 10, MOST_SHRUNK = 5, MOST_LINES = 3, LEAST_LINE_SHARE = 20 /* one in */ };
enum { LEAST_FUNCTION_SHARE = 1000 }; /* of the largest change, one in so many */
enum { OLD_COLUMN, NEW_COLUMN, CHANGE_COLUMN, SHARE_COLUMN, COLUMNS };
enum { MOST_ROWS = (MOST_GROWN + MOST_SHRUNK) * (1 + MOST_LINES) + 1 };

struct row {
    char cells[COLUMNS][40];
    bool is_line;
    char *name;
    const char *note; /* its object, or its inlined function; or "" */
};

struct table {
    const char *heading;
    const char *share_heading;
    struct row rows[MOST_ROWS];
    size_t count;
};

static void format_change(char cell[40], int64_t change)
{
    snprintf(cell, 40, "%s%s",
             change > 0   ? "+"
             : change < 0 ? "-"
                          : "",
             grouped((uint64_t)llabs(change)).text);
}

static void format_share(char cell[40], int64_t change, int64_t whole)
{
    snprintf(cell, 40, "%+.2f%%", whole != 0 ? 100 * (double)change / (double)whole : 0);
    if (whole == 0 && change != 0) {
        snprintf(cell, 40, "new");
    }
}

static struct row *add_row(struct table *table, const int64_t counts[SIDES], int64_t whole,
                           char *name)
{
    struct row *row = &table->rows[table->count++];
    *row = (struct row){.name = name, .note = ""};
    for (enum side side = OLD; side < SIDES; side++) {
        snprintf(row->cells[side], sizeof row->cells[side], "%s",
                 grouped((uint64_t)counts[side]).text);
    }
    format_change(row->cells[CHANGE_COLUMN], change_of(counts));
    format_share(row->cells[SHARE_COLUMN], change_of(counts), whole);
    return row;
}

/* Its lines are those that changed most in the same direction. */
static void add_item(struct table *table, const struct item *item, int64_t whole)
{
    int64_t change = change_of(item->counts);
    add_row(table, item->counts, item->kind == EVENT_ITEM ? item->counts[OLD] : whole,
            must(strdup(item->name)))
        ->note = item->object;
    for (size_t i = 0; i < item->line_count && i < MOST_LINES; i++) {
        const struct line *line = &item->lines[change > 0 ? i : item->line_count - 1 - i];
        int64_t part = change > 0 ? change_of(line->counts) : -change_of(line->counts);
        if (part > llabs(change) / LEAST_LINE_SHARE) {
            bool is_gone = line->numbers[NEW] == 0;
            struct row *row = add_row(table, line->counts, whole,
                                      text_format("%s%s:%" PRIu32, is_gone ? "the old " : "",
                                                  basename(line->file), line->numbers[!is_gone]));
            row->is_line = true;
            row->note = line->inlined != NULL ? line->inlined : "";
        }
    }
}

/* Returns false if the table would say nothing that the first line does not. */
static bool make_table(const struct comparison *comparison, enum item_kind kind,
                       struct table *table)
{
    static const char *const headings[] = {"function", "process", "region", "level", "event"};
    struct item **first = comparison->items;
    struct item **end = first + comparison->item_count;
    for (; first < end && (*first)->kind != kind; first++) {
    }
    for (; end > first && end[-1]->kind != kind; end--) {
    }
    table->heading = headings[kind];
    table->share_heading = kind == EVENT_ITEM ? "" : "of total";
    table->count = 0;
    if (end - first == 1 && (kind == PROCESS_ITEM || kind == EVENT_ITEM)) {
        return false;
    }
    int64_t whole = comparison->totals[OLD];
    int64_t least = 0;
    if (kind == FUNCTION_ITEM && first < end) {
        int64_t growth = change_of((*first)->counts);
        int64_t fall = -change_of(end[-1]->counts);
        least = (growth > fall ? growth : fall) / LEAST_FUNCTION_SHARE;
    }
    for (size_t i = 0; i < MOST_GROWN && first < end && change_of((*first)->counts) > least; i++) {
        add_item(table, *first++, whole);
    }
    for (size_t i = 0; i < MOST_SHRUNK && first < end && change_of(end[-1]->counts) < -least; i++) {
        add_item(table, *--end, whole);
    }
    int64_t rest[SIDES] = {0, 0};
    for (; first < end && kind != EVENT_ITEM && kind != REGION_ITEM; first++) {
        rest[OLD] += (*first)->counts[OLD];
        rest[NEW] += (*first)->counts[NEW];
    }
    if (table->count != 0 && (rest[OLD] != 0 || rest[NEW] != 0)) {
        add_row(table, rest, whole, NULL);
    }
    return table->count != 0;
}

static void write_text_table(struct table *table, FILE *out)
{
    const char *headings[COLUMNS] = {"old", "new", "change", table->share_heading};
    int widths[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++) {
        size_t width = strlen(headings[column]);
        for (size_t i = 0; i < table->count; i++) {
            size_t length = strlen(table->rows[i].cells[column]);
            width = length > width ? length : width;
        }
        fprintf(out, "%*s  ", widths[column] = (int)width, headings[column]);
    }
    fprintf(out, "%s\n", table->heading);
    for (struct row *row = table->rows; row < table->rows + table->count; row++) {
        for (size_t column = 0; column < COLUMNS; column++) {
            fprintf(out, "%*s  ", widths[column], row->cells[column]);
        }
        fprintf(out, "%s%s%s%s\n", row->is_line ? "  " : "",
                row->name != NULL ? row->name : "all others", *row->note != '\0' ? " in " : "",
                row->note);
        free(row->name);
    }
}

/* A span of code is the one place where Markdown makes no link, mention or markup of a name. A
 * table still ends its cell at a bar. */
static void write_code(const char *text, FILE *out)
{
    fputc('`', out);
    for (const char *letter = text; *letter != '\0'; letter++) {
        bool follows_backslash = letter > text && letter[-1] == '\\';
        fputs(*letter == '`'      ? "\\x60"
              : *letter != '|'    ? (char[]){*letter, '\0'}
              : follows_backslash ? "\\x7c"
                                  : "\\|",
              out);
    }
    fputs(*text != '\0' ? "`" : " `", out);
}

static void write_markdown_table(struct table *table, FILE *out)
{
    fprintf(out, "| %s | old | new | change | %s |\n|:--|--:|--:|--:|--:|\n", table->heading,
            table->share_heading);
    for (struct row *row = table->rows; row < table->rows + table->count; row++) {
        fputs(row->name == NULL ? "| all others" : row->is_line ? "| &emsp;" : "| ", out);
        if (row->name != NULL) {
            write_code(row->name, out);
        }
        if (*row->note != '\0') {
            fputs(" in ", out);
            write_code(row->note, out);
        }
        for (size_t column = 0; column < COLUMNS; column++) {
            fprintf(out, " | %s", row->cells[column]);
        }
        fputs(" |\n", out);
        free(row->name);
    }
}

static const char *const level_words[] = {
    [BOTH_LEVELS] = "", [USER_LEVEL] = " in user mode", [KERNEL_LEVEL] = " in the kernel"};

char *comparison_subject(const struct comparison *comparison)
{
    return text_format("%s%s", comparison->event, level_words[comparison->levels]);
}

char *comparison_verdict(const struct comparison *comparison)
{
    const char *failure = comparison_fails(comparison) ? "FAIL: " : "";
    if (comparison_ends_differ(comparison)) {
        return text_format("%sThe old run ended with %s, and the new one with %s.", failure,
                           comparison->endings[OLD], comparison->endings[NEW]);
    }
    return !comparison->has_limit
               ? NULL
               : text_format("%sThat is %s the limit of +%.12Lg%s.", failure,
                             *failure != '\0' ? "above" : "within", comparison->limit,
                             comparison->is_percentage ? "%" : "");
}

static void write_all_tables(const struct comparison *comparison, bool is_markdown, FILE *out)
{
    struct table table = {0};
    const struct row *total = add_row(&table, comparison->totals, comparison->totals[OLD], NULL);
    if (is_markdown) {
        write_code(comparison->event, out);
    }
    fprintf(out, "%s%s: ", is_markdown ? "" : comparison->event, level_words[comparison->levels]);
    if (change_of(comparison->totals) == 0) {
        fprintf(out, "%s, as before\n", total->cells[NEW_COLUMN]);
    } else {
        fprintf(out, is_markdown ? "from %s to %s (**%s, %s**)\n" : "from %s to %s (%s, %s)\n",
                total->cells[OLD_COLUMN], total->cells[NEW_COLUMN], total->cells[CHANGE_COLUMN],
                total->cells[SHARE_COLUMN]);
    }
    char *verdict = comparison_verdict(comparison);
    if (verdict != NULL) {
        fprintf(out, "%s%s\n", is_markdown ? "\n" : "", verdict);
    }
    free(verdict);
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        if (make_table(comparison, kind, &table)) {
            fputc('\n', out);
            (is_markdown ? write_markdown_table : write_text_table)(&table, out);
        }
    }
}

void write_diff_text(const struct comparison *comparison, FILE *out)
{
    write_all_tables(comparison, false, out);
}

void write_diff_markdown(const struct comparison *comparison, FILE *out)
{
    write_all_tables(comparison, true, out);
}

void write_diff_functions(const struct comparison *comparison, FILE *out)
{
    struct table table;
    if (make_table(comparison, FUNCTION_ITEM, &table)) {
        write_text_table(&table, out);
    }
}
