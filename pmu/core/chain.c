/* A counter's links: those that its model states, completed with what the shared code knows. */
#include "pmu/core/instance.h"

/* The last link of the stage is the event field itself. Any before it choose its register. */
static void reject_event(const struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    struct pmusim_chain_link *field = NULL;
    for (size_t i = 0; i < chain->count; i++) {
        field = chain->links[i].stage == PMUSIM_STAGE_EVENT ? &chain->links[i] : field;
    }
    if (field == NULL) {
        return;
    }
    bool exists = pmu->state.event_names[counter][0] != '\0';
    field->holds = false;
    field->cause =
        exists ? "the chip cannot count that event on this counter" : "the chip has no such event";
    field->remedy = exists ? "use another counter" : "choose one from `pmusim list events`";
}

static void state_links(struct pmu *pmu, uint32_t counter, struct pmusim_chain *chain)
{
    chain->count = 0;
    if (pmu->model->links != NULL) {
        pmu->model->links(pmu, counter, chain);
    }
    if (pmu_settings(pmu, counter)->idle == PMUSIM_IDLE_UNKNOWN_EVENT) {
        reject_event(pmu, counter, chain);
    }
}

void pmu_explain_idle(struct pmu *pmu, struct pmusim_pmu_record *record)
{
    enum pmusim_idle idle = record->settings->idle;
    if (idle == PMUSIM_IDLE_NONE || idle == PMUSIM_IDLE_UNPROGRAMMED) {
        return;
    }
    if (idle == PMUSIM_IDLE_UNMODELLED_EVENT) {
        record->cause = "pmusim does not model that event";
        record->remedy = "choose another from `pmusim list events`";
        return;
    }
    struct pmusim_chain chain;
    state_links(pmu, record->counter, &chain);
    const struct pmusim_chain_link *link =
        pmusim_chain_broken(&chain, PMUSIM_STAGE_EVENT, PMUSIM_STAGE_ENABLE);
    record->cause = link != NULL && link->cause != NULL ? link->cause
                    : idle == PMUSIM_IDLE_NO_LEVEL      ? "it has no privilege level"
                                                        : "the enable bit is clear";
    record->remedy = link != NULL ? link->remedy : NULL;
}

const char *pmu_register_name(const struct pmu *pmu, uint64_t address)
{
    for (size_t i = 0; i < pmu->model->register_count; i++) {
        const struct pmu_register *row = &pmu->model->registers[i];
        if (row->address == address && row->space != PMUSIM_SPACE_COUNTER) {
            return row->name;
        }
    }
    return NULL;
}

bool pmu_chain(struct pmu *pmu, size_t counter, struct pmusim_chain *chain)
{
    if (counter >= pmu_counter_count(pmu)) {
        return false;
    }
    state_links(pmu, (uint32_t)counter, chain);
    for (struct pmusim_chain_link *link = chain->links; link < chain->links + chain->count;
         link++) {
        link->name = link->name != NULL ? link->name : pmu_register_name(pmu, link->address);
        if (link->stage == PMUSIM_STAGE_COUNT) {
            link->value = pmu->state.counters[counter].value;
        }
    }
    return true;
}
