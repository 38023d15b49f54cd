/* The events of Ice Lake and Zen 4 that tell kinds of instruction apart. The numbers are from the
 * vendors' lists, and are not shared with the model. */
#include "semantics/x86/switched.h"

enum { ZEN_MERGE = 0xF00FF };

/* 5 conditional branches, of which 2 are taken; 1 direct and 2 indirect jumps; 3 direct calls and 1
 * indirect one, with their returns. */
SWITCHED(branches, "mov $3, %eax; 1: dec %eax; jnz 1b; jnz 1b; jnz 1b\n"
                   "jmp 2f; 9: ret; 2:\n"
                   ".rept 2; lea 3f(%rip), %rax; jmp *%rax; 3:\n.endr\n"
                   "call 9b; call 9b; call 9b; lea 9b(%rip), %rax; call *%rax");

/* 6 instructions load and 5 store. 2 do both under a lock. */
SWITCHED(accesses, "mov (%rsi), %eax; add (%rsi), %eax; mov %eax, (%rsi); push %rax; pop %rax\n"
                   "incl (%rsi); lock incl (%rsi); xchg %eax, (%rsi); xchg %eax, %edx");

SWITCHED(hints, "nop; nopl (%rax); xchg %ax, %ax; endbr64; xchg %r8d, %eax; pause; pause\n"
                "prefetchnta (%rsi); .rept 2; prefetcht0 (%rsi); .endr\n"
                "prefetcht1 (%rsi); prefetcht2 (%rsi); prefetcht2 (%rsi)\n"
                ".rept 4; prefetchw (%rsi); .endr; clflush (%rsi)\n"
                "mov %rbx, %r10; .rept 3; xor %eax, %eax; cpuid; .endr; mov %r10, %rbx");

/* 5 no-operations, 3 reserved hints, and 4 locked instructions, in rarer encodings. */
SWITCHED(rare, ".byte 0x48, 0x90, 0xF2, 0x90; nopw %cs:0(%rax, %rax); nopl %eax; endbr32\n"
               "rdsspq %rax; .byte 0x0F, 0x19, 0x00, 0x0F, 0x18, 0x20\n"
               ".byte 0xF2; lock addl $1, (%rsi); lock; .byte 0xF3; addl $1, (%rsi)\n"
               "lock cmpxchg8b (%rsi); lock btsl $1, (%rsi)");

/* Moves, logic, conversions and integers are not arithmetic. */
SWITCHED(floats, "addsd %xmm1, %xmm0; mulss %xmm1, %xmm0; sqrtss %xmm1, %xmm0\n"
                 ".rept 3; subpd %xmm1, %xmm0; .endr; .rept 4; divps %xmm1, %xmm0; .endr\n"
                 "vmulpd %ymm1, %ymm2, %ymm0; .rept 2; vfmadd231pd %ymm1, %ymm2, %ymm0; .endr\n"
                 ".rept 3; vfnmsub132ps %ymm1, %ymm2, %ymm0; .endr\n"
                 "movaps %xmm0, %xmm1; xorps %xmm0, %xmm0; cvtsi2sd %eax, %xmm0\n"
                 "vpaddd %ymm0, %ymm0, %ymm0; vzeroall");

SWITCHED(x87, "fld1; fld1; fadd %st(1), %st; fsub %st(1), %st; fmul %st(1), %st\n"
              "fdiv %st(1), %st; fsqrt; fdivp; fstp %st(0)");

struct row {
    const char *name;
    guest_function *code;
    uint32_t event;
    uint32_t count;
};

static const struct row ice_lake[] = {
    {"BR_INST_RETIRED.ALL_BRANCHES", branches, 0x00C4, 16},
    {"BR_INST_RETIRED.COND", branches, 0x11C4, 5},
    {"BR_INST_RETIRED.COND_TAKEN", branches, 0x01C4, 2},
    {"BR_INST_RETIRED.COND_NTAKEN", branches, 0x10C4, 3},
    {"BR_INST_RETIRED.NEAR_CALL", branches, 0x02C4, 4},
    {"BR_INST_RETIRED.NEAR_RETURN", branches, 0x08C4, 4},
    {"BR_INST_RETIRED.NEAR_TAKEN", branches, 0x20C4, 13},
    {"BR_INST_RETIRED.INDIRECT", branches, 0x80C4, 3},
    {"BR_INST_RETIRED.FAR_BRANCH", branches, 0x40C4, 0},
    {"INST_RETIRED.ANY_P", accesses, 0x00C0, 9 + SWITCH_INSTRUCTIONS},
    {"TOPDOWN.SLOTS_P", accesses, 0x01A4, 5 * (9 + SWITCH_INSTRUCTIONS)},
    {"MEM_INST_RETIRED.ALL_LOADS", accesses, 0x81D0, 6},
    {"MEM_INST_RETIRED.ALL_STORES", accesses, 0x82D0, 5},
    {"MEM_INST_RETIRED.LOCK_LOADS", accesses, 0x21D0, 2},
    {"INST_RETIRED.NOP", hints, 0x02C0, 4},
    {"INST_RETIRED.NOP in rarer encodings", rare, 0x02C0, 5},
    {"MEM_INST_RETIRED.LOCK_LOADS in rarer encodings", rare, 0x21D0, 4},
    {"MISC_RETIRED.PAUSE_INST", hints, 0x40CC, 2},
    {"SW_PREFETCH_ACCESS.NTA", hints, 0x0132, 1},
    {"SW_PREFETCH_ACCESS.T0", hints, 0x0232, 2},
    {"SW_PREFETCH_ACCESS.T1_T2", hints, 0x0432, 3},
    {"SW_PREFETCH_ACCESS.PREFETCHW", hints, 0x0832, 4},
    {"two masks of SW_PREFETCH_ACCESS", hints, 0x0932, 1 + 4},
    {"FP_ARITH_INST_RETIRED.SCALAR_DOUBLE", floats, 0x01C7, 1},
    {"FP_ARITH_INST_RETIRED.SCALAR_SINGLE", floats, 0x02C7, 2},
    {"FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE", floats, 0x04C7, 3},
    {"FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE", floats, 0x08C7, 4},
    {"FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE, in which an FMA is two", floats, 0x10C7, 1 + 2 * 2},
    {"FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE", floats, 0x20C7, 3 * 2},
    {"every mask of FP_ARITH_INST_RETIRED", floats, 0xFFC7, 21},
    {"FP_ARITH_INST_RETIRED leaves out the x87", x87, 0xFFC7, 0},
};

