/* Why a run failed, from what pmusim printed. */
#ifndef TOOLS_TEST_CAUSE_H
#define TOOLS_TEST_CAUSE_H

#include <stdbool.h>

/* Returns the verifier's or lint's first finding as one line, on the heap, or NULL. If the status
 * is pmusim's own and not the guest's, any other message of pmusim will do in its place. */
char *find_cause(const char *messages, bool is_own_status);

#endif
