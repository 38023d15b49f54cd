/* Interrupts from the PMU that follow each other with no instruction of the guest between them.
 *
 * They all interrupt the same PC, but so do those of a loop whose length divides the period. What
 * tells the two apart is whether the handler's return was the last instruction to run. */
#include "sim/lint/rules.h"

#include <inttypes.h>

enum { TINY_PERIOD = 32 };

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static uint64_t instructions_at(const struct lint *lint, enum pmusim_level level)
{
    return lint->totals->count[PMUSIM_INSTRUCTIONS][level];
}

static bool has_stood_still(const struct lint *lint, const struct pmusim_trap *trap)
{
    const struct progress *progress = &lint->progress;
    if (!progress->watching || trap->pc != progress->first.pc ||
        trap->stack_pointer != progress->first.stack_pointer) {
        return false;
    }

    if (!progress->requested_anew) {
        return true;
    }

    /* No handler runs in user mode, so there the count of user instructions shows any progress. */
    if (trap->level == PMUSIM_USER) {
        return instructions_at(lint, PMUSIM_USER) == progress->level_instructions;
    }

    /* At the handler's own level, three signs suggest that its return was the last instruction: the
     * interrupt had to wait, the last instruction differs from the one before the first interrupt,
     * or it lies nearer to the handler than to the interrupted PC. A healthy loop can show any one
     * of them, so it takes two. */
    uint64_t predecessor = lint_here(lint).pc;
    bool had_to_wait = lint_now(lint) != progress->raised;
    bool came_from_handler =
        distance(predecessor, trap->handler_pc) < distance(predecessor, trap->pc);
    if (predecessor != progress->first_predecessor) {
        return had_to_wait || came_from_handler;
    }
    return had_to_wait && came_from_handler && progress->counter != LINT_NO_COUNTER &&
           lint->periods[progress->counter] <= TINY_PERIOD;
}

/* The handler is entered again and again for one request: it cannot learn of the request, or it
 * does not clear a flag. */
static void report_standing_request(struct lint *lint, struct lint_report *report)
{
    FOR_COUNTERS (counter, lint->history.touched) {
        if (report->blame.link.name == NULL && lint->settings[counter].interrupts) {
            report->blame = blame_broken(lint, counter, PMUSIM_STAGE_VECTOR, PMUSIM_STAGE_FLAG);
            report->counter = counter;
        }
    }
    const struct pmusim_chain_link *link = &report->blame.link;
    if (link->name == NULL) {
        report->counter = LINT_NO_COUNTER;
        report->remedy = "the handler must clear the overflow flag";
    }
    lint_report(lint, report,
                "the guest makes no progress: the PMU's interrupt is still requested when its "
                "handler returns: %s%s",
                link->stage == PMUSIM_STAGE_FLAG ? phrase_of_flag(link).text
                                                 : phrase_of_cause(link).text,
                lint->history.last_access < lint->progress.start
                    ? lint_absent_handler(lint, report->counter).text
                    : "");
}

static void report(struct lint *lint, const struct pmusim_trap *trap)
{
    uint32_t counter = lint->progress.counter;
    struct lint_report report = {PMUSIM_LINT_NO_PROGRESS, counter,
                                 .place = {trap->pc, lint_now(lint), trap->origin}};
    if (counter == LINT_NO_COUNTER) {
        report_standing_request(lint, &report);
        return;
    }
    report.blame = blame_stage(lint, counter, PMUSIM_STAGE_COUNT);
    report.remedy = "use a longer period, or stop the counter while the handler runs";
    lint_report(lint, &report,
                "the guest makes no progress: counter %" PRIu32 ", with a period of %" PRIu64
                ", overflows again before its handler returns",
                counter, lint->periods[counter]);
}

static void stalled(struct lint *lint, const struct pmusim_trap *trap)
{
    struct pmusim_lint *all = lint->all;
    if (++lint->progress.stalls == LINT_STALLS) {
        report(lint, trap);
    }
    if (lint->progress.stalls == all->stalls_to_stop && all->view.stop != NULL) {
        all->has_stopped = true;
        all->view.stop(all->view.context);
    }
}

void lint_progress_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    if (record->action == PMUSIM_PMU_INTERRUPT_RAISED) {
        lint->progress.requested_anew = true;
        lint->progress.raised = lint_now(lint);
        lint->progress.counter = record->counter;
    }
}

void lint_progress_trap(struct lint *lint, const struct pmusim_trap *trap)
{
    struct progress *progress = &lint->progress;
    if (!trap->from_pmu) {
        /* A timer can tick while the guest stands still. */
        if (trap->kind != PMUSIM_TRAP_INTERRUPT || trap->pc != progress->first.pc) {
            progress->watching = false;
        }
        return;
    }

    /* A driver that is lengthening its period will get out by itself. */
    uint64_t period = progress->counter != LINT_NO_COUNTER ? lint->periods[progress->counter] : 0;
    bool is_longer = period > progress->period;
    progress->period =
        period > progress->period || progress->stalls == 0 ? period : progress->period;
    if (!has_stood_still(lint, trap) || (is_longer && progress->stalls != 0)) {
        progress->watching = true;
        progress->first = *trap;
        progress->first_predecessor = lint_here(lint).pc;
        progress->level_instructions = instructions_at(lint, trap->level);
        progress->start = lint_now(lint);
        progress->stalls = 0;
    } else {
        stalled(lint, trap);
    }
    progress->requested_anew = false;
    progress->counter = LINT_NO_COUNTER;
}

void lint_progress_halt(struct lint *lint)
{
    lint->progress.watching = false;
}
