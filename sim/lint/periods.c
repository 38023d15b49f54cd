/* A counter that is meant to interrupt, and whose value keeps it from overflowing: it is preloaded
 * wrongly or not at all, its preload is wiped, or its handler does not reload it.
 *
 * A *period* lasts from one load of the counter to the next. A driver that only counts may enable
 * the interrupt too, to learn of wraps. It differs in that it reads the counter. */
#include "sim/lint/rules.h"

#include "common/number.h"

#include <inttypes.h>
#include <string.h>

enum {
    MISSED_SAMPLES = 2, /* to report a handler that does not reload */
    RARE = 20,          /* instructions to an event */
    LEAST_PERIOD = 16,  /* a smaller value is more likely a count to go on from */
};

static const char *const load_remedy = "load it so that it overflows after one period: with minus "
                                       "the period, in all of its bits";
static const char *const top_bit_remedy = "load it with its top bit's value minus the period";

static struct lint_report report_on_count(const struct lint *lint, uint32_t counter,
                                          enum pmusim_finding_kind kind)
{
    struct lint_blame blame = blame_stage(lint, counter, PMUSIM_STAGE_COUNT);
    return (struct lint_report){
        kind, counter, lint_site(&blame, lint->spans[counter].place), .blame = blame,
        .remedy = lint->settings[counter].top_bit_is_flag ? top_bit_remedy : load_remedy};
}

static struct wording name_of(const struct lint_report *report)
{
    const struct pmusim_chain_link *link = &report->blame.link;
    struct wording name;
    snprintf(name.text, sizeof name.text, "%s%s%s", link->upper != NULL ? link->upper : "",
             link->upper != NULL ? ":" : "", link->name != NULL ? link->name : "the counter");
    return name;
}

/* Notes how far the counter has come, before a write can change that. */
static void measure(struct lint *lint, uint32_t counter)
{
    struct period *period = &lint->spans[counter].period;
    const struct pmusim_counter_settings *settings = &lint->settings[counter];
    const struct lint_view *view = &lint->all->view;
    struct pmusim_counter found;
    uint64_t ran = history_ran(lint, counter) - period->ran_before;
    if (ran < LINT_DRIVER_CALL || !lint_is_sampling(settings) ||
        !view->counter(view->context, lint->cpu, counter, &found)) {
        return;
    }
    period->counted = (found.value - period->base) & UINT64_MAX >> (64 - settings->width);
    period->ran = ran;
}

static void suspect_no_reload(struct lint *lint, uint32_t counter)
{
    const struct period *period = &lint->spans[counter].period;
    uint64_t samples = lint->history.counters[counter].samples;
    struct lint_report report = report_on_count(lint, counter, PMUSIM_LINT_NOT_RELOADED);
    report.place = period->overflow;
    report.remedy = "the handler must load it again";
    lint_suspect(&lint->spans[counter].no_reload, &report,
                 "counter %" PRIu32
                 " gave %s sample%s of %s: %s was not reloaded after its overflow%s",
                 counter, grouped(samples).text, samples == 1 ? "" : "s",
                 grouped(samples + period->counted / period->length).text, name_of(&report).text,
                 period->was_served ? "" : lint_absent_handler(lint, counter).text);
}

/* The period that a driver had in mind when it loaded a value far from the overflow: that value
 * itself, or its negation in fewer bits than the counter has. */
static uint64_t guess_period(uint64_t value)
{
    uint64_t negation = (~value & UINT64_MAX >> __builtin_clzll(value)) + 1;
    bool is_cut_short = value > INT32_MAX / 2 && negation < value;
    return is_cut_short ? negation : value;
}

static void judge_far_load(struct lint *lint, uint32_t counter)
{
    const struct period *period = &lint->spans[counter].period;
    const struct pmusim_counter_settings *settings = &lint->settings[counter];
    uint64_t meant = period->earlier_length != 0 ? period->earlier_length
                     : period->base != 0         ? guess_period(period->base)
                                                 : 0;
    bool looks_like_a_period = period->base >= LEAST_PERIOD && !period->may_be_saved &&
                               !period->was_polled && lint_asks_for_interrupts(lint, counter);
    if (meant == 0 || period->counted < meant ||
        (period->was_read && !period->was_wiped && !looks_like_a_period)) {
        return;
    }
    struct lint_report report = report_on_count(lint, counter, PMUSIM_LINT_NEVER_OVERFLOWS);
    struct grouped_number distance = grouped(lint_distance(settings, period->base));
    if (period->was_wiped) {
        report.remedy = "reset the counters first, and preload afterwards";
        lint_report(lint, &report,
                    "counter %" PRIu32 " never overflows: a write to %s reset the counter after "
                    "its preload, so the overflow is %s events away",
                    counter, report.blame.write.name, distance.text);
    } else {
        lint_report(lint, &report,
                    "counter %" PRIu32 " never overflows: %s is loaded with 0x%" PRIX64
                    " and counts upwards, so the overflow is far away, after %s events",
                    counter, name_of(&report).text, period->base, distance.text);
    }
}

