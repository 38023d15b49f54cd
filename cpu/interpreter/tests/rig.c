#include "cpu/interpreter/tests/rig.h"

#include "cpu/timing/config.h"

#include <stdlib.h>

static enum pmusim_access read_nothing(void *context, enum pmusim_space space, uint64_t address,
                                       uint32_t size, uint64_t *value)
{
    (void)context, (void)space, (void)address, (void)size;
    *value = 0;
    return PMUSIM_ACCESS_ABSENT;
}

static void note_exit(void *context, enum pmusim_space space, uint64_t address, uint32_t size,
                      uint64_t value)
{
    (void)size, (void)value;
    struct rig *rig = context;
    rig->has_exited |= space == PMUSIM_SPACE_HOST && address == PMUSIM_HOST_EXIT;
}

static uint64_t now(void *context)
{
    return rig_total(context, PMUSIM_CYCLES);
}

static void refuse_warning(void *context, enum pmusim_warning kind, const char *text)
{
    (void)context, (void)kind;
    fail_msg("warning: %s", text);
}

struct rig *rig_open(core_factory *create, bool step_engine, uint32_t entry)
{
    static const struct timing_config no_models = {.fetch_bytes = 8};
    struct rig *rig = calloc(1, sizeof *rig);
    assert_non_null(rig);
    rig->log.warn = refuse_warning;
    rig->bus = (struct pmusim_bus){.context = rig,
                                   .ram = {1, {{0, RIG_RAM_BYTES, rig->ram}}},
                                   .read = read_nothing,
                                   .write = note_exit,
                                   .now = now};
    struct core_wiring wiring = {.bus = &rig->bus,
                                 .log = &rig->log,
                                 .stop_requested = &rig->never,
                                 .timing = &no_models,
                                 .step_engine = step_engine};
    struct pmusim_error error;
    rig->core = create(NULL, &wiring, &error);
    assert_non_null(rig->core);
    rig->core->ops->start(rig->core, &(struct core_start){.entry = entry});
    return rig;
}

void rig_close(struct rig *rig)
{
    rig->core->ops->destroy(rig->core);
    free(rig);
}

void rig_run(struct rig *rig, uint64_t steps)
{
    const pmusim_event_set events = PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) |
                                    PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS) |
                                    PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS);
    for (;;) {
        uint64_t done = pmusim_total(&rig->core->totals, events, PMUSIM_ALL_LEVELS);
        if (rig->has_exited || done >= steps) {
            return;
        }
        struct pmusim_budget budget = {0};
        pmusim_budget_add(&budget, events, PMUSIM_ALL_LEVELS, steps - done);
        assert_int_equal(rig->core->ops->run(rig->core, &budget, 0), CORE_RUNNING);
    }
}

uint64_t rig_total(const struct rig *rig, enum pmusim_event event)
{
    return pmusim_total(&rig->core->totals, PMUSIM_EVENT_BIT(event), PMUSIM_ALL_LEVELS);
}

uint32_t rig_register(struct rig *rig, uint32_t number)
{
    return (uint32_t)rig->core->ops->read_register(rig->core, number);
}
