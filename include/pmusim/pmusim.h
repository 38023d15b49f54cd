/* libpmusim: load a guest into a machine, run it, and look at what it counted.
 *
 * Machines share no state, so a process may hold several, each used by one thread at a time. */
#ifndef PMUSIM_PMUSIM_H
#define PMUSIM_PMUSIM_H

#include "pmusim/error.h"
#include "pmusim/events.h"
#include "pmusim/observer.h"

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMUSIM_VERSION "0.2.0"

/* Raised whenever a change makes some guest give other results. Traces carry it. */
#define PMUSIM_MODEL_REVISION 3

/* The catalogue. Each look-up returns false past the last row. */

struct pmusim_machine_info {
    const char *name;
    const char *description;
};

struct pmusim_event_info {
    uint32_t code;
    const char *name;
    const char *description;
    enum pmusim_fidelity fidelity;
};

bool pmusim_machine_info(size_t index, struct pmusim_machine_info *info);
bool pmusim_find_machine(const char *name, size_t *index, struct pmusim_error *error);
bool pmusim_event_info(size_t machine, size_t index, struct pmusim_event_info *info);

/* Making a machine. */

enum pmusim_engine {
    PMUSIM_ENGINE_FAST,
    PMUSIM_ENGINE_STEP,
};

/* What `pmusim_console.read` returns in place of a byte. */
enum {
    PMUSIM_INPUT_END = -1,     /* there will never be more */
    PMUSIM_INPUT_NOT_YET = -2, /* a terminal has nothing typed, or a signal cut the wait short */
};

struct pmusim_console {
    void *context;
    void (*write)(void *context, uint8_t byte);

    /* Returns the next byte. A source that is not a terminal always blocks, so that runs repeat.
     * A terminal blocks only if `idle`, which says that nothing else can wake the guest. */
    int32_t (*read)(void *context, bool idle);
};

/* On x86, a guest can write to a port the virtual address of a message: a 32-bit size, and then so
 * many bytes. The answer takes its place before the next instruction. */
enum { PMUSIM_LINK_PORT = 0x5c0, PMUSIM_LINK_BYTES = 1 << 17 /* the most, for each of the two */ };

/* On any machine that has no RAM there, a 32-bit store to the first of these physical addresses
 * does the same as the port, and one to the second ends the run with that exit code. */
enum { PMUSIM_LINK_ADDRESS = 0x090f0000, PMUSIM_LINK_EXIT_ADDRESS = PMUSIM_LINK_ADDRESS + 4 };

struct pmusim_link {
    void *context;
    void (*exchange)(void *context, struct pmusim_exchange *exchange); /* NULL for no such port */
};

/* An open file that stands in for one of the host's. */
struct pmusim_file {
    const char *name;
    int descriptor;
};

/* Zero is the default for every field but `guest`. Nothing here has to outlive pmusim_create,
 * except the contexts. */
struct pmusim_options {
    const char *guest;   /* path of an ELF file or a bzImage */
    const char *machine; /* by default, chosen from the file */
    const char *append;  /* the guest's command line */
    const char *const
        *modules; /* Multiboot modules, each "PATH" or "PATH ARGUMENTS"; or an initrd */
    size_t module_count;
    const struct pmusim_file *files; /* if set, the paths above are looked up here and only here */
    size_t file_count;
    enum pmusim_engine engine;
    bool detailed_timing; /* misses and mispredicts cost cycles */
    uint64_t memory;      /* bytes */
    uint32_t skid_min;
    uint32_t skid_max;
    uint64_t seed;    /* for a range of skids; and, unless it is 0, for the CPUs' turns */
    bool ignore_msrs; /* an unknown system register warns and reads as 0, in place of a fault */
    bool no_wrap_interrupt; /* bf537 only: a counter wraps without a hardware error */
    struct pmusim_console console;
    struct pmusim_log log;
    struct pmusim_link link;
    const char *firmware; /* RISC-V only: the path of what runs before the guest, such as OpenSBI */
    uint32_t cpus;        /* up to PMUSIM_MAX_CPUS, on a machine that can have several */
    uint32_t quantum;     /* the cycles that a CPU may run while another falls behind */
    uint32_t exception_level; /* AArch64 only: the level at which the guest starts, 1 or 2 */

