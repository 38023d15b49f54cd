#include "tools/test/traces.h"

#include "tools/support/directories.h"
#include "tools/support/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 200 };

/* The test's path, with each slash as a percent sign, so that two tests cannot share it. */
static char *path_for(const struct test *test, const char *directory)
{
    const char *name = test->name + (strncmp(test->name, "./", 2) == 0 ? 2 : 0);
    size_t length =
        strlen(name) - (text_ends_with(name, TEST_FILE_SUFFIX) ? strlen(TEST_FILE_SUFFIX) : 0);
    size_t skipped = length > LONGEST_NAME ? length - LONGEST_NAME : 0;
    char *path = text_format("%s/%.*s.trace", directory, (int)(length - skipped), name + skipped);
    for (char *slash = path + strlen(directory) + 1; (slash = strchr(slash, '/')) != NULL;) {
        *slash = '%';
    }
    return path;
}

/* A command's trace holds the files that it has read, so it `is_private`. */
static bool save(FILE *trace, size_t size, bool is_private, const char *directory, const char *path,
                 struct pmusim_error *error)
{
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(trace), 0);
    if (bytes == MAP_FAILED) {
        return pmusim_fail(error, "%s: %s", path, strerror(errno));
    }
    struct output_file file;
    make_directories(directory);
    bool is_open = output_file_open(&file, path, error);
    file.mode &= is_private ? S_IRWXU : ALLPERMS;
    bool is_saved = is_open && output_file_write(&file, bytes, size, error);
    output_file_close(&file);
    munmap(bytes, size);
    return is_saved;
}

/* The run's options that the replay needs in order to fail in the same way. */
static char *checks_of(const struct test *test, const struct runner_settings *settings)
{
    static const char *const checks[] = {"--engine=step", "--verify", "--lint", "--strict"};
    struct strings options = {0};
    test_add_strings(test_get(test, "options"), &options);
    char *text = must(strdup(""));
    for (size_t i = 0; i < sizeof checks / sizeof checks[0]; i++) {
        if (strings_contain(&options, checks[i]) ||
            strings_contain(&settings->job.overrides, checks[i])) {
            char *longer = text_format("%s %s", text, checks[i]);
            free(text);
            text = longer;
        }
    }
    strings_free(&options);
    return text;
}

void keep_trace(const struct test *test, FILE *trace, const struct runner_settings *settings,
                struct result *result)
{
    struct stat status;
    if (fstat(fileno(trace), &status) != 0 || (status.st_size == 0 && !test->replays)) {
        return;
    }
    struct pmusim_error error;
    char *path = test->replays ? test_guest_path(test) : path_for(test, settings->trace_directory);
    if (!test->replays && !save(trace, (size_t)status.st_size, test_get(test, "exec") != NULL,
                                settings->trace_directory, path, &error)) {
        strings_add(&result->messages, text_format("the trace was not kept: %s", error.message));
    } else if (result->state == RESULT_FAILED) {
        char *checks = checks_of(test, settings);
        char *word = text_as_shell_word(path);
        strings_add(&result->messages, text_format("to replay it: pmusim replay%s %s%s", checks,
                                                   *path == '-' ? "./" : "", word));
        free(checks);
        free(word);
    }
    free(path);
}
