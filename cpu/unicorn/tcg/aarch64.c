/* The AArch64 instructions that we translate in place of Unicorn: those that reach the core's
 * system registers, and those that compare and branch.
 *
 * Unicorn works out all four flags at each comparison. Here `cmp` only keeps its operands, those of
 * 32 bits in the high half, and a condition compares them again. So `cmp x0, x1; b.lt` is the
 * host's own compare and jump. The flags are worked out only for an instruction that Unicorn
 * translates. */
#include "cpu/unicorn/tcg/frontend.h"

/* No other target is in this copy of Unicorn, so the context's room for their globals is free. */
#define GLOBAL(word) (tcg->cpu_gpr[word])
#define WORD_OFFSET(word) ((intptr_t)offsetof(CPUARMState, runtime_regs) + 8 * (intptr_t)(word))

enum { ZERO_REGISTER = 31, MOST_TEMPS = 24 };

struct translator {
    TCGContext *tcg;
    const struct block *block;
    const struct instruction *instruction;
    uint32_t word;
    TCGv_i64 temps[MOST_TEMPS];
    uint32_t temp_count;
};

/* A condition holds if `left` and `right` compare so. */
struct comparison {
    TCGCond condition;
    TCGv_i64 left;
    TCGv_i64 right;
};

void a64_open_translator(TCGContext *tcg)
{
    for (uint32_t word = WORD_FLAGS_ARE_LAZY; word <= WORD_RIGHT; word++) {
        GLOBAL(word) = tcg_global_mem_new_i64(tcg, tcg->cpu_env, WORD_OFFSET(word), "flags");
    }
}

static uint32_t field(const struct translator *self, int start, int length)
{
    return extract32(self->word, start, length);
}

static TCGv_i64 new_temp(struct translator *self)
{
    return self->temps[self->temp_count++] = tcg_temp_new_i64(self->tcg);
}

static TCGv_i64 constant(struct translator *self, uint64_t value)
{
    TCGv_i64 temp = new_temp(self);
    tcg_gen_movi_i64(self->tcg, temp, (int64_t)value);
    return temp;
}

/* The register whose number starts at this bit, where 31 reads as zero and drops a write. */
static TCGv_i64 register_at(struct translator *self, int start)
{
    uint32_t number = field(self, start, 5);
    return number != ZERO_REGISTER ? self->tcg->cpu_X[number] : constant(self, 0);
}

static bool is_wide(const struct translator *self)
{
    return field(self, 31, 1) != 0;
}

static void write_result(struct translator *self, TCGv_i64 value, bool has_64_bits)
{
    (has_64_bits ? tcg_gen_mov_i64 : tcg_gen_ext32u_i64)(self->tcg, register_at(self, 0), value);
}

/* The flags. */

enum flags_form { FLAGS_UNKNOWN, FLAGS_LAZY, FLAGS_EAGER };

static enum flags_form flags_form(const struct translator *self)
{
    for (const struct instruction *earlier = self->instruction;
         earlier-- != self->block->instructions;) {
        if (earlier->operation == A64_SUBTRACT) {
            return FLAGS_LAZY;
        }
        if (earlier->operation == A64_REPLACES_FLAGS || earlier->operation == A64_USES_FLAGS) {
            return FLAGS_EAGER;
        }
    }
    /* The engine works the flags out whenever generated code is left, as it is before a step. */
    return self->block->kind == BLOCK_STEP ? FLAGS_EAGER : FLAGS_UNKNOWN;
}

static TCGv_i64 lazy_difference(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    TCGv_i64 difference = new_temp(self);
    tcg_gen_sub_i64(tcg, difference, GLOBAL(WORD_LEFT), GLOBAL(WORD_RIGHT));
    return difference;
}

/* In the top bit. */
static TCGv_i64 lazy_overflow(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    TCGv_i64 changed = lazy_difference(self);
    TCGv_i64 differ = new_temp(self);
    tcg_gen_xor_i64(tcg, changed, changed, GLOBAL(WORD_LEFT));
    tcg_gen_xor_i64(tcg, differ, GLOBAL(WORD_LEFT), GLOBAL(WORD_RIGHT));
    tcg_gen_and_i64(tcg, changed, changed, differ);
    return changed;
}