    /* Asked for a path if Linux needs firmware and none is named. It may be NULL, or return that.
     */
    const char *(*find_firmware)(struct pmusim_error *error);
};

enum { PMUSIM_DEFAULT_QUANTUM = 20000 };

struct pmusim;

struct pmusim *pmusim_create(const struct pmusim_options *options, struct pmusim_error *error);
void pmusim_destroy(struct pmusim *machine);

/* The options that make this machine again, whatever becomes of the host's files: every default is
 * filled in, and the guest's files are in `files`, by their base names. The console, the log and
 * the link are left out. It lasts as long as the machine. */
const struct pmusim_options *pmusim_setup(const struct pmusim *machine);

/* Running it. */

enum pmusim_stop {
    PMUSIM_STOP_GUEST,     /* the guest exited */
    PMUSIM_STOP_LIMIT,     /* resumable with a higher limit */
    PMUSIM_STOP_REQUESTED, /* by pmusim_request_stop; resumable */
    PMUSIM_STOP_CRASH,     /* the guest cannot go on, or needs something that is not modelled */
    PMUSIM_STOP_DEADLOCK,  /* the guest has halted, and nothing can wake it */
    PMUSIM_STOP_PROBE,     /* by a breakpoint or a watchpoint of pmusim/debug.h; resumable */
};

struct pmusim_result {
    enum pmusim_stop stop;
    uint32_t exit_code; /* the guest's own, for PMUSIM_STOP_GUEST */

    /* For a limit, a crash or a deadlock: what happened and where, in one or more lines with no
     * final newline. It lasts until the next run. Otherwise empty. */
    const char *report;
};

#define PMUSIM_NO_LIMIT UINT64_MAX

/* Runs until something stops the machine, at the latest when pmusim_steps reaches `limit`. */
struct pmusim_result pmusim_run(struct pmusim *machine, uint64_t limit);

/* Makes pmusim_run return soon. Safe in a signal handler, an observer or another thread. */
void pmusim_request_stop(struct pmusim *machine);

/* Looking at it: between runs, or from an observer. Stats and steps are sums over the CPUs. The
 * rest is about the current CPU, which is the one that is running or that ran last. */

uint32_t pmusim_cpu_count(const struct pmusim *machine);

/* Between runs: makes another CPU the current one, until the next run. That has no effect on whose
 * turn it is. Returns false if there is no such CPU. */
bool pmusim_select_cpu(struct pmusim *machine, uint32_t cpu);
struct pmusim_origin pmusim_current_origin(struct pmusim *machine);

struct pmusim_stats {
    const char *machine;
    struct pmusim_totals totals; /* may lag inside an observer's `instruction` callback */
    uint64_t halted_cycles;
    uint64_t overflows;
    uint64_t pmu_interrupts; /* that the core took */
    uint64_t warnings;       /* distinct ones */
};

void pmusim_stats(const struct pmusim *machine, struct pmusim_stats *stats);

/* One CPU's share of them. Returns false if there is no such CPU. */
bool pmusim_cpu_stats(const struct pmusim *machine, uint32_t cpu, struct pmusim_stats *stats);

/* Between runs: has these events counted in the totals from now on, even if no counter of the guest
 * selects them. A timing model that starts for this is made cold again when the guest first selects
 * it, so the guest counts what it would have. */
void pmusim_count_events(struct pmusim *machine, pmusim_event_set events);

/* Between runs: has these subevents counted in the totals from now on, even if no counter of the
 * guest selects them. One of a modelled event counts only while its model runs. */
void pmusim_count_subevents(struct pmusim *machine, const struct pmusim_subevents *subevents);

/* What a limit counts: the instructions retired, the traps taken and PMUSIM_REP_PAUSES, since
 * reset. */
