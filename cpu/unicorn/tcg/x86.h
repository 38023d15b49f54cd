/* What frontend.h asks of x86. One 64-bit translator serves 32-bit guests too. */
#ifndef CPU_UNICORN_TCG_X86_H
#define CPU_UNICORN_TCG_X86_H

#include "cpu/unicorn/registers/x86.h"

#define SAME_PLACE(ours, theirs) \
    _Static_assert(offsetof(struct x86_registers, ours) == offsetof(CPUX86State, theirs), #ours)

SAME_PLACE(flags, eflags);
SAME_PLACE(direction, df);
SAME_PLACE(extra, hflags2);
SAME_PLACE(idt.flags, idt.flags);
SAME_PLACE(cr, cr);
SAME_PLACE(efer, efer);
_Static_assert(offsetof(struct x86_call_registers, kernel_gs_base) ==
                   offsetof(CPUX86State, kernelgsbase) - offsetof(CPUX86State, sysenter_cs),
               "the fast system calls' MSRs");

#define SAME_X87_PLACE(ours, theirs)                                                           \
    _Static_assert(offsetof(struct x87_registers, ours) ==                                     \
                       offsetof(CPUX86State, theirs) - offsetof(CPUX86State, start_init_save), \
                   #ours)

SAME_X87_PLACE(top, fpstt);
SAME_X87_PLACE(values[7], fpregs[7]);
SAME_X87_PLACE(data_pointer, fpdp);

#define FRONTEND_ARCH UC_ARCH_X86
#define FRONTEND_MODE UC_MODE_64
#define FRONTEND_GLOBALS cpu_regs
#define FRONTEND_PIN(number) offsetof(CPUX86State, regs[number])
#define FRONTEND_PINS R_EAX, R_ESP, R_EDX, R_ECX, R_EBX, R_ESI, R_EDI, R_EBP, R_R8
#define FRONTEND_SP R_ESP
#define FRONTEND_FP(env) R_EBP
#define FRONTEND_JUMP_FLAGS 0
#define FRONTEND_ADDRESS_BITS 48

/* The YMM registers take the place of Unicorn's wider ones, aligned so that none splits a line. */
#define FRONTEND_YMM \
    ((intptr_t)(ROUND_UP(offsetof(X86CPU, env.xmm_regs), YMM_BYTES) - offsetof(X86CPU, env)))

/* For x86/host.c: what the host can run, and the state of the run that is being assembled. */
struct host_vectors {
    uint32_t features;
    struct host_copy {
        uint8_t number; /* of the guest's register */
        uint8_t size;   /* how much of it the host's has */
    } copies[VECTOR_REGISTERS];
    uint32_t last_replaced;
    bool uses_upper;
    bool uses_mmx;
    bool has_mxcsr;
};

#define FRONTEND_EMITTER_STATE struct host_vectors

struct emitter;
void frontend_open_emitter(struct emitter *emitter);

typedef struct x86_view frontend_view;

static inline frontend_view frontend_open(CPUX86State *env)
{
    /* The core decides what the chip lacks. */
    env->features[FEAT_7_0_EBX] |= CPUID_7_0_EBX_SMAP | CPUID_7_0_EBX_FSGSBASE;
    return (frontend_view){(struct x86_registers *)env,
                           (struct x86_call_registers *)&env->sysenter_cs,
                           (struct x87_registers *)&env->start_init_save,
                           &env->runtime,
                           (union vector *)((uint8_t *)env + FRONTEND_YMM),
                           &env->mxcsr,
                           &env->xcr0};
}

static inline bool frontend_is_user(uint32_t mmu_index)
{
    return mmu_index == MMU_USER_IDX;
}

static inline bool frontend_has_wide_addresses(const struct block_key *key)
{
    return (key->flags & HF_CS64_MASK) != 0;
}

static inline void frontend_end(CPUX86State *env)
{
    env->eflags = cpu_compute_eflags(env);
}

static inline void frontend_set_pc(CPUX86State *env, uint64_t pc)
{
    env->eip = pc - env->segs[R_CS].base;
}

static inline void frontend_restore(CPUX86State *env, uint8_t lazy_state)
{
    env->cc_op = lazy_state != CC_OP_DYNAMIC ? lazy_state : env->cc_op;
}

/* Unless `old_exception` is cleared, Unicorn treats the next exception as a double fault. */
static inline uint32_t frontend_take_error_code(CPUX86State *env)
{
    env->old_exception = -1;
    return (uint32_t)env->error_code;
}

static inline void frontend_gen_set_ip(TCGContext *tcg, uint64_t ip)
{
    tcg_gen_st_i64(tcg, tcg_const_i64(tcg, (int64_t)ip), tcg->cpu_env, offsetof(CPUX86State, eip));
}

static inline void frontend_gen_get_ip(TCGContext *tcg, TCGv_i64 ip)
{
    tcg_gen_ld_i64(tcg, ip, tcg->cpu_env, offsetof(CPUX86State, eip));
}

static inline uint64_t frontend_selector(const struct block_key *key)
{
    return key->pc - key->segment;
}

static inline void frontend_gen_selector(TCGContext *tcg, TCGv_i64 selector)
{
    frontend_gen_get_ip(tcg, selector);
}

#endif
