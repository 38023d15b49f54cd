/* The F and D extensions. Accesses and moves are inline, and the rest calls one function, which
 * works on the registers in memory with Unicorn's software floating point. */
#include "cpu/unicorn/tcg/riscv/translation.h"

#include <fpu/softfloat.h>

enum { FLAG_INEXACT = 1, FLAG_UNDERFLOW = 2, FLAG_OVERFLOW = 4, FLAG_ZERO = 8, FLAG_INVALID = 16 };
enum { FORMAT_DOUBLE = 1 << 25, NEGATES_ADDEND = 1 << 2, NEGATES_PRODUCT = 1 << 3 };

/* The bits of fclass's result. The positive classes are these four in reverse. */
enum {
    CLASS_INFINITE,
    CLASS_NORMAL,
    CLASS_SUBNORMAL,
    CLASS_ZERO,
    CLASS_SIGNALLING = 8,
    CLASS_QUIET
};

#define DOUBLE_NAN UINT64_C(0x7ff8000000000000)
#define SINGLE_NAN UINT32_C(0x7fc00000)

struct operands {
    uint32_t word;
    uint32_t funct3;
    bool is_double;
    uint64_t first;
    uint64_t second;
    float_status status;
};

/* Calls float64_NAME or float32_NAME. */
#define BINARY(in, name)                                                        \
    ((in)->is_double ? float64_##name((in)->first, (in)->second, &(in)->status) \
                     : float32_##name((float32)(in)->first, (float32)(in)->second, &(in)->status))
#define UNARY(in, name)                                           \
    ((in)->is_double ? float64_##name((in)->first, &(in)->status) \
                     : float32_##name((float32)(in)->first, &(in)->status))

static uint64_t unbox(uint64_t value, bool is_double)
{
    return is_double ? value : value >= NAN_BOX ? (uint32_t)value : SINGLE_NAN;
}

static uint64_t sign_bit(const struct operands *in)
{
    return riscv_top_bit(in->is_double);
}

static uint32_t classify(const struct operands *in, uint64_t value)
{
    uint64_t magnitude = value & ~sign_bit(in);
    uint64_t least_normal = UINT64_C(1) << (in->is_double ? 52 : 23);
    uint64_t infinity = sign_bit(in) - least_normal;
    if (magnitude > infinity) {
        return (magnitude & least_normal / 2) ? CLASS_QUIET : CLASS_SIGNALLING;
    }
    uint32_t class = magnitude == infinity       ? CLASS_INFINITE
                     : magnitude >= least_normal ? CLASS_NORMAL
                     : magnitude != 0            ? CLASS_SUBNORMAL
                                                 : CLASS_ZERO;
    return (value & sign_bit(in)) ? class : 7 - class;
}

/* Infinity times zero is invalid even if the addend is a quiet NaN. */
static uint64_t multiply_add(struct operands *in, uint64_t addend)
{
    int negations = ((in->word & NEGATES_ADDEND) ? float_muladd_negate_c : 0) |
                    ((in->word & NEGATES_PRODUCT) ? float_muladd_negate_product : 0);
    if (classify(in, addend) == CLASS_QUIET) {
        uint32_t classes = 1U << classify(in, in->first & ~sign_bit(in)) |
                           1U << classify(in, in->second & ~sign_bit(in));
        if (classes == (1U << (7 - CLASS_INFINITE) | 1U << (7 - CLASS_ZERO))) {
            float_raise(float_flag_invalid, &in->status);
        }
    }
    return in->is_double ? float64_muladd(in->first, in->second, addend, negations, &in->status)
                         : float32_muladd((float32)in->first, (float32)in->second, (float32)addend,
                                          negations, &in->status);
}

static uint64_t inject_sign(const struct operands *in)
{
    uint64_t sign = in->funct3 == 0   ? in->second
                    : in->funct3 == 1 ? ~in->second
                                      : in->first ^ in->second;
    return (in->first & ~sign_bit(in)) | (sign & sign_bit(in));
}

/* A NaN loses to a number, and -0 is less than +0. */
static uint64_t choose_extreme(struct operands *in)
{
    int order = BINARY(in, compare_quiet);
    if (order == float_relation_unordered) {
        return classify(in, in->first) < CLASS_SIGNALLING    ? in->first
               : classify(in, in->second) < CLASS_SIGNALLING ? in->second
               : in->is_double                               ? DOUBLE_NAN
                                                             : SINGLE_NAN;
    }
    bool is_less = order == float_relation_equal ? (in->first & sign_bit(in)) != 0
                                                 : order == float_relation_less;
    return is_less == (in->funct3 == 0) ? in->first : in->second;
}

static uint64_t compare(struct operands *in)
{
    enum { LESS_OR_EQUAL, LESS, EQUAL };
    int order = in->funct3 == EQUAL ? BINARY(in, compare_quiet) : BINARY(in, compare);
    return (order == float_relation_less && in->funct3 != EQUAL) ||
           (order == float_relation_equal && in->funct3 != LESS);
}

/* The field rs2 says which kind of integer a conversion has. */
enum { SIGNED_WORD, UNSIGNED_WORD, SIGNED_LONG };

static uint64_t to_integer(struct operands *in, uint32_t kind)
{
    switch (kind) {
    case SIGNED_WORD:
        return (uint64_t)UNARY(in, to_int32);
    case UNSIGNED_WORD:
        return (uint64_t)(int32_t)UNARY(in, to_uint32);
    case SIGNED_LONG:
        return (uint64_t)UNARY(in, to_int64);
    default:
        return UNARY(in, to_uint64);
    }
}

static uint64_t from_integer(struct operands *in, uint32_t kind, uint64_t integer)
{
    const int64_t values[] = {(int32_t)integer, (uint32_t)integer, (int64_t)integer};
    if (kind <= SIGNED_LONG) {
        return in->is_double ? int64_to_float64(values[kind], &in->status)
                             : int64_to_float32(values[kind], &in->status);
    }
    return in->is_double ? uint64_to_float64(integer, &in->status)
                         : uint64_to_float32(integer, &in->status);
}

static uint64_t compute(struct operands *in, const uint64_t *floats, uint32_t operation,
                        uint64_t integer)
{
    uint64_t other_format = unbox(floats[in->word >> 15 & 31], !in->is_double);
    switch (operation) {
    case RISCV_FMADD:
        return multiply_add(in, unbox(floats[in->word >> 27], in->is_double));
    case RISCV_FADD:
        return BINARY(in, add);
    case RISCV_FSUB:
        return BINARY(in, sub);
    case RISCV_FMUL:
        return BINARY(in, mul);
    case RISCV_FDIV:
        return BINARY(in, div);
    case RISCV_FSQRT:
        return UNARY(in, sqrt);
    case RISCV_FSGNJ:
        return inject_sign(in);
    case RISCV_FMIN_MAX:
        return choose_extreme(in);
    case RISCV_FCVT:
        return in->is_double ? float32_to_float64((float32)other_format, &in->status)
                             : float64_to_float32(other_format, &in->status);
    case RISCV_FCVT_FROM_INTEGER:
        return from_integer(in, in->word >> 20 & 31, integer);
    case RISCV_FCVT_TO_INTEGER:
        return to_integer(in, in->word >> 20 & 31);
    case RISCV_FCOMPARE:
        return compare(in);
    default:
        return UINT64_C(1) << classify(in, in->first);
    }
}

static uint64_t flags_of(uint32_t soft)
{
    return ((soft & float_flag_inexact) ? FLAG_INEXACT : 0U) |
           ((soft & float_flag_underflow) ? FLAG_UNDERFLOW : 0U) |
           ((soft & float_flag_overflow) ? FLAG_OVERFLOW : 0U) |
           ((soft & float_flag_divbyzero) ? FLAG_ZERO : 0U) |
           ((soft & float_flag_invalid) ? FLAG_INVALID : 0U);
}

static bool gives_integer(uint32_t operation)
{
    return operation >= RISCV_FCVT_TO_INTEGER;
}

/* Generated code calls this. `code` is the instruction's word, with its operation above it. Once
 * the inexact flag is set, the software uses the host's arithmetic where that gives the same. */
static uint64_t execute(struct riscv_registers *registers, uint64_t code, uint64_t integer)
{
    static const int8_t modes[] = {float_round_nearest_even, float_round_to_zero, float_round_down,
                                   float_round_up, float_round_ties_away};
    uint64_t *fcsr = &registers->csrs[SLOT_FCSR];
    uint32_t operation = (uint32_t)(code >> 32);
    uint32_t funct3 = code >> 12 & 7;
    bool is_double = (code & FORMAT_DOUBLE) != 0;
    struct operands in = {
        .word = (uint32_t)code,
        .funct3 = funct3,
        .is_double = is_double,
        .first = unbox(registers->floats[code >> 15 & 31], is_double),
        .second = unbox(registers->floats[code >> 20 & 31], is_double),
        .status.float_detect_tininess = float_tininess_after_rounding,
        .status.float_rounding_mode =
            modes[funct3 == RISCV_DYNAMIC_ROUNDING ? *fcsr >> FCSR_ROUNDING_SHIFT : funct3],
        .status.float_exception_flags = (*fcsr & FLAG_INEXACT) ? float_flag_inexact : 0,
        .status.default_nan_mode = true,
    };
    uint64_t result = compute(&in, registers->floats, operation, integer);
    *fcsr |= flags_of(in.status.float_exception_flags);
    if (!gives_integer(operation)) {
        registers->floats[code >> 7 & 31] = is_double ? result : result | NAN_BOX;
    }
    return result;
}

/* The generated code. */

static TCGv_i64 read_float(struct translator *self, uint32_t number)
{
    TCGv_i64 value = new_temp(self);
    tcg_gen_ld_i64(self->tcg, value, self->tcg->cpu_env, REGISTER(floats) + 8 * (intptr_t)number);
    return value;
}

static void write_float(struct translator *self, TCGv_i64 value, bool is_double)
{
    TCGv_i64 boxed = new_temp(self);
    tcg_gen_ori_i64(self->tcg, boxed, value, is_double ? 0 : (int64_t)NAN_BOX);
    tcg_gen_st_i64(self->tcg, boxed, self->tcg->cpu_env,
                   REGISTER(floats) + 8 * (intptr_t)self->instruction.rd);
}

static void emit_call(struct translator *self, uint32_t operation)
{
    TCGContext *tcg = self->tcg;
    const struct riscv_instruction *instruction = &self->instruction;
    TCGTemp *arguments[] = {
        tcgv_ptr_temp(tcg, tcg->cpu_env),
        tcgv_i64_temp(tcg, new_constant(self, (uint64_t)operation << 32 | instruction->word)),
        tcgv_i64_temp(tcg,
                      source(self, operation == RISCV_FCVT_FROM_INTEGER ? instruction->rs1 : 0)),
    };
    tcg_gen_callN(tcg, execute,
                  gives_integer(operation) ? tcgv_i64_temp(tcg, destination(self)) : NULL,
                  ARRAY_SIZE(arguments), arguments);
}

void riscv_emit_float(struct translator *self)
{
    TCGContext *tcg = self->tcg;
    const struct riscv_instruction *instruction = &self->instruction;
    uint32_t operation = instruction->encoding->operation;
    bool is_double = (instruction->word & FORMAT_DOUBLE) != 0;
    MemOp access = (MemOp)(MO_LE | instruction->funct3);
    if (operation == RISCV_FSTORE) {
        tcg_gen_qemu_st_i64(tcg, read_float(self, instruction->rs2), riscv_emit_address(self),
                            self->mmu_index, access);
    } else if (operation == RISCV_FMV_TO_INTEGER) {
        (is_double ? tcg_gen_mov_i64 : tcg_gen_ext32s_i64)(tcg, destination(self),
                                                           read_float(self, instruction->rs1));
    } else if (operation == RISCV_FLOAD) {
        TCGv_i64 value = new_temp(self);
        tcg_gen_qemu_ld_i64(tcg, value, riscv_emit_address(self), self->mmu_index, access);
        write_float(self, value, instruction->funct3 == MO_64);
    } else if (operation == RISCV_FMV_FROM_INTEGER) {
        write_float(self, source(self, instruction->rs1), is_double);
    } else if (operation == RISCV_FSGNJ && is_double && instruction->funct3 == 0 &&
               instruction->rs1 == instruction->rs2) { /* fmv.d */
        write_float(self, read_float(self, instruction->rs1), true);
    } else {
        emit_call(self, operation);
    }
    if (operation != RISCV_FSTORE && operation != RISCV_FMV_TO_INTEGER &&
        operation != RISCV_FCLASS) {
        riscv_emit_float_dirty(self);
    }
}
