/* Compares a run with what its test expects. */
#ifndef TOOLS_TEST_JUDGE_H
#define TOOLS_TEST_JUDGE_H

#include "tools/test/job.h"
#include "tools/test/result.h"

/* With `update`, it rewrites the baselines that differ, if nothing else is wrong with the run. */
void judge(struct test *test, const struct capture *capture, bool update, struct result *result);

#endif
