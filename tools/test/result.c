#include "tools/test/result.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FAILED_CHECKS = 20, MOST_OUTPUT_LINES = 10, LONGEST_LINE = 1000 };

static const struct {
    const char *label;
    const char *tally;
} words[RESULT_STATE_COUNT] = {
    [RESULT_PASSED] = {"pass", "passed"},   [RESULT_UPDATED] = {"update", "updated"},
    [RESULT_SKIPPED] = {"skip", "skipped"}, [RESULT_FAILED] = {"FAIL", "failed"},
    [RESULT_ERROR] = {"ERROR", "in error"},
};

void result_set_error(struct result *result, const char *cause)
{
    result->state = RESULT_ERROR;
    strings_free(&result->problems);
    strings_add_copy(&result->problems, cause);
}

bool result_is_bad(const struct result *result)
{
    return result->state == RESULT_FAILED || result->state == RESULT_ERROR;
}

static void print_line(const char *prefix, const char *line, FILE *out)
{
    char *text = text_printable(line, strnlen(line, LONGEST_LINE));
    fprintf(out, "       %s%s%s\n", prefix, text, strlen(line) > LONGEST_LINE ? "..." : "");
    free(text);
}

static void print_lines(const char *prefix, const struct strings *lines, size_t first, FILE *out)
{
    for (size_t i = first; i < lines->count; i++) {
        print_line(prefix, lines->items[i], out);
    }
}

static void print_failed_checks(const struct tap *tap, FILE *out)
{
    size_t printed = 0;
    for (size_t i = 0; i < tap->count && printed < MOST_FAILED_CHECKS; i++) {
        if (tap->checks[i].state == CHECK_FAILED) {
            print_line("not ok ", tap->checks[i].name, out);
            print_lines("", &tap->checks[i].notes, 0, out);
            printed++;
        }
    }
    if (printed < tap->tallies[CHECK_FAILED]) {
        fprintf(out, "       ... and %zu more\n", tap->tallies[CHECK_FAILED] - printed);
    }
}

static void print_checks_tally(const size_t tallies[CHECK_STATE_COUNT], FILE *out)
{
    size_t count = tallies[CHECK_PASSED] + tallies[CHECK_FAILED] + tallies[CHECK_SKIPPED];
    if (count == 0) {
        return;
    }
    fprintf(out, " (%zu check%s", count, count == 1 ? "" : "s");
    if (tallies[CHECK_FAILED] != 0) {
        fprintf(out, ", %zu failed", tallies[CHECK_FAILED]);
    }
    if (tallies[CHECK_SKIPPED] != 0) {
        fprintf(out, ", %zu skipped", tallies[CHECK_SKIPPED]);
    }
    fputc(')', out);
}

void result_print(const struct result *result, const char *name, FILE *out)
{
    char *printable = text_printable(name, strlen(name));
    fprintf(out, "%-6s %s", words[result->state].label, printable);
    free(printable);
    print_checks_tally(result->tap.tallies, out);
    fputc('\n', out);

    print_failed_checks(&result->tap, out);
    print_lines("", &result->problems, 0, out);
    if (!result->is_explained) {
        size_t count = result->output.count;
        print_lines("| ", &result->output,
                    count > MOST_OUTPUT_LINES ? count - MOST_OUTPUT_LINES : 0, out);
    }
    print_lines("", &result->messages, 0, out);
}

void results_print_summary(const struct result *results, size_t count, FILE *out)
{
    size_t states[RESULT_STATE_COUNT] = {0};
    size_t checks[CHECK_STATE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        states[results[i].state]++;
        for (size_t state = 0; state < CHECK_STATE_COUNT; state++) {
            checks[state] += results[i].tap.tallies[state];
        }
    }
    fprintf(out, "%zu test%s: %zu passed", count, count == 1 ? "" : "s", states[RESULT_PASSED]);
    for (size_t state = RESULT_PASSED + 1; state < RESULT_STATE_COUNT; state++) {
        if (states[state] != 0) {
            fprintf(out, ", %zu %s", states[state], words[state].tally);
        }
    }
    print_checks_tally(checks, out);
    fputc('\n', out);
}

void result_free(struct result *result)
{
    strings_free(&result->problems);
    free(result->cause);
    tap_free(&result->tap);
    strings_free(&result->output);
    strings_free(&result->messages);
}
