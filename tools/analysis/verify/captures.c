#include "tools/analysis/verify/captures.h"

#include "tools/analysis/verify/message.h"

#include <inttypes.h>
#include <string.h>

static const char *const recorder_names[PMUSIM_RECORDER_COUNT] = {
    [PMUSIM_RECORDER_REGISTERS] = "last-branch registers",
    [PMUSIM_RECORDER_MEMORY] = "branch trace",
};

void captures_init(struct captures *captures, struct findings *findings, bool fresh)
{
    *captures = (struct captures){.findings = findings, .maybe_armed = fresh ? 0 : UINT32_MAX};
    for (uint32_t i = 0; i < PMUSIM_RECORDER_COUNT; i++) {
        captures->recorders[i].known = fresh;
    }
}

/* Replaces a value by what the guest's memory really holds. The value stays if that cannot be
 * read, as when the record has overwritten its own page table entry. */
static void read_back(const struct captures *captures, uint64_t address, uint32_t size,
                      uint64_t *value)
{
    uint8_t bytes[sizeof *value];
    struct pmusim *machine = captures->findings->machine;
    if (address != 0 && size != 0 && size <= sizeof bytes &&
        pmusim_read_virtual(machine, address, bytes, size)) {
        *value = guest_number(machine, bytes, size);
    }
}

/* Branches. */

static struct phrase phrase_capture(const struct captures *captures,
                                    const struct pmusim_capture *capture)
{
    return capture->lost
               ? phrase("one that was dropped")
               : phrase_branch(captures->findings, &(struct branch){capture->from, capture->to});
}

static void fail_surplus(struct captures *captures, uint32_t index, struct moment at)
{
    findings_wrong(captures->findings, (struct subject){.kind = VERIFY_CAPTURED_BRANCHES, .at = at},
                   phrase("a record in the %s has no branch", recorder_names[index]),
                   phrase("no record"),
                   phrase_capture(captures, &captures->recorders[index].waiting[0]));
}

static void match_branch(struct captures *captures, uint32_t index)
{
    struct findings *findings = captures->findings;
    struct recorder *recorder = &captures->recorders[index];
    const struct pmusim_capture *found = &recorder->waiting[0];
    struct subject subject = {.kind = VERIFY_CAPTURED_BRANCHES, .at = captures->branch_moment};
    if (recorder->waiting_count == 0) {
        findings_wrong(findings, subject,
                       phrase("a branch is missing from the %s", recorder_names[index]),
                       phrase_branch(findings, &captures->branch), phrase("no record"));
        return;
    }
    if (found->lost) {
        findings_unchecked(findings, subject.kind);
    } else if (found->from == captures->branch.from && found->to == captures->branch.to) {
        findings_right(findings, subject);
    } else {
        findings_wrong(findings, subject,
                       phrase("a record in the %s is wrong", recorder_names[index]),
                       phrase_branch(findings, &captures->branch), phrase_capture(captures, found));
    }
    memmove(recorder->waiting, recorder->waiting + 1, --recorder->waiting_count * sizeof *found);
}

void captures_begin_step(struct captures *captures, enum pmusim_level level)
{
    for (uint32_t i = 0; captures->has_branch && i < PMUSIM_RECORDER_COUNT; i++) {
        if ((captures->branch_levels[i] & PMUSIM_LEVEL_BIT(level)) != 0) {
            match_branch(captures, i);
        }
    }
    captures->has_branch = false;
}

static void note_levels(struct captures *captures, enum pmusim_branch_kind kind)
{
    for (uint32_t i = 0; i < PMUSIM_RECORDER_COUNT; i++) {
        const struct recorder *recorder = &captures->recorders[i];
        captures->branch_levels[i] = (recorder->skipped_kinds >> kind & 1) ? 0 : recorder->levels;
    }
}

enum pmusim_branch_kind captures_kind_of(const struct pmusim_instruction *branch)
{
    bool is_call = branch->flow == PMUSIM_FLOW_CALL;
    if (branch->attributes & PMUSIM_IS_FAR) {
        return PMUSIM_BRANCH_FAR;
    }
    if (branch->attributes & PMUSIM_IS_INDIRECT) {
        return is_call ? PMUSIM_BRANCH_INDIRECT_CALL : PMUSIM_BRANCH_INDIRECT_JUMP;
    }
    if (is_call) {
        return branch->next_pc == branch->return_pc ? PMUSIM_BRANCH_CALL_OF_NEXT
                                                    : PMUSIM_BRANCH_DIRECT_CALL;
    }
    return branch->flow == PMUSIM_FLOW_RETURN             ? PMUSIM_BRANCH_RETURN
           : (branch->attributes & PMUSIM_IS_CONDITIONAL) ? PMUSIM_BRANCH_CONDITIONAL
                                                          : PMUSIM_BRANCH_DIRECT_JUMP;
}

void captures_expect_trap(struct captures *captures, struct branch branch, struct moment at)
{
    captures->branch = branch; /* in case the run ends before the trap */
    captures->branch_moment = at;
    note_levels(captures, PMUSIM_BRANCH_FAR);
    captures->expects_trap = captures->records_branches;
}

