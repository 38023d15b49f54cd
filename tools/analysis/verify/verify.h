/* The verifier: an observer that checks the machine's PMU, and the claims of the guest's profiler,
 * against ground truth counted one instruction at a time. docs/guide/verify.md gives the rules. */
#ifndef TOOLS_ANALYSIS_VERIFY_VERIFY_H
#define TOOLS_ANALYSIS_VERIFY_VERIFY_H

#include "pmusim/pmusim.h"

#include <stdio.h>

/* The kinds of thing that are checked. */
enum verify_kind {
    VERIFY_COUNTER_READS,
    VERIFY_OVERFLOWS,
    VERIFY_REQUESTS,          /* for an interrupt: raised, merged or dropped */
    VERIFY_INTERRUPTS,        /* that the core took */
    VERIFY_CAPTURED_BRANCHES, /* that the machine wrote down: LBR, BTS */
    VERIFY_CAPTURED_SAMPLES,  /* PEBS */
    VERIFY_TOTALS,

    VERIFY_COUNTS,
    VERIFY_SAMPLES,
    VERIFY_SAMPLING, /* overflows and timer ticks, each of which must give one sample */
    VERIFY_BACKTRACES,
    VERIFY_ARCS,
    VERIFY_BRANCH_RECORDS,

    VERIFY_KIND_COUNT,
    VERIFY_FIRST_CLAIM_KIND = VERIFY_COUNTS,
};

/* One wrong thing. */
struct verify_finding {
    enum verify_kind kind;
    uint64_t instruction; /* on its CPU, counted from 1 at reset */
    uint64_t pc;          /* for a sample or its backtrace, the interrupted PC */
    char where[256];      /* `pc` as a symbol and a source line */
    char what[192];
    char expected[320];
    char found[320];
    struct pmusim_origin origin; /* of the code at `pc` */
};

enum { VERIFY_KEPT_FINDINGS = 8 };

struct verify_results {
    uint32_t cpu_count;
    uint64_t instructions; /* that the verifier saw retire */
    struct verify_tally {
        uint64_t right;
        uint64_t wrong;     /* and marked by the guest as expected, or as to be tallied */
        uint64_t unchecked; /* for want of ground truth */
    } tallies[VERIFY_KIND_COUNT];

    /* The first of the claims that are tallied as wrong. */
    uint32_t tolerated_count;
    struct verify_finding tolerated[VERIFY_KEPT_FINDINGS];

    /* Nothing is checked after a failure. */
    bool failed;
    struct verify_finding failure;
};

struct verify_options {
    uint32_t skid_min; /* as in the machine's options */
    uint32_t skid_max;

    /* If not NULL, called for every claim that is tallied as wrong. */
    void (*tolerated)(void *context, const struct verify_finding *finding);
    void *context;
};

struct verifier;

/* Makes a verifier and subscribes it to `machine`, which must not run once the verifier has been
 * destroyed, nor be restored from a snapshot before then. A failure makes pmusim_run return, with
 * PMUSIM_STOP_REQUESTED unless the guest ended first. Returns NULL on error. */
struct verifier *verifier_attach(struct pmusim *machine, const struct verify_options *options,
                                 struct pmusim_error *error);

/* The two halves of verifier_attach, for a caller that passes the stream on by itself. */
struct verifier *verifier_create(struct pmusim *machine, const struct verify_options *options,
                                 struct pmusim_error *error);
struct pmusim_observer verifier_observer(struct verifier *verifier);

/* Makes the closing checks, once, after the last run and however that ended. True for a pass. */
bool verifier_finish(struct verifier *verifier);

/* Prints the failure, or how many things of each kind were checked. Needs no machine. */
void verifier_print(const struct verifier *verifier, FILE *out);

const struct verify_results *verifier_results(const struct verifier *verifier);

/* Accepts NULL. */
void verifier_destroy(struct verifier *verifier);

#endif
