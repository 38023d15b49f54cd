/* A first guest: ordinary C, and a few lines that have it sample itself. */
#include "profilers/profiler.h"
#include "runtime/machine.h"

#include <stdio.h>

__attribute__((noinline)) static bool is_prime(uintptr_t number)
{
    uintptr_t divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) {
        divisor++;
    }
    return divisor * divisor > number;
}

static uintptr_t count_primes(uintptr_t limit)
{
    uintptr_t count = 0;
    for (uintptr_t number = 2; number < limit; number++) {
        count += is_prime(number);
    }
    return count;
}

int main(void)
{
    const char *problem = profiler_start(&(struct profiler_config){
        .event = COUNT_INSTRUCTIONS, .levels = COUNT_USER, .period = 5000, .jitter = 500});
    uint32_t count = (uint32_t)run_in_user_mode(count_primes, 20000);
    profiler_stop();
    printf("%u primes\n", count);
    return problem != NULL;
}
