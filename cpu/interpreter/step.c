#include "cpu/interpreter/step.h"

#include "cpu/interpreter/follower.h"

#include <inttypes.h>

/* Where an instruction's bytes are. Those past `first_size` are in the next page. */
struct fetch {
    struct native_mapping first;
    struct native_mapping second;
    uint32_t first_size;
};

void step_report_branch(struct native *native, const struct pmusim_branch *branch)
{
    const struct pmusim_bus *bus = native->wiring.bus;
    if (native->state.core_follows_branches && !branch->is_trap) {
        native->needs_core |=
            native->isa->follow_branch(native, (uint32_t)branch->from, (uint32_t)branch->to);
    }
    if (native->meter.budget.reports_branches) {
        native->needs_core |= bus->branch(bus->context, branch);
    }
}

static void model_memory(struct timing *timing, const struct native_instruction *instruction,
                         const struct fetch *fetch)
{
    timing_fetch(timing, fetch->first.physical, fetch->first_size, fetch->first.attributes);
    if (fetch->first_size < instruction->size) {
        timing_fetch(timing, fetch->second.physical, instruction->size - fetch->first_size,
                     fetch->second.attributes);
    }
    timing_apply_queue(timing);
    timing->penalty += timing->detailed ? instruction->latency : 0;
}

static void tell_observer(struct native *native, const struct native_instruction *instruction)
{
    struct pmusim_instruction *record = &native->record;
    record->events |= PMUSIM_EVENT_BIT(PMUSIM_CYCLES);
    record->return_pc = (uint32_t)(record->pc + instruction->size);
    record->flow = (enum pmusim_flow)instruction->flow;
    if (record->flow == PMUSIM_FLOW_RETURN &&
        !(record->events & PMUSIM_EVENT_BIT(PMUSIM_RETURNS))) {
        record->flow = PMUSIM_FLOW_JUMP;
    }
    record->retired = true;
    if (record->flow > PMUSIM_FLOW_JUMP) {
        record->stack_pointer = native->isa->stack_pointer(native);
    }
    timing_describe(&native->timing, record);
    native->observer->instruction(native->observer->context, record);
}

static void retire(struct native *native, const struct native_instruction *instruction,
                   const struct fetch *fetch, bool taken)
{
    struct pmusim_instruction *record = &native->record;
    uint32_t pc = (uint32_t)record->pc;
    record->events |= (pmusim_event_set)taken << PMUSIM_TAKEN_BRANCHES;
    if (native->is_exact) {
        meter_retire(&native->meter, record->level, record->events, record->loads, record->stores);
    }
    if (native->timing.state->models_memory) {
        model_memory(&native->timing, instruction, fetch);
    }
    bool mispredicted = instruction->flow != PMUSIM_FLOW_NONE &&
                        step_predict(native, instruction, pc, taken, native->state.pc);
    if (native->observer != NULL && native->observer->instruction != NULL) {
        tell_observer(native, instruction);
    }
    timing_commit(&native->timing, &native->meter, record->level);
    if (native->is_exact && native->core.passages.follower != NULL) {
        native_passage_step(native, instruction, taken);
    }
    if (taken) {
        step_report_branch(native, &(struct pmusim_branch){.from = pc,
                                                           .to = native->state.pc,
                                                           .from_level = record->level,
                                                           .to_level = native->state.level,
                                                           .mispredicted = mispredicted});
    }
    if (native->has_register_write) {
        const struct pmusim_bus *bus = native->wiring.bus;
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, native->register_address, sizeof(uint32_t),
                   native->register_value);
    }
}