static void settle_flags(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    enum flags_form form = flags_form(self);
    if (form == FLAGS_EAGER) {
        return;
    }
    TCGLabel *settled = form == FLAGS_UNKNOWN ? gen_new_label(tcg) : NULL;
    if (settled != NULL) {
        tcg_gen_brcondi_i64(tcg, TCG_COND_EQ, GLOBAL(WORD_FLAGS_ARE_LAZY), 0, settled);
    }
    TCGv_i64 flag = new_temp(self);
    tcg_gen_extrh_i64_i32(tcg, tcg->cpu_NF, lazy_difference(self));
    tcg_gen_extrh_i64_i32(tcg, tcg->cpu_VF, lazy_overflow(self));
    tcg_gen_setcond_i64(tcg, TCG_COND_NE, flag, GLOBAL(WORD_LEFT), GLOBAL(WORD_RIGHT));
    tcg_gen_extrl_i64_i32(tcg, tcg->cpu_ZF, flag);
    tcg_gen_setcond_i64(tcg, TCG_COND_GEU, flag, GLOBAL(WORD_LEFT), GLOBAL(WORD_RIGHT));
    tcg_gen_extrl_i64_i32(tcg, tcg->cpu_CF, flag);
    tcg_gen_movi_i64(tcg, GLOBAL(WORD_FLAGS_ARE_LAZY), 0);
    if (settled != NULL) {
        gen_set_label(tcg, settled);
    }
}

/* A condition code is one of these, doubled, plus 1 for its opposite. */
enum test { EQUAL, CARRY, MINUS, OVERFLOW, HIGHER, NOT_LESS, GREATER, ALWAYS };

static struct comparison lazy_test(struct translator *self, enum test test)
{
    static const TCGCond conditions[] = {
        [EQUAL] = TCG_COND_EQ,    [CARRY] = TCG_COND_GEU,  [HIGHER] = TCG_COND_GTU,
        [NOT_LESS] = TCG_COND_GE, [GREATER] = TCG_COND_GT,
    };
    TCGContext *tcg = self->tcg;
    if (test == MINUS || test == OVERFLOW) {
        return (struct comparison){TCG_COND_LT,
                                   test == MINUS ? lazy_difference(self) : lazy_overflow(self),
                                   constant(self, 0)};
    }
    return (struct comparison){conditions[test], GLOBAL(WORD_LEFT), GLOBAL(WORD_RIGHT)};
}

static struct comparison eager_test(struct translator *self, enum test test)
{
    static const TCGCond conditions[] = {
        [EQUAL] = TCG_COND_EQ,    [CARRY] = TCG_COND_NE,  [MINUS] = TCG_COND_LT,
        [OVERFLOW] = TCG_COND_LT, [HIGHER] = TCG_COND_NE, [NOT_LESS] = TCG_COND_GE,
        [GREATER] = TCG_COND_NE,
    };
    TCGContext *tcg = self->tcg;
    const TCGv_i32 flags[] = {tcg->cpu_ZF, tcg->cpu_CF, tcg->cpu_NF, tcg->cpu_VF};
    TCGv_i32 narrow = tcg_temp_new_i32(tcg);
    if (test <= OVERFLOW) {
        tcg_gen_mov_i32(tcg, narrow, flags[test]);
    } else if (test == HIGHER) {
        tcg_gen_neg_i32(tcg, narrow, tcg->cpu_CF);
        tcg_gen_and_i32(tcg, narrow, narrow, tcg->cpu_ZF);
    } else {
        tcg_gen_xor_i32(tcg, narrow, tcg->cpu_NF, tcg->cpu_VF);
    }
    if (test == GREATER) {
        tcg_gen_sari_i32(tcg, narrow, narrow, 31);
        tcg_gen_andc_i32(tcg, narrow, tcg->cpu_ZF, narrow);
    }
    TCGv_i64 value = new_temp(self);
    tcg_gen_ext_i32_i64(tcg, value, narrow);
    tcg_temp_free_i32(tcg, narrow);
    return (struct comparison){conditions[test], value, constant(self, 0)};
}

