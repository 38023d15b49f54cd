/* pmusim sweep */
#include "common/number.h"
#include "tools/analysis/report/collector.h"
#include "tools/cli/commands.h"
#include "tools/run/run_options.h"
#include "tools/support/message.h"
#include "tools/support/signals.h"
#include "tools/support/status.h"
#include "tools/support/values.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEED_MARK "{seed}"

enum { MOST_SKIDS = 64, MOST_SEEDS = 1000, MOST_JOBS = 256 };

struct range {
    uint32_t least;
    uint32_t most;
};

struct sweep_options {
    struct run_options run;
    struct range skids[MOST_SKIDS];
    size_t skid_count;
    struct range seeds;
    uint64_t jobs;
};

/* Of the sampling that has the most samples. */
struct trial {
    struct range skid;
    uint32_t seed;
    char *problem; /* why there are no figures, or NULL */
    bool is_refused;
    uint64_t samples;
    uint64_t lost;
    double error;
    double handler_share;
    double worst_error;
    char *worst_function;
};

struct sweep {
    const struct sweep_options *options;
    struct trial *trials;
    size_t count;
    atomic_size_t next;
};

static void judge(struct trial *trial, const struct profile *profile)
{
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < profile->sampling_count; i++) {
        chosen = profile->samplings[i].samples > profile->samplings[chosen].samples ? i : chosen;
    }
    if (profile->samplings[chosen].samples == 0) {
        trial->problem = text_format(
            "the guest took no samples; if a timer takes them, name it with --sample-vector");
        return;
    }
    const struct function *worst = profile->functions[0];
    for (size_t i = 0; i < profile->function_count; i++) {
        worst = sampling_error_of(profile, chosen, profile->functions[i]) >
                        sampling_error_of(profile, chosen, worst)
                    ? profile->functions[i]
                    : worst;
    }
    trial->samples = profile->samplings[chosen].samples;
    trial->lost = profile->samplings[chosen].lost;
    trial->error = sampling_error(profile, chosen);
    trial->handler_share = share_of(profile->handler_count, profile->root->total[0]);
    trial->worst_error = sampling_error_of(profile, chosen, worst);
    trial->worst_function = must(strdup(worst->name));
}

static const char *seed_mark_in(const struct run_options *options)
{
    return options->machine.append != NULL ? strstr(options->machine.append, SEED_MARK) : NULL;
}

/* For the caller to free. */
static char *with_seed(const char *text, uint32_t seed)
{
    char *result = must(strdup(text));
    for (const char *mark = NULL; (mark = strstr(result, SEED_MARK)) != NULL;) {
        char *next = text_format("%.*s%" PRIu32 "%s", (int)(mark - result), result, seed,
                                 mark + strlen(SEED_MARK));
        free(result);
        result = next;
    }
    return result;
}

static void print_warning(void *context, enum pmusim_warning kind, const char *text)
{
    (void)context, (void)kind;
    say("warning: %s", text);
}

static void run_trial(const struct run_options *run, struct trial *trial, bool warns)
{
    struct pmusim_options options = run->machine;
    char *append = options.append != NULL ? with_seed(options.append, trial->seed) : NULL;
    options.append = append;
    options.log = (struct pmusim_log){NULL, warns ? print_warning : NULL};
    options.skid_min = trial->skid.least;
    options.skid_max = trial->skid.most;
    options.seed = trial->seed;

    struct pmusim_error error;
    struct pmusim *machine = pmusim_create(&options, &error);
    struct collector *collector =
        machine != NULL ? collector_attach(machine, &run->collector, &error) : NULL;
    trial->is_refused = collector == NULL;
    struct pmusim_result result = trial->is_refused
                                      ? (struct pmusim_result){PMUSIM_STOP_CRASH, 0, error.message}
                                      : pmusim_run(machine, run->limit);
    if (result.stop == PMUSIM_STOP_CRASH || result.stop == PMUSIM_STOP_DEADLOCK) {
        trial->problem = text_format("%.*s", (int)strcspn(result.report, "\n"), result.report);
    } else if (result.exit_code != 0) {
        trial->problem = text_format("the guest exited with %" PRIu32, result.exit_code);
    } else {
        judge(trial, collector_finish(collector));
    }
    collector_destroy(collector);
    pmusim_destroy(machine);
    free(append);
}

static void *work(void *context)
{
    struct sweep *sweep = context;
    for (size_t index = 0; (index = atomic_fetch_add(&sweep->next, 1)) < sweep->count;) {
        run_trial(&sweep->options->run, &sweep->trials[index], index == 0);
    }
    return NULL;
}

static void run_trials(struct sweep *sweep)
{
    pthread_t threads[MOST_JOBS];
    size_t count = 0;
    while (count + 1 < sweep->options->jobs && count + 1 < sweep->count &&
           pthread_create(&threads[count], NULL, work, sweep) == 0) {
        count++;
    }
    work(sweep);
    while (count != 0) {
        pthread_join(threads[--count], NULL);
    }
}

