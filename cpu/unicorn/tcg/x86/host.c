/* On an x86-64-v3 host, a vector instruction runs as itself, in its VEX encoding and with other
 * registers. `addps (%rbx), %xmm1` comes out like this:
 *
 *   cmpq    $0, float_loan      the first of a run that needs MXCSR: borrow it, unless that is done
 *   je      borrow
 *   ...                         look %rbx up in the TLB
 *   jne     miss                there the core executes the whole instruction
 *   vmovups ymm1(%rbp), %xmm3   unless a register of the host has it already
 *   vaddps  (%rsi,%rbx), %xmm3, %xmm3
 *   vmovups %xmm3, ymm1(%rbp)
 *
 * A *run* is a series of these with no call, label, branch or other access between them. Within
 * one, the host's registers keep copies of the guest's. Each result is stored at once, so a fault
 * finds them all in place. Registers are always stored whole, so a later load never waits for a
 * part. */
#include "cpu/unicorn/tcg/x86/vector.h"

#if TCG_TARGET_TUNED

#include "cpu/unicorn/tcg/x86/assembler.h"

#include <cpuid.h>

enum {
    OP_ADD = 0x03 | OP_W,
    OP_COMPARE = 0x3b | OP_W,
    OP_COMPARE_BYTE = 0x83 | OP_W, /* with 7 as its reg field */
    OP_STORE = 0x89 | OP_W,
    OP_LOAD = 0x8b | OP_W,
    OP_LEA = 0x8d | OP_W,
    OP_STORE_CONSTANT = 0xc7,
    OP_TEST_BYTE = 0xf6,
    OP_CALL = 0xff, /* with 2 */
    OP_VECTOR_LOAD = OP_0F | 0x10,
    OP_VECTOR_STORE = OP_0F | 0x11,
    OP_VECTOR_XOR = OP_0F | 0x57,
    OP_MULTIPLY = OP_0F | 0x59,
    OP_MMX_LOAD = OP_0F | 0x6f,
    OP_ADD_PAIRS = OP_0F | 0x7c,
    OP_MMX_STORE = OP_0F | 0x7f,
    OP_BLEND = OP_66 | OP_0F3A | 0x0c,
    OP_MXCSR = OP_0F | 0xae, /* with 2 to load it, and 3 to store it */
    OP_RORX = OP_F2 | OP_0F3A | 0xf0,
};

/* Whole instructions, with their first byte lowest. */
enum { VZEROUPPER = 0x77f8c5, EMMS = 0x770f, LAHF_AND_MOVZX_AH = 0xc4b60f9f };
enum { PUSHF_AND_POP_RAX = 0x589c, SHL_RCX_32 = 0x20e1c148 };
enum { PUSH_RAX_RCX_RDX_RDX = 0x52525150, POP_RDX_RDX_RCX_RAX = 0x58595a5a };

enum { X87_IS_PENDING = 0x80 }; /* in the status word */

/* XMM0 is kept for scratch and for sha256rnds2, and XMM15 holds the budget. */
enum { FIRST_COPY = 1, LAST_COPY = 14 };

struct coder {
    const struct vector_job *job;
    struct host_vectors *host;
    uint8_t **hot;
    uint8_t **cold;
    uint32_t input;
    uint32_t taken; /* the set of the host's registers that the instruction uses */
};

static struct rm in_env(intptr_t offset)
{
    return in_memory(TCG_AREG0, offset);
}

/* The copies of registers. */

static void put_copy(uint8_t **code, uint32_t opcode, uint32_t reg, struct host_copy copy)
{
    put_vex(code, opcode | (copy.size == YMM_BYTES ? OP_L : 0), reg, 0,
            in_env(FRONTEND_YMM + copy.number * YMM_BYTES));
}

