#include "common/splitmix.h"
#include "sim/machine/machine.h"

enum {
    /* The architectures promise progress only to pairs that are no further apart than this. */
    MOST_OVERTIME = 32,

    /* Two hints this close together belong to one wait. Each then stalls for a share of the wait so
     * far, so a loop that polls the clock takes few passes and overshoots by that share at most. */
    SPIN_INSTRUCTIONS = 512,
    SPIN_SHARE = 8,
};

static uint64_t earlier(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t later(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static void sleep_until(struct cpu *cpu, uint64_t time)
{
    uint64_t now = cpu_now(cpu);
    cpu->state.halted_cycles += later(time, now) - now;
}

static void find_horizon(struct pmusim *machine)
{
    uint64_t horizon = BOARD_NEVER;
    FOR_EACH_CPU (cpu, machine) {
        horizon = cpu != machine->current ? earlier(horizon, cpu->state.ready_at) : horizon;
    }
    machine->state.schedule.horizon = horizon;
}

/* What the current CPU has done to the board may wake the others. */
static void review_halted_cpus(struct pmusim *machine)
{
    struct schedule *schedule = &machine->state.schedule;
    while (schedule->board_changes != board_changes(machine->board_state)) {
        schedule->board_changes = board_changes(machine->board_state);
        FOR_EACH_CPU (cpu, machine) {
            if (cpu->state.activity == CPU_HALTED) {
                sleep_until(cpu, earlier(cpu_now(machine->current), cpu->state.ready_at));
                cpu->state.ready_at = cpu_wake_time(cpu);
            }
        }
        find_horizon(machine);
    }
}

/* Turning CPUs on and off. */

void schedule_start(struct pmusim *machine, const struct core_start *start)
{
    FOR_EACH_CPU (cpu, machine) {
        cpu->core->ops->start(cpu->core, start);
        if (cpu->number != 0 && !machine->type->platform->starts_all_cpus) {
            cpu->state.activity = CPU_OFF;
            cpu->state.ready_at = BOARD_NEVER;
        }
    }
    find_horizon(machine);
}

bool schedule_is_cpu_on(void *context, uint32_t number)
{
    const struct cpu *caller = context;
    return caller->machine->cpus[number].state.activity != CPU_OFF;
}

void schedule_start_cpu(void *context, uint32_t number, const struct core_start *start)
{
    const struct cpu *caller = context;
    struct cpu *cpu = &caller->machine->cpus[number];
    sleep_until(cpu, cpu_now(caller));
    cpu->core->ops->start(cpu->core, start);
    cpu->state.activity = CPU_RUNNING;
    cpu->state.ready_at = cpu_now(cpu);
    find_horizon(cpu->machine);
}

void schedule_stop_cpu(void *context, uint32_t number)
{
    const struct cpu *caller = context;
    struct cpu *cpu = &caller->machine->cpus[number];
    cpu->state.activity = CPU_OFF;
    cpu->state.ready_at = BOARD_NEVER;
    find_horizon(cpu->machine);
}

/* During a turn. */

static uint64_t turn_end(const struct schedule *schedule)
{
    return later(schedule->turn_end, later(schedule->horizon, schedule->horizon + 1));
}

static bool holds_monitor(struct core *core)
{
    return core->ops->holds_monitor != NULL && core->ops->holds_monitor(core);
}

bool schedule_continues(struct pmusim *machine)
{
    const struct schedule *schedule = &machine->state.schedule;
    struct cpu *cpu = machine->current;
    return cpu->state.activity == CPU_RUNNING &&
           (schedule->horizon == BOARD_NEVER || cpu_now(cpu) < turn_end(schedule) ||
            (schedule->overtime < MOST_OVERTIME && holds_monitor(cpu->core)));
}

enum core_status schedule_run(struct pmusim *machine, uint64_t steps)
{
    struct schedule *schedule = &machine->state.schedule;
    struct cpu *cpu = machine->current;
    if (machine->cpu_count == 1) {
        return cpu_run(cpu, steps, BOARD_NEVER);
    }
    uint64_t end = turn_end(schedule);
    bool is_overtime = cpu_now(cpu) >= end;
    uint64_t before = cpu_steps(cpu);
    cpu->core->horizon = schedule->horizon;
    enum core_status status = is_overtime ? cpu_run(cpu, 1, BOARD_NEVER) : cpu_run(cpu, steps, end);
    schedule->overtime += is_overtime && cpu_steps(cpu) != before;
    review_halted_cpus(machine);
    if (cpu->core->is_early || (schedule->has_yielded && cpu_now(cpu) > schedule->horizon)) {
        schedule->turn_end = 0;
        schedule->overtime = MOST_OVERTIME;
    }
    cpu->core->is_early = schedule->has_yielded = false;
    return status;
}

/* Memory cannot change before another CPU that is not spinning has had a turn. A loop that changes
 * a register, such as a count or the time, may end by itself, so it does not stall. */
uint64_t schedule_yield(void *context)
{
    struct cpu *cpu = context;
    struct pmusim *machine = cpu->machine;
    uint64_t now = cpu_now(cpu);
    uint64_t retired = cpu_total(cpu, PMUSIM_INSTRUCTIONS);
    uint64_t hash = cpu_hash_registers(cpu);
    bool spins = cpu->state.last_yield != 0 && hash == cpu->state.yield_hash &&
                 retired - cpu->state.last_yield <= SPIN_INSTRUCTIONS;
    machine->state.schedule.has_yielded = true;
    cpu->state.last_yield = retired;
    cpu->state.yield_hash = hash;
    if (!spins) {
        cpu->state.spin_start = now;
        return 0;
    }
    uint64_t change = BOARD_NEVER;
    FOR_EACH_CPU (other, machine) {
        if (other != cpu && other->state.activity == CPU_RUNNING) {
            change = earlier(change, other->state.ready_at + 1);
        }
    }
    uint64_t share = (now - cpu->state.spin_start) / SPIN_SHARE;
    return later(earlier(share, machine->setup.options.quantum),
                 change != BOARD_NEVER ? later(change, now) - now : 0);
}

void schedule_halt(struct pmusim *machine)
{
    struct cpu *cpu = machine->current;
    machine_tell_halt(machine);
    cpu_end_skids(cpu, UINT64_MAX);
    cpu->state.activity = CPU_HALTED;
    cpu->state.ready_at = cpu_wake_time(cpu);
}

/* Between turns. */

static void end_turn(struct cpu *cpu)
{
    if (cpu->core->ops->drop_monitor != NULL && cpu->machine->cpu_count > 1) {
        cpu->core->ops->drop_monitor(cpu->core);
    }
    if (cpu->state.activity == CPU_RUNNING) {
        bool spins = cpu->state.last_yield == cpu_total(cpu, PMUSIM_INSTRUCTIONS) &&
                     cpu->state.last_yield != 0;
        cpu->state.activity = spins ? CPU_SPINNING : CPU_RUNNING;
        cpu->state.ready_at = cpu_now(cpu);
    }
}

/* A number that the seed and the current CPU's progress decide. */
static uint64_t draw(const struct pmusim *machine)
{
    uint64_t state = machine->setup.options.seed;
    state = splitmix_next(&state) + cpu_now(machine->current) * PMUSIM_MAX_CPUS +
            machine->current->number;
    return splitmix_next(&state);
}

static struct cpu *furthest_behind(const struct pmusim *machine)
{
    uint64_t first = machine->setup.options.seed != 0 ? draw(machine) % machine->cpu_count : 0;
    struct cpu *chosen = machine->cpus;
    FOR_EACH_CPU (cpu, machine) {
        if (cpu->state.ready_at < chosen->state.ready_at ||
            (cpu->state.ready_at == chosen->state.ready_at && cpu->number == first)) {
            chosen = cpu;
        }
    }
    return chosen;
}

/* With a seed, each power of two up to the quantum is about as likely as any other, since a race
 * may need short turns or long ones. */
static uint64_t turn_length(const struct pmusim *machine)
{
    uint64_t quantum = machine->setup.options.quantum;
    if (machine->setup.options.seed == 0) {
        return quantum;
    }
    uint64_t random = draw(machine);
    uint32_t bits = 64 - (uint32_t)__builtin_clzll(quantum);
    return 1 + (random >> 32) % (quantum >> (uint32_t)random % bits);
}

static bool wait_for_input(struct pmusim *machine)
{
    uint64_t latest = 0;
    FOR_EACH_CPU (cpu, machine) {
        latest = later(latest, cpu_now(cpu));
    }
    FOR_EACH_CPU (cpu, machine) {
        if (cpu->state.activity == CPU_HALTED && cpu_wait_for_input(cpu)) {
            sleep_until(cpu, latest);
            cpu->state.ready_at = latest;
            return true;
        }
    }
    return false;
}

/* Returns false if the CPU has woken only to sleep on. */
static bool wakes(struct cpu *cpu)
{
    if (cpu->state.activity == CPU_HALTED) {
        sleep_until(cpu, cpu->state.ready_at);
        cpu->state.ready_at = cpu_wake_time(cpu);
    }
    return cpu->state.ready_at == cpu_now(cpu);
}

static void begin_turn(struct pmusim *machine, struct cpu *cpu)
{
    struct schedule *schedule = &machine->state.schedule;
    machine->current = cpu;
    schedule->has_woken = cpu->state.activity == CPU_HALTED;
    cpu->state.activity = CPU_RUNNING;
    schedule->overtime = 0;
    schedule->turn_end = cpu_now(cpu) + turn_length(machine);
    find_horizon(machine);
    if (schedule->cpu != cpu->number) {
        schedule->cpu = cpu->number;
        machine_tell_turn(machine);
    }
}

bool schedule_next_turn(struct pmusim *machine)
{
    end_turn(machine->current);
    while (!machine_stop_is_requested(machine)) {
        if (machine->cpu_count > 1) {
            review_halted_cpus(machine);
        }
        struct cpu *cpu = furthest_behind(machine);
        if (cpu->state.ready_at == BOARD_NEVER) {
            if (!wait_for_input(machine)) {
                return false;
            }
        } else if (wakes(cpu)) {
            begin_turn(machine, cpu);
            break;
        }
    }
    return true;
}