/* Returns false if one of them has no figures. */
static bool print_row(const struct trial *trials, size_t count)
{
    char skid[32];
    snprintf(skid, sizeof skid,
             trials->skid.least == trials->skid.most ? "%" PRIu32 : "%" PRIu32 "..%" PRIu32,
             trials->skid.least, trials->skid.most);
    printf("%10s %5zu", skid, count);
    struct trial sum = {0};
    const struct trial *best = trials;
    const struct trial *worst = trials;
    for (const struct trial *trial = trials; trial < trials + count; trial++) {
        if (trial->problem != NULL) {
            printf("  with seed %" PRIu32 ", %s\n", trial->seed, trial->problem);
            return false;
        }
        sum.samples += trial->samples;
        sum.lost += trial->lost;
        sum.error += trial->error;
        sum.handler_share += trial->handler_share;
        best = trial->error < best->error ? trial : best;
        worst = trial->error > worst->error ? trial : worst;
    }
    printf(" %9s %7s %7.2f%% %7.2f%% %7.2f%% %7.2f%%  %s %+.2f\n",
           grouped(sum.samples / count).text, grouped((sum.lost + count - 1) / count).text,
           100 * sum.handler_share / (double)count, 100 * best->error,
           100 * sum.error / (double)count, 100 * worst->error, worst->worst_function,
           100 * worst->worst_error);
    return true;
}

/* A seed matters only to a range of skids, or to a guest that is told it. */
static size_t seed_count(const struct sweep_options *options, struct range skid)
{
    return skid.least != skid.most || seed_mark_in(&options->run) != NULL
               ? options->seeds.most - options->seeds.least + 1U
               : 1;
}

static int print_table(const struct sweep *sweep)
{
    const struct sweep_options *options = sweep->options;
    if (sweep->trials->is_refused) {
        say("%s", sweep->trials->problem);
        return STATUS_BAD_INPUT;
    }
    printf("%50s%s\n      skid  runs   samples    lost  handler    least     mean     most  blamed "
           "most\n",
           "", "overall error");
    bool is_whole = true;
    const struct trial *trials = sweep->trials;
    for (size_t i = 0; i < options->skid_count;
         trials += seed_count(options, options->skids[i++])) {
        is_whole &= print_row(trials, seed_count(options, options->skids[i]));
    }
    return is_whole ? 0 : 1;
}

static int sweep(const struct sweep_options *options)
{
    struct sweep sweep = {.options = options,
                          .trials = must(calloc(MOST_SKIDS * MOST_SEEDS, sizeof(struct trial)))};
    for (size_t i = 0; i < options->skid_count; i++) {
        for (uint32_t j = 0; j < seed_count(options, options->skids[i]); j++) {
            sweep.trials[sweep.count++] =
                (struct trial){.skid = options->skids[i], .seed = options->seeds.least + j};
        }
    }
    signals_guard(true);
    run_trials(&sweep);
    signals_guard(false);
    int status = print_table(&sweep);
    for (size_t i = 0; i < sweep.count; i++) {
        free(sweep.trials[i].problem);
        free(sweep.trials[i].worst_function);
    }
    free(sweep.trials);
    return status;
}

static bool take_skids(void *settings, const char *value, struct pmusim_error *error)
{
    struct sweep_options *options = settings;
    char *text = must(strdup(value));
    char *rest = text;
    bool is_valid = true;
    for (options->skid_count = 0; is_valid && rest != NULL; options->skid_count++) {
        struct range *skid = &options->skids[options->skid_count];
        is_valid = options->skid_count < MOST_SKIDS
                       ? parse_range(strsep(&rest, ","), &skid->least, &skid->most, error)
                       : pmusim_fail(error, "there are more than %d", MOST_SKIDS);
    }
    free(text);
    return is_valid;
}

static bool take_seeds(void *settings, const char *value, struct pmusim_error *error)
{
    struct range *seeds = &((struct sweep_options *)settings)->seeds;
    return parse_range(value, &seeds->least, &seeds->most, error) &&
           (seeds->most - seeds->least < MOST_SEEDS ||
            pmusim_fail(error, "there are more than %d", MOST_SEEDS));
}

static bool take_jobs(void *settings, const char *value, struct pmusim_error *error)
{
    uint64_t *jobs = &((struct sweep_options *)settings)->jobs;
    return parse_number(value, jobs, error) &&
           ((*jobs >= 1 && *jobs <= MOST_JOBS) ||
            pmusim_fail(error, "'%s' is not from 1 to %d", value, MOST_JOBS));
}

static int sweep_main(int argc, char **argv)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    struct sweep_options options = {.run = run_options_default(),
                                    .seeds = {1, 4},
                                    .jobs =
                                        processors < MOST_JOBS ? (uint64_t)processors : MOST_JOBS};
    int status = 0;
    take_skids(&options, "0,1,10,100,0..100", &(struct pmusim_error){0});
    if (command_parse(&sweep_command, argc, argv, &options, &status)) {
        if (options.run.machine.guest != NULL) {
            status = sweep(&options);
        } else {
            say("no guest given; usage: pmusim sweep %s", sweep_command.synopsis);
            status = STATUS_BAD_INPUT;
        }
    }
    run_options_free(&options.run);
    return status;
}

static const struct command_option sweep_option_table[] = {
    {"skid", "LIST", "skids and ranges of them (default: 0,1,10,100,0..100)", take_skids, 0},
    {"seed", "A..B", "a run for each (default: 1..4)", take_seeds, 0},
    {"jobs", "N", "runs at once (default: one for each processor)", take_jobs, 'j'},
    {0},
};

const struct command sweep_command = {
    .name = "sweep",
    .synopsis = "[OPTIONS] GUEST",
    .summary = "Tabulate a guest profiler's error over skids and seeds",
    .details =
        "A seed draws each skid from its range, and takes the place of " SEED_MARK " in --append.\n"
        "The guest has no input, and its output is dropped. The first run's warnings are shown.\n"
        "The exit status is 1 if a run fails or takes no samples.\n",
    .options = {sweep_option_table, machine_option_table, guest_option_table, trial_option_table},
    .take_operand = run_options_take_guest,
    .main = sweep_main,
};
