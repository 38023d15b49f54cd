/* The interface of a PMU: a chip's registers on top of the shared counter core. */
#ifndef PMU_CORE_PMU_H
#define PMU_CORE_PMU_H

#include "pmusim/bus.h"
#include "pmusim/debug.h"
#include "pmusim/error.h"
#include "pmusim/observer.h"

/* What a PMU may use. */
struct pmu_host {
    void *context;
    const struct pmusim_totals *totals; /* exact on every call */
    struct pmusim_log log;

    /* A chip raises the line for each request. One that sends pulses never lowers it. */
    void (*set_line)(void *context, bool raised);
    void (*raise_extended)(void *context); /* a pulse on a second output, which AMD has for IBS */
    void (*record)(void *context, const struct pmusim_pmu_record *record);
    bool follows_branches; /* `record` is to hear of each branch that is captured */

    /* As in struct core_ops. */
    bool (*read_virtual)(void *context, uint64_t address, void *bytes, size_t size);
    bool (*write_virtual)(void *context, uint64_t address, const void *bytes, size_t size);
    uint8_t *(*map_virtual)(void *context, uint64_t address, size_t size);
    struct pmusim_known_pages *known; /* a cache of what `map_virtual` has returned */
    const struct pmusim_details *details;
    uint64_t (*pc)(void *context);
    uint64_t (*read_register)(void *context, uint32_t number);
};

/* In a row's list of terms: those that follow are subtracted. */
#define PMU_MINUS PMUSIM_EVENT_COUNT

struct pmu_event {
    uint32_t code; /* the event number, with any unit mask from bit 8 up */
    const char *name;
    pmusim_event_set
        events; /* it is the sum of these and `subevents`; none if it is not modelled */
    const enum pmusim_event
        *subevents; /* NULL, or terms of either sort that PMUSIM_EVENT_END ends */
    enum pmusim_fidelity fidelity;
    uint32_t counters; /* a bit for each counter that can count it, or 0 if all can */
    const char *description;
};

struct pmu_model;
struct pmu;

/* The chip's events, with any that it inherits first; NULL past the last. */
const struct pmu_event *pmu_event_at(const struct pmu_model *model, size_t index);

/* `host` outlives the PMU. Returns NULL when out of memory. */
struct pmu *pmu_create(const struct pmu_model *model, const struct pmu_host *host);
void pmu_destroy(struct pmu *pmu);

/* As in struct pmusim_bus. ABSENT means that the address is not the PMU's. */
enum pmusim_access pmu_read(struct pmu *pmu, enum pmusim_space space, uint64_t address,
                            uint64_t *value);
enum pmusim_access pmu_probe(const struct pmu *pmu, uint64_t address, uint64_t value);
enum pmusim_access pmu_write(struct pmu *pmu, enum pmusim_space space, uint64_t address,
                             uint64_t value);

/* Catches up with the totals, and acts on any overflow. Reads and writes do so themselves. */
void pmu_advance(struct pmu *pmu);

/* As in struct pmusim_bus. */
bool pmu_branch(struct pmu *pmu, const struct pmusim_branch *branch);
void pmu_debug_trap(struct pmu *pmu);
void pmu_switch_thread(struct pmu *pmu, struct pmusim_thread thread);

/* Adds the limits at which pmu_advance must next be called: at most one for each counter. They
 * count from the totals that the PMU last caught up with. */
void pmu_budget(const struct pmu *pmu, struct pmusim_budget *budget);

/* As pmusim_read_counter and pmusim_read_pmu_register. */
bool pmu_peek_counter(const struct pmu *pmu, size_t index, struct pmusim_counter *found);
bool pmu_peek_register(struct pmu *pmu, size_t index, struct pmusim_pmu_register *found);

/* Starts the chain with the counter's links. False if there is no such counter. */
bool pmu_chain(struct pmu *pmu, size_t counter, struct pmusim_chain *chain);

/* NULL if the PMU has no register there. */
const char *pmu_register_name(const struct pmu *pmu, uint64_t address);

/* The PMU's whole state, without pointers: a snapshot copies it out and back. */
void *pmu_state(struct pmu *pmu, size_t *size);

/* Whether the counter's requests go to `raise_extended`. */
bool pmu_is_extended(const struct pmu *pmu, size_t counter);

/* As pmusim_pmu_line. */
bool pmu_wants_service(const struct pmu *pmu);

/* Whether its interrupt is a level, and not a pulse. */
bool pmu_holds_line(const struct pmu *pmu);

#endif
