/* A machine: CPUs, RAM and a board, wired together. */
#ifndef SIM_MACHINE_MACHINE_H
#define SIM_MACHINE_MACHINE_H

#include "sim/machine/cpu.h"
#include "sim/machine/schedule.h"
#include "sim/machine/setup.h"
#include "sim/machine/warnings.h"

/* The machine's own part of a snapshot. */
struct machine_state {
    bool has_exited;
    bool has_crashed;
    uint32_t exit_code;
    struct schedule schedule;
};

struct pmusim {
    const struct machine_type *type;
    const struct board_model *board;
    struct image *image;
    struct setup setup;
    struct pmusim_console console; /* the caller's; either callback may be NULL */
    bool ignore_msrs;
    struct pmusim_link link;
    uint8_t *link_buffer; /* made on first use */

    struct machine_state state;
    struct pmusim_ram ram;
    void *board_state;

    uint32_t cpu_count;
    struct cpu *cpus;
    struct cpu *current; /* the one that runs, and that the library's functions look at */

    struct pmusim_log log;
    struct warnings warnings;
    struct warnings absences; /* kept apart, so that a scan of memory cannot hide the others */

    uint32_t observer_count;
    struct pmusim_observer observers[PMUSIM_MAX_OBSERVERS];
    struct pmusim_observer all_observers;  /* what each core is given */
    uint64_t alarms[PMUSIM_MAX_OBSERVERS]; /* the steps at which each is next called */
    uint64_t next_alarm;

    atomic_bool stop_requested;
    char *report;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared here */
#define FOR_EACH_CPU(each, machine) \
    for (struct cpu *each = (machine)->cpus; each < (machine)->cpus + (machine)->cpu_count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool machine_stop_is_requested(struct pmusim *machine)
{
    return atomic_load_explicit(&machine->stop_requested, memory_order_relaxed);
}

/* debug.c */

/* The CPU is about to run. Calls the hooks of its next instruction. */
void cpu_call_hooks(struct cpu *cpu);

/* link.c */

/* The guest has written this address to PMUSIM_LINK_PORT. */
void machine_serve_link(struct pmusim *machine, uint64_t address);

/* observers.c */

/* Adds the CPU and its address space to the record. */
void machine_tell_pmu(const struct cpu *cpu, const struct pmusim_pmu_record *record);
void machine_tell_turn(struct pmusim *machine);
void machine_tell_thread(struct pmusim *machine, uint32_t number);
void machine_tell_halt(struct pmusim *machine);
void machine_tell_output(struct pmusim *machine, uint8_t byte);
void machine_tell_input(struct pmusim *machine, bool idle, int32_t answer);
void machine_tell_exchange(struct pmusim *machine, const struct pmusim_exchange *exchange);

/* Calls the alarms that are due, and sets `next_alarm`. */
void machine_call_alarms(struct pmusim *machine, uint64_t steps);

#endif
