/* BMI1, BMI2, ADX, movbe and crc32, as TCG's ops. */
#include "cpu/unicorn/tcg/x86/vector.h"

#include <exec/helper-proto.h>

/* The sources are copies, cut to their sizes. Most results are left in `b`. */
struct values {
    TCGContext *tcg;
    TCGv a, b;
    uint32_t bits;
};

static TCGv read_operand(const struct vector_job *job, const struct vector_operand *operand,
                         TCGv address)
{
    TCGContext *tcg = job->tcg;
    TCGv value = tcg_temp_new(tcg);
    MemOp order = job->instruction.operation == BITS_SWAP ? MO_BE : MO_LE;
    if (operand->place == PLACE_MEMORY) {
        tcg_gen_qemu_ld_tl(tcg, value, address, vector_mmu_index(tcg),
                           (uint32_t)ctz32(operand->size) | order);
    } else if (operand->place == PLACE_GENERAL) {
        bool is_high_byte = operand->number >= VECTOR_HIGH_BYTE;
        tcg_gen_extract_tl(tcg, value, tcg->cpu_regs[operand->number % VECTOR_HIGH_BYTE],
                           is_high_byte ? 8 : 0, 8 * operand->size);
    }
    return value;
}

static void write_operand(const struct vector_job *job, const struct vector_operand *operand,
                          TCGv address, TCGv value)
{
    TCGContext *tcg = job->tcg;
    TCGv general = tcg->cpu_regs[operand->number];
    if (operand->place == PLACE_MEMORY) { /* only movbe stores */
        tcg_gen_qemu_st_tl(tcg, value, address, vector_mmu_index(tcg),
                           (uint32_t)ctz32(operand->size) | MO_BE);
    } else if (operand->size == 2) {
        tcg_gen_deposit_tl(tcg, general, general, value, 0, 16);
    } else {
        tcg_gen_extract_tl(tcg, general, value, 0, 8 * operand->size);
    }
}

/* ZF and SF follow the result. `kind` is for a byte; with CC_OP_BMILGB, CF is set if cc_src is 0.
 */
static void set_flags(const struct vector_job *job, const struct values *self, CCOp kind)
{
    tcg_gen_mov_tl(self->tcg, self->tcg->cpu_cc_dst, self->b);
    job->unicorns->set_cc_op(job->unicorns, (int)kind + ctz32(self->bits / 8));
}

/* Keeps the low `count` bits of `b`, or all of them if it has fewer. */
static void keep_low_bits(const struct values *self, TCGv count)
{
    TCGContext *tcg = self->tcg;
    TCGv kept = constant(tcg, UINT64_MAX);
    TCGv limit = constant(tcg, self->bits);
    tcg_gen_shl_tl(tcg, kept, kept, count);
    tcg_gen_andc_tl(tcg, kept, self->b, kept);
    tcg_gen_movcond_tl(tcg, TCG_COND_LTU, self->b, count, limit, kept, self->b);
    tcg_temp_free(tcg, kept);
    tcg_temp_free(tcg, limit);
}

static void extract(const struct values *self)
{
    TCGContext *tcg = self->tcg;
    TCGv start = tcg_temp_new(tcg);
    tcg_gen_ext8u_tl(tcg, start, self->a);
    tcg_gen_shr_tl(tcg, self->b, self->b, start);
    tcg_gen_setcondi_tl(tcg, TCG_COND_LTU, start, start, self->bits);
    tcg_gen_mul_tl(tcg, self->b, self->b, start);
    tcg_gen_extract_tl(tcg, self->a, self->a, 8, 8);
    keep_low_bits(self, self->a);
    tcg_temp_free(tcg, start);
}

/* The low half goes to the register of `a` first, and the high half is the result. */
static void multiply(const struct vector_job *job, const struct values *self)
{
    TCGContext *tcg = self->tcg;
    tcg_gen_extract_tl(tcg, self->a, tcg->cpu_regs[R_EDX], 0, self->bits);
    if (self->bits == 64) {
        tcg_gen_mulu2_tl(tcg, self->a, self->b, self->a, self->b);
    } else {
        tcg_gen_mul_tl(tcg, self->a, self->a, self->b);
        tcg_gen_shri_tl(tcg, self->b, self->a, 32);
    }
    write_operand(job, &job->instruction.a, NULL, self->a);
}

/* In CC_OP_ADCOX, CF is in cc_dst, OF in cc_src2, and the other flags in cc_src. */
static void add_with_flag(const struct vector_job *job, const struct values *self, TCGv flag)
{
    TCGContext *tcg = self->tcg;
    struct uc_x86_disas *unicorns = job->unicorns;
    if (unicorns->cc_op != CC_OP_ADCOX) {
        unicorns->compute_eflags(unicorns);
        tcg_gen_extract_tl(tcg, tcg->cpu_cc_dst, tcg->cpu_cc_src, (uint32_t)ctz32(CC_C), 1);
        tcg_gen_extract_tl(tcg, tcg->cpu_cc_src2, tcg->cpu_cc_src, (uint32_t)ctz32(CC_O), 1);
        unicorns->set_cc_op(unicorns, CC_OP_ADCOX);
    }
    if (self->bits == 32) {
        tcg_gen_add_tl(tcg, self->b, self->b, flag);
        tcg_gen_add_tl(tcg, self->b, self->b, self->a);
        tcg_gen_shri_tl(tcg, flag, self->b, 32);
        return;
    }
    TCGv zero = constant(tcg, 0);
    tcg_gen_add2_tl(tcg, self->b, flag, self->b, zero, flag, zero);
    tcg_gen_add2_tl(tcg, self->b, flag, self->b, flag, self->a, zero);
    tcg_temp_free(tcg, zero);
}

