/* Reads a counter's chain, and finds the write that is to blame for each link. */
#include "sim/lint/rules.h"

#include <string.h>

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
        (write.is_load && link->upper == NULL && !is_named(write.name, link->name))) {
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

bool lint_asks_for_interrupts(const struct lint *lint, uint32_t counter)
{
    const struct pmusim_chain *chain = &lint->history.counters[counter].kept.chain;
    const struct pmusim_chain_link *link = pmusim_chain_find(chain, PMUSIM_STAGE_INTERRUPT);
    return link != NULL && link->holds && (link->value & link->mask) != 0;
}

bool lint_has_handler(const struct lint *lint, uint32_t counter)
{
    const struct pmusim_chain *chain = &lint->history.counters[counter].kept.chain;
    const struct pmusim_chain_link *link = pmusim_chain_find(chain, PMUSIM_STAGE_VECTOR);
    return link != NULL && link->holds;
}

bool lint_route_was_opened(const struct lint *lint, uint32_t counter)
{
    return blame_broken(lint, counter, PMUSIM_STAGE_ACCEPT, PMUSIM_STAGE_DELIVER).link.name ==
               NULL &&
           (blame_stage(lint, counter, PMUSIM_STAGE_ACCEPT).link.name != NULL ||
            blame_stage(lint, counter, PMUSIM_STAGE_DELIVER).link.name != NULL);
}
