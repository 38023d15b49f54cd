/* What frontend.h asks of MIPS, in either byte order. */
#ifndef CPU_UNICORN_TCG_MIPS_H
#define CPU_UNICORN_TCG_MIPS_H

#include "cpu/unicorn/registers/mips.h"

#include <internal.h>

_Static_assert(offsetof(struct mips_thread, dsp_control) == offsetof(TCState, DSPControl),
               "a thread's registers");
_Static_assert(offsetof(struct mips_fpu, status) == offsetof(CPUMIPSFPUContext, fcr31), "the FPU");
_Static_assert(MODE_FPU == MIPS_HFLAG_FPU && MODE_WIDE_FPU == MIPS_HFLAG_F64 &&
                   MODE_COP1X == MIPS_HFLAG_COP1X && MODE_DSP == MIPS_HFLAG_DSP,
               "the modes");
_Static_assert((int)UNICORN_COPROCESSOR == EXCP_CpU && (int)UNICORN_OVERFLOW == EXCP_OVERFLOW &&
                   (int)UNICORN_TRAP == EXCP_TRAP && (int)UNICORN_FLOAT == EXCP_FPE &&
                   (int)UNICORN_DSP_DISABLED == EXCP_DSPDIS,
               "the exceptions");

#define FRONTEND_ARCH UC_ARCH_MIPS
#ifdef TARGET_WORDS_BIGENDIAN
#define FRONTEND_MODE (UC_MODE_MIPS32 | UC_MODE_BIG_ENDIAN)
#else
#define FRONTEND_MODE UC_MODE_MIPS32
#endif
#define FRONTEND_GLOBALS cpu_gpr
#define FRONTEND_PIN(number) offsetof(CPUMIPSState, active_tc.gpr[number])
#define FRONTEND_PINS 2, 29, 1, 3, 4, 5, 6, 7, 16
#define FRONTEND_SP 29
#define FRONTEND_FP(env) 30
#define FRONTEND_JUMP_FLAGS 0

typedef struct mips_view frontend_view;

static inline void write_fcsr(struct mips_fpu *fpu, uint32_t value)
{
    fpu->status = (value & fpu->writable_status) | (fpu->status & ~fpu->writable_status);
    restore_fp_status((CPUMIPSState *)((char *)fpu - offsetof(CPUMIPSState, active_fpu)));
}

/* The core has no MIPS16, and runs the MT extension itself. */
static inline frontend_view frontend_open(CPUMIPSState *env)
{
    env->insn_flags &= ~(ASE_MIPS16 | ASE_MT);
    return (frontend_view){(struct mips_thread *)&env->active_tc,
                           (struct mips_fpu *)&env->active_fpu, &env->hflags, write_fcsr};
}

static inline bool frontend_is_user(uint32_t mmu_index)
{
    return mmu_index == MMU_USER_IDX;
}

static inline void frontend_end(CPUMIPSState *env)
{
    (void)env;
}

static inline void frontend_set_pc(CPUMIPSState *env, uint64_t pc)
{
    env->active_tc.PC = (uint32_t)pc;
}

/* Between two blocks, the engine keeps a branch that waits for its delay slot. */
static inline void frontend_restore(CPUMIPSState *env, uint8_t lazy_state)
{
    (void)lazy_state;
    env->hflags &= ~(uint32_t)MIPS_HFLAG_BMASK;
}

static inline uint32_t frontend_take_error_code(CPUMIPSState *env)
{
    return (uint32_t)env->error_code;
}

static inline void frontend_gen_set_ip(TCGContext *tcg, uint64_t ip)
{
    tcg_gen_movi_i32(tcg, tcg->cpu_pc, (int32_t)ip);
}

static inline void frontend_gen_get_ip(TCGContext *tcg, TCGv_i64 ip)
{
    tcg_gen_extu_i32_i64(tcg, ip, tcg->cpu_pc);
}

static inline uint64_t frontend_selector(const struct block_key *key)
{
    return key->pc / 4;
}

static inline void frontend_gen_selector(TCGContext *tcg, TCGv_i64 selector)
{
    frontend_gen_get_ip(tcg, selector);
    tcg_gen_shri_i64(tcg, selector, selector, 2);
}

#endif
