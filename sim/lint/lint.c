/* Passes a machine's records to the rules of the CPU that they are about. */
#include "sim/lint/rules.h"

#include <inttypes.h>
#include <stdlib.h>

struct pmusim_lint *lint_create(const struct lint_view *view, struct pmusim_error *error)
{
    struct pmusim_lint *all = calloc(1, sizeof *all + view->cpu_count * sizeof all->cpus[0]);
    if (all == NULL) {
        pmusim_fail(error, "out of memory for lint");
        return NULL;
    }
    all->view = *view;
    for (uint32_t cpu = 0; cpu < view->cpu_count; cpu++) {
        struct lint *lint = &all->cpus[cpu];
        lint->all = all;
        lint->cpu = cpu;
        lint->totals = view->totals(view->context, cpu);
        lint->clock = view->has_core ? PMUSIM_INSTRUCTIONS : PMUSIM_CYCLES;
        lint->last_silent = LINT_NO_COUNTER;
        history_start(lint);
    }
    return all;
}

void pmusim_lint_destroy(struct pmusim_lint *lint)
{
    free(lint);
}

void pmusim_lint_stop_livelocks(struct pmusim_lint *lint, uint32_t interrupts)
{
    lint->stalls_to_stop = interrupts > LINT_STALLS ? interrupts : LINT_STALLS;
}

bool pmusim_lint_has_stopped(const struct pmusim_lint *lint)
{
    return lint->has_stopped;
}

struct lint_place lint_here(const struct lint *lint)
{
    const struct lint_view *view = &lint->all->view;
    return (struct lint_place){view->last_pc(view->context), lint_now(lint), lint->origin};
}

static void report_reserved_bits(struct lint *lint, const struct pmusim_pmu_record *record)
{
    lint_report(lint,
                &(struct lint_report){PMUSIM_LINT_RESERVED_BITS, LINT_NO_COUNTER, lint_here(lint),
                                      .subject = record->address,
                                      .remedy = "write them as 0, since a real chip may fault"},
                "a write to %s sets reserved bits 0x%" PRIX64, record->name, record->value);
}

static void report_buffer_fault(struct lint *lint, const struct pmusim_pmu_record *record)
{
    lint_report(lint,
                &(struct lint_report){PMUSIM_LINT_BAD_BUFFER, LINT_NO_COUNTER, lint_here(lint),
                                      .subject = record->address, .remedy = record->remedy},
                "%s is set up wrongly: %s (0x%" PRIX64 ")", record->name, record->cause,
                record->address);
}

/* The interrupt controller does not know whose request it has, but they come in order. */
static uint32_t take_requester(struct lint *lint)
{
    if (lint->undelivered == 0) {
        return LINT_NO_COUNTER;
    }
    uint32_t counter = (uint32_t)__builtin_ctz(lint->undelivered);
    lint->undelivered &= ~lint_bit(counter);
    return counter;
}

static void on_pmu(void *context, const struct pmusim_pmu_record *original)
{
    struct lint *lint = &((struct pmusim_lint *)context)->cpus[original->origin.cpu];
    struct pmusim_pmu_record record = *original;
    lint->origin = record.origin;
    switch (record.action) {
    case PMUSIM_PMU_BRANCH_CAPTURED:
        return;
    case PMUSIM_PMU_BUFFER_FAULT:
        report_buffer_fault(lint, &record);
        return;
    case PMUSIM_PMU_RESERVED_BITS:
        report_reserved_bits(lint, &record);
        return;
    case PMUSIM_PMU_CONTROLLER_WRITE:
        lint_idle_record(lint, &record);
        history_write(lint, &record);
        return;
    case PMUSIM_PMU_REGISTER_WRITE:
        lint->writes++;
        break;
    case PMUSIM_PMU_OVERFLOW:
        lint->undelivered |= record.settings->interrupts ? lint_bit(record.counter) : 0;
        break;
    case PMUSIM_PMU_FLAG_CLEARED:
        lint->undelivered &= ~lint_bit(record.counter);
        break;
    case PMUSIM_PMU_INTERRUPT_RAISED:
    case PMUSIM_PMU_INTERRUPT_MERGED:
    case PMUSIM_PMU_INTERRUPT_DROPPED:
        lint->holds_line |= record.value != 0;
        record.counter = take_requester(lint);
        break;
    default:
        break;
    }

    lint_idle_record(lint, &record);
    lint_levels_record(lint, &record);
    lint_stops_record(lint, &record);
    lint_periods_record(lint, &record);
    lint_flags_record(lint, &record);
    lint_pending_record(lint, &record);
    lint_overflows_record(lint, &record);
    lint_neighbours_record(lint, &record);
    lint_progress_record(lint, &record);
    lint_cpus_record(lint, &record);
    (record.action == PMUSIM_PMU_REGISTER_WRITE ? history_write : history_record)(lint, &record);
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct lint *lint = &((struct pmusim_lint *)context)->cpus[trap->origin.cpu];
    lint_progress_trap(lint, trap);
    if (trap->from_pmu) {
        lint_overflows_interrupt(lint);
        lint_pending_interrupt(lint, trap->vector);
        history_interrupt(lint);
    }
}

static void on_halt(void *context)
{
    struct pmusim_lint *all = context;
    struct lint *lint = &all->cpus[all->view.origin(all->view.context).cpu];
    lint_pending_halt(lint);
    lint_progress_halt(lint);
}

struct pmusim_observer lint_observer(struct pmusim_lint *all)
{
    return (struct pmusim_observer){
        .context = all, .trap = on_trap, .pmu = on_pmu, .halt = on_halt};
}

/* In the order of the chain, since some rules leave a counter alone once it has a finding. */
void pmusim_lint_finish(struct pmusim_lint *lint)
{
    for (struct lint *cpu = lint->cpus; cpu < lint->cpus + lint->view.cpu_count; cpu++) {
        history_finish(cpu);
        lint_levels_end(cpu);
    }
    for (struct lint *cpu = lint->cpus; cpu < lint->cpus + lint->view.cpu_count; cpu++) {
        lint_idle_finish(cpu);
        lint_levels_finish(cpu);
        lint_overflows_finish(cpu);
        lint_pending_finish(cpu);
        lint_stops_finish(cpu);
        lint_flags_finish(cpu);
        lint_periods_finish(cpu);
        lint_cpus_finish(cpu);
    }
}
