/* What a debugger needs of a machine: registers, the PMU's state, breakpoints and watchpoints.
 * All of it is for use between runs, and looking changes nothing. */
#ifndef PMUSIM_DEBUG_H
#define PMUSIM_DEBUG_H

#include "pmusim/chain.h"
#include "pmusim/pmusim.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The `e_machine` of the guest's file. */
uint16_t pmusim_elf_machine(const struct pmusim *machine);

/* Registers of one size and type in GDB's target description. A row with no size begins the feature
 * of that name. */
struct pmusim_gdb_row {
    const char *names; /* with blanks between; NULL ends a table */
    uint32_t bits;
    const char *type;
    uint32_t first, count; /* if there is a count, the one name is followed by so many numbers */
};

struct pmusim_gdb_layout {
    const char *architecture;
    const struct pmusim_gdb_row *rows;
    const char *types; /* XML that defines the types that the rows name */
    uint16_t elf_machine;
    bool watches_before_access; /* GDB expects to be stopped before a watched access */
};

/* How GDB sees the guest's registers, or NULL if it takes them in the machine's own order. */
const struct pmusim_gdb_layout *pmusim_gdb_layout(const struct pmusim *machine);

/* Visits each page of RAM that is not all zeros, bank by bank and upward, until `visit` returns
 * false. The time that it takes goes by the pages that the guest has touched. */
enum { PMUSIM_PAGE_BYTES = 4096 };
typedef bool pmusim_page_visitor(void *context, uint64_t address, const uint8_t *bytes);
bool pmusim_visit_pages(const struct pmusim *machine, pmusim_page_visitor *visit, void *context);

/* Each look-up by index returns false past the last one. */

struct pmusim_register {
    char name[16];
    uint32_t size;     /* in bytes */
    uint64_t value[2]; /* the low half first */
};

bool pmusim_read_register(struct pmusim *machine, size_t index, struct pmusim_register *found);

/* Also false if the register cannot take that value from outside. */
bool pmusim_write_register(struct pmusim *machine, size_t index, const uint64_t value[2]);

/* Whether a branch has retired, and takes effect only after the next instruction. */
bool pmusim_is_in_delay_slot(const struct pmusim *machine);

/* Writes an instruction as text, in the core's current mode. Returns its size, or 0 if it cannot be
 * read. */
uint32_t pmusim_disassemble(struct pmusim *machine, uint64_t address, char *text, size_t size);

struct pmusim_counter {
    uint64_t value;
    bool has_overflowed;    /* its flag is set */
    const char *event_name; /* or NULL; it lasts until the machine runs again */
    struct pmusim_counter_settings settings;
};

bool pmusim_read_counter(const struct pmusim *machine, size_t index, struct pmusim_counter *found);

/* Whether a counter that interrupts has its overflow flag set. On a chip whose interrupt is a
 * level, that is the level of its line. */
bool pmusim_pmu_line(const struct pmusim *machine);

/* The links from a counter's event to its next sample, as they are now. An observer may ask too. */
bool pmusim_read_chain(struct pmusim *machine, uint32_t cpu, size_t counter,
                       struct pmusim_chain *chain);

struct pmusim_pmu_register {
    const char *name;
    uint64_t address;
    uint64_t value;
};

bool pmusim_read_pmu_register(struct pmusim *machine, size_t index,
                              struct pmusim_pmu_register *found);

/* What the architecture calls a system register, such as "MSR". */
const char *pmusim_register_kind(const struct pmusim *machine);

struct pmusim_controller_register {
    const char *name;
    uint64_t address; /* physical, or the number of a system register */
    bool is_readable; /* in the controller's present mode */
    uint64_t value;
};

/* The registers of the interrupt controller, as the current CPU sees them. */
bool pmusim_read_controller_register(struct pmusim *machine, size_t index,
                                     struct pmusim_controller_register *found);

/* What an aligned load of 1, 2 or 4 bytes from a device at this virtual address would give. It has
 * none of the load's side effects. False for RAM, and where nothing answers. */
bool pmusim_read_device(struct pmusim *machine, uint64_t address, uint32_t size, uint64_t *value);

enum {
    PMUSIM_MAX_BREAKPOINTS = 256,
    PMUSIM_MAX_WATCHPOINTS = 16,
    PMUSIM_MAX_WATCHED_BYTES = 4096, /* by one watchpoint */
};

struct pmusim_watchpoint {
    uint64_t address;
    uint32_t size;
    bool on_load;
    bool on_store;
};

/* A run ends with PMUSIM_STOP_PROBE when a step has led to a breakpoint or has touched a watched
 * byte. Addresses are virtual. Only a block that holds a breakpoint is slowed by it; with a
 * watchpoint, every instruction is stepped. */
struct pmusim_probes {
    size_t breakpoint_count;
    uint64_t breakpoints[PMUSIM_MAX_BREAKPOINTS];
    size_t watchpoint_count;
    struct pmusim_watchpoint watchpoints[PMUSIM_MAX_WATCHPOINTS];
};

/* Replaces the machine's probes. A change has the guest's code translated again. */
bool pmusim_set_probes(struct pmusim *machine, const struct pmusim_probes *probes,
                       struct pmusim_error *error);

/* After PMUSIM_STOP_PROBE: the watchpoint that the last step touched, or NULL. */
const struct pmusim_watchpoint *pmusim_touched_watchpoint(const struct pmusim *machine);

enum { PMUSIM_MAX_HOOKS = 32 };

typedef void pmusim_hook_function(void *context);

/* Has a function called once each time that a CPU is about to execute the instruction at a virtual
 * address. It may look at the machine and write its RAM. Unless it writes, the guest sees no
 * difference. */
bool pmusim_hook(struct pmusim *machine, uint64_t address, pmusim_hook_function *call,
                 void *context, struct pmusim_error *error);

#ifdef __cplusplus
}
#endif

#endif
