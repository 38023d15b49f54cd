/* What every machine promises its host: snapshots, no shared state, and no crash whatever runs. */
#include "tools/dev/random/runner.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/time.h>

#include <cmocka.h>

enum { SEEDS = 6, NOISY_SEEDS = 16, BURSTS = 40, BURST_BYTES = 256, BURST_STEPS = 30 };

/* A string instruction with this prefix, or the one below it, can run for minutes. The noise has
 * neither, and the watchdog breaks off one that it jumps to. */
enum { X86_REP = 0xf3 };

static struct pmusim *watched;

static void bark(int signal)
{
    (void)signal;
    pmusim_request_stop(watched); /* NOLINT(bugprone-signal-handler): it is safe there */
}

static struct pmusim_result run_watched(struct pmusim *machine, uint64_t limit)
{
    watched = machine;
    signal(SIGVTALRM, bark);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {.tv_sec = 1}}, NULL);
    struct pmusim_result result = pmusim_run(machine, limit);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return result;
}

#define STEPS                                                                      \
    (PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS) | PMUSIM_EVENT_BIT(PMUSIM_EXCEPTIONS) | \
     PMUSIM_EVENT_BIT(PMUSIM_INTERRUPTS))

static struct guest generate(const struct target *target, uint64_t seed)
{
    struct guest guest = {0};
    struct pmusim_error error;
    assert_true(guest_generate(&guest, target, seed, DEFAULT_GUEST_LENGTH, &error));
    return guest;
}

static void load(struct runner *runner, const struct guest *guest)
{
    struct pmusim_error error;
    assert_true(runner_load(runner, guest, &error));
}

/* Records only what happens from here on. */
static void finish(struct runner *runner, const struct guest *guest)
{
    struct pmusim_error error;
    outcome_begin(&runner->outcome, guest->target->backend, runner->machine);
    struct pmusim_result result = pmusim_run(runner->machine, guest->limit);
    assert_true(outcome_end(&runner->outcome, &result, &error));
}

static void assert_same(const struct runner *expected, const struct runner *found)
{
    struct pmusim_error difference;
    if (!outcomes_agree(&expected->outcome, &found->outcome, &difference)) {
        fail_msg("%s: %s", expected->target->machine, difference.message);
    }
}

static uint64_t steps_of(const struct runner *runner)
{
    struct pmusim_stats stats;
    pmusim_stats(runner->machine, &stats);
    return pmusim_total(&stats.totals, STEPS, PMUSIM_ALL_LEVELS);
}

static void check_restoring(struct runner *first, struct runner *second, const struct guest *guest)
{
    struct pmusim_error error;
    assert_true(runner_run(first, guest, &error));
    uint64_t half_way = steps_of(first) / 2;
    load(first, guest);
    assert_int_equal(pmusim_run(first->machine, half_way).stop, PMUSIM_STOP_LIMIT);
    struct pmusim_snapshot *snapshot = pmusim_snapshot(first->machine, &error);
    assert_non_null(snapshot);
    finish(first, guest);

    /* The second time, the machine has run past the snapshot, and has its code translated. */
    load(second, guest);
    for (uint32_t turn = 0; turn < 2; turn++) {
        assert_true(pmusim_restore(second->machine, snapshot, &error));
        assert_int_equal(steps_of(second), half_way);
        finish(second, guest);
        assert_same(first, second);
    }
    pmusim_snapshot_free(snapshot);
}

static void a_run_restored_from_a_snapshot_finishes_identically_under_either_engine(void **state)
{
    (void)state;
    for (size_t i = 0; target_with_driver_at(i) != NULL; i++) {
        struct runner runners[2] = {{.engine = PMUSIM_ENGINE_FAST}, {.engine = PMUSIM_ENGINE_STEP}};
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct guest guest = generate(target_with_driver_at(i), i * SEEDS_PER_SETTING + seed);
            check_restoring(&runners[seed % 2], &runners[1 - seed % 2], &guest);
            guest_free(&guest);
        }
        runner_close(&runners[0]);
        runner_close(&runners[1]);
    }
}

struct job {
    struct guest guest;
    struct runner alone;
    struct runner together;
    pthread_barrier_t *turns;
    bool has_run;
};

/* Both machines stop every few instructions and wait for each other, so that they really overlap.
 */
