/* Passes a machine's records to the rules, and keeps what several of them need. */
#include "tools/analysis/lint/rules.h"

#include <inttypes.h>
#include <stdlib.h>

struct lint *lint_create(const struct lint_view *view, struct pmusim_error *error)
{
    struct lint *lint = calloc(1, sizeof *lint);
    if (lint == NULL) {
        pmusim_fail(error, "out of memory for --lint");
        return NULL;
    }
    lint->view = *view;
    for (uint32_t counter = 0; counter < PMUSIM_MAX_COUNTERS; counter++) {
        lint->settings[counter].idle = PMUSIM_IDLE_UNPROGRAMMED;
    }
    return lint;
}

void lint_destroy(struct lint *lint)
{
    free(lint);
}

uint64_t lint_now(const struct lint *lint)
{
    return lint->view.total(lint->view.context, PMUSIM_INSTRUCTIONS, PMUSIM_ALL_LEVELS);
}

struct lint_place lint_here(const struct lint *lint)
{
    return (struct lint_place){lint->view.last_pc(lint->view.context), lint_now(lint),
                               lint->view.origin(lint->view.context)};
}

static void report_reserved_bits(struct lint *lint, const struct pmusim_pmu_record *record)
{
    lint_report(lint,
                &(struct lint_report){LINT_RESERVED_BITS, lint_here(lint), record->address,
                                      "write them as 0, since a real chip may fault"},
                "a write to %s sets reserved bits 0x%" PRIX64, record->name, record->value);
}

static void report_buffer_fault(struct lint *lint, const struct pmusim_pmu_record *record)
{
    lint_report(
        lint,
        &(struct lint_report){LINT_BAD_BUFFER, lint_here(lint), record->address, record->remedy},
        "%s is set up wrongly: %s (0x%" PRIX64 ")", record->name, record->cause, record->address);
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

/* The counts from `value` to the overflow. Where that is 2^64, the result is one less. */
static uint64_t period(const struct pmusim_counter_settings *settings, uint64_t value)
{
    uint64_t highest = UINT64_MAX >> (64 - settings->width + (settings->top_bit_is_flag ? 1 : 0));
    uint64_t to_highest = ~value & highest;
    return to_highest < UINT64_MAX ? to_highest + 1 : UINT64_MAX;
}

static void on_pmu(void *context, const struct pmusim_pmu_record *original)
{
    struct lint *lint = context;
    struct pmusim_pmu_record record = *original;
    switch (record.action) {
    case PMUSIM_PMU_REGISTER_READ:
    case PMUSIM_PMU_BRANCH_CAPTURED:
        return;
    case PMUSIM_PMU_BUFFER_FAULT:
        report_buffer_fault(lint, &record);
        return;
    case PMUSIM_PMU_RESERVED_BITS:
        report_reserved_bits(lint, &record);
        return;
    case PMUSIM_PMU_REGISTER_WRITE:
        lint->writes++;
        lint->written = record.name;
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
        record.counter = take_requester(lint);
        break;
    default:
        break;
    }

    lint_idle_record(lint, &record);
    lint_overflows_record(lint, &record);
    lint_pending_record(lint, &record);
    lint_neighbours_record(lint, &record);
    lint_progress_record(lint, &record);

    if (record.action == PMUSIM_PMU_COUNTER_SET_UP) {
        lint->settings[record.counter] = *record.settings;
    } else if (record.action == PMUSIM_PMU_COUNTER_WRITE) {
        lint->periods[record.counter] = period(record.settings, record.value);
    }
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct lint *lint = context;
    lint_progress_trap(lint, trap);
    if (trap->from_pmu) {
        lint_overflows_interrupt(lint);
        lint_pending_interrupt(lint);
    }
}

static void on_halt(void *context)
{
    lint_pending_halt(context);
    lint_progress_halt(context);
}

struct pmusim_observer lint_observer(struct lint *lint)
{
    return (struct pmusim_observer){
        .context = lint, .trap = on_trap, .pmu = on_pmu, .halt = on_halt};
}

void lint_finish(struct lint *lint)
{
    lint_idle_finish(lint);
    lint_overflows_finish(lint);
    lint_pending_finish(lint);
}
