/* How CPUID finds its answer in a chip's table. */
#include "cpu/isa/x86/chips.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct cpuid_leaf leaves[] = {
    {1, ANY_SUBLEAF, 10, 0, 0, 0},
    {7, 0, 70, 0, 0, 0},
    {7, 1, 71, 0, 0, 0},
    {11, 0, 110, 0, 0, 0},
    {11, ANY_SUBLEAF, 119, 0, 0, 0},
};

static const struct x86_chip chip = {.leaves = leaves,
                                     .leaf_count = sizeof leaves / sizeof *leaves};

static void a_leaf_without_subleaves_ignores_ecx(void **state)
{
    (void)state;
    assert_int_equal(x86_cpuid(&chip, 1, 0).eax, 10);
    assert_int_equal(x86_cpuid(&chip, 1, 0xdeadbeef).eax, 10);
}

static void ecx_chooses_the_subleaf(void **state)
{
    (void)state;
    assert_int_equal(x86_cpuid(&chip, 7, 0).eax, 70);
    assert_int_equal(x86_cpuid(&chip, 7, 1).eax, 71);
    assert_int_equal(x86_cpuid(&chip, 11, 0).eax, 110);
}

static void a_missing_subleaf_is_zeros_unless_a_row_takes_any(void **state)
{
    (void)state;
    assert_int_equal(x86_cpuid(&chip, 7, 2).eax, 0);
    assert_int_equal(x86_cpuid(&chip, 7, UINT32_MAX).eax, 0);
    assert_int_equal(x86_cpuid(&chip, 11, 2).eax, 119);
}

static void a_chip_has_the_features_that_its_leaves_give(void **state)
{
    (void)state;
    assert_true(x86_has(&x86_pentium_3, FEATURE_SSE));
    assert_false(x86_has(&x86_pentium_3, FEATURE_SSE2));
    assert_false(x86_has(&x86_core_2, FEATURE_SSE4_1));
    assert_true(x86_has(&x86_penryn, FEATURE_SSE4_1));
    assert_false(x86_has(&x86_penryn, FEATURE_AVX2));
    assert_true(x86_has(&x86_zen_4, FEATURE_LAHF));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leaf_without_subleaves_ignores_ecx),
        cmocka_unit_test(ecx_chooses_the_subleaf),
        cmocka_unit_test(a_missing_subleaf_is_zeros_unless_a_row_takes_any),
        cmocka_unit_test(a_chip_has_the_features_that_its_leaves_give),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