/* The counter has given the guest nothing so far, though no link is plainly broken. */
static void suspect_no_result(struct lint *lint, uint32_t counter)
{
    struct period_counter *state = &lint->spans[counter];
    const struct period *period = &state->period;
    const struct kept_chain *kept = &lint->history.counters[counter].kept;
    struct lint_report report = report_on_count(lint, counter, PMUSIM_LINT_NEVER_OVERFLOWS);
    uint64_t at_levels = history_ran_at_levels(lint, counter) - period->ran_at_levels_before;
    bool is_filtered = at_levels < period->ran / 10;
    const struct pmusim_chain_link *link = NULL;
    for (size_t i = 0; i < kept->chain.count; i++) {
        bool is_it =
            kept->chain.links[i].stage == (is_filtered ? PMUSIM_STAGE_LEVEL : PMUSIM_STAGE_EVENT);
        link = is_it ? &kept->chain.links[i] : link;
    }
    if (period->length == 0) {
        lint_suspect(&state->no_result, &report,
                     "counter %" PRIu32 " is set to interrupt, but never overflows and is never "
                     "read: %s starts from 0x%" PRIX64
                     ", so the overflow is far away, after %s events",
                     counter, name_of(&report).text, period->base,
                     grouped(lint_distance(&lint->settings[counter], period->base)).text);
        return;
    }
    /* A counter that is still running may yet get there. */
    if (!is_filtered && period->counted != 0 && lint_is_running(&lint->settings[counter])) {
        return;
    }
    bool is_rare = period->counted < period->ran / RARE;
    report.remedy = is_filtered ? "select the level at which the work runs"
                    : is_rare   ? "check the event and its modifiers, or use a shorter period"
                                : "use a shorter period";
    struct wording count_name = name_of(&report);
    struct lint_blame choice = blame_kept(kept, link);
    if (link != NULL && (is_filtered || is_rare)) {
        report.blame = choice;
        report.place = lint_site(&choice, state->place);
    }
    lint_suspect(&state->no_result, &report,
                 "counter %" PRIu32 " never overflows: %s is loaded for a period of %s, but %s "
                 "selects %s, which counts %s in %s instructions",
                 counter, count_name.text, grouped(period->length).text,
                 link != NULL ? choice.link.name : "it",
                 is_filtered ? phrase_of_levels(kept->settings.levels).text
                             : phrase_of_event(kept->settings.event_code, kept->event_name).text,
                 grouped(period->counted).text, grouped(period->ran).text);
}

static void suspect_no_event(struct lint *lint, uint32_t counter)
{
    struct period_counter *state = &lint->spans[counter];
    const struct kept_chain *kept = &lint->history.counters[counter].kept;
    struct lint_blame blame = blame_kept(
        kept, pmusim_chain_broken(&kept->chain, PMUSIM_STAGE_EVENT, PMUSIM_STAGE_ENABLE));
    lint_suspect(
        &state->no_result,
        &(struct lint_report){PMUSIM_LINT_NEVER_COUNTS, counter, state->place, .blame = blame},
        "counter %" PRIu32 " is preloaded but never programmed: %s", counter,
        phrase_of_cause(&blame.link).text);
}

/* Ends a period that no proper reload follows. */
static void judge(struct lint *lint, uint32_t counter)
{
    const struct period *period = &lint->spans[counter].period;
    const struct counter_history *history = &lint->history.counters[counter];
    if (period->has_overflowed) {
        if (history->samples != period->samples_before && period->length != 0 &&
            period->ran >= LINT_WORK / 2 && period->counted / MISSED_SAMPLES >= period->length &&
            !period->was_polled && !lint->spans[counter].no_reload.is_held) {
            suspect_no_reload(lint, counter);
        }
        return;
    }
    if (period->length == 0 && period->ran >= LINT_DRIVER_CALL) {
        judge_far_load(lint, counter);
    }
    if (history->overflows != 0 || history->reads != 0 || lint->spans[counter].no_result.is_held) {
        return;
    }
    if (period->ran >= LINT_WORK &&
        (period->length != 0 || lint_asks_for_interrupts(lint, counter) ||
         lint_has_handler(lint, counter))) {
        suspect_no_result(lint, counter);
    } else if (!history->was_programmed && period->length != 0 &&
               lint_now(lint) - lint->spans[counter].place.instruction >= LINT_WORK) {
        suspect_no_event(lint, counter);
    }
}

