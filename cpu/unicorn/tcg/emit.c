/* A whole block that ends in a conditional branch comes out like this:
 *
 *   code:            leave unless the PC is the block's own        these two only if it has been
 *   far_entry:       leave unless the TLB maps its page as before  reached from another page
 *   entry:           budget -= cost; leave if a lane is negative
 *                    the instructions
 *                    if (condition) goto link 0
 *                    budget -= one untaken branch; goto link 1
 *
 * Since the target of a jump checks its own page, links and jump tables stay valid whatever the
 * guest does to its mappings. */
#include "cpu/unicorn/tcg/emit.h"

static TCGContext *tcg_of(const struct emitter *self)
{
    return self->observation.tcg;
}

static struct block *block_of(const struct emitter *self)
{
    return self->observation.block;
}

static void emit_exit(TCGContext *tcg, enum block_exit kind, const void *pointer)
{
    tcg_gen_op1i(tcg, INDEX_op_exit_tb, (uintptr_t)pointer + kind);
}

static void emit_store_state(TCGContext *tcg, intptr_t offset, uint32_t value)
{
    TCGv_i32 word = tcg_const_i32(tcg, (int32_t)value);
    tcg_gen_st_i32(tcg, word, tcg->cpu_env, offset);
    tcg_temp_free_i32(tcg, word);
}

/* A label that stays even if no op leads to it. TCG would look for the jump to one with one use. */
static TCGLabel *new_entry(TCGContext *tcg)
{
    TCGLabel *label = gen_new_label(tcg);
    label->refs = 2;
    return label;
}

/* The budget. */

static void emit_charge(struct emitter *self, struct lanes cost, bool is_refund)
{
    TCGContext *tcg = tcg_of(self);
    if (tcg->tuned) {
        tcg_gen_op1i(tcg, is_refund ? INDEX_op_budget_add : INDEX_op_budget_sub,
                     (uintptr_t)buffer_cost(&self->buffer, cost));
        return;
    }
    TCGv_i64 word = tcg_temp_new_i64(tcg);
    for (intptr_t i = 0; i < 2; i++) {
        tcg_gen_ld_i64(tcg, word, tcg->cpu_env, STATE(budget) + 8 * i);
        tcg_gen_addi_i64(tcg, word, word, (int64_t)(is_refund ? cost.words[i] : -cost.words[i]));
        tcg_gen_st_i64(tcg, word, tcg->cpu_env, STATE(budget) + 8 * i);
    }
    tcg_temp_free_i64(tcg, word);
}

static void emit_budget_check(TCGContext *tcg, TCGLabel *overdrawn)
{
    if (tcg->tuned) {
        overdrawn->refs++;
        tcg_gen_op1i(tcg, INDEX_op_budget_check, label_arg(overdrawn));
        return;
    }
    TCGv_i64 low = tcg_temp_new_i64(tcg);
    TCGv_i64 high = tcg_temp_new_i64(tcg);
    tcg_gen_ld_i64(tcg, low, tcg->cpu_env, STATE(budget));
    tcg_gen_ld_i64(tcg, high, tcg->cpu_env, STATE(budget) + 8);
    tcg_gen_or_i64(tcg, low, low, high);
    tcg_gen_andi_i64(tcg, low, low, (int64_t)LANE_BORROWS);
    tcg_gen_brcondi_i64(tcg, TCG_COND_NE, low, 0, overdrawn);
}

/* Unicorn's callbacks. */

static uint64_t on_fetch(struct uc_runtime *runtime, uint64_t address, uint32_t operation)
{
    const struct emitter *self = (struct emitter *)runtime;
    MemOp memop = get_memop(operation);
    uint64_t value = 0;
    for (uint32_t i = 0; i < memop_size(memop); i++) {
        target_ulong offset = (target_ulong)(address + i - block_of(self)->key.pc);
        uint64_t byte = offset < block_of(self)->size ? self->bytes[offset] : 0;
        value = (memop & MO_BSWAP) ? value << 8 | byte : value | byte << 8 * i;
    }
    return value;
}

static void note_block(struct emitter *self)
{
    if (!self->notes_itself && block_of(self)->kind != BLOCK_STEP) {
        emit_store_state(tcg_of(self), STATE(last_block), block_of(self)->number);
    }
}

