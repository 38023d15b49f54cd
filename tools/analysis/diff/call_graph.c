#include "tools/analysis/diff/call_graph.h"

#include <stdlib.h>

enum { MOST_DEPTH = 250, LEAST_SHARE = 20000 /* one in so many */ };

struct arc {
    struct node *callee;
    double count;
};

struct node {
    const struct item *item;
    double own;
    double total;
    bool is_called;
    bool is_open;
    struct arc *arcs;
    size_t arc_count;
};

static struct node *node_of(struct call_graph *graph, const struct item *item)
{
    void **place = must(map_place(&graph->nodes_by_item, (uintptr_t)item, 0));
    if (*place == NULL) {
        struct node *node = *place = must(calloc(1, sizeof *node));
        node->item = item;
        graph->nodes = grown(graph->nodes, graph->count, sizeof(struct node *));
        graph->nodes[graph->count++] = node;
    }
    return *place;
}

void call_graph_add(struct call_graph *graph, const struct item *caller, const struct item *callee,
                    int64_t count)
{
    if (caller == callee) {
        return;
    }
    struct node *node = node_of(graph, caller);
    node->total += (double)count;
    if (callee == NULL) {
        node->own += (double)count;
        return;
    }
    struct arc arc = {node_of(graph, callee), (double)count};
    arc.callee->is_called = true;
    node->arcs = grown(node->arcs, node->arc_count, sizeof arc);
    node->arcs[node->arc_count++] = arc;
}

/* A function on the way down, and the part of its cost that this chain has. */
struct visit {
    struct node *node;
    struct chain *chain;
    double share;
    size_t next_arc;
};

static void add_own(const struct input *input, struct chain *chain, const struct node *node,
                    double count)
{
    chain->counts[input->side] +=
        input_wants(input, is_kernel_object(node->item->object)) ? count : 0;
}

static struct visit enter(const struct input *input, struct chain *parent, struct node *node,
                          double count)
{
    struct visit visit = {node, comparison_chain(input->comparison, parent, node->item->name),
                          count / node->total, 0};
    add_own(input, visit.chain, node, visit.share * node->own);
    node->is_open = true;
    return visit;
}

/* What is too small or too deep to follow, or leads back up the chain, stays with the caller. */
static void walk(const struct input *input, struct node *root, double least)
{
    struct visit visits[MOST_DEPTH];
    size_t depth = 0;
    visits[depth++] =
        enter(input, comparison_chain(input->comparison, NULL, "all"), root, root->total);
    while (depth != 0) {
        struct visit *visit = &visits[depth - 1];
        if (visit->next_arc == visit->node->arc_count) {
            visit->node->is_open = false;
            depth--;
            continue;
        }
        const struct arc *arc = &visit->node->arcs[visit->next_arc++];
        double count = visit->share * arc->count;
        if (count <= least || arc->callee->is_open || arc->callee->total == 0 ||
            depth == MOST_DEPTH) {
            add_own(input, visit->chain, arc->callee, count);
        } else {
            visits[depth++] = enter(input, visit->chain, arc->callee, count);
        }
    }
}

void call_graph_estimate_chains(struct call_graph *graph, const struct input *input)
{
    double total = 0;
    for (size_t i = 0; i < graph->count; i++) {
        total += graph->nodes[i]->is_called ? 0 : graph->nodes[i]->total;
    }
    for (size_t i = 0; i < graph->count; i++) {
        if (!graph->nodes[i]->is_called && graph->nodes[i]->total != 0) {
            walk(input, graph->nodes[i], total / LEAST_SHARE);
        }
    }
    input->comparison->has_estimated_chains = true;
}

void call_graph_free(struct call_graph *graph)
{
    for (size_t i = 0; i < graph->count; i++) {
        free(graph->nodes[i]->arcs);
    }
    free(graph->nodes);
    map_free_with_values(&graph->nodes_by_item);
}
