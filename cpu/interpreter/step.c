#include "cpu/interpreter/step.h"

#include "cpu/interpreter/follower.h"

#include <inttypes.h>

/* Where an instruction's bytes are. Those past `first_size` are in the next page. */
struct fetch {
    struct interpreter_mapping first;
    struct interpreter_mapping second;
    uint32_t first_size;
};

void step_report_branch(struct interpreter *interpreter, const struct pmusim_branch *branch)
{
    const struct pmusim_bus *bus = interpreter->wiring.bus;
    if (interpreter->state.core_follows_branches && !branch->is_trap) {
        interpreter->needs_core |= interpreter->isa->follow_branch(
            interpreter, (uint32_t)branch->from, (uint32_t)branch->to);
    }
    if (interpreter->counting.budget.reports_branches) {
        interpreter->needs_core |= bus->branch(bus->context, branch);
    }
}

static void model_memory(struct timing *timing, const struct interpreter_instruction *instruction,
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

static void tell_observer(struct interpreter *interpreter,
                          const struct interpreter_instruction *instruction)
{
    struct pmusim_instruction *record = &interpreter->record;
    record->events |= PMUSIM_EVENT_BIT(PMUSIM_CYCLES);
    record->attributes = instruction->attributes;
    record->return_pc = (uint32_t)(record->pc + instruction->size);
    record->flow = (enum pmusim_flow)instruction->flow;
    if (record->flow == PMUSIM_FLOW_RETURN &&
        !(record->events & PMUSIM_EVENT_BIT(PMUSIM_RETURNS))) {
        record->flow = PMUSIM_FLOW_JUMP;
    }
    record->retired = true;
    if (record->flow > PMUSIM_FLOW_JUMP) {
        record->stack_pointer = interpreter->isa->stack_pointer(interpreter);
    }
    timing_describe(&interpreter->timing, record);
    interpreter->observer->instruction(interpreter->observer->context, record);
}

static void retire(struct interpreter *interpreter,
                   const struct interpreter_instruction *instruction, const struct fetch *fetch,
                   bool taken)
{
    struct pmusim_instruction *record = &interpreter->record;
    uint32_t pc = (uint32_t)record->pc;
    record->events |= (pmusim_event_set)taken << PMUSIM_TAKEN_BRANCHES;
    if (interpreter->is_exact) {
        counting_retire(&interpreter->counting, record->level, record->events,
                        instruction->attributes, record->loads, record->stores);
    }
    if (interpreter->timing.state->models_memory) {
        model_memory(&interpreter->timing, instruction, fetch);
    }
    bool mispredicted = instruction->flow != PMUSIM_FLOW_NONE &&
                        step_predict(interpreter, instruction, pc, taken, interpreter->state.pc);
    if (interpreter->observer != NULL && interpreter->observer->instruction != NULL) {
        tell_observer(interpreter, instruction);
    }
    timing_commit(&interpreter->timing, &interpreter->counting, record->level);
    if (interpreter->is_exact && interpreter->core.following.follower != NULL) {
        interpreter_follower_step(interpreter, instruction, taken);
    }
    if (taken) {
        step_report_branch(interpreter,
                           &(struct pmusim_branch){.from = pc,
                                                   .to = interpreter->state.pc,
                                                   .from_level = record->level,
                                                   .to_level = interpreter->state.level,
                                                   .mispredicted = mispredicted});
    }
    if (interpreter->has_register_write) {
        const struct pmusim_bus *bus = interpreter->wiring.bus;
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, interpreter->register_address,
                   sizeof(uint32_t), interpreter->register_value);
    }
}

/* `decoded` is a copy, since the instruction may drop the block that it came from. */
static uint64_t step(struct interpreter *interpreter, uint32_t pc,
                     struct interpreter_decoded *decoded, const struct fetch *fetch)
{
    const struct interpreter_instruction *instruction = &decoded->instruction;
    struct pmusim_instruction *record = &interpreter->record;
    decoded->ops[instruction->op_count] = blocks_exit_to(pc + instruction->size);
    record->pc = pc;
    record->level = interpreter->state.level;
    record->events = instruction->events;
    record->loads = 0;
    record->stores = 0;
    record->store_value = 0;
    if (interpreter->observer != NULL && interpreter->observer->instruction != NULL) {
        record->origin = core_origin(&interpreter->core);
    }
    interpreter->has_register_write = false;
    interpreter->quick_pages = interpreter->pages.none;
    interpreter->core.last_pc = pc;

