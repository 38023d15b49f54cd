/* What the differential test cannot see of MMX, SSE and AVX: the modes that allow them, what they
 * count as, faults across pages, and the system's part of XSAVE. It follows the chip's CPUID. */
#include "runtime/string.h"
#include "runtime/x86/paging.h"
#include "semantics/x86/probe.h"

enum { VECTOR_SIMD = 19, NO_FAULT = -1 };
enum { CR4_OSXMMEXCPT = 1 << 10, CR4_OSXSAVE = 1 << 18, MSR_XSS = 0xDA0 };
enum { HAS_OSXSAVE = 1 << 27, HAS_AVX = 1 << 28 };

#define WINDOW 0x40000000
#define AT_BX BY_WORD_SIZE("(%ebx)", "(%rbx)")
#define AT_BX_BY(index) "(" BY_WORD_SIZE("%ebx", "%rbx") ", " index ", 4)"

_Alignas(PAGE_SIZE) uint32_t page[PAGE_SIZE / 4];
uint32_t results[16];

guest_function just_return;
static int32_t fault;

static void abandon(struct machine_frame *frame)
{
    fault = (int32_t)frame->vector;
    frame->ip = (uintptr_t)just_return;
}

/* Calls `code` with `address` in EBX, and returns the vector of its fault. */
static int32_t fault_at(guest_function *code, uintptr_t address)
{
    fault = NO_FAULT;
    __asm__ volatile("call *%0" : : "S"(code), "b"(address) : "eax", "ecx", "edx", "edi", "memory");
    return fault;
}

static int32_t fault_of(guest_function *code)
{
    return fault_at(code, (uintptr_t)page);
}

static bool has_avx(void)
{
    return (read_cpuid(1).ecx & HAS_AVX) != 0;
}

static void set_xcr0(uint32_t value)
{
    __asm__ volatile("xsetbv" : : "a"(value), "c"(0), "d"(0));
}

/* Which instructions run. */

ASSEMBLE(use_mmx, "paddb %mm0, %mm1; emms");
ASSEMBLE(use_sse, "addps %xmm0, %xmm1");
ASSEMBLE(use_sse2, "addpd %xmm0, %xmm1");
ASSEMBLE(use_wide_mmx, "paddb %xmm0, %xmm1");
ASSEMBLE(use_lfence, "lfence");
ASSEMBLE(use_sse3, "haddps %xmm0, %xmm1");
ASSEMBLE(use_fisttp, "fninit; fld1; fisttpl " AT_BX);
ASSEMBLE(use_ssse3, "pshufb %xmm0, %xmm1");
ASSEMBLE(use_sse4_1, "ptest %xmm0, %xmm1");
ASSEMBLE(use_sse4_2, "crc32 %eax, %eax");
ASSEMBLE(use_popcnt, "popcnt %eax, %eax");
ASSEMBLE(use_movbe, "movbe " AT_BX ", %eax");
ASSEMBLE(use_aes, "aesenc %xmm0, %xmm1");
ASSEMBLE(use_xsave, "mov $7, %eax; xsave " AT_BX);
ASSEMBLE(use_avx, "vaddps %ymm0, %ymm1, %ymm2");
ASSEMBLE(use_fma, "vfmadd231ps %ymm0, %ymm1, %ymm2");
ASSEMBLE(use_rdrand, "rdrand %eax");
ASSEMBLE(use_bmi, "andn %eax, %eax, %eax");
ASSEMBLE(use_fxsave, "fxsave " AT_BX);
ASSEMBLE(use_avx_512, "vaddps %zmm0, %zmm1, %zmm2");
ASSEMBLE(use_mask_register, "kmovw %eax, %k1");

