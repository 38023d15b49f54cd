/* What frontend.h asks of ARM and Thumb. */
#ifndef CPU_UNICORN_TCG_ARM_H
#define CPU_UNICORN_TCG_ARM_H

#include "cpu/unicorn/registers/arm.h"

_Static_assert(offsetof(struct arm_flags, if_then) ==
                   offsetof(CPUARMState, condexec_bits) - offsetof(CPUARMState, CF),
               "the flags");

#define FRONTEND_ARCH UC_ARCH_ARM
#define FRONTEND_MODE UC_MODE_ARM
#define FRONTEND_GLOBALS cpu_R
#define FRONTEND_PIN(number) offsetof(CPUARMState, regs[number])
#define FRONTEND_PINS 0, 1, 2, 3, 13, 4, 5, 6, 7
#define FRONTEND_SP 13
#define FRONTEND_FP(env) ((env)->thumb ? 7 : 11)
#define FRONTEND_JUMP_FLAGS (R_TBFLAG_AM32_THUMB_MASK | R_TBFLAG_AM32_CONDEXEC_MASK)

typedef struct arm_view frontend_view;

/* The core has no Security Extensions, so nothing holds floating point back but CPACR. */
static inline frontend_view frontend_open(CPUARMState *env)
{
    env->cp15.nsacr = 3U << 10;
    return (frontend_view){env->regs, (struct arm_flags *)&env->CF};
}

static inline bool frontend_is_user(uint32_t mmu_index)
{
    return mmu_index == (ARMMMUIdx_E10_0 & ARM_MMU_IDX_COREIDX_MASK) ||
           mmu_index == (ARMMMUIdx_SE10_0 & ARM_MMU_IDX_COREIDX_MASK);
}

static inline void frontend_end(CPUARMState *env)
{
    (void)env;
}

static inline void frontend_set_pc(CPUARMState *env, uint64_t pc)
{
    env->regs[15] = (uint32_t)pc;
}

static inline void frontend_restore(CPUARMState *env, uint8_t lazy_state)
{
    env->condexec_bits = lazy_state;
}

static inline uint32_t frontend_take_error_code(CPUARMState *env)
{
    return env->exception.syndrome;
}

static inline void frontend_gen_set_ip(TCGContext *tcg, uint64_t ip)
{
    tcg_gen_movi_i32(tcg, tcg->cpu_R[15], (int32_t)ip);
}

static inline void frontend_gen_get_ip(TCGContext *tcg, TCGv_i64 ip)
{
    tcg_gen_extu_i32_i64(tcg, ip, tcg->cpu_R[15]);
}

/* As in an interworking address, bit 0 is set for Thumb code. */
static inline uint64_t frontend_selector(const struct block_key *key)
{
    return key->pc | FIELD_EX32(key->flags, TBFLAG_AM32, THUMB);
}

static inline void frontend_gen_selector(TCGContext *tcg, TCGv_i64 selector)
{
    TCGv_i32 thumb = tcg_temp_new_i32(tcg);
    tcg_gen_ld_i32(tcg, thumb, tcg->cpu_env, offsetof(CPUARMState, thumb));
    tcg_gen_or_i32(tcg, thumb, thumb, tcg->cpu_R[15]);
    tcg_gen_extu_i32_i64(tcg, selector, thumb);
}

#endif