/* The register that has a copy of the guest's, or else one that the instruction does not need. */
static uint32_t register_for(struct coder *self, uint32_t number)
{
    struct host_vectors *host = self->host;
    uint32_t reg = FIRST_COPY;
    while (reg <= LAST_COPY &&
           (host->copies[reg].size == 0 || host->copies[reg].number != number)) {
        reg++;
    }
    while (reg > LAST_COPY) {
        host->last_replaced = host->last_replaced % LAST_COPY + FIRST_COPY;
        if (!(self->taken >> host->last_replaced & 1)) {
            reg = host->last_replaced;
            host->copies[reg] = (struct host_copy){(uint8_t)number, 0};
        }
    }
    self->taken |= 1U << reg;
    return reg;
}

static uint32_t read_register(struct coder *self, const struct vector_operand *operand)
{
    uint32_t reg = register_for(self, operand->number);
    struct host_copy *copy = &self->host->copies[reg];
    if (copy->size < operand->size) {
        copy->size = MAX(operand->size, XMM_BYTES);
        put_copy(self->hot, OP_VECTOR_LOAD, reg, *copy);
    }
    return reg;
}

/* Intel's chips run legacy SSE code, such as the budget's, slowly while an upper half is in use. */
static void end_run(struct coder *self)
{
    struct host_vectors *host = self->host;
    put(self->hot, VZEROUPPER, host->uses_upper ? 3 : 0);
    put(self->hot, EMMS, host->uses_mmx ? 2 : 0);
    *host = (struct host_vectors){.features = host->features};
}

static bool continues_run(const TCGContext *tcg, const TCGOp *op)
{
    while ((op = QTAILQ_NEXT(op, link)) != NULL && op->opc != INDEX_op_host &&
           op->opc != INDEX_op_host_value) {
        if ((tcg->tcg_op_defs[op->opc].flags & (TCG_OPF_BB_END | TCG_OPF_CALL_CLOBBER)) ||
            op->opc == INDEX_op_budget_sub || op->opc == INDEX_op_budget_add) {
            return false;
        }
    }
    return op != NULL;
}

/* See host_float.h. */
static void borrow_mxcsr(const struct coder *self)
{
    const struct rm loan = in_env(TABLE(float_loan.guests));
    const struct rm guests = in_env(offsetof(CPUX86State, mxcsr));
    put_legacy(self->hot, OP_COMPARE_BYTE, 7, loan);
    put(self->hot, 0, 1);
    put_jump(self->hot, JUMP_IF_EQUAL, *self->cold);
    put_vex(self->cold, OP_MXCSR, 3, 0, in_env(TABLE(float_loan.hosts)));
    put_vex(self->cold, OP_MXCSR, 2, 0, guests);
    put_legacy(self->cold, OP_LEA, HOST_RDI, guests);
    put_legacy(self->cold, OP_STORE, HOST_RDI, loan);
    put_jump(self->cold, JUMP_ALWAYS, *self->hot);
    self->host->has_mxcsr = true;
}

/* Memory. These are the back end's own look-ups, for larger sizes. */

/* Compares the page of the operand's last byte with a tag, and fails unless it has the alignment.
 * The caller adds the jump for a miss. */
static void put_page_test(const struct coder *self, uint8_t **code, struct rm tag,
                          int32_t alignment)
{
    put_legacy(code, OP_LEA, HOST_RSI,
               in_memory(self->input, self->job->instruction.memory_size - alignment));
    put_and(code, OP_W, HOST_RSI, -PAGE_BYTES | (alignment - 1));
    put_legacy(code, OP_COMPARE, HOST_RSI, tag);
}

/* Leaves the entry in RDI. */
static void put_entry_test(const struct coder *self, uint8_t **code)
{
    const struct vector_job *job = self->job;
    put_vex(code, OP_RORX, HOST_RDI, 0, in_register(self->input));
    put(code, TARGET_PAGE_BITS - CPU_TLB_ENTRY_BITS, 1);
    put_and(code, 0, HOST_RDI, (int32_t)job->emitter->runtime.tlb_mask);
    put_legacy(code, OP_ADD, HOST_RDI,
               in_env(TLB_MASK_TABLE_OFS(vector_mmu_index(job->tcg)) +
                      (intptr_t)offsetof(CPUTLBDescFast, table)));
    put_page_test(self, code,
                  in_memory(HOST_RDI, job->instruction.stores ? offsetof(struct tlb_entry, write)
                                                              : offsetof(struct tlb_entry, read)),
                  job->instruction.alignment);
}

