/* What a chip's file provides, and what the shared code does for it.
 *
 * A model turns register values into counter settings. The shared code counts, keeps the overflow
 * flags, drives the interrupt line and tells the observers. Every counter is up to date whenever
 * it calls the model.
 *
 * A chip's file defines one struct pmu_model. No header declares it: the table of machines does so
 * beside the row that uses it. */
#ifndef PMU_CORE_MODEL_H
#define PMU_CORE_MODEL_H

#include "pmu/core/pmu.h"

#define PMU_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

struct pmu_register {
    enum pmusim_space space;
    uint32_t address;
    const char *name;
    uint32_t index; /* passed to the two functions, so that like registers can share them */
    uint64_t (*read)(struct pmu *pmu, uint32_t index); /* changes nothing; NULL refuses all */
    void (*write)(struct pmu *pmu, uint32_t index, uint64_t value); /* NULL refuses every write */
    uint64_t reserved; /* bits that are dropped from a write, with a warning */
    uint64_t refused;  /* bits that make a write fault */
};

enum pmu_signal {
    PMU_SIGNAL_PULSE, /* one for each overflow of a counter that interrupts */
    PMU_SIGNAL_LEVEL, /* held while a counter that interrupts has its flag set */
    PMU_SIGNAL_LATCH, /* raised as a pulse is, and held until the model calls pmu_set_line */
};

struct pmu_model {
    uint32_t counter_count; /* at most PMUSIM_MAX_COUNTERS */
    uint8_t counter_width;  /* in bits, from 2 to 64; see struct pmu_setup for mixed widths */
    const struct pmu_register *registers;
    size_t register_count;
    const struct pmu_event *events;
    size_t event_count;
    const struct pmu_model *parent; /* whose events it has as well; may be NULL */
    const void *variant;            /* for code that serves several chips; see pmu_variant */
    bool has_no_unit_masks; /* all of an event's code is its number, and not just the low byte */
    enum pmu_signal signal;
    uint32_t extended_counters; /* a bit for each that interrupts through `raise_extended` */
    size_t state_size; /* of the model's own state, which has no pointers and starts as zeros */

    /* Sets up every counter. Observers are not told of what it does. */
    void (*reset)(struct pmu *pmu);

    /* States a counter's links, with the macros of common/links.h, and changes nothing. They have
     * to agree with its settings. The shared code looks up the name of a link that has only an
     * address, fills in the value of the COUNT link, and breaks the last EVENT link for an unknown
     * event. */
    void (*links)(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain);

    /* For what a chip does on overflow besides its flag and its interrupt, such as freezing or
     * starting other counters. May be NULL. */
    void (*overflow)(struct pmu *pmu, uint32_t counter);

    /* See pmu_await_count. */
    void (*awaited_count)(struct pmu *pmu, uint32_t counter);

    /* For a chip that records branches; any may be NULL. `budget` asks the core to report branches,
     * and `branch` is called for each. For speed, the counters are not up to date in that call. If
     * it needs them, it returns true and leaves the work to `advance`, which pmu_advance calls. */
    void (*budget)(const void *model_state, struct pmusim_budget *budget);
    bool (*branch)(struct pmu *pmu, void *model_state, const struct pmusim_branch *branch);
    void (*advance)(struct pmu *pmu);
    void (*debug_trap)(struct pmu *pmu);

    /* For a chip whose hardware threads share its counters. */
    void (*switch_thread)(struct pmu *pmu, struct pmusim_thread thread);
};

/* A counter's control registers, decoded. */
struct pmu_setup {
    /* The model leaves `events` empty, since pmu_set_up takes them from the event table, and sets
     * `width` only for a counter that differs from the chip's `counter_width`. In `idle` it puts
     * only what the control bits say: pmu_set_up itself finds an event that cannot be counted. */
    struct pmusim_counter_settings settings;
    const struct pmu_event *event; /* the row, if the model has chosen one itself */
    bool is_tentative;             /* it starts no model, since the guest may only be probing */
};

void *pmu_model_state(struct pmu *pmu);
uint32_t pmu_counter_count(const struct pmu *pmu);
const struct pmu_host *pmu_host(const struct pmu *pmu);

/* For warnings. It drops them while the PMU is only being looked at. */
const struct pmusim_log *pmu_log(const struct pmu *pmu);
const void *pmu_variant(const struct pmu *pmu);

/* The row with exactly this code, or NULL. */
const struct pmu_event *pmu_find_event(const struct pmu_model *model, uint32_t code);

/* The row to choose when a unit mask changes an event's meaning and the table has none for it. */
extern const struct pmu_event pmu_unmodelled_mask;

/* The row to choose for an event that the chip does not have. */
extern const struct pmu_event pmu_unknown_event;

/* Tells the observers of something that happened, unless the PMU is being reset or inspected. */
void pmu_record(const struct pmu *pmu, const struct pmusim_pmu_record *record);

/* Gives a counter its settings, and does nothing if they stay the same. A unit mask without a row
 * of its own is ignored. */
void pmu_set_up(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup);

const struct pmusim_counter_settings *pmu_settings(const struct pmu *pmu, uint32_t counter);

/* For the model's own use: observers are not told of it. */
uint64_t pmu_counter_value(const struct pmu *pmu, uint32_t counter);

/* A read or a write by the guest. These can be the `read` and `write` of a struct pmu_register. */
uint64_t pmu_read_counter(struct pmu *pmu, uint32_t counter);
void pmu_write_counter(struct pmu *pmu, uint32_t counter, uint64_t value);

/* For PMU_SIGNAL_LATCH: the guest reads or writes the request itself. */
bool pmu_line_is_raised(const struct pmu *pmu);
void pmu_set_line(struct pmu *pmu, bool is_raised);

/* The `read` of a register that always gives the `index` of its row. */
uint64_t pmu_read_constant(struct pmu *pmu, uint32_t value);

/* One count that the guest asks for, as with ARM's software increment. It may overflow. */
void pmu_increment_counter(struct pmu *pmu, uint32_t counter);

/* Overflow flags, with a bit for each counter. */
uint32_t pmu_flags(const struct pmu *pmu);
void pmu_set_flags(struct pmu *pmu, uint32_t counters);
void pmu_clear_flags(struct pmu *pmu, uint32_t counters);

/* Called from `overflow`, has `awaited_count` called on the counter's first count after that
 * overflow, unless it is written first. Precise sampling takes its record there. */
void pmu_await_count(struct pmu *pmu, uint32_t counter);
void pmu_end_wait(struct pmu *pmu, uint32_t counter);

/* Called from `overflow`, tells the observers that this very count is to be sampled. */
void pmu_sample_overflow(struct pmu *pmu, uint32_t counter);

#endif
