/* Checks a guest's backtraces against the shadow stack. */
#ifndef TOOLS_VERIFY_BACKTRACES_H
#define TOOLS_VERIFY_BACKTRACES_H

#include "tools/verify/message.h"
#include "tools/verify/shadow_stack.h"

struct backtrace {
    struct guest_words frames;
    bool full; /* it filled its buffer, and so may end anywhere */
};

/* The backtrace must begin with the return address of the task's frame at `depth`, which for a
 * trap is the interrupted PC. */
void backtrace_check(struct findings *findings, struct subject subject,
                     const struct backtrace *backtrace, const struct shadow_task *task,
                     uint32_t depth);

#endif
