#include "tools/test/evaluate.h"

#include "common/number.h"
#include "tools/support/message.h"
#include "tools/support/status.h"
#include "tools/test/cause.h"
#include "tools/test/diff.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_LINES = 200 };

/* Every difference from a baseline is also written into the test's document, which is saved only
 * for --update. */
struct evaluation {
    struct test *test;
    const struct capture *capture;
    struct result *result;
    bool forbids_update; /* something is wrong that no new baseline should hide */
    bool updates;
};

static void add_problem(struct evaluation *evaluation, char *problem)
{
    strings_add(&evaluation->result->problems, problem);
}

static void add_fatal_problem(struct evaluation *evaluation, char *problem)
{
    add_problem(evaluation, problem);
    evaluation->forbids_update = true;
}

/* A name is an event, or a path from the root of the stats such as "pmu.overflows". */
static const json_t *find_count(const json_t *stats, const char *name)
{
    const json_t *count = json_object_get(json_object_get(stats, "events"), name);
    if (count != NULL) {
        return count;
    }
    count = stats;
    char *path = must(strdup(name));
    for (char *rest = path; rest != NULL;) {
        count = json_object_get(count, strsep(&rest, "."));
    }
    free(path);
    return json_is_integer(count) ? count : NULL;
}

static bool has_baselines(const struct test *test)
{
    return test_get(test, "output") != NULL || test_get(test, "output_contains") != NULL ||
           test_get(test, "counts") != NULL;
}

static const char *status_meaning(const struct capture *capture)
{
    const char *reason =
        json_string_value(json_object_get(json_object_get(capture->stats, "exit"), "reason"));
    if (reason == NULL) {
        return capture->status == STATUS_CRASH ? " (the emulator failed)"
                                               : " (the guest could not be run)";
    }
    if (strcmp(reason, "limit") == 0) {
        return " (the limit was reached; --max-insns raises it)";
    }
    if (strcmp(reason, "guest") != 0) {
        return capture->status == STATUS_CHECK_FAILED ? " (a check failed)"
               : capture->status == STATUS_CRASH      ? " (the guest crashed or can never wake)"
                                                      : " (the run was cut short)";
    }
    bool is_own = json_integer_value(find_count(capture->stats, "exit.code")) == capture->status;
    return capture->status == STATUS_CHECK_FAILED && !is_own ? " (a check failed)" : "";
}

static void evaluate_exit(struct evaluation *evaluation)
{
    const struct capture *capture = evaluation->capture;
    const json_t *expected = test_get(evaluation->test, "exit");
    if (capture->abnormal_end != NULL) {
        add_fatal_problem(evaluation, must(strdup(capture->abnormal_end)));
    } else if (capture->stats == NULL && capture->status != STATUS_BAD_INPUT &&
               capture->status != STATUS_CRASH) {
        add_fatal_problem(evaluation, text_format("the run gave no stats; \"options\" may not hold "
                                                  "--stats or --help"));
    } else if (capture->status != json_integer_value(expected)) {
        const char *meaning = status_meaning(capture);
        add_problem(evaluation,
                    text_format("exit: expected %d, found %d%s", (int)json_integer_value(expected),
                                capture->status, meaning));

        /* Where a file leaves the status out, 0 is a demand and not a baseline. */
        bool is_blank =
            evaluation->test->document.original != NULL && !has_baselines(evaluation->test);
        evaluation->forbids_update |= *meaning != '\0' || (expected == NULL && !is_blank);
        document_set(&evaluation->test->document, KEYS("exit"),
                     must(json_integer(capture->status)));
    }
}

static void evaluate_tap(struct evaluation *evaluation)
{
    struct tap *tap = &evaluation->result->tap;
    if (!json_is_false(test_get(evaluation->test, "tap"))) {
        tap_read(tap, evaluation->capture->output);
    }
    if (tap->problem != NULL) {
        add_fatal_problem(evaluation, must(strdup(tap->problem)));
    }
    evaluation->forbids_update |= tap->tallies[CHECK_FAILED] != 0;
    evaluation->result->is_explained |= tap->tallies[CHECK_FAILED] != 0;
}

static void evaluate_contents(struct evaluation *evaluation, const char *key, const char *text)
{
    struct strings parts = {0};
    test_add_strings(test_get(evaluation->test, key), &parts);
    for (size_t i = 0; i < parts.count; i++) {
        char *part = text_printable(parts.items[i], strlen(parts.items[i]));
        if (strstr(text, part) == NULL) {
            add_fatal_problem(evaluation, text_format("%s: \"%s\" was not printed", key, part));
        }
        free(part);
    }
    strings_free(&parts);
}