static void test_features(void)
{
    enum { EDX = 0, ECX = 32 };
    static const struct {
        const char *name;
        guest_function *code;
        uint32_t bit;
    } rows[] = {
        {"SSE", use_sse, EDX + 25},
        {"SSE2", use_sse2, EDX + 26},
        {"paddb on XMM", use_wide_mmx, EDX + 26},
        {"lfence", use_lfence, EDX + 26},
        {"SSE3", use_sse3, ECX + 0},
        {"fisttp", use_fisttp, ECX + 0},
        {"SSSE3", use_ssse3, ECX + 9},
        {"FMA", use_fma, ECX + 12},
        {"SSE4.1", use_sse4_1, ECX + 19},
        {"SSE4.2", use_sse4_2, ECX + 20},
        {"movbe", use_movbe, ECX + 22},
        {"popcnt", use_popcnt, ECX + 23},
        {"AES", use_aes, ECX + 25},
        {"xsave", use_xsave, ECX + 26},
        {"AVX", use_avx, ECX + 28},
        {"BMI", use_bmi, ECX + 28},
        {"rdrand", use_rdrand, ECX + 30},
    };
    uint64_t features = (uint64_t)read_cpuid(1).ecx << ECX | read_cpuid(1).edx;
    for (size_t i = 0; i < LENGTH(rows); i++) {
        tap_equal(fault_of(rows[i].code),
                  (features >> rows[i].bit & 1) ? NO_FAULT : VECTOR_UNDEFINED,
                  "%s runs if CPUID has it, and else gives #UD", rows[i].name);
    }
}

static void check_faults(const char *mode, int32_t mmx, int32_t sse, int32_t fxsave, int32_t avx)
{
    tap_check(fault_of(use_mmx) == mmx && fault_of(use_sse) == sse &&
                  fault_of(use_fxsave) == fxsave &&
                  (!has_avx() || (fault_of(use_avx) == avx && fault_of(use_bmi) == NO_FAULT)),
              "%s stops the instructions that the manual says", mode);
}

static void test_modes(void)
{
    change_cr0(CR0_TS, true);
    check_faults("CR0.TS", VECTOR_NO_FPU, VECTOR_NO_FPU, VECTOR_NO_FPU, VECTOR_NO_FPU);
    change_cr0(CR0_TS, false);
    change_cr0(CR0_EM, true);
    check_faults("CR0.EM", VECTOR_UNDEFINED, VECTOR_UNDEFINED, VECTOR_NO_FPU, NO_FAULT);
    change_cr0(CR0_EM, false);
    change_cr4(CR4_OSFXSR, false);
    check_faults("a clear CR4.OSFXSR", NO_FAULT, VECTOR_UNDEFINED, NO_FAULT, NO_FAULT);
    change_cr4(CR4_OSFXSR, true);
    if (has_avx()) {
        set_xcr0(3);
        check_faults("XCR0 without AVX", NO_FAULT, NO_FAULT, NO_FAULT, VECTOR_UNDEFINED);
        set_xcr0(7);
        change_cr4(CR4_OSXSAVE, false);
        check_faults("a clear CR4.OSXSAVE", NO_FAULT, NO_FAULT, NO_FAULT, VECTOR_UNDEFINED);
        tap_check(fault_of(use_xsave) == VECTOR_UNDEFINED && !(read_cpuid(1).ecx & HAS_OSXSAVE),
                  "and xsave, as CPUID shows");
        change_cr4(CR4_OSXSAVE, true);
    }
}

/* Exceptions. */

#define DIVIDE_1_BY_0(mxcsr)                                                           \
    "movl $" #mxcsr ", results; ldmxcsr results; mov $1, %eax; cvtsi2ss %eax, %xmm0\n" \
    "xorps %xmm1, %xmm1; divss %xmm1, %xmm0"
ASSEMBLE(divide_masked, DIVIDE_1_BY_0(0x1f80));
ASSEMBLE(divide_unmasked, DIVIDE_1_BY_0(0x1d80));
ASSEMBLE(
    read_quotient,
    "movss %xmm0, results; stmxcsr results + 4; movl $0x1f80, results + 8; ldmxcsr results + 8");
ASSEMBLE(add_misaligned, "addps 4" AT_BX ", %xmm0");

static void check_quotient(guest_function *code, int32_t vector, uint32_t value, const char *name)
{
    int32_t found = fault_of(code);
    read_quotient(0);
    tap_check(found == vector && results[0] == value && (results[1] & 0x3f) == 4, "%s", name);
}

static void test_exceptions(void)
{
    check_quotient(divide_masked, NO_FAULT, 0x7f800000, "1 / 0 is infinity, and sets the flag");
    check_quotient(divide_unmasked, VECTOR_UNDEFINED, 0x3f800000, "unmasked, it gives #UD");
    change_cr4(CR4_OSXMMEXCPT, true);
    check_quotient(divide_unmasked, VECTOR_SIMD, 0x3f800000, "and #XM with CR4.OSXMMEXCPT");
    tap_equal(fault_of(add_misaligned), VECTOR_PROTECTION, "a misaligned operand gives #GP");
}

