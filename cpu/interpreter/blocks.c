#include "cpu/interpreter/follower.h"

#include <stdlib.h>

enum {
    MAX_CACHED_OPS = 1 << 22,
    MODE_SHIFT = 32,
    EPOCH_SHIFT = 40,
};

struct code_page {
    struct native_block *blocks;
    struct code_page *older;
    struct code_page **place;
    uint64_t halfwords[NATIVE_PAGE_BYTES / 2 / 64]; /* a bit for each that has been decoded */
};

static struct code_page **place_of(struct native *native, uint32_t physical)
{
    const struct pmusim_ram *ram = &native->wiring.bus->ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        uint64_t offset = physical - ram->banks[i].base;
        if (offset < ram->banks[i].size) {
            return &native->blocks.pages[i][offset / NATIVE_PAGE_BYTES];
        }
    }
    return NULL;
}

bool blocks_open(struct native *native)
{
    struct blocks *blocks = &native->blocks;
    const struct pmusim_ram *ram = &native->wiring.bus->ram;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        blocks->pages[i] = calloc(ram->banks[i].size / NATIVE_PAGE_BYTES, sizeof(void *));
        if (blocks->pages[i] == NULL) {
            return false;
        }
    }
    blocks->no_block = calloc(1, sizeof *blocks->no_block);
    blocks->recent[0] = blocks->no_block;
    for (size_t filled = 1; filled < BLOCK_SLOTS; filled *= 2) {
        memcpy(blocks->recent + filled, blocks->recent, filled * sizeof(struct native_block *));
    }
    blocks->context = (uint64_t)1 << EPOCH_SHIFT; /* no key is 0 */
    return blocks->no_block != NULL;
}

void blocks_close(struct native *native)
{
    blocks_drop_all(native);
    for (size_t i = 0; i < PMUSIM_MAX_BANKS; i++) {
        free(native->blocks.pages[i]);
    }
    free(native->blocks.no_block);
}

static void empty_page(struct blocks *blocks, struct code_page *page)
{
    while (page->blocks != NULL) {
        struct native_block *block = page->blocks;
        page->blocks = block->next_in_page;
        blocks->recent[block_slot(block->pc)] = blocks->no_block;
        free(block);
    }
    memset(page->halfwords, 0, sizeof page->halfwords);
    blocks->drops++;
}

bool blocks_page_has_code(struct native *native, uint32_t physical)
{
    const struct code_page *page = *place_of(native, physical);
    return page != NULL && page->blocks != NULL;
}

void blocks_drop_page(struct native *native, uint32_t physical)
{
    if (blocks_page_has_code(native, physical)) {
        empty_page(&native->blocks, *place_of(native, physical));
        pages_flush(&native->pages); /* so that it becomes quick to write again */
    }
}

void blocks_drop_all(struct native *native)
{
    struct blocks *blocks = &native->blocks;
    while (blocks->newest_page != NULL) {
        struct code_page *page = blocks->newest_page;
        blocks->newest_page = page->older;
        empty_page(blocks, page);
        *page->place = NULL;
        free(page);
    }
    blocks->op_count = 0;
}

bool blocks_cover(struct native *native, uint32_t physical, uint32_t size)
{
    const struct code_page *page = *place_of(native, physical);
    uint32_t offset = physical % NATIVE_PAGE_BYTES;
    for (uint32_t i = offset / 2; page != NULL && i <= (offset + size - 1) / 2; i++) {
        if ((page->halfwords[i / 64] >> (i % 64)) & 1) {
            return true;
        }
    }
    return false;
}

void blocks_set_mode(struct native *native)
{
    uint64_t *context = &native->blocks.context;
    *context = *context >> EPOCH_SHIFT << EPOCH_SHIFT | (uint64_t)native->state.mode << MODE_SHIFT;
}

void blocks_doubt(struct native *native)
{
    struct blocks *blocks = &native->blocks;
    blocks->context += (uint64_t)1 << EPOCH_SHIFT;
    if (blocks->context & OP_ABANDONED) {
        blocks_drop_all(native);
        blocks->context = (uint64_t)1 << EPOCH_SHIFT;
        blocks_set_mode(native);
    }
}

void blocks_decode(struct native *native, uint32_t pc, const uint8_t *bytes, uint32_t available,
                   struct native_decoded *decoded)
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
    uint8_t padded[NATIVE_MAX_INSTRUCTION_BYTES] = {0};
    memcpy(padded, bytes, available < sizeof padded ? available : sizeof padded);
    *decoded = (struct native_decoded){0};
    native->isa->decode(native, pc, padded, decoded);

    struct native_instruction *instruction = &decoded->instruction;
    instruction->events |= PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | flows[instruction->flow].events;
    instruction->branch_kind |= flows[instruction->flow].branch_kind;
    if (instruction->flow != PMUSIM_FLOW_NONE) {
        instruction->events |= PMUSIM_EVENT_BIT(PMUSIM_BRANCHES);
        instruction->traits |= NATIVE_ENDS_BLOCK;
    }
    for (uint32_t i = 0; i < instruction->op_count; i++) {
        decoded->ops[i].pc = pc;
    }
}

static uint64_t exit_block(struct native *native, const struct op *op)
{
    (void)native;
    return op->pc;
}

