/* Compares a run with what its test expects. */
#ifndef TOOLS_TEST_EVALUATE_H
#define TOOLS_TEST_EVALUATE_H

#include "tools/test/job.h"
#include "tools/test/result.h"

/* With `update`, it rewrites the baselines that differ, if nothing else is wrong with the run. */
void evaluate_run(struct test *test, const struct capture *capture, bool update,
                  struct result *result);

#endif
