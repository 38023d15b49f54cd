/* A block's instructions in turn; and jumps, accesses and CSRs. */
#include "cpu/unicorn/tcg/riscv/translation.h"

static uint64_t wrap(const struct translator *self, uint64_t address)
{
    return self->is_64_bit ? address : (uint32_t)address;
}

static void set_constant(struct translator *self, uint64_t value)
{
    tcg_gen_movi_i64(self->tcg, destination(self),
                     self->is_64_bit ? (int64_t)value : (int32_t)value);
}

/* Jumps. */

enum { PATH_TAKEN, PATH_NEXT };

static void go_to(struct translator *self, int path, int32_t offset)
{
    struct uc_runtime *runtime = &self->emitter->runtime;
    runtime->gen_goto(runtime, path, wrap(self, self->pc + (uint64_t)offset));
}

static void emit_branch(struct translator *self)
{
    static const TCGCond conditions[] = {TCG_COND_EQ, TCG_COND_NE,  [4] = TCG_COND_LT,
                                         TCG_COND_GE, TCG_COND_LTU, TCG_COND_GEU};
    const struct riscv_instruction *branch = &self->instruction;
    TCGLabel *taken = gen_new_label(self->tcg);
    tcg_gen_brcond_i64(self->tcg, conditions[branch->funct3], source(self, branch->rs1),
                       source(self, branch->rs2), taken);
    go_to(self, PATH_NEXT, branch->size);
    gen_set_label(self->tcg, taken);
    go_to(self, PATH_TAKEN, branch->immediate);
}

static void emit_indirect_jump(struct translator *self)
{
    tcg_gen_andi_i64(self->tcg, self->tcg->cpu_pc, riscv_emit_address(self), -2);
    set_constant(self, self->pc + self->instruction.size);
    self->emitter->runtime.gen_goto_pc(&self->emitter->runtime);
}

/* Accesses. */

TCGv_i64 riscv_emit_address(struct translator *self)
{
    TCGv_i64 address = new_temp(self);
    tcg_gen_addi_i64(self->tcg, address, source(self, self->instruction.rs1),
                     self->instruction.immediate);
    if (!self->is_64_bit) {
        tcg_gen_ext32u_i64(self->tcg, address, address);
    }
    return address;
}

static MemOp access_of(const struct translator *self)
{
    uint32_t funct3 = self->instruction.funct3;
    return (MemOp)(MO_LE | (funct3 & MO_SIZE) | (funct3 < MO_64 ? MO_SIGN : 0));
}

static void emit_load_reserved(struct translator *self)
{
    TCGv_i64 address = riscv_emit_address(self);
    TCGv_i64 value = new_temp(self);
    tcg_gen_qemu_ld_i64(self->tcg, value, address, self->mmu_index, access_of(self) | MO_ALIGN);
    store(self->tcg, address, self->tcg->cpu_env, REGISTER(reservation), 8);
    tcg_gen_mov_i64(self->tcg, destination(self), value);
}

/* A misaligned one goes on to its store, which faults. */
static void emit_store_conditional(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    TCGLabel *failed = gen_new_label(tcg);
    TCGLabel *done = gen_new_label(tcg);
    TCGv_i64 address = riscv_emit_address(self);
    TCGv_i64 wanted = new_temp(self);
    TCGv_i64 low_bits = new_temp(self);
    tcg_gen_ld_i64(tcg, wanted, tcg->cpu_env, REGISTER(reservation));
    tcg_gen_andi_i64(tcg, low_bits, address, memop_size(access_of(self)) - 1);
    tcg_gen_movcond_i64(tcg, TCG_COND_EQ, wanted, low_bits, new_constant(self, 0), wanted, address);
    tcg_gen_brcond_i64(tcg, TCG_COND_NE, address, wanted, failed);
    tcg_gen_qemu_st_i64(tcg, source(self, self->instruction.rs2), riscv_emit_address(self),
                        self->mmu_index, access_of(self) | MO_ALIGN);
    set_constant(self, 0);
    tcg_gen_br(tcg, done);
    gen_set_label(tcg, failed);
    set_constant(self, 1);
    gen_set_label(tcg, done);
    store(tcg, new_constant(self, NO_RESERVATION), tcg->cpu_env, REGISTER(reservation), 8);
}

