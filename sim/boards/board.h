/* A board, as the machine uses it: the devices around a core, and their wiring. skeleton.h is the
 * other side, for those who write a board. */
#ifndef SIM_BOARDS_BOARD_H
#define SIM_BOARDS_BOARD_H

#include "pmusim/bus.h"
#include "pmusim/chain.h"
#include "pmusim/pmusim.h"

#define BOARD_NEVER UINT64_MAX

struct core_start;

/* What a board may use. Each CPU has one of these, so it also says which CPU is calling. */
struct board_host {
    void *context;
    uint32_t cpu;
    uint32_t cpu_count;

    /* In cycles, and exact on every call. It never goes back for one CPU, nor between the accesses
     * of different CPUs. In any other call, a CPU may be ahead of the next to come. */
    uint64_t now;
    uint64_t clock_hz;
    bool halted;          /* the core is waiting for an interrupt */
    uint32_t open_lines;  /* while it is: the lines that would wake it */
    bool is_extended_pmu; /* a request, or a question about links, is for the second output of the
                             PMU */
    uint64_t ram_size;
    struct pmusim_console console; /* both callbacks are set */
    struct pmusim_log log;
    void (*exit)(void *context, uint32_t code);
    void (*reset)(void *context);      /* which ends the run too */
    void (*warm_reset)(void *context); /* the same, for one that Linux asks for only in a panic */

    /* A CPU can stop itself, but only another can start it. */
    bool (*is_cpu_on)(void *context, uint32_t cpu);
    void (*start_cpu)(void *context, uint32_t cpu, const struct core_start *start);
    void (*stop_cpu)(void *context, uint32_t cpu);
};

/* What the interrupt controller did with a request from the PMU. */
struct board_delivery {
    enum pmusim_pmu_action action; /* one of PMUSIM_PMU_INTERRUPT_* */
};

struct board_model;

/* In each function, `state` is so many bytes without pointers, so a snapshot is a copy. */
size_t board_state_size(const struct board_model *model, uint32_t cpu_count);

/* `config` is the board's own description of its variant, from the machine's table row. */
void board_reset(const struct board_model *model, void *state, const struct board_host *host,
                 const void *config);

/* As in struct pmusim_bus, except that the machine deals with ABSENT. */
enum pmusim_access board_read(const struct board_model *model, void *state,
                              const struct board_host *host, enum pmusim_space space,
                              uint64_t address, uint32_t size, uint64_t *value);
enum pmusim_access board_probe(const struct board_model *model, void *state,
                               const struct board_host *host, uint64_t address, uint64_t value);
enum pmusim_access board_write(const struct board_model *model, void *state,
                               const struct board_host *host, enum pmusim_space space,
                               uint64_t address, uint32_t size, uint64_t value);

/* Catches up with `host->now`, and returns the next time at which the interrupt state may change by
 * itself, or BOARD_NEVER. A tick that can change nothing is no deadline: that is how a halted guest
 * is found to be stuck. The machine also calls this at times that depend on the engine, so extra
 * calls do not change what the guest sees. It calls this as soon as the core halts, with
 * `host->halted`: only then does a board stop polling a terminal. */
uint64_t board_advance(const struct board_model *model, void *state, const struct board_host *host);

/* The core has halted and there is no deadline. Waits for console input if that could wake it, and
 * returns false if nothing can. A signal may end the wait with no line raised. */
bool board_wait_for_input(const struct board_model *model, void *state,
                          const struct board_host *host);

/* A number that changes whenever one CPU may have raised another's lines, or moved its deadline. */
uint64_t board_changes(const void *state);

/* The interrupt lines that are up, for the CPU that made the latest of the other calls. */
uint32_t board_lines(const void *state);
struct pmusim_interrupt board_acknowledge(const struct board_model *model, void *state,
                                          const struct board_host *host, uint32_t line);

/* A PMU with a level output lowers it again; one that sends pulses only ever raises it. The result
 * means nothing when the line is lowered. */
struct board_delivery board_set_pmu_line(const struct board_model *model, void *state,
                                         const struct board_host *host, bool raised);

/* Adds the interrupt controller's links for the PMU of `host->cpu`. Returns the core's line that
 * its interrupt raises, or 0 if the board wires it straight to the core. */
uint32_t board_links(const struct board_model *model, void *state, const struct board_host *host,
                     struct pmusim_chain *chain);

/* The name of the interrupt controller's register at an address, or NULL. */
const char *board_register_name(const struct board_model *model, void *state,
                                const struct board_host *host, enum pmusim_space space,
                                uint64_t address);

struct board_register {
    const char *name;
    enum pmusim_space space;
    uint64_t address;
};

/* Lists those registers. False past the last. */
bool board_register_at(const struct board_model *model, void *state, const struct board_host *host,
                       size_t index, struct board_register *found);

#endif
