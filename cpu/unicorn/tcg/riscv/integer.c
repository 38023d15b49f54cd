/* Integer arithmetic: the base, M, Zba, Zbb and Zbs. */
#include "cpu/unicorn/tcg/riscv/translation.h"

typedef void unary_op(TCGContext *tcg, TCGv_i64 result, TCGv_i64 operand);
typedef void binary_op(TCGContext *tcg, TCGv_i64 result, TCGv_i64 first, TCGv_i64 second);

static TCGv_i64 apply(struct translator *self, unary_op *op, TCGv_i64 operand)
{
    TCGv_i64 result = new_temp(self);
    op(self->tcg, result, operand);
    return result;
}

static TCGv_i64 combine(struct translator *self, binary_op *op, TCGv_i64 first, TCGv_i64 second)
{
    TCGv_i64 result = new_temp(self);
    op(self->tcg, result, first, second);
    return result;
}

static TCGv_i64 with_constant(struct translator *self, binary_op *op, TCGv_i64 first,
                              uint64_t second)
{
    return combine(self, op, first, new_constant(self, second));
}

static TCGv_i64 as_unsigned(struct translator *self, TCGv_i64 value, bool is_narrow)
{
    return is_narrow ? apply(self, tcg_gen_ext32u_i64, value) : value;
}

/* A 32-bit hart's registers are sign-extended already. */
static TCGv_i64 as_signed(struct translator *self, TCGv_i64 value, bool is_narrow)
{
    return is_narrow && self->is_64_bit ? apply(self, tcg_gen_ext32s_i64, value) : value;
}

/* Each of the next functions may leave the upper half of a narrow result wrong. */

static void emit_shift(struct translator *self, TCGv_i64 result, TCGv_i64 value, TCGv_i64 amount,
                       bool is_narrow)
{
    TCGContext *tcg = self->tcg;
    uint32_t operation = self->instruction.encoding->operation;
    amount = with_constant(self, tcg_gen_and_i64, amount, is_narrow ? 31 : 63);
    if (operation == RISCV_SLL) {
        tcg_gen_shl_i64(tcg, result, value, amount);
    } else if (operation == RISCV_SRL) {
        tcg_gen_shr_i64(tcg, result, as_unsigned(self, value, is_narrow), amount);
    } else if (operation == RISCV_SRA) {
        tcg_gen_sar_i64(tcg, result, as_signed(self, value, is_narrow), amount);
    } else if (operation == RISCV_BEXT) {
        tcg_gen_andi_i64(tcg, result, combine(self, tcg_gen_shr_i64, value, amount), 1);
    } else if (operation == RISCV_ROL || operation == RISCV_ROR) {
        /* A word that stands in both halves rotates as a word. */
        (operation == RISCV_ROL ? tcg_gen_rotl_i64 : tcg_gen_rotr_i64)(
            tcg, result, is_narrow ? combine(self, tcg_gen_concat32_i64, value, value) : value,
            amount);
    } else {
        (operation == RISCV_BCLR   ? tcg_gen_andc_i64
         : operation == RISCV_BSET ? tcg_gen_or_i64
                                   : tcg_gen_xor_i64)(
            tcg, result, value, combine(self, tcg_gen_shl_i64, new_constant(self, 1), amount));
    }
}

/* Adding 0x7f to a byte's low 7 bits carries into its top bit unless they are all 0. */
static void emit_or_combine(struct translator *self, TCGv_i64 result, TCGv_i64 value)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    TCGv_i64 tops = with_constant(self, tcg_gen_and_i64, value, low_bits);
    tcg_gen_addi_i64(self->tcg, tops, tops, (int64_t)low_bits);
    tcg_gen_or_i64(self->tcg, tops, tops, value);
    tcg_gen_andi_i64(self->tcg, tops, tops, (int64_t)~low_bits);
    tcg_gen_shri_i64(self->tcg, tops, tops, 7);
    tcg_gen_muli_i64(self->tcg, result, tops, 0xff);
}

static void emit_unary(struct translator *self, TCGv_i64 result, TCGv_i64 value, bool is_narrow)
{
    TCGContext *tcg = self->tcg;
    uint32_t unused_bits = is_narrow ? 32 : 0;
    switch (self->instruction.encoding->operation) {
    case RISCV_CLZ:
        tcg_gen_clzi_i64(tcg, result, with_constant(self, tcg_gen_shl_i64, value, unused_bits),
                         64 - unused_bits);
        break;
    case RISCV_CTZ:
        tcg_gen_ctzi_i64(tcg, result, as_unsigned(self, value, is_narrow), 64 - unused_bits);
        break;
    case RISCV_CPOP:
        tcg_gen_ctpop_i64(tcg, result, as_unsigned(self, value, is_narrow));
        break;
    case RISCV_SEXT_B:
        tcg_gen_ext8s_i64(tcg, result, value);
        break;
    case RISCV_SEXT_H:
        tcg_gen_ext16s_i64(tcg, result, value);
        break;
    case RISCV_ZEXT_H:
        tcg_gen_ext16u_i64(tcg, result, value);
        break;
    case RISCV_ORC_B:
        emit_or_combine(self, result, value);
        break;
    default:
        tcg_gen_shri_i64(tcg, result, apply(self, tcg_gen_bswap64_i64, value), unused_bits);
    }
}

