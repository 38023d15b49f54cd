#include "sim/machine/chip.h"

#include "sim/machines/machines.h"

#include <stdlib.h>
#include <string.h>

static void pass_record(void *context, const struct pmusim_pmu_record *record)
{
    const struct pmusim_chip *chip = context;
    if (chip->observer.pmu != NULL) {
        chip->observer.pmu(chip->observer.context, record);
    }
}

static void set_line(void *context, bool raised)
{
    struct pmusim_chip *chip = context;
    chip->requests += raised;
    if (raised && chip->observer.trap != NULL) {
        pass_record(chip, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_INTERRUPT_RAISED,
                                                      .value = pmu_holds_line(chip->pmu)});
        chip->observer.trap(chip->observer.context,
                            &(struct pmusim_trap){.kind = PMUSIM_TRAP_INTERRUPT,
                                                  .from_pmu = true,
                                                  .pc = chip->requests});
    }
}

static void raise_extended(void *context)
{
    set_line(context, true);
}

static uint8_t *map_memory(void *context, uint64_t address, size_t size)
{
    struct pmusim_chip *chip = context;
    return address < sizeof chip->memory && size <= sizeof chip->memory - address
               ? chip->memory + address
               : NULL;
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    const uint8_t *memory = map_memory(context, address, size);
    return memory != NULL && memcpy(bytes, memory, size) != NULL;
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t size)
{
    uint8_t *memory = map_memory(context, address, size);
    return memory != NULL && memcpy(memory, bytes, size) != NULL;
}

/* There is no core, so a precise sample holds zeros. */
static uint64_t read_no_register(void *context, uint32_t number)
{
    (void)context, (void)number;
    return 0;
}

static uint64_t read_no_pc(void *context)
{
    return read_no_register(context, 0);
}

struct pmusim_chip *pmusim_chip_create(const char *machine, struct pmusim_log log,
                                       struct pmusim_error *error)
{
    size_t index = 0;
    if (!pmusim_find_machine(machine, &index, error)) {
        return NULL;
    }
    struct pmusim_chip *chip = calloc(1, sizeof *chip);
    if (chip != NULL) {
        chip->known.epoch = 1;
        chip->warnings.destination = log;
        chip->host = (struct pmu_host){
            .context = chip,
            .totals = &chip->totals,
            .log = {&chip->warnings, warnings_add},
            .set_line = set_line,
            .raise_extended = raise_extended,
            .record = pass_record,
            .read_virtual = read_memory,
            .write_virtual = write_memory,
            .map_virtual = map_memory,
            .details = &chip->details,
            .known = &chip->known,
            .pc = read_no_pc,
            .read_register = read_no_register,
        };
        chip->pmu = pmu_create(machine_type_at(index)->pmu, &chip->host);
    }
    if (chip == NULL || chip->pmu == NULL) {
        free(chip);
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    return chip;
}

void pmusim_chip_destroy(struct pmusim_chip *chip)
{
    if (chip != NULL) {
        pmu_destroy(chip->pmu);
        warnings_clear(&chip->warnings);
        free(chip);
    }
}

bool pmusim_chip_register(struct pmusim_chip *chip, size_t index, struct pmusim_pmu_register *found)
{
    return pmu_peek_register(chip->pmu, index, found);
}

bool pmusim_chip_read(struct pmusim_chip *chip, uint64_t address, uint64_t *value)
{
    chip->accesses++;
    return pmu_read(chip->pmu, PMUSIM_SPACE_REGISTER, address, value) == PMUSIM_ACCESS_OK;
}

bool pmusim_chip_write(struct pmusim_chip *chip, uint64_t address, uint64_t value)
{
    chip->accesses++;
    return pmu_probe(chip->pmu, address, value) == PMUSIM_ACCESS_OK &&
           pmu_write(chip->pmu, PMUSIM_SPACE_REGISTER, address, value) == PMUSIM_ACCESS_OK;
}

bool pmusim_chip_counter(const struct pmusim_chip *chip, size_t index, struct pmusim_counter *found)
{
    return pmu_peek_counter(chip->pmu, index, found);
}

bool pmusim_chip_chain(struct pmusim_chip *chip, size_t counter, struct pmusim_chain *chain)
{
    return pmu_chain(chip->pmu, counter, chain);
}

/* How many times the events can happen until the PMU has to act, if that is fewer than `times`. */
static uint64_t times_within_budget(const struct pmusim_chip *chip, pmusim_event_set events,
                                    const struct pmusim_subevents *subevents,
                                    enum pmusim_level level, uint64_t times)
{
    struct pmusim_budget budget = {0};
    pmu_budget(chip->pmu, &budget);
    for (const struct pmusim_limit *limit = budget.limits;
         limit < budget.limits + budget.limit_count; limit++) {
        uint64_t weight = (uint64_t)__builtin_popcountll(limit->events & events);
        PMUSIM_FOR_SUBEVENTS (event, subevents) {
            weight += pmusim_subevents_has(&limit->subevents, event);
        }
        if ((limit->levels & PMUSIM_LEVEL_BIT(level)) != 0 && weight != 0 &&
            (limit->remaining - 1) / weight < times) {
            times = (limit->remaining - 1) / weight + 1;
        }
    }
    return times;
}

void pmusim_chip_count(struct pmusim_chip *chip, pmusim_event_set events, enum pmusim_level level,
                       uint64_t times)
{
    pmusim_chip_count_subevents(chip, events, &(struct pmusim_subevents){{0}}, level, times);
}

void pmusim_chip_count_subevents(struct pmusim_chip *chip, pmusim_event_set events,
                                 const struct pmusim_subevents *subevents, enum pmusim_level level,
                                 uint64_t times)
{
    events |= PMUSIM_EVENT_BIT(PMUSIM_CYCLES) | pmusim_subevents_parents(subevents);
    while (times != 0) {
        uint64_t part = times_within_budget(chip, events, subevents, level, times);
        for (uint32_t event = 0; event < PMUSIM_EVENT_COUNT; event++) {
            chip->totals.count[event][level] += (events >> event & 1) * part;
        }
        PMUSIM_FOR_SUBEVENTS (event, subevents) {
            chip->totals.count[event][level] += part;
        }
        pmu_advance(chip->pmu);
        times -= part;
    }
}

void pmusim_chip_branch(struct pmusim_chip *chip, const struct pmusim_branch *branch)
{
    struct pmusim_budget budget = {0};
    pmu_budget(chip->pmu, &budget);
    if (budget.reports_branches) {
        pmu_branch(chip->pmu, branch);
        pmu_advance(chip->pmu);
    }
}

uint64_t pmusim_chip_requests(const struct pmusim_chip *chip)
{
    return chip->requests;
}

bool pmusim_chip_line(const struct pmusim_chip *chip)
{
    return pmu_wants_service(chip->pmu);
}

uint8_t *pmusim_chip_memory(struct pmusim_chip *chip)
{
    return chip->memory;
}