/* Accesses. YMM0 is all ones, YMM1 is zero, and YMM2 has the numbers 0 to 7. */

const uint32_t indexes[] = {0, 1, 2, 3, 4, 5, 6, 7};
#define WITH_VECTORS(name, code) \
    ASSEMBLE(                    \
        name,                    \
        "vpcmpeqd %ymm0, %ymm0, %ymm0; vpxor %ymm1, %ymm1, %ymm1; vmovdqu indexes, %ymm2\n" code)

WITH_VECTORS(do_nothing, "");
WITH_VECTORS(load_whole, "vpaddd " AT_BX ", %ymm0, %ymm1");
WITH_VECTORS(store_whole, "vmovdqu %ymm0, " AT_BX);
WITH_VECTORS(load_masked, "vpmaskmovd " AT_BX ", %ymm0, %ymm1");
WITH_VECTORS(load_none, "vpmaskmovd " AT_BX ", %ymm1, %ymm1");
WITH_VECTORS(store_masked, "vpmaskmovd %ymm0, %ymm0, " AT_BX);
WITH_VECTORS(store_low, "vmovdqa %xmm0, %xmm0; vmaskmovps %ymm2, %ymm0, " AT_BX);
WITH_VECTORS(gather, "vpgatherdd %ymm0, " AT_BX_BY("%ymm2") ", %ymm1");
WITH_VECTORS(save_all, "mov $7, %eax; xsave " AT_BX);
WITH_VECTORS(save_compacted, "mov $7, %eax; xsaves " AT_BX);
ASSEMBLE(restore_compacted, "vzeroall; mov $7, %eax; xrstors " AT_BX);
ASSEMBLE(read_vectors, "vmovdqu %ymm0, results; vmovdqu %ymm1, results + 32");

static guest_function *counted;

static uintptr_t run_counted(uintptr_t unused)
{
    (void)unused;
    return (uintptr_t)fault_of(counted);
}

static int64_t references_of(guest_function *code)
{
    counted = code;
    counter_configure(0, COUNT_DATA_REFERENCES, COUNT_KERNEL, OVERFLOW_SILENT);
    run_sequence(COUNT_KERNEL, run_counted, 0);
    return counter_read(0);
}

/* The verifier checks these counts too, on every machine. */
static void test_counts(void)
{
    static const struct {
        const char *name;
        guest_function *code;
        int64_t references;
    } rows[] = {
        {"a load of 32 bytes", load_whole, 1},
        {"a store of 32 bytes", store_whole, 1},
        {"a masked load", load_masked, 1},
        {"a masked load of nothing", load_none, 1},
        {"a masked store", store_masked, 1},
        {"a gather", gather, 1},
        {"xsave", save_all, 2},
        {"xsaves", save_compacted, 1},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        if (counter_has_event(COUNT_DATA_REFERENCES)) {
            tap_equal(references_of(rows[i].code) - references_of(do_nothing), rows[i].references,
                      "the references of %s", rows[i].name);
        } else {
            tap_equal(fault_of(rows[i].code), NO_FAULT, "%s runs", rows[i].name);
        }
    }
}

static bool is_page_zero(void)
{
    uint32_t any = 0;
    for (size_t i = 0; i < LENGTH(page); i++) {
        any |= page[i];
    }
    return any == 0;
}

/* The operands begin 16 bytes before a page that is absent. */
static void test_page_faults(void)
{
    const uintptr_t end = WINDOW + PAGE_SIZE;
    struct address_space space = space_create(X86_IS_64_BIT ? PAGING_LONG : PAGING_32);
    space_map(space, WINDOW, page, PAGE_OPEN);
    space_enter(space);
    memset(page, 0, sizeof page);
    tap_check(fault_at(store_whole, end - 16) == VECTOR_PAGE_FAULT && read_cr2() == end &&
                  fault_at(store_masked, end - 16) == VECTOR_PAGE_FAULT &&
                  fault_at(save_all, end - 640) == VECTOR_PAGE_FAULT && is_page_zero(),
              "a store that faults writes nothing");
    tap_check(fault_at(store_low, end - 16) == NO_FAULT && page[LENGTH(page) - 1] == 3 &&
                  fault_at(load_none, end) == NO_FAULT,
              "an element that is masked cannot fault");
    int32_t vector = fault_at(gather, end - 16);
    read_vectors(0);
    tap_check(vector == VECTOR_PAGE_FAULT && results[3] == 0 && results[4] == UINT32_MAX &&
                  results[8 + 3] == 3,
              "a gather that faults keeps what it has loaded, and its mask has the rest");
}