static TCGv_i64 truth_of(struct translator *self, struct comparison comparison)
{
    TCGv_i64 truth = new_temp(self);
    tcg_gen_setcond_i64(self->tcg, comparison.condition, truth, comparison.left, comparison.right);
    return truth;
}

static struct comparison compare_for(struct translator *self, uint32_t code)
{
    TCGContext *tcg = self->tcg;
    enum test test = code / 2;
    if (test == ALWAYS) {
        return (struct comparison){TCG_COND_ALWAYS, constant(self, 0), constant(self, 0)};
    }
    enum flags_form form = flags_form(self);
    struct comparison result = form == FLAGS_EAGER ? eager_test(self, test) : lazy_test(self, test);
    if (form == FLAGS_UNKNOWN) {
        TCGv_i64 truth = truth_of(self, result);
        TCGv_i64 zero = constant(self, 0);
        tcg_gen_movcond_i64(tcg, TCG_COND_NE, truth, GLOBAL(WORD_FLAGS_ARE_LAZY), zero, truth,
                            truth_of(self, eager_test(self, test)));
        result = (struct comparison){TCG_COND_NE, truth, zero};
    }
    result.condition = code % 2 != 0 ? tcg_invert_cond(result.condition) : result.condition;
    return result;
}

static TCGv_i64 shifted_register(struct translator *self)
{
    enum { LEFT, RIGHT, ARITHMETIC };
    TCGContext *tcg = self->tcg;
    TCGv_i64 value = new_temp(self);
    uint32_t shift = field(self, 22, 2);
    if (is_wide(self) || shift == LEFT) {
        tcg_gen_mov_i64(tcg, value, register_at(self, 16));
    } else {
        (shift == RIGHT ? tcg_gen_ext32u_i64 : tcg_gen_ext32s_i64)(tcg, value,
                                                                   register_at(self, 16));
    }
    (shift == LEFT    ? tcg_gen_shli_i64
     : shift == RIGHT ? tcg_gen_shri_i64
                      : tcg_gen_sari_i64)(tcg, value, value, field(self, 10, 6));
    return value;
}

static void subtract(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    bool has_immediate = field(self, 28, 1) != 0;
    TCGv_i64 left = has_immediate ? tcg->cpu_X[field(self, 5, 5)] : register_at(self, 5);
    TCGv_i64 right = has_immediate ? constant(self, field(self, 10, 12) << 12 * field(self, 22, 1))
                                   : shifted_register(self);
    tcg_gen_shli_i64(tcg, GLOBAL(WORD_LEFT), left, is_wide(self) ? 0 : 32);
    tcg_gen_shli_i64(tcg, GLOBAL(WORD_RIGHT), right, is_wide(self) ? 0 : 32);
    if (flags_form(self) != FLAGS_LAZY) {
        tcg_gen_movi_i64(tcg, GLOBAL(WORD_FLAGS_ARE_LAZY), 1);
    }
    tcg_gen_sub_i64(tcg, right, left, right);
    write_result(self, right, is_wide(self));
}

/* csel, and the three that invert, increment or negate the second operand. */
static void select_register(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    struct comparison comparison = compare_for(self, field(self, 12, 4));
    TCGv_i64 other = new_temp(self);
    tcg_gen_xori_i64(tcg, other, register_at(self, 16), -(int64_t)field(self, 30, 1));
    tcg_gen_addi_i64(tcg, other, other, field(self, 10, 1));
    tcg_gen_movcond_i64(tcg, comparison.condition, other, comparison.left, comparison.right,
                        register_at(self, 5), other);
    write_result(self, other, is_wide(self));
}

/* Branches. */

static void go_on(const struct translator *self)
{
    struct uc_runtime *runtime = self->tcg->runtime;
    runtime->gen_goto(runtime, 1, block_pc_of(self->block, self->instruction) + 4);
}

