/* The table of machines. */
#ifndef SIM_MACHINES_MACHINES_H
#define SIM_MACHINES_MACHINES_H

#include "cpu/core/core.h"
#include "cpu/timing/config.h"
#include "loader/formats/image.h"
#include "pmu/core/pmu.h"
#include "sim/boards/board.h"

/* Puts the guest in zeroed RAM, by the conventions of the board. */
typedef bool boot_function(const struct image *image, const struct pmusim_options *options,
                           const struct pmusim_log *log, const struct pmusim_ram *ram,
                           struct core_start *start, struct pmusim_error *error);

/* What the machines of one family share. */
struct platform {
    core_factory *create_core;
    const struct board_model *board;
    boot_function *boot;
    const char *register_name; /* what the architecture calls a system register */
    uint64_t clock_hz;
    struct pmusim_ram ram; /* without host memory; bank 0 has its default size */
    uint64_t least_memory;
    uint64_t most_memory;
};

struct machine_type {
    const char *name;
    const char *description;
    const struct platform *platform;
    const void *core_model;
    const struct pmu_model *pmu;
    const struct pmu_model *silent_pmu; /* for `no_wrap_interrupt`, if the machine takes that */
    const struct timing_config *timing;
    const void *board_config;
    uint16_t elf_machines[2]; /* that it runs; 0 ends the list */
    bool is_default;          /* for files of those kinds */
};

/* By an index from pmusim_find_machine. */
const struct machine_type *machine_type_at(size_t index);

/* The machine named, if it can run the image, or else the image's default. */
const struct machine_type *machine_type_for(const struct image *image, const char *name,
                                            struct pmusim_error *error);

boot_function boot_ap7000;
boot_function boot_bf537;
boot_function boot_pc;
boot_function boot_malta;
boot_function boot_vexpress;

#endif
