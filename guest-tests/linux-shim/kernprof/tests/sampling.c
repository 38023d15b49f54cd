/* Kernprof's samples and frame walks: where they are right, and where they are known to be wrong.
 */
#include "linux-shim/kernprof/sampler.h"
#include "linux-shim/kernprof/tests/subjects.h"
#include "runtime/tap.h"
#include "runtime/x86/x86.h"

enum { KERNEL_INSTRUCTIONS = P6_INST_RETIRED | EVNTSEL_OS };

struct tally {
    uint32_t samples;
    uint32_t at_jnz;
    const void *wanted; /* the PC of the sample to keep, or NULL for any */
    struct kernprof_sample kept;
};

static void count_sample(const struct kernprof_sample *sample, void *context)
{
    struct tally *tally = context;
    tally->samples++;
    tally->at_jnz += sample->pc == (uintptr_t)countdown + 4 + 1; /* past mov and dec */
    if (tally->wanted == NULL || sample->pc == (uintptr_t)tally->wanted) {
        tally->kept = *sample;
    }
}

static void test_sampling(void)
{
    struct tally tally = {0};
    tap_check(kernprof_start(1001, P6_INST_RETIRED | EVNTSEL_USR, count_sample, &tally),
              "Kernprof accepts the processor");
    run_in_user_mode(countdown, 50100);
    kernprof_stop();
    tap_equal(tally.samples, 100, "100,204 instructions give 100 samples, 1,001 apart");
    tap_equal(tally.at_jnz, 50, "an odd period alternates between the loop's two instructions");

    tap_check(!kernprof_start(0x80000000, KERNEL_INSTRUCTIONS, count_sample, &tally) &&
                  !kernprof_start(1000, KERNEL_INSTRUCTIONS | EVNTSEL_EN, count_sample, &tally),
              "it refuses a negative period, and an event that is too wide");
}

/* Lengthens the period until a sample falls on `pc`. */
static struct kernprof_sample sample_at(const void *pc)
{
    struct tally tally = {.wanted = pc};
    for (uint32_t period = 200; period < 400 && tally.kept.depth == 0; period++) {
        kernprof_start(period, KERNEL_INSTRUCTIONS, count_sample, &tally);
        countdown(100);
        outer();
        kernprof_stop();
    }
    return tally.kept;
}

static bool begins(const struct kernprof_sample *sample, const void *first, const void *second)
{
    return sample->frames[0] == (uintptr_t)first && sample->frames[1] == (uintptr_t)second;
}

static void test_frame_walks(void)
{
    const char *const right[] = {inner_mov, inner_body, inner_pop};
    const char *const names[] = {"just after push %ebp", "in the body", "at pop %ebp"};
    uint32_t depth = sample_at(inner_body).depth;
    for (size_t i = 0; i < LENGTH(right); i++) {
        struct kernprof_sample sample = sample_at(right[i]);
        tap_check(begins(&sample, right[i], middle_return) &&
                      sample.frames[2] == (uintptr_t)outer_return && sample.depth == depth,
                  "the walk is right %s", names[i]);
    }

    struct kernprof_sample sample = sample_at(inner_push);
    tap_check(begins(&sample, middle_return, outer_return) && sample.depth == depth - 1,
              "known bug: at push %%ebp it omits the sampled function");
    sample = sample_at(inner_ret);
    tap_check(begins(&sample, inner_ret, outer_return) && sample.depth == depth - 1,
              "known bug: between pop %%ebp and ret it skips the caller");

    struct tally tally = {0};
    kernprof_start(1000, KERNEL_INSTRUCTIONS, count_sample, &tally);
    countdown_in_looped_frame(700);
    kernprof_stop();
    tap_check(tally.kept.depth == KERNPROF_MAX_DEPTH &&
                  tally.kept.frames[KERNPROF_MAX_DEPTH - 1] == tally.kept.frames[1],
              "known bug: it follows a frame that points at itself until it is stopped");
}

int main(void)
{
    interrupts_enable();
    test_sampling();
    test_frame_walks();
    return tap_finish();
}
