/* The kernel, its traffic and the profiler, with a shell on the console. */
#include "kernel/files.h"
#include "kernel/kernel.h"
#include "profilers/avm/front_end.h"
#include "profilers/avm/sampler.h"
#include "profilers/avm/traffic.h"
#include "runtime/arguments.h"

static void init_main(void)
{
#ifdef __mips__
    if (argument_number("threads", 0) != 0) {
        monitor_start(filter_voice);
    }
#endif
    front_end_start(PROFILE_DIRECTORY);
    traffic_start();
    printf("The profiler's files are in " PROFILE_DIRECTORY ". Try help, ls, or cat help.\n");
    shell_main();
}

int main(void)
{
    kernel_run(init_main);
    return 1;
}
