/* The run loop, which runs the CPUs in turn until something stops the machine. */
#include "sim/machine/machine.h"

#include "common/number.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uint64_t pmusim_steps(const struct pmusim *machine)
{
    uint64_t steps = 0;
    FOR_EACH_CPU (cpu, machine) {
        steps += cpu_steps(cpu);
    }
    return steps;
}

static bool is_at_breakpoint(struct pmusim *machine)
{
    const struct probes *probes = &machine->current->core->probes;
    return probes->set.breakpoint_count != 0 && probes_set_within(probes, pmusim_pc(machine), 1);
}

/* Returns the steps that the current CPU has taken. */
static uint64_t run_some(struct pmusim *machine, uint64_t steps, uint64_t limit)
{
    uint64_t until = limit < machine->next_alarm ? limit : machine->next_alarm;
    uint64_t before = cpu_steps(machine->current);
    enum core_status status =
        schedule_run(machine, until == PMUSIM_NO_LIMIT ? until : until - steps);
    machine->state.has_crashed |= status == CORE_CRASHED;
    uint64_t done = cpu_steps(machine->current) - before;

    /* A stop at a halting instruction comes before any time passes, under either engine. */
    if (status == CORE_HALTED && done == 0) {
        schedule_halt(machine);
    }
    return done;
}

static enum pmusim_stop run_until_stop(struct pmusim *machine, uint64_t limit)
{
    uint64_t steps = pmusim_steps(machine);
    const struct schedule *schedule = &machine->state.schedule;

    /* A run that starts at a breakpoint has to get past it, as does a CPU that wakes at one. */
    bool has_arrived = false;
    machine->current = &machine->cpus[schedule->cpu];
    machine->current->core->probes.touched = NULL;
    while (!machine->state.has_exited && !machine->state.has_crashed) {
        if (steps >= machine->next_alarm) {
            machine_call_alarms(machine, steps);
        }
        if (machine->current->core->probes.touched != NULL) {
            return PMUSIM_STOP_PROBE;
        }
        /* A run stops with the CPU that is to go next as the current one. */
        bool goes_on = schedule_continues(machine);
        if (!goes_on && machine->current->state.activity == CPU_RUNNING) {
            schedule_next_turn(machine);
            goes_on = schedule_continues(machine);
            has_arrived = !schedule->has_woken;
        }
        if (goes_on && has_arrived && is_at_breakpoint(machine)) {
            return PMUSIM_STOP_PROBE;
        }
        if (machine_stop_is_requested(machine)) {
            atomic_store(&machine->stop_requested, false);
            return PMUSIM_STOP_REQUESTED;
        }
        if (steps >= limit) {
            return PMUSIM_STOP_LIMIT;
        }
        if (goes_on) {
            uint64_t done = run_some(machine, steps, limit);
            steps += done;
            has_arrived = done != 0;
        }
        if (!goes_on || machine->current->state.activity == CPU_HALTED) {
            if (!schedule_next_turn(machine)) {
                return PMUSIM_STOP_DEADLOCK;
            }
            has_arrived = !schedule->has_woken;
        }
    }
    return machine->state.has_exited ? PMUSIM_STOP_GUEST : PMUSIM_STOP_CRASH;
}

static void print_report(struct pmusim *machine, enum pmusim_stop stop, uint64_t limit, FILE *out)
{
    struct core *core = machine->current->core;
    uint64_t pc = core->ops->pc(core);
    if (stop == PMUSIM_STOP_LIMIT) {
        fprintf(out, "the limit of %s instruction%s was reached", grouped(limit).text,
                limit == 1 ? "" : "s");
    } else if (stop == PMUSIM_STOP_DEADLOCK) {
        bool enabled =
            core->ops->waking_lines != NULL || (core->ops->open_lines(core) & PMUSIM_LINE_IRQ) != 0;
        fprintf(out, "the guest has halted and nothing can wake it: %s",
                enabled ? "no unmasked interrupt is on its way" : "interrupts are disabled");
        pc = core->last_pc;
    } else {
        fputs(core->crash.message, out);
    }

    char place[512];
    pmusim_describe_address(machine, pc, place, sizeof place);
    if (machine->cpu_count > 1) {
        size_t length = strlen(place);
        snprintf(place + length, sizeof place - length, " on CPU %" PRIu32,
                 machine->current->number);
    }
    if (stop == PMUSIM_STOP_LIMIT) {
        fprintf(out, ", at %s\n", place);
        return;
    }
    uint64_t retired = cpu_total(machine->current, PMUSIM_INSTRUCTIONS);
    fprintf(out, "\n  at %s, after %s instruction%s\n", place, grouped(retired).text,
            retired == 1 ? "" : "s");
    if (stop == PMUSIM_STOP_CRASH && !image_is_linux(machine->image)) { /* Linux prints its own */
        core->ops->dump(core, out);
    }
}

struct pmusim_result pmusim_run(struct pmusim *machine, uint64_t limit)
{
    /* The guest's floating point uses the host's, whatever rounding the caller has set for that. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    enum pmusim_stop stop = run_until_stop(machine, limit);
    fesetenv(&callers);
    struct pmusim_result result = {stop, machine->state.exit_code, ""};
    free(machine->report);
    machine->report = NULL;
    if (stop == PMUSIM_STOP_GUEST || stop == PMUSIM_STOP_REQUESTED || stop == PMUSIM_STOP_PROBE) {
        return result;
    }

    size_t length = 0;
    FILE *out = open_memstream(&machine->report, &length);
    if (out != NULL) {
        print_report(machine, stop, limit, out);
        if (fclose(out) == 0) {
            machine->report[length - 1] = '\0';
            result.report = machine->report;
        }
    }
    return result;
}

void pmusim_request_stop(struct pmusim *machine)
{
    atomic_store(&machine->stop_requested, true);
}
