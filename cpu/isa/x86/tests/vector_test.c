/* The table of vector instructions against Capstone, and the host's MXCSR against the guest's. */
#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/vector/vector.h"
#include "cpu/isa/x86/x86.h"

#include <capstone/capstone.h>
#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { RAM_BYTES = 1 << 16, CODE = 0x1000 };

struct rig {
    _Alignas(PAGE_BYTES) uint8_t ram[RAM_BYTES];
    uint8_t boot[X86_BOOT_BANK_SIZE];
    struct pmusim_bus bus;
    atomic_bool stop_requested;
    struct core *core;
    struct x86_cpu *cpu;
    csh capstone;
    cs_insn *theirs;
};

static uint64_t now(void *context)
{
    (void)context;
    return 0;
}

static int open_rig(void **state)
{
    static const struct timing_config timing = {.fetch_bytes = 16};
    struct rig *rig = *state = memset(aligned_alloc(PAGE_BYTES, sizeof *rig), 0, sizeof *rig);
    struct pmusim_error error;
    rig->bus = (struct pmusim_bus){
        .ram = {2, {{0, RAM_BYTES, rig->ram}, {X86_BOOT_BANK, X86_BOOT_BANK_SIZE, rig->boot}}},
        .now = now};
    const struct core_wiring wiring = {
        .bus = &rig->bus, .stop_requested = &rig->stop_requested, .timing = &timing};
    rig->core = x86_create(&x86_ice_lake, &wiring, &error);
    assert_non_null(rig->core);
    rig->cpu = (struct x86_cpu *)rig->core;
    rig->core->ops->start(rig->core, &(struct core_start){.entry = CODE, .is_64_bit = true});
    assert_int_equal(cs_open(CS_ARCH_X86, CS_MODE_64, &rig->capstone), CS_ERR_OK);
    cs_option(rig->capstone, CS_OPT_DETAIL, CS_OPT_ON);
    rig->theirs = cs_malloc(rig->capstone);
    return 0;
}

static int close_rig(void **state)
{
    struct rig *rig = *state;
    cs_free(rig->theirs, 1);
    cs_close(&rig->capstone);
    rig->core->ops->destroy(rig->core);
    free(rig);
    return 0;
}

static void the_rows_are_in_order(void **state)
{
    (void)state;
    for (size_t i = 1; i < vector_row_count; i++) {
        assert_true(vector_rows[i - 1].opcode <= vector_rows[i].opcode);
    }
}

/* The bits of `variant` are the prefix, W, L, whether it is VEX, in memory and with vvvv; and the
 * reg field. Returns false if that means nothing. */
static bool encode(uint8_t *next, uint32_t opcode, uint32_t variant)
{
    static const uint8_t prefixes[] = {0x3e, 0x66, 0xf3, 0xf2};
    enum { W = 4, L = 8, VEX = 16, MEMORY = 32, VVVV = 64, REG_SHIFT = 7 };
    if (variant & VEX) {
        *next++ = 0xc4;
        *next++ = (uint8_t)(0xe0 | opcode >> 8);
        *next++ = (uint8_t)((variant & W) << 5 | ((variant & VVVV) ? 0x28 : 0x78) |
                            (variant & L) >> 1 | variant % 4);
    } else {
        *next++ = prefixes[variant % 4];
        *next++ = (variant & W) ? 0x48 : 0x40;
        *next++ = 0x0f;
        *next = opcode >= MAP_0F3A ? 0x3a : 0x38;
        next += opcode >= MAP_0F38;
    }
    *next++ = (uint8_t)opcode;
    *next++ = (uint8_t)(((variant & MEMORY) ? 0x04 : 0xc1) | variant >> REG_SHIFT << 3);
    *next++ = 0x48;
    *next = 0x48;
    return (variant & VEX) || !(variant & (L | VVVV));
}

static bool is_ours_by_capstone(const struct rig *rig)
{
    static const uint8_t groups[] = {
        X86_GRP_MMX,    X86_GRP_SSE1, X86_GRP_SSE2, X86_GRP_SSE3, X86_GRP_SSSE3, X86_GRP_SSE41,
        X86_GRP_SSE42,  X86_GRP_AVX,  X86_GRP_AVX2, X86_GRP_FMA,  X86_GRP_F16C,  X86_GRP_AES,
        X86_GRP_PCLMUL, X86_GRP_SHA,  X86_GRP_BMI,  X86_GRP_BMI2, X86_GRP_ADX,
    };
    bool is_ours = false;
    for (size_t i = 0; i < sizeof groups; i++) {
        is_ours |= cs_insn_group(rig->capstone, rig->theirs, groups[i]);
    }
    return is_ours;
}

static bool has_name(const struct vector_row *row, const char *name)
{
    /* With W, the last letter of some changes, and a comparison's has its predicate. */
    const char *stem = name + (name[0] == 'v');
    return strncmp(stem, row->name,
                   row->operation == COMPARE ? 3 : strlen(row->name) - (row->size == BY_W)) == 0;
}

