/* Says in which functions and lines a gate's count has changed.
 *
 * A gate is a test of a Linux command that expects counts. --update saves a profile of it as a
 * baseline. When its counts differ, the command is run a second time, for a profile to compare with
 * that. So a gate that passes pays nothing. */
#ifndef TOOLS_TEST_BLAME_H
#define TOOLS_TEST_BLAME_H

#include "tools/test/runner.h"

/* It starts as {0}. */
struct blame {
    char *profile;           /* in a directory of its own */
    enum result_state state; /* of the test, whose result is pending meanwhile */
    bool saves;
};

/* Starts the second run as `job`, if the result calls for one. */
bool blame_start(struct blame *blame, struct job *job, const struct test *test,
                 const struct runner_settings *settings, struct result *result);

static inline bool blame_is_running(const struct blame *blame)
{
    return blame->profile != NULL;
}

void blame_finish(struct blame *blame, const struct test *test, const struct capture *capture,
                  struct result *result);

#endif
