/* Matches a function's source lines across an edit, by their counts alone. */
#ifndef TOOLS_ANALYSIS_DIFF_LINES_H
#define TOOLS_ANALYSIS_DIFF_LINES_H

#include "tools/analysis/diff/comparison.h"

/* Takes lines that each have one side, and leaves them as struct item describes them. */
void lines_match(struct item *item);

#endif