static bool is_in_table(const char *name)
{
    bool is_found = false;
    for (size_t i = 0; i < vector_row_count; i++) {
        is_found |= has_name(&vector_rows[i], name);
    }
    return is_found;
}

/* Returns the instruction's row if Capstone knows it too. */
static const struct vector_row *compare(struct rig *rig, bool is_plain)
{
    const uint8_t *bytes = &rig->ram[CODE];
    size_t size = X86_MAX_INSTRUCTION_BYTES;
    struct x86_decoded decoded;
    struct vector_instruction vector;
    struct classification theirs;
    assert_true(x86_decode(bytes, size, 8, &decoded));
    const struct vector_row *row = vector_decode(&x86_ice_lake, &decoded, true, &vector);
    if ((row == NULL && (!is_plain || !vector_owns_opcode(&decoded))) ||
        !cs_disasm_iter(rig->capstone, &bytes, &size, &(uint64_t){0}, rig->theirs)) {
        if (row != NULL && !decoded.has_w) { /* it refuses W in some that ignore it */
            fail_msg("Capstone does not know a form of %s", row->name);
        }
        return NULL;
    }
    const char *name = cs_insn_name(rig->capstone, rig->theirs->id);
    if (row == NULL) {
        bool is_exact = decoded.escape == ESCAPE_VEX && strstr(name, "gather") == NULL;
        if (is_ours_by_capstone(rig) && (is_exact || !is_in_table(name))) {
            fail_msg("%s %s has no row", name, rig->theirs->op_str);
        }
        return NULL;
    }
    struct instruction ours = x86_summarize(&x86_ice_lake, &decoded, true);
    x86_classify(&rig->cpu->engine, CODE, NULL, &theirs);
    if (!has_name(row, name) || ours.size != theirs.size || ours.attributes != theirs.attributes ||
        (ours.events | PMUSIM_EVENT_BIT(PMUSIM_CYCLES)) != theirs.events ||
        (theirs.rule == ACCESSES_STATED &&
         (ours.loads != theirs.stated_loads || ours.stores != theirs.stated_stores))) {
        fail_msg("%s differs from Capstone's %s %s", row->name, name, rig->theirs->op_str);
    }
    return row;
}

static void each_row_counts_as_in_capstone_and_none_is_missing(void **state)
{
    struct rig *rig = *state;
    bool *was_compared = test_calloc(vector_row_count, sizeof(bool));
    for (uint32_t opcode = MAP_0F; opcode < MAP_0F3A + 0x100; opcode++) {
        for (uint32_t variant = 0; variant < 1024; variant++) {
            /* Capstone overlooks some fields, so it is asked for what is missing only without them.
             */
            bool is_plain = !(variant & (4 | 64));
            const struct vector_row *row =
                encode(&rig->ram[CODE], opcode, variant) ? compare(rig, is_plain) : NULL;
            if (row != NULL) {
                was_compared[row - vector_rows] = true;
            }
        }
    }
    for (size_t i = 0; i < vector_row_count; i++) {
        assert_true(was_compared[i]);
    }
    test_free(was_compared);
}

static void divide_by_zero(void *context, const struct pmusim_sequence *sequence)
{
    (void)sequence;
    volatile double zero = 0;
    *(double *)context += fegetround() == FE_TONEAREST ? 1 / zero : 0;
}

static void ignore(void *context, const struct pmusim_instruction *instruction)
{
    (void)context;
    (void)instruction;
}

static void an_observer_and_the_guest_keep_their_own_floating_point(void **state)
{
    /* cvtsi2ss %eax, %xmm0; jmp . - 4 */
    static const uint8_t loop[] = {0xf3, 0x0f, 0x2a, 0xc0, 0xeb, 0xfa};
    enum { TRUNCATING = 0x7f80, INEXACT = 0x20 };
    struct rig *rig = *state;
    double quotient = 0;
    const struct pmusim_observer observer = {
        .context = &quotient, .instruction = ignore, .sequence = divide_by_zero};
    struct pmusim_budget budget = {0};
    pmusim_budget_add(&budget, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS, 100);
    memcpy(&rig->ram[CODE], loop, sizeof loop);
    *rig->cpu->mxcsr = TRUNCATING;
    rig->cpu->regs->general[RAX] = INT32_MAX;
    feclearexcept(FE_ALL_EXCEPT);
    rig->core->ops->observe(rig->core, &observer);
    rig->core->ops->run(rig->core, &budget, 0);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
    assert_true(quotient > 1);
    assert_int_equal(*rig->cpu->mxcsr, TRUNCATING | INEXACT);
    assert_int_equal(rig->cpu->ymm[0].u32[0], 0x4effffff);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rows_are_in_order),
        cmocka_unit_test_setup_teardown(each_row_counts_as_in_capstone_and_none_is_missing,
                                        open_rig, close_rig),
        cmocka_unit_test_setup_teardown(an_observer_and_the_guest_keep_their_own_floating_point,
                                        open_rig, close_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