/* The system's part. */

ASSEMBLE(just_xsetbv, "xsetbv");
ASSEMBLE(just_xgetbv, "xgetbv");
ASSEMBLE(clear_upper, "vzeroupper");
ASSEMBLE(draw_twice, "stc; cmc; rdrand %eax; sbb %ecx, %ecx; rdseed %edx; and %ecx, %edx");
ASSEMBLE(just_xsaves, "xsaves page");

static void test_system(void)
{
    enum { XSTATE_BV = 128, XCOMP_BV = 130, UPPER_HALVES = 144 };
    tap_check(attempt(COUNT_KERNEL, just_xsetbv, 0, 5).protection &&
                  attempt(COUNT_KERNEL, just_xsetbv, 0, 0xe7).protection &&
                  attempt(COUNT_USER, just_xsetbv, 0, 7).protection,
              "xsetbv refuses AVX without SSE, AVX-512, and ring 3");
    tap_equal(attempt(COUNT_USER, just_xgetbv, 0, 0).value, 7, "xgetbv reads XCR0");
    do_nothing(0);
    tap_equal(attempt(COUNT_KERNEL, just_xgetbv, 1, 0).value & 6, 6, "and the components in use");
    clear_upper(0);
    tap_equal(attempt(COUNT_KERNEL, just_xgetbv, 1, 0).value & 6, 2, "which vzeroupper changes");
    set_xcr0(3);
    tap_equal(read_cpuid(0xD).ebx, 576, "CPUID has the size of the area for XCR0");
    set_xcr0(7);
    tap_equal(read_cpuid(0xD).ebx, 832, "which AVX extends");

    memset(page, 0, sizeof page);
    fault_of(save_compacted);
    tap_check((page[XSTATE_BV] & 6) == 6 && page[XCOMP_BV] == 7 && page[XCOMP_BV + 1] == 1U << 31 &&
                  page[UPPER_HALVES + 2 * 4] == 4,
              "xsaves writes the compacted form");
    fault_of(restore_compacted);
    read_vectors(0);
    tap_equal(results[7], UINT32_MAX, "and xrstors reads it");
    tap_check(attempt(COUNT_USER, just_xsaves, 0, 7).protection, "in ring 0 only");
    tap_check(read_msr(MSR_XSS) == 0 &&
                  attempt(COUNT_KERNEL, just_wrmsr, MSR_XSS, 0x100).protection,
              "no component is the supervisor's");

    uint64_t first = attempt(COUNT_USER, draw_twice, 0, 0).value;
    tap_check(first >> 32 != 0 && first >> 32 != (uint32_t)first &&
                  attempt(COUNT_USER, draw_twice, 0, 0).value != first,
              "rdrand and rdseed succeed, with new numbers");
}

static void catch_faults(void)
{
    static const uint32_t vectors[] = {VECTOR_UNDEFINED, VECTOR_NO_FPU, VECTOR_PROTECTION,
                                       VECTOR_PAGE_FAULT, VECTOR_SIMD};
    for (size_t i = 0; i < LENGTH(vectors); i++) {
        x86_set_handler(vectors[i], abandon);
    }
}

int main(void)
{
    catch_faults();
    change_cr4(CR4_OSFXSR, true);
    if (has_avx()) {
        change_cr4(CR4_OSXSAVE, true);
        set_xcr0(7);
    }
    test_features();
    test_modes();
    test_exceptions();
    if (has_avx()) {
        test_counts();
        test_page_faults();
        tap_check(fault_of(use_avx_512) == VECTOR_UNDEFINED &&
                      fault_of(use_mask_register) == VECTOR_UNDEFINED,
                  "AVX-512 gives #UD");
        test_system();
    }
    return tap_finish();
}
