/* A machine: a core, a PMU and a board, wired together. */
#ifndef SIM_MACHINE_MACHINE_H
#define SIM_MACHINE_MACHINE_H

#include "sim/machine/setup.h"
#include "sim/machine/skid.h"
#include "sim/machine/warnings.h"
#include "sim/machines/machines.h"

/* The machine's own part of a snapshot. */
struct machine_state {
    uint64_t halted_cycles;
    uint64_t overflows;
    uint64_t pmu_interrupts;
    struct skid skid;
    bool has_exited;
    bool has_crashed;
    uint32_t exit_code;
};

struct pmusim {
    const struct machine_type *type;
    const struct board_model *board;
    struct image *image;
    struct setup setup;
    struct pmusim_console console; /* both callbacks are set */
    bool ignore_msrs;
    struct pmusim_link link;
    uint8_t *link_buffer; /* made on first use */

    struct machine_state state;
    struct core *core;
    struct pmu *pmu;
    void *board_state;

    struct pmusim_bus bus;
    struct pmu_host pmu_host;
    struct board_host board_host;
    struct pmusim_log log;
    struct warnings warnings;
    struct warnings absences; /* apart, so that a probe of memory cannot crowd out the others */

    uint32_t observer_count;
    struct pmusim_observer observers[PMUSIM_MAX_OBSERVERS];
    struct pmusim_observer all_observers;  /* what the core is given */
    uint64_t alarms[PMUSIM_MAX_OBSERVERS]; /* the steps at which each is next called */
    uint64_t next_alarm;

    atomic_bool stop_requested;
    char *report;
};

static inline uint64_t machine_total(const struct pmusim *machine, enum pmusim_event event)
{
    const uint64_t *count = machine->core->totals.count[event];
    uint64_t total = 0;
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        total += count[level];
    }
    return total;
}

static inline uint64_t machine_now(const struct pmusim *machine)
{
    return machine_total(machine, PMUSIM_CYCLES) + machine->state.halted_cycles;
}

/* The board's view of the machine, with the time brought up to date. */
static inline const struct board_host *machine_board_host(struct pmusim *machine)
{
    machine->board_host.now = machine_now(machine);
    return &machine->board_host;
}

/* wiring.c */

/* Fills in the callbacks of `bus`, `pmu_host` and `board_host`. */
void machine_wire(struct pmusim *machine, const struct pmusim_console *console);

/* Passes on the PMU's requests whose skid ends by the time that `retired` instructions have. */
void machine_end_skids(struct pmusim *machine, uint64_t retired);

/* link.c */

/* The guest has written this address to PMUSIM_LINK_PORT. */
void machine_serve_link(struct pmusim *machine, uint64_t address);

/* observers.c */

void machine_tell_pmu(struct pmusim *machine, const struct pmusim_pmu_record *record);
void machine_tell_halt(struct pmusim *machine);
void machine_tell_output(struct pmusim *machine, uint8_t byte);
void machine_tell_input(struct pmusim *machine, bool idle, int32_t answer);
void machine_tell_exchange(struct pmusim *machine, const struct pmusim_exchange *exchange);

/* Calls the alarms that are due, and sets `next_alarm`. */
void machine_ring_alarms(struct pmusim *machine, uint64_t steps);

#endif
