#include "tools/analysis/verify/branches.h"

#include <inttypes.h>
#include <stdlib.h>

struct trace {
    const struct branch *records;
    uint32_t count;
    pmusim_level_set levels;
};

/* How far a trace agrees with the history from some branch on. */
struct match {
    uint32_t length;
    uint64_t next; /* the number of the branch at which they part */
};

static struct match match_from(const struct branches *branches, const struct trace *trace,
                               uint64_t first)
{
    struct match match = {0, first};
    for (; match.length < trace->count && match.next < branches->count; match.next++) {
        const struct branch *branch = &branches->kept[match.next % BRANCHES_KEPT];
        const struct branch *record = &trace->records[match.length];
        uint32_t level = branches->levels[match.next % BRANCHES_KEPT];
        bool required = (trace->levels & PMUSIM_LEVEL_BIT(level)) != 0;
        if ((required || level == BRANCH_TRAP) && branch->from == record->from &&
            branch->to == record->to) {
            match.length++;
        } else if (required || match.length == 0) {
            break;
        }
    }
    return match;
}

struct phrase phrase_branch(const struct findings *findings, const struct branch *branch)
{
    return phrase("%s to %s", phrase_address(findings, branch->from).text,
                  phrase_address(findings, branch->to).text);
}

static void check_trace(const struct branches *branches, struct findings *findings,
                        struct subject subject, uint64_t since, const struct trace *trace)
{
    bool forgotten = branches->count - since > BRANCHES_KEPT;
    uint64_t oldest = forgotten ? branches->count - BRANCHES_KEPT : since;
    struct match best = {0};
    for (uint64_t first = oldest; first < branches->count && best.length < trace->count; first++) {
        struct match match = match_from(branches, trace, first);
        if (match.length > best.length) {
            best = match;
        }
    }
    if (best.length == trace->count) {
        for (uint32_t i = 0; i < trace->count; i++) {
            findings_right(findings, subject);
        }
    } else if (forgotten) {
        findings->results.tallies[subject.kind].unchecked += trace->count;
    } else {
        struct phrase expected =
            best.length == 0 ? phrase("a branch that was taken since the mark")
            : best.next == branches->count
                ? phrase("no further branch")
                : phrase_branch(findings, &branches->kept[best.next % BRANCHES_KEPT]);
        findings_wrong(findings, subject, phrase("branch record %" PRIu32 " is wrong", best.length),
                       expected, phrase_branch(findings, &trace->records[best.length]));
    }
}

void branches_check(const struct branches *branches, struct findings *findings,
                    struct subject subject, uint64_t since, pmusim_level_set levels,
                    const struct guest_words *records)
{
    uint32_t count = records->count / 2;
    struct branch *copy = malloc(count * sizeof *copy);
    if (copy == NULL) {
        findings->results.tallies[subject.kind].unchecked += count;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        copy[i] = (struct branch){guest_word(records, 2 * i), guest_word(records, 2 * i + 1)};
    }
    check_trace(branches, findings, subject, since, &(struct trace){copy, count, levels});
    free(copy);
}
