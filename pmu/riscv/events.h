/* The events of the RISC-V machines. */
#ifndef PMU_RISCV_EVENTS_H
#define PMU_RISCV_EVENTS_H

#include "pmu/core/model.h"

/* The selectors of the two fixed counters. */
enum { RISCV_EVENT_CYCLES = 1, RISCV_EVENT_INSTRUCTIONS = 2 };

/* It has only events, and is the parent of both widths' models. */
extern const struct pmu_model riscv_events;

#endif
