#include "profilers/arcs.h"

#include "runtime/string.h"

#include <stdatomic.h>
#include <stdbool.h>

static struct {
    struct arc *volatile arcs; /* NULL while stopped */
    uint32_t capacity;
    volatile bool busy;
    uint64_t without_room;
    uint64_t nested;
} table;

void arcs_start(struct arc *arcs, uint32_t capacity)
{
    table.arcs = NULL;
    memset(arcs, 0, capacity * sizeof *arcs);
    table.capacity = capacity;
    table.without_room = 0;
    table.nested = 0;
    atomic_signal_fence(memory_order_seq_cst);
    table.arcs = arcs;
}

uint64_t arcs_stop(void)
{
    table.arcs = NULL;
    return table.without_room + table.nested;
}

static bool count(struct arc *arcs, uintptr_t from, uintptr_t to)
{
    uint32_t slot = (uint32_t)(from * 31 + to) % table.capacity;
    for (uint32_t tried = 0; tried < table.capacity; tried++) {
        struct arc *arc = &arcs[slot];
        if (arc->count == 0 || (arc->from == from && arc->to == to)) {
            *arc = (struct arc){from, to, arc->count + 1};
            return true;
        }
        slot = slot + 1 < table.capacity ? slot + 1 : 0;
    }
    return false;
}

void arcs_record(uintptr_t from, uintptr_t to)
{
    struct arc *arcs = table.arcs;
    if (arcs == NULL) {
        return;
    }
    if (table.busy) {
        table.nested++;
        return;
    }
    table.busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    table.without_room += !count(arcs, from, to);
    atomic_signal_fence(memory_order_seq_cst);
    table.busy = false;
}
