/* What the agent of `pmusim exec` and the host say over the link. The agent asks, and the host
 * answers. Traces hold these messages, so their numbers stay. */
#ifndef AGENT_PROTOCOL_H
#define AGENT_PROTOCOL_H

#include <stdint.h>

enum {
    AGENT_PORT = 0x5c0,
    AGENT_LINK_ADDRESS = 0x090f0000, /* in place of the port, where there are none */
    AGENT_MAX_BYTES = (1 << 17) - 8,
    AGENT_INPUT_BYTES = 1 << 16,
    AGENT_TRANSFER_BYTES = 122880, /* the most that one read or write of a file moves */
};

/* The host finds these two in the first thread that the agent starts after AGENT_READY. */
#define AGENT_NAME "pmusim-agent"
enum { AGENT_LEAST_THREAD = 1000 };

/* The command starts as 2036 does, which is later than any file's time and fits in 32 bits. */
enum { AGENT_EPOCH = 2082758400 };

/* The host's standard streams are these files of the guest's tree, which no listing shows. */
#define AGENT_STREAM_PREFIX ".pmusim-stream-"
enum { AGENT_STREAM_NODE = 2 }; /* FUSE's number for the first of them */

enum agent_kind {
    AGENT_NOTHING, /* the answer, unless another is named */
    AGENT_READY,   /* Linux has booted; the host keeps the machine as it then is */
    AGENT_NEXT,    /* answered, in turn, with the arguments, the variables and RUN */

    AGENT_DATA = 6,
    AGENT_END,
    AGENT_ARGUMENT, /* text */
    AGENT_VARIABLE, /* text */
    AGENT_RUN,      /* number: RUN_ flags and the umask; the working directory, the program */

    AGENT_OUTPUT, /* number: the descriptor; bytes */
    AGENT_INPUT,  /* the input is empty. Answered with DATA, END, WINDOW or NOTHING. */
    AGENT_FAILED, /* number: an errno; what could not be done, and to what */

    AGENT_SYMBOLS, /* before READY: the next part of /proc/kallsyms */

    /* A struct agent_time, and a FUSE request or nothing. The answer is a FUSE reply or nothing,
     * and its number is 0, or the milliseconds after which to ask again even with no request. */
    AGENT_FILES,

    AGENT_INPUT_PIPE,   /* the agent's next poll is of the reading end of the input's pipe */
    AGENT_INPUT_OFFSET, /* 64 bits: how far the command has got in its input file */
    AGENT_WINDOW,       /* number: the terminal's rows, and its columns in the high half */
};

enum {
    RUN_UMASK = 0777,
    RUN_INPUT_FILE = 1 << 9, /* otherwise the input is a pipe */
    RUN_TERMINAL = 1 << 10,  /* the input and the output are one */
    RUN_TERMINAL_ERRORS = 1 << 11,
    RUN_MODULES = 1 << 12, /* the tree has the kernel's modules */
};

struct agent_time {
    int64_t seconds;
    int64_t nanoseconds;
};

/* Each text in `bytes` ends with a zero. */
struct agent_message {
    uint32_t kind;
    uint32_t number;
    char bytes[];
};

#endif
