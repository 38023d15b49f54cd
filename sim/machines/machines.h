/* Look-ups in the table of machines, which is machines.def. */
#ifndef SIM_MACHINES_MACHINES_H
#define SIM_MACHINES_MACHINES_H

#include "cpu/core/architecture.h"
#include "cpu/timing/config.h"
#include "loader/formats/image.h"
#include "pmu/core/pmu.h"
#include "sim/machines/platform.h"

struct machine_type {
    const char *name;
    const char *description;
    const struct architecture *architecture;
    const struct platform *platform;
    const void *core_model;
    const struct pmu_model *pmu;
    const struct pmu_model *silent_pmu; /* for `no_wrap_interrupt`, if the machine takes that */
    const struct timing_config *timing;
    const void *board_config;
    uint16_t elf_machines[2]; /* that it runs; 0 ends the list */
    uint8_t word_bits;        /* of those files, where one number stands for both widths; or 0 */
    bool is_default;          /* for files of those kinds */
};

/* By an index from pmusim_find_machine. */
const struct machine_type *machine_type_at(size_t index);

/* The machine named, if it can run the image, or else the image's default. */
const struct machine_type *machine_type_for(const struct image *image, const char *name,
                                            struct pmusim_error *error);

#endif
