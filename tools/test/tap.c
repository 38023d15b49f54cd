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

/* Returns what follows `word` at the start of a line, or NULL. */
static const char *after_word(const char *line, const char *word)
{
    size_t length = strlen(word);
    bool matches = strncmp(line, word, length) == 0 &&
                   (line[length] == '\0' || isblank((unsigned char)line[length]));
    return matches ? skip_spaces(line + length) : NULL;
}

/* As in "ok 3 - name # SKIP why". A description writes its own '#' as "\#". */
static bool has_directive(const char *text, const char *directive)
{
    for (const char *mark = strchr(text, '#'); mark != NULL; mark = strchr(mark + 1, '#')) {
        if ((mark == text || mark[-1] != '\\') &&
            strncasecmp(skip_spaces(mark + 1), directive, strlen(directive)) == 0) {
            return true;
        }
    }
    return false;
}

static void add_check(struct tap *tap, bool is_ok, const char *rest)
{
    struct check check = {.state = is_ok ? CHECK_PASSED : CHECK_FAILED};
    if (has_directive(rest, is_ok ? "skip" : "todo")) {
        check.state = CHECK_SKIPPED;
    }
    check.name = isdigit((unsigned char)*rest)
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
    *planned += count;
    return skip_spaces(rest + (*rest == '#'));
}

void tap_read(struct tap *tap, const char *output)
{
    struct strings lines = {0};
    strings_add_lines(&lines, output);
    const char *plan_comment = NULL;
    size_t planned = 0;
    struct strings *notes = NULL;
    for (size_t i = 0; i < lines.count && tap->problem == NULL; i++) {
        const char *line = lines.items[i];
        const char *passed = after_word(line, "ok");
        const char *failed = after_word(line, "not ok");
        const char *comment = read_plan(line, &planned);
        if (passed != NULL || failed != NULL) {
            add_check(tap, passed != NULL, passed != NULL ? passed : failed);
            notes = failed != NULL ? &tap->checks[tap->count - 1].notes : NULL;
        } else if (comment != NULL) {
            plan_comment = comment;
        } else if (strncmp(line, "Bail out!", strlen("Bail out!")) == 0) {
            tap->problem = must(strdup(line));
        } else if (notes != NULL && notes->count < MOST_NOTES && (*line == '#' || *line == ' ')) {
            strings_add_copy(notes, line);
        }
    }
    if (plan_comment != NULL && tap->problem == NULL) {
        if (planned != tap->count) {
            tap->problem = text_format("checks: planned %zu, found %zu", planned, tap->count);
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
