/* A fault is no mistake in itself, since kernels probe for registers. It is worth telling of if the
 * run fails soon afterwards, or without taking another trap. */
#include "tools/run/register_faults.h"

#include "pmusim/debug.h"
#include "tools/support/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SOON = 10000 }; /* steps */

struct last_fault {
    struct pmusim *machine;
    bool has_happened;
    struct pmusim_pmu_record record;
    uint64_t pc;
    uint64_t steps;
    uint64_t traps; /* since then, its own included */
};

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    struct last_fault *fault = context;
    if (record->action == PMUSIM_PMU_READ_FAULT || record->action == PMUSIM_PMU_WRITE_FAULT) {
        struct pmusim *machine = fault->machine;
        *fault = (struct last_fault){
            machine, true, *record, pmusim_last_pc(machine), pmusim_steps(machine), 0};
    }
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct last_fault *fault = context;
    fault->traps += trap->kind != PMUSIM_TRAP_INTERRUPT;
}

bool register_faults_attach(void **state, struct pmusim *machine, const struct run_options *options,
                            struct pmusim_error *error)
{
    (void)options;
    if (pmusim_is_linux(machine)) { /* it reports its own */
        return true;
    }
    struct last_fault *fault = *state = must(calloc(1, sizeof *fault));
    fault->machine = machine;
    return pmusim_observe(
        machine, &(struct pmusim_observer){.context = fault, .pmu = on_pmu, .trap = on_trap},
        error);
}

void register_faults_finish(void *state, struct console *console,
                            const struct pmusim_result *result, struct verdict *verdict)
{
    (void)verdict;
    const struct last_fault *fault = state;
    const struct pmusim_pmu_record *record = &fault->record;
    bool has_failed = result->stop == PMUSIM_STOP_GUEST ? result->exit_code != 0
                                                        : result->stop != PMUSIM_STOP_REQUESTED;
    bool is_soon = pmusim_steps(fault->machine) - fault->steps < SOON;
    bool is_stuck = result->stop != PMUSIM_STOP_GUEST && fault->traps <= 1;
    if (!fault->has_happened || !has_failed || !(is_soon || is_stuck)) {
        return;
    }
    char site[512];
    pmusim_describe_site(fault->machine, fault->pc, site, sizeof site);
    char *printable = text_printable(site, strlen(site));
    char *access = record->action == PMUSIM_PMU_WRITE_FAULT
                       ? text_format("a write of 0x%" PRIX64 " to", record->value)
                       : text_format("a read of");
    console_flush_before(console, STDERR_FILENO);
    say("fault: %s %s 0x%" PRIX64 "%s%s%s at %s: %s", access, pmusim_register_kind(fault->machine),
        record->address, record->name != NULL ? " (" : "", record->name != NULL ? record->name : "",
        record->name != NULL ? ")" : "", printable, record->cause);
    free(access);
    free(printable);
}
