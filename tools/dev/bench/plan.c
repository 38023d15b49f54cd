/* Which commands run, and in what order. */
#include "tools/dev/bench/bench.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool same_text(const char *text, const char *other)
{
    return text == NULL || other == NULL ? text == other : strcmp(text, other) == 0;
}

static bool same_command(const struct bench_command *command, const struct bench_command *other)
{
    return same_text(command->line, other->line) && same_text(command->proof, other->proof) &&
           command->status == other->status && same_text(command->prepare, other->prepare) &&
           same_text(command->product, other->product);
}

static size_t find_series(struct plan *plan, const struct bench_command *command,
                          const char *workload)
{
    for (size_t i = 0; i < plan->series_count; i++) {
        if (same_command(plan->series[i].command, command) &&
            same_text(plan->series[i].workload, workload)) {
            return i;
        }
    }
    plan->series = grown(plan->series, plan->series_count, sizeof plan->series[0]);
    plan->series[plan->series_count] = (struct series){
        .command = command,
        .workload = workload,
        .cost = {.seconds = INFINITY, .cpu_seconds = INFINITY},
    };
    return plan->series_count++;
}

void plan_add(struct plan *plan, const struct bench_case *bench_case, const char *only)
{
    for (const char *rest = bench_case->workloads; *rest != '\0'; rest += strspn(rest, " ")) {
        char *workload = must(strndup(rest, strcspn(rest, " ")));
        rest += strlen(workload);
        if (only != NULL && strcmp(only, workload) != 0) {
            free(workload);
            continue;
        }
        struct pairing pairing = {.bench_case = bench_case, .workload = workload};
        pairing.baseline = find_series(plan, &bench_case->baseline, workload);
        pairing.subject = find_series(plan, &bench_case->subject, workload);
        plan->pairings = grown(plan->pairings, plan->pairing_count, sizeof pairing);
        plan->pairings[plan->pairing_count++] = pairing;
    }
}

static void run_once(struct series *series)
{
    struct cost cost;
    setenv("WORKLOAD", series->workload, 1);
    series->has_failed = !bench_run(series->command, &cost, NULL, &series->error);
    if (!series->has_failed) {
        series->cost = (struct cost){
            .seconds = fmin(series->cost.seconds, cost.seconds),
            .cpu_seconds = fmin(series->cost.cpu_seconds, cost.cpu_seconds),
            .peak_mb = fmax(series->cost.peak_mb, cost.peak_mb),
            .product_mb = fmax(series->cost.product_mb, cost.product_mb),
            .instructions = cost.instructions,
        };
    }
}

static bool run_workload(struct plan *plan, const char *workload, uint32_t round, FILE *progress)
{
    bool is_good = true;
    for (size_t i = 0; i < plan->series_count; i++) {
        struct series *series = &plan->series[i];
        if (!same_text(series->workload, workload)) {
            continue;
        }
        series->runs = round + 1;
        if (series->has_failed) {
            continue;
        }
        run_once(series);
        is_good &= !series->has_failed;
        if (series->has_failed && progress != NULL) {
            fprintf(progress, "failed on %s: %s\n", workload, series->error.message);
        }
    }
    return is_good;
}

bool plan_run(struct plan *plan, uint32_t rounds, FILE *progress)
{
    bool is_good = true;
    for (uint32_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < plan->series_count; i++) {
            const struct series *series = &plan->series[i];
            if (series->runs > round) {
                continue;
            }
            if (progress != NULL) {
                fprintf(progress, "round %u of %u: %s\n", round + 1, rounds, series->workload);
            }
            is_good &= run_workload(plan, series->workload, round, progress);
        }
    }
    return is_good;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->pairing_count; i++) {
        free(plan->pairings[i].workload);
    }
    free(plan->pairings);
    free(plan->series);
}
