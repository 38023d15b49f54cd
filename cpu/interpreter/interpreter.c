/* The life of an interpreted core, its traps and its changes of mode. */
#include "cpu/interpreter/step.h"

static bool translate(struct core *core, uint64_t address, uint64_t *physical)
{
    struct interpreter *interpreter = (struct interpreter *)core;
    struct interpreter_mapping mapping = {0};
    bool is_mapped =
        address <= UINT32_MAX &&
        interpreter->isa->translate(interpreter, (uint32_t)address, INTERPRETER_PEEK, &mapping);
    *physical = mapping.physical;
    return is_mapped;
}

bool interpreter_open(struct interpreter *interpreter, const struct interpreter_isa *isa,
                      const struct core_wiring *wiring, void *core_state, size_t core_state_size,
                      struct pmusim_error *error)
{
    interpreter->isa = isa;
    interpreter->core.translate = translate;
    interpreter->wiring = *wiring;
    interpreter->core_state = core_state;
    interpreter->core_state_size = core_state_size;
    interpreter->counting.totals = &interpreter->core.totals;
    interpreter->quick_pages = interpreter->pages.none;
    interpreter->is_exact = true;
    if (!timing_open(&interpreter->timing, wiring->timing, wiring->detailed_timing) ||
        !blocks_open(interpreter)) {
        return pmusim_fail(error, "out of memory");
    }
    interpreter->core.state_size =
        sizeof interpreter->state + core_state_size + interpreter->timing.state_size;
    return true;
}

void interpreter_close(struct interpreter *interpreter)
{
    blocks_close(interpreter);
    timing_close(&interpreter->timing);
}

void interpreter_observe(struct core *core, const struct pmusim_observer *observer)
{
    ((struct interpreter *)core)->observer = observer;
    if (core->following.follower != NULL) {
        blocks_drop_all((struct interpreter *)core);
    }
}

uint64_t interpreter_pc(struct core *core)
{
    return ((struct interpreter *)core)->state.pc;
}

void interpreter_save(struct core *core, void *state)
{
    const struct interpreter *interpreter = (struct interpreter *)core;
    uint8_t *core_state = (uint8_t *)state + sizeof interpreter->state;
    memcpy(state, &interpreter->state, sizeof interpreter->state);
    memcpy(core_state, interpreter->core_state, interpreter->core_state_size);
    timing_save(&interpreter->timing, core_state + interpreter->core_state_size);
}

void interpreter_restore(struct core *core, const void *state)
{
    struct interpreter *interpreter = (struct interpreter *)core;
    const uint8_t *core_state = (const uint8_t *)state + sizeof interpreter->state;
    memcpy(&interpreter->state, state, sizeof interpreter->state);
    memcpy(interpreter->core_state, core_state, interpreter->core_state_size);
    timing_restore(&interpreter->timing, core_state + interpreter->core_state_size);
    blocks_drop_all(interpreter);
    blocks_set_mode(interpreter);
    pages_flush(&interpreter->pages);
}

static void count_trap(struct interpreter *interpreter, struct pmusim_trap *trap)
{
    bool asynchronous = trap->kind == PMUSIM_TRAP_INTERRUPT;
    trap->events |= PMUSIM_EVENT_BIT(PMUSIM_CYCLES) |
                    PMUSIM_EVENT_BIT(asynchronous ? PMUSIM_INTERRUPTS : PMUSIM_EXCEPTIONS);
    counting_trap(&interpreter->counting, trap);
    if (interpreter->core.following.follower != NULL) {
        following_tell_gain(&interpreter->core.following,
                            trap->kind == PMUSIM_TRAP_CALL ? interpreter->core.last_pc : trap->pc,
                            trap->level);
    }
    if (interpreter->observer != NULL && interpreter->observer->trap != NULL) {
        interpreter->observer->trap(interpreter->observer->context, trap);
    }
}

bool interpreter_begin(struct interpreter *interpreter, const struct pmusim_budget *budget)
{
    counting_start(&interpreter->counting, budget, PMUSIM_EVENT_BIT(PMUSIM_CYCLES));
    timing_want(&interpreter->timing, budget->wanted,
                interpreter->core.following.events | interpreter->core.kept_events);
    struct blocks *blocks = &interpreter->blocks;
    pmusim_event_set stepped = interpreter->counting.budget.wanted & PMUSIM_ON_DEMAND_EVENTS;
    if (stepped != blocks->stepped_events ||
        interpreter->counting.wanted_attributes != blocks->stepped_attributes) {
        blocks->stepped_events = stepped;
        blocks->stepped_attributes = interpreter->counting.wanted_attributes;
        blocks_invalidate_keys(interpreter);
    }
    if (!interpreter->state.has_entry) {
        return false;
    }
    interpreter->state.has_entry = false;
    count_trap(interpreter, &interpreter->state.entry);
    return true;
}

void interpreter_limit_cycles(struct interpreter *interpreter, uint64_t cycles)
{
    counting_limit(&interpreter->counting, PMUSIM_EVENT_BIT(PMUSIM_CYCLES), cycles);
}

void interpreter_enter_trap(struct interpreter *interpreter, struct pmusim_trap *trap)
{
    trap->origin = core_origin(&interpreter->core);
    if (trap->kind == PMUSIM_TRAP_CALL) {
        interpreter->state.entry = *trap;
        interpreter->state.has_entry = true;
        return;
    }
    interpreter->state.pc = (uint32_t)trap->handler_pc;
    count_trap(interpreter, trap);
    step_report_branch(interpreter, &(struct pmusim_branch){.from = trap->pc,
                                                            .to = trap->handler_pc,
                                                            .from_level = trap->level,
                                                            .to_level = interpreter->state.level,
                                                            .is_trap = true});
}

void interpreter_set_mode(struct interpreter *interpreter, uint8_t mode, enum pmusim_level level)
{
    interpreter->state.level = level;
    if (mode != interpreter->state.mode) {
        interpreter->state.mode = mode;
        blocks_set_mode(interpreter);
        pages_flush(&interpreter->pages);
    }
}

void interpreter_forget_mappings(struct interpreter *interpreter)
{
    pages_flush(&interpreter->pages);
    blocks_invalidate_keys(interpreter);
}

enum pmusim_access interpreter_write_register(struct interpreter *interpreter, uint64_t address,
                                              uint64_t value)
{
    const struct pmusim_bus *bus = interpreter->wiring.bus;
    enum pmusim_access access = bus->probe(bus->context, address, value);
    interpreter->has_register_write = access == PMUSIM_ACCESS_OK;
    interpreter->register_address = address;
    interpreter->register_value = value;
    return access;
}
