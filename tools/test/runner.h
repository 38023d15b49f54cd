/* Runs a suite's tests side by side, and prints their results in the suite's order. */
#ifndef TOOLS_TEST_RUNNER_H
#define TOOLS_TEST_RUNNER_H

#include "tools/test/find.h"
#include "tools/test/job.h"
#include "tools/test/result.h"

enum { MOST_JOBS = 200 }; /* at five descriptors each, within the usual limit of 1024 */

struct runner_settings {
    struct job_settings job;
    size_t jobs;
    bool update;
    const char *trace_directory;
    bool keeps_every_trace;
};

/* Gives every test a result, even if a signal cuts the work short. */
void run_suite(struct suite *suite, const struct runner_settings *settings, struct result *results);

#endif
