/* Results as JUnit XML: a suite for each test, with a case for the run and one for each check. */
#ifndef TOOLS_TEST_JUNIT_H
#define TOOLS_TEST_JUNIT_H

#include "tools/support/output.h"
#include "tools/test/find.h"
#include "tools/test/result.h"

/* There is a result for each of the suite's tests. */
bool junit_write(const struct output_file *file, const struct suite *suite,
                 const struct result *results, struct pmusim_error *error);

#endif
