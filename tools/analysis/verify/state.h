/* The verifier's state, which observer.c keeps and the claims in claims.c consult. */
#ifndef TOOLS_ANALYSIS_VERIFY_STATE_H
#define TOOLS_ANALYSIS_VERIFY_STATE_H

#include "tools/analysis/verify/arcs.h"
#include "tools/analysis/verify/branches.h"
#include "tools/analysis/verify/captures.h"
#include "tools/analysis/verify/counters.h"
#include "tools/analysis/verify/requests.h"
#include "tools/analysis/verify/sampling.h"

/* The truth at one moment of the guest's choosing. */
struct mark {
    bool set;
    uint32_t awaited_counters; /* it will be set at the next read of one of these */
    uint64_t instruction;
    uint64_t branches;
    uint64_t halted_cycles;
    struct true_totals totals;
    uint64_t counted[PMUSIM_MAX_COUNTERS];
    uint64_t observability_changes[PMUSIM_MAX_COUNTERS];
    uint32_t unobservable_counters;
};

/* A hardware thread, while it is not running. */
struct idle_thread {
    struct shadow_cpu stack;
    uint64_t next_pc;
    bool has_run;
};

/* Each CPU has its own ground truth, and a claim is about the CPU that makes it. */
struct cpu_checks {
    struct batch batch; /* not yet in `totals` and `counters` */
    bool cut_short;     /* the latest record was of an instruction that has not retired */
    uint64_t retired;   /* since reset */
    uint64_t next_pc;
    struct moment last; /* the latest instruction or trap */

    struct true_totals totals;
    struct counters counters;
    struct requests requests;
    struct sampling sampling;
    struct branches branches;
    struct captures captures;
    struct mark marks[PMUSIM_MARKS];

    struct pmusim_stats start; /* when the verifier was made */
    uint64_t overflows;
    uint64_t pmu_interrupts;
    uint32_t number;
    uint32_t thread;
    struct idle_thread threads[PMUSIM_MAX_THREADS];

    /* The verifier's own. */
    struct findings *findings;
    struct shadow_stack *stack;
    struct arcs *arcs;
};

/* Tasks move between CPUs, and a guest counts its call arcs in one table. */
struct verifier {
    struct cpu_checks *running;
    struct findings findings;
    struct shadow_stack stack;
    struct arcs arcs;
    struct cpu_checks cpus[];
};

/* Brings the totals and the counters up to date. */
void close_batch(struct cpu_checks *cpu);

/* The latest instruction stored PMUSIM_BELL at this physical address. */
void claims_receive(struct cpu_checks *cpu, uint64_t address);

/* Sets the marks that wait for a read of this counter. */
void claims_counter_read(struct cpu_checks *cpu, uint32_t counter);

#endif
