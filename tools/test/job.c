#include "tools/test/job.h"

#include "pmusim/events.h"
#include "tools/support/clock.h"
#include "tools/support/message.h"
#include "tools/support/status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = JOB_OUTPUT_LIMIT_MIB << 20, GRACE_SECONDS = 5, PROFILE_SLOWDOWN = 5 };

static void add_all(struct strings *to, const struct strings *from)
{
    for (size_t i = 0; i < from->count; i++) {
        strings_add_copy(to, from->items[i]);
    }
}

/* A count such as "levels.user.load_misses" is in the stats only if its event is asked for. */
static void add_stats_events(struct strings *words, const struct test *test)
{
    struct strings events = {0};
    for (enum pmusim_event event = PMUSIM_FIRST_ON_DEMAND_EVENT; event < PMUSIM_EVENT_END;
         event++) {
        const char *name = pmusim_event_name(event);
        const char *key = NULL;
        json_t *count = NULL;
        json_object_foreach (test_get(test, "counts"), key, count) {
            const char *dot = strrchr(key, '.');
            if (name != NULL && strcmp(dot != NULL ? dot + 1 : key, name) == 0 &&
                !strings_contain(&events, name)) {
                strings_add_copy(&events, name);
            }
        }
    }
    if (events.count != 0) {
        strings_add_copy(words, "--stats-events");
        strings_add(words, strings_join(&events, ","));
    }
    strings_free(&events);
}

/* The test's own profiles have been written by its first run, in full. */
static void drop_profiles(struct strings *words, size_t first)
{
    size_t count = words->count;
    bool is_value = false;
    words->count = first;
    for (size_t i = first; i < count; i++) {
        char *word = words->items[i];
        bool is_option = strcmp(word, "--profile") == 0;
        if (is_value || is_option || strncmp(word, "--profile=", strlen("--profile=")) == 0) {
            free(word);
        } else {
            words->items[words->count++] = word;
        }
        is_value = is_option;
    }
}

/* Of two options with one name, `run` takes the later. */
static struct strings command_line(const struct job *job, const struct test *test,
                                   const struct job_settings *settings)
{
    struct strings words = {0};
    strings_add_copy(&words, "pmusim");
    const json_t *command = test_get(test, "exec");
    strings_add_copy(&words, command != NULL ? "exec" : test->replays ? "replay" : "run");
    if (test_implied_machine(test) != NULL) {
        strings_add(&words, text_format("--machine=%s", test_implied_machine(test)));
    }
    /* With a fixed directory, a command's counts do not depend on where its test lies. */
    strings_add(&words, command != NULL
                            ? must(strdup("--directory=/workdir"))
                            : text_format("%s%s", test->guest[0] == '-' ? "./" : "", test->guest));
    strings_add(&words, text_format("--stats=/dev/fd/%d", fileno(job->files[JOB_STATS])));
    if (!test->replays) {
        strings_add(&words, text_format("--record=/dev/fd/%d", fileno(job->files[JOB_TRACE])));
        if (command != NULL) {
            add_all(&words, &settings->command_options);
        } else {
            strings_add_copy(&words, "--max-insns=" JOB_GUEST_LIMIT);
        }
        add_all(&words, &settings->defaults);
    }
    add_stats_events(&words, test);
    if (test_get(test, "kernel") != NULL) {
        strings_add(&words,
                    text_format("--kernel=%s", json_string_value(test_get(test, "kernel"))));
    }
    const char *machine = json_string_value(test_get(test, "machine"));
    if (machine != NULL) {
        strings_add(&words, text_format("--machine=%s", machine));
    }
    size_t first_option = words.count;
    test_add_strings(test_get(test, "options"), &words);
    if (settings->profile != NULL) {
        drop_profiles(&words, first_option);
    }
    add_all(&words, &settings->overrides);
    if (settings->profile != NULL) {
        strings_add(&words, text_format("--profile=%s", settings->profile));
        strings_add(&words, text_format("--profile-events=%s", settings->profile_event));
        strings_add_copy(&words, "--profile-depth=1");
    }
    if (command != NULL) {
        strings_add_copy(&words,
                         "--discard"); /* so that no run's files become the next one's input */
        strings_add_copy(&words, "--");
        test_add_strings(command, &words);
    }
    strings_add(&words, NULL);
    return words;
}

static _Noreturn void become_run(const struct job *job, const struct test *test, char **words)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(fileno(job->files[JOB_INPUT]), STDIN_FILENO);
    dup2(fileno(job->files[JOB_OUTPUT]), STDOUT_FILENO);
    dup2(fileno(job->files[JOB_MESSAGES]), STDERR_FILENO);
    fcntl(fileno(job->files[JOB_STATS]), F_SETFD, 0);
    fcntl(fileno(job->files[JOB_TRACE]), F_SETFD, 0);
    if (chdir(test->directory) == 0) {
        execv("/proc/self/exe", words);
    }
    say("cannot start a run in %s: %s", test->directory, strerror(errno));
    _exit(STATUS_BAD_INPUT);
}

/* The output's file has a fixed size and is sealed, so that a write past its end fails. The
 * position, which both processes share, tells how much of it is used. */
