/* Checks a guest's backtraces against the shadow stack. */
#ifndef TOOLS_ANALYSIS_VERIFY_BACKTRACES_H
#define TOOLS_ANALYSIS_VERIFY_BACKTRACES_H

#include "tools/analysis/verify/message.h"
#include "tools/analysis/verify/shadow_stack.h"

struct backtrace {
    struct guest_words frames;
    bool full; /* it filled its buffer, and so may end anywhere */
};

/* The backtrace is of the code that `trap` interrupted or, if that is NULL, of the running code's
 * callers. */
void backtrace_check(struct findings *findings, struct subject subject,
                     const struct backtrace *backtrace, const struct shadow_stack *stack,
                     const struct shadow_frame *trap);

#endif
