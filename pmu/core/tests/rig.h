/* A PMU on made-up totals, with everything that it says and does written down. */
#ifndef PMU_CORE_TESTS_RIG_H
#define PMU_CORE_TESTS_RIG_H

#include "pmu/core/pmu.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { RIG_MAX_RECORDS = 256, RIG_MAX_WARNINGS = 8 };

struct rig {
    struct pmusim_totals totals;
    struct pmu_host host;
    struct pmu *pmu;

    struct pmusim_details details;

    uint32_t raises;
    uint32_t extended_raises;
    bool line;

    size_t record_count;
    struct pmusim_pmu_record records[RIG_MAX_RECORDS];
    struct pmusim_counter_settings settings[RIG_MAX_RECORDS];

    /* Distinct texts, as the machine would pass them on. */
    size_t warning_count;
    char warnings[RIG_MAX_WARNINGS][256];
    enum pmusim_warning warning_kinds[RIG_MAX_WARNINGS];
};

struct rig *rig_create(const struct pmu_model *model);

/* A cmocka teardown for a test whose state is a rig. */
int rig_teardown(void **state);

/* These fail the test unless the access succeeds. */
void rig_write(struct rig *rig, uint64_t address, uint64_t value);
uint64_t rig_read(struct rig *rig, uint64_t address);

/* Adds to one total, and lets the PMU catch up. */
void rig_count(struct rig *rig, enum pmusim_event event, enum pmusim_level level, uint64_t count);

struct pmusim_budget rig_budget(const struct rig *rig);

size_t rig_records(const struct rig *rig, enum pmusim_pmu_action action);

/* Fails the test if there is none. */
const struct pmusim_pmu_record *rig_last(const struct rig *rig, enum pmusim_pmu_action action);

#endif
