/* Compares a guest's output with its baseline, line by line. */
#ifndef TOOLS_TEST_DIFF_H
#define TOOLS_TEST_DIFF_H

#include "tools/support/text.h"
#include "tools/test/tolerance.h"

/* Adds the start of a unified diff to `lines`, and nothing if the two texts agree. */
void diff_texts(const char *expected, const char *found, struct tolerance tolerance,
                struct strings *lines);

#endif