static void branch(struct translator *self, struct comparison comparison, int offset_bits)
{
    TCGContext *tcg = self->tcg;
    TCGLabel *taken = gen_new_label(tcg);
    int64_t offset = 4 * sextract64(self->word, 5, offset_bits);
    tcg_gen_brcond_i64(tcg, comparison.condition, comparison.left, comparison.right, taken);
    go_on(self);
    gen_set_label(tcg, taken);
    tcg->runtime->gen_goto(tcg->runtime, 0,
                           block_pc_of(self->block, self->instruction) + (uint64_t)offset);
}

static void branch_on_bits(struct translator *self, uint64_t mask, int offset_bits)
{
    TCGv_i64 value = new_temp(self);
    tcg_gen_andi_i64(self->tcg, value, register_at(self, 0), (int64_t)mask);
    TCGCond condition = field(self, 24, 1) != 0 ? TCG_COND_NE : TCG_COND_EQ;
    branch(self, (struct comparison){condition, value, constant(self, 0)}, offset_bits);
}

/* The rest. */

static TCGArg mmu_index(const struct translator *self)
{
    return FIELD_EX32(self->block->key.flags, TBFLAG_ANY, MMUIDX);
}

/* Unicorn compares operands of fewer than 64 bits as if they had no sign. */
static void keep_signed_extreme(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    uint32_t size = field(self, 30, 2);
    TCGv_i64 address = tcg->cpu_X[field(self, 5, 5)];
    TCGv_i64 old = new_temp(self);
    TCGv_i64 value = new_temp(self);
    tcg_gen_qemu_ld_i64(tcg, old, address, mmu_index(self),
                        size | (size != MO_64 ? MO_SIGN : 0) | MO_ALIGN);
    tcg_gen_sextract_i64(tcg, value, register_at(self, 16), 0, 8U << size);
    (field(self, 12, 1) != 0 ? tcg_gen_smin_i64 : tcg_gen_smax_i64)(tcg, value, value, old);
    tcg_gen_qemu_st_i64(tcg, value, address, mmu_index(self), size | MO_ALIGN);
    tcg_gen_extract_i64(tcg, register_at(self, 0), old, 0, 8U << size);
}

static void zero_block(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    TCGv_i64 address = new_temp(self);
    TCGv_i64 zero = constant(self, 0);
    tcg_gen_andi_i64(tcg, address, register_at(self, 0), -ZVA_BYTES);
    for (uint32_t done = 0; done < ZVA_BYTES; done += 8) {
        tcg_gen_qemu_st_i64(tcg, zero, address, mmu_index(self), MO_LEQ);
        tcg_gen_addi_i64(tcg, address, address, 8);
    }
}

/* The block goes on to the next without a pause, unless an interrupt has been let in. */
static void write_daif(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    TCGv_i64 daif = new_temp(self);
    TCGv_i64 waiting = new_temp(self);
    TCGLabel *let_in = gen_new_label(tcg);
    int64_t named = field(self, 8, 4) << DAIF_SHIFT;
    tcg_gen_ld_i64(tcg, daif, tcg->cpu_env, WORD_OFFSET(WORD_DAIF));
    if (field(self, 20, 1) != 0) { /* from a register */
        tcg_gen_andi_i64(tcg, daif, register_at(self, 0), DAIF_BITS);
    } else if (field(self, 5, 1) != 0) { /* daifclr */
        tcg_gen_andi_i64(tcg, daif, daif, ~named);
    } else {
        tcg_gen_ori_i64(tcg, daif, daif, named);
    }
    tcg_gen_st_i64(tcg, daif, tcg->cpu_env, WORD_OFFSET(WORD_DAIF));
    tcg_gen_ld_i64(tcg, waiting, tcg->cpu_env, WORD_OFFSET(WORD_WAITING));
    tcg_gen_andc_i64(tcg, waiting, waiting, daif);
    tcg_gen_brcondi_i64(tcg, TCG_COND_NE, waiting, 0, let_in);
    go_on(self);
    gen_set_label(tcg, let_in);
    frontend_gen_set_ip(tcg, block_pc_of(self->block, self->instruction) + 4);
    tcg->runtime->gen_exit(tcg->runtime);
}