static const struct row zen_4[] = {
    {"ex_ret_brn", branches, 0x00C2, 16},
    {"ex_ret_cond", branches, 0x00D1, 5},
    {"ex_ret_brn_tkn", branches, 0x00C4, 13},
    {"ex_ret_near_ret", branches, 0x00C8, 4},
    {"ex_ret_ind_brch_instr", branches, 0x00CC, 3},
    {"ex_ret_brn_far", branches, 0x00C6, 0},
    {"ex_ret_instr", accesses, 0x00C0, 9 + SWITCH_INSTRUCTIONS},
    {"ls_not_halted_p0_cyc, a number of 12 bits", accesses, 0x10120, 9 + SWITCH_INSTRUCTIONS},
    {"ls_dispatch.ld_dispatch", accesses, 0x0129, 6},
    {"ls_dispatch.store_dispatch", accesses, 0x0229, 5},
    {"ls_ret_cl_flush", hints, 0x0026, 1},
    {"ls_ret_cpuid", hints, 0x0027, 3},
    {"ls_pref_instr_disp.prefetch", hints, 0x014B, 5},
    {"ls_pref_instr_disp.prefetch_w", hints, 0x024B, 4},
    {"ls_pref_instr_disp.prefetch_nta", hints, 0x044B, 1},
    {"fp_ret_sse_avx_ops.add_sub_flops", floats, 0x0103, 1 + 3 * 2},
    {"fp_ret_sse_avx_ops.mult_flops", floats, 0x0203, 1 + 4},
    {"fp_ret_sse_avx_ops.div_flops", floats, 0x0403, 1 + 4 * 4},
    {"fp_ret_sse_avx_ops.mac_flops", floats, 0x0803, 2 * (2 * 4 + 3 * 8)},
    {"fp_ret_sse_avx_ops.all", floats, 0x1F03, 7 + 5 + 17 + 64},
    {"fp_ret_x87_fp_ops.add_sub_ops", x87, 0x0102, 2},
    {"fp_ret_x87_fp_ops.mul_ops", x87, 0x0202, 1},
    {"fp_ret_x87_fp_ops.div_sqrt_ops", x87, 0x0402, 3},
};

static void select_event(uint32_t msr, uint32_t event, uint32_t bits)
{
    write_msr(msr, (uint64_t)(event >> 16) << 32 | (event & 0xFFFF) | bits | EVNTSEL_EN);
}

static void test_rows(const struct row *rows, size_t count, uint32_t global, uint32_t select,
                      uint32_t counter)
{
    static uint64_t data;
    write_msr(global, 0);
    for (const struct row *row = rows; row < rows + count; row++) {
        select_event(select, row->event, EVNTSEL_OS);
        write_msr(counter, 0);
        run_switched(row->code, global, 1, &data);
        tap_equal(read_pmc(0), row->count, "%s", row->name);
    }
}

static void enable_avx(void)
{
    enum { CR4_OSXSAVE = 1 << 18, X87_SSE_AND_AVX = 7 };
    change_cr4(CR4_OSFXSR | CR4_OSXSAVE, true);
    __asm__ volatile("xsetbv" : : "a"(X87_SSE_AND_AVX), "d"(0), "c"(0));
}

int main(void)
{
    enable_avx();
    if (x86_chip() == CHIP_ZEN_4) {
        select_event(MSR_AMD_EVNTSEL0 + 1, ZEN_MERGE, 0);
        test_rows(zen_4, LENGTH(zen_4), MSR_AMD_GLOBAL_CTRL, MSR_AMD_EVNTSEL0, MSR_AMD_PERFCTR0);
    } else {
        test_rows(ice_lake, LENGTH(ice_lake), MSR_GLOBAL_CTRL, MSR_EVNTSEL0, MSR_PERFCTR0);
    }
    return tap_finish();
}
