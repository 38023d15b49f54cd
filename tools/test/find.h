/* Finds the tests in files and directories. */
#ifndef TOOLS_TEST_FIND_H
#define TOOLS_TEST_FIND_H

#include "tools/test/test.h"

/* It starts as {0}. */
struct suite {
    struct test *tests;
    size_t count;
};

/* Each test comes once, in the order of the names. The suite has to be freed even after an error.
 */
bool suite_find(struct suite *suite, const struct strings *paths, struct pmusim_error *error);

/* Keeps every `count`th test, starting with number `index`, counted from 1. */
void suite_keep_shard(struct suite *suite, size_t index, size_t count);

void suite_free(struct suite *suite);

#endif
