/* Runs a guest on a real machine under the verifier. */
#ifndef TOOLS_ANALYSIS_VERIFY_TESTS_SESSION_H
#define TOOLS_ANALYSIS_VERIFY_TESTS_SESSION_H

#include "tools/analysis/verify/verify.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

struct session {
    struct pmusim *machine;
    struct verifier *verifier;
    const struct verify_results *results;
    struct pmusim_result result;
    char output[256];
    size_t output_length;
};

/* `options.guest` is the name of one in guest-tests/verify. The verifier is not yet subscribed. */
void session_open(struct session *session, struct pmusim_options options,
                  struct verify_options verify_options);

/* Runs to the end, with `observer` in the verifier's place unless it is NULL. */
void session_run(struct session *session, const struct pmusim_observer *observer);

void session_assert_passed(const struct session *session);
void session_assert_failed(const struct session *session, enum verify_kind kind, const char *words);

/* The sum of the numbers that the guest printed after `label`. */
uint64_t session_printed(const struct session *session, const char *label);

void session_close(struct session *session);

#endif
