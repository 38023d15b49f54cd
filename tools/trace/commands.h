/* The subcommands of pmusim trace. Each prints to stdout, and returns the exit status. */
#ifndef TOOLS_TRACE_COMMANDS_H
#define TOOLS_TRACE_COMMANDS_H

#include "tools/trace/trace.h"

/* After the kinds of record come the two that only a replay can give. */
enum { DUMP_INSTRUCTIONS = TRACE_KIND_COUNT, DUMP_TRAPS, DUMP_KIND_COUNT };

struct dump_request {
    uint64_t from, to; /* in steps, both included */
    uint32_t kinds;    /* a bit for each */
    bool as_json;
};

int dump_trace(const struct trace *trace, const struct dump_request *request);
int diff_traces(const struct trace *first, const struct trace *second);

#endif
