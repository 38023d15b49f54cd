/* A machine that is made from a trace, is given its input, and is held to its history. */
#ifndef TOOLS_TRACE_REPLAY_H
#define TOOLS_TRACE_REPLAY_H

#include "tools/linux/guest.h"
#include "tools/trace/history.h"
#include "tools/trace/trace.h"

struct divergence {
    uint64_t agreed_steps; /* of the latest checkpoint that was right */
    uint64_t agreed_pc;
    struct trace_record recorded; /* both without data */
    struct trace_record replayed;
};

struct replay {
    struct history history; /* has the machine */
    const struct trace *trace;
    struct pmusim_console console; /* the caller's, for output */
    bool checks;
    struct linux_guest linux_guest; /* in a trace of `pmusim exec` */

    struct trace_reader inputs;
    struct trace_reader answers;
    struct refusals refusals;
    bool lacks_input; /* the guest waits for more than the trace has, and was asked to stop */

    struct trace_reader expected;
    struct trace_reader checkpoints;
    uint64_t checkpoint_count;
    bool has_diverged; /* and the machine was asked to stop */
    struct divergence divergence;
};

/* From `options` it takes the engine, the console's output and the log. It has to be destroyed,
 * with its machine, even after an error. */
bool replay_create(struct replay *replay, const struct trace *trace,
                   const struct pmusim_options *options, bool checks, struct pmusim_error *error);
void replay_destroy(struct replay *replay);

/* For pmusim_run. A run that stops there with a recorded end still to come has diverged. */
uint64_t replay_limit(const struct replay *replay);

/* Compares the end, if the run has come as far as the trace. */
void replay_finish(struct replay *replay, const struct pmusim_result *result);

#endif