static void on_instruction(struct uc_runtime *runtime, uint64_t pc)
{
    struct emitter *self = (struct emitter *)runtime;
    const struct block *block = block_of(self);
    const struct instruction *instruction = &block->instructions[self->count];
    self->disagrees |= (target_ulong)block_pc_of(block, instruction) != pc;

    /* The block stores its number once its first instruction is sure to retire. If that one
     * faults, the last instruction that retired is still the previous block's. */
    bool cannot_fault = instruction == block->branch && (instruction->traits & TRAIT_CONDITIONAL) &&
                        !(instruction->traits & TRAIT_PREDICATED);
    if (self->count++ != 0 || (cannot_fault && block->count == 1)) {
        note_block(self);
        self->notes_itself = true;
    }
}

static void emit_position(const struct emitter *self)
{
    emit_store_state(tcg_of(self), STATE(position),
                     block_of(self)->number * MAX_BLOCK_INSTRUCTIONS + self->count - 1);
}

static void on_helper(struct uc_runtime *runtime)
{
    struct emitter *self = (struct emitter *)runtime;
    block_of(self)->instructions[self->count - 1].calls_helper = true;
    emit_position(self);
}

TCGLabel *emit_step_label(struct emitter *self)
{
    emit_position(self);
    self->step = self->step != NULL ? self->step : gen_new_label(tcg_of(self));
    return self->step;
}

static void emit_signal_check(struct emitter *self, TCGTemp *value)
{
    TCGContext *tcg = tcg_of(self);
    TCGv_i32 low = tcg_temp_new_i32(tcg);
    if (value->type == TCG_TYPE_I64) {
        tcg_gen_extrl_i64_i32(tcg, low, temp_tcgv_i64(tcg, value));
    } else {
        tcg_gen_mov_i32(tcg, low, temp_tcgv_i32(tcg, value));
    }
    tcg_gen_brcondi_i32(tcg, TCG_COND_EQ, low,
                        (int32_t)(*self->observation.client->observer)->signal,
                        emit_step_label(self));
    tcg_temp_free_i32(tcg, low);
}

/* The register from which the current instruction has computed an address; or else a temp. */
static TCGTemp *base_of(TCGContext *tcg, TCGTemp *address)
{
    for (TCGOp *op = tcg_last_op(tcg); !address->temp_global && op->opc != INDEX_op_insn_start;
         op = QTAILQ_PREV(op, link)) {
        const TCGOpDef *definition = &tcg->tcg_op_defs[op->opc];
        if (definition->nb_oargs == 1 && definition->nb_iargs != 0 &&
            arg_temp(op->args[0]) == address) {
            address = arg_temp(op->args[1]);
        }
    }
    return address;
}

/* A guess, on which only the speed depends. A compiler may use the frame pointer for anything. */
static bool is_on_stack(TCGContext *tcg, TCGTemp *address)
{
    const CPUArchState *env = tcg->cpu->env_ptr;
    const target_ulong *general = (const target_ulong *)((const uint8_t *)env + FRONTEND_PIN(0));
    TCGv base = (TCGv)temp_tcgv_i32(tcg, base_of(tcg, address));
    return base == tcg->FRONTEND_GLOBALS[FRONTEND_SP] ||
           (base == tcg->FRONTEND_GLOBALS[FRONTEND_FP(env)] &&
            general[FRONTEND_FP(env)] - general[FRONTEND_SP] < PAGE_BYTES / 4);
}

bool emit_access(struct emitter *self, TCGv address, uint32_t size, bool is_store)
{
    TCGContext *tcg = tcg_of(self);
    if (block_of(self)->kind == BLOCK_STEP) {
        return false;
    }
    bool is_stack = is_on_stack(tcg, tcgv_i32_temp(tcg, (TCGv_i32)address));
    if (block_of(self)->key.mode & (MODE_MODELS_MEMORY | MODE_OBSERVED)) {
        observe_emit_access(&self->observation, self->count - 1, address, size, is_store);
    }
    return is_stack;
}

static bool on_access(struct uc_runtime *runtime, TCGTemp *address, TCGTemp *value,
                      uint32_t operation)
{
    struct emitter *self = (struct emitter *)runtime;
    const struct block *block = block_of(self);
    uint32_t size = memop_size(get_memop(operation));
    bool is_stack =
        emit_access(self, (TCGv)temp_tcgv_i32(tcg_of(self), address), size, value != NULL);
    if ((block->key.mode & MODE_OBSERVED) && block->kind != BLOCK_STEP && value != NULL &&
        size == 4) {
        emit_signal_check(self, value);
    }
    return is_stack && frontend_is_user(get_mmuidx(operation)) == block->key.is_user;
}

