/* The comparison has to notice each kind of difference, and the guests have to be worth running. */
#include "tools/dev/random/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { BATCH = SEEDS_PER_SETTING };

struct pair {
    struct guest guest;
    struct runner step;
    struct runner fast;
    struct pmusim_error message;
};

static int set_up(void **state)
{
    struct pair *pair = test_calloc(1, sizeof *pair);
    pair->step.engine = PMUSIM_ENGINE_STEP;
    *state = pair;
    return 0;
}

static int tear_down(void **state)
{
    struct pair *pair = *state;
    guest_free(&pair->guest);
    runner_close(&pair->step);
    runner_close(&pair->fast);
    test_free(pair);
    return 0;
}

static void generate(struct pair *pair, const struct target *target, uint64_t seed)
{
    guest_free(&pair->guest);
    assert_true(guest_generate(&pair->guest, target, seed, DEFAULT_GUEST_LENGTH, &pair->message));
}

static void run(struct pair *pair, struct runner *runner)
{
    assert_true(runner_run(runner, &pair->guest, &pair->message));
}

static bool agree(struct pair *pair)
{
    return outcomes_agree(&pair->step.outcome, &pair->fast.outcome, &pair->message);
}

static void assert_flip_is_noticed(struct pair *pair, void *field, const char *words)
{
    *(uint8_t *)field ^= 1;
    assert_false(agree(pair));
    assert_non_null(strstr(pair->message.message, words));
    *(uint8_t *)field ^= 1;
    assert_true(agree(pair));
}

static void each_part_of_an_outcome_is_compared(void **state)
{
    struct pair *pair = *state;
    generate(pair, target_with_driver_at(0), 0);
    run(pair, &pair->step);
    run(pair, &pair->fast);
    struct outcome *found = &pair->fast.outcome;
    struct happening *last = &found->happenings[found->happening_count - 1];

    assert_flip_is_noticed(pair, &last->kind, "record");
    assert_flip_is_noticed(pair, &last->instructions, "record");
    assert_flip_is_noticed(pair, &last->cycles, "record");
    assert_flip_is_noticed(pair, &last->details[HAPPENING_DETAILS - 1], "record");
    assert_flip_is_noticed(pair, &found->stats.totals.count[PMUSIM_LOADS][PMUSIM_USER], "loads");
    assert_flip_is_noticed(pair, &found->stats.halted_cycles, "halted cycles");
    assert_flip_is_noticed(pair, &found->stats.overflows, "overflows");
    assert_flip_is_noticed(pair, &found->stats.pmu_interrupts, "PMU interrupts");
    assert_flip_is_noticed(pair, &found->stop, "stopping");
    assert_flip_is_noticed(pair, &found->exit_code, "exit code");
    assert_flip_is_noticed(pair, &found->registers[strlen(found->registers) - 2], "registers");
    assert_flip_is_noticed(pair, &found->memory[found->backend->size - 1], "final byte");

    found->happening_count--;
    assert_false(agree(pair));
    assert_non_null(strstr(pair->message.message, "the end of the run"));
}

static void an_interrupt_one_instruction_late_is_noticed(void **state)
{
    struct pair *pair = *state;
    for (size_t i = 0; target_with_driver_at(i) != NULL; i++) {
        uint32_t noticed = 0;
        for (uint64_t seed = 0; seed < BATCH && noticed == 0; seed++) {
            generate(pair, target_with_driver_at(i), seed);
            run(pair, &pair->step);
            pair->guest.setting.skid_min++;
            pair->guest.setting.skid_max++;
            run(pair, &pair->fast);
            noticed += !agree(pair);
        }
        assert_int_equal(noticed, 1);
    }
}

/* A printed seed has to repeat its failure in a new process. */
static void a_used_machine_runs_a_guest_as_a_new_one_does(void **state)
{
    struct pair *pair = *state;
    for (size_t i = 0; target_with_driver_at(i) != NULL; i++) {
        for (uint64_t seed = 0; seed < 4; seed++) {
            generate(pair, target_with_driver_at(i), seed);
            run(pair, &pair->fast);
            generate(pair, target_with_driver_at(i), seed);
            runner_close(&pair->step);
            run(pair, &pair->step);
            assert_true(agree(pair));
        }
    }
}

/* The skid is part of a snapshot, so one from another machine plants a fault. */
static void a_trial_names_the_run_that_differs(void **state)
{
    struct pair *pair = *state;
    struct trial trial;
    trial_open(&trial);
    for (uint64_t seed = 0; trial.coverage.pmu_interrupts == 0; seed += 4) {
        generate(pair, target_with_driver_at(0), seed);
        assert_int_equal(trial_run(&trial, &pair->guest, &pair->message), VERDICT_SAME);
    }
    struct guest late = pair->guest;
    late.setting.skid_min = late.setting.skid_max = late.setting.skid_max + 1;
    assert_true(runner_run(&pair->fast, &late, &pair->message));

    struct runner *const runners[] = {&trial.fast, &trial.verified_fast, &trial.step};
    const char *const words[] = {"the fast engine differs", "rejects the fast engine",
                                 "rejects the step engine"};
    for (size_t i = 0; i < LENGTH(runners); i++) {
        struct pmusim_snapshot *at_reset = runners[i]->at_reset;
        runners[i]->at_reset = pair->fast.at_reset;
        enum verdict verdict = trial_run(&trial, &pair->guest, &pair->message);
        runners[i]->at_reset = at_reset;
        assert_int_equal(verdict, VERDICT_DIFFERENT);
        assert_non_null(strstr(pair->message.message, words[i]));
    }
    trial_close(&trial);
}

static void most_guests_finish_and_many_are_interrupted(void **state)
{
    struct pair *pair = *state;
    for (size_t i = 0; target_with_driver_at(i) != NULL; i++) {
        uint32_t finished = 0;
        uint32_t overflowed = 0;
        uint32_t faulted = 0;
        uint32_t left_the_kernel = 0;
        for (uint64_t seed = 0; seed < BATCH; seed++) {
            generate(pair, target_with_driver_at(i), seed);
            run(pair, &pair->step);
            const struct outcome *outcome = &pair->step.outcome;
            finished += outcome->stop == PMUSIM_STOP_GUEST && outcome->exit_code == 0;
            overflowed += outcome->stats.pmu_interrupts != 0;
            faulted += pmusim_total(&outcome->stats.totals, PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS),
                                    PMUSIM_ALL_LEVELS) != 0;
            left_the_kernel += outcome->stats.totals.count[PMUSIM_INSTRUCTIONS][PMUSIM_USER] != 0;
        }
        assert_in_range(finished, BATCH / 2, BATCH);
        assert_in_range(overflowed, BATCH / 8, BATCH);
        assert_in_range(faulted, BATCH / 8, BATCH);
        assert_in_range(left_the_kernel, BATCH / 8, BATCH);
    }
}

#define PAIR_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PAIR_TEST(each_part_of_an_outcome_is_compared),
        PAIR_TEST(an_interrupt_one_instruction_late_is_noticed),
        PAIR_TEST(a_used_machine_runs_a_guest_as_a_new_one_does),
        PAIR_TEST(a_trial_names_the_run_that_differs),
        PAIR_TEST(most_guests_finish_and_many_are_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