/* An array of lines reads and merges best, but cannot show that the last newline is missing. */
static json_t *output_as_json(const char *output, bool as_string)
{
    struct strings lines = {0};
    as_string |= !strings_add_lines(&lines, output);
    json_t *json = must(as_string ? json_string(output) : json_array());
    for (size_t i = 0; !as_string && i < lines.count; i++) {
        json_array_append_new(json, must(json_string(lines.items[i])));
    }
    strings_free(&lines);
    return json;
}

static void evaluate_output(struct evaluation *evaluation, struct baseline baseline)
{
    const char *output = evaluation->capture->output;
    char *written = test_text(baseline.value);
    char *expected = text_printable(written, strlen(written));
    struct strings diff = {0};
    diff_texts(expected, output, baseline.tolerance, &diff);
    if (json_is_null(baseline.value)) {
        add_problem(evaluation, must(strdup("output: no baseline yet")));
    } else if (diff.count != 0) {
        add_problem(evaluation, must(strdup("output differs (- expected, + found):")));
        for (size_t i = 0; i < diff.count; i++) {
            strings_add_copy(&evaluation->result->problems, diff.items[i]);
        }
        evaluation->result->is_explained = true;
    }
    if (json_is_null(baseline.value) || diff.count != 0) {
        document_set(&evaluation->test->document,
                     KEYS("output", baseline.is_wrapped ? "value" : NULL),
                     output_as_json(output, json_is_string(baseline.value)));
    }
    strings_free(&diff);
    free(expected);
    free(written);
}

static char *describe_difference(const char *name, struct baseline baseline, json_int_t found)
{
    if (json_is_null(baseline.value)) {
        return text_format("%s: no baseline yet, found %s", name, grouped((uint64_t)found).text);
    }
    json_int_t expected = json_integer_value(baseline.value);
    char within[64] = "";
    if (baseline.tolerance.amount != 0 || baseline.tolerance.is_one_sided) {
        snprintf(within, sizeof within, " within %s%.12Lg%s",
                 baseline.tolerance.is_one_sided ? "+" : "", baseline.tolerance.amount,
                 baseline.tolerance.is_percentage ? "%" : "");
    }
    return text_format("%s: expected %s%s, found %s (%c%s)", name, grouped((uint64_t)expected).text,
                       within, grouped((uint64_t)found).text, found > expected ? '+' : '-',
                       grouped((uint64_t)llabs(found - expected)).text);
}

static char *describe_improvement(const char *name, struct baseline baseline, json_int_t found)
{
    json_int_t expected = json_integer_value(baseline.value);
    return text_format("%s: improved from %s to %s (-%.2f%%); --update keeps that", name,
                       grouped((uint64_t)expected).text, grouped((uint64_t)found).text,
                       100 * (double)(expected - found) / (double)expected);
}

static bool fail_count_name(const struct evaluation *evaluation, const char *name,
                            struct pmusim_error *error)
{
    struct word_list names = {0};
    json_t *events = json_object_get(evaluation->capture->stats, "events");
    for (void *at = json_object_iter(events); at != NULL; at = json_object_iter_next(events, at)) {
        word_list_add(&names, "", json_object_iter_key(at));
    }
    return document_fail(&evaluation->test->document, KEYS("counts", name), error,
                         "unknown count \"%s\"; the counts are: %s, and paths in the stats such as "
                         "levels.user.loads and pmu.overflows",
                         name, names.text);
}

static bool evaluate_counts(struct evaluation *evaluation, struct pmusim_error *error)
{
    const char *name = NULL;
    json_t *json = NULL;
    json_object_foreach (test_get(evaluation->test, "counts"), name, json) {
        const json_t *count = find_count(evaluation->capture->stats, name);
        if (count == NULL) {
            return fail_count_name(evaluation, name, error);
        }
        json_int_t found = json_integer_value(count);
        struct baseline baseline = test_baseline(json);
        bool has_improved =
            baseline.tolerance.is_one_sided && found < json_integer_value(baseline.value);
        if (has_improved && !evaluation->updates) {
            strings_add(&evaluation->result->messages, describe_improvement(name, baseline, found));
        } else if (has_improved || json_is_null(baseline.value) ||
                   !tolerance_allows(baseline.tolerance,
                                     (long double)json_integer_value(baseline.value),
                                     (long double)found)) {
            add_problem(evaluation, describe_difference(name, baseline, found));
            evaluation->result->counts_differ = true;
            document_set(&evaluation->test->document,
                         KEYS("counts", name, baseline.is_wrapped ? "value" : NULL),
                         must(json_integer(found)));
        }
    }
    return true;
}