    uint64_t untaken = interpreter_untaken_mark(interpreter);
    uint64_t next = decoded->ops[0].run(interpreter, decoded->ops);
    bool taken =
        instruction->flow != PMUSIM_FLOW_NONE && interpreter_untaken_mark(interpreter) == untaken;
    if (interpreter->is_exact) {
        lanes_add(&interpreter->block_budget.left, LANE_UNTAKEN,
                  untaken - interpreter_untaken_mark(interpreter));
    }
    if (next & OP_ABANDONED) {
        timing_abandon(&interpreter->timing);
        return next;
    }
    interpreter->state.pc = (uint32_t)next;
    record->next_pc = interpreter->state.pc;
    interpreter->needs_core |= (instruction->traits & INTERPRETER_SYSTEM) != 0;
    retire(interpreter, instruction, fetch, taken);
    return next;
}

uint64_t step_through(struct interpreter *interpreter, const struct interpreter_block *block)
{
    uint64_t drops = interpreter->blocks.drops;
    const struct interpreter_instruction *instruction = block->instructions;
    const struct op *ops = block->ops;
    struct fetch fetch = {.first = block->mapping};
    uint64_t pc = block->pc;
    for (uint32_t left = block->count; left != 0; left--) {
        struct interpreter_decoded decoded;
        decoded.instruction = *instruction++;
        for (uint32_t i = 0; i < decoded.instruction.op_count; i++) {
            decoded.ops[i] = *ops++;
        }
        fetch.first_size = decoded.instruction.size;
        pc = step(interpreter, (uint32_t)pc, &decoded, &fetch);
        if ((pc & OP_ABANDONED) || interpreter->counting.spent || interpreter->needs_core ||
            interpreter->blocks.drops != drops || probes_stop_at(&interpreter->core.probes, pc)) {
            break;
        }
        fetch.first.physical += fetch.first_size;
    }
    return pc;
}

/* Copies bytes from one page, and returns INTERPRETER_PAUSED if it could. */
static enum interpreter_stop fetch_bytes(struct interpreter *interpreter, uint32_t address,
                                         uint8_t *bytes, uint32_t size,
                                         struct interpreter_mapping *mapping)
{
    if (!interpreter->isa->translate(interpreter, address, INTERPRETER_FETCH, mapping)) {
        return INTERPRETER_FAULT;
    }
    const uint8_t *ram = pmusim_ram_at(&interpreter->wiring.bus->ram, mapping->physical, size);
    if (ram == NULL) {
        pmusim_fail(&interpreter->core.crash,
                    "the guest ran into physical address 0x%" PRIx32 ", where there is no RAM",
                    mapping->physical);
        return INTERPRETER_CRASHED;
    }
    memcpy(bytes, ram, size);
    return INTERPRETER_PAUSED;
}

enum interpreter_stop step_afresh(struct interpreter *interpreter)
{
    uint32_t pc = interpreter->state.pc;
    uint8_t bytes[INTERPRETER_MAX_INSTRUCTION_BYTES];
    uint32_t size = sizeof bytes;
    uint32_t in_page = INTERPRETER_PAGE_BYTES - pc % INTERPRETER_PAGE_BYTES;
    in_page = in_page < size ? in_page : size;
    struct fetch fetch = {.first_size = in_page};
    enum interpreter_stop stop = fetch_bytes(interpreter, pc, bytes, in_page, &fetch.first);
    if (stop != INTERPRETER_PAUSED) {
        return stop;
    }
    struct interpreter_decoded decoded;
    blocks_decode(interpreter, pc, bytes, in_page, &decoded);
    if (decoded.instruction.size > in_page) {
        stop =
            fetch_bytes(interpreter, pc + in_page, bytes + in_page, size - in_page, &fetch.second);
        if (stop != INTERPRETER_PAUSED) {
            return stop;
        }
        blocks_decode(interpreter, pc, bytes, size, &decoded);
    } else {
        fetch.first_size = decoded.instruction.size;
    }
    return (step(interpreter, pc, &decoded, &fetch) & OP_ABANDONED) ? INTERPRETER_FAULT
                                                                    : INTERPRETER_PAUSED;
}
