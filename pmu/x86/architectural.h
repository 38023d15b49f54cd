/* Intel's architectural PMU from version 2 on: general and fixed counters under a global control.
 * The fixed counters are numbered after the general ones. */
#ifndef PMU_X86_ARCHITECTURAL_H
#define PMU_X86_ARCHITECTURAL_H

#include "pmu/x86/debug.h"
#include "pmu/x86/select.h"

enum { ARCHITECTURAL_MAX_GENERAL = 8, MSR_FULL_WIDTH_PMC0 = 0x4C1 };

/* A fixed counter's field in FIXED_CTR_CTRL. */
enum { FIXED_OS = 1 << 0, FIXED_USR = 1 << 1, FIXED_PMI = 1 << 3, FIXED_FIELD_BITS = 4 };

/* The layout of the global registers and of PEBS_ENABLE. */
enum { GLOBAL_FIXED_SHIFT = 32 };
#define GLOBAL_COUNTERS(general, fixed) \
    (((UINT64_C(1) << (fixed)) - 1) << GLOBAL_FIXED_SHIFT | ((UINT64_C(1) << (general)) - 1))
#define GLOBAL_BUFFER (UINT64_C(1) << 62)
#define GLOBAL_CONDITION_CHANGED (UINT64_C(1) << 63)

/* A model's `variant`. */
struct architectural_chip {
    struct debug_chip debug;
    uint32_t version;
    uint32_t general_count;
    uint32_t fixed_count;
    const uint32_t *fixed_codes;

    /* Finds the row for a counter's event, and calls pmu_set_up. */
    void (*set_up)(struct pmu *pmu, uint32_t counter, struct pmu_setup *setup);
};

/* The first member of a model's state. */
struct architectural {
    struct debug debug;
    uint64_t selects[ARCHITECTURAL_MAX_GENERAL];
    uint64_t fixed_control;
    uint64_t global_control;
    uint64_t status; /* the bits of GLOBAL_STATUS that are no counter's */
    uint64_t pebs_enable;
};

/* Converts a set with a bit for each counter to the layout of the global registers. */
uint64_t architectural_to_global(const struct pmu *pmu, uint32_t counters);

/* Sets every counter up from the registers. */
void architectural_apply(struct pmu *pmu);

bool architectural_has_pebs(struct pmu *pmu, uint32_t counter);

/* What an interrupt does under DEBUGCTL's two freeze bits. */
void architectural_freeze(struct pmu *pmu);

/* The hooks of a struct pmu_model and of a struct debug_chip. */
void architectural_reset(struct pmu *pmu);
void architectural_links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain);
void architectural_buffer_interrupt(struct pmu *pmu);

/* The `read` and `write` functions of a struct pmu_register. */
uint64_t architectural_read_select(struct pmu *pmu, uint32_t counter);
void architectural_write_select(struct pmu *pmu, uint32_t counter, uint64_t value);
uint64_t architectural_read_fixed_control(struct pmu *pmu, uint32_t index);
void architectural_write_fixed_control(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t architectural_read_global_control(struct pmu *pmu, uint32_t index);
void architectural_write_global_control(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t architectural_read_pebs_enable(struct pmu *pmu, uint32_t index);
void architectural_write_pebs_enable(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t architectural_read_status(struct pmu *pmu, uint32_t index);
void architectural_clear_status(struct pmu *pmu, uint32_t index, uint64_t value);
void architectural_set_status(struct pmu *pmu, uint32_t index, uint64_t value);
uint64_t architectural_read_in_use(struct pmu *pmu, uint32_t index);

#define FIXED_RDPMC(fixed) (1U << 30 | (fixed))

#endif