static bool open_files(struct job *job, const struct test *test)
{
    for (size_t i = 0; i < JOB_FILE_COUNT; i++) {
        int descriptor = memfd_create("pmusim-test", MFD_CLOEXEC | MFD_ALLOW_SEALING);
        if (descriptor < 0) {
            return false;
        }
        job->files[i] = must(fdopen(descriptor, "r+"));
    }
    char *input = test_text(test_get(test, "input"));
    fputs(input, job->files[JOB_INPUT]);
    free(input);
    int output = fileno(job->files[JOB_OUTPUT]);
    return fseek(job->files[JOB_INPUT], 0, SEEK_SET) == 0 && ftruncate(output, OUTPUT_LIMIT) == 0 &&
           fcntl(output, F_ADD_SEALS, F_SEAL_GROW) == 0;
}

static bool open_input_file(struct job *job, const struct test *test, struct pmusim_error *error)
{
    const char *name = json_string_value(json_object_get(test_get(test, "input"), "file"));
    if (name == NULL) {
        return true;
    }
    char *path = text_format("%s%s", *name == '/' ? "" : test->directory, name);
    struct stat status;
    errno = EINVAL;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (file != NULL) {
        fclose(job->files[JOB_INPUT]);
        job->files[JOB_INPUT] = file;
    } else {
        document_fail(&test->document, KEYS("input"), error, "%s: %s", path,
                      errno == EINVAL ? "is not a regular file" : strerror(errno));
    }
    free(path);
    return file != NULL;
}

static double timeout_of(const struct test *test, const struct job_settings *settings)
{
    return test_get(test, "timeout") != NULL ? json_number_value(test_get(test, "timeout"))
           : settings->timeout != 0          ? settings->timeout
           : test_get(test, "exec") != NULL  ? JOB_COMMAND_SECONDS
                                             : JOB_GUEST_SECONDS;
}

static void close_files(struct job *job)
{
    for (size_t i = 0; i < JOB_FILE_COUNT && job->files[i] != NULL; i++) {
        fclose(job->files[i]);
    }
}

bool job_start(struct job *job, const struct test *test, const struct job_settings *settings,
               struct pmusim_error *error)
{
    *job = (struct job){
        .started = monotonic_seconds(),
        .timeout = timeout_of(test, settings),
    };
    job->timeout *= settings->profile != NULL ? PROFILE_SLOWDOWN : 1;
    job->deadline = job->started + job->timeout;
    bool is_open = open_files(job, test);
    if (is_open && !open_input_file(job, test, error)) {
        close_files(job);
        return false;
    }
    if (!is_open || (job->process = fork()) < 0) {
        pmusim_fail(error, "cannot start a run: %s; try fewer --jobs", strerror(errno));
        close_files(job);
        return false;
    }
    if (job->process == 0) {
        become_run(job, test, command_line(job, test, settings).items);
    }
    return true;
}

void job_stop(struct job *job)
{
    if (!job->was_stopped) {
        job->was_stopped = true;
        job->deadline = monotonic_seconds() + GRACE_SECONDS;
        kill(job->process, SIGTERM);
    }
}

static size_t written_size(FILE *file)
{
    return (size_t)lseek(fileno(file), 0, SEEK_CUR);
}

static char *read_back(FILE *file, char *(*convert)(const char *bytes, size_t size))
{
    size_t size = written_size(file);
    char *bytes = must(malloc(size + 1));
    ssize_t count = pread(fileno(file), bytes, size, 0);
    char *text = convert(bytes, count > 0 ? (size_t)count : 0);
    free(bytes);
    return text;
}

static char *describe_abnormal_end(const struct job *job, int status, bool output_is_full)
{
    if (job->timed_out) {
        return text_format("timed out after %g s; --timeout or \"timeout\" gives it longer",
                           job->timeout);
    }
    if (job->was_stopped) {
        return must(strdup("interrupted"));
    }
    if (output_is_full) {
        return text_format("stopped after printing %d MiB", JOB_OUTPUT_LIMIT_MIB);
    }
    if (WIFSIGNALED(status)) {
        return text_format("the simulator was ended by a signal: %s", strsignal(WTERMSIG(status)));
    }
    return NULL;
}

static void collect(struct job *job, int status, struct capture *capture)
{
    bool output_is_full = written_size(job->files[JOB_OUTPUT]) > OUTPUT_LIMIT - PIPE_BUF;
    *capture = (struct capture){
        .status = WEXITSTATUS(status),
        .abnormal_end = describe_abnormal_end(job, status, output_is_full),
        .output = read_back(job->files[JOB_OUTPUT], text_of_output),
        .messages = read_back(job->files[JOB_MESSAGES], text_printable),
        .stats = json_loadf(job->files[JOB_STATS], 0, NULL),
        .trace = job->files[JOB_TRACE],
        .seconds = monotonic_seconds() - job->started,
    };
    job->files[JOB_TRACE] = NULL;
    close_files(job);
}

bool job_poll(struct job *job, struct capture *capture)
{
    int status = 0;
    if (waitpid(job->process, &status, WNOHANG) == job->process) {
        collect(job, status, capture);
        return true;
    }
    if (monotonic_seconds() >= job->deadline && job->was_stopped) {
        kill(job->process, SIGKILL);
    } else if (monotonic_seconds() >= job->deadline) {
        job->timed_out = true;
        job_stop(job);
    }
    return false;
}

void capture_free(struct capture *capture)
{
    free(capture->abnormal_end);
    free(capture->output);
    free(capture->messages);
    json_decref(capture->stats);
    fclose(capture->trace);
}