/* Leaves the page's addend in RSI. A miss goes on at the end of the cold code. */
static void look_up(const struct coder *self)
{
    const struct rm addend = in_memory(HOST_RDI, offsetof(struct tlb_entry, addend));
    const struct vector_instruction *instruction = &self->job->instruction;

    /* The stack's own entry serves only aligned operands, which cannot begin in another page. */
    if (!self->job->is_on_stack || instruction->memory_size > MAX(instruction->alignment, 8)) {
        put_entry_test(self, self->hot);
        put_jump(self->hot, JUMP_UNLESS_EQUAL, *self->cold);
        put_legacy(self->hot, OP_LOAD, HOST_RSI, addend);
        return;
    }
    const uint8_t *refill = *self->cold;
    put_legacy(self->cold, OP_LOAD, HOST_RSI,
               in_memory(HOST_RDI, offsetof(struct tlb_entry, write)));
    put_legacy(self->cold, OP_STORE, HOST_RSI, in_env(STATE(stack_page)));
    put_legacy(self->cold, OP_LOAD, HOST_RSI, addend);
    put_legacy(self->cold, OP_STORE, HOST_RSI, in_env(STATE(stack_addend)));
    put_page_test(self, self->hot, in_env(STATE(stack_page)), instruction->memory_size);
    put_jump(self->hot, JUMP_UNLESS_EQUAL, *self->cold + 5); /* past the next jump */
    put_jump(self->cold, JUMP_ALWAYS, *self->hot);
    put_legacy(self->hot, OP_LOAD, HOST_RSI, in_env(STATE(stack_addend)));
    put_entry_test(self, self->cold);
    put_jump(self->cold, JUMP_IF_EQUAL, refill);
}

/* Calls the core, and comes back after the instruction with all that it would have left. */
static void put_miss(const struct coder *self)
{
    const struct vector_job *job = self->job;
    uint8_t **code = self->cold;
    put(code, VZEROUPPER, 3);
    put(code, EMMS, 2);
    put(code, PUSH_RAX_RCX_RDX_RDX, 4);
    put_jump(code, JUMP_CALL, job->tcg->store_pins[1]);
    put_legacy(code, OP_LOAD, HOST_RDX, in_register(self->input));
    put_constant(code, HOST_RDI, (uintptr_t)job->emitter);
    put_constant(
        code, HOST_RSI,
        (uintptr_t)buffer_keep(&job->emitter->buffer, &job->instruction, sizeof job->instruction));
    put_constant(code, HOST_RCX, (uintptr_t)*self->hot);
    put_constant(code, HOST_RAX, (uintptr_t)vector_call);
    put_legacy(code, OP_CALL, 2, in_register(HOST_RAX));
    put_legacy(code, OP_LOAD, HOST_RDI, in_register(HOST_RAX));
    put_jump(code, JUMP_CALL, job->tcg->load_pins[0]);
    put(code, POP_RDX_RDX_RCX_RAX, 4);
    if (job->instruction.result.place == PLACE_GENERAL ||
        job->instruction.result.place == PLACE_FLAGS) {
        put_legacy(code, OP_LOAD, HOST_RAX, in_register(HOST_RDI));
    }
    for (uint32_t reg = FIRST_COPY; reg <= LAST_COPY; reg++) {
        struct host_copy copy = self->host->copies[reg];
        if (copy.size != 0) { /* if no upper half is in use, they are all zero */
            copy.size = self->host->uses_upper ? copy.size : XMM_BYTES;
            put_copy(code, OP_VECTOR_LOAD, reg, copy);
        }
    }
    put_jump(code, JUMP_ALWAYS, *self->hot);
}

/* The instruction. */

