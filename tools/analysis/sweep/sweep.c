#include "tools/analysis/sweep/sweep.h"

#include "common/number.h"
#include "tools/support/message.h"
#include "tools/support/signals.h"
#include "tools/support/status.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* One run. If the guest samples several events, its figures are for the one with most samples. */
struct trial {
    struct sweep_range skid;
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
    const struct sweep_plan *plan;
    struct trial *trials;
    size_t count;
    atomic_size_t next;
};

static void summarise(struct trial *trial, const struct profile *profile)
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

static const char *seed_mark_in(const struct pmusim_options *machine)
{
    return machine->append != NULL ? strstr(machine->append, SWEEP_SEED_MARK) : NULL;
}

/* Returns a copy of the text with the seed in place of each mark. The caller frees it. */
static char *with_seed(const char *text, uint32_t seed)
{
    char *result = must(strdup(text));
    for (const char *mark = NULL; (mark = strstr(result, SWEEP_SEED_MARK)) != NULL;) {
        char *next = text_format("%.*s%" PRIu32 "%s", (int)(mark - result), result, seed,
                                 mark + strlen(SWEEP_SEED_MARK));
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

static void run_trial(const struct sweep_plan *plan, struct trial *trial, bool warns)
{
    struct pmusim_options options = plan->machine;
    char *append = options.append != NULL ? with_seed(options.append, trial->seed) : NULL;
    options.append = append;
    options.log = (struct pmusim_log){NULL, warns ? print_warning : NULL};
    options.skid_min = trial->skid.least;
    options.skid_max = trial->skid.most;
    options.seed = trial->seed;

    struct pmusim_error error;
    struct pmusim *machine = pmusim_create(&options, &error);
    struct collector *collector =
        machine != NULL ? collector_attach(machine, &plan->collector, &error) : NULL;
    trial->is_refused = collector == NULL;
    struct pmusim_result result = trial->is_refused
                                      ? (struct pmusim_result){PMUSIM_STOP_CRASH, 0, error.message}
                                      : pmusim_run(machine, plan->limit);
    if (result.stop == PMUSIM_STOP_CRASH || result.stop == PMUSIM_STOP_DEADLOCK) {
        trial->problem = text_format("%.*s", (int)strcspn(result.report, "\n"), result.report);
    } else if (result.exit_code != 0) {
        trial->problem = text_format("the guest exited with %" PRIu32, result.exit_code);
    } else {
        summarise(trial, collector_finish(collector));
    }
    collector_destroy(collector);
    pmusim_destroy(machine);
    free(append);
}

static void *work(void *context)
{
    struct sweep *sweep = context;
    for (size_t index = 0; (index = atomic_fetch_add(&sweep->next, 1)) < sweep->count;) {
        run_trial(sweep->plan, &sweep->trials[index], index == 0);
    }
    return NULL;
}

static void run_trials(struct sweep *sweep)
{
    pthread_t threads[SWEEP_MOST_JOBS];
    size_t count = 0;
    while (count + 1 < sweep->plan->jobs && count + 1 < sweep->count &&
           pthread_create(&threads[count], NULL, work, sweep) == 0) {
        count++;
    }
    work(sweep);
    while (count != 0) {
        pthread_join(threads[--count], NULL);
    }
}

/* Returns false if one of the trials has no figures. */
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
static size_t seed_count(const struct sweep_plan *plan, struct sweep_range skid)
{
    return skid.least != skid.most || seed_mark_in(&plan->machine) != NULL
               ? plan->seeds.most - plan->seeds.least + 1U
               : 1;
}

static int print_table(const struct sweep *sweep)
{
    const struct sweep_plan *plan = sweep->plan;
    if (sweep->trials->is_refused) {
        say("%s", sweep->trials->problem);
        return STATUS_BAD_INPUT;
    }
    printf("%50s%s\n      skid  runs   samples    lost  handler    least     mean     most  blamed "
           "most\n",
           "", "overall error");
    bool is_whole = true;
    const struct trial *trials = sweep->trials;
    for (size_t i = 0; i < plan->skid_count; trials += seed_count(plan, plan->skids[i++])) {
        is_whole &= print_row(trials, seed_count(plan, plan->skids[i]));
    }
    return is_whole ? 0 : 1;
}

int sweep_run(const struct sweep_plan *plan)
{
    struct sweep sweep = {
        .plan = plan,
        .trials = must(calloc(SWEEP_MOST_SKIDS * SWEEP_MOST_SEEDS, sizeof(struct trial)))};
    for (size_t i = 0; i < plan->skid_count; i++) {
        for (uint32_t j = 0; j < seed_count(plan, plan->skids[i]); j++) {
            sweep.trials[sweep.count++] =
                (struct trial){.skid = plan->skids[i], .seed = plan->seeds.least + j};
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
