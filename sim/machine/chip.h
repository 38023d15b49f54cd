/* A PMU by itself; see pmusim/chip.h. */
#ifndef SIM_MACHINE_CHIP_H
#define SIM_MACHINE_CHIP_H

#include "pmu/core/pmu.h"
#include "pmusim/chip.h"
#include "sim/machine/warnings.h"

struct pmusim_chip {
    struct pmu *pmu;
    struct pmu_host host;
    struct pmusim_totals totals;
    struct pmusim_known_pages known;
    struct pmusim_details details;
    struct warnings warnings;
    struct pmusim_observer observer; /* it hears that each request is taken at once */
    uint64_t accesses;
    uint64_t requests;
    uint8_t memory[PMUSIM_CHIP_MEMORY_BYTES];
};

#endif
