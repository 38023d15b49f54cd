/* The program that the agent is to run, with its arguments and its environment. */
#ifndef TOOLS_EXEC_LAUNCH_H
#define TOOLS_EXEC_LAUNCH_H

#include "pmusim/observer.h"
#include "tools/exec/view.h"

/* It starts as {0}, with `arguments` and `flags` set by the caller. */
struct launch {
    const struct strings *arguments;
    uint32_t flags; /* of AGENT_RUN */

    const char *directory;
    char *program;        /* its path in the guest */
    uint16_t elf_machine; /* its own, or that of the tree's shell if it is a script; or 0 */
    struct strings variables;
    size_t sent_count;
};

/* `settings` are the user's variables. */
bool launch_prepare(struct launch *launch, struct tree *tree, const struct view *view,
                    const struct view_options *options, const struct strings *settings,
                    struct pmusim_error *error);

/* Answers an AGENT_NEXT. */
void launch_answer(struct launch *launch, struct pmusim_exchange *exchange);

void launch_free(struct launch *launch);

#endif
