#include "tools/test/test.h"

#include "pmusim/pmusim.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/status.h"
#include "tools/trace/trace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

struct type {
    bool (*holds)(const json_t *value);
    const char *description;
};

static bool is_string(const json_t *value)
{
    return json_is_string(value);
}

static bool is_name(const json_t *value)
{
    return json_string_length(value) != 0;
}

static bool is_boolean(const json_t *value)
{
    return json_is_boolean(value);
}

static bool is_object(const json_t *value)
{
    return json_is_object(value);
}

static bool is_strings(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!json_is_string(json_array_get(value, i))) {
            return false;
        }
    }
    return json_is_array(value);
}

static bool is_command(const json_t *value)
{
    return is_strings(value) && json_array_size(value) != 0;
}

static bool is_text(const json_t *value)
{
    return json_is_string(value) || is_strings(value);
}

static bool is_input(const json_t *value)
{
    return is_text(value) ||
           (json_object_size(value) == 1 && is_name(json_object_get(value, "file")));
}

static bool is_count(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool is_status(const json_t *value)
{
    return is_count(value) && json_integer_value(value) <= UINT8_MAX;
}

static bool is_timeout(const json_t *value)
{
    return json_number_value(value) > 0 && json_number_value(value) <= LONGEST_TIMEOUT;
}

static const struct type text_type = {is_text, "a string or an array of strings"};
static const struct type count_type = {is_count, "a whole number that is not negative"};

static const struct key {
    const char *name;
    const struct type *type; /* NULL for one that is checked separately */
} keys[] = {
    {"format", NULL},
    {"description", &text_type},
    {"guest", &(const struct type){is_name, "the path of a file"}},
    {"exec", &(const struct type){is_command, "an array of strings: a command and its arguments"}},
    {"kernel", &(const struct type){is_name, "the path or the release of a kernel"}},
    {"machine", &(const struct type){is_string, "the name of a machine"}},
    {"options", &(const struct type){is_strings, "an array of strings"}},
    {"input",
     &(const struct type){is_input, "a string or an array of strings, or {\"file\": PATH}"}},
    {"timeout", &(const struct type){is_timeout, "a number of seconds above 0, up to 1000000"}},
    {"tap", &(const struct type){is_boolean, "true or false"}},
    {"exit", &(const struct type){is_status, "a whole number from 0 to 255"}},
    {"output", NULL},
    {"output_contains", &text_type},
    {"stderr_contains", &text_type},
    {"counts", &(const struct type){is_object, "an object"}},
};

static bool check_key(const struct document *document, const char *name, const json_t *value,
                      struct pmusim_error *error)
{
    struct word_list names = {0};
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++) {
        const struct type *type = keys[i].type;
        if (strcmp(name, keys[i].name) == 0) {
            return type == NULL || type->holds(value) ||
                   document_fail(document, KEYS(name), error, "\"%s\" must be %s", name,
                                 type->description);
        }
        word_list_add(&names, "", keys[i].name);
    }
    return document_fail(document, KEYS(name), error, "unknown key \"%s\"; the keys are: %s", name,
                         names.text);
}

/* `parent` is the key of the object that holds the baseline `name`, or NULL for the root. */
static bool check_baseline(const struct document *document, const char *parent, const char *name,
                           json_t *json, const struct type *type, struct pmusim_error *error)
{
    const char *way[] = {parent, name, NULL, NULL};
    const char **start = way + (parent == NULL);
    json_t *member = NULL;
    json_object_foreach (json, way[2], member) {
        if (strcmp(way[2], "tolerance") == 0) {
            if (!tolerance_parse(member, &(struct tolerance){0})) {
                return document_fail(document, start, error,
                                     "\"tolerance\" must be a number that is not negative, or a "
                                     "percentage such as \"2.5%%\"; \"+1%%\" limits only growth");
            }
        } else if (strcmp(way[2], "value") != 0) {
            return document_fail(document, start, error,
                                 "unknown key \"%s\"; the keys here are: value, tolerance", way[2]);
        }
    }
    const json_t *value = test_baseline(json).value;
    return json_is_null(value) || type->holds(value) ||
           document_fail(document, start, error, "\"%s\" must be %s", name, type->description);
}

