/* Runs one command and measures it. */
#include "tools/dev/bench/bench.h"
#include "tools/support/clock.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

enum { CPU_LIMIT_SECONDS = 600, CANNOT_RUN = 127, OUTPUT_KEPT = 1 << 16, OUTPUT_SHOWN = 400 };

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static _Noreturn void become(char **words, int output)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS});
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(words[0], words);
    dprintf(STDERR_FILENO, "%s: %s\n", words[0], strerror(errno));
    _exit(CANNOT_RUN);
}

static char *read_end(FILE *file)
{
    off_t size = lseek(fileno(file), 0, SEEK_END);
    char *bytes = must(malloc(OUTPUT_KEPT));
    ssize_t count =
        pread(fileno(file), bytes, OUTPUT_KEPT, size > OUTPUT_KEPT ? size - OUTPUT_KEPT : 0);
    char *text = text_printable(bytes, count > 0 ? (size_t)count : 0);
    free(bytes);
    return text;
}

/* Returns the end of what it printed, or NULL. A signal gives the status that a shell would. */
static char *execute(const char *line, int *status, struct cost *cost, struct pmusim_error *error)
{
    wordexp_t words;
    if (wordexp(line, &words, WRDE_NOCMD | WRDE_UNDEF) != 0) {
        pmusim_fail(error, "%s: bad quoting, or an unknown variable", line);
        return NULL;
    }
    FILE *output = tmpfile();
    double started = monotonic_seconds();
    pid_t process = output != NULL ? fork() : -1;
    if (process == 0) {
        become(words.we_wordv, fileno(output));
    }
    struct rusage usage;
    char *text = NULL;
    if (process > 0 && wait4(process, status, 0, &usage) == process) {
        *cost = (struct cost){
            .seconds = monotonic_seconds() - started,
            .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
            .peak_mb = (double)usage.ru_maxrss * 1024 / 1e6,
        };
        *status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
        text = read_end(output);
    } else {
        pmusim_fail(error, "%s: %s", line, strerror(errno));
    }
    if (output != NULL) {
        fclose(output);
    }
    wordfree(&words);
    return text;
}

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
        return false;
    }
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool run_checked(const struct bench_command *command, struct cost *cost, char **output,
                        struct pmusim_error *error)
{
    int status = 0;
    double known = cost->instructions;
    char *text = execute(command->line, &status, cost, error);
    if (text == NULL) {
        return false;
    }
    size_t length = strlen(text);
    const char *end = text + (length > OUTPUT_SHOWN ? length - OUTPUT_SHOWN : 0);
    bool is_proven = status == command->status && matches(command->proof, text);
    if (status != command->status) {
        pmusim_fail(error, "%s\nended with status %d, not %d:\n%s", command->line, status,
                    command->status, end);
    } else if (!is_proven) {
        pmusim_fail(error, "%s\nprinted nothing like '%s':\n%s", command->line, command->proof,
                    end);
    }
    const char *count = strstr(text, "instructions=");
    cost->instructions = count != NULL ? strtod(strchr(count, '=') + 1, NULL) : known;
    const char *time = command->times_itself ? strstr(text, "microseconds=") : NULL;
    if (time != NULL) {
        cost->seconds = cost->cpu_seconds = strtod(strchr(time, '=') + 1, NULL) / 1e6;
    }
    if (is_proven && output != NULL) {
        *output = text;
    } else {
        free(text);
    }
    return is_proven;
}

static bool take_product(const char *name, struct cost *cost, struct pmusim_error *error)
{
    char *path = text_format("%s/%s", getenv("SCRATCH"), name);
    struct stat file;
    bool exists = stat(path, &file) == 0 && unlink(path) == 0;
    free(path);
    cost->product_mb = exists ? (double)file.st_size / 1e6 : 0;
    return exists || pmusim_fail(error, "the command did not write %s", name);
}

bool bench_run(const struct bench_command *command, struct cost *cost, char **output,
               struct pmusim_error *error)
{
    const struct bench_command preparation = {.line = command->prepare, .proof = "^"};
    *cost = (struct cost){0};
    return (command->prepare == NULL || run_checked(&preparation, cost, NULL, error)) &&
           run_checked(command, cost, output, error) &&
           (command->product == NULL || take_product(command->product, cost, error));
}
