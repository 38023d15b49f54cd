/* Whose turn it is. The CPU that is furthest behind in virtual time runs for a quantum, and then
 * for as long as it is still furthest behind. A turn ends early if the CPU halts, spins, or is
 * ahead of another when it wants to read the time or use a device.
 *
 * Every choice follows from the machine's state alone. So it is the same under both engines, and
 * wherever a run is stopped and resumed. */
#ifndef SIM_MACHINE_SCHEDULE_H
#define SIM_MACHINE_SCHEDULE_H

#include "sim/machine/cpu.h"

struct schedule {
    uint32_t cpu;      /* whose turn it is */
    uint32_t overtime; /* the steps that it has been given to finish an exclusive pair */
    bool has_yielded;
    bool has_woken; /* it was halted until this turn */
    uint64_t turn_end;
    uint64_t horizon;       /* the earliest `ready_at` of the others */
    uint64_t board_changes; /* when the halted CPUs were last looked at */
};

/* Starts CPU 0, and the others too if the platform does that. */
void schedule_start(struct pmusim *machine, const struct core_start *start);

/* Whether the current CPU is to go on. */
bool schedule_continues(struct pmusim *machine);

/* Runs the current CPU as cpu_run does, to the end of its turn at the latest. */
enum core_status schedule_run(struct pmusim *machine, uint64_t steps);

/* The current CPU waits for an interrupt. */
void schedule_halt(struct pmusim *machine);

/* Begins the next turn, and passes time until then. Returns early if the machine is asked to stop,
 * and returns false if no CPU will ever run again. */
bool schedule_next_turn(struct pmusim *machine);

/* For struct pmusim_bus and struct board_host. The context is the calling CPU. */
uint64_t schedule_yield(void *context);
bool schedule_is_cpu_on(void *context, uint32_t number);
void schedule_start_cpu(void *context, uint32_t number, const struct core_start *start);
void schedule_stop_cpu(void *context, uint32_t number);

#endif