/* The block's cost has all that the instruction does if its condition holds. */
static void on_condition(struct uc_runtime *runtime, bool holds)
{
    struct emitter *self = (struct emitter *)runtime;
    const struct block *block = block_of(self);
    const struct instruction *instruction = &block->instructions[self->count - 1];
    if (block->kind == BLOCK_STEP || !(instruction->traits & TRAIT_PREDICATED)) {
        return;
    }
    struct lanes cost = {{0, 0}};
    lanes_add(&cost, LANE_CALLS, (instruction->events >> PMUSIM_CALLS) & 1);
    lanes_add(&cost, LANE_RETURNS, (instruction->events >> PMUSIM_RETURNS) & 1);
    lanes_add(&cost, LANE_LOADS, instruction->loads);
    lanes_add(&cost, LANE_STORES, instruction->stores);
    emit_charge(self, cost, !holds);
    observe_emit_condition(&self->observation, self->count - 1, holds);
}

/* The engine undoes a branch to an address that is not canonical, so no observer may hear of it. */
static void emit_target_check(struct emitter *self)
{
#ifdef FRONTEND_ADDRESS_BITS
    TCGContext *tcg = tcg_of(self);
    if (block_of(self)->key.mode == 0 || !frontend_has_wide_addresses(&block_of(self)->key)) {
        return;
    }
    TCGv_i64 ip = tcg_temp_new_i64(tcg);
    TCGv_i64 canonical = tcg_temp_new_i64(tcg);
    self->stray = self->stray != NULL ? self->stray : gen_new_label(tcg);
    frontend_gen_get_ip(tcg, ip);
    tcg_gen_sextract_i64(tcg, canonical, ip, 0, FRONTEND_ADDRESS_BITS);
    tcg_gen_brcond_i64(tcg, TCG_COND_NE, ip, canonical, self->stray);
#else
    (void)self;
#endif
}

static void emit_edge(struct emitter *self, struct edge edge)
{
    if (block_of(self)->kind == BLOCK_STEP) {
        return;
    }
    if (self->edge_count == MAX_EDGES) {
        self->disagrees = true;
        return;
    }
    note_block(self);
    if (edge.is_indirect && block_of(self)->branch != NULL) {
        emit_target_check(self);
    }
    if (edge.is_untaken) {
        struct lanes cost = {{0, 0}};
        lanes_add(&cost, LANE_UNTAKEN, 1);
        emit_charge(self, cost, false);
    }
    self->edges[self->edge_count] = edge;
    observe_emit_edge(&self->observation, &self->edges[self->edge_count++]);
}

static void on_goto(struct uc_runtime *runtime, int path, uint64_t pc)
{
    struct emitter *self = (struct emitter *)runtime;
    TCGContext *tcg = tcg_of(self);
    struct block *block = block_of(self);
    emit_edge(self, (struct edge){.is_untaken = path == 1 && block->branch != NULL, .pc = pc});
    if (block->kind != BLOCK_WHOLE || self->link_count == 2) {
        frontend_gen_set_ip(tcg, pc - block->key.segment);
        emit_exit(tcg, EXIT_DONE, NULL);
        return;
    }
    uint32_t index = self->link_count++;
    block->links[index].leaves_page = pc / PAGE_BYTES != block->key.pc / PAGE_BYTES;
    self->stubs[index].label = new_entry(tcg);
    self->stubs[index].pc = pc;
    tcg_gen_goto_tb(tcg, index);
}

static void on_leave(struct uc_runtime *runtime)
{
    struct emitter *self = (struct emitter *)runtime;
    emit_edge(self, (struct edge){.is_indirect = true});
    emit_exit(tcg_of(self), EXIT_DONE, NULL);
}

static void on_goto_pc(struct uc_runtime *runtime)
{
    struct emitter *self = (struct emitter *)runtime;
    TCGContext *tcg = tcg_of(self);
    if (block_of(self)->kind != BLOCK_WHOLE) {
        on_leave(runtime);
        return;
    }
    emit_edge(self, (struct edge){.is_indirect = true});
    TCGv_i64 offset = tcg_temp_new_i64(tcg);
    TCGv_ptr code = tcg_temp_new_ptr(tcg);
    frontend_gen_selector(tcg, offset);
    tcg_gen_andi_i64(tcg, offset, offset, JUMP_TABLE_SIZE - 1);
    tcg_gen_shli_i64(tcg, offset, offset, 3);
    tcg_gen_trunc_i64_ptr(tcg, code, offset);
    tcg_gen_addi_ptr(tcg, code, code,
                     (intptr_t)buffer_jump_table(&self->buffer, &block_of(self)->key));
    tcg_gen_ld_ptr(tcg, code, code, 0);
    tcg_gen_op1i(tcg, INDEX_op_goto_ptr, tcgv_ptr_arg(tcg, code));
}