void captures_note_branch(struct captures *captures, struct branch branch,
                          enum pmusim_branch_kind kind, struct moment at)
{
    captures->has_branch = captures->records_branches || captures->expects_trap;
    captures->branch = branch;
    captures->branch_moment = at;
    if (!captures->expects_trap) {
        note_levels(captures, kind);
    }
    captures->expects_trap = false;
}

static void set_up(struct captures *captures, const struct pmusim_capture *capture)
{
    captures->recorders[capture->recorder].known = true;
    captures->recorders[capture->recorder].levels = capture->levels;
    captures->recorders[capture->recorder].skipped_kinds = capture->skipped_kinds;
    captures->records_branches = false;
    for (uint32_t i = 0; i < PMUSIM_RECORDER_COUNT; i++) {
        captures->records_branches |= captures->recorders[i].levels != 0;
    }
}

static void take_branch(struct captures *captures, struct pmusim_capture capture, struct moment at)
{
    struct recorder *recorder = &captures->recorders[capture.recorder];
    if (!recorder->known) {
        findings_unchecked(captures->findings, VERIFY_CAPTURED_BRANCHES);
    } else if (recorder->waiting_count == CAPTURES_MAX_WAITING) {
        fail_surplus(captures, capture.recorder, at);
    } else {
        read_back(captures, capture.from_address, capture.field_size, &capture.from);
        read_back(captures, capture.to_address, capture.field_size, &capture.to);
        recorder->waiting[recorder->waiting_count++] = capture;
    }
}

/* No step follows the last branch, so either way of filtering it is accepted. */
void captures_finish(struct captures *captures, struct moment at)
{
    for (uint32_t i = 0; i < PMUSIM_RECORDER_COUNT; i++) {
        const struct recorder *recorder = &captures->recorders[i];
        if ((captures->has_branch || captures->expects_trap) && captures->branch_levels[i] != 0 &&
            recorder->waiting_count != 0) {
            match_branch(captures, i);
        }
        if (recorder->waiting_count != 0) {
            fail_surplus(captures, i, at);
        }
    }
}

/* Samples. */

void captures_check_sampled(struct captures *captures, const struct counters *counters,
                            struct moment at)
{
    for (uint32_t rest = captures->armed; rest != 0; rest &= rest - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(rest);
        if (counters->each[index].known && counters->each[index].counted >= captures->due[index]) {
            findings_wrong(
                captures->findings, (struct subject){.kind = VERIFY_CAPTURED_SAMPLES, .at = at},
                phrase("a precise sample of counter %" PRIu32 " is missing or late", index),
                phrase("a sample on the first count after the overflow"), phrase("none"));
        }
    }
}

static void take_sample(struct captures *captures, const struct reference_counter *counter,
                        const struct pmusim_pmu_record *record, struct moment at, uint64_t next_pc)
{
    struct findings *findings = captures->findings;
    struct subject subject = {.kind = VERIFY_CAPTURED_SAMPLES, .at = at};
    uint32_t bit = UINT32_C(1) << record->counter;
    bool early = (captures->armed & bit) != 0
                     ? counter->known && counter->counted < captures->due[record->counter]
                     : (captures->maybe_armed & bit) == 0;
    uint64_t pc = record->capture->to;
    read_back(captures, record->capture->to_address, record->capture->field_size, &pc);
    uint64_t origin = record->capture->from != 0 ? record->capture->from : at.pc;
    read_back(captures, record->capture->from_address, record->capture->field_size, &origin);
    if (early) {
        findings_wrong(findings, subject,
                       phrase("counter %" PRIu32 " took a precise sample early", record->counter),
                       phrase("a sample on the first count after an overflow"), phrase("one here"));
    } else if (record->capture->lost) {
        findings_unchecked(findings, subject.kind);
    } else if (pc != next_pc) {
        findings_wrong(findings, subject, phrase("a precise sample has the wrong PC"),
                       phrase_address(findings, next_pc), phrase_address(findings, pc));
    } else if (origin != at.pc) {
        findings_wrong(findings, subject, phrase("a precise sample names the wrong instruction"),
                       phrase_address(findings, at.pc), phrase_address(findings, origin));
    } else {
        findings_right(findings, subject);
    }
}

static void disarm(struct captures *captures, uint32_t counter)
{
    captures->armed &= ~(UINT32_C(1) << counter);
    captures->maybe_armed &= ~(UINT32_C(1) << counter);
}

void captures_record(struct captures *captures, const struct counters *counters,
                     const struct pmusim_pmu_record *record, struct moment at, uint64_t next_pc)
{
    const struct reference_counter *counter = &counters->each[record->counter];
    switch (record->action) {
    case PMUSIM_PMU_RECORDER_SET_UP:
        set_up(captures, record->capture);
        break;
    case PMUSIM_PMU_BRANCH_CAPTURED:
        take_branch(captures, *record->capture, at);
        break;
    case PMUSIM_PMU_SAMPLE_ARMED:
        captures->armed |= UINT32_C(1) << record->counter;
        captures->due[record->counter] = counter->overflowed_at + (record->capture == NULL);
        break;
    case PMUSIM_PMU_SAMPLE_CAPTURED:
        take_sample(captures, counter, record, at, next_pc);
        disarm(captures, record->counter);
        break;
    case PMUSIM_PMU_SAMPLE_DISARMED:
    case PMUSIM_PMU_COUNTER_WRITE:
        disarm(captures, record->counter);
        break;
    default:
        break;
    }
}
