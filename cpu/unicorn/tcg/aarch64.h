/* What frontend.h asks of AArch64. */
#ifndef CPU_UNICORN_TCG_AARCH64_H
#define CPU_UNICORN_TCG_AARCH64_H

#include "cpu/unicorn/registers/aarch64.h"

_Static_assert(offsetof(struct aarch64_general, pc) ==
                   offsetof(CPUARMState, pc) - offsetof(CPUARMState, xregs),
               "the registers");
_Static_assert(offsetof(struct aarch64_flags, not_zero) ==
                   offsetof(CPUARMState, ZF) - offsetof(CPUARMState, CF),
               "the flags");
_Static_assert(sizeof((CPUARMState *)NULL)->runtime_regs == WORD_COUNT * sizeof(uint64_t),
               "the words");
_Static_assert(AARCH64_MODE_PRIVILEGED >> R_TBFLAG_ANY_MMUIDX_SHIFT ==
                       (ARMMMUIdx_E10_1 & ARM_MMU_IDX_COREIDX_MASK) &&
                   AARCH64_MODE_FLOAT_TRAPS == 1 << R_TBFLAG_ANY_FPEXC_EL_SHIFT &&
                   AARCH64_MODE_LOWERS == 1 << R_TBFLAG_A64_UNPRIV_SHIFT &&
                   (AARCH64_MODE_OWN_STACK | AARCH64_MODE_ZVA_TRAPS) ==
                       R_TBFLAG_A64_SVEEXC_EL_MASK &&
                   (AARCH64_MODE_GUARDED | AARCH64_MODE_CHECKS) ==
                       R_TBFLAG_ANY_DEBUG_TARGET_EL_MASK,
               "the modes");

#define FRONTEND_ARCH UC_ARCH_ARM64
#define FRONTEND_MODE UC_MODE_ARM
#define FRONTEND_GLOBALS cpu_X
#define FRONTEND_PIN(number) offsetof(CPUARMState, xregs[number])
#define FRONTEND_PINS 0, 1, 2, 31, 3, 19, 8, 9, 4
#define FRONTEND_SP 31
#define FRONTEND_FP(env) 29
#define FRONTEND_JUMP_FLAGS 0
#define FRONTEND_TRANSLATE a64_translate
#define FRONTEND_FINISH a64_finish

typedef struct aarch64_view frontend_view;

/* aarch64.c */
void a64_open_translator(TCGContext *tcg);
enum translation a64_translate(TCGContext *tcg, const struct block *block,
                               const struct instruction *instruction, const uint8_t *bytes);
void a64_finish(TCGContext *tcg, const struct block *block, const uint8_t *bytes);

static inline frontend_view frontend_open(CPUARMState *env)
{
    struct ARMISARegisters *ids = &env_archcpu(env)->isar;
    a64_open_translator(env->uc->tcg_ctx);
    return (frontend_view){
        .general = (struct aarch64_general *)env->xregs,
        .flags = (struct aarch64_flags *)&env->CF,
        .words = env->runtime_regs,
        .mode = &env->hflags,
        .exclusive_address = &env->exclusive_addr,
        .isar0 = &ids->id_aa64isar0,
        .isar1 = &ids->id_aa64isar1,
        .pfr0 = &ids->id_aa64pfr0,
    };
}

static inline bool frontend_is_user(uint32_t mmu_index)
{
    return mmu_index == (ARMMMUIdx_E10_0 & ARM_MMU_IDX_COREIDX_MASK);
}

static inline void frontend_end(CPUARMState *env)
{
    uint64_t left = env->runtime_regs[WORD_LEFT];
    uint64_t right = env->runtime_regs[WORD_RIGHT];
    if (env->runtime_regs[WORD_FLAGS_ARE_LAZY] != 0) {
        env->runtime_regs[WORD_FLAGS_ARE_LAZY] = 0;
        env->NF = (uint32_t)((left - right) >> 32);
        env->ZF = left != right;
        env->CF = left >= right;
        env->VF = (uint32_t)(((left ^ right) & (left ^ (left - right))) >> 32);
    }
}

static inline void frontend_set_pc(CPUARMState *env, uint64_t pc)
{
    env->pc = pc;
}

static inline void frontend_restore(CPUARMState *env, uint8_t lazy_state)
{
    (void)env;
    (void)lazy_state;
}

static inline uint32_t frontend_take_error_code(CPUARMState *env)
{
    return env->exception.syndrome;
}

static inline void frontend_gen_set_ip(TCGContext *tcg, uint64_t ip)
{
    tcg_gen_movi_i64(tcg, tcg->cpu_pc_arm64, (int64_t)ip);
}

static inline void frontend_gen_get_ip(TCGContext *tcg, TCGv_i64 ip)
{
    tcg_gen_mov_i64(tcg, ip, tcg->cpu_pc_arm64);
}

static inline uint64_t frontend_selector(const struct block_key *key)
{
    return key->pc / 4;
}

static inline void frontend_gen_selector(TCGContext *tcg, TCGv_i64 selector)
{
    tcg_gen_shri_i64(tcg, selector, tcg->cpu_pc_arm64, 2);
}

#endif
