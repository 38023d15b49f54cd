/* Two ways in which a sampling profiler misleads, for docs/guide/profiles.md. It runs on a Core 2.
 *
 *   case=resonance [jitter=N] [seed=N]   a period that keeps step with a loop
 *   case=skid [precise=1]                mispredicts at the very end of a function */
#include "profilers/profiler.h"
#include "profilers/x86/pebs.h"
#include "runtime/arguments.h"
#include "runtime/machine.h"
#include "runtime/string.h"
#include "runtime/tap.h"

enum { ROUNDS = 20000, RESONANT_PERIOD = 1000, MISPREDICT_PERIOD = 7 };

/* From pitfalls.S. A round of the first is 100 instructions. */
guest_function parse_and_print;
guest_function guess_and_copy;

static void check(const char *problem)
{
    if (problem != NULL) {
        panic("%s", problem);
    }
}

int main(void)
{
    static struct pebs_record buffer[256];
    const char *name = argument_text("case");
    bool is_skid = name != NULL && strncmp(name, "skid", 4) == 0;
    bool is_precise = argument_number("precise", 0) != 0;
    enum counter_event event = is_skid ? COUNT_MISPREDICTS : COUNT_INSTRUCTIONS;
    uint32_t period = is_skid ? MISPREDICT_PERIOD : RESONANT_PERIOD;
    if (is_precise) {
        check(pebs_start(&(struct pebs_config){.event = event,
                                               .levels = COUNT_USER,
                                               .period = period,
                                               .buffer = buffer,
                                               .capacity = LENGTH(buffer)}));
    } else {
        check(profiler_start(&(struct profiler_config){.event = event,
                                                       .levels = COUNT_USER,
                                                       .period = period,
                                                       .jitter = argument_number("jitter", 0),
                                                       .seed = argument_number("seed", 1)}));
    }
    run_in_user_mode(is_skid ? guess_and_copy : parse_and_print, ROUNDS);
    printf("%" PRIu64 " samples\n", is_precise ? pebs_stop() : profiler_stop());
    return 0;
}
