#include "cpu/interpreter/follower.h"

#include <stdlib.h>

enum {
    MAX_CACHED_OPS = 1 << 22,
    MODE_SHIFT = 32,
    EPOCH_SHIFT = 40,
};

struct code_page {
    struct interpreter_block *blocks;
    struct code_page *older;
    struct code_page **place;
    uint64_t halfwords[INTERPRETER_PAGE_BYTES / 2 / 64]; /* a bit for each that has been decoded */
};

static struct code_page **place_of(struct interpreter *interpreter, uint32_t physical)
{
    const struct pmusim_ram *ram = &interpreter->wiring.bus->ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        uint64_t offset = physical - ram->banks[i].base;
        if (offset < ram->banks[i].size) {
            return &interpreter->blocks.pages[i][offset / INTERPRETER_PAGE_BYTES];
        }
    }
    return NULL;
}

bool blocks_open(struct interpreter *interpreter)
{
    struct blocks *blocks = &interpreter->blocks;
    const struct pmusim_ram *ram = &interpreter->wiring.bus->ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        blocks->pages[i] = calloc(ram->banks[i].size / INTERPRETER_PAGE_BYTES, sizeof(void *));
        if (blocks->pages[i] == NULL) {
            return false;
        }
    }
    blocks->no_block = calloc(1, sizeof *blocks->no_block);
    blocks->recent[0] = blocks->no_block;
    for (size_t filled = 1; filled < BLOCK_SLOTS; filled *= 2) {
        memcpy(blocks->recent + filled, blocks->recent,
               filled * sizeof(struct interpreter_block *));
    }
    blocks->context = (uint64_t)1 << EPOCH_SHIFT; /* no key is 0 */
    return blocks->no_block != NULL;
}

void blocks_close(struct interpreter *interpreter)
{
    blocks_drop_all(interpreter);
    for (size_t i = 0; i < PMUSIM_MAX_BANKS; i++) {
        free(interpreter->blocks.pages[i]);
    }
    free(interpreter->blocks.no_block);
}

static void empty_page(struct blocks *blocks, struct code_page *page)
{
    while (page->blocks != NULL) {
        struct interpreter_block *block = page->blocks;
        page->blocks = block->next_in_page;
        blocks->recent[block_slot(block->pc)] = blocks->no_block;
        free(block);
    }
    memset(page->halfwords, 0, sizeof page->halfwords);
    blocks->drops++;
}

bool blocks_page_has_code(struct interpreter *interpreter, uint32_t physical)
{
    const struct code_page *page = *place_of(interpreter, physical);
    return page != NULL && page->blocks != NULL;
}

void blocks_drop_page(struct interpreter *interpreter, uint32_t physical)
{
    if (blocks_page_has_code(interpreter, physical)) {
        empty_page(&interpreter->blocks, *place_of(interpreter, physical));
        pages_flush(&interpreter->pages); /* so that it becomes quick to write again */
    }
}

void blocks_drop_all(struct interpreter *interpreter)
{
    struct blocks *blocks = &interpreter->blocks;
    while (blocks->newest_page != NULL) {
        struct code_page *page = blocks->newest_page;
        blocks->newest_page = page->older;
        empty_page(blocks, page);
        *page->place = NULL;
        free(page);
    }
    blocks->op_count = 0;
}

bool blocks_cover(struct interpreter *interpreter, uint32_t physical, uint32_t size)
{
    const struct code_page *page = *place_of(interpreter, physical);
    uint32_t offset = physical % INTERPRETER_PAGE_BYTES;
    for (uint32_t i = offset / 2; page != NULL && i <= (offset + size - 1) / 2; i++) {
        if ((page->halfwords[i / 64] >> (i % 64)) & 1) {
            return true;
        }
    }
    return false;
}

void blocks_set_mode(struct interpreter *interpreter)
{
    uint64_t *context = &interpreter->blocks.context;
    *context = *context >> EPOCH_SHIFT << EPOCH_SHIFT | (uint64_t)interpreter->state.mode
                                                            << MODE_SHIFT;
}

void blocks_invalidate_keys(struct interpreter *interpreter)
{
    struct blocks *blocks = &interpreter->blocks;
    blocks->context += (uint64_t)1 << EPOCH_SHIFT;
    if (blocks->context & OP_ABANDONED) {
        blocks_drop_all(interpreter);
        blocks->context = (uint64_t)1 << EPOCH_SHIFT;
        blocks_set_mode(interpreter);
    }
}

