/* A counter that is programmed and never counts.
 *
 * Being idle is no mistake: drivers program a counter before they start it, and leave it programmed
 * when they stop it. So a finding is made only when settings are replaced without having counted.
 */
#include "sim/lint/rules.h"

#include <inttypes.h>

static void report(struct lint *lint, uint32_t counter)
{
    struct idle_counter *idle = &lint->idle[counter];
    uint32_t code = idle->settings.event_code;
    struct lint_blame blame =
        blame_kept(&idle->kept,
                   pmusim_chain_broken(&idle->kept.chain, PMUSIM_STAGE_EVENT, PMUSIM_STAGE_ENABLE));

    /* If it was cleared before the guest did any work, that write may be the mistake. */
    struct wording end = {""};
    if (idle->clearer != NULL && idle->kept.duration < LINT_DRIVER_CALL) {
        snprintf(end.text, sizeof end.text, ", and a write to %s then clears its settings",
                 idle->clearer);
    }
    lint_report(lint,
                &(struct lint_report){PMUSIM_LINT_NEVER_COUNTS, counter, idle->place,
                                      .subject = code, .blame = blame},
                "counter %" PRIu32 " is set to %s but never counts: %s%s", counter,
                phrase_of_event(code, idle->name).text, phrase_of_cause(&blame.link).text,
                end.text);
    idle->waiting = false;
}

static void end_wait(struct lint *lint, uint32_t counter, bool results_were_expected)
{
    if (lint->idle[counter].waiting && results_were_expected) {
        report(lint, counter);
    }
    lint->idle[counter].waiting = false;
}

/* Stopping a counter only ever takes something away from its settings. */
static bool adds_nothing(const struct pmusim_counter_settings *before,
                         const struct pmusim_counter_settings *after)
{
    return after->event_code == before->event_code && (after->levels & ~before->levels) == 0 &&
           (before->interrupts || !after->interrupts);
}

/* A guest also stops a counter that it wrongly believes to be running. The finding then stays with
 * the write that was meant to start it. */
static bool is_stop(const struct idle_counter *idle, const struct pmusim_counter_settings *settings)
{
    if (idle->waiting) {
        return adds_nothing(&idle->settings, settings) &&
               (settings->idle == idle->settings.idle || settings->levels == 0);
    }
    return idle->has_run && adds_nothing(&idle->last_run, settings);
}

static void start_wait(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct idle_counter *idle = &lint->idle[record->counter];
    idle->read = idle->read && idle->waiting;
    idle->waiting = true;
    idle->cleared = false;
    idle->clearer = NULL;
    idle->settings = *record->settings;
    idle->place = lint_here(lint);
    idle->name = record->name;
    idle->kept.moment = MOMENT_NONE;
}

static void set_up(struct lint *lint, const struct pmusim_pmu_record *record)
{
    const struct pmusim_counter_settings *settings = record->settings;
    struct idle_counter *idle = &lint->idle[record->counter];

    if (settings->idle == PMUSIM_IDLE_UNPROGRAMMED) {
        /* A driver may stop by clearing the control register, and only then read the count. */
        idle->has_run = false;
        idle->cleared = true;
        idle->clearer = lint->history.last.name;
        if (idle->read || idle->settings.interrupts || lint_is_preloaded(lint, record->counter)) {
            end_wait(lint, record->counter, true);
        }
        return;
    }
    if (idle->cleared || settings->event_code != idle->settings.event_code) {
        end_wait(lint, record->counter, idle->read);
    }

    /* An event that is not modelled is not the guest's mistake, and the machine warns of it. */
    if (lint_is_running(settings) || settings->idle == PMUSIM_IDLE_UNMODELLED_EVENT) {
        idle->waiting = false;
        idle->has_run = true;
        idle->last_run = *settings;
    } else if (!is_stop(idle, settings)) {
        start_wait(lint, record);

        /* An unknown event can never count, so it is reported at once. Event 0 is the exception,
         * since the guest may not have filled the field in yet. */
        if (settings->idle == PMUSIM_IDLE_UNKNOWN_EVENT && settings->event_code != 0) {
            history_keep(lint, record->counter, MOMENT_IDLE, &idle->kept);
            report(lint, record->counter);
            idle->has_run = true;
            idle->last_run = *settings;
        }
    }
}

/* Called before anything changes, to see the state in which each counter has been waiting. */
static void look(struct lint *lint)
{
    FOR_COUNTERS (counter, lint->history.touched & ~lint->history.running) {
        struct idle_counter *idle = &lint->idle[counter];
        if (idle->waiting && !idle->cleared) {
            history_keep(lint, counter, MOMENT_IDLE, &idle->kept);
        }
    }
}

void lint_idle_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    if (record->action == PMUSIM_PMU_REGISTER_WRITE ||
        record->action == PMUSIM_PMU_CONTROLLER_WRITE) {
        look(lint);
    } else if (record->action == PMUSIM_PMU_COUNTER_SET_UP) {
        set_up(lint, record);
    } else if (record->action == PMUSIM_PMU_COUNTER_READ) {
        lint->idle[record->counter].read = true;
    } else if (record->action == PMUSIM_PMU_COUNTER_WRITE && lint->idle[record->counter].cleared &&
               (lint->idle[record->counter].read ||
                !lint_is_near(record->settings, record->value))) {
        end_wait(lint, record->counter, lint->idle[record->counter].read);
    }
}

void lint_idle_finish(struct lint *lint)
{
    look(lint);
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        end_wait(lint, counter,
                 !lint->idle[counter].cleared || lint->idle[counter].read ||
                     lint_is_preloaded(lint, counter));
    }
}
