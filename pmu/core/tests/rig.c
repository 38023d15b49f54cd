#include "pmu/core/tests/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_line(void *context, bool raised)
{
    struct rig *rig = context;
    rig->raises += raised ? 1 : 0;
    rig->line = raised;
}

static void raise_extended(void *context)
{
    ((struct rig *)context)->extended_raises++;
}

static void record(void *context, const struct pmusim_pmu_record *seen)
{
    struct rig *rig = context;
    assert_true(rig->record_count < RIG_MAX_RECORDS);
    size_t index = rig->record_count++;
    rig->records[index] = *seen;
    if (seen->settings != NULL) {
        rig->settings[index] = *seen->settings;
        rig->records[index].settings = &rig->settings[index];
    }
}

static void warn(void *context, enum pmusim_warning kind, const char *text)
{
    struct rig *rig = context;
    for (size_t i = 0; i < rig->warning_count; i++) {
        if (strcmp(rig->warnings[i], text) == 0) {
            return;
        }
    }
    assert_true(rig->warning_count < RIG_MAX_WARNINGS);
    rig->warning_kinds[rig->warning_count] = kind;
    snprintf(rig->warnings[rig->warning_count++], sizeof rig->warnings[0], "%s", text);
}

struct rig *rig_create(const struct pmu_model *model)
{
    struct rig *rig = calloc(1, sizeof *rig);
    if (rig == NULL) {
        abort();
    }
    rig->host = (struct pmu_host){.context = rig,
                                  .totals = &rig->totals,
                                  .log = {rig, warn},
                                  .set_line = set_line,
                                  .raise_extended = raise_extended,
                                  .details = &rig->details,
                                  .record = record};
    rig->pmu = pmu_create(model, &rig->host);
    assert_non_null(rig->pmu);
    return rig;
}

int rig_teardown(void **state)
{
    struct rig *rig = *state;
    pmu_destroy(rig->pmu);
    free(rig);
    return 0;
}

void rig_write(struct rig *rig, uint64_t address, uint64_t value)
{
    assert_int_equal(pmu_probe(rig->pmu, address, value), PMUSIM_ACCESS_OK);
    assert_int_equal(pmu_write(rig->pmu, PMUSIM_SPACE_REGISTER, address, value), PMUSIM_ACCESS_OK);
}

uint64_t rig_read(struct rig *rig, uint64_t address)
{
    uint64_t value = 0;
    assert_int_equal(pmu_read(rig->pmu, PMUSIM_SPACE_REGISTER, address, &value), PMUSIM_ACCESS_OK);
    return value;
}

void rig_count(struct rig *rig, enum pmusim_event event, enum pmusim_level level, uint64_t count)
{
    rig->totals.count[event][level] += count;
    pmu_advance(rig->pmu);
}

struct pmusim_budget rig_budget(const struct rig *rig)
{
    struct pmusim_budget budget = {0};
    pmu_budget(rig->pmu, &budget);
    return budget;
}

size_t rig_records(const struct rig *rig, enum pmusim_pmu_action action)
{
    size_t count = 0;
    for (size_t i = 0; i < rig->record_count; i++) {
        count += rig->records[i].action == action ? 1 : 0;
    }
    return count;
}

const struct pmusim_pmu_record *rig_last(const struct rig *rig, enum pmusim_pmu_action action)
{
    assert_true(rig_records(rig, action) > 0);
    size_t index = rig->record_count - 1;
    while (rig->records[index].action != action) {
        index--;
    }
    return &rig->records[index];
}