static bool check_baselines(const struct document *document, struct pmusim_error *error)
{
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach (json_object_get(document->root, "counts"), name, count) {
        if (!check_baseline(document, "counts", name, count, &count_type, error)) {
            return false;
        }
    }
    json_t *output = json_object_get(document->root, "output");
    return output == NULL || check_baseline(document, NULL, "output", output, &text_type, error);
}

static bool check_document(const struct document *document, struct pmusim_error *error)
{
    /* The format is checked first, since the keys of a later format are not mistakes. */
    const json_t *format = json_object_get(document->root, "format");
    if (format != NULL && json_integer_value(format) != TEST_FORMAT) {
        return document_fail(document, KEYS("format"), error,
                             "this pmusim reads format %d only; a later one needs a newer pmusim",
                             TEST_FORMAT);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (document->root, name, value) {
        if (!check_key(document, name, value, error)) {
            return false;
        }
    }
    if (json_object_get(document->root, "exec") != NULL &&
        json_object_get(document->root, "guest") != NULL) {
        return document_fail(document, KEYS("exec"), error,
                             "a test has \"exec\" or \"guest\", not both; give a kernel as "
                             "\"kernel\"");
    }
    if (json_object_get(document->root, "exec") == NULL &&
        json_object_get(document->root, "kernel") != NULL) {
        return document_fail(document, KEYS("kernel"), error, "\"kernel\" is only for \"exec\"");
    }
    const char *machine = json_string_value(json_object_get(document->root, "machine"));
    struct pmusim_error cause;
    if (machine != NULL && !pmusim_find_machine(machine, &(size_t){0}, &cause)) {
        return document_fail(document, KEYS("machine"), error, "%s", cause.message);
    }
    return check_baselines(document, error);
}

bool test_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) && strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

static char *with_suffix(const char *path, const char *old, const char *new)
{
    size_t kept = strlen(path) - (test_has_suffix(path, old) ? strlen(old) : 0);
    return text_format("%.*s%s", (int)kept, path, new);
}

/* Adds each file whose name is `path` but for the case of its suffix, lower case first. Trying
 * every spelling takes a fixed time, where reading the directory for each guest would be quadratic.
 */
static void add_spellings(const char *path, const char *suffix, struct strings *files)
{
    size_t first = files->count;
    char *name = must(strdup(path));
    char *end = name + strlen(name) - strlen(suffix);
    for (uint32_t capitals = 0; capitals < 1U << strlen(suffix); capitals++) {
        bool is_new = true;
        for (size_t i = 0; suffix[i] != '\0'; i++) {
            bool is_capital = (capitals >> i & 1) != 0;
            end[i] = (char)(is_capital ? toupper(suffix[i]) : suffix[i]);
            is_new &= !is_capital || end[i] != suffix[i];
        }
        /* On a file system that ignores case, every spelling is the same file. */
        if (is_new && lstat(name, &(struct stat){0}) == 0 &&
            (files->count == first || !is_same_path(name, files->items[first]))) {
            strings_add_copy(files, name);
        }
    }
    free(name);
}

void test_add_files_beside(const char *guest, struct strings *files)
{
    char *path = with_suffix(guest, GUEST_SUFFIX, TEST_FILE_SUFFIX);
    add_spellings(path, TEST_FILE_SUFFIX, files);
    free(path);
    if (test_has_suffix(guest, GUEST_SUFFIX)) {
        path = text_format("%s" TEST_FILE_SUFFIX, guest);
        add_spellings(path, TEST_FILE_SUFFIX, files);
        free(path);
    }
}

/* The name of the guest of a test file that names none. */
static char *default_guest(const char *test_file)
{
    char *path = with_suffix(test_file, TEST_FILE_SUFFIX, GUEST_SUFFIX);
    struct strings found = {0};
    add_spellings(path, GUEST_SUFFIX, &found);
    char *name = must(strdup(basename(found.count != 0 ? found.items[0] : path)));
    strings_free(&found);
    free(path);
    return name;
}