uint64_t pmusim_steps(const struct pmusim *machine);

/* Virtual time: the cycles since reset, halted ones included. Each CPU has its own. */
uint64_t pmusim_time(const struct pmusim *machine);
uint64_t pmusim_clock_hz(const struct pmusim *machine);

/* The address of the next instruction to run. */
uint64_t pmusim_pc(struct pmusim *machine);

/* The instruction that retired last, or that is now using a register or a device. Not for use
 * inside an observer's `instruction` callback. */
uint64_t pmusim_last_pc(struct pmusim *machine);

/* Whether the architecture demands that an interrupt be taken before the next instruction. */
bool pmusim_interrupt_due(struct pmusim *machine);

/* Read RAM and never fault. A virtual address is translated as the guest now would. */
bool pmusim_read_physical(struct pmusim *machine, uint64_t address, void *bytes, size_t size);
bool pmusim_read_virtual(struct pmusim *machine, uint64_t address, void *bytes, size_t size);
bool pmusim_is_big_endian(const struct pmusim *machine);
bool pmusim_is_linux(const struct pmusim *machine);

/* Where a guest's function pointer or return address points. On ARM, its bit 0 only marks Thumb. */
uint64_t pmusim_code_address(const struct pmusim *machine, uint64_t pointer);

/* Writes RAM, code included, between runs. */
bool pmusim_write_virtual(struct pmusim *machine, uint64_t address, const void *bytes, size_t size);

/* Prints the registers and the instructions at the PC, in indented lines, between runs. */
void pmusim_print_registers(struct pmusim *machine, FILE *out);

struct pmusim_symbol {
    const char *name; /* lasts as long as the machine */
    uint64_t address;
    uint64_t size;
};

bool pmusim_symbol_at(struct pmusim *machine, uint64_t address, struct pmusim_symbol *symbol);
bool pmusim_symbol_named(struct pmusim *machine, const char *name, struct pmusim_symbol *symbol);

/* The path lasts as long as the machine. */
bool pmusim_source_line(struct pmusim *machine, uint64_t address, const char **path,
                        uint32_t *line);

/* Writes "hot_loop+0x1c (work.c:31)", or as much of that as the file tells, or the address. */
void pmusim_describe_address(struct pmusim *machine, uint64_t address, char *text, size_t size);

/* The same, but for an instruction of an inlined helper such as write_msr, the line is the call's.
 */
void pmusim_describe_site(struct pmusim *machine, uint64_t address, char *text, size_t size);

enum { PMUSIM_MAX_OBSERVERS = 16 };

/* Subscribes a copy of `observer`, between runs. Fails if there are too many. */
bool pmusim_observe(struct pmusim *machine, const struct pmusim_observer *observer,
                    struct pmusim_error *error);

/* Snapshots, taken and restored between runs. One restores into any machine of the same type and
 * memory size, under either engine. Console input that has been read stays read. */

struct pmusim_snapshot;

struct pmusim_snapshot *pmusim_snapshot(struct pmusim *machine, struct pmusim_error *error);

/* The same, but pages that are unchanged since `earlier` are shared with it. The two may be freed
 * in either order, by one thread at a time. */
struct pmusim_snapshot *pmusim_snapshot_since(struct pmusim *machine,
                                              const struct pmusim_snapshot *earlier,
                                              struct pmusim_error *error);

bool pmusim_restore(struct pmusim *machine, const struct pmusim_snapshot *snapshot,
                    struct pmusim_error *error);
void pmusim_snapshot_free(struct pmusim_snapshot *snapshot);

/* The same through a file, which only this very build can read: it is for caches, not for keeping.
 * The machine keeps its own skid and seed. After a failed load, it can only be loaded or destroyed.
 */
bool pmusim_save(struct pmusim *machine, FILE *file, struct pmusim_error *error);
bool pmusim_load(struct pmusim *machine, FILE *file, struct pmusim_error *error);

#ifdef __cplusplus
}
#endif

#endif
