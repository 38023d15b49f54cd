/* Stores at many strides: the sieve of Eratosthenes. */
#include "workloads/workload.h"

enum { LIMIT = 100000, PRIMES_BELOW_LIMIT = 9592 };

static uint32_t marks[LIMIT];

static bool run(uint32_t round)
{
    for (uint32_t number = 0; number < LIMIT; number++) {
        marks[number] = round;
    }
    uint32_t primes = 0;
    for (uint32_t number = 2; number < LIMIT; number++) {
        if (marks[number] == round) {
            primes++;
            for (uint32_t multiple = 2 * number; multiple < LIMIT; multiple += number) {
                marks[multiple] = ~round;
            }
        }
    }
    return primes == PRIMES_BELOW_LIMIT;
}

const struct workload workload = {"stores", 1000, run};