static void rotate(const struct values *self, uint32_t count)
{
    TCGContext *tcg = self->tcg;
    if (self->bits == 64) {
        tcg_gen_rotri_tl(tcg, self->b, self->b, count % 64);
        return;
    }
    TCGv_i32 low = tcg_temp_new_i32(tcg);
    tcg_gen_trunc_tl_i32(tcg, low, self->b);
    tcg_gen_rotri_i32(tcg, low, low, count % 32);
    tcg_gen_extu_i32_tl(tcg, self->b, low);
    tcg_temp_free_i32(tcg, low);
}

static void shift(const struct values *self, uint32_t operation)
{
    TCGContext *tcg = self->tcg;
    tcg_gen_andi_tl(tcg, self->a, self->a, self->bits - 1);
    if (operation == BITS_SHIFT_SIGNED) {
        tcg_gen_sextract_tl(tcg, self->b, self->b, 0, self->bits);
        tcg_gen_sar_tl(tcg, self->b, self->b, self->a);
    } else {
        (operation == BITS_SHIFT_LEFT ? tcg_gen_shl_tl : tcg_gen_shr_tl)(tcg, self->b, self->b,
                                                                         self->a);
    }
}

/* CRC-32C, four bits at a time. */
static uint64_t crc(uint64_t sum, uint64_t data, uint64_t bits)
{
    static const uint32_t remainders[16] = {
        0x00000000, 0x105ec76f, 0x20bd8ede, 0x30e349b1, 0x417b1dbc, 0x5125dad3,
        0x61c69362, 0x7198540d, 0x82f63b78, 0x92a8fc17, 0xa24bb5a6, 0xb21572c9,
        0xc38d26c4, 0xd3d3e1ab, 0xe330a81a, 0xf36e6f75,
    };
    for (sum = (uint32_t)sum ^ data; bits != 0; bits -= 4) {
        sum = sum >> 4 ^ remainders[sum % 16];
    }
    return sum;
}

static void call_pure(const struct values *self, void *function, uint32_t count, uint64_t third)
{
    TCGContext *tcg = self->tcg;
    TCGv last = constant(tcg, third);
    TCGTemp *arguments[] = {tcgv_i64_temp(tcg, self->a), tcgv_i64_temp(tcg, self->b),
                            tcgv_i64_temp(tcg, last)};
    tcg_gen_callN(tcg, function, arguments[1], (int)count, arguments);
    tcg_temp_free(tcg, last);
}

static void compute(const struct vector_job *job, const struct values *self)
{
    TCGContext *tcg = self->tcg;
    const struct vector_instruction *instruction = &job->instruction;
    switch (instruction->operation) {
    case BITS_AND_NOT:
        tcg_gen_andc_tl(tcg, self->b, self->b, self->a);
        set_flags(job, self, CC_OP_LOGICB);
        break;
    case BITS_EXTRACT:
        extract(self);
        set_flags(job, self, CC_OP_LOGICB);
        break;
    case BITS_ZERO_HIGH:
        tcg_gen_ext8u_tl(tcg, self->a, self->a);
        tcg_gen_setcondi_tl(tcg, TCG_COND_LTU, tcg->cpu_cc_src, self->a, self->bits);
        keep_low_bits(self, self->a);
        set_flags(job, self, CC_OP_BMILGB);
        break;
    case BITS_RESET_LOWEST:
    case BITS_MASK_TO_LOWEST:
        tcg_gen_mov_tl(tcg, tcg->cpu_cc_src, self->b);
        tcg_gen_subi_tl(tcg, self->a, self->b, 1);
        (instruction->operation == BITS_RESET_LOWEST ? tcg_gen_and_tl : tcg_gen_xor_tl)(
            tcg, self->b, self->b, self->a);
        set_flags(job, self, CC_OP_BMILGB);
        break;
    case BITS_ISOLATE_LOWEST:
        tcg_gen_setcondi_tl(tcg, TCG_COND_EQ, tcg->cpu_cc_src, self->b, 0);
        tcg_gen_neg_tl(tcg, self->a, self->b);
        tcg_gen_and_tl(tcg, self->b, self->b, self->a);
        set_flags(job, self, CC_OP_BMILGB);
        break;
    case BITS_DEPOSIT:
    case BITS_GATHER:
        call_pure(self, instruction->operation == BITS_DEPOSIT ? helper_pdep : helper_pext, 2, 0);
        break;
    case BITS_CRC:
        call_pure(self, crc, 3, 8 * instruction->b.size);
        break;
    case BITS_MULTIPLY:
        multiply(job, self);
        break;
    case BITS_ROTATE:
        rotate(self, instruction->immediate);
        break;
    case BITS_ADD_WITH_CARRY:
        add_with_flag(job, self, tcg->cpu_cc_dst);
        break;
    case BITS_ADD_WITH_OVERFLOW:
        add_with_flag(job, self, tcg->cpu_cc_src2);
        break;
    case BITS_SWAP: /* its access does that */
        break;
    default:
        shift(self, instruction->operation);
        break;
    }
}

void bits_translate(const struct vector_job *job, TCGv address)
{
    const struct vector_instruction *instruction = &job->instruction;
    struct values values = {.tcg = job->tcg, .bits = 8U * instruction->result.size};
    values.b = read_operand(job, &instruction->b, address);
    values.a = read_operand(job, &instruction->a, address);
    compute(job, &values);
    write_operand(job, &instruction->result, address, values.b);
    tcg_temp_free(job->tcg, values.a);
    tcg_temp_free(job->tcg, values.b);
}
