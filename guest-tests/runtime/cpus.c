#include "runtime/cpus.h"

enum { STACK_BYTES = 16 << 10 };

static _Alignas(16) uint8_t stacks[MOST_CPUS][STACK_BYTES];
static cpu_function *job;
static uint32_t jobs_begun;
static uint32_t arrivals; /* each other CPU adds one as it starts, and after each job */

static void wait_for(const uint32_t *count, uint32_t value)
{
    while (__atomic_load_n(count, __ATOMIC_ACQUIRE) != value) {
        cpu_relax();
    }
}

static void serve(void)
{
    uint32_t cpu = cpu_number();
    for (uint32_t jobs = 1;; jobs++) {
        __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELEASE);
        wait_for(&jobs_begun, jobs);
        job(cpu);
    }
}

void cpus_run(cpu_function *function)
{
    uint32_t others = cpu_count() - 1;
    for (uint32_t cpu = 1; jobs_begun == 0 && cpu <= others; cpu++) {
        machine_start_cpu(cpu, serve, stacks[cpu] + STACK_BYTES);
        wait_for(&arrivals, cpu);
    }
    job = function;
    __atomic_fetch_add(&jobs_begun, 1, __ATOMIC_RELEASE);
    function(0);
    wait_for(&arrivals, (jobs_begun + 1) * others);
}
