#include "tools/run/observers.h"

#include "pmusim/lint.h"
#include "tools/analysis/verify/verify.h"
#include "tools/run/missing_instructions.h"
#include "tools/run/profiling.h"
#include "tools/run/recording.h"
#include "tools/run/register_faults.h"

#include <assert.h>
#include <stdlib.h>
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
struct findings {
    FILE *out;
    char *text;
    size_t size;
};

static FILE *open_findings(struct findings *findings)
{
    return findings->out = must(open_memstream(&findings->text, &findings->size));
}

static void close_findings(struct findings *findings, struct verdict *verdict)
{
    fclose(findings->out);
    char *printable = text_printable(must(findings->text), findings->size);
    char *all = text_format("%s%s", verdict->findings != NULL ? verdict->findings : "", printable);
    fputs(printable, stderr);
    free(printable);
    free(findings->text);
    free(verdict->findings);
    verdict->findings = all;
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
    for (size_t i = 0; pmusim_lint_finding(linting->lint, i) != NULL; i++) {
        verdict->warnings++;
    }
    if (linting->explains || pmusim_lint_finding(linting->lint, 0) != NULL) {
        console_flush_before(console, STDERR_FILENO);
    }
    verdict->check_failed |= pmusim_lint_has_stopped(linting->lint);
    struct findings findings;
    FILE *out = open_findings(&findings);
    if (linting->explains) {
        pmusim_lint_explain(linting->lint, out);
    }
    pmusim_lint_print(linting->lint, out);
    close_findings(&findings, verdict);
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
    struct findings findings;
    verifier_print(state, open_findings(&findings));
    close_findings(&findings, verdict);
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
