/* Translates RISC-V instructions into TCG's ops.
 *
 * Unicorn's own translator is not used. It lacks Zba, Zbb and Zbs, does not check NaN boxes, runs
 * reserved encodings, and leaves the generated code at every CSR. This one raises no exception
 * itself: the decoder gives the core each instruction that traps, unless that is for an access. */
#ifndef CPU_UNICORN_TCG_RISCV_TRANSLATION_H
#define CPU_UNICORN_TCG_RISCV_TRANSLATION_H

#include "cpu/isa/riscv/encoding/encoding.h"
#include "cpu/unicorn/tcg/emit.h"

#define REGISTER(member) ((intptr_t)offsetof(struct riscv_registers, member))

enum { MOST_TEMPS = 16 };

struct translator {
    TCGContext *tcg;
    struct emitter *emitter;
    bool is_64_bit;
    uint32_t mmu_index;
    bool is_float_dirty; /* an earlier instruction of the block has marked mstatus.FS */

    /* Of the current instruction. */
    struct riscv_instruction instruction;
    uint64_t pc;
    TCGv_i64 temps[MOST_TEMPS];
    uint32_t temp_count;
};

/* It is freed when the instruction ends. */
static inline TCGv_i64 new_temp(struct translator *self)
{
    return self->temps[self->temp_count++] = tcg_temp_new_i64(self->tcg);
}

static inline TCGv_i64 new_constant(struct translator *self, uint64_t value)
{
    return self->temps[self->temp_count++] = constant(self->tcg, value);
}

/* A general register, which the caller must not write to. */
static inline TCGv_i64 source(struct translator *self, uint32_t number)
{
    return number != 0 ? self->tcg->cpu_gpr[number] : new_constant(self, 0);
}

/* Write this only when the instruction can no longer fault, and has read its sources. */
static inline TCGv_i64 destination(struct translator *self)
{
    return self->instruction.rd != 0 ? self->tcg->cpu_gpr[self->instruction.rd] : new_temp(self);
}

/* translate.c */
TCGv_i64 riscv_emit_address(struct translator *self);
void riscv_emit_float_dirty(struct translator *self);

/* integer.c: with `is_narrow`, it computes in 32 bits and sign-extends. `result` may be one of the
 * operands. */
void riscv_emit_arithmetic(struct translator *self, TCGv_i64 result, TCGv_i64 first,
                           TCGv_i64 second, bool is_narrow);

/* float.c */
void riscv_emit_float(struct translator *self);

#endif