static void loaded(struct lint *lint, const struct pmusim_pmu_record *record)
{
    uint32_t counter = record->counter;
    struct period_counter *state = &lint->spans[counter];
    const struct period old = state->period;
    bool is_near = lint_is_near(record->settings, record->value);
    if (!is_near || !old.has_overflowed) {
        judge(lint, counter);
    }
    const char *writer = lint->history.last.name;
    const char *loader = lint->history.counters[counter].load.name;
    bool is_fresh = old.length != 0 && !old.has_overflowed && !old.was_read &&
                    lint_now(lint) - state->place.instruction < LINT_HANDLER;
    bool is_wiped = record->value == 0 && is_fresh && writer != NULL && loader != NULL &&
                    strcmp(writer, loader) != 0;
    bool is_reload = old.has_overflowed &&
                     history_ran(lint, counter) - old.ran_before < LINT_HANDLER &&
                     lint_now(lint) - lint->history.last_interrupt < LINT_HANDLER;
    state->place = lint_here(lint);
    state->period = (struct period){
        .base = record->value,
        .length = is_near ? lint_distance(record->settings, record->value) : 0,
        .earlier_length = is_wiped || is_reload ? old.length : 0,
        .ran_before = history_ran(lint, counter),
        .ran_at_levels_before = history_ran_at_levels(lint, counter),
        .was_wiped = is_wiped,
        .may_be_saved = lint->all->has_read_counts,
    };
}

static void overflow(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct period *period = &lint->spans[record->counter].period;
    const struct pmusim_counter_settings *settings = record->settings;
    *period = (struct period){
        .base = settings->top_bit_is_flag ? UINT64_C(1) << (settings->width - 1) : 0,
        .length = period->has_overflowed ? 0 : period->length,
        .ran_before = history_ran(lint, record->counter),
        .samples_before = lint->history.counters[record->counter].samples,
        .overflow = lint_here(lint),
        .has_overflowed = true,
    };
}

static void was_read(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct period *period = &lint->spans[record->counter].period;
    measure(lint, record->counter);
    period->was_read = true;

    /* A handler's own look at the counter comes before a whole further period has passed. */
    period->was_polled |= period->has_overflowed
                              ? period->counted >= period->length && period->ran >= LINT_DRIVER_CALL
                              : lint_is_running(record->settings);
    lint->all->has_read_counts |= record->value >= LEAST_PERIOD;
}

static void accessed(struct lint *lint, bool is_write)
{
    bool is_in_handler = lint_now(lint) - lint->history.last_interrupt < LINT_DRIVER_CALL;
    FOR_COUNTERS (counter, lint->history.running) {
        lint->spans[counter].period.was_served |= is_in_handler;
        if (is_write) {
            measure(lint, counter);
        }
    }
}

void lint_periods_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    switch (record->action) {
    case PMUSIM_PMU_REGISTER_READ:
    case PMUSIM_PMU_REGISTER_WRITE:
        accessed(lint, record->action == PMUSIM_PMU_REGISTER_WRITE);
        break;
    case PMUSIM_PMU_COUNTER_SET_UP:
        if (lint->history.counters[record->counter].loads == 0 &&
            lint_is_running(record->settings)) {
            struct period_counter *state = &lint->spans[record->counter];
            state->place = lint_here(lint);
            state->period.may_be_saved = true;
        }
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        loaded(lint, record);
        break;
    case PMUSIM_PMU_OVERFLOW:
        overflow(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        was_read(lint, record);
        break;
    default:
        break;
    }
}

void lint_periods_finish(struct lint *lint)
{
    FOR_COUNTERS (counter, lint->history.touched & ~lint->explained) {
        const struct counter_history *history = &lint->history.counters[counter];
        struct lint_suspicion *no_result = &lint->spans[counter].no_result;
        measure(lint, counter);
        judge(lint, counter);
        if (!lint_takes_single_shots(lint)) {
            lint_confirm(lint, &lint->spans[counter].no_reload);
        }
        bool is_cleared =
            history->was_programmed && no_result->report.kind == PMUSIM_LINT_NEVER_COUNTS;
        if (history->overflows == 0 && history->reads == 0 && !is_cleared &&
            (lint->explained & lint_bit(counter)) == 0) {
            lint_confirm(lint, no_result);
        }
    }
}