static void put_zero_upper(struct coder *self)
{
    put_vex(self->hot, OP_VECTOR_XOR, 0, 0, in_register(0));
    for (intptr_t i = 0; i < self->job->instruction.registers; i++) {
        put_vex(self->hot, OP_VECTOR_STORE, 0, 0, in_env(FRONTEND_YMM + i * YMM_BYTES + XMM_BYTES));
    }
    end_run(self);
}

static struct rm rm_of(const struct coder *self, uint32_t reg)
{
    return self->job->instruction.memory_size != 0 ? (struct rm){true, HOST_RSI, self->input, 0}
                                                   : in_register(reg);
}

static intptr_t mmx_offset(const struct vector_operand *operand)
{
    return (intptr_t)(offsetof(CPUX86State, fpregs) + operand->number * sizeof(FPReg));
}

/* It runs on MM0 and MM1, which keep no copies. A pending exception of the x87 goes to the core. */
static void put_mmx(struct coder *self)
{
    const struct vector_instruction *instruction = &self->job->instruction;
    const struct vector_operand *const sources[] = {&instruction->a, &instruction->b};
    const struct vector_operand *result = &instruction->result;
    uint8_t **code = self->hot;
    put_legacy(code, OP_TEST_BYTE, 0, in_env(offsetof(CPUX86State, fpus)));
    put(code, X87_IS_PENDING, 1);
    put_jump(code, JUMP_UNLESS_EQUAL, *self->cold);
    for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
        if (sources[i]->place == PLACE_MMX) {
            put_legacy(code, OP_MMX_LOAD, sources[i]->field == FIELD_RM,
                       in_env(mmx_offset(sources[i])));
        }
    }
    put_legacy(code, instruction->opcode | (instruction->is_wide ? OP_W : 0),
               result->field == FIELD_VVVV ? instruction->group : 0,
               rm_of(self, instruction->b.place == PLACE_GENERAL ? self->input
                           : result->place == PLACE_GENERAL && result->field == FIELD_RM ? HOST_RAX
                                                                                         : 1));
    put(code, instruction->immediate, instruction->has_immediate);
    if (result->place == PLACE_MMX) {
        put_legacy(code, OP_MMX_STORE, result->field != FIELD_REG, in_env(mmx_offset(result)));
        put_legacy(code, OP_STORE_CONSTANT, 0, in_env(mmx_offset(result) + MMX_BYTES));
        put(code, UINT16_MAX, 4); /* the exponent */
    }
    if (!self->host->uses_mmx) {
        put_legacy(code, OP_STORE_CONSTANT, 0, in_env(offsetof(CPUX86State, fpstt)));
        put(code, 0, 4);
        put_legacy(code, OP_STORE_CONSTANT | OP_W, 0, in_env(offsetof(CPUX86State, fptags)));
        put(code, 0, 4);
    }
    self->host->uses_mmx = true;
}

/* Leaves the chosen elements of `rm` in `reg`, and zeros in the others and in XMM0. */
static void put_choice(const struct coder *self, uint32_t reg, struct rm rm, uint32_t chosen)
{
    const struct vector_instruction *instruction = &self->job->instruction;
    chosen = (instruction->opcode & 1) ? (chosen & 1) * 3 + (chosen & 2) * 6 : chosen % 16;
    put_vex(self->hot, OP_VECTOR_XOR, 0, 0, in_register(0));
    put_vex(self->hot, OP_BLEND | (instruction->width == YMM_BYTES ? OP_L : 0), reg, 0, rm);
    put(self->hot, chosen * 0x11, 1);
}

/* Chips differ in which NaN their own gives, so it is made of products and sums of pairs. */
static void put_dot_product(struct coder *self, const uint32_t *fields)
{
    const struct vector_instruction *instruction = &self->job->instruction;
    bool is_double = (instruction->opcode & 1) != 0;
    uint32_t length = instruction->width == YMM_BYTES ? OP_L : 0;
    uint32_t sum = register_for(self, VECTOR_NO_REGISTER);
    put_choice(self, sum, rm_of(self, fields[FIELD_RM]), instruction->immediate >> 4);
    put_choice(self, 0, in_register(fields[FIELD_VVVV]), instruction->immediate >> 4);
    put_vex(self->hot, OP_MULTIPLY | (is_double ? OP_66 : 0) | length, sum, 0, in_register(sum));
    for (uint32_t i = 0; i < (is_double ? 1U : 2U); i++) {
        put_vex(self->hot, OP_ADD_PAIRS | (is_double ? OP_66 : OP_F2) | length, sum, sum,
                in_register(sum));
    }
    put_choice(self, fields[FIELD_REG], in_register(sum), instruction->immediate);
}

