/* Translates the instructions of registers/x86_vector.h. Each becomes one of three things: TCG's
 * own ops if it works on general registers, the same instruction of the host, or a call of the
 * core. */
#ifndef CPU_UNICORN_TCG_X86_VECTOR_H
#define CPU_UNICORN_TCG_X86_VECTOR_H

#include "cpu/unicorn/tcg/emit.h"

/* An instruction that is being translated. */
struct vector_job {
    struct emitter *emitter;
    TCGContext *tcg;
    struct uc_x86_disas *unicorns; /* which has the state of the lazy flags */
    struct vector_instruction instruction;
    bool is_on_stack;
    const TCGOp *op; /* that stands for the host's instruction */
};

static inline uint32_t vector_mmu_index(const TCGContext *tcg)
{
    return (uint32_t)cpu_mmu_index(tcg->cpu->env_ptr, false);
}

/* What generated code calls to have the core execute an instruction. */
uint64_t vector_call(const struct emitter *emitter, const struct vector_instruction *instruction,
                     uint64_t input, uintptr_t host_pc);

/* bits.c. `address` is that of the operand in memory, if there is one. */
void bits_translate(const struct vector_job *job, TCGv address);

/* host.c */

void host_open(struct emitter *emitter);
bool host_can_run(const struct emitter *emitter, const struct vector_instruction *instruction);

/* `result` is set if the instruction has one for a general register or the flags. */
void host_translate(const struct vector_job *job, TCGv input, TCGv result);

#endif