/* A jump or call that the predictor never sees is one whose target it could not know. */
static pmusim_attributes branch_attributes(const struct interpreter_instruction *branch)
{
    uint32_t attributes = (branch->branch_kind & BRANCH_CONDITIONAL) ? PMUSIM_IS_CONDITIONAL : 0;
    if (branch->flow == PMUSIM_FLOW_JUMP || branch->flow == PMUSIM_FLOW_CALL) {
        bool is_indirect = (branch->branch_kind & (BRANCH_INDIRECT | BRANCH_UNPREDICTED)) != 0;
        attributes |= is_indirect ? PMUSIM_IS_INDIRECT : PMUSIM_IS_DIRECT;
    }
    return (pmusim_attributes)attributes;
}

void blocks_decode(struct interpreter *interpreter, uint32_t pc, const uint8_t *bytes,
                   uint32_t available, struct interpreter_decoded *decoded)
{
    static const struct {
        pmusim_event_set events;
        uint8_t branch_kind;
    } flows[] = {
        [PMUSIM_FLOW_CALL] = {PMUSIM_EVENT_BIT(PMUSIM_CALLS), BRANCH_CALL},
        [PMUSIM_FLOW_RETURN] = {PMUSIM_EVENT_BIT(PMUSIM_RETURNS), BRANCH_RETURN | BRANCH_INDIRECT},
        [PMUSIM_FLOW_TRAP] = {0, BRANCH_UNPREDICTED},
        [PMUSIM_FLOW_TRAP_RETURN] = {0, BRANCH_UNPREDICTED},
    };
    uint8_t padded[INTERPRETER_MAX_INSTRUCTION_BYTES] = {0};
    memcpy(padded, bytes, available < sizeof padded ? available : sizeof padded);
    *decoded = (struct interpreter_decoded){0};
    interpreter->isa->decode(interpreter, pc, padded, decoded);

    struct interpreter_instruction *instruction = &decoded->instruction;
    instruction->events |= PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | flows[instruction->flow].events;
    instruction->branch_kind |= flows[instruction->flow].branch_kind;
    if (instruction->flow != PMUSIM_FLOW_NONE) {
        instruction->events |= PMUSIM_EVENT_BIT(PMUSIM_BRANCHES);
        instruction->attributes |= branch_attributes(instruction);
        instruction->traits |= INTERPRETER_ENDS_BLOCK;
    }
    for (uint32_t i = 0; i < instruction->op_count; i++) {
        decoded->ops[i].pc = pc;
    }
}

static uint64_t exit_block(struct interpreter *interpreter, const struct op *op)
{
    (void)interpreter;
    return op->pc;
}

struct op blocks_exit_to(uint32_t pc)
{
    return (struct op){.run = exit_block, .pc = pc};
}

/* An instruction that is always stepped gets a block to itself. */
static struct interpreter_block *decode_block(struct interpreter *interpreter, uint32_t pc,
                                              const uint8_t *bytes)
{
    struct interpreter_instruction instructions[INTERPRETER_MAX_BLOCK_INSTRUCTIONS];
    struct op ops[INTERPRETER_MAX_BLOCK_INSTRUCTIONS * INTERPRETER_MAX_OPS + 1];
    uint32_t available = INTERPRETER_PAGE_BYTES - pc % INTERPRETER_PAGE_BYTES;
    uint32_t count = 0;
    uint32_t op_count = 0;
    uint32_t size = 0;
    for (bool open = true;
         open && count < INTERPRETER_MAX_BLOCK_INSTRUCTIONS && size < available;) {
        struct interpreter_decoded decoded;
        const struct interpreter_instruction *instruction = &decoded.instruction;
        blocks_decode(interpreter, pc + size, bytes + size, available - size, &decoded);
        bool is_stepped = (instruction->traits & (INTERPRETER_SYSTEM | INTERPRETER_VARIABLE)) != 0;
        if (instruction->size > available - size || (is_stepped && count != 0)) {
            break;
        }
        instructions[count++] = *instruction;
        memcpy(ops + op_count, decoded.ops, instruction->op_count * sizeof *ops);
        op_count += instruction->op_count;
        size += instruction->size;
        open = instruction->traits == 0;
    }
    ops[op_count++] = blocks_exit_to(pc + size);

    size_t ops_size = op_count * sizeof *ops;
    struct interpreter_block *block =
        count == 0 ? NULL : calloc(1, sizeof *block + ops_size + count * sizeof *instructions);
    if (block != NULL) {
        block->pc = pc;
        block->last_pc = pc + size - instructions[count - 1].size;
        block->count = count;
        block->mode = interpreter->state.mode;
        block->instructions = (struct interpreter_instruction *)(block->ops + op_count);
        memcpy(block->ops, ops, ops_size);
        memcpy(block->instructions, instructions, count * sizeof *instructions);
        interpreter->blocks.op_count += op_count;
        if (interpreter->core.following.follower != NULL) {
            interpreter_follower_describe(interpreter, block);
        }
    }
    return block;
}