/* `fields` has the host's registers for the fields of the encoding. */
static void put_operation(struct coder *self, const uint32_t *fields)
{
    const struct vector_instruction *instruction = &self->job->instruction;
    struct rm rm = rm_of(self, fields[FIELD_RM]);
    uint32_t immediate = instruction->immediate;
    if (instruction->traits & VECTOR_NEEDS_SHA) {
        put_vex(self->hot, OP_VECTOR_LOAD, 0, 0, in_register(fields[FIELD_IMMEDIATE]));
        put_legacy(self->hot, instruction->opcode, fields[FIELD_REG], rm);
    } else {
        put_vex(self->hot,
                instruction->opcode | (uint32_t)instruction->prefix << OP_PREFIX_SHIFT |
                    (instruction->is_wide ? OP_W : 0) |
                    (instruction->width == YMM_BYTES ? OP_L : 0),
                fields[FIELD_REG], fields[FIELD_VVVV], rm);
        immediate = fields[FIELD_IMMEDIATE] != 0 ? fields[FIELD_IMMEDIATE] << 4 : immediate;
    }
    put(self->hot, immediate, instruction->has_immediate);
}

/* pcmpistri. RCX may hold one of TCG's temps. */
static void put_string_search(struct coder *self, const uint32_t *fields)
{
    put_legacy(self->hot, OP_LOAD, HOST_RDI, in_register(HOST_RCX));
    put_operation(self, fields);
    put(self->hot, PUSHF_AND_POP_RAX, 2);
    put_and(self->hot, 0, HOST_RAX, CC_O | CC_S | CC_Z | CC_C);
    put(self->hot, SHL_RCX_32, 4);
    put_legacy(self->hot, OP_ADD, HOST_RAX, in_register(HOST_RCX));
    put_legacy(self->hot, OP_LOAD, HOST_RCX, in_register(HOST_RDI));
}

static void put_instruction(struct coder *self)
{
    const struct vector_instruction *instruction = &self->job->instruction;
    const struct vector_operand *const sources[] = {&instruction->a, &instruction->b,
                                                    &instruction->c};
    const struct vector_operand *result = &instruction->result;
    uint32_t fields[VECTOR_FIELDS] = {[FIELD_REG] = instruction->group};
    for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
        if (sources[i]->place == PLACE_XMM || sources[i]->place == PLACE_GENERAL) {
            fields[sources[i]->field] =
                sources[i]->place == PLACE_XMM ? read_register(self, sources[i]) : self->input;
        }
    }
    if (result->place == PLACE_XMM || result->place == PLACE_GENERAL) {
        fields[result->field] =
            result->place == PLACE_XMM ? register_for(self, result->number) : HOST_RAX;
    }
    ((instruction->traits & VECTOR_IS_DOT_PRODUCT) ? put_dot_product
     : (instruction->traits & VECTOR_SETS_RCX)     ? put_string_search
                                                   : put_operation)(self, fields);
    if (result->place == PLACE_XMM) {
        struct host_copy *copy = &self->host->copies[fields[result->field]];
        copy->size = instruction->is_vex ? YMM_BYTES : XMM_BYTES;
        put_copy(self->hot, OP_VECTOR_STORE, fields[result->field], *copy);
    } else if (result->place == PLACE_FLAGS && !(instruction->traits & VECTOR_SETS_RCX)) {
        put(self->hot, LAHF_AND_MOVZX_AH, 4);
        put_and(self->hot, 0, HOST_RAX, CC_Z | CC_P | CC_C);
    }
}