struct op blocks_exit_to(uint32_t pc)
{
    return (struct op){.run = exit_block, .pc = pc};
}

/* An instruction that is always stepped gets a block to itself. */
static struct native_block *decode_block(struct native *native, uint32_t pc, const uint8_t *bytes)
{
    struct native_instruction instructions[NATIVE_MAX_BLOCK_INSTRUCTIONS];
    struct op ops[NATIVE_MAX_BLOCK_INSTRUCTIONS * NATIVE_MAX_OPS + 1];
    uint32_t available = NATIVE_PAGE_BYTES - pc % NATIVE_PAGE_BYTES;
    uint32_t count = 0;
    uint32_t op_count = 0;
    uint32_t size = 0;
    for (bool open = true; open && count < NATIVE_MAX_BLOCK_INSTRUCTIONS && size < available;) {
        struct native_decoded decoded;
        const struct native_instruction *instruction = &decoded.instruction;
        blocks_decode(native, pc + size, bytes + size, available - size, &decoded);
        bool is_stepped = (instruction->traits & (NATIVE_SYSTEM | NATIVE_VARIABLE)) != 0;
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
    struct native_block *block =
        count == 0 ? NULL : calloc(1, sizeof *block + ops_size + count * sizeof *instructions);
    if (block != NULL) {
        block->pc = pc;
        block->last_pc = pc + size - instructions[count - 1].size;
        block->count = count;
        block->mode = native->state.mode;
        block->instructions = (struct native_instruction *)(block->ops + op_count);
        memcpy(block->ops, ops, ops_size);
        memcpy(block->instructions, instructions, count * sizeof *instructions);
        native->blocks.op_count += op_count;
        if (native->core.passages.follower != NULL) {
            native_passage_describe(native, block);
        }
    }
    return block;
}

static struct native_block *add_block(struct native *native, struct code_page **place, uint32_t pc,
                                      uint32_t physical)
{
    if (*place == NULL) {
        *place = calloc(1, sizeof **place);
        if (*place == NULL) {
            return NULL;
        }
        **place = (struct code_page){.older = native->blocks.newest_page, .place = place};
        native->blocks.newest_page = *place;
    }
    struct code_page *page = *place;
    struct native_block *block =
        decode_block(native, pc, pmusim_ram_at(&native->wiring.bus->ram, physical, 1));
    if (block == NULL) {
        return NULL;
    }
    if (page->blocks == NULL) {
        pages_flush(&native->pages); /* it may be quick to write */
    }
    block->next_in_page = page->blocks;
    page->blocks = block;

    uint32_t last = block->last_pc + block->instructions[block->count - 1].size - 1;
    for (uint32_t i = pc % NATIVE_PAGE_BYTES / 2; i <= last % NATIVE_PAGE_BYTES / 2; i++) {
        page->halfwords[i / 64] |= (uint64_t)1 << (i % 64);
    }
    return block;
}

struct fuel blocks_cost_from(const struct native *native, const struct native_block *block,
                             uint32_t pc)
{
    struct fuel cost = {{0, 0}};
    uint32_t offset = 0;
    for (uint32_t i = 0; i < block->count; offset += block->instructions[i++].size) {
        const struct native_instruction *instruction = &block->instructions[i];
        if (offset >= pc - block->pc) {
            fuel_add_instruction(&cost, native->state.level, instruction->events,
                                 instruction->loads, instruction->stores);
        }
    }
    return cost;
}

static void price(const struct native *native, struct native_block *block)
{
    block->must_step =
        native->core.probes.set.watchpoint_count != 0 ||
        probes_break_within(&native->core.probes, block->pc, block->last_pc - block->pc + 1);
    for (uint32_t i = 0; i < block->count; i++) {
        const struct native_instruction *instruction = &block->instructions[i];
        block->must_step |=
            (instruction->traits & (NATIVE_SYSTEM | NATIVE_VARIABLE)) != 0 ||
            ((instruction->events | instruction->possible_events) & native->blocks.priced_for) != 0;
    }
    block->cost = block->must_step ? FUEL_NEVER : blocks_cost_from(native, block, block->pc);
}

struct native_block *blocks_find(struct native *native, uint32_t pc)
{
    struct blocks *blocks = &native->blocks;
    struct native_block *block = blocks->recent[block_slot(pc)];
    if (block->key == (blocks->context | pc)) {
        return block;
    }
    if (blocks->op_count > MAX_CACHED_OPS) {
        blocks_drop_all(native);
    }
    struct native_mapping mapping;
    struct code_page **place = native->isa->translate(native, pc, NATIVE_FETCH, &mapping)
                                   ? place_of(native, mapping.physical)
                                   : NULL;
    if (place == NULL) {
        return NULL;
    }
    block = *place != NULL ? (*place)->blocks : NULL;
    while (block != NULL && (block->pc != pc || block->mode != native->state.mode)) {
        block = block->next_in_page;
    }
    block = block != NULL ? block : add_block(native, place, pc, mapping.physical);
    if (block != NULL) {
        block->key = blocks->context | pc;
        block->mapping = mapping;
        price(native, block);
        blocks->recent[block_slot(pc)] = block;
    }
    return block;
}
