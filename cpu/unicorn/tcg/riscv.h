/* What frontend.h asks of RISC-V. riscv/ has a translator of our own, which serves both widths. */
#ifndef CPU_UNICORN_TCG_RISCV_H
#define CPU_UNICORN_TCG_RISCV_H

#include "cpu/unicorn/registers/riscv.h"

_Static_assert(offsetof(struct riscv_registers, general) == offsetof(CPURISCVState, gpr) &&
                   offsetof(struct riscv_registers, pc) == offsetof(CPURISCVState, pc) &&
                   sizeof(struct riscv_registers) <= offsetof(CPURISCVState, rdtime_fn),
               "the registers");

#define FRONTEND_ARCH UC_ARCH_RISCV
#define FRONTEND_MODE UC_MODE_RISCV64
#define FRONTEND_GLOBALS cpu_gpr
#define FRONTEND_PIN(number) offsetof(CPURISCVState, gpr[number])
#define FRONTEND_PINS 10, 2, 15, 14, 11, 12, 13, 8, 9
#define FRONTEND_SP 2
#define FRONTEND_FP(env) 8
#define FRONTEND_JUMP_FLAGS 0
#define FRONTEND_IS_OURS

enum { MMU_INDEX_USER, MMU_INDEX_PRIVILEGED };

/* The core uses the registers in place, and needs nothing else. */
typedef struct riscv_registers *frontend_view;

static inline frontend_view frontend_open(CPURISCVState *env)
{
    return memset(env, 0, sizeof(struct riscv_registers));
}

static inline bool frontend_is_user(uint32_t mmu_index)
{
    return mmu_index == MMU_INDEX_USER;
}

static inline uint32_t frontend_fetch_index(CPURISCVState *env)
{
    return (((const struct riscv_registers *)env)->mode & HART_FETCHES_AS_USER)
               ? MMU_INDEX_USER
               : MMU_INDEX_PRIVILEGED;
}

static inline void frontend_read_state(CPURISCVState *env, target_ulong *pc, target_ulong *segment,
                                       uint32_t *flags)
{
    *pc = env->pc;
    *segment = 0;
    *flags = ((const struct riscv_registers *)env)->mode;
}

void frontend_emit_block(CPUState *cpu, TranslationBlock *unicorns, int count);

static inline void frontend_end(CPURISCVState *env)
{
    (void)env;
}

static inline void frontend_set_pc(CPURISCVState *env, uint64_t pc)
{
    env->pc = pc;
}

static inline void frontend_restore(CPURISCVState *env, uint8_t lazy_state)
{
    (void)env;
    (void)lazy_state;
}

static inline uint32_t frontend_take_error_code(CPURISCVState *env)
{
    (void)env;
    return 0;
}

static inline void frontend_gen_set_ip(TCGContext *tcg, uint64_t ip)
{
    tcg_gen_movi_i64(tcg, tcg->cpu_pc, (int64_t)ip);
}

static inline void frontend_gen_get_ip(TCGContext *tcg, TCGv_i64 ip)
{
    tcg_gen_mov_i64(tcg, ip, tcg->cpu_pc);
}

static inline uint64_t frontend_selector(const struct block_key *key)
{
    return key->pc / 2;
}

static inline void frontend_gen_selector(TCGContext *tcg, TCGv_i64 selector)
{
    tcg_gen_shri_i64(tcg, selector, tcg->cpu_pc, 1);
}

#endif