static bool may_miss(const struct vector_instruction *instruction)
{
    return instruction->memory_size != 0 || instruction->width == MMX_BYTES;
}

static void assemble(struct uc_runtime *runtime, const void *data, int input)
{
    const struct vector_job *job = data;
    const struct vector_instruction *instruction = &job->instruction;
    struct coder self = {job,
                         &((struct emitter *)runtime)->frontend,
                         &job->tcg->code_ptr,
                         &job->tcg->cold_ptr,
                         (uint32_t)input,
                         0};
    if (instruction->traits & VECTOR_ZEROES_UPPER) {
        put_zero_upper(&self);
        return;
    }
    if ((instruction->traits & VECTOR_NEEDS_SHA) && self.host->uses_upper) {
        end_run(&self);
    }
    if ((instruction->traits & VECTOR_USES_MXCSR) && !self.host->has_mxcsr) {
        borrow_mxcsr(&self);
    }
    if (instruction->memory_size != 0) {
        look_up(&self);
    }
    self.host->uses_upper |= instruction->width == YMM_BYTES;
    (instruction->width == MMX_BYTES ? put_mmx : put_instruction)(&self);
    if (!continues_run(job->tcg, job->op)) {
        end_run(&self);
    }
    if (may_miss(instruction)) {
        put_miss(&self);
    }
}

void host_translate(const struct vector_job *job, TCGv input, TCGv result)
{
    TCGContext *tcg = job->tcg;
    struct vector_job *kept = memcpy(tcg_malloc(tcg, sizeof *job), job, sizeof *job);
    enum vector_place place = job->instruction.result.place;
    if (may_miss(&job->instruction) || place == PLACE_GENERAL || place == PLACE_FLAGS) {
        tcg_gen_op3(tcg, INDEX_op_host_value, tcgv_i64_arg(tcg, result), tcgv_i64_arg(tcg, input),
                    (TCGArg)kept);
    } else {
        tcg_gen_op2(tcg, INDEX_op_host, tcgv_i64_arg(tcg, input), (TCGArg)kept);
    }
    kept->op = tcg_last_op(tcg);

    /* TCG may have given up the last block in the middle of a run. */
    struct host_vectors *host = &job->emitter->frontend;
    *host = (struct host_vectors){.features = host->features};
}

/* A host's features are the traits of the instructions that it can run. */
enum { IS_V3 = VECTOR_FIRST_CORE_TRAIT };

void host_open(struct emitter *emitter)
{
    const uint32_t basic = bit_FMA | bit_F16C;
    const uint32_t aes = bit_AES | bit_PCLMUL;
    uint32_t unused = 0;
    uint32_t leaf_1 = 0;
    uint32_t leaf_7 = 0;
    emitter->runtime.emit_host = assemble;
    if (emitter->runtime.tuned && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("bmi2") && __get_cpuid(1, &unused, &unused, &leaf_1, &unused) &&
        (leaf_1 & basic) == basic && __get_cpuid_count(7, 0, &unused, &leaf_7, &unused, &unused)) {
        emitter->frontend.features = IS_V3 | ((leaf_1 & aes) == aes ? VECTOR_NEEDS_AES : 0) |
                                     ((leaf_7 & bit_SHA) ? VECTOR_NEEDS_SHA : 0);
    }
}

bool host_can_run(const struct emitter *emitter, const struct vector_instruction *instruction)
{
    uint32_t needs =
        IS_V3 | (instruction->traits & (VECTOR_BY_CORE | VECTOR_NEEDS_AES | VECTOR_NEEDS_SHA));
    return (needs & ~emitter->frontend.features) == 0;
}

#else

void host_open(struct emitter *emitter)
{
    (void)emitter;
}

bool host_can_run(const struct emitter *emitter, const struct vector_instruction *instruction)
{
    (void)emitter;
    (void)instruction;
    return false;
}

void host_translate(const struct vector_job *job, TCGv input, TCGv result)
{
    (void)job;
    (void)input;
    (void)result;
}

#endif
