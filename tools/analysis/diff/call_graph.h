/* A callgrind file has the cost of each pair of caller and callee, and no chains. They are
 * estimated as gprof does: a function is taken to spend its cost in the same way whoever calls it.
 */
#ifndef TOOLS_ANALYSIS_DIFF_CALL_GRAPH_H
#define TOOLS_ANALYSIS_DIFF_CALL_GRAPH_H

#include "tools/analysis/diff/reading.h"

/* It starts as {0}. */
struct call_graph {
    struct map nodes_by_item;
    struct node **nodes;
    size_t count;
};

/* With no `callee`, the count is the caller's own. */
void call_graph_add(struct call_graph *graph, const struct item *caller, const struct item *callee,
                    int64_t count);

void call_graph_estimate_chains(struct call_graph *graph, const struct input *input);
void call_graph_free(struct call_graph *graph);

#endif
