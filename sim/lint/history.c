#include "sim/lint/rules.h"

#include <string.h>

static uint64_t instructions_at(const struct lint *lint, pmusim_level_set levels)
{
    return pmusim_event_total(lint->totals, lint->clock, levels);
}

uint64_t history_ran(const struct lint *lint, uint32_t counter)
{
    const struct counter_history *history = &lint->history.counters[counter];
    bool runs = lint_is_running(&lint->settings[counter]);
    return history->ran + (runs ? lint_now(lint) - history->started : 0);
}

uint64_t history_ran_at_levels(const struct lint *lint, uint32_t counter)
{
    const struct counter_history *history = &lint->history.counters[counter];
    const struct pmusim_counter_settings *settings = &lint->settings[counter];
    return history->ran_at_levels +
           (lint_is_running(settings)
                ? instructions_at(lint, settings->levels) - history->started_at_levels
                : 0);
}

/* Registers. */

static void note_write(struct history *history, const struct lint_write *write)
{
    uint16_t *hint = &history->hints[write->address % HISTORY_HINTS];
    size_t index = *hint;
    if (history->registers[index].address != write->address ||
        history->registers[index].name != write->name) {
        index = 0;
        while (index < history->register_count &&
               (history->registers[index].address != write->address ||
                history->registers[index].name != write->name)) {
            index++;
        }
    }
    if (index < HISTORY_REGISTERS) {
        history->register_count += index == history->register_count;
        history->registers[index] = *write;
        *hint = (uint16_t)index;
    }
}

static bool is_named(const char *name, const char *other)
{
    return name != NULL && other != NULL && strcmp(name, other) == 0;
}

/* Of a row of like registers, the link's own is preferred. A write to another one is worth showing
 * otherwise, since it may have been meant for this one. */
static struct lint_write find_write(const struct history *history,
                                    const struct pmusim_chain_link *link)
{
    enum { WORD = 4 };
    struct lint_write found = {0};
    bool found_own = false;
    for (size_t i = 0; i < history->register_count; i++) {
        const struct lint_write *write = &history->registers[i];
        bool is_alias = is_named(write->name, link->alias);
        bool is_mirror = is_named(write->name, link->mirror);
        if (!is_alias && !is_mirror && !is_named(write->name, link->name)) {
            continue;
        }
        bool is_own = link->address == 0 || is_mirror || write->address - link->address < WORD ||
                      (is_alias && (write->value & link->mask) != 0);
        if (is_own != found_own ? is_own : write->place.instruction >= found.place.instruction) {
            found = *write;
            found_own = is_own;
        }
    }
    return found;
}

struct lint_write history_last_write(const struct lint *lint, uint32_t counter,
                                     const struct pmusim_chain_link *link)
{
    const struct counter_history *history = &lint->history.counters[counter];
    if (link->stage == PMUSIM_STAGE_COUNT) {
        return history->load;
    }
    if (link->selector != NULL && link->address == 0) {
        return is_named(history->event_write.name, link->name) ? history->event_write
                                                               : (struct lint_write){0};
    }
    struct lint_write write = find_write(&lint->history, link);

    /* Any CPU can write a register that they share, and that has one address for all. */
    bool may_be_shared = link->stage > PMUSIM_STAGE_INTERRUPT && link->stage != PMUSIM_STAGE_FLAG;
    for (uint32_t cpu = 0; may_be_shared && write.name == NULL && cpu < lint->all->view.cpu_count;
         cpu++) {
        write = find_write(&lint->all->cpus[cpu].history, link);
    }
    return write;
}

/* Chains. */

static void read_chain(const struct lint *lint, uint32_t counter, struct pmusim_chain *chain)
{
    const struct lint_view *view = &lint->all->view;
    if (!view->chain(view->context, lint->cpu, counter, chain)) {
        chain->count = 0;
    }
}

/* A register goes by the name under which the guest has written it. */
static struct lint_blame as_written(const struct pmusim_chain_link *link, struct lint_write write)
{
    struct lint_blame blame = {*link, write};
    if (is_named(write.name, link->mirror) ||
        (write.is_load && !is_named(write.name, link->name))) {
        blame.link.name = write.name;
        blame.link.mirror = link->name;
    }
    return blame;
}

