/* Makes a CPU and runs it: asks the PMU and the timers how far the core may go, lets it go there,
 * and then lets them act. */
#include "sim/machine/machine.h"

/* A timer that is set beyond this, over a century on, wakes nothing, so that time cannot wrap. */
#define END_OF_TIME ((uint64_t)1 << 62)

bool cpu_open(struct cpu *cpu, const struct pmusim_options *options, struct pmusim_error *error)
{
    struct pmusim *machine = cpu->machine;
    const struct machine_type *type = machine->type;
    const struct core_wiring wiring = {
        .bus = &cpu->bus,
        .log = &machine->log,
        .stop_requested = &machine->stop_requested,
        .timing = type->timing,
        .detailed_timing = options->detailed_timing,
        .seed = options->seed,
        .step_engine = options->engine == PMUSIM_ENGINE_STEP,
        .is_big_endian = pmusim_is_big_endian(machine),
        .cpu = cpu->number,
        .cpu_count = machine->cpu_count,
        .quantum = options->quantum,
        .first = machine->cpus[0].core,
    };
    cpu_wire(cpu);
    cpu_set_skid(cpu, options);
    cpu->core = type->architecture->create_core(type->core_model, &wiring, error);
    if (cpu->core == NULL) {
        return false;
    }
    cpu->core->cpu = cpu->number;
    cpu->pmu_host.totals = &cpu->core->totals;
    cpu->pmu_host.details = &cpu->core->details;
    cpu->pmu_host.known = &cpu->core->known;
    cpu->pmu =
        pmu_create(options->no_wrap_interrupt ? type->silent_pmu : type->pmu, &cpu->pmu_host);
    return cpu->pmu != NULL || pmusim_fail(error, "out of memory");
}

void cpu_close(struct cpu *cpu)
{
    if (cpu->core != NULL) {
        cpu->core->ops->destroy(cpu->core);
    }
    pmu_destroy(cpu->pmu);
}

void cpu_set_skid(struct cpu *cpu, const struct pmusim_options *options)
{
    cpu->state.skid.least = options->skid_min;
    cpu->state.skid.most = options->skid_max;
    cpu->state.skid.random = options->seed + cpu->number;
}

static const struct board_host *halted_host(struct cpu *cpu)
{
    const struct core_ops *ops = cpu->core->ops;
    cpu->board_host.halted = true;
    cpu->board_host.open_lines =
        (ops->waking_lines != NULL ? ops->waking_lines : ops->open_lines)(cpu->core);
    return cpu_board_host(cpu);
}

uint64_t cpu_wake_time(struct cpu *cpu)
{
    const struct pmusim *machine = cpu->machine;
    const struct core_ops *ops = cpu->core->ops;
    const struct board_host *host = halted_host(cpu);
    uint64_t time = board_advance(machine->board, machine->board_state, host);
    uint64_t own = ops->wake_time != NULL ? ops->wake_time(cpu->core) : BOARD_NEVER;
    cpu->board_host.halted = false;
    time = own < time ? own : time;
    if ((board_lines(machine->board_state) & host->open_lines) != 0 || time < host->now) {
        return host->now;
    }
    return time < END_OF_TIME ? time : BOARD_NEVER;
}

bool cpu_wait_for_input(struct cpu *cpu)
{
    const struct pmusim *machine = cpu->machine;
    bool can_wake = board_wait_for_input(machine->board, machine->board_state, halted_host(cpu));
    cpu->board_host.halted = false;
    return can_wake;
}

enum core_status cpu_run(struct cpu *cpu, uint64_t steps, uint64_t end)
{
    const struct pmusim *machine = cpu->machine;
    struct pmusim_budget budget; /* large, and filled only as far as it is used */
    budget.wanted =
        (cpu->core->following.events | cpu->core->kept_events) & PMUSIM_ON_DEMAND_EVENTS;
    budget.wanted_subevents = cpu->core->kept_subevents;
    budget.reports_branches = false;
    budget.describes_last = false;
    budget.steps_by_branches = false;
    budget.limit_count = 0;
    pmu_budget(cpu->pmu, &budget);
    if (steps != PMUSIM_NO_LIMIT) {
        pmusim_budget_add(&budget, PMUSIM_STEP_EVENTS, PMUSIM_ALL_LEVELS, steps);
    }
    if (cpu->state.skid.count != 0) {
        pmusim_budget_add(&budget, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS,
                          skid_next_due(&cpu->state.skid) - cpu_total(cpu, PMUSIM_INSTRUCTIONS));
    }
    const struct board_host *host = cpu_board_host(cpu);
    uint64_t deadline = board_advance(machine->board, machine->board_state, host);
    deadline = end < deadline ? end : deadline;
    if (deadline != BOARD_NEVER) {
        pmusim_budget_add(&budget, PMUSIM_EVENT_BIT(PMUSIM_CYCLES), PMUSIM_ALL_LEVELS,
                          deadline - host->now);
    }

    if (cpu->core->probes.hook_count != 0) {
        cpu_call_hooks(cpu);
    }
    enum core_status status =
        cpu->core->ops->run(cpu->core, &budget, board_lines(machine->board_state));
    pmu_advance(cpu->pmu);
    if (cpu->state.skid.count != 0) {
        cpu_end_skids(cpu, cpu_total(cpu, PMUSIM_INSTRUCTIONS));
    }
    return status;
}
