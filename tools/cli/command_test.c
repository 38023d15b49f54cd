/* pmusim test */
#include "tools/cli/commands.h"
#include "tools/run/run_options.h"
#include "tools/support/message.h"
#include "tools/support/signals.h"
#include "tools/support/status.h"
#include "tools/support/values.h"
#include "tools/test/junit.h"
#include "tools/test/runner.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TRACES ".pmusim-traces" /* hidden, so that a search for tests passes it by */

enum { STATUS_TESTS_FAILED = 1 };

struct test_options {
    struct strings paths;
    struct runner_settings runner;
    const char *junit_path; /* or NULL */
    uint64_t shard;
    uint64_t shard_count;
};

static bool take_path(void *settings, const char *value, struct pmusim_error *error)
{
    strings_add_copy(&((struct test_options *)settings)->paths, value);
    return *value != '\0' || pmusim_fail(error, "a path is empty");
}

static bool take_jobs(void *settings, const char *value, struct pmusim_error *error)
{
    uint64_t jobs = 0;
    bool is_valid = parse_number(value, &jobs, error) && jobs != 0;
    ((struct test_options *)settings)->runner.jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS;
    return is_valid || pmusim_fail(error, "'%s' is not a whole number above 0", value);
}

static bool take_junit(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct test_options *)settings)->junit_path = value;
    if (test_has_suffix(value, TEST_FILE_SUFFIX) || test_has_suffix(value, GUEST_SUFFIX)) {
        return pmusim_fail(error, "'%s' is named like a test; name an XML file to write", value);
    }
    return *value != '\0' || pmusim_fail(error, "the file name is empty");
}

static bool take_update(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    ((struct test_options *)settings)->runner.update = true;
    return true;
}

static bool take_traces(void *settings, const char *value, struct pmusim_error *error)
{
    ((struct test_options *)settings)->runner.trace_directory = value;
    return *value != '\0' || pmusim_fail(error, "the directory's name is empty");
}

static bool take_keep_traces(void *settings, const char *value, struct pmusim_error *error)
{
    (void)value, (void)error;
    ((struct test_options *)settings)->runner.keeps_every_trace = true;
    return true;
}

static bool take_shard(void *settings, const char *value, struct pmusim_error *error)
{
    struct test_options *options = settings;
    const char *slash = strchrnul(value, '/');
    char *index = must(strndup(value, (size_t)(slash - value)));
    bool is_valid = *slash == '/' && parse_number(index, &options->shard, error) &&
                    parse_number(slash + 1, &options->shard_count, error) && options->shard >= 1 &&
                    options->shard <= options->shard_count;
    free(index);
    return is_valid || pmusim_fail(error, "'%s' is not I/N with 1 <= I <= N, such as 2/4", value);
}

static bool take_timeout(void *settings, const char *value, struct pmusim_error *error)
{
    char *end = NULL;
    double seconds = strtod(value, &end);
    ((struct test_options *)settings)->runner.job.timeout = seconds;
    return (*end == '\0' && seconds > 0 && seconds <= LONGEST_TIMEOUT) ||
           pmusim_fail(error, "'%s' is not a number of seconds above 0, up to %d", value,
                       LONGEST_TIMEOUT);
}

/* Adds an option of `run` to a list, once `run` has accepted its value. */
static bool pass_on(struct strings *list, const char *name, const char *value,
                    struct pmusim_error *error)
{
    const struct command_option *option = run_option_named(name);
    strings_add(list,
                value != NULL ? text_format("--%s=%s", name, value) : text_format("--%s", name));
    return option->take(&(struct run_options){0}, value, error);
}

static struct job_settings *job_of(void *settings)
{
    return &((struct test_options *)settings)->runner.job;
}

static bool take_machine(void *settings, const char *value, struct pmusim_error *error)
{
    return pass_on(&job_of(settings)->defaults, "machine", value, error);
}

static bool take_max_insns(void *settings, const char *value, struct pmusim_error *error)
{
    return pass_on(&job_of(settings)->defaults, "max-insns", value, error);
}

static bool take_engine(void *settings, const char *value, struct pmusim_error *error)
{
    return pass_on(&job_of(settings)->overrides, "engine", value, error);
}

static bool take_verify(void *settings, const char *value, struct pmusim_error *error)
{
    return pass_on(&job_of(settings)->overrides, "verify", value, error);
}

static bool take_lint(void *settings, const char *value, struct pmusim_error *error)
{
    return pass_on(&job_of(settings)->overrides, "lint", value, error);
}

static bool take_strict(void *settings, const char *value, struct pmusim_error *error)
{
    return pass_on(&job_of(settings)->overrides, "strict", value, error);
}

