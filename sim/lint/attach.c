/* Connects the rules to a machine, or to a chip by itself. */
#include "sim/lint/rules.h"
#include "sim/machine/chip.h"
#include "sim/machine/machine.h"

#include <inttypes.h>

static const struct pmusim_totals *totals(void *context, uint32_t cpu)
{
    const struct pmusim *machine = context;
    return &machine->cpus[cpu].core->totals;
}

static bool read_counter(void *context, uint32_t cpu, size_t index, struct pmusim_counter *found)
{
    const struct pmusim *machine = context;
    return pmu_peek_counter(machine->cpus[cpu].pmu, index, found);
}

static bool read_chain(void *machine, uint32_t cpu, size_t counter, struct pmusim_chain *chain)
{
    return pmusim_read_chain(machine, cpu, counter, chain);
}

static void describe(void *machine, uint64_t address, char *text, size_t size)
{
    pmusim_describe_site(machine, address, text, size);
}

static uint64_t last_pc(void *machine)
{
    return pmusim_last_pc(machine);
}

static struct pmusim_origin origin(void *machine)
{
    return pmusim_current_origin(machine);
}

static bool interrupt_due(void *machine)
{
    return pmusim_interrupt_due(machine);
}

static bool has_failed(void *context)
{
    const struct pmusim *machine = context;
    return machine->state.has_crashed || machine->state.exit_code != 0;
}

static void stop(void *machine)
{
    pmusim_request_stop(machine);
}

struct pmusim_lint *pmusim_lint_attach(struct pmusim *machine, struct pmusim_error *error)
{
    const struct lint_view view = {
        .context = machine,
        .cpu_count = machine->cpu_count,
        .starts_at_reset = pmusim_steps(machine) == 0,
        .has_core = true,
        .totals = totals,
        .counter = read_counter,
        .chain = read_chain,
        .describe = describe,
        .last_pc = last_pc,
        .origin = origin,
        .interrupt_due = interrupt_due,
        .has_failed = has_failed,
        .stop = stop,
    };
    struct pmusim_lint *lint = lint_create(&view, error);
    if (lint == NULL) {
        return NULL;
    }
    struct pmusim_observer observer = lint_observer(lint);
    if (!pmusim_observe(machine, &observer, error)) {
        pmusim_lint_destroy(lint);
        return NULL;
    }
    return lint;
}

void pmusim_print_chain(struct pmusim *machine, size_t counter, const struct pmusim_lint *lint,
                        FILE *out)
{
    uint32_t cpu = machine->current->number;
    struct pmusim_chain chain;
    if (pmusim_read_chain(machine, cpu, counter, &chain)) {
        bool watches = lint != NULL && lint->view.context == machine;
        print_present_chain(&chain, watches ? &lint->cpus[cpu] : NULL, (uint32_t)counter, out);
    }
}

/* A chip has no code. In place of a PC, its sites are the numbers of the driver's accesses. */

static const struct pmusim_totals *chip_totals(void *context, uint32_t cpu)
{
    (void)cpu;
    const struct pmusim_chip *chip = context;
    return &chip->totals;
}

static bool chip_counter(void *chip, uint32_t cpu, size_t index, struct pmusim_counter *found)
{
    (void)cpu;
    return pmusim_chip_counter(chip, index, found);
}

static bool chip_chain(void *chip, uint32_t cpu, size_t counter, struct pmusim_chain *chain)
{
    (void)cpu;
    return pmusim_chip_chain(chip, counter, chain);
}

static void describe_access(void *chip, uint64_t number, char *text, size_t size)
{
    (void)chip;
    snprintf(text, size, "register access %" PRIu64, number);
}

static uint64_t last_access(void *context)
{
    const struct pmusim_chip *chip = context;
    return chip->accesses;
}

static struct pmusim_origin chip_origin(void *chip)
{
    (void)chip;
    return (struct pmusim_origin){0};
}

struct pmusim_lint *pmusim_lint_attach_chip(struct pmusim_chip *chip, struct pmusim_error *error)
{
    if (chip->observer.pmu != NULL) {
        pmusim_fail(error, "a chip takes only one lint");
        return NULL;
    }
    const struct lint_view view = {
        .context = chip,
        .cpu_count = 1,
        .starts_at_reset = chip->accesses == 0,
        .totals = chip_totals,
        .counter = chip_counter,
        .chain = chip_chain,
        .describe = describe_access,
        .last_pc = last_access,
        .origin = chip_origin,
    };
    struct pmusim_lint *lint = lint_create(&view, error);
    if (lint != NULL) {
        chip->observer = lint_observer(lint);
    }
    return lint;
}
