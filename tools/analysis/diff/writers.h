/* The formats of a finished comparison. */
#ifndef TOOLS_ANALYSIS_DIFF_WRITERS_H
#define TOOLS_ANALYSIS_DIFF_WRITERS_H

#include "tools/analysis/diff/comparison.h"

typedef void comparison_writer(const struct comparison *comparison, FILE *out);

comparison_writer write_diff_text;
comparison_writer write_diff_markdown;
comparison_writer write_diff_json;
comparison_writer write_diff_page; /* it needs `keeps_chains` */

/* Only the table of functions, as text. */
comparison_writer write_diff_functions;

/* The old side alone, as a callgrind file that has nothing but what a comparison reads. */
comparison_writer write_baseline;

/* What is compared, such as "instructions in user mode"; and the sentence about the limit, or NULL.
 * Both are on the heap. */
char *comparison_subject(const struct comparison *comparison);
char *comparison_verdict(const struct comparison *comparison);

#endif