#ifdef FRONTEND_TRANSLATE
static int on_own(struct uc_runtime *runtime, bool *has_left)
{
    struct emitter *self = (struct emitter *)runtime;
    const struct instruction *instruction = &block_of(self)->instructions[self->count - 1];
    enum translation translation = FRONTEND_TRANSLATE(tcg_of(self), block_of(self), instruction,
                                                      self->bytes + instruction->offset);
    *has_left = translation == TRANSLATED_AND_LEFT;
    return translation != LEFT_TO_UNICORN ? instruction->size : 0;
}
#endif

void emit_open(struct emitter *self)
{
#ifdef FRONTEND_TRANSLATE
    self->runtime.gen_own = on_own;
#endif
    self->runtime.fetch = on_fetch;
    self->runtime.gen_insn = on_instruction;
    self->runtime.gen_access = on_access;
    self->runtime.gen_helper = on_helper;
    self->runtime.gen_condition = on_condition;
    self->runtime.gen_goto = on_goto;
    self->runtime.gen_goto_pc = on_goto_pc;
    self->runtime.gen_exit = on_leave;
#ifdef FRONTEND_EMITTER_STATE
    frontend_open_emitter(self);
#endif
}

/* The start and the end of a block. */

struct labels {
    TCGLabel *far_entry; /* or NULL */
    TCGLabel *entry;
    TCGLabel *elsewhere;
    TCGLabel *unmapped;
    TCGLabel *overdrawn;
};

static void emit_page_check(TCGContext *tcg, uint64_t address, uint64_t tag, TCGLabel *unmapped)
{
    TCGv_ptr table = tcg_temp_new_ptr(tcg);
    TCGv_i64 found = tcg_temp_new_i64(tcg);
    tcg_gen_ld_ptr(tcg, table, tcg->cpu_env,
                   TLB_MASK_TABLE_OFS((int)frontend_fetch_index(tcg->cpu->env_ptr)) +
                       (intptr_t)offsetof(CPUTLBDescFast, table));
    tcg_gen_ld_i64(tcg, found, table,
                   (intptr_t)(tlb_index_of(address) * sizeof(struct tlb_entry) +
                              offsetof(struct tlb_entry, code)));
    tcg_gen_brcondi_i64(tcg, TCG_COND_NE, found, (int64_t)tag, unmapped);
}

static struct labels emit_entries(struct emitter *self, bool is_far)
{
    TCGContext *tcg = tcg_of(self);
    const struct block *block = block_of(self);
    struct labels labels = {is_far ? new_entry(tcg) : NULL, new_entry(tcg), gen_new_label(tcg),
                            gen_new_label(tcg), gen_new_label(tcg)};
    if (is_far) {
        TCGv_i64 ip = tcg_temp_new_i64(tcg);
        frontend_gen_get_ip(tcg, ip);
        tcg_gen_brcondi_i64(tcg, TCG_COND_NE, ip, (int64_t)(block->key.pc - block->key.segment),
                            labels.elsewhere);
        gen_set_label(tcg, labels.far_entry);
        emit_page_check(tcg, block->key.pc, block->page_tags[0], labels.unmapped);
    }
    gen_set_label(tcg, labels.entry);
    if (block->second_page != NULL) {
        emit_page_check(tcg, (target_ulong)(block->key.pc + block->size - 1), block->page_tags[1],
                        labels.unmapped);
    }
    emit_charge(self, block->cost, false);
    emit_budget_check(tcg, labels.overdrawn);
    return labels;
}

/* TCG drops each of these that nothing leads to. */
static void emit_refusals(struct emitter *self, const struct labels *labels)
{
    TCGContext *tcg = tcg_of(self);
    const struct block *block = block_of(self);
    gen_set_label(tcg, labels->overdrawn);
    emit_charge(self, block->cost, true);
    frontend_gen_set_ip(tcg, block->key.pc - block->key.segment);
    emit_exit(tcg, EXIT_BUDGET, block);

    gen_set_label(tcg, labels->unmapped);
    frontend_gen_set_ip(tcg, block->key.pc - block->key.segment);
    emit_exit(tcg, EXIT_UNMAPPED, block);

    gen_set_label(tcg, labels->elsewhere);
    emit_exit(tcg, EXIT_INDIRECT, NULL);
}