/* One host thread runs all harts, so a load and a store are atomic. */
static void emit_atomic(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    MemOp access = access_of(self) | MO_ALIGN;
    TCGv_i64 old = new_temp(self);
    TCGv_i64 value = new_temp(self);
    tcg_gen_qemu_ld_i64(tcg, old, riscv_emit_address(self), self->mmu_index, access);
    (memop_size(access) == 4 ? tcg_gen_ext32s_i64
                             : tcg_gen_mov_i64)(tcg, value, source(self, self->instruction.rs2));
    riscv_emit_arithmetic(self, value, old, value, false);
    tcg_gen_qemu_st_i64(tcg, value, riscv_emit_address(self), self->mmu_index, access);
    tcg_gen_mov_i64(tcg, destination(self), old);
}

/* CSRs. */

void riscv_emit_float_dirty(struct translator *self)
{
    if (!self->is_float_dirty) {
        TCGv_i64 status = new_temp(self);
        tcg_gen_ld_i64(self->tcg, status, self->tcg->cpu_env, REGISTER(csrs[SLOT_STATUS]));
        tcg_gen_ori_i64(self->tcg, status, status,
                        (int64_t)(STATUS_FS | riscv_top_bit(self->is_64_bit)));
        tcg_gen_st_i64(self->tcg, status, self->tcg->cpu_env, REGISTER(csrs[SLOT_STATUS]));
        self->is_float_dirty = true;
    }
}

/* The bits of the slot that a write changes. */
static TCGv_i64 emit_changes(struct translator *self, const struct riscv_csr *csr, TCGv_i64 old)
{
    TCGContext *tcg = self->tcg;
    const struct riscv_instruction *write = &self->instruction;
    TCGv_i64 changes = new_temp(self);
    tcg_gen_shli_i64(tcg, changes,
                     (write->funct3 & 4) ? new_constant(self, write->rs1)
                                         : source(self, write->rs1),
                     csr->shift);
    (write->encoding->operation == RISCV_CSR_WRITE ? tcg_gen_xor_i64
     : write->encoding->operation == RISCV_CSR_SET ? tcg_gen_andc_i64
                                                   : tcg_gen_and_i64)(tcg, changes, changes, old);
    tcg_gen_andi_i64(tcg, changes, changes, (int64_t)wrap(self, csr->writable));
    return changes;
}

/* The core executes a write that changes more than quiet bits. */
static void emit_csr(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    const struct riscv_csr *csr =
        riscv_find_csr((uint32_t)self->instruction.immediate, self->is_64_bit);
    intptr_t slot = REGISTER(csrs) + 8 * (intptr_t)csr->slot;
    TCGv_i64 old = new_temp(self);
    tcg_gen_ld_i64(tcg, old, tcg->cpu_env, slot);
    if (riscv_writes_csr(&self->instruction)) {
        TCGv_i64 changes = emit_changes(self, csr, old);
        TCGv_i64 watched = new_constant(self, ~csr->quiet);
        if (csr->slot == SLOT_STATUS) {
            tcg_gen_ld_i64(tcg, watched, tcg->cpu_env, REGISTER(watched_status));
            tcg_gen_ori_i64(tcg, watched, watched, (int64_t)~csr->quiet);
        }
        if (csr->quiet != UINT64_MAX) {
            tcg_gen_and_i64(tcg, watched, watched, changes);
            tcg_gen_brcondi_i64(tcg, TCG_COND_NE, watched, 0, emit_step_label(self->emitter));
        }
        tcg_gen_xor_i64(tcg, changes, changes, old);
        tcg_gen_st_i64(tcg, changes, tcg->cpu_env, slot);
        if (csr->slot == SLOT_FCSR) {
            riscv_emit_float_dirty(self);
        }
    }
    tcg_gen_andi_i64(tcg, old, old, (int64_t)csr->readable);
    tcg_gen_shri_i64(tcg, old, old, csr->shift);
    (self->is_64_bit ? tcg_gen_mov_i64 : tcg_gen_ext32s_i64)(tcg, destination(self), old);
}

