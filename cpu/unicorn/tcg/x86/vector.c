#include "cpu/unicorn/tcg/x86/vector.h"

static const struct vector_unit *unit_of(const struct emitter *emitter)
{
    return emitter->observation.client->frontend;
}

uint64_t vector_call(const struct emitter *emitter, const struct vector_instruction *instruction,
                     uint64_t input, uintptr_t host_pc)
{
    return unit_of(emitter)->execute(emitter->observation.client->context, instruction, input,
                                     host_pc);
}

static uint64_t call_from_here(const struct emitter *emitter,
                               const struct vector_instruction *instruction, uint64_t input)
{
    return vector_call(emitter, instruction, input, (uintptr_t)__builtin_return_address(0));
}

static void emit_call(const struct vector_job *job, TCGv input, TCGv result)
{
    TCGContext *tcg = job->tcg;
    TCGv emitter = constant(tcg, (uintptr_t)job->emitter);
    TCGv instruction =
        constant(tcg, (uintptr_t)buffer_keep(&job->emitter->buffer, &job->instruction,
                                             sizeof job->instruction));
    TCGTemp *arguments[] = {tcgv_i64_temp(tcg, emitter), tcgv_i64_temp(tcg, instruction),
                            tcgv_i64_temp(tcg, input)};
    tcg_gen_callN(tcg, call_from_here, tcgv_i64_temp(tcg, result), 3, arguments);

    /* The call's flags follow its result, its arguments and its function. It reads registers. */
    tcg_last_op(tcg)->args[1 + ARRAY_SIZE(arguments) + 1] = TCG_CALL_NO_WG;
    tcg_temp_free(tcg, emitter);
    tcg_temp_free(tcg, instruction);
}

static void emit_address(const struct vector_job *job, TCGv linear)
{
    TCGContext *tcg = job->tcg;
    const struct vector_address *address = &job->instruction.address;
    uint32_t flags = job->emitter->observation.block->key.flags;
    bool is_64_bit = (flags & HF_CS64_MASK) != 0;
    if (address->index != VECTOR_NO_REGISTER) {
        tcg_gen_shli_tl(tcg, linear, tcg->cpu_regs[address->index], ctz32(address->scale));
        if (address->base != VECTOR_NO_REGISTER) {
            tcg_gen_add_tl(tcg, linear, tcg->cpu_regs[address->base], linear);
        }
        tcg_gen_addi_tl(tcg, linear, linear, address->displacement);
    } else if (address->base != VECTOR_NO_REGISTER) {
        tcg_gen_addi_tl(tcg, linear, tcg->cpu_regs[address->base], address->displacement);
    } else {
        tcg_gen_movi_tl(tcg, linear, address->displacement);
    }
    tcg_gen_extract_tl(tcg, linear, linear, 0, 8 * address->size);
    if (address->segment >= R_FS ||
        (!is_64_bit && (address->segment == R_CS || (flags & HF_ADDSEG_MASK)))) {
        tcg_gen_add_tl(tcg, linear, linear, tcg->cpu_seg_base[address->segment]);
        tcg_gen_extract_tl(tcg, linear, linear, 0, is_64_bit ? 64 : 32);
    }
}

/* Neither the host's instruction nor the core goes through TCG's loads and stores. */
static void note_accesses(struct vector_job *job, TCGv address)
{
    const struct vector_instruction *instruction = &job->instruction;
    if (instruction->loads) {
        job->is_on_stack = emit_access(job->emitter, address, instruction->memory_size, false);
    }
    if (instruction->stores) {
        job->is_on_stack = emit_access(job->emitter, address, instruction->memory_size, true);
    }
}

static void emit_result(const struct vector_job *job, TCGv result)
{
    TCGContext *tcg = job->tcg;
    const struct vector_operand *operand = &job->instruction.result;
    if (operand->place == PLACE_GENERAL) {
        tcg_gen_mov_tl(tcg, tcg->cpu_regs[operand->number], result);
    } else if (operand->place == PLACE_FLAGS) {
        if (job->instruction.traits & VECTOR_SETS_RCX) {
            tcg_gen_shri_tl(tcg, tcg->cpu_regs[R_ECX], result, 32);
            tcg_gen_ext32u_tl(tcg, result, result);
        }
        tcg_gen_mov_tl(tcg, tcg->cpu_cc_src, result);
        job->unicorns->set_cc_op(job->unicorns, CC_OP_EFLAGS);
    }
}

static int translate(struct uc_runtime *runtime, struct uc_x86_disas *unicorns)
{
    struct emitter *emitter = (struct emitter *)runtime;
    TCGContext *tcg = emitter->observation.tcg;
    const struct block *block = emitter->observation.block;
    const struct instruction *summary = &block->instructions[emitter->count - 1];
    if (summary->operation != X86_VECTOR_OPERATION) {
        return 0;
    }
    struct vector_job job = {.emitter = emitter, .tcg = tcg, .unicorns = unicorns};
    const struct vector_instruction *instruction = &job.instruction;
    unit_of(emitter)->describe(emitter->observation.client->context,
                               emitter->bytes + summary->offset, summary->size,
                               block_pc_of(block, summary), &job.instruction);
    bool has_address = instruction->memory_size != 0;
    TCGv temp = tcg_temp_new(tcg);
    TCGv input = has_address                             ? temp
                 : instruction->b.place == PLACE_GENERAL ? tcg->cpu_regs[instruction->b.number]
                                                         : (TCGv)tcg->cpu_env;
    if (has_address) {
        emit_address(&job, temp);
    }
    if (instruction->operation < BITS_END && !(instruction->traits & VECTOR_BY_CORE)) {
        bits_translate(&job, temp);
    } else {
        note_accesses(&job, temp);

        /* Every step goes through the core, so comparing the engines compares it with the host. */
        bool is_hosts = block->kind != BLOCK_STEP && host_can_run(emitter, instruction);
        (is_hosts ? host_translate : emit_call)(&job, input, temp);
        emit_result(&job, temp);
    }
    tcg_temp_free(tcg, temp);
    unicorns->ends_block = (instruction->traits & VECTOR_ENDS_BLOCK) != 0;
    return summary->size;
}

void frontend_open_emitter(struct emitter *emitter)
{
    emitter->runtime.gen_x86 = translate;
    host_open(emitter);
}
