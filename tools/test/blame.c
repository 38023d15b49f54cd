#include "tools/test/blame.h"

#include "pmusim/events.h"
#include "tools/analysis/diff/writers.h"
#include "tools/support/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASELINES ".pmusim-baselines"

static char *baseline_path(const struct test *test)
{
    const char *name = basename(test->document.path);
    int directory_size = (int)(name - test->document.path);
    return text_format("%.*s" BASELINES "/%.*s.callgrind", directory_size, test->document.path,
                       (int)(strlen(name) - strlen(TEST_FILE_SUFFIX)), name);
}

static bool is_event(const char *name)
{
    for (enum pmusim_event event = 0; event < PMUSIM_EVENT_END; event++) {
        if (pmusim_event_name(event) != NULL && strcmp(name, pmusim_event_name(event)) == 0) {
            return true;
        }
    }
    return false;
}

/* The event and the level of the gate's first count that has them. The event is NULL if none has.
 */
static struct comparison comparison_for(const struct test *test)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (test_get(test, "counts"), key, value) {
        const char *dot = strrchr(key, '.');
        if (is_event(dot != NULL ? dot + 1 : key) && strncmp(key, "pmu.", strlen("pmu.")) != 0) {
            return (struct comparison){.event = dot != NULL ? dot + 1 : key,
                                       .levels = strstr(key, "levels.user.") != NULL ? USER_LEVEL
                                                 : strstr(key, "levels.kernel.") != NULL
                                                     ? KERNEL_LEVEL
                                                     : BOTH_LEVELS};
        }
    }
    return (struct comparison){0};
}

static void remove_profile(struct blame *blame)
{
    unlink(blame->profile);
    *strrchr(blame->profile, '/') = '\0';
    rmdir(blame->profile);
    free(blame->profile);
    blame->profile = NULL;
}

/* A gate whose baseline cannot be saved is not whole. One that has failed has failed anyway. */
static void report_trouble(const struct blame *blame, struct result *result, const char *cause)
{
    strings_add(&result->problems,
                text_format("%s: %s",
                            blame->saves ? "no profile was saved" : "no profiles to compare",
                            cause));
    result->state = blame->saves ? RESULT_ERROR : result->state;
}

static bool start_job(struct blame *blame, struct job *job, const struct test *test,
                      struct job_settings settings, struct pmusim_error *error)
{
    const char *temporary = getenv("TMPDIR");
    char *directory = text_format("%s/pmusim-XXXXXX",
                                  temporary != NULL && temporary[0] == '/' ? temporary : "/tmp");
    bool is_made = mkdtemp(directory) != NULL ||
                   pmusim_fail(error, "%s: cannot make it: %s", directory, strerror(errno));
    settings.profile = blame->profile = is_made ? text_format("%s/run.pprof", directory) : NULL;
    settings.profile_event = comparison_for(test).event;
    free(directory);
    if (is_made && !job_start(job, test, &settings, error)) {
        remove_profile(blame);
    }
    return blame_is_running(blame);
}

bool blame_start(struct blame *blame, struct job *job, const struct test *test,
                 const struct runner_settings *settings, struct result *result)
{
    if (test_get(test, "exec") == NULL || comparison_for(test).event == NULL) {
        return false;
    }
    char *baseline = baseline_path(test);
    bool has_baseline = access(baseline, F_OK) == 0;
    free(baseline);
    *blame = (struct blame){
        .state = result->state,
        .saves = settings->update && (result->counts_differ || !has_baseline) &&
                 (result->state == RESULT_UPDATED || result->state == RESULT_PASSED),
    };
    if (!blame->saves && (result->state != RESULT_FAILED || !result->counts_differ)) {
        return false;
    }
    struct pmusim_error error;
    if (!blame->saves && !has_baseline) {
        report_trouble(blame, result, "--update saves one in " BASELINES ", to be committed");
    } else if (start_job(blame, job, test, settings->job, &error)) {
        result->state = RESULT_PENDING;
    } else {
        report_trouble(blame, result, error.message);
    }
    return blame_is_running(blame);
}

static void print_baseline(const void *comparison, const char *path, FILE *out)
{
    (void)path;
    write_baseline(comparison, out);
}

static bool save(struct comparison *comparison, const char *profile, char *baseline,
                 struct result *result, struct pmusim_error *error)
{
    if (!comparison_read(comparison, OLD, profile, error)) {
        return false;
    }
    comparison_match_lines(comparison);
    char *slash = strrchr(baseline, '/');
    *slash = '\0';
    mkdir(baseline, ACCESSPERMS);
    *slash = '/';
    struct output_file file = {.stream = -1};
    bool is_saved = output_file_open(&file, baseline, error) &&
                    output_file_print(&file, print_baseline, comparison, error);
    output_file_close(&file);
    if (is_saved) {
        strings_add(&result->problems, text_format("saved its profile as %s", baseline));
        result->state = RESULT_UPDATED;
    }
    return is_saved;
}

static bool compare(struct comparison *comparison, const char *profile, const char *baseline,
                    struct result *result, struct pmusim_error *error)
{
    if (!comparison_read(comparison, OLD, baseline, error) ||
        !comparison_read(comparison, NEW, profile, error)) {
        return false;
    }
    comparison_finish(comparison);
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    write_diff_functions(comparison, out);
    fclose(out);
    strings_add_lines(&result->problems, must(text));
    result->is_explained |= size != 0;
    free(text);
    return true;
}

void blame_finish(struct blame *blame, const struct test *test, const struct capture *capture,
                  struct result *result)
{
    struct comparison comparison = comparison_for(test);
    char *baseline = baseline_path(test);
    struct pmusim_error error;
    result->state = blame->state;
    if (capture->abnormal_end != NULL) {
        report_trouble(blame, result, capture->abnormal_end);
    } else if (blame->saves ? !save(&comparison, blame->profile, baseline, result, &error)
                            : !compare(&comparison, blame->profile, baseline, result, &error)) {
        report_trouble(blame, result, error.message);
    }
    comparison_free(&comparison);
    free(baseline);
    remove_profile(blame);
}
