/* The Test Anything Protocol lines in a guest's output. */
#ifndef TOOLS_TEST_TAP_H
#define TOOLS_TEST_TAP_H

#include "tools/support/text.h"

enum check_state { CHECK_PASSED, CHECK_FAILED, CHECK_SKIPPED, CHECK_STATE_COUNT };

struct check {
    enum check_state state;
    char *name;           /* its number and its description */
    struct strings notes; /* the comments and indented lines after a failed one */
};

/* It starts as {0}. */
struct tap {
    struct check *checks;
    size_t count;
    size_t tallies[CHECK_STATE_COUNT];
    char *problem;     /* a broken plan or sequence, or a bail-out; or NULL */
    char *skip_reason; /* if the plan skips everything; or NULL */
};

void tap_read(struct tap *tap, const char *output);
void tap_free(struct tap *tap);

#endif