static enum translation translate(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    intptr_t word = WORD_OFFSET(self->instruction->condition);
    switch (self->instruction->operation) {
    case A64_REPLACES_FLAGS:
        tcg_gen_movi_i64(tcg, GLOBAL(WORD_FLAGS_ARE_LAZY), 0);
        return LEFT_TO_UNICORN;
    case A64_USES_FLAGS:
        settle_flags(self);
        return LEFT_TO_UNICORN;
    case A64_STORES_TWICE: /* like a helper, it cannot start again after its first store */
        tcg->runtime->gen_helper(tcg->runtime);
        return LEFT_TO_UNICORN;
    case A64_NOTHING:
        return TRANSLATED;
    case A64_SUBTRACT:
        subtract(self);
        return TRANSLATED;
    case A64_SELECT:
        select_register(self);
        return TRANSLATED;
    case A64_BRANCH_ON_FLAGS:
        branch(self, compare_for(self, field(self, 0, 4)), 19);
        return TRANSLATED_AND_LEFT;
    case A64_BRANCH_ON_ZERO:
        branch_on_bits(self, is_wide(self) ? UINT64_MAX : UINT32_MAX, 19);
        return TRANSLATED_AND_LEFT;
    case A64_BRANCH_ON_BIT:
        branch_on_bits(self, UINT64_C(1) << (32 * field(self, 31, 1) + field(self, 19, 5)), 14);
        return TRANSLATED_AND_LEFT;
    case A64_SIGNED_EXTREME:
        keep_signed_extreme(self);
        return TRANSLATED;
    case A64_READ_WORD:
        tcg_gen_ld_i64(tcg, register_at(self, 0), tcg->cpu_env, word);
        return TRANSLATED;
    case A64_WRITE_WORD:
        tcg_gen_st_i64(tcg, register_at(self, 0), tcg->cpu_env, word);
        return TRANSLATED;
    case A64_WRITE_DAIF:
        write_daif(self);
        return TRANSLATED_AND_LEFT;
    case A64_ZERO_BLOCK:
        zero_block(self);
        return TRANSLATED;
    default:
        return LEFT_TO_UNICORN;
    }
}

enum translation a64_translate(TCGContext *tcg, const struct block *block,
                               const struct instruction *instruction, const uint8_t *bytes)
{
    struct translator self = {tcg, block, instruction, (uint32_t)ldl_le_p(bytes), {NULL}, 0};
    enum translation translation = translate(&self);
    while (self.temp_count != 0) {
        tcg_temp_free_i64(tcg, self.temps[--self.temp_count]);
    }
    return translation;
}

/* The alignment that SCTLR.A demands of an instruction's access, as a power of two. Unicorn splits
 * a Q register in two, and may join the elements of a structure. */
static uint32_t alignment_of(uint32_t word, uint32_t number, uint32_t size)
{
    bool moves_structures = (word & 0x3f000000) == 0x0c000000;
    bool moves_quadwords = (word & 0xdc000000) == 0x8c000000 || (word & 0xff000000) == 0x9c000000 ||
                           (word & 0xfc800000) == 0x3c800000;
    return moves_structures                     ? extract32(word, 10, 2)
           : moves_quadwords && number % 2 == 0 ? MO_64 + 1
                                                : size;
}

void a64_finish(TCGContext *tcg, const struct block *block, const uint8_t *bytes)
{
    if (!(block->key.flags & AARCH64_MODE_ALIGNS)) {
        return;
    }
    uint32_t word = 0;
    uint32_t accesses = 0;
    for (TCGOp *op = QTAILQ_FIRST(&tcg->ops); op != NULL; op = QTAILQ_NEXT(op, link)) {
        if (op->opc == INDEX_op_insn_start) {
            word = (uint32_t)ldl_le_p(bytes + (op->args[0] - block->key.pc));
            accesses = 0;
        } else if (op->opc == INDEX_op_qemu_ld_i64 || op->opc == INDEX_op_qemu_st_i64) {
            TCGMemOpIdx operation = (TCGMemOpIdx)op->args[2];
            MemOp memop = get_memop(operation);
            uint32_t alignment = alignment_of(word, accesses++, memop & MO_SIZE);
            op->args[2] = make_memop_idx(
                (memop & MO_AMASK) ? memop : memop | alignment << MO_ASHIFT, get_mmuidx(operation));
        }
    }
}
