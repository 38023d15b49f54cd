/* The patches that only make the generated code faster are tested by the code that comes out. */
#include "cpu/isa/arm/arm.h"
#include "cpu/isa/mips/mips.h"
#include "cpu/isa/x86/x86.h"
#include "cpu/timing/config.h"
#include "cpu/unicorn/access.h"
#include "cpu/unicorn/translate.h"

#include <capstone/capstone.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unicorn/unicorn.h>

#include <cmocka.h>

enum { RAM_BYTES = 1 << 16, CODE = 0x1000, MIPS_UNMAPPED = 1 << 30 };

struct rig {
    _Alignas(PAGE_BYTES) uint8_t ram[RAM_BYTES];
    uint8_t boot[X86_BOOT_BANK_SIZE];
    struct pmusim_bus bus;
    atomic_bool stop_requested;
    struct core *core;
    struct engine *engine;
    char host_code[4096]; /* the mnemonics of a block's usual path, each after a space */
};

static uint64_t now(void *context)
{
    (void)context;
    return 0;
}

static struct rig *rig_open(core_factory *create, const void *code, size_t size)
{
    static const struct timing_config timing = {.fetch_bytes = 16};
    struct rig *rig = memset(aligned_alloc(PAGE_BYTES, sizeof *rig), 0, sizeof *rig);
    struct pmusim_error error;
    rig->bus = (struct pmusim_bus){
        .ram = {2, {{0, RAM_BYTES, rig->ram}, {X86_BOOT_BANK, X86_BOOT_BANK_SIZE, rig->boot}}},
        .now = now};
    const struct core_wiring wiring = {
        .bus = &rig->bus, .stop_requested = &rig->stop_requested, .timing = &timing};
    rig->core = create(&x86_penryn, &wiring, &error);
    assert_non_null(rig->core);
    rig->engine = (struct engine *)rig->core;
    memcpy(rig->ram + CODE, code, size);
    rig->core->ops->start(
        rig->core,
        &(struct core_start){.entry = CODE + (create == mips_create ? 2U * MIPS_UNMAPPED : 0),
                             .is_64_bit = true});
    return rig;
}

static void rig_close(struct rig *rig)
{
    rig->core->ops->destroy(rig->core);
    free(rig);
}

static const char *rig_translate(struct rig *rig)
{
    rig->engine->level = PMUSIM_KERNEL;
    access_tlbs(rig->engine);
    const struct block *block = translate_find(rig->engine, WANT_WHOLE);
    csh capstone = 0;
    cs_insn *found = NULL;
    assert_int_equal(cs_open(CS_ARCH_X86, CS_MODE_64, &capstone), CS_ERR_OK);
    size_t count = cs_disasm(capstone, block->code, block_last(block)->code_end, 0, 0, &found);
    char *end = rig->host_code;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(stpcpy(end, " "), found[i].mnemonic);
    }
    cs_free(found, count);
    cs_close(&capstone);
    return rig->host_code;
}

static void expect_code(core_factory *create, const void *code, size_t size, const char *expected)
{
    struct rig *rig = rig_open(create, code, size);
    assert_string_equal(rig_translate(rig), expected);
    rig_close(rig);
}

/* Each x86 block ends in a jump to itself, which is a store of the block's number and a link. */
#define EXPECT_X86(code, expected) \
    expect_code(x86_create, code "\xeb\xfe", sizeof(code) + 1, BUDGET expected " mov jmp")
#define BUDGET " psubw pmovmskb test jne"
#define LOOKUP " lea and cmp jne mov"

static void only_the_targets_in_use_are_linked(void **state)
{
    (void)state;
    uc_engine *uc = NULL;
    assert_int_not_equal(uc_open(UC_ARCH_MIPS, UC_MODE_MIPS64, &uc), UC_ERR_OK);
}

static void counting_a_block_takes_five_host_instructions(void **state)
{
    (void)state;
    EXPECT_X86("", "");
}

static void arithmetic_on_pinned_registers_is_one_host_instruction(void **state)
{
    (void)state;
    EXPECT_X86("\x8d\x04\x0a", " lea"); /* lea (%rdx, %rcx), %eax */
}

static void an_access_takes_nine_host_instructions(void **state)
{
    (void)state;
    const char *expected = __builtin_cpu_supports("bmi2")
                               ? BUDGET " rorx and add" LOOKUP " mov mov jmp"
                               : BUDGET " mov shr and add" LOOKUP " mov mov jmp";
    expect_code(x86_create, "\x48\x8b\x01\xeb\xfe", 5, expected); /* mov (%rcx), %rax */
}

static void a_stack_access_takes_six_host_instructions(void **state)
{
    (void)state;
    EXPECT_X86("\x48\x8b\x04\x24", " mov and cmp jne mov mov"); /* mov (%rsp), %rax */
}

static void a_conditional_branch_is_its_own_link(void **state)
{
    (void)state;
    expect_code(x86_create, "\xe3\xfe", 2, BUDGET " mov test je psubw jmp"); /* jrcxz . */
}

static void a_branch_tests_its_operands(void **state)
{
    (void)state;
    static const uint32_t mips[] = {0x1443ffff, 0}; /* bne $2, $3, . */
    static const uint32_t arm[] = {0x0afffffe};     /* beq . */
    expect_code(mips_create, mips, sizeof mips, BUDGET " mov cmp jne psubw jmp");
    expect_code(arm_create, arm, sizeof arm, BUDGET " mov mov test je psubw jmp");
}

static void common_conditions_call_no_helper(void **state)
{
    (void)state;
    struct rig *rig = rig_open(x86_create, "\x85\xc0\x7e\xfc", 4); /* test %eax, %eax; jle */
    assert_null(strstr(rig_translate(rig), "call"));
    rig_close(rig);
}

/* The first borrows MXCSR, and the second finds both its operands in the host's registers. */
static void vector_arithmetic_is_the_hosts_own(void **state)
{
    (void)state;
    if (!__builtin_cpu_supports("avx2")) {
        print_message("this host lacks AVX2\n");
        skip();
    }
    static const char code[] = "\xf2\x0f\x58\xc1\xf2\x0f\x59\xc1\xeb\xfe";
    expect_code(x86_create, code, sizeof code,
                BUDGET " cmp je vmovups vmovups vaddsd vmovups mov vmulsd vmovups jmp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_targets_in_use_are_linked),
        cmocka_unit_test(counting_a_block_takes_five_host_instructions),
        cmocka_unit_test(arithmetic_on_pinned_registers_is_one_host_instruction),
        cmocka_unit_test(an_access_takes_nine_host_instructions),
        cmocka_unit_test(a_stack_access_takes_six_host_instructions),
        cmocka_unit_test(a_conditional_branch_is_its_own_link),
        cmocka_unit_test(a_branch_tests_its_operands),
        cmocka_unit_test(common_conditions_call_no_helper),
        cmocka_unit_test(vector_arithmetic_is_the_hosts_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
