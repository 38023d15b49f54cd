/* One CPU of a machine: a core with its caches and predictor, a PMU, and the skid between the PMU
 * and the interrupt controller. RAM and the board belong to the machine. The board keeps each CPU's
 * local interrupt controller, under the number in `board_host`, since those signal each other. */
#ifndef SIM_MACHINE_CPU_H
#define SIM_MACHINE_CPU_H

#include "sim/machine/skid.h"
#include "sim/machines/machines.h"

enum cpu_activity { CPU_RUNNING, CPU_SPINNING, CPU_HALTED, CPU_OFF };

/* What a snapshot holds of a CPU, besides the states of its core and its PMU. */
struct cpu_state {
    uint64_t halted_cycles;
    uint64_t overflows;
    uint64_t pmu_interrupts;
    struct skid skid;

    /* For schedule.c. */
    enum cpu_activity activity;
    uint64_t ready_at;   /* outside its turn: the time from which it has something to do */
    uint64_t spin_start; /* a time */
    uint64_t last_yield; /* the instructions that it had retired then */
    uint64_t yield_hash; /* of its registers then */
};

struct cpu {
    struct pmusim *machine;
    uint32_t number; /* its index in the machine's array */
    struct cpu_state state;
    struct core *core;
    struct pmu *pmu;

    /* The context of these callbacks is the CPU, so each call says which CPU is acting. */
    struct pmusim_bus bus;
    struct pmu_host pmu_host;
    struct board_host board_host;
};

/* `cpu` is zeroed, apart from `machine` and `number`. It has to be closed even after an error. */
bool cpu_open(struct cpu *cpu, const struct pmusim_options *options, struct pmusim_error *error);
void cpu_close(struct cpu *cpu);

/* Takes the range of the skid and its seed from the options. Queued requests stay as they are. */
void cpu_set_skid(struct cpu *cpu, const struct pmusim_options *options);

/* Runs until the PMU or the board has to act, for at most `steps`, which may be PMUSIM_NO_LIMIT,
 * and at the latest until the time `end`, which may be BOARD_NEVER. */
enum core_status cpu_run(struct cpu *cpu, uint64_t steps, uint64_t end);

/* For a halted core: its own time if it can wake now, or else the next time at which it might, or
 * BOARD_NEVER. */
uint64_t cpu_wake_time(struct cpu *cpu);

/* Waits for console input if that could wake the halted core, and returns false if it could not. */
bool cpu_wait_for_input(struct cpu *cpu);

static inline uint64_t cpu_total(const struct cpu *cpu, enum pmusim_event event)
{
    const uint64_t *count = cpu->core->totals.count[event];
    uint64_t total = 0;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        total += count[level];
    }
    return total;
}

/* What pmusim_steps counts. */
static inline uint64_t cpu_steps(const struct cpu *cpu)
{
    return cpu_total(cpu, PMUSIM_INSTRUCTIONS) + cpu_total(cpu, PMUSIM_EXCEPTIONS) +
           cpu_total(cpu, PMUSIM_INTERRUPTS) + cpu_total(cpu, PMUSIM_REP_PAUSES);
}

/* Each CPU has its own virtual time, in cycles since reset. */
static inline uint64_t cpu_now(const struct cpu *cpu)
{
    return cpu_total(cpu, PMUSIM_CYCLES) + cpu->state.halted_cycles;
}

/* The board's view of the CPU, with the time brought up to date. */
static inline const struct board_host *cpu_board_host(struct cpu *cpu)
{
    cpu->board_host.now = cpu_now(cpu);
    return &cpu->board_host;
}

/* chain.c */

/* Adds the links of its interrupt controller and its core. */
void cpu_add_interrupt_links(struct cpu *cpu, struct pmusim_chain *chain);

/* wiring.c */

/* Fills in `bus`, `pmu_host` and `board_host`. */
void cpu_wire(struct cpu *cpu);

/* Passes on the PMU's requests whose skid is over once `retired` instructions have retired. */
void cpu_end_skids(struct cpu *cpu, uint64_t retired);

/* In debug.c. */
uint64_t cpu_hash_registers(struct cpu *cpu);

#endif
