#include "tools/run/observers.h"

#include "pmusim/lint.h"
#include "tools/analysis/verify/verify.h"
#include "tools/run/missing_instructions.h"
#include "tools/run/profiling.h"
#include "tools/run/recording.h"
#include "tools/run/register_faults.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct observer_type {
    /* Leaves `*state` NULL if the options do not ask for this observer. False on error. */
    bool (*attach)(void **state, struct pmusim *machine, const struct run_options *options,
                   struct pmusim_error *error);

    /* Calls console_flush_before before it prints. May be NULL. */
    void (*finish)(void *state, struct console *console, const struct pmusim_result *result,
                   struct verdict *verdict);

    void (*destroy)(void *state);
};

/* Text that goes to stderr, and into the verdict. */
struct messages {
    FILE *out;
    char *text;
    size_t size;
};

static FILE *open_messages(struct messages *messages)
{
    return messages->out = must(open_memstream(&messages->text, &messages->size));
}

static void add_finding(struct verdict *verdict, struct finding finding)
{
    verdict->findings = grown(verdict->findings, verdict->finding_count, sizeof finding);
    verdict->findings[verdict->finding_count++] = finding;
}

/* A message goes on for as long as its lines are indented. The findings from `first` on each get
 * one, and what is left is a note. */
static void close_messages(struct messages *messages, struct verdict *verdict, size_t first)
{
    fclose(messages->out);
    char *printable = text_printable(must(messages->text), messages->size);
    fputs(printable, stderr);
    const char *rest = printable;
    for (size_t i = first; i < verdict->finding_count; i++) {
        const char *end = strchrnul(rest, '\n');
        while (end[0] != '\0' && end[1] == ' ') {
            end = strchrnul(end + 1, '\n');
        }
        verdict->findings[i].text = must(strndup(rest, (size_t)(end - rest)));
        rest = end + (*end != '\0');
    }
    if (*rest != '\0') {
        add_finding(verdict, (struct finding){.text = must(strdup(rest))});
    }
    free(printable);
    free(messages->text);
}

void verdict_free(struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->finding_count; i++) {
        free(verdict->findings[i].text);
    }
    free(verdict->findings);
}

struct linting {
    struct pmusim_lint *lint;
    bool explains;
};

/* A handler may end a livelock by itself, as when its buffer is full. Under --strict the run has
 * failed anyway. */
enum { LIVELOCK_PATIENCE = 100000 };

static bool attach_lint(void **state, struct pmusim *machine, const struct run_options *options,
                        struct pmusim_error *error)
{
    if (!options->lint) {
        return true;
    }
    struct linting *linting = *state = must(malloc(sizeof *linting));
    *linting = (struct linting){pmusim_lint_attach(machine, error), options->explain};
    if (linting->lint != NULL) {
        pmusim_lint_stop_livelocks(linting->lint, options->strict ? 0 : LIVELOCK_PATIENCE);
    }
    return linting->lint != NULL;
}

static void finish_lint(void *state, struct console *console, const struct pmusim_result *result,
                        struct verdict *verdict)
{
    (void)result;
    const struct linting *linting = state;
    pmusim_lint_finish(linting->lint);
    if (linting->explains || pmusim_lint_finding(linting->lint, 0) != NULL) {
        console_flush_before(console, STDERR_FILENO);
    }
    verdict->check_failed |= pmusim_lint_has_stopped(linting->lint);
    struct messages messages;
    if (linting->explains) {
        pmusim_lint_explain(linting->lint, open_messages(&messages));
        close_messages(&messages, verdict, verdict->finding_count);
    }
    size_t first = verdict->finding_count;
    const struct pmusim_finding *found = NULL;
    for (size_t i = 0; (found = pmusim_lint_finding(linting->lint, i)) != NULL; i++) {
        verdict->warnings++;
        add_finding(verdict, (struct finding){.kind = FINDING_WARNING,
                                              .pc = found->pc,
                                              .cpu = found->origin.cpu,
                                              .instruction = found->instruction});
    }
    pmusim_lint_print(linting->lint, open_messages(&messages));
    close_messages(&messages, verdict, first);
    if (verdict->finding_count == first) {
        add_finding(verdict, (struct finding){.text = text_format("lint: found nothing")});
    }
}

static void destroy_lint(void *state)
{
    struct linting *linting = state;
    pmusim_lint_destroy(linting->lint);
    free(linting);
}

static bool attach_verifier(void **state, struct pmusim *machine, const struct run_options *options,
                            struct pmusim_error *error)
{
    if (!options->verify) {
        return true;
    }
    const struct verify_options verify = {.skid_min = pmusim_setup(machine)->skid_min,
                                          .skid_max = pmusim_setup(machine)->skid_max};
    *state = verifier_attach(machine, &verify, error);
    return *state != NULL;
}

static void finish_verifier(void *state, struct console *console,
                            const struct pmusim_result *result, struct verdict *verdict)
{
    (void)result;
    verdict->check_failed |= !verifier_finish(state);
    console_flush_before(console, STDERR_FILENO);
    const struct verify_results *results = verifier_results(state);
    size_t first = verdict->finding_count;
    for (uint32_t i = 0; i < (results->failed ? 1 : results->tolerated_count); i++) {
        const struct verify_finding *found =
            results->failed ? &results->failure : &results->tolerated[i];
        add_finding(verdict,
                    (struct finding){.kind = results->failed ? FINDING_FAILURE : FINDING_WARNING,
                                     .pc = found->pc,
                                     .cpu = found->origin.cpu,
                                     .instruction = found->instruction});
    }
    struct messages messages;
    verifier_print(state, open_messages(&messages));
    close_messages(&messages, verdict, first);
}

static void destroy_verifier(void *state)
{
    verifier_destroy(state);
}

/* In the order of their reports. */
static const struct observer_type types[] = {
    {missing_instructions_attach, NULL, free},
    {register_faults_attach, register_faults_finish, free},
    {attach_lint, finish_lint, destroy_lint},
    {attach_verifier, finish_verifier, destroy_verifier},
    {profiling_attach, profiling_finish, profiling_destroy},
    {recording_attach, recording_finish, recording_destroy},
};

enum { TYPE_COUNT = sizeof types / sizeof types[0] };
static_assert((int)TYPE_COUNT <= (int)PMUSIM_MAX_OBSERVERS, "one run may ask for them all");

bool observers_attach(struct observers *observers, struct pmusim *machine,
                      const struct run_options *options, struct pmusim_error *error)
{
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        if (!types[i].attach(&observers->states[i], machine, options, error)) {
            return false;
        }
    }
    return true;
}

void observers_finish(struct observers *observers, struct console *console,
                      const struct pmusim_result *result, struct verdict *verdict)
{
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        if (observers->states[i] != NULL && types[i].finish != NULL) {
            types[i].finish(observers->states[i], console, result, verdict);
        }
    }
}

void observers_destroy(struct observers *observers)
{
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        if (observers->states[i] != NULL) {
            types[i].destroy(observers->states[i]);
        }
    }
}
