/* pmusim-bench: picks the cases, runs them and prints the results. */
#include "tools/dev/bench/bench.h"
#include "tools/support/message.h"
#include "tools/support/values.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ROUNDS = 100 };

static const char usage[] =
    "Usage: pmusim-bench [OPTIONS] [CASE...]\n"
    "Times pairs of commands side by side, and prints Markdown. A CASE may have wildcards.\n\n"
    "  -r, --rounds N       runs of each command (default 2)\n"
    "  -w, --workload NAME  only this workload\n"
    "      --cpu-time       compare CPU time, which suffers less on a busy host\n\n"
    "Cases:\n";

struct request {
    uint64_t rounds;
    const char *workload;
    bool by_cpu_time;
    bool wants_help;
};

static bool apply_option(struct request *request, int option, struct pmusim_error *error)
{
    switch (option) {
    case 'r':
        return parse_number(optarg, &request->rounds, error) &&
               ((request->rounds >= 1 && request->rounds <= MAX_ROUNDS) ||
                pmusim_fail(error, "--rounds must be from 1 to %d", MAX_ROUNDS));
    case 'w':
        request->workload = optarg;
        return true;
    case 'c':
        request->by_cpu_time = true;
        return true;
    case 'h':
        request->wants_help = true;
        return true;
    default:
        return pmusim_fail(error, "try 'pmusim-bench --help'");
    }
}

static bool parse(int argc, char **argv, struct request *request, struct pmusim_error *error)
{
    static const struct option options[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"workload", required_argument, NULL, 'w'},
        {"cpu-time", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    for (int option = 0; (option = getopt_long(argc, argv, "r:w:h", options, NULL)) != -1;) {
        if (!apply_option(request, option, error)) {
            return false;
        }
    }
    return true;
}

static void print_help(void)
{
    fputs(usage, stdout);
    for (const struct bench_case *row = bench_cases; row->name != NULL; row++) {
        printf("  %-21s%s\n", row->name, row->description);
    }
}

static bool names_a_case(const char *pattern)
{
    const struct bench_case *row = bench_cases;
    while (row->name != NULL && fnmatch(pattern, row->name, 0) != 0) {
        row++;
    }
    return row->name != NULL;
}

/* `patterns` ends with NULL. With none, every case is chosen. */
static bool choose_cases(struct plan *plan, char **patterns, const char *workload,
                         struct pmusim_error *error)
{
    for (char **pattern = patterns; *pattern != NULL; pattern++) {
        if (!names_a_case(*pattern)) {
            return pmusim_fail(error, "there is no case '%s'; --help lists them", *pattern);
        }
    }
    for (const struct bench_case *row = bench_cases; row->name != NULL; row++) {
        bool is_chosen = *patterns == NULL;
        for (char **pattern = patterns; *pattern != NULL; pattern++) {
            is_chosen |= fnmatch(*pattern, row->name, 0) == 0;
        }
        if (is_chosen) {
            plan_add(plan, row, workload);
        }
    }
    return plan->pairing_count != 0 ||
           pmusim_fail(error, "none of these cases has the workload '%s'", workload);
}

/* `scratch` has PATH_MAX bytes. */
static bool set_directories(char *scratch, struct pmusim_error *error)
{
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program) == NULL) {
        return pmusim_fail(error, "/proc/self/exe: %s", strerror(errno));
    }
    const char *build = dirname(program);
    snprintf(scratch, PATH_MAX, "%.*s/bench.XXXXXX", PATH_MAX / 2, build);
    if (mkdtemp(scratch) == NULL) {
        return pmusim_fail(error, "%s: %s", scratch, strerror(errno));
    }
    setenv("BUILD", build, 1);
    setenv("SOURCE", SOURCE_DIRECTORY, 1);
    setenv("SCRATCH", scratch, 1);
    setenv("BFIN", BFIN_TOOLS, 1);
    return true;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

static void print_first_line(const char *line)
{
    const struct bench_command command = {.line = line, .proof = "."};
    struct cost cost;
    struct pmusim_error error;
    char *output = NULL;
    if (bench_run(&command, &cost, &output, &error)) {
        printf("- %.*s\n", (int)strcspn(output, "\n"), output);
    }
    free(output);
}

static void print_conditions(const struct request *request)
{
    print_first_line("sed -n 's/^model name[[:space:]]*: //p' /proc/cpuinfo");
    printf("- %ld cores and %.0f GB\n", sysconf(_SC_NPROCESSORS_ONLN),
           (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 1e9);
    for (const char *const *line = bench_versions; *line != NULL; line++) {
        print_first_line(*line);
    }
    printf("- %s time, the least of %u\n\n", request->by_cpu_time ? "CPU" : "Wall-clock",
           (uint32_t)request->rounds);
}

int main(int argc, char **argv)
{
    struct request request = {.rounds = 2};
    struct pmusim_error error;
    if (!parse(argc, argv, &request, &error)) {
        return refuse(&error);
    }
    if (request.wants_help) {
        print_help();
        return EXIT_SUCCESS;
    }

    struct plan plan = {0};
    char scratch[PATH_MAX];
    int status = EXIT_SUCCESS;
    if (choose_cases(&plan, argv + optind, request.workload, &error) &&
        set_directories(scratch, &error)) {
        status = plan_run(&plan, (uint32_t)request.rounds, stderr) ? EXIT_SUCCESS : EXIT_FAILURE;
        print_conditions(&request);
        print_tables(&plan, request.by_cpu_time, stdout);
        nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    } else {
        status = refuse(&error);
    }
    plan_free(&plan);
    return status;
}
