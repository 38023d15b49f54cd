/* The run loop: ask the PMU and the timers how far the core may go, let it, and let them act. */
#include "sim/machine/machine.h"

#include "common/number.h"

#include <fenv.h>
#include <stdlib.h>

/* What pmusim_run's limit counts. Traps are in it so that a loop of faults ends. */
#define STEPS                                                                      \
    (PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS) | \
     PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS))

/* A timer that is set beyond this, over a century on, wakes nothing. So time cannot wrap. */
#define END_OF_TIME ((uint64_t)1 << 62)

static bool stop_is_requested(struct pmusim *machine)
{
    return atomic_load_explicit(&machine->stop_requested, memory_order_relaxed);
}

/* Passes time until an interrupt can wake the core. Returns false if none ever will. */
static bool wait_for_interrupt(struct pmusim *machine)
{
    const struct board_model *board = machine->board;
    struct board_host *host = &machine->board_host;
    machine_tell_halt(machine);
    machine_end_skids(machine, UINT64_MAX);

    host->halted = true;
    const struct core_ops *ops = machine->core->ops;
    host->open_lines =
        (ops->waking_lines != NULL ? ops->waking_lines : ops->open_lines)(machine->core);
    uint64_t wake_time = ops->wake_time != NULL ? ops->wake_time(machine->core) : BOARD_NEVER;
    bool can_wake = true;
    while (can_wake && !stop_is_requested(machine)) {
        uint64_t deadline = board->advance(machine->board_state, machine_board_host(machine));
        if ((board->lines(machine->board_state) & host->open_lines) || host->now >= wake_time) {
            break;
        }
        deadline = wake_time < deadline ? wake_time : deadline;
        if (deadline < END_OF_TIME) {
            machine->state.halted_cycles += deadline - host->now;
        } else {
            can_wake = board->wait_for_input(machine->board_state, host);
        }
    }
    host->halted = false;
    return can_wake;
}

static enum core_status run_core(struct pmusim *machine, uint64_t steps_left)
{
    struct pmusim_budget budget; /* large, and filled only as far as it is used */
    budget.wanted = machine->core->following.events & PMUSIM_ON_DEMAND_EVENTS;
    budget.reports_branches = false;
    budget.steps_by_branches = false;
    budget.limit_count = 0;
    pmu_budget(machine->pmu, &budget);
    if (steps_left != PMUSIM_NO_LIMIT) {
        pmusim_budget_add(&budget, STEPS, PMUSIM_ALL_LEVELS, steps_left);
    }
    if (machine->state.skid.count != 0) {
        pmusim_budget_add(&budget, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS,
                          skid_next_due(&machine->state.skid) -
                              machine_total(machine, PMUSIM_INSTRUCTIONS));
    }
    const struct board_host *host = machine_board_host(machine);
    uint64_t deadline = machine->board->advance(machine->board_state, host);
    if (deadline != BOARD_NEVER) {
        pmusim_budget_add(&budget, PMUSIM_EVENT_BIT(PMUSIM_CYCLES), PMUSIM_ALL_LEVELS,
                          deadline - host->now);
    }

    enum core_status status = machine->core->ops->run(machine->core, &budget,
                                                      machine->board->lines(machine->board_state));
    pmu_advance(machine->pmu);
    if (machine->state.skid.count != 0) {
        machine_end_skids(machine, machine_total(machine, PMUSIM_INSTRUCTIONS));
    }
    return status;
}

uint64_t pmusim_steps(const struct pmusim *machine)
{
    return machine_total(machine, PMUSIM_INSTRUCTIONS) + machine_total(machine, PMUSIM_EXCEPTIONS) +
           machine_total(machine, PMUSIM_INTERRUPTS);
}

static bool is_at_probe(struct pmusim *machine)
{
    const struct probes *probes = &machine->core->probes;
    return probes->touched != NULL ||
           (probes->set.breakpoint_count != 0 && probes_stop_at(probes, pmusim_pc(machine)));
}

static enum pmusim_stop run_until_stop(struct pmusim *machine, uint64_t limit)
{
    uint64_t steps = pmusim_steps(machine);
    bool has_moved = false;
    machine->core->probes.touched = NULL;
    while (!machine->state.has_exited && !machine->state.has_crashed) {
        if (steps >= machine->next_alarm) {
            machine_ring_alarms(machine, steps);
        }
        if (has_moved && is_at_probe(machine)) {
            return PMUSIM_STOP_PROBE;
        }
        if (stop_is_requested(machine)) {
            atomic_store(&machine->stop_requested, false);
            return PMUSIM_STOP_REQUESTED;
        }
        if (steps >= limit) {
            return PMUSIM_STOP_LIMIT;
        }
        uint64_t until = limit < machine->next_alarm ? limit : machine->next_alarm;
        enum core_status status =
            run_core(machine, until == PMUSIM_NO_LIMIT ? until : until - steps);
        machine->state.has_crashed |= status == CORE_CRASHED;
        uint64_t before = steps;
        steps = pmusim_steps(machine);

        /* A stop at a halting instruction comes before any time passes, under either engine. */
        if (status == CORE_HALTED && steps < until && !wait_for_interrupt(machine)) {
            return PMUSIM_STOP_DEADLOCK;
        }
        has_moved = steps != before;
    }
    return machine->state.has_exited ? PMUSIM_STOP_GUEST : PMUSIM_STOP_CRASH;
}

static void print_report(struct pmusim *machine, enum pmusim_stop stop, uint64_t limit, FILE *out)
{
    struct core *core = machine->core;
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
    if (stop == PMUSIM_STOP_LIMIT) {
        fprintf(out, ", at %s\n", place);
        return;
    }
    uint64_t retired = machine_total(machine, PMUSIM_INSTRUCTIONS);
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
