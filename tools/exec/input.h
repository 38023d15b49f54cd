/* The command's standard input, which is a file, a pipe or a terminal. */
#ifndef TOOLS_EXEC_INPUT_H
#define TOOLS_EXEC_INPUT_H

#include "guest-tests/agent/protocol.h"
#include "tools/exec/demand.h"

/* It starts as {0}. */
struct input {
    uint32_t flags; /* of AGENT_RUN */
    struct demand demand;
    uint64_t time, instructions; /* when the agent last asked */

    uint32_t window; /* as the guest knows it */

    bool has_ended;
    bool is_late; /* the guest has been let go on without it */
    size_t size;
    uint8_t bytes[AGENT_INPUT_BYTES];
};

/* Chooses what the command gets, and returns the flags for that. */
uint32_t input_choose(struct input *input, bool allows_terminal);

void input_attach(struct input *input, struct pmusim *machine, struct tasks *tasks);

/* Answers AGENT_INPUT, AGENT_INPUT_PIPE and AGENT_INPUT_OFFSET. */
void input_answer(struct input *input, struct pmusim_exchange *exchange);

#endif
