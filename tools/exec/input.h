/* The command's standard input. */
#ifndef TOOLS_EXEC_INPUT_H
#define TOOLS_EXEC_INPUT_H

#include "pmusim/pmusim.h"

/* The machine's times when the agent last asked. It starts as {0}. */
struct input {
    uint64_t time;
    uint64_t halted_time;
};

/* Answers AGENT_INPUT. */
void input_answer(struct input *input, const struct pmusim *machine,
                  struct pmusim_exchange *exchange);

#endif