/* The rest. */

static void emit_computation(struct translator *self)
{
    const struct riscv_instruction *instruction = &self->instruction;
    const struct riscv_encoding *encoding = instruction->encoding;
    if (encoding->format == RISCV_FORMAT_ATOMIC) {
        emit_atomic(self);
        return;
    }
    TCGv_i64 first = source(self, instruction->rs1);
    if (encoding->flags & RISCV_UNSIGNED_WORD) {
        TCGv_i64 word = new_temp(self);
        tcg_gen_ext32u_i64(self->tcg, word, first);
        first = word;
    }
    riscv_emit_arithmetic(self, destination(self), first,
                          encoding->format == RISCV_FORMAT_R
                              ? source(self, instruction->rs2)
                              : new_constant(self, (uint64_t)instruction->immediate),
                          !self->is_64_bit || (encoding->flags & RISCV_WORD));
}

static void emit_instruction(struct translator *self)
{
    const struct riscv_instruction *instruction = &self->instruction;
    switch (instruction->encoding->operation) {
    case RISCV_CSR_WRITE:
    case RISCV_CSR_SET:
    case RISCV_CSR_CLEAR:
        emit_csr(self);
        break;
    case RISCV_FENCE:
    case RISCV_PAUSE:
        break;
    case RISCV_JAL:
        set_constant(self, self->pc + instruction->size);
        go_to(self, PATH_TAKEN, instruction->immediate);
        break;
    case RISCV_JALR:
        emit_indirect_jump(self);
        break;
    case RISCV_BRANCH:
        emit_branch(self);
        break;
    case RISCV_LUI:
        set_constant(self, (uint64_t)instruction->immediate);
        break;
    case RISCV_AUIPC:
        set_constant(self, self->pc + (uint64_t)instruction->immediate);
        break;
    case RISCV_LOAD:
        tcg_gen_qemu_ld_i64(self->tcg, destination(self), riscv_emit_address(self), self->mmu_index,
                            access_of(self));
        break;
    case RISCV_STORE:
        tcg_gen_qemu_st_i64(self->tcg, source(self, instruction->rs2), riscv_emit_address(self),
                            self->mmu_index, access_of(self));
        break;
    case RISCV_LR:
        emit_load_reserved(self);
        break;
    case RISCV_SC:
        emit_store_conditional(self);
        break;
    default:
        (instruction->encoding->operation >= RISCV_FLOAD ? riscv_emit_float
                                                         : emit_computation)(self);
    }
}

void frontend_emit_block(CPUState *cpu, TranslationBlock *unicorns, int count)
{
    struct emitter *emitter = (struct emitter *)cpu->uc->runtime;
    const struct block *block = emitter->observation.block;
    struct translator self = {
        .tcg = emitter->observation.tcg,
        .emitter = emitter,
        .is_64_bit = (unicorns->flags & HART_64_BIT) != 0,
        .mmu_index =
            (unicorns->flags & HART_ACCESSES_AS_USER) ? MMU_INDEX_USER : MMU_INDEX_PRIVILEGED,
    };
    for (int i = 0; i < count; i++) {
        self.pc = block_pc_of(block, &block->instructions[i]);
        self.instruction =
            riscv_decode(emitter->bytes + block->instructions[i].offset, self.is_64_bit);
        tcg_gen_insn_start(self.tcg, self.pc);
        emitter->runtime.gen_insn(&emitter->runtime, self.pc);
        emit_instruction(&self);
        while (self.temp_count != 0) {
            tcg_temp_free_i64(self.tcg, self.temps[--self.temp_count]);
        }
    }
    if (!instruction_is_branch(block_last(block))) {
        go_to(&self, PATH_NEXT, self.instruction.size);
    }
}
