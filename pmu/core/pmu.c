/* Makes a PMU, and routes accesses through its chip's register table. */
#include "pmu/core/instance.h"

#include <inttypes.h>
#include <stdlib.h>

struct pmu *pmu_create(const struct pmu_model *model, const struct pmu_host *host)
{
    struct pmu *pmu = calloc(1, sizeof *pmu + model->state_size);
    if (pmu == NULL) {
        return NULL;
    }
    pmu->model = model;
    pmu->host = host;
    model->reset(pmu);
    pmu->observed = true;
    return pmu;
}

void pmu_destroy(struct pmu *pmu)
{
    free(pmu);
}

void *pmu_state(struct pmu *pmu, size_t *size)
{
    size_t start = offsetof(struct pmu, state);
    *size = offsetof(struct pmu, model_state) - start + pmu->model->state_size;
    return (uint8_t *)pmu + start;
}

void *pmu_model_state(struct pmu *pmu)
{
    return pmu->model_state;
}

uint32_t pmu_counter_count(const struct pmu *pmu)
{
    return pmu->model->counter_count;
}

const struct pmu_host *pmu_host(const struct pmu *pmu)
{
    return pmu->host;
}

const struct pmusim_log *pmu_log(const struct pmu *pmu)
{
    static const struct pmusim_log silent = {0};
    return pmu->observed ? &pmu->host->log : &silent;
}

const void *pmu_variant(const struct pmu *pmu)
{
    return pmu->model->variant;
}

void pmu_record(const struct pmu *pmu, const struct pmusim_pmu_record *record)
{
    if (pmu->observed) {
        pmu->host->record(pmu->host->context, record);
    }
}

bool pmu_branch(struct pmu *pmu, const struct pmusim_branch *branch)
{
    return pmu->model->branch(pmu, pmu->model_state, branch);
}

void pmu_switch_thread(struct pmu *pmu, struct pmusim_thread thread)
{
    if (pmu->model->switch_thread != NULL) {
        pmu_advance(pmu);
        pmu->model->switch_thread(pmu, thread);
    }
}

void pmu_debug_trap(struct pmu *pmu)
{
    if (pmu->model->debug_trap != NULL) {
        pmu_advance(pmu);
        pmu->model->debug_trap(pmu);
    }
}

uint64_t pmu_read_constant(struct pmu *pmu, uint32_t value)
{
    (void)pmu;
    return value;
}

static const struct pmu_register *find_register(const struct pmu *pmu, enum pmusim_space space,
                                                uint64_t address)
{
    for (size_t i = 0; i < pmu->model->register_count; i++) {
        const struct pmu_register *row = &pmu->model->registers[i];
        if (row->address == address && row->space == space) {
            return row;
        }
    }
    return NULL;
}

static void record_access(const struct pmu *pmu, enum pmusim_pmu_action action,
                          const struct pmu_register *row, uint64_t value)
{
    pmu_record(pmu, &(struct pmusim_pmu_record){
                        .action = action,
                        .address = row->address,
                        .value = value,
                        .name = row->name,
                    });
}

enum pmusim_access pmu_read(struct pmu *pmu, enum pmusim_space space, uint64_t address,
                            uint64_t *value)
{
    const struct pmu_register *row = find_register(pmu, space, address);
    if (row == NULL) {
        return PMUSIM_ACCESS_ABSENT;
    }
    if (row->read == NULL) {
        return PMUSIM_ACCESS_REFUSED;
    }
    pmu_advance(pmu);
    *value = row->read(pmu, row->index);
    record_access(pmu, PMUSIM_PMU_REGISTER_READ, row, *value);
    return PMUSIM_ACCESS_OK;
}

static enum pmusim_access check_write(const struct pmu_register *row, uint64_t value)
{
    if (row == NULL) {
        return PMUSIM_ACCESS_ABSENT;
    }
    bool refused = row->write == NULL || (value & row->refused) != 0;
    return refused ? PMUSIM_ACCESS_REFUSED : PMUSIM_ACCESS_OK;
}

enum pmusim_access pmu_probe(const struct pmu *pmu, uint64_t address, uint64_t value)
{
    return check_write(find_register(pmu, PMUSIM_SPACE_REGISTER, address), value);
}

enum pmusim_access pmu_write(struct pmu *pmu, enum pmusim_space space, uint64_t address,
                             uint64_t value)
{
    const struct pmu_register *row = find_register(pmu, space, address);
    enum pmusim_access access = check_write(row, value);
    if (access != PMUSIM_ACCESS_OK) {
        return access;
    }
    pmu_advance(pmu);
    record_access(pmu, PMUSIM_PMU_REGISTER_WRITE, row, value);
    if ((value & row->reserved) != 0) {
        record_access(pmu, PMUSIM_PMU_RESERVED_BITS, row, value & row->reserved);
        pmusim_warn(
            &pmu->host->log, PMUSIM_WARNING_GUEST,
            "a write to %s set reserved bits, which are ignored; it has only bits 0x%" PRIX64,
            row->name, ~(row->reserved | row->refused));
    }
    row->write(pmu, row->index, value & ~row->reserved);
    pmu_update_line(pmu);
    return PMUSIM_ACCESS_OK;
}
