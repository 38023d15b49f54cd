#include "tools/test/diff.h"

#include <stdlib.h>

enum { CONTEXT = 2, LOOK_AHEAD = 200, MOST_LINES = 60 };

struct diff {
    struct strings expected;
    struct strings found;
    struct tolerance tolerance;
    struct strings *lines;
    size_t room; /* for more lines */
};

/* A line of each text. */
struct position {
    size_t expected;
    size_t found;
};

static struct strings lines_of(const char *text)
{
    struct strings lines = {0};
    if (!strings_add_lines(&lines, text)) {
        strings_add_copy(&lines, "\\ no newline at the end");
    }
    return lines;
}

static bool agree(const struct diff *diff, struct position at)
{
    return at.expected < diff->expected.count && at.found < diff->found.count &&
           tolerance_allows_line(diff->tolerance, diff->expected.items[at.expected],
                                 diff->found.items[at.found]);
}

/* The nearest place after a difference where the texts agree again, or else their ends. */
static struct position next_agreement(const struct diff *diff, struct position from)
{
    for (size_t distance = 1; distance <= LOOK_AHEAD; distance++) {
        for (size_t removed = 0; removed <= distance; removed++) {
            struct position at = {from.expected + removed, from.found + distance - removed};
            if (agree(diff, at)) {
                return at;
            }
        }
    }
    return (struct position){diff->expected.count, diff->found.count};
}

static void add_line(struct diff *diff, char *line)
{
    strings_add(diff->lines, line);
    diff->room -= diff->room != 0;
}

static void add_lines(struct diff *diff, char sign, const struct strings *text, size_t first,
                      size_t end)
{
    size_t shown = end - first < MOST_LINES / 3 ? end - first : MOST_LINES / 3;
    for (size_t i = first; i < first + shown; i++) {
        add_line(diff, text_format("%c%s", sign, text->items[i]));
    }
    if (first + shown < end) {
        add_line(diff, text_format("%c... and %zu more", sign, end - first - shown));
    }
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Lines that agree are shown only near a difference. */
static void add_context(struct diff *diff, size_t first, size_t end, bool follows, bool precedes)
{
    size_t after = follows ? least(first + CONTEXT, end) : first;
    size_t before = precedes ? end - least(CONTEXT, end - after) : end;
    add_lines(diff, ' ', &diff->found, first, after);
    if (precedes && (!follows || before > after)) {
        add_line(diff, text_format("@@ line %zu @@", before + 1));
    }
    add_lines(diff, ' ', &diff->found, before, end);
}

void diff_texts(const char *expected, const char *found, struct tolerance tolerance,
                struct strings *lines)
{
    struct diff diff = {lines_of(expected), lines_of(found), tolerance, lines, MOST_LINES};
    struct position at = {0, 0};
    for (bool follows = false;; follows = true) {
        size_t first = at.found;
        while (agree(&diff, at)) {
            at.expected++, at.found++;
        }
        bool differs = at.expected < diff.expected.count || at.found < diff.found.count;
        if (differs && diff.room == 0) {
            add_line(&diff, text_format("... and more from line %zu on", at.found + 1));
            break;
        }
        add_context(&diff, first, at.found, follows, differs);
        if (!differs) {
            break;
        }
        struct position next = next_agreement(&diff, at);
        add_lines(&diff, '-', &diff.expected, at.expected, next.expected);
        add_lines(&diff, '+', &diff.found, at.found, next.found);
        at = next;
    }
    strings_free(&diff.expected);
    strings_free(&diff.found);
}