static struct lint_blame blame(const struct lint *lint, uint32_t counter,
                               const struct pmusim_chain_link *link)
{
    return link != NULL ? as_written(link, history_last_write(lint, counter, link))
                        : (struct lint_blame){0};
}

struct lint_blame blame_broken(const struct lint *lint, uint32_t counter, enum pmusim_stage first,
                               enum pmusim_stage last)
{
    struct pmusim_chain chain;
    read_chain(lint, counter, &chain);
    return blame(lint, counter, pmusim_chain_broken(&chain, first, last));
}

struct lint_blame blame_stage(const struct lint *lint, uint32_t counter, enum pmusim_stage stage)
{
    struct pmusim_chain chain;
    read_chain(lint, counter, &chain);
    return blame(lint, counter, pmusim_chain_find(&chain, stage));
}

struct lint_blame blame_kept(const struct kept_chain *kept, const struct pmusim_chain_link *link)
{
    return link != NULL ? as_written(link, kept->writes[link - kept->chain.links])
                        : (struct lint_blame){0};
}

bool is_same_link(const struct pmusim_chain_link *one, const struct pmusim_chain_link *other)
{
    return one->stage == other->stage && one->mask == other->mask &&
           (is_named(one->name, other->name) || is_named(one->name, other->mirror) ||
            is_named(one->mirror, other->name));
}

/* A driver passes through many states as it sets a counter up and takes it down. The one that it
 * meant is the one with the fewest broken links, and of those, the first in which it did some work.
 */
void history_keep(const struct lint *lint, uint32_t counter, enum lint_moment moment,
                  struct kept_chain *kept)
{
    uint64_t duration = lint_now(lint) - lint->history.last_change;
    duration = duration < LINT_DRIVER_CALL ? duration : LINT_DRIVER_CALL;
    bool is_as_good = moment == kept->moment;
    if (moment < kept->moment ||
        (is_as_good && moment == MOMENT_RUNNING && duration <= kept->duration)) {
        return;
    }
    struct pmusim_chain chain;
    read_chain(lint, counter, &chain);
    uint32_t broken = 0;
    for (size_t i = 0; i < chain.count; i++) {
        broken += !chain.links[i].holds && chain.links[i].stage <= PMUSIM_STAGE_ENABLE;
    }
    if (is_as_good && moment == MOMENT_IDLE &&
        (broken != kept->broken ? broken > kept->broken : duration <= kept->duration)) {
        return;
    }
    kept->moment = moment;
    kept->broken = broken;
    kept->duration = duration;
    kept->settings = lint->settings[counter];
    kept->event_name = lint->history.counters[counter].event_name;
    kept->chain = chain;
    for (size_t i = 0; i < chain.count; i++) {
        kept->writes[i] = history_last_write(lint, counter, &chain.links[i]);
    }
}

static void keep_chains(struct lint *lint)
{
    FOR_COUNTERS (counter, lint->history.touched) {
        struct counter_history *history = &lint->history.counters[counter];
        const struct pmusim_counter_settings *settings = &lint->settings[counter];
        if (settings->idle != PMUSIM_IDLE_UNPROGRAMMED || history->load.value != 0) {
            history_keep(lint, counter, lint_is_running(settings) ? MOMENT_RUNNING : MOMENT_IDLE,
                         &history->kept);
        }
    }
}

/* Records. */

void history_write(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct history *history = &lint->history;
    keep_chains(lint);
    const struct lint_write write = {record->name, record->address, record->value, lint_here(lint),
                                     false};
    note_write(history, &write);
    history->last_change = write.place.instruction;
    if (record->action == PMUSIM_PMU_REGISTER_WRITE) {
        history->last = write;
        history->last_access = write.place.instruction;
    }
}

