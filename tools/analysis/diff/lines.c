/* An edit moves lines but keeps their order, and most of them run as often as before. So the two
 * lists are aligned as a text diff would align them, such that the least count is left unexplained:
 *
 *     old     10: 50    11: 900               12: 7
 *     new     14: 50    15: 900    16: 400    17: 7        line 16 is new
 *
 * A line that has both moved and changed several times over is taken for a new one. Among equally
 * good ways, the one wins that keeps the gaps between lines. */
#include "tools/analysis/diff/lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 1 << 24, MOVE_BITS = 20, UNLIKE_FACTOR = 4 };

/* The lines of one side in one file, by number. */
struct list {
    const struct line *lines;
    size_t count;
};

enum step { PAIR, ONLY_OLD, ONLY_NEW };

static enum side side_of(const struct line *line)
{
    return line->numbers[NEW] != 0 ? NEW : OLD;
}

/* Files go by their last names, since the two builds may lie in different directories. */
static int compare_files(const struct line *a, const struct line *b)
{
    return a->file != b->file ? strcmp(basename(a->file), basename(b->file)) : 0;
}

static int compare_places(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    int order = compare_files(a, b);
    order = order != 0 ? order : (int)side_of(a) - (int)side_of(b);
    uint32_t first = a->numbers[side_of(a)];
    uint32_t second = b->numbers[side_of(b)];
    return order != 0 ? order : (first > second) - (first < second);
}

static int compare_changes(const void *left, const void *right)
{
    int64_t first = change_of(((const struct line *)left)->counts);
    int64_t second = change_of(((const struct line *)right)->counts);
    return first != second ? (first < second) - (first > second) : compare_places(left, right);
}

static int64_t shift_of(struct list older, struct list newer, size_t i, size_t j)
{
    return (int64_t)newer.lines[j].numbers[NEW] - older.lines[i].numbers[OLD];
}

/* The price of the best alignment of the rest, and how far its first pair has moved. */
struct cell {
    long double price;
    int64_t shift;
    bool has_pair;
};

/* Fills in the step to take from each pair of positions, working from the ends. */
static void choose_steps(struct list older, struct list newer, uint8_t *steps)
{
    const long double move = 1.0L / (1 << MOVE_BITS);
    struct cell *cells = must(calloc(2 * (newer.count + 1), sizeof *cells));
    for (size_t i = older.count + 1; i-- > 0;) {
        struct cell *row = &cells[i % 2 * (newer.count + 1)];
        const struct cell *below = &cells[(i + 1) % 2 * (newer.count + 1)];
        for (size_t j = newer.count + (i < older.count); j-- > 0;) {
            struct cell ways[] = {{.price = HUGE_VALL}, {.price = HUGE_VALL}, {.price = HUGE_VALL}};
            if (i < older.count && j < newer.count) {
                int64_t shift = shift_of(older, newer, i, j);
                int64_t before = older.lines[i].counts[OLD];
                int64_t after = newer.lines[j].counts[NEW];
                bool moves = shift != (below[j + 1].has_pair ? below[j + 1].shift : shift);
                bool is_unlike = before / UNLIKE_FACTOR > after || after / UNLIKE_FACTOR > before;
                long double change =
                    moves && is_unlike ? HUGE_VALL : (long double)llabs(after - before);
                ways[PAIR] = (struct cell){
                    below[j + 1].price + change + (2 * moves + (change != 0)) * move, shift, true};
            }
            if (i < older.count) {
                ways[ONLY_OLD] = below[j];
                ways[ONLY_OLD].price += (long double)older.lines[i].counts[OLD] + move;
            }
            if (j < newer.count) {
                ways[ONLY_NEW] = row[j + 1];
                ways[ONLY_NEW].price += (long double)newer.lines[j].counts[NEW] + move;
            }
            enum step best = ways[ONLY_OLD].price < ways[PAIR].price ? ONLY_OLD : PAIR;
            best = ways[ONLY_NEW].price < ways[best].price ? ONLY_NEW : best;
            row[j] = ways[best];
            steps[i * (newer.count + 1) + j] = (uint8_t)best;
        }
    }
    free(cells);
}

/* For a function too long to align: lines pair by their distance from the first. */
static enum step step_by_number(struct list older, struct list newer, size_t i, size_t j)
{
    int64_t ahead = i == older.count ? -1
                    : j == newer.count
                        ? 1
                        : shift_of(older, newer, i, j) - shift_of(older, newer, 0, 0);
    return ahead == 0 ? PAIR : ahead > 0 ? ONLY_OLD : ONLY_NEW;
}

static struct line *align(struct list older, struct list newer, struct line *out)
{
    uint8_t *steps = NULL;
    if ((older.count + 1) * (newer.count + 1) <= MOST_CELLS) {
        steps = must(malloc((older.count + 1) * (newer.count + 1)));
        choose_steps(older, newer, steps);
    }
    for (size_t i = 0, j = 0; i < older.count || j < newer.count; out++) {
        enum step step =
            steps != NULL ? steps[i * (newer.count + 1) + j] : step_by_number(older, newer, i, j);
        *out = step == ONLY_OLD ? older.lines[i] : newer.lines[j++];
        if (step != ONLY_NEW) {
            out->numbers[OLD] = older.lines[i].numbers[OLD];
            out->counts[OLD] = older.lines[i++].counts[OLD];
        }
    }
    free(steps);
    return out;
}

static size_t merge_equal(struct line *lines, size_t count)
{
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (compare_places(&lines[kept - 1], &lines[i]) != 0) {
            lines[kept++] = lines[i];
        } else {
            lines[kept - 1].counts[OLD] += lines[i].counts[OLD];
            lines[kept - 1].counts[NEW] += lines[i].counts[NEW];
        }
    }
    return kept;
}

void lines_match(struct item *item)
{
    if (item->line_count == 0) {
        return;
    }
    struct line *lines = item->lines;
    qsort(lines, item->line_count, sizeof *lines, compare_places);
    const struct line *end = lines + merge_equal(lines, item->line_count);
    struct line *out = item->lines = must(calloc(item->line_count, sizeof *lines));
    for (const struct line *first = lines, *next = lines; first < end; first = next) {
        struct list older = {first, 0};
        for (; next < end && compare_files(first, next) == 0; next++) {
            older.count += side_of(next) == OLD;
        }
        out = align(older, (struct list){first + older.count, (size_t)(next - first) - older.count},
                    out);
    }
    item->line_count = (size_t)(out - item->lines);
    qsort(item->lines, item->line_count, sizeof *lines, compare_changes);
    free(lines);
}
