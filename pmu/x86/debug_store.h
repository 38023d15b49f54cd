/* The Debug Store: a save area in the guest's memory, which describes a buffer of branch records
 * (BTS) and one of precise samples (PEBS). See docs/machines/debug-store.md. */
#ifndef PMU_X86_DEBUG_STORE_H
#define PMU_X86_DEBUG_STORE_H

#include "pmu/core/model.h"

enum store_buffer { STORE_BTS, STORE_PEBS, STORE_BUFFER_COUNT };

struct debug_store {
    uint64_t area; /* a linear address */
    uint32_t field_size;
    bool marks_predicted;

    struct store_status {
        bool is_ring;
        bool checked;   /* its fields in the save area have been checked since store_begin */
        bool signalled; /* it has reached its threshold, and not been seen below it since */
        bool interrupt_due;
        uint8_t fault;      /* to be reported, or 0 */
        uint8_t last_fault; /* since store_begin */
        uint64_t fault_address;
    } buffers[STORE_BUFFER_COUNT];
};

/* The guest has turned the buffer on, or moved the save area. */
void store_begin(struct debug_store *store, enum store_buffer buffer);

/* Returns true if store_settle has something to do. */
bool store_branch(struct pmu *pmu, struct debug_store *store, const struct pmusim_branch *branch);

/* Tells the core the format of a branch record. With `may_open`, and if the buffer's current page
 * is known RAM, it also lets the core append records there itself; see struct pmusim_trace_window.
 */
void store_offer_window(struct pmu *pmu, const struct debug_store *store, bool may_open);

enum { STORE_MAX_FIELDS = 154 };

struct store_sample {
    uint32_t counters; /* a bit for each one that it is for */
    const uint64_t *fields;
    uint32_t field_count;
    bool is_adaptive; /* others in the buffer may have another size */

    /* The fields with the addresses of the counted instruction and of the next one, or 0. */
    uint32_t origin_field;
    uint32_t next_field;
};

void store_write_sample(struct pmu *pmu, struct debug_store *store,
                        const struct store_sample *sample);

/* Gives a counter one of the reset values in the save area. */
void store_reload(struct pmu *pmu, const struct debug_store *store, uint32_t counter,
                  uint32_t slot);

/* Does both for NetBurst and Core 2, whose sample is the core's registers. */
void store_sample_registers(struct pmu *pmu, struct debug_store *store, uint32_t counter);

/* Reports faults, and requests the interrupts that are due. Returns true if there was one. */
bool store_settle(struct pmu *pmu, struct debug_store *store);

#endif
