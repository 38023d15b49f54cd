/* The benchmark: cases, each of which compares two commands, and what was measured of them. */
#ifndef TOOLS_DEV_BENCH_BENCH_H
#define TOOLS_DEV_BENCH_BENCH_H

#include "pmusim/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A line is split and expanded as a shell would, though no shell runs it. $BUILD is the build
 * directory, $SOURCE the checkout, $BFIN what the Blackfin tools' names follow, $SCRATCH one that
 * lasts as long as the benchmark, and $WORKLOAD the workload's name.
 */
struct bench_command {
    const char *line;
    const char *proof;   /* a regular expression that its stdout and stderr, together, must match */
    int status;          /* that it must exit with */
    const char *prepare; /* a line to run before each run, untimed; or NULL */
    const char *product; /* the name of a file in $SCRATCH that it must write; or NULL */
    bool times_itself;   /* what counts is the part that it prints as "microseconds=N" */
};

/* What the subject should achieve. A field of 0 asks nothing. Ratios are geometric means. */
struct target {
    double speed;      /* at least so many times the baseline's */
    double time;       /* at most so many times the baseline's */
    double memory;     /* likewise, for peak memory */
    double peak_mb;    /* at most, on every workload */
    double product_mb; /* likewise */
};

struct bench_case {
    const char *name; /* NULL ends a table */
    const char *description;
    const char *workloads; /* names, with spaces between them */
    struct bench_command subject;
    struct bench_command baseline;
    struct target target;
    bool per_instruction; /* the two run different code, and each, or its preparation, prints
                             "instructions=N" */
};

extern const struct bench_case bench_cases[];

/* Lines that print the versions of the programs compared with. NULL ends them. */
extern const char *const bench_versions[];

struct cost {
    double seconds;     /* on the clock */
    double cpu_seconds; /* of all its threads and children */
    double peak_mb;
    double product_mb;
    double instructions; /* as it printed them, or 0 */
};

/* Runs a command once. Fails unless it proves to have done its work. `output` may be NULL;
 * otherwise the caller frees it. */
bool bench_run(const struct bench_command *command, struct cost *cost, char **output,
               struct pmusim_error *error);

/* One command on one workload. Cases that have the same one share its runs. */
struct series {
    const struct bench_command *command;
    const char *workload;
    uint32_t runs;
    struct cost cost; /* the least times, and the greatest sizes */
    bool has_failed;
    struct pmusim_error error;
};

struct pairing {
    const struct bench_case *bench_case;
    char *workload;
    size_t subject, baseline; /* in `series` */
};

/* It starts as {0}. The pairings of a case are adjacent. */
struct plan {
    struct series *series;
    size_t series_count;
    struct pairing *pairings;
    size_t pairing_count;
};

/* With `only`, leaves out the workloads that have another name. */
void plan_add(struct plan *plan, const struct bench_case *bench_case, const char *only);

/* In each round, runs every command once, a workload at a time. Returns false if one failed; the
 * others still run. `progress` may be NULL. */
bool plan_run(struct plan *plan, uint32_t rounds, FILE *progress);

void plan_free(struct plan *plan);

/* Prints Markdown: a row for each case, and then one for each of its workloads. */
void print_tables(const struct plan *plan, bool by_cpu_time, FILE *out);

#endif
