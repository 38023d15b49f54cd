#include "tools/test/junit.h"

#include <stdlib.h>
#include <string.h>

/* XML parsers refuse very long texts, libxml2 from 10 MB on. */
enum { LONGEST_LINE = 4096 };

struct totals {
    size_t tests;
    size_t failures;
    size_t errors;
    size_t skipped;
    double seconds;
};

/* Fit for an attribute as well as for an element. */
static void print_text(const char *bytes, FILE *out)
{
    char *text = text_printable(bytes, strnlen(bytes, LONGEST_LINE));
    for (const char *character = text; *character != '\0'; character++) {
        if (strchr("<>&\"\t\n", *character) != NULL) {
            fprintf(out, "&#%d;", *character);
        } else {
            fputc(*character, out);
        }
    }
    free(text);
}

static void print_attribute(const char *name, const char *value, FILE *out)
{
    fprintf(out, " %s=\"", name);
    print_text(value, out);
    fputc('"', out);
}

static void print_element(const char *tag, const char *message, const struct strings *lines,
                          FILE *out)
{
    fprintf(out, "<%s", tag);
    if (*message != '\0') {
        print_attribute("message", message, out);
    }
    fputc('>', out);
    for (size_t i = 0; i < lines->count; i++) {
        print_text(lines->items[i], out);
        fputc('\n', out);
    }
    fprintf(out, "</%s>", tag);
}

static void open_case(const char *test, const char *name, double seconds, FILE *out)
{
    fputs("    <testcase", out);
    print_attribute("classname", test, out);
    print_attribute("name", name, out);
    fprintf(out, " time=\"%.3f\">", seconds);
}

/* The element inside the <testcase> of the run itself, or NULL. Failed checks have cases of their
 * own. */
static const char *run_element(const struct result *result)
{
    static const char *const tags[RESULT_STATE_COUNT] = {
        [RESULT_SKIPPED] = "skipped", [RESULT_FAILED] = "failure", [RESULT_ERROR] = "error"};
    return result->problems.count != 0 ? tags[result->state] : NULL;
}

static void add_result(struct totals *totals, const struct result *result)
{
    totals->tests += 1 + result->tap.count;
    totals->failures += result->tap.tallies[CHECK_FAILED] +
                        (result->state == RESULT_FAILED && run_element(result) != NULL);
    totals->errors += result->state == RESULT_ERROR;
    totals->skipped += result->tap.tallies[CHECK_SKIPPED] + (result->state == RESULT_SKIPPED);
    totals->seconds += result->seconds;
}

/* Jenkins' schema, junit-10.xsd, does not allow `skipped` on the root. */
static void open_group(bool is_root, const char *name, const struct result *results, size_t count,
                       FILE *out)
{
    struct totals totals = {0};
    for (size_t i = 0; i < count; i++) {
        add_result(&totals, &results[i]);
    }
    fputs(is_root ? "<testsuites" : "  <testsuite", out);
    print_attribute("name", name, out);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", totals.tests, totals.failures,
            totals.errors);
    if (!is_root) {
        fprintf(out, " skipped=\"%zu\"", totals.skipped);
    }
    fprintf(out, " time=\"%.3f\">\n", totals.seconds);
}

static void print_suite(const char *name, const struct result *result, FILE *out)
{
    open_group(false, name, result, 1, out);
    open_case(name, "run", result->seconds, out);
    if (run_element(result) != NULL) {
        print_element(run_element(result),
                      result->cause != NULL ? result->cause : result->problems.items[0],
                      &result->problems, out);
    }
    if (result->state == RESULT_FAILED) {
        print_element("system-out", "", &result->output, out);
        print_element("system-err", "", &result->messages, out);
    }
    fputs("</testcase>\n", out);

    for (size_t i = 0; i < result->tap.count; i++) {
        const struct check *check = &result->tap.checks[i];
        open_case(name, check->name, 0, out);
        if (check->state != CHECK_PASSED) {
            print_element(check->state == CHECK_FAILED ? "failure" : "skipped", check->name,
                          &check->notes, out);
        }
        fputs("</testcase>\n", out);
    }
    fputs("  </testsuite>\n", out);
}

bool junit_write(const struct output_file *file, const struct suite *suite,
                 const struct result *results, struct pmusim_error *error)
{
    char *xml = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&xml, &size));
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    open_group(true, "pmusim", results, suite->count, out);
    for (size_t i = 0; i < suite->count; i++) {
        print_suite(suite->tests[i].name, &results[i], out);
    }
    fputs("</testsuites>\n", out);
    fclose(out);
    bool written = output_file_write(file, must(xml), size, error);
    free(xml);
    return written;
}
