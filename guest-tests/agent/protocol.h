/* What the agent of `pmusim exec` and the host say over the link. The agent asks, and the host
 * answers. Traces hold these messages, so their numbers stay. */
#ifndef AGENT_PROTOCOL_H
#define AGENT_PROTOCOL_H

#include <stdint.h>

enum { AGENT_PORT = 0x5c0, AGENT_MAX_BYTES = (1 << 17) - 8, AGENT_INPUT_BYTES = 1 << 16 };

enum agent_kind {
    AGENT_NOTHING, /* the answer, unless another is named */
    AGENT_READY,   /* Linux has booted; the host keeps the machine as it then is */

    /* Answered, in turn, with the files, the arguments, the variables and RUN. */
    AGENT_NEXT,

    /* Files go both ways. Those that come back have paths from the working directory. */
    AGENT_DIRECTORY, /* path */
    AGENT_LINK,      /* path, target */
    AGENT_FILE,      /* number: its permissions; path. Its DATA follows, and then END. */
    AGENT_DATA,
    AGENT_END,

    AGENT_ARGUMENT, /* text */
    AGENT_VARIABLE, /* text */
    AGENT_RUN,      /* the working directory, the program */

    AGENT_OUTPUT, /* number: the descriptor; bytes */
    AGENT_INPUT,  /* number: 1 if a process waits for it. Answered with DATA, END or NOTHING. */
    AGENT_FAILED, /* number: an errno; what could not be done, and to what */
};

/* Each text in `bytes` ends with a zero. */
struct agent_message {
    uint32_t kind;
    uint32_t number;
    char bytes[];
};

#endif
