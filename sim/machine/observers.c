/* Hands what happens to each of the machine's observers. */
#include "sim/machine/machine.h"

#define TELL_EACH(machine, callback, ...)                                  \
    for (uint32_t i = 0; i < (machine)->observer_count; i++) {             \
        const struct pmusim_observer *observer = &(machine)->observers[i]; \
        if (observer->callback != NULL) {                                  \
            observer->callback(__VA_ARGS__);                               \
        }                                                                  \
    }

static void tell_instruction(void *context, const struct pmusim_instruction *instruction)
{
    const struct pmusim *machine = context;
    TELL_EACH(machine, instruction, observer->context, instruction)
}

static void tell_sequence(void *context, const struct pmusim_sequence *sequence)
{
    const struct pmusim *machine = context;
    TELL_EACH(machine, sequence, observer->context, sequence)
}

static void tell_trap(void *context, const struct pmusim_trap *trap)
{
    const struct pmusim *machine = context;
    TELL_EACH(machine, trap, observer->context, trap)
}

void machine_tell_pmu(const struct cpu *cpu, const struct pmusim_pmu_record *record)
{
    if (cpu->machine->observer_count == 0) {
        return;
    }
    struct pmusim_pmu_record complete = *record;
    complete.origin = core_origin(cpu->core);
    TELL_EACH(cpu->machine, pmu, observer->context, &complete)
}

void machine_tell_turn(struct pmusim *machine)
{
    TELL_EACH(machine, turn, observer->context, machine->current->number)
}

void machine_tell_thread(struct pmusim *machine, uint32_t number)
{
    TELL_EACH(machine, thread, observer->context, number)
}

void machine_tell_halt(struct pmusim *machine)
{
    TELL_EACH(machine, halt, observer->context)
}

void machine_tell_output(struct pmusim *machine, uint8_t byte)
{
    TELL_EACH(machine, output, observer->context, byte)
}

void machine_tell_input(struct pmusim *machine, bool idle, int32_t answer)
{
    TELL_EACH(machine, input, observer->context, idle, answer)
}

void machine_tell_exchange(struct pmusim *machine, const struct pmusim_exchange *exchange)
{
    TELL_EACH(machine, exchange, observer->context, exchange)
}

void machine_call_alarms(struct pmusim *machine, uint64_t steps)
{
    machine->next_alarm = PMUSIM_NO_LIMIT;
    for (uint32_t i = 0; i < machine->observer_count; i++) {
        const struct pmusim_observer *observer = &machine->observers[i];
        uint64_t *alarm = &machine->alarms[i];
        if (*alarm <= steps) {
            *alarm = observer->alarm != NULL ? observer->alarm(observer->context) : PMUSIM_NO_LIMIT;
            *alarm = *alarm > steps ? *alarm : steps + 1;
        }
        machine->next_alarm = *alarm < machine->next_alarm ? *alarm : machine->next_alarm;
    }
}

bool pmusim_observe(struct pmusim *machine, const struct pmusim_observer *observer,
                    struct pmusim_error *error)
{
    if (machine->observer_count == PMUSIM_MAX_OBSERVERS) {
        return pmusim_fail(error, "a machine takes at most %d observers", PMUSIM_MAX_OBSERVERS);
    }
    machine->observers[machine->observer_count++] = *observer;
    machine->next_alarm = 0;

    struct pmusim_observer *all = &machine->all_observers;
    if (machine->observer_count == 1) { /* the core calls a lone observer directly */
        *all = *observer;
    } else {
        bool is_first = observer->instruction != NULL && all->instruction == NULL;
        const struct pmusim_observer *lone = is_first ? observer : all;
        bool has_sequences = lone->sequence != NULL && (is_first || observer->instruction == NULL);
        *all = (struct pmusim_observer){
            .context = machine,
            .instruction = lone->instruction != NULL ? tell_instruction : NULL,
            .trap = tell_trap,
            .sequence = has_sequences ? tell_sequence : NULL,
            .signal = lone->signal,
        };
    }
    FOR_EACH_CPU (cpu, machine) {
        cpu->pmu_host.follows_branches = all->instruction != NULL;
        cpu->core->ops->observe(cpu->core, all);
    }
    return true;
}

void pmusim_follow(struct pmusim *machine, struct pmusim_follower *follower)
{
    FOR_EACH_CPU (cpu, machine) {
        struct core *core = cpu->core;
        core->following =
            (struct following){.follower = follower, .totals = &core->totals, .bus = &cpu->bus};
        following_add_events(&core->following, FOLLOWED_EVENTS);
        core->ops->observe(core, &machine->all_observers);
    }
}

void pmusim_follow_events(struct pmusim *machine, pmusim_event_set events)
{
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        following_add_events(&machine->cpus[i].core->following, events);
    }
}

void pmusim_count_events(struct pmusim *machine, pmusim_event_set events)
{
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        machine->cpus[i].core->kept_events |= events;
    }
}

void pmusim_count_subevents(struct pmusim *machine, const struct pmusim_subevents *subevents)
{
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        pmusim_subevents_merge(&machine->cpus[i].core->kept_subevents, subevents);
    }
}

void pmusim_follow_subevents(struct pmusim *machine, const struct pmusim_subevents *subevents)
{
    pmusim_count_subevents(machine, subevents);
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        following_add_subevents(&machine->cpus[i].core->following, subevents);
    }
}