static void add_first_baselines(struct evaluation *evaluation)
{
    struct test *test = evaluation->test;
    bool is_blank = !has_baselines(test);
    if (test->document.original == NULL) {
        document_set(&test->document, KEYS("format"), must(json_integer(TEST_FORMAT)));
        document_set(&test->document, KEYS("guest"), must(json_string(test->guest)));
    }
    if (is_blank) {
        document_set(&test->document, KEYS("output"),
                     output_as_json(evaluation->capture->output, false));
    }
    const json_t *counts = test_get(test, "counts");
    if (is_blank || (counts != NULL && json_object_size(counts) == 0)) {
        document_set(&test->document, KEYS("counts"),
                     json_incref(json_object_get(evaluation->capture->stats, "events")));
        add_problem(evaluation, text_format("wrote first baselines to %s", test->document.path));
    }
}

/* So that a command's baselines outlast a change of exec's default. */
static void name_machine(struct evaluation *evaluation)
{
    struct test *test = evaluation->test;
    if (test_get(test, "exec") != NULL && test_get(test, "machine") == NULL) {
        document_set(&test->document, KEYS("machine"),
                     json_incref(json_object_get(evaluation->capture->stats, "machine")));
    }
}

static void keep_last_lines(struct strings *kept, const char *text)
{
    const char *start = strchr(text, '\0');
    for (size_t lines = 0; start > text; start--) {
        if (start[-1] == '\n' && lines++ == KEPT_LINES) {
            break;
        }
    }
    strings_add_lines(kept, start);
}

static bool can_be_named_in_json(const struct test *test, struct pmusim_error *error)
{
    json_t *name = json_string(test->guest);
    bool is_valid = name != NULL;
    json_decref(name);
    return is_valid ||
           pmusim_fail(error, "%s: a test file can only name a guest in UTF-8", test->name);
}

static bool try_test(struct evaluation *evaluation, struct pmusim_error *error)
{
    const struct capture *capture = evaluation->capture;
    struct result *result = evaluation->result;
    evaluate_exit(evaluation);
    bool ended_well = !evaluation->forbids_update;
    evaluate_tap(evaluation);
    evaluate_contents(evaluation, "output_contains", capture->output);
    evaluate_contents(evaluation, "stderr_contains", capture->messages);
    if (test_get(evaluation->test, "output") != NULL) {
        evaluate_output(evaluation, test_baseline(test_get(evaluation->test, "output")));
    }
    if (capture->stats != NULL && capture->abnormal_end == NULL) {
        if (!evaluate_counts(evaluation, error)) {
            return false;
        }
    } else if (ended_well && test_get(evaluation->test, "counts") != NULL) {
        add_fatal_problem(evaluation, must(strdup("counts: there are none, since no guest ran")));
    }

    if (evaluation->forbids_update || (!evaluation->updates && result->problems.count != 0)) {
        result->state = RESULT_FAILED;
        return true;
    }
    if (result->tap.skip_reason != NULL && result->problems.count == 0) {
        result->state = RESULT_SKIPPED;
        strings_add_copy(&result->problems, result->tap.skip_reason);
        return true;
    }
    if (evaluation->updates && capture->stats != NULL) {
        if (!can_be_named_in_json(evaluation->test, error)) {
            return false;
        }
        add_first_baselines(evaluation);
        name_machine(evaluation);
    }
    result->state = result->problems.count == 0 ? RESULT_PASSED : RESULT_UPDATED;
    return result->state == RESULT_PASSED || document_save(&evaluation->test->document, error);
}

void evaluate_run(struct test *test, const struct capture *capture, bool update,
                  struct result *result)
{
    struct pmusim_error error;
    result->seconds = capture->seconds;
    bool ends_wrongly = capture->abnormal_end != NULL ||
                        capture->status != json_integer_value(test_get(test, "exit"));
    if (!try_test(&(struct evaluation){test, capture, result, false, update}, &error)) {
        result_set_error(result, error.message);
    } else if (result->state == RESULT_FAILED) {
        keep_last_lines(&result->output, capture->output);
        keep_last_lines(&result->messages, capture->messages);
        if (ends_wrongly) {
            result->cause = find_cause(capture->messages, capture->abnormal_end == NULL &&
                                                              *status_meaning(capture) != '\0');
        }
    }
}
