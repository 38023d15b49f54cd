#include "tools/analysis/verify/arcs.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

void arcs_free(struct arcs *arcs)
{
    free(arcs->slots);
}

void arcs_begin(struct arcs *arcs, uint64_t hook)
{
    arcs_free(arcs);
    *arcs = (struct arcs){.counting = true, .begun = true, .hook = hook};
}

/* The arc's slot, or the free one that it would take; NULL if there is no table. */
static struct arc *find(const struct arcs *arcs, uint64_t from, uint64_t to)
{
    if (arcs->capacity == 0) {
        return NULL;
    }
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    for (uint64_t i = (from * golden_ratio + to) * golden_ratio >> 32;; i++) {
        struct arc *slot = &arcs->slots[i & (arcs->capacity - 1)];
        if (slot->count == 0 || (slot->from == from && slot->to == to)) {
            return slot;
        }
    }
}

static bool grow(struct arcs *arcs)
{
    struct arcs grown = *arcs;
    grown.capacity = arcs->capacity != 0 ? 2 * arcs->capacity : FIRST_CAPACITY;
    grown.slots = arcs->used < ARCS_MAX ? calloc(grown.capacity, sizeof *grown.slots) : NULL;
    if (grown.slots == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < arcs->capacity; i++) {
        const struct arc *arc = &arcs->slots[i];
        if (arc->count != 0) {
            *find(&grown, arc->from, arc->to) = *arc;
        }
    }
    arcs_free(arcs);
    *arcs = grown;
    return true;
}

static void add(struct arcs *arcs, uint64_t from, uint64_t to)
{
    struct arc *slot = find(arcs, from, to);
    if (slot != NULL && slot->count != 0) {
        slot->count++;
    } else if (!arcs->incomplete && (arcs->used < arcs->capacity / 2 || grow(arcs))) {
        *find(arcs, from, to) = (struct arc){.from = from, .to = to, .count = 1};
        arcs->used++;
    } else {
        arcs->incomplete = true;
    }
}

void arcs_count(struct arcs *arcs, const struct shadow_task *task)
{
    const struct shadow_frame *call = &task->frames[task->depth - 1];
    if (arcs->hook == 0) {
        add(arcs, call->return_pc, call->entry);
    } else if (call->entry == arcs->hook) {
        /* A task's first function has a return address that no call put there. */
        bool called = task->depth > 1 && call[-1].kind == SHADOW_CALL;
        add(arcs, called ? call[-1].return_pc : 0, call->return_pc);
    }
}

static struct phrase phrase_calls(uint64_t count)
{
    return phrase("%s call%s", phrase_number(count).text, count == 1 ? "" : "s");
}

static struct phrase phrase_arc(const struct findings *findings, const struct arc *arc)
{
    return phrase("the arc from here to %s", phrase_address(findings, arc->to).text);
}

static uint64_t count_of(const struct arcs *arcs, uint64_t from, uint64_t to)
{
    const struct arc *slot = find(arcs, from, to);
    return slot != NULL ? slot->count : 0;
}

void arcs_check(struct arcs *arcs, struct findings *findings, struct subject subject,
                struct arc claimed)
{
    uint64_t count = count_of(arcs, claimed.from, claimed.to);
    if (count != 0) {
        find(arcs, claimed.from, claimed.to)->claimed = true;
    }
    subject.at.pc = claimed.from;
    if (count == 0 && (arcs->incomplete || count_of(arcs, 0, claimed.to) != 0)) {
        findings_unchecked(findings, subject.kind);
    } else if (count == claimed.count) {
        findings_right(findings, subject);
    } else {
        findings_wrong(findings, subject,
                       phrase("%s has a wrong count", phrase_arc(findings, &claimed).text),
                       phrase_calls(count), phrase_calls(claimed.count));
    }
}

void arcs_check_all_claimed(const struct arcs *arcs, struct findings *findings,
                            struct subject subject)
{
    const struct arc *missing = NULL;
    for (uint32_t i = 0; i < arcs->capacity; i++) {
        const struct arc *arc = &arcs->slots[i];
        if (arc->from != 0 && !arc->claimed && (missing == NULL || arc->from < missing->from)) {
            missing = arc;
        }
    }
    if (missing != NULL) {
        subject.at.pc = missing->from;
        findings_wrong(findings, subject,
                       phrase("%s is missing", phrase_arc(findings, missing).text),
                       phrase_calls(missing->count), phrase("no claim"));
    } else if (arcs->incomplete) {
        findings_unchecked(findings, subject.kind);
    } else {
        findings_right(findings, subject);
    }
}
