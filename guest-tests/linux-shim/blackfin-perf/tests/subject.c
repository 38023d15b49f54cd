#include "linux-shim/blackfin-perf/tests/subject.h"

guest_function nops;

void run_user_instructions(uint32_t count)
{
    enum { WAYS_IN_AND_OUT = 2, AROUND_THE_LOOP = 3 };
    run_in_user_mode(nops, count - WAYS_IN_AND_OUT - AROUND_THE_LOOP);
}

void open_event(struct perf_event *event, uint32_t type, uint32_t config,
                enum counter_levels levels)
{
    int error = perf_open(event, (struct perf_event_attr){
                                     .type = type,
                                     .config = config,
                                     .exclude_user = (levels & COUNT_USER) == 0,
                                     .exclude_kernel = (levels & COUNT_KERNEL) == 0,
                                 });
    if (error != 0) {
        panic("event 0x%x of type %u is refused with %d", config, type, error);
    }
}