static void set_up(struct lint *lint, const struct pmusim_pmu_record *record)
{
    const struct pmusim_counter_settings *settings = record->settings;
    struct counter_history *history = &lint->history.counters[record->counter];
    uint32_t bit = lint_bit(record->counter);
    if (settings->event_code != lint->settings[record->counter].event_code) {
        history->event_write = lint->history.last;
    }
    history->event_name = record->name;
    history->was_programmed |= settings->idle != PMUSIM_IDLE_UNPROGRAMMED;
    history->ran = history_ran(lint, record->counter);
    history->ran_at_levels = history_ran_at_levels(lint, record->counter);
    history->started = lint_now(lint);
    history->started_at_levels = instructions_at(lint, settings->levels);
    lint->settings[record->counter] = *settings;
    lint->history.touched |= bit;
    lint->history.running = (lint->history.running & ~bit) | (lint_is_running(settings) ? bit : 0);
}

static void overflow(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct counter_history *history = &lint->history.counters[record->counter];
    lint->history.last.name = NULL;
    lint->history.unsampled |= record->settings->interrupts ? lint_bit(record->counter) : 0;

    /* The second overflow shows what the handler leaves behind. Later ones show nothing new. */
    if (++history->overflows <= 2) {
        history_keep(lint, record->counter, MOMENT_OVERFLOW, &history->kept);
    }
}

static void loaded(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct history *history = &lint->history;
    uint32_t counter = record->counter;
    uint64_t period = lint_distance(record->settings, record->value);
    history->touched |= record->value != 0 ? lint_bit(counter) : 0;
    history->counters[counter].loads++;
    if (history->last.name != NULL) {
        history->counters[counter].load = history->last;
        history->counters[counter].load.is_load =
            (uint32_t)history->last.value == (uint32_t)record->value;
    }
    if (lint_is_near(record->settings, record->value)) {
        bool is_new = !lint_is_preloaded(lint, counter) || period != lint->periods[counter];
        history->rearmings +=
            is_new && history->interrupts != history->armed_after &&
            (counter != history->armed_counter || period != history->armed_period);
        history->armed_counter = counter;
        history->armed_period = period;
        history->armed_after = history->interrupts;
    }
    lint->periods[counter] = period;
}

void history_record(struct lint *lint, const struct pmusim_pmu_record *record)
{
    struct history *history = &lint->history;
    switch (record->action) {
    case PMUSIM_PMU_COUNTER_SET_UP:
        set_up(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_WRITE:
        loaded(lint, record);
        break;
    case PMUSIM_PMU_COUNTER_READ:
        history->touched |= lint_is_running(record->settings) ? lint_bit(record->counter) : 0;
        history->counters[record->counter].reads++;
        break;
    case PMUSIM_PMU_REGISTER_READ:
        history->last_access = lint_now(lint);
        break;
    case PMUSIM_PMU_OVERFLOW:
        overflow(lint, record);
        break;
    case PMUSIM_PMU_LINE_RAISED: /* an overflow whose interrupt was enabled only afterwards */
        FOR_COUNTERS (counter, history->running) {
            const struct counter_history *each = &history->counters[counter];
            bool waits = lint->settings[counter].interrupts && each->samples < each->overflows;
            history->unsampled |= waits ? lint_bit(counter) : 0;
        }
        break;
    case PMUSIM_PMU_INTERRUPT_DROPPED:
        history->unsampled &= record->counter != LINT_NO_COUNTER ? ~lint_bit(record->counter) : ~0U;
        break;
    default:
        break;
    }
}

void history_interrupt(struct lint *lint)
{
    struct history *history = &lint->history;
    FOR_COUNTERS (counter, history->unsampled) {
        history->counters[counter].samples++;
    }
    history->unsampled = 0;
    history->interrupted = history->running;
    history->interrupts++;
    history->last_interrupt = lint_now(lint);
}

/* Some counters run from reset, and any may be running in a snapshot. */
void history_start(struct lint *lint)
{
    const struct lint_view *view = &lint->all->view;
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        struct pmusim_counter found = {.settings.idle = PMUSIM_IDLE_UNPROGRAMMED};
        lint->settings[counter] = found.settings;
        if (view->counter(view->context, lint->cpu, counter, &found)) {
            set_up(lint,
                   &(struct pmusim_pmu_record){.counter = counter, .settings = &found.settings});
        }
    }
    lint->history.touched = 0;
    lint->history.last_change = lint_now(lint);
}

void history_finish(struct lint *lint)
{
    keep_chains(lint);
}