/* `decoded` is a copy, since the instruction may drop the block that it came from. */
static uint64_t step(struct native *native, uint32_t pc, struct native_decoded *decoded,
                     const struct fetch *fetch)
{
    const struct native_instruction *instruction = &decoded->instruction;
    struct pmusim_instruction *record = &native->record;
    decoded->ops[instruction->op_count] = blocks_exit_to(pc + instruction->size);
    record->pc = pc;
    record->level = native->state.level;
    record->events = instruction->events;
    record->loads = 0;
    record->stores = 0;
    record->store_value = 0;
    native->has_register_write = false;
    native->quick_pages = native->pages.none;
    native->core.last_pc = pc;

    uint64_t untaken = native_untaken_mark(native);
    uint64_t next = decoded->ops[0].run(native, decoded->ops);
    bool taken = instruction->flow != PMUSIM_FLOW_NONE && native_untaken_mark(native) == untaken;
    if (native->is_exact) {
        fuel_add(&native->tank.left, FUEL_UNTAKEN, untaken - native_untaken_mark(native));
    }
    if (next & OP_ABANDONED) {
        timing_abandon(&native->timing);
        return next;
    }
    native->state.pc = (uint32_t)next;
    record->next_pc = native->state.pc;
    native->needs_core |= (instruction->traits & NATIVE_SYSTEM) != 0;
    retire(native, instruction, fetch, taken);
    return next;
}

uint64_t step_through(struct native *native, const struct native_block *block)
{
    uint64_t drops = native->blocks.drops;
    const struct native_instruction *instruction = block->instructions;
    const struct op *ops = block->ops;
    struct fetch fetch = {.first = block->mapping};
    uint64_t pc = block->pc;
    for (uint32_t left = block->count; left != 0; left--) {
        struct native_decoded decoded;
        decoded.instruction = *instruction++;
        for (uint32_t i = 0; i < decoded.instruction.op_count; i++) {
            decoded.ops[i] = *ops++;
        }
        fetch.first_size = decoded.instruction.size;
        pc = step(native, (uint32_t)pc, &decoded, &fetch);
        if ((pc & OP_ABANDONED) || native->meter.spent || native->needs_core ||
            native->blocks.drops != drops || probes_stop_at(&native->core.probes, pc)) {
            break;
        }
        fetch.first.physical += fetch.first_size;
    }
    return pc;
}

/* Copies bytes from one page, and returns NATIVE_PAUSED if it could. */
static enum native_stop fetch_bytes(struct native *native, uint32_t address, uint8_t *bytes,
                                    uint32_t size, struct native_mapping *mapping)
{
    if (!native->isa->translate(native, address, NATIVE_FETCH, mapping)) {
        return NATIVE_FAULT;
    }
    const uint8_t *ram = pmusim_ram_at(&native->wiring.bus->ram, mapping->physical, size);
    if (ram == NULL) {
        pmusim_fail(&native->core.crash,
                    "the guest ran into physical address 0x%" PRIx32 ", where there is no RAM",
                    mapping->physical);
        return NATIVE_CRASHED;
    }
    memcpy(bytes, ram, size);
    return NATIVE_PAUSED;
}

enum native_stop step_afresh(struct native *native)
{
    uint32_t pc = native->state.pc;
    uint8_t bytes[NATIVE_MAX_INSTRUCTION_BYTES];
    uint32_t size = sizeof bytes;
    uint32_t in_page = NATIVE_PAGE_BYTES - pc % NATIVE_PAGE_BYTES;
    in_page = in_page < size ? in_page : size;
    struct fetch fetch = {.first_size = in_page};
    enum native_stop stop = fetch_bytes(native, pc, bytes, in_page, &fetch.first);
    if (stop != NATIVE_PAUSED) {
        return stop;
    }
    struct native_decoded decoded;
    blocks_decode(native, pc, bytes, in_page, &decoded);
    if (decoded.instruction.size > in_page) {
        stop = fetch_bytes(native, pc + in_page, bytes + in_page, size - in_page, &fetch.second);
        if (stop != NATIVE_PAUSED) {
            return stop;
        }
        blocks_decode(native, pc, bytes, size, &decoded);
    } else {
        fetch.first_size = decoded.instruction.size;
    }
    return (step(native, pc, &decoded, &fetch) & OP_ABANDONED) ? NATIVE_FAULT : NATIVE_PAUSED;
}
