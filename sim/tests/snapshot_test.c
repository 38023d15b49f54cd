/* Snapshots taken in the middle of a run. */
#include "sim/tests/rig.h"

enum { SNAPSHOTS = 5 };

static void finish(struct pmusim *machine)
{
    struct pmusim_result result = pmusim_run(machine, PMUSIM_NO_LIMIT);
    assert_int_equal(result.stop, PMUSIM_STOP_GUEST);
    assert_int_equal(result.exit_code, 0);
}

static void check_restoring(const struct pmusim_options *options)
{
    struct pmusim *plain = create(options, PMUSIM_ENGINE_FAST);
    finish(plain);

    struct pmusim *machine = create(options, PMUSIM_ENGINE_FAST);
    struct pmusim *other = create(pmusim_setup(machine), PMUSIM_ENGINE_STEP);
    struct pmusim_snapshot *snapshots[SNAPSHOTS];
    struct pmusim_error error;
    for (size_t i = 0; i < SNAPSHOTS; i++) {
        pmusim_run(machine, pmusim_steps(plain) * i / SNAPSHOTS);
        snapshots[i] = pmusim_snapshot_since(machine, i != 0 ? snapshots[i - 1] : NULL, &error);
        assert_non_null(snapshots[i]);
    }
    for (size_t i = 0; i < SNAPSHOTS; i++) {
        struct pmusim *restored = i % 2 == 0 ? machine : other;
        assert_true(pmusim_restore(restored, snapshots[i], &error));
        pmusim_snapshot_free(snapshots[i]); /* the later ones share its pages */
        assert_int_equal(pmusim_steps(restored), pmusim_steps(plain) * i / SNAPSHOTS);
        finish(restored);
        assert_same_state(restored, plain);
    }
    pmusim_destroy(plain);
    pmusim_destroy(machine);
    pmusim_destroy(other);
}

static void check_with_timing_and_skid(const struct pmusim_options *options)
{
    struct pmusim_options detailed = *options;
    detailed.detailed_timing = true;
    detailed.skid_max = 500;
    check_restoring(&detailed);
}

static void a_restored_run_finishes_identically_in_any_machine(void **state)
{
    (void)state;
    on_every_machine("replay/*/rounds", check_restoring);
}

static void caches_and_the_skids_random_numbers_are_restored_too(void **state)
{
    (void)state;
    on_every_machine("replay/*/rounds", check_with_timing_and_skid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_run_finishes_identically_in_any_machine),
        cmocka_unit_test(caches_and_the_skids_random_numbers_are_restored_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
