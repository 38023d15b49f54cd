/* Records a machine from now on. */
#ifndef TOOLS_TRACE_RECORDER_H
#define TOOLS_TRACE_RECORDER_H

#include "pmusim/pmusim.h"
#include "tools/trace/writer.h"

struct recorder;

/* If the output fails, the machine is asked to stop. */
struct recorder *recorder_attach(struct pmusim *machine, trace_output *output, void *context,
                                 struct pmusim_error *error);

/* Ends the trace. Returns the errno of the output's failure, or 0. */
int recorder_finish(struct recorder *recorder, const struct pmusim_result *result);

void recorder_destroy(struct recorder *recorder); /* or NULL */

#endif
