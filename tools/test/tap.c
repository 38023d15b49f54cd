#include "tools/test/tap.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_NOTES = 20 };

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* Returns what follows the "ok" of a passed check, or NULL. A line such as "ok, booting" is none.
 */
static const char *after_ok(const char *line)
{
    size_t length = strlen("ok");
    bool matches = strncmp(line, "ok", length) == 0 &&
                   (line[length] == '\0' || isblank((unsigned char)line[length]));
    return matches ? skip_spaces(line + length) : NULL;
}

/* Whether `text` starts with `word`, and no letter, digit or underscore follows. */
static bool starts_with_word(const char *text, const char *word,
                             int (*compare)(const char *, const char *, size_t))
{
    size_t length = strlen(word);
    return compare(text, word, length) == 0 && !isalnum((unsigned char)text[length]) &&
           text[length] != '_';
}

/* As in "ok 3 - name # SKIP why". Only the first '#' that no backslash escapes can start one. */
static bool has_directive(const char *text, const char *directive)
{
    while (*text != '\0' && *text != '#') {
        text += text[0] == '\\' && text[1] != '\0' ? 2 : 1;
    }
    return *text == '#' && starts_with_word(skip_spaces(text + 1), directive, strncasecmp);
}

/* Keeps the first problem, since later ones tend to follow from it. */
static void note_problem(struct tap *tap, char *problem)
{
    if (tap->problem == NULL) {
        tap->problem = problem;
    } else {
        free(problem);
    }
}

static void add_check(struct tap *tap, bool is_ok, const char *rest)
{
    struct check check = {.state = is_ok ? CHECK_PASSED : CHECK_FAILED};
    if (has_directive(rest, is_ok ? "skip" : "todo")) {
        check.state = CHECK_SKIPPED;
    }
    bool is_numbered = isdigit((unsigned char)*rest);
    if (is_numbered && strtoull(rest, NULL, 10) != tap->count + 1) {
        note_problem(tap, text_format("checks out of sequence: expected number %zu, found %.*s",
                                      tap->count + 1, (int)strspn(rest, "0123456789"), rest));
    }
    check.name = is_numbered
                     ? must(strdup(rest))
                     : text_format("%zu%s%s", tap->count + 1, *rest != '\0' ? " " : "", rest);
    tap->checks = grown(tap->checks, tap->count, sizeof check);
    tap->checks[tap->count++] = check;
    tap->tallies[check.state]++;
}

/* Returns the comment that follows a plan, which may be empty; or NULL if this is no plan. */
static const char *read_plan(const char *line, size_t *planned)
{
    if (strncmp(line, "1..", 3) != 0 || !isdigit((unsigned char)line[3])) {
        return NULL;
    }
    char *end = NULL;
    size_t count = strtoul(line + 3, &end, 10);
    const char *rest = skip_spaces(end);
    if (*rest != '\0' && *rest != '#') {
        return NULL;
    }
    *planned = count;
    return skip_spaces(rest + (*rest == '#'));
}

void tap_read(struct tap *tap, const char *output)
{
    struct strings lines = {0};
    strings_add_lines(&lines, output);
    const char *plan_comment = NULL;
    size_t planned = 0;
    size_t checks_before_plan = 0;
    struct strings *notes = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *passed = after_ok(line);
        const char *comment = read_plan(line, &planned);
        if (passed != NULL) {
            add_check(tap, true, passed);
            notes = NULL;
        } else if (starts_with_word(line, "not ok", strncmp)) {
            add_check(tap, false, skip_spaces(line + strlen("not ok")));
            notes = &tap->checks[tap->count - 1].notes;
        } else if (comment != NULL) {
            if (plan_comment != NULL) {
                note_problem(tap, text_format("more than one plan: %s", line));
            }
            plan_comment = comment;
            checks_before_plan = tap->count;
        } else if (strncmp(skip_spaces(line), "Bail out!", strlen("Bail out!")) == 0) {
            free(tap->problem); /* the guest's own reason says more */
            tap->problem = must(strdup(skip_spaces(line)));
            break;
        } else if (notes != NULL && notes->count < MOST_NOTES && (*line == '#' || *line == ' ')) {
            strings_add_copy(notes, line);
        }
    }
    if (plan_comment != NULL && tap->problem == NULL) {
        if (planned != tap->count) {
            tap->problem = text_format("checks: planned %zu, found %zu", planned, tap->count);
        } else if (checks_before_plan != 0 && checks_before_plan != tap->count) {
            tap->problem = must(strdup("the plan must come before all checks or after them"));
        } else if (planned == 0) {
            tap->skip_reason = must(strdup(*plan_comment != '\0' ? plan_comment : "no checks"));
        }
    }
    strings_free(&lines);
}

void tap_free(struct tap *tap)
{
    for (size_t i = 0; i < tap->count; i++) {
        free(tap->checks[i].name);
        strings_free(&tap->checks[i].notes);
    }
    free(tap->checks);
    free(tap->problem);
    free(tap->skip_reason);
}
