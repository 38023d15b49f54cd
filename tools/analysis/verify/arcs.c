#include "tools/analysis/verify/arcs.h"

#include <stdlib.h>

void arcs_free(struct arcs *arcs)
{
    map_free_with_values(&arcs->by_ends);
}

void arcs_begin(struct arcs *arcs, uint64_t hook)
{
    arcs_free(arcs);
    *arcs = (struct arcs){.counting = true, .begun = true, .hook = hook};
}

static struct arc *add_arc(struct arcs *arcs, uint64_t from, uint64_t to)
{
    struct arc *arc = arcs->by_ends.used < ARCS_MAX ? malloc(sizeof *arc) : NULL;
    void **place = arc != NULL ? map_place(&arcs->by_ends, from, to) : NULL;
    if (place == NULL) {
        free(arc);
        arcs->incomplete = true;
        return NULL;
    }
    *arc = (struct arc){.from = from, .to = to};
    return *place = arc;
}

static void add(struct arcs *arcs, uint64_t from, uint64_t to)
{
    struct arc *arc = map_get(&arcs->by_ends, from, to);
    if (arc != NULL || (!arcs->incomplete && (arc = add_arc(arcs, from, to)) != NULL)) {
        arc->count++;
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

void arcs_check(struct arcs *arcs, struct findings *findings, struct subject subject,
                struct arc claimed)
{
    struct arc *arc = map_get(&arcs->by_ends, claimed.from, claimed.to);
    uint64_t count = arc != NULL ? arc->count : 0;
    if (arc != NULL) {
        arc->claimed = true;
    }
    subject.at.pc = claimed.from;
    if (count == 0 && (arcs->incomplete || map_get(&arcs->by_ends, 0, claimed.to) != NULL)) {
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
    for (size_t i = 0; i < arcs->by_ends.size; i++) {
        const struct arc *arc = arcs->by_ends.slots[i].value;
        if (arc != NULL && arc->from != 0 && !arc->claimed &&
            (missing == NULL || arc->from < missing->from)) {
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
