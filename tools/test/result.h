/* The result of a test. */
#ifndef TOOLS_TEST_RESULT_H
#define TOOLS_TEST_RESULT_H

#include "tools/test/tap.h"

enum result_state {
    RESULT_PENDING,
    RESULT_PASSED,
    RESULT_UPDATED,
    RESULT_SKIPPED,
    RESULT_FAILED,
    RESULT_ERROR, /* the test itself is at fault, or could not be run */
    RESULT_STATE_COUNT,
};

/* It starts as {0}. */
struct result {
    enum result_state state;
    struct strings problems; /* what differs, failed checks apart; or what was updated */
    char *cause; /* of a failed run, in the words of lint, the verifier or the machine; or NULL */
    struct tap tap;
    double seconds;
    bool counts_differ;
    bool is_explained; /* by a diff or a failed check, so the output need not be shown */

    /* Of a failed test: the ends of what the guest and pmusim printed. */
    struct strings output;
    struct strings messages;
};

void result_set_error(struct result *result, const char *cause);
bool result_is_bad(const struct result *result);

/* Prints the test's line, and the reasons for anything but a pass. */
void result_print(const struct result *result, const char *name, FILE *out);

void results_print_summary(const struct result *results, size_t count, FILE *out);

void result_free(struct result *result);

#endif
