/* A platform is a board with its RAM, its clock and its way of starting a guest. Each is defined by
 * a platform_*.c, and a row of the table of machines names it. */
#ifndef SIM_MACHINES_PLATFORM_H
#define SIM_MACHINES_PLATFORM_H

#include "cpu/core/core.h"
#include "loader/formats/image.h"
#include "loader/formats/sizes.h"
#include "sim/boards/board.h"

/* Puts the guest in zeroed RAM, by the conventions of the board. `options->cpus` is not 0. */
typedef bool boot_function(const struct image *image, const struct pmusim_options *options,
                           const struct pmusim_log *log, const struct pmusim_ram *ram,
                           struct core_start *start, struct pmusim_error *error);

struct platform {
    const struct board_model *board;
    boot_function *boot;
    uint64_t clock_hz;
    struct pmusim_ram ram; /* without host memory; bank 0 has its default size */
    uint64_t least_memory;
    uint64_t most_memory;
    uint32_t most_cpus;   /* 0 acts as 1 */
    bool starts_all_cpus; /* at the same entry; or else all but CPU 0 wait to be started */
    bool takes_firmware;  /* which a Linux kernel then needs */
    bool has_tohost;      /* the cores are told where the guest has Spike's host interface */

    uint32_t most_exception_level; /* 0 if a guest cannot choose where it starts */
};

#endif
