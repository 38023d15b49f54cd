/* The kernel, its traffic and the profiler, with a shell on the console. */
#include "kernel/files.h"
#include "kernel/kernel.h"
#include "profilers/avm/front_end.h"
#include "profilers/avm/traffic.h"

static void init_main(void)
{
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
