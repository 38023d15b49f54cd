/* pmusim sweep */
#include "tools/analysis/sweep/sweep.h"
#include "tools/cli/commands.h"
#include "tools/run/run_options.h"
#include "tools/support/values.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sweep_options {
    struct run_options run;
    struct sweep_plan plan;
};

static struct sweep_plan *plan_of(void *settings)
{
    return &((struct sweep_options *)settings)->plan;
}

static bool take_skids(void *settings, const char *value, struct pmusim_error *error)
{
    struct sweep_plan *plan = plan_of(settings);
    char *text = must(strdup(value));
    char *rest = text;
    bool is_valid = true;
    for (plan->skid_count = 0; is_valid && rest != NULL; plan->skid_count++) {
        struct sweep_range *skid = &plan->skids[plan->skid_count];
        is_valid = plan->skid_count < SWEEP_MOST_SKIDS
                       ? parse_range(strsep(&rest, ","), &skid->least, &skid->most, error)
                       : pmusim_fail(error, "there are more than %d", SWEEP_MOST_SKIDS);
    }
    free(text);
    return is_valid;
}

static bool take_seeds(void *settings, const char *value, struct pmusim_error *error)
{
    struct sweep_range *seeds = &plan_of(settings)->seeds;
    return parse_range(value, &seeds->least, &seeds->most, error) &&
           (seeds->most - seeds->least < SWEEP_MOST_SEEDS ||
            pmusim_fail(error, "there are more than %d", SWEEP_MOST_SEEDS));
}

static bool take_jobs(void *settings, const char *value, struct pmusim_error *error)
{
    uint64_t *jobs = &plan_of(settings)->jobs;
    return parse_number(value, jobs, error) &&
           ((*jobs >= 1 && *jobs <= SWEEP_MOST_JOBS) ||
            pmusim_fail(error, "'%s' is not from 1 to %d", value, SWEEP_MOST_JOBS));
}

static int sweep_main(int argc, char **argv)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    struct sweep_options options = {.run = run_options_default(),
                                    .plan.seeds = {1, 4},
                                    .plan.jobs = processors < SWEEP_MOST_JOBS ? (uint64_t)processors
                                                                              : SWEEP_MOST_JOBS};
    int status = 0;
    take_skids(&options, "0,1,10,100,0..100", &(struct pmusim_error){0});
    if (command_parse(&sweep_command, argc, argv, &options, &status)) {
        options.plan.machine = options.run.machine;
        options.plan.collector = options.run.collector;
        options.plan.limit = options.run.limit;
        status = sweep_run(&options.plan);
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
        "A seed draws each skid from its range, and takes the place of " SWEEP_SEED_MARK
        " in --append.\n"
        "The guest has no input, and its output is dropped. The first run's warnings are shown.\n"
        "The exit status is 1 if a run fails or takes no samples.\n",
    .options = {sweep_option_table, machine_option_table, guest_option_table,
                execution_option_table},
    .required_operand = "guest",
    .take_operand = run_options_take_guest,
    .main = sweep_main,
};