static void *run_together(void *context)
{
    enum { TURNS = 100, TURN_STEPS = 7 };
    struct job *job = context;
    struct runner *runner = &job->together;
    struct pmusim_error error;
    bool is_loaded = runner_load(runner, &job->guest, &error);
    for (uint64_t turn = 1; turn <= TURNS; turn++) {
        pthread_barrier_wait(job->turns);
        if (is_loaded && turn * TURN_STEPS < steps_of(&job->alone)) {
            pmusim_run(runner->machine, turn * TURN_STEPS);
        }
    }
    if (is_loaded) {
        struct pmusim_result result = pmusim_run(runner->machine, job->guest.limit);
        job->has_run = outcome_end(&runner->outcome, &result, &error);
    }
    return NULL;
}

static void two_machines_in_one_process_run_as_each_does_alone(void **state)
{
    (void)state;
    for (size_t i = 0; target_with_driver_at(i) != NULL; i++) {
        struct pmusim_error error;
        pthread_barrier_t turns;
        pthread_barrier_init(&turns, NULL, 2);
        struct job jobs[2] = {{generate(target_with_driver_at(i), 1), .turns = &turns},
                              {generate(target_with_driver_at(i), 2), .turns = &turns}};
        assert_true(runner_run(&jobs[0].alone, &jobs[0].guest, &error));
        assert_true(runner_run(&jobs[1].alone, &jobs[1].guest, &error));

        pthread_t other;
        assert_int_equal(pthread_create(&other, NULL, run_together, &jobs[1]), 0);
        run_together(&jobs[0]);
        pthread_join(other, NULL);
        for (struct job *job = jobs; job < jobs + 2; job++) {
            assert_true(job->has_run);
            assert_same(&job->alone, &job->together);
            runner_close(&job->alone);
            runner_close(&job->together);
            guest_free(&job->guest);
        }
        pthread_barrier_destroy(&turns);
    }
}

/* A guest's start-up gives the noise handlers and a mode to run in. Returns the bursts that ran. */
static uint32_t run_noise(struct runner *runner, const struct guest *guest, uint64_t seed)
{
    struct pmusim_error error;
    load(runner, guest);
    pmusim_run(runner->machine, guest->pause);
    uint64_t limit = steps_of(runner) + BURST_STEPS;
    struct pmusim_snapshot *snapshot = pmusim_snapshot(runner->machine, &error);
    assert_non_null(snapshot);

    uint32_t bursts = 0;
    for (uint32_t i = 0; i < BURSTS; i++) {
        uint8_t noise[BURST_BYTES];
        for (size_t j = 0; j < sizeof noise; j++) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            noise[j] = (uint8_t)(seed >> 56);
            noise[j] = (noise[j] | 1) == X86_REP ? 0 : noise[j];
        }
        assert_true(pmusim_restore(runner->machine, snapshot, &error));
        if (pmusim_write_virtual(runner->machine, pmusim_pc(runner->machine), noise,
                                 sizeof noise)) {
            struct pmusim_result result = run_watched(runner->machine, limit);
            assert_true(result.stop == PMUSIM_STOP_GUEST || result.stop == PMUSIM_STOP_REQUESTED ||
                        result.report[0] != '\0');
            bursts += steps_of(runner) > limit - BURST_STEPS;
        }
    }
    pmusim_snapshot_free(snapshot);
    return bursts;
}

static void random_bytes_as_code_end_in_a_stop_that_has_a_reason(void **state)
{
    (void)state;
    for (size_t i = 0; target_with_driver_at(i) != NULL; i++) {
        struct runner runners[2] = {{.engine = PMUSIM_ENGINE_FAST}, {.engine = PMUSIM_ENGINE_STEP}};
        uint32_t bursts = 0;
        for (uint64_t seed = i * SEEDS_PER_SETTING, end = seed + NOISY_SEEDS; seed < end; seed++) {
            struct guest guest = generate(target_with_driver_at(i), seed);
            bursts += run_noise(&runners[seed % 2], &guest, seed);
            guest_free(&guest);
        }
        assert_true(bursts > NOISY_SEEDS * BURSTS / 4);
        runner_close(&runners[0]);
        runner_close(&runners[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_restored_from_a_snapshot_finishes_identically_under_either_engine),
        cmocka_unit_test(two_machines_in_one_process_run_as_each_does_alone),
        cmocka_unit_test(random_bytes_as_code_end_in_a_stop_that_has_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
