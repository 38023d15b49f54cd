/* Keeps the trace of a test's run. */
#ifndef TOOLS_TEST_TRACES_H
#define TOOLS_TEST_TRACES_H

#include "tools/test/runner.h"

/* A failed test's messages get the command that replays it. */
void keep_trace(const struct test *test, FILE *trace, const struct runner_settings *settings,
                struct result *result);

#endif
