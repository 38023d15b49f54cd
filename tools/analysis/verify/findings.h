/* Collects the verdict of every check, and formats the text of a finding. */
#ifndef TOOLS_ANALYSIS_VERIFY_FINDINGS_H
#define TOOLS_ANALYSIS_VERIFY_FINDINGS_H

#include "guest-tests/claims/pmusim-claims.h"
#include "tools/analysis/verify/verify.h"

/* A point in the run: an instruction's number, counted from 1 at reset, and its address. */
struct moment {
    uint64_t instruction;
    uint64_t pc;
    struct pmusim_origin origin;
};

/* What a verdict is about. The zero of `expect` is PMUSIM_EXPECT_RIGHT. */
struct subject {
    enum verify_kind kind;
    struct moment at;
    enum pmusim_expect expect;
};

struct findings {
    struct pmusim *machine;
    struct verify_options options;
    struct verify_results results;
};

/* Text by value, so that a phrase can be an argument of the call that uses it. */
struct phrase {
    char text[320];
};

struct phrase phrase(const char *format, ...) PMUSIM_PRINTF(1);
struct phrase phrase_number(uint64_t number); /* "2,000,417" */
struct phrase phrase_address(const struct findings *findings, uint64_t address);

/* Both do nothing after the first failure. */
void findings_right(struct findings *findings, struct subject subject);
void findings_wrong(struct findings *findings, struct subject subject, struct phrase what,
                    struct phrase expected, struct phrase found);

void findings_unchecked(struct findings *findings, enum verify_kind kind);

void findings_print(const struct verify_results *results, FILE *out);

#endif
