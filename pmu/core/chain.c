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

static const struct pmu_register *find_row(const struct pmu *pmu, uint64_t address)
{
    for (size_t i = 0; i < pmu->model->register_count; i++) {
        const struct pmu_register *row = &pmu->model->registers[i];
        if (row->address == address && row->space != PMUSIM_SPACE_COUNTER) {
            return row;
        }
    }
    return NULL;
}

const char *pmu_register_name(const struct pmu *pmu, uint64_t address)
{
    const struct pmu_register *row = find_row(pmu, address);
    return row != NULL ? row->name : NULL;
}

static void name_link(const struct pmu *pmu, struct pmusim_chain_link *link)
{
    const struct pmu_register *own = find_row(pmu, link->address);
    for (size_t i = 0; own != NULL && i < pmu->model->register_count; i++) {
        const struct pmu_register *row = &pmu->model->registers[i];
        if (row == own) {
            link->name = row->name;
        } else if (row->index == own->index && row->read == own->read && row->write == own->write) {
            link->mirror = row->name;
        }
    }
}

bool pmu_chain(struct pmu *pmu, size_t counter, struct pmusim_chain *chain)
{
    if (counter >= pmu_counter_count(pmu)) {
        return false;
    }
    state_links(pmu, (uint32_t)counter, chain);
    for (struct pmusim_chain_link *link = chain->links; link < chain->links + chain->count;
         link++) {
        if (link->name == NULL) {
            name_link(pmu, link);
        }
        if (link->stage == PMUSIM_STAGE_COUNT) {
            link->value = pmu->state.counters[counter].value;
        }
    }
    return true;
}