static void emit_cold_code(struct emitter *self, const struct labels *labels)
{
    TCGContext *tcg = tcg_of(self);
    struct block *block = block_of(self);
    tcg_emit_op(tcg, INDEX_op_cold);
    if (block->kind == BLOCK_WHOLE) {
        emit_refusals(self, labels);
    }
    for (uint32_t i = 0; i < self->link_count; i++) {
        gen_set_label(tcg, self->stubs[i].label);
        frontend_gen_set_ip(tcg, self->stubs[i].pc - block->key.segment);
        emit_exit(tcg, EXIT_LINK, &block->links[i]);
    }
    for (uint32_t i = 0; i < self->edge_count; i++) {
        observe_emit_uncommon(&self->observation, &self->edges[i]);
    }
    if (self->stray != NULL) {
        gen_set_label(tcg, self->stray);
        emit_exit(tcg, EXIT_INDIRECT, NULL);
    }
    if (self->step != NULL) {
        gen_set_label(tcg, self->step);
        emit_exit(tcg, EXIT_STEP, NULL);
    }
}

static void record_addresses(struct emitter *self, const struct labels *labels,
                             const uintptr_t *jump_offsets)
{
    const TCGContext *tcg = tcg_of(self);
    struct block *block = block_of(self);
    block->code = block->entry = self->buffer.hot;
    if (labels->entry != NULL) {
        block->entry = (const uint8_t *)labels->entry->u.value_ptr;
    }
    if (labels->far_entry != NULL) {
        block->far_entry = labels->far_entry->u.value_ptr;
        block->jump_slot = buffer_jump_table(&self->buffer, &block->key) +
                           frontend_selector(&block->key) % JUMP_TABLE_SIZE;
    }
    for (uint32_t i = 0; i < self->link_count; i++) {
        block->links[i].jump = jump_offsets[i] != 0 ? self->buffer.hot + jump_offsets[i] : NULL;
        block->links[i].stub = self->stubs[i].label->u.value_ptr;
    }
    for (uint32_t i = 0; i < block->count; i++) {
        block->instructions[i].code_end = tcg->gen_insn_end_off[i];
#if TARGET_INSN_START_WORDS > 1
        block->instructions[i].lazy_state = (uint8_t)tcg->gen_insn_data[i][1];
#endif
    }
}

uint32_t emit_block(struct emitter *self, struct block *block, const uint8_t *bytes, bool is_far)
{
    TCGContext *tcg = tcg_of(self);
    TranslationBlock unicorns = {.pc = (target_ulong)block->key.pc,
                                 .cs_base = (target_ulong)block->key.segment,
                                 .flags = block->key.flags,
                                 .tc.ptr = self->buffer.hot};
    if (block->instructions->traits & TRAIT_HOST) {
        block->code = self->buffer.hot;
        return block->count;
    }
    self->observation.block = block;
    self->bytes = bytes;
    self->count = self->edge_count = self->link_count = block->site_count = 0;
    self->disagrees = self->notes_itself = false;
    self->step = self->stray = NULL;

    tcg_func_start(tcg);
    struct labels labels = {0};
    if (block->kind == BLOCK_WHOLE) {
        labels = emit_entries(self, is_far);
    }
    frontend_emit_block(tcg->cpu, &unicorns, (int)block->count);
    if (self->count != block->count) {
        return self->count;
    }
    if (self->disagrees || block->site_count > MAX_BLOCK_SITES) {
        return block->count / 2;
    }
#ifdef FRONTEND_FINISH
    FRONTEND_FINISH(tcg, block, bytes);
#endif
    emit_cold_code(self, &labels);

    uintptr_t jump_offsets[2] = {0, 0};
    tcg->tb_jmp_insn_offset = jump_offsets;
    tcg->tb_jmp_reset_offset = unicorns.jmp_reset_offset;
    int size = tcg_gen_code(tcg, &unicorns);
    if (size < 0) {
        return block->count / 2;
    }
    record_addresses(self, &labels, jump_offsets);
    self->buffer.hot += size;
    return block->count;
}