static void emit_high_product(struct translator *self, TCGv_i64 result, TCGv_i64 first,
                              TCGv_i64 second)
{
    TCGContext *tcg = self->tcg;
    uint32_t operation = self->instruction.encoding->operation;
    TCGv_i64 high = new_temp(self);
    if (!self->is_64_bit) {
        tcg_gen_mul_i64(tcg, high, as_unsigned(self, first, operation == RISCV_MULHU),
                        as_unsigned(self, second, operation != RISCV_MULH));
        tcg_gen_sari_i64(tcg, high, high, 32);
    } else {
        (operation == RISCV_MULH     ? tcg_gen_muls2_i64
         : operation == RISCV_MULHSU ? tcg_gen_mulsu2_i64
                                     : tcg_gen_mulu2_i64)(tcg, new_temp(self), high, first, second);
    }
    tcg_gen_mov_i64(tcg, result, high);
}

/* The host would trap on a divisor of 0, and on the least integer over -1. It divides by 1 then. */
static void emit_division(struct translator *self, TCGv_i64 result, TCGv_i64 first, TCGv_i64 second,
                          bool is_narrow)
{
    static binary_op *const ops[] = {tcg_gen_div_i64, tcg_gen_divu_i64, tcg_gen_rem_i64,
                                     tcg_gen_remu_i64};
    TCGContext *tcg = self->tcg;
    uint32_t operation = self->instruction.encoding->operation;
    bool is_signed = operation == RISCV_DIV || operation == RISCV_REM;
    first = (is_signed ? as_signed : as_unsigned)(self, first, is_narrow);
    second = (is_signed ? as_signed : as_unsigned)(self, second, is_narrow);
    TCGv_i64 zero = new_constant(self, 0);
    TCGv_i64 one = new_constant(self, 1);
    TCGv_i64 divisor = new_temp(self);
    tcg_gen_movcond_i64(tcg, TCG_COND_EQ, divisor, second, zero, one, second);
    if (is_signed && !is_narrow) {
        TCGv_i64 differences = with_constant(self, tcg_gen_xor_i64, first, UINT64_C(1) << 63);
        tcg_gen_orc_i64(tcg, differences, differences, second);
        tcg_gen_movcond_i64(tcg, TCG_COND_EQ, divisor, differences, zero, one, divisor);
    }
    TCGv_i64 answer = combine(self, ops[operation - RISCV_DIV], first, divisor);
    tcg_gen_movcond_i64(tcg, TCG_COND_EQ, result, second, zero,
                        operation >= RISCV_REM ? first : new_constant(self, UINT64_MAX), answer);
}

static void emit_wide(struct translator *self, TCGv_i64 result, TCGv_i64 first, TCGv_i64 second,
                      bool is_narrow)
{
    static binary_op *const ops[RISCV_FLOAD] = {
        [RISCV_ADD] = tcg_gen_add_i64,   [RISCV_SUB] = tcg_gen_sub_i64,
        [RISCV_AND] = tcg_gen_and_i64,   [RISCV_OR] = tcg_gen_or_i64,
        [RISCV_XOR] = tcg_gen_xor_i64,   [RISCV_ANDN] = tcg_gen_andc_i64,
        [RISCV_ORN] = tcg_gen_orc_i64,   [RISCV_XNOR] = tcg_gen_eqv_i64,
        [RISCV_MIN] = tcg_gen_smin_i64,  [RISCV_MAX] = tcg_gen_smax_i64,
        [RISCV_MINU] = tcg_gen_umin_i64, [RISCV_MAXU] = tcg_gen_umax_i64,
        [RISCV_MUL] = tcg_gen_mul_i64,
    };
    TCGContext *tcg = self->tcg;
    uint32_t operation = self->instruction.encoding->operation;
    if (ops[operation] != NULL) {
        ops[operation](tcg, result, first, second);
    } else if (operation == RISCV_SWAP) {
        tcg_gen_mov_i64(tcg, result, second);
    } else if (operation == RISCV_SLT || operation == RISCV_SLTU) {
        tcg_gen_setcond_i64(tcg, operation == RISCV_SLT ? TCG_COND_LT : TCG_COND_LTU, result, first,
                            second);
    } else if (operation == RISCV_SHIFT_ADD) {
        tcg_gen_add_i64(tcg, result, second,
                        with_constant(self, tcg_gen_shl_i64, first, self->instruction.funct3 / 2));
    } else if (operation < RISCV_CLZ) {
        emit_shift(self, result, first, second, is_narrow);
    } else if (operation < RISCV_MUL) {
        emit_unary(self, result, first, is_narrow);
    } else if (operation < RISCV_DIV) {
        emit_high_product(self, result, first, second);
    } else {
        emit_division(self, result, first, second, is_narrow);
    }
}

void riscv_emit_arithmetic(struct translator *self, TCGv_i64 result, TCGv_i64 first,
                           TCGv_i64 second, bool is_narrow)
{
    uint32_t operation = self->instruction.encoding->operation;
    bool keeps_extension = (operation >= RISCV_SLT && operation <= RISCV_MAXU) ||
                           operation == RISCV_SRA ||
                           (operation >= RISCV_BEXT && operation <= RISCV_ZEXT_H);
    emit_wide(self, result, first, second, is_narrow);
    if (is_narrow && !keeps_extension) {
        tcg_gen_ext32s_i64(self->tcg, result, result);
    }
}
