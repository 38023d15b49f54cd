/* One of the own cores on a bare bus, with RAM at address 0 and no devices. */
#ifndef CPU_INTERPRETER_TESTS_RIG_H
#define CPU_INTERPRETER_TESTS_RIG_H

#include "cpu/core/core.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { RIG_RAM_BYTES = 64 << 10, RIG_ENTRY = 0x1000 };

struct rig {
    struct core *core;
    struct pmusim_bus bus;
    struct pmusim_log log;
    atomic_bool never;
    bool has_exited;
    uint8_t ram[RIG_RAM_BYTES];
};

/* The RAM is zero, and the core is about to run the instruction at `entry`. */
struct rig *rig_open(core_factory *create, bool step_engine, uint32_t entry);
void rig_close(struct rig *rig);

/* Runs until the guest exits, or has retired instructions and taken traps this often in all. */
void rig_run(struct rig *rig, uint64_t steps);

uint64_t rig_total(const struct rig *rig, enum pmusim_event event);
uint32_t rig_register(struct rig *rig, uint32_t number);

#endif
