/* The life of a native core, its traps and its changes of mode. */
#include "cpu/interpreter/step.h"

bool native_open(struct native *native, const struct native_isa *isa,
                 const struct core_wiring *wiring, void *core_state, size_t core_state_size,
                 struct pmusim_error *error)
{
    native->isa = isa;
    native->wiring = *wiring;
    native->core_state = core_state;
    native->core_state_size = core_state_size;
    native->meter.totals = &native->core.totals;
    native->quick_pages = native->pages.none;
    native->is_exact = true;
    if (!timing_open(&native->timing, wiring->timing, wiring->detailed_timing) ||
        !blocks_open(native)) {
        return pmusim_fail(error, "out of memory");
    }
    native->core.state_size = sizeof native->state + core_state_size + native->timing.state_size;
    return true;
}

void native_close(struct native *native)
{
    blocks_close(native);
    timing_close(&native->timing);
}

void native_observe(struct core *core, const struct pmusim_observer *observer)
{
    ((struct native *)core)->observer = observer;
    if (core->passages.follower != NULL) {
        blocks_drop_all((struct native *)core);
    }
}

uint64_t native_pc(struct core *core)
{
    return ((struct native *)core)->state.pc;
}

void native_save(struct core *core, void *state)
{
    const struct native *native = (struct native *)core;
    uint8_t *core_state = (uint8_t *)state + sizeof native->state;
    memcpy(state, &native->state, sizeof native->state);
    memcpy(core_state, native->core_state, native->core_state_size);
    timing_save(&native->timing, core_state + native->core_state_size);
}

void native_restore(struct core *core, const void *state)
{
    struct native *native = (struct native *)core;
    const uint8_t *core_state = (const uint8_t *)state + sizeof native->state;
    memcpy(&native->state, state, sizeof native->state);
    memcpy(native->core_state, core_state, native->core_state_size);
    timing_restore(&native->timing, core_state + native->core_state_size);
    blocks_drop_all(native);
    blocks_set_mode(native);
    pages_flush(&native->pages);
}

static void count_trap(struct native *native, struct pmusim_trap *trap)
{
    bool asynchronous = trap->kind == PMUSIM_TRAP_INTERRUPT;
    trap->events |= PMUSIM_EVENT_BIT(PMUSIM_CYCLES) |
                    PMUSIM_EVENT_BIT(asynchronous ? PMUSIM_INTERRUPTS : PMUSIM_EXCEPTIONS);
    meter_add(&native->meter, trap->level, trap->events, 1);
    if (native->core.passages.follower != NULL) {
        passages_tell_gain(&native->core.passages,
                           trap->kind == PMUSIM_TRAP_CALL ? native->core.last_pc : trap->pc,
                           trap->level);
    }
    if (native->observer != NULL && native->observer->trap != NULL) {
        native->observer->trap(native->observer->context, trap);
    }
}

bool native_begin(struct native *native, const struct pmusim_budget *budget)
{
    meter_start(&native->meter, budget, PMUSIM_EVENT_BIT(PMUSIM_CYCLES));
    timing_want(&native->timing, budget->wanted, native->core.passages.events);
    if ((budget->wanted & PMUSIM_ON_DEMAND_EVENTS) != native->blocks.priced_for) {
        native->blocks.priced_for = budget->wanted & PMUSIM_ON_DEMAND_EVENTS;
        blocks_doubt(native);
    }
    if (!native->state.has_entry) {
        return false;
    }
    native->state.has_entry = false;
    count_trap(native, &native->state.entry);
    return true;
}

void native_limit_cycles(struct native *native, uint64_t cycles)
{
    meter_limit(&native->meter, PMUSIM_EVENT_BIT(PMUSIM_CYCLES), cycles);
}

void native_enter_trap(struct native *native, struct pmusim_trap *trap)
{
    if (trap->kind == PMUSIM_TRAP_CALL) {
        native->state.entry = *trap;
        native->state.has_entry = true;
        return;
    }
    native->state.pc = (uint32_t)trap->handler_pc;
    count_trap(native, trap);
    step_report_branch(native, &(struct pmusim_branch){.from = trap->pc,
                                                       .to = trap->handler_pc,
                                                       .from_level = trap->level,
                                                       .to_level = native->state.level,
                                                       .is_trap = true});
}

void native_set_mode(struct native *native, uint8_t mode, enum pmusim_level level)
{
    native->state.level = level;
    if (mode != native->state.mode) {
        native->state.mode = mode;
        blocks_set_mode(native);
        pages_flush(&native->pages);
    }
}

void native_forget_mappings(struct native *native)
{
    pages_flush(&native->pages);
    blocks_doubt(native);
}

enum pmusim_access native_write_register(struct native *native, uint64_t address, uint64_t value)
{
    const struct pmusim_bus *bus = native->wiring.bus;
    enum pmusim_access access = bus->probe(bus->context, address, value);
    native->has_register_write = access == PMUSIM_ACCESS_OK;
    native->register_address = address;
    native->register_value = value;
    return access;
}