static struct interpreter_block *add_block(struct interpreter *interpreter,
                                           struct code_page **place, uint32_t pc, uint32_t physical)
{
    if (*place == NULL) {
        *place = calloc(1, sizeof **place);
        if (*place == NULL) {
            return NULL;
        }
        **place = (struct code_page){.older = interpreter->blocks.newest_page, .place = place};
        interpreter->blocks.newest_page = *place;
    }
    struct code_page *page = *place;
    struct interpreter_block *block =
        decode_block(interpreter, pc, pmusim_ram_at(&interpreter->wiring.bus->ram, physical, 1));
    if (block == NULL) {
        return NULL;
    }
    if (page->blocks == NULL) {
        pages_flush(&interpreter->pages); /* it may be quick to write */
    }
    block->next_in_page = page->blocks;
    page->blocks = block;

    uint32_t last = block->last_pc + block->instructions[block->count - 1].size - 1;
    for (uint32_t i = pc % INTERPRETER_PAGE_BYTES / 2; i <= last % INTERPRETER_PAGE_BYTES / 2;
         i++) {
        page->halfwords[i / 64] |= (uint64_t)1 << (i % 64);
    }
    return block;
}

struct lanes blocks_cost_from(const struct interpreter *interpreter,
                              const struct interpreter_block *block, uint32_t pc)
{
    struct lanes cost = {{0, 0}};
    uint32_t offset = 0;
    for (uint32_t i = 0; i < block->count; offset += block->instructions[i++].size) {
        const struct interpreter_instruction *instruction = &block->instructions[i];
        if (offset >= pc - block->pc) {
            lanes_add_instruction(&cost, interpreter->state.level, instruction->events,
                                  instruction->loads, instruction->stores);
        }
    }
    return cost;
}

/* Decides whether the block may run whole under the current budget and probes. */
static void set_cost(const struct interpreter *interpreter, struct interpreter_block *block)
{
    block->must_step =
        interpreter->core.probes.set.watchpoint_count != 0 ||
        probes_break_within(&interpreter->core.probes, block->pc, block->last_pc - block->pc + 1);
    for (uint32_t i = 0; i < block->count; i++) {
        const struct interpreter_instruction *instruction = &block->instructions[i];
        block->must_step |=
            (instruction->traits & (INTERPRETER_SYSTEM | INTERPRETER_VARIABLE)) != 0 ||
            ((instruction->events | instruction->possible_events) &
             interpreter->blocks.stepped_events) != 0 ||
            (lanes_unusual_attributes(instruction->events, instruction->attributes,
                                      instruction->loads, instruction->stores) &
             interpreter->blocks.stepped_attributes) != 0;
    }
    block->cost =
        block->must_step ? LANES_NEVER_FIT : blocks_cost_from(interpreter, block, block->pc);
}

struct interpreter_block *blocks_find(struct interpreter *interpreter, uint32_t pc)
{
    struct blocks *blocks = &interpreter->blocks;
    struct interpreter_block *block = blocks->recent[block_slot(pc)];
    if (block->key == (blocks->context | pc)) {
        return block;
    }
    if (blocks->op_count > MAX_CACHED_OPS) {
        blocks_drop_all(interpreter);
    }
    struct interpreter_mapping mapping;
    struct code_page **place =
        interpreter->isa->translate(interpreter, pc, INTERPRETER_FETCH, &mapping)
            ? place_of(interpreter, mapping.physical)
            : NULL;
    if (place == NULL) {
        return NULL;
    }
    block = *place != NULL ? (*place)->blocks : NULL;
    while (block != NULL && (block->pc != pc || block->mode != interpreter->state.mode)) {
        block = block->next_in_page;
    }
    block = block != NULL ? block : add_block(interpreter, place, pc, mapping.physical);
    if (block != NULL) {
        block->key = blocks->context | pc;
        block->mapping = mapping;
        set_cost(interpreter, block);
        blocks->recent[block_slot(pc)] = block;
    }
    return block;
}