const char *test_implied_machine(const struct test *test)
{
    json_t *output = test_get(test, "output");
    bool has_baseline = output != NULL && !json_is_null(test_baseline(output).value);
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach (test_get(test, "counts"), name, count) {
        has_baseline |= !json_is_null(test_baseline(count).value);
    }
    return has_baseline && test_get(test, "exec") != NULL && test_get(test, "machine") == NULL
               ? "penryn"
               : NULL;
}

char *test_guest_path(const struct test *test)
{
    return text_format("%s%s", test->guest[0] == '/' ? "" : test->directory, test->guest);
}

/* A trace without a test file passes if its replay matches it, however the recorded run ended. */
static void expect_recorded_end(struct test *test)
{
    struct pmusim_error error;
    struct trace *trace = trace_open(test->name, &error);
    if (trace == NULL) {
        test->error = must(strdup(error.message));
        return;
    }
    if (trace->last.kind != TRACE_END) {
        test->error = text_format("%s: is cut short, and a test needs the whole run", test->name);
    }
    const uint64_t *end = trace->last.values;
    int status = !trace_ends_by_itself(trace)        ? STATUS_LIMIT
                 : end[END_REASON] != ENDED_BY_GUEST ? STATUS_CRASH
                                                     : status_of_exit_code((uint32_t)end[END_CODE]);
    json_object_set_new(test->document.root, "exit", json_integer(status));
    json_object_set_new(test->document.root, "tap", json_false());
    trace_close(trace);
}

void test_load(struct test *test, const char *path)
{
    const char *base = basename(path);
    *test = (struct test){
        .name = must(strdup(path)),
        .directory = must(base == path ? strdup("./") : strndup(path, (size_t)(base - path))),
    };
    if (!test_has_suffix(path, TEST_FILE_SUFFIX)) {
        char *file = with_suffix(path, GUEST_SUFFIX, TEST_FILE_SUFFIX);
        document_create(&test->document, file);
        free(file);
        test->guest = must(strdup(base));
        test->replays = is_trace_file(path);
        if (test->replays) {
            expect_recorded_end(test);
        }
        return;
    }

    struct pmusim_error error;
    if (!document_read(&test->document, path, &error) || !check_document(&test->document, &error)) {
        test->error = must(strdup(error.message));
    }
    const char *guest = json_string_value(test_get(test, "guest"));
    test->guest = guest != NULL ? must(strdup(guest)) : default_guest(path);
    char *guest_path = test_guest_path(test);
    test->replays = test_get(test, "exec") == NULL && is_trace_file(guest_path);
    free(guest_path);
}

void test_free(struct test *test)
{
    free(test->name);
    free(test->error);
    free(test->directory);
    free(test->guest);
    document_free(&test->document);
}

json_t *test_get(const struct test *test, const char *key)
{
    return json_object_get(test->document.root, key);
}

struct baseline test_baseline(const json_t *json)
{
    struct baseline baseline = {.value = json, .is_wrapped = json_is_object(json)};
    if (baseline.is_wrapped) {
        const json_t *value = json_object_get(json, "value");
        baseline.value = value != NULL ? value : json_null();
        tolerance_parse(json_object_get(json, "tolerance"), &baseline.tolerance);
    }
    return baseline;
}

char *test_text(const json_t *json)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    fputs(json_is_string(json) ? json_string_value(json) : "", out);
    for (size_t i = 0; i < json_array_size(json); i++) {
        fprintf(out, "%s\n", json_string_value(json_array_get(json, i)));
    }
    fclose(out);
    return must(text);
}

void test_add_strings(const json_t *json, struct strings *strings)
{
    if (json_is_string(json)) {
        strings_add_copy(strings, json_string_value(json));
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        strings_add_copy(strings, json_string_value(json_array_get(json, i)));
    }
}
