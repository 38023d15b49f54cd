/* Prints counters' chains, with a line for each link. */
#include "sim/lint/rules.h"

#include "common/number.h"

#include <inttypes.h>

static const char *const stage_names[PMUSIM_STAGE_END] = {
    [PMUSIM_STAGE_EVENT] = "event",
    [PMUSIM_STAGE_LEVEL] = "level",
    [PMUSIM_STAGE_ENABLE] = "enable",
    [PMUSIM_STAGE_COUNT] = "count",
    [PMUSIM_STAGE_INTERRUPT] = "interrupt",
    [PMUSIM_STAGE_ACCEPT] = "controller",
    [PMUSIM_STAGE_DELIVER] = "controller",
    [PMUSIM_STAGE_CPU] = "CPU",
    [PMUSIM_STAGE_VECTOR] = "vector",
    [PMUSIM_STAGE_FLAG] = "flag",
    [PMUSIM_STAGE_ACKNOWLEDGE] = "acknowledge",
};

/* `view` is NULL if nothing is known of the writes. */
static void print_link(const char *verdict, const char *text, const struct lint_view *view,
                       const struct lint_blame *blame, FILE *out)
{
    fprintf(out, "  %-6s %-11s %s", verdict, stage_names[blame->link.stage], text);
    if (view != NULL && blame->write.name != NULL && !blame->link.is_in_core) {
        char where[256];
        view->describe(view->context, blame->write.place.pc, where, sizeof where);
        fprintf(out, "; written at %s", where);
    }
    fputc('\n', out);
}

static struct wording text_of(const struct pmusim_chain_link *link)
{
    if (link->stage == PMUSIM_STAGE_FLAG) {
        return phrase_of_flag(link);
    }
    struct wording text = link->holds ? phrase_of_state(link) : phrase_of_cause(link);

    /* Such a link is a thing to do, and has no value. */
    if (link->holds && link->mask == 0 && link->value == 0 && link->stage >= PMUSIM_STAGE_CPU) {
        snprintf(text.text, sizeof text.text, "no %s is outstanding", link->name);
    }
    return text;
}

void print_present_chain(const struct pmusim_chain *chain, const struct lint *lint,
                         uint32_t counter, FILE *out)
{
    for (enum pmusim_stage stage = 0; stage < PMUSIM_STAGE_END; stage++) {
        for (const struct pmusim_chain_link *link = chain->links;
             link < chain->links + chain->count; link++) {
            if (link->stage != stage) {
                continue;
            }
            struct lint_blame blame = {*link, {0}};
            if (lint != NULL) {
                blame.write = history_last_write(lint, counter, link);
            }
            print_link(link->holds ? "ok" : "closed", text_of(link).text,
                       lint != NULL ? &lint->all->view : NULL, &blame, out);
        }
    }
}

static const struct lint_entry *find_entry(const struct lint *lint, uint32_t counter,
                                           const struct pmusim_chain_link *link)
{
    const struct pmusim_lint *all = lint->all;
    for (const struct lint_entry *entry = all->entries; entry < all->entries + all->entry_count;
         entry++) {
        if (entry->report.counter == counter && entry->finding.origin.cpu == lint->cpu &&
            is_same_link(&entry->finding.link, link)) {
            return entry;
        }
    }
    return NULL;
}

static void print_kept_link(const struct lint *lint, uint32_t counter, size_t index, FILE *out)
{
    const struct counter_history *history = &lint->history.counters[counter];
    struct lint_blame blame = blame_kept(&history->kept, &history->kept.chain.links[index]);
    const struct lint_entry *entry = find_entry(lint, counter, &blame.link);
    if (entry != NULL) {
        print_link("BROKEN", entry->finding.text, &lint->all->view, &entry->report.blame, out);
        return;
    }
    struct wording text = text_of(&blame.link);
    bool holds = blame.link.holds;
    if (blame.link.stage == PMUSIM_STAGE_COUNT) {
        snprintf(text.text, sizeof text.text, "%s %s 0x%" PRIX64, blame.link.name,
                 blame.write.name != NULL ? "was loaded with" : "was never loaded, and held",
                 blame.write.name != NULL ? blame.write.value : blame.link.value);
    } else if (blame.link.stage == PMUSIM_STAGE_FLAG && history->overflows != 0) {
        /* The chain is that of an overflow, which has just set the flag. */
        uint64_t cleared = lint->flags[counter].cleared;
        snprintf(text.text, sizeof text.text, "cleared %s time%s through %s", grouped(cleared).text,
                 cleared == 1 ? "" : "s", blame.link.name);
        holds = cleared != 0;
    }
    print_link(holds ? "ok" : "closed", text.text, &lint->all->view, &blame, out);
}

static void print_tally(const char *separator, uint64_t count, const char *noun, FILE *out)
{
    fprintf(out, "%s%s %s%s", separator, grouped(count).text, noun, count == 1 ? "" : "s");
}

static void explain_counter(const struct lint *lint, uint32_t counter, FILE *out)
{
    const struct counter_history *history = &lint->history.counters[counter];
    const struct kept_chain *kept = &history->kept;
    fprintf(out, "explain: counter %" PRIu32, counter);
    if (lint->all->view.cpu_count > 1) {
        fprintf(out, " of CPU %" PRIu32, lint->cpu);
    }
    if (kept->settings.idle != PMUSIM_IDLE_UNPROGRAMMED) {
        fprintf(out, ", %s in %s",
                phrase_of_event(kept->settings.event_code, kept->event_name).text,
                phrase_of_levels(kept->settings.levels).text);
    }
    print_tally(": ran for ", history_ran(lint, counter),
                lint->all->view.has_core ? "instruction" : "cycle", out);
    print_tally(", ", history->overflows, "overflow", out);
    print_tally(", ", history->samples, "interrupt", out);
    print_tally(", ", history->reads, "read", out);
    fputc('\n', out);

    /* The rest of the chain is nothing to a counter that is only read. */
    bool only_counts = !kept->settings.interrupts && kept->moment == MOMENT_RUNNING;
    enum pmusim_stage last = only_counts ? PMUSIM_STAGE_INTERRUPT : PMUSIM_STAGE_END - 1;
    for (enum pmusim_stage stage = 0; stage <= last; stage++) {
        for (size_t i = 0; i < kept->chain.count; i++) {
            if (kept->chain.links[i].stage == stage) {
                print_kept_link(lint, counter, i, out);
            }
        }
    }
}

void pmusim_lint_explain(const struct pmusim_lint *lint, FILE *out)
{
    bool is_used = false;
    for (const struct lint *cpu = lint->cpus; cpu < lint->cpus + lint->view.cpu_count; cpu++) {
        FOR_COUNTERS (counter, cpu->history.touched) {
            if (cpu->history.counters[counter].kept.moment != MOMENT_NONE) {
                explain_counter(cpu, counter, out);
                is_used = true;
            }
        }
    }
    if (!is_used) {
        fputs("explain: the guest has used no counter\n", out);
    }
}