static int run_and_report(struct suite *suite, const struct test_options *options)
{
    struct output_file junit = {.stream = -1};
    struct pmusim_error error;
    if (options->junit_path != NULL && !output_file_open(&junit, options->junit_path, &error)) {
        return refuse(&error);
    }
    struct result *results = must(calloc(suite->count + 1, sizeof results[0]));
    signals_catch();
    run_suite(suite, &options->runner, results);
    results_print_summary(results, suite->count, stdout);
    fflush(stdout);

    int status = 0;
    for (size_t i = 0; i < suite->count; i++) {
        status = result_is_bad(&results[i]) ? STATUS_TESTS_FAILED : status;
    }
    if (options->junit_path != NULL && !junit_write(&junit, suite, results, &error)) {
        status = refuse(&error);
    }
    output_file_close(&junit);
    for (size_t i = 0; i < suite->count; i++) {
        result_free(&results[i]);
    }
    free(results);
    return signals_caught() != 0 ? STATUS_SIGNAL + signals_caught() : status;
}

static int find_and_run(const struct test_options *options)
{
    struct suite suite = {0};
    struct pmusim_error error;
    int status = STATUS_TESTS_FAILED;
    if (!suite_find(&suite, &options->paths, &error)) {
        status = refuse(&error);
    } else if (suite.count == 0) {
        say("no tests found in %s%s; a test is an ELF guest or a *" TEST_FILE_SUFFIX " file",
            options->paths.items[0], options->paths.count > 1 ? " or the other paths" : "");
    } else {
        suite_keep_shard(&suite, options->shard, options->shard_count);
        status = run_and_report(&suite, options);
    }
    suite_free(&suite);
    return status;
}

static size_t usable_processors(void)
{
    cpu_set_t set;
    int count = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
    return count < MOST_JOBS ? (size_t)count : MOST_JOBS;
}

/* A command that lists its directory is to count the same, whatever earlier runs have left there.
 */
static void hide_from_commands(struct test_options *options, const char *path)
{
    char *directory = realpath(".", NULL);
    if (path != NULL && directory != NULL) {
        strings_add(&options->runner.job.command_options,
                    text_format("--hide=%s/%s", *path == '/' ? "" : directory, path));
    }
    free(directory);
}

static int test_main(int argc, char **argv)
{
    struct test_options options = {
        .runner = {.jobs = usable_processors(), .trace_directory = DEFAULT_TRACES},
        .shard = 1,
        .shard_count = 1,
    };
    int status = 0;
    if (command_parse(&test_command, argc, argv, &options, &status)) {
        hide_from_commands(&options, options.junit_path);
        hide_from_commands(&options, options.runner.trace_directory);
        status = find_and_run(&options);
    }
    strings_free(&options.paths);
    strings_free(&options.runner.job.command_options);
    strings_free(&options.runner.job.defaults);
    strings_free(&options.runner.job.overrides);
    return status;
}

static const struct command_option test_option_table[] = {
    {"jobs", "N", "run so many at once (default: one per processor)", take_jobs, 'j'},
    {"junit", "FILE", "write the results as JUnit XML", take_junit, 0},
    {"update", NULL, "write the baselines that are missing or differ", take_update, 0},
    {"traces", "DIRECTORY", "for traces of failures (default: " DEFAULT_TRACES ")", take_traces, 0},
    {"keep-traces", NULL, "keep those of passing tests too", take_keep_traces, 0},
    {"shard", "I/N", "run only part I of N, counted from 1", take_shard, 0},
    {"timeout", "SECONDS", "for a test that sets none (default: 60; exec: 1200)", take_timeout, 0},
    {"max-insns", "N", "likewise (default: " JOB_GUEST_LIMIT "; exec: none)", take_max_insns, 0},
    {"machine", "NAME", "likewise (default: from the guest's file)", take_machine, 'm'},
    {"engine", "fast|step", "for every test", take_engine, 0},
    {"verify", NULL, "check every run against ground truth", take_verify, 0},
    {"lint", NULL, "look for misuse of the PMU in every run", take_lint, 0},
    {"strict", NULL, "fail a test that draws a warning", take_strict, 0},
    {0},
};

const struct command test_command = {
    .name = "test",
    .synopsis = "[OPTIONS] PATH...",
    .summary = "Run guests as tests",
    .details =
        "A PATH is a guest, a trace, a *.test.json file, or a directory of those. A guest\n"
        "passes if it exits with 0 and prints no failed TAP check. A test file can expect\n"
        "more; every key is optional:\n"
        "\n"
        "  {\"format\": 1, \"guest\": \"app.elf\", \"machine\": \"p6\",\n"
        "   \"options\": [\"--verify\"], \"exit\": 0, \"output\": [\"a line\"],\n"
        "   \"counts\": {\"loads\": 12, \"cycles\": {\"value\": 900, \"tolerance\": \"2%\"}}}\n"
        "\n"
        "The exit status is 0 if all passed, 1 if any did not or there was none, and 125\n"
        "for bad usage.\n",
    .options = {test_option_table},
    .required_operand = "path",
    .take_operand = take_path,
    .main = test_main,
};
