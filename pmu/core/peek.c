/* Looks at a PMU from outside, unseen by the guest and the observers. */
#include "pmu/core/instance.h"

bool pmu_peek_counter(const struct pmu *pmu, size_t index, struct pmusim_counter *found)
{
    if (index >= pmu->model->counter_count) {
        return false;
    }
    const struct counter *counter = &pmu->state.counters[index];
    const char *name = pmu->state.event_names[index];
    *found = (struct pmusim_counter){
        .value = counter->value,
        .has_overflowed = (pmu->state.flags >> index & 1) != 0,
        .event_name = *name != '\0' ? name : NULL,
        .settings = counter->settings,
    };
    return true;
}

bool pmu_peek_register(struct pmu *pmu, size_t index, struct pmusim_pmu_register *found)
{
    for (size_t i = 0; i < pmu->model->register_count; i++) {
        const struct pmu_register *row = &pmu->model->registers[i];
        if (row->space != PMUSIM_SPACE_COUNTER && row->read != NULL && index-- == 0) {
            pmu->observed = false;
            *found =
                (struct pmusim_pmu_register){row->name, row->address, row->read(pmu, row->index)};
            pmu->observed = true;
            return true;
        }
    }
    return false;
}
