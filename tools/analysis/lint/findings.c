/* Keeps the findings, one for each site, and prints them. */
#include "tools/analysis/lint/rules.h"

#include "common/number.h"

#include <stdarg.h>

/* Adds the report to an earlier finding, if it repeats one or its kind has no more room. */
static bool add_to_earlier(struct lint *lint, const struct lint_report *report)
{
    struct lint_finding *last = NULL;
    size_t of_kind = 0;
    for (size_t i = 0; i < lint->entry_count; i++) {
        struct lint_finding *finding = &lint->entries[i].finding;
        if (finding->kind != report->kind) {
            continue;
        }
        if (finding->pc == report->place.pc && lint->entries[i].subject == report->subject &&
            finding->remedy == report->remedy) {
            finding->count++;
            return true;
        }
        last = finding;
        of_kind++;
    }
    if (of_kind < LINT_FINDINGS_PER_KIND) {
        return false;
    }
    last->unlisted++;
    return true;
}

void lint_report(struct lint *lint, const struct lint_report *report, const char *format, ...)
{
    if (add_to_earlier(lint, report)) {
        return;
    }

    /* A rule may know of a mistake only long after it was made. */
    size_t index = lint->entry_count++;
    for (; index > 0 && lint->entries[index - 1].finding.instruction > report->place.instruction;
         index--) {
        lint->entries[index] = lint->entries[index - 1];
    }
    lint->entries[index].subject = report->subject;
    struct lint_finding *finding = &lint->entries[index].finding;
    *finding = (struct lint_finding){
        .kind = report->kind,
        .remedy = report->remedy,
        .pc = report->place.pc,
        .instruction = report->place.instruction,
        .count = 1,
        .origin = report->place.origin,
    };
    lint->view.describe(lint->view.context, finding->pc, finding->where, sizeof finding->where);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
}

const struct lint_finding *lint_finding_at(const struct lint *lint, size_t index)
{
    return index < lint->entry_count ? &lint->entries[index].finding : NULL;
}

void lint_print(const struct lint *lint, FILE *out)
{
    for (size_t i = 0; i < lint->entry_count; i++) {
        const struct lint_finding *finding = &lint->entries[i].finding;
        fprintf(out, "lint: %s\n      at %s, instruction %s", finding->text, finding->where,
                grouped(finding->instruction).text);
        if (finding->count > 1) {
            fprintf(out, " (first of %s)", grouped(finding->count).text);
        }
        if (finding->remedy != NULL) {
            fprintf(out, "; %s", finding->remedy);
        }
        if (finding->unlisted != 0) {
            fprintf(out, "\n      and %s more of this kind at sites that are not listed",
                    grouped(finding->unlisted).text);
        }
        fputs("\n", out);
    }
}
