/* Keeps the findings, one for each mistake, and prints them. */
#include "sim/lint/rules.h"

#include "common/number.h"

#include <inttypes.h>
#include <stdarg.h>

/* A broken link is one mistake wherever it shows, for as long as the same line is to blame. */
static bool repeats(const struct lint_report *earlier, const struct lint_report *report)
{
    if (earlier->kind != report->kind || earlier->counter != report->counter ||
        earlier->subject != report->subject || earlier->remedy != report->remedy) {
        return false;
    }
    return report->blame.link.name != NULL
               ? is_same_link(&earlier->blame.link, &report->blame.link) &&
                     earlier->blame.write.place.pc == report->blame.write.place.pc
               : earlier->place.pc == report->place.pc;
}

/* Adds the report to an earlier finding, if it repeats one or its kind has no more room. */
static bool add_to_earlier(struct pmusim_lint *all, const struct lint_report *report)
{
    struct pmusim_finding *last = NULL;
    size_t of_kind = 0;
    for (struct lint_entry *entry = all->entries; entry < all->entries + all->entry_count;
         entry++) {
        if (repeats(&entry->report, report)) {
            entry->finding.count++;
            return true;
        }
        if (entry->report.kind == report->kind) {
            last = &entry->finding;
            of_kind++;
        }
    }
    if (of_kind < PMUSIM_FINDINGS_PER_KIND) {
        return false;
    }
    last->unlisted++;
    return true;
}

void lint_confirm(struct lint *lint, struct lint_suspicion *suspicion)
{
    struct pmusim_lint *all = lint->all;
    const struct lint_report *report = &suspicion->report;
    if (!suspicion->is_held) {
        return;
    }
    suspicion->is_held = false;
    if (report->counter != LINT_NO_COUNTER && report->blame.link.name != NULL) {
        lint->explained |= lint_bit(report->counter);
    }
    if (add_to_earlier(all, report)) {
        return;
    }

    /* A rule may know of a mistake only long after it was made. */
    size_t index = all->entry_count++;
    for (; index > 0 && all->entries[index - 1].finding.instruction > report->place.instruction;
         index--) {
        all->entries[index] = all->entries[index - 1];
    }
    all->entries[index].report = *report;
    struct pmusim_finding *finding = &all->entries[index].finding;
    *finding = (struct pmusim_finding){
        .kind = report->kind,
        .remedy = report->remedy,
        .count = 1,
        .pc = report->place.pc,
        .instruction = report->place.instruction,
        .origin = report->place.origin,
        .link = report->blame.link,
    };
    snprintf(finding->text, sizeof finding->text, "%s", suspicion->text);
    all->view.describe(all->view.context, finding->pc, finding->where, sizeof finding->where);
    const struct lint_write *write = &report->blame.write;
    if (write->name == NULL || report->blame.link.selector != NULL ||
        write->place.pc != report->place.pc ||
        write->place.instruction != report->place.instruction) {
        describe_write(&all->view, &report->blame, finding->last_write, sizeof finding->last_write);
    }
}

__attribute__((format(printf, 3, 0))) static void suspect(struct lint_suspicion *suspicion,
                                                          const struct lint_report *report,
                                                          const char *format, va_list arguments)
{
    suspicion->is_held = true;
    suspicion->report = *report;
    if (report->remedy == NULL) {
        suspicion->report.remedy = remedy_of(&report->blame.link);
    }
    vsnprintf(suspicion->text, sizeof suspicion->text, format, arguments);
}

void lint_suspect(struct lint_suspicion *suspicion, const struct lint_report *report,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    suspect(suspicion, report, format, arguments);
    va_end(arguments);
}

void lint_report(struct lint *lint, const struct lint_report *report, const char *format, ...)
{
    struct lint_suspicion suspicion;
    va_list arguments;
    va_start(arguments, format);
    suspect(&suspicion, report, format, arguments);
    va_end(arguments);
    lint_confirm(lint, &suspicion);
}

const struct pmusim_finding *pmusim_lint_finding(const struct pmusim_lint *lint, size_t index)
{
    return index < lint->entry_count ? &lint->entries[index].finding : NULL;
}

void pmusim_lint_print(const struct pmusim_lint *lint, FILE *out)
{
    for (size_t i = 0; i < lint->entry_count; i++) {
        const struct pmusim_finding *finding = &lint->entries[i].finding;
        fprintf(out, "lint: %s\n      at %s, %s %s", finding->text, finding->where,
                lint->view.has_core ? "instruction" : "cycle", grouped(finding->instruction).text);
        if (lint->view.cpu_count > 1) {
            fprintf(out, " of CPU %" PRIu32, finding->origin.cpu);
        }
        if (finding->count > 1) {
            fprintf(out, " (first of %s)", grouped(finding->count).text);
        }
        if (finding->remedy != NULL) {
            fprintf(out, "; %s", finding->remedy);
        }
        if (*finding->last_write != '\0') {
            fprintf(out, "\n      %s", finding->last_write);
        }
        if (finding->unlisted != 0) {
            fprintf(out, "\n      and %s more of this kind at sites that are not listed",
                    grouped(finding->unlisted).text);
        }
        fputs("\n", out);
    }
}
