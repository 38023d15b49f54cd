/* The deepest stack of last branch records that there can be, on a made-up chip. */
#include "pmu/core/tests/memory.h"
#include "pmu/x86/debug.h"

enum { DEPTH = 32 };

static const struct pmu_model model = {
    .variant = &(const struct debug_chip){.stack_depth = DEPTH},
    .state_size = sizeof(struct debug),
    .reset = debug_reset,
    DEBUG_HOOKS,
};

static void the_stack_keeps_the_last_32_branches(void **state)
{
    struct rig *rig = *state = memory_rig_create(&model);
    debug_write_control(rig->pmu, 0, DEBUGCTL_LBR);
    memory_take_numbered(rig, 1, 40);
    assert_int_equal(debug_read_top(rig->pmu, 0), 40 % DEPTH);
    for (uint64_t number = 40 - DEPTH + 1; number <= 40; number++) {
        assert_int_equal(debug_read_from(rig->pmu, number % DEPTH), number * 0x100);
        assert_int_equal(debug_read_to(rig->pmu, number % DEPTH), number * 0x100 + 1);
    }
    assert_int_equal(debug_read_before_trap(rig->pmu, false), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_stack_keeps_the_last_32_branches, rig_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
