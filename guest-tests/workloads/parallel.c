/* A fixed amount of work, shared among the first `busy=N` CPUs while the others halt. Each sorts
 * numbers of its own, and hashes them. */
#include "runtime/arguments.h"
#include "runtime/cpus.h"
#include "runtime/machine.h"
#include "runtime/print.h"

enum { LENGTH = 2048, ROUNDS = 4096 };

static uint32_t numbers[MOST_CPUS][LENGTH];
static uint32_t busy;
static uint32_t rounds;
static uint32_t finished;
static uint32_t sum;

static void sift(uint32_t *heap, uint32_t root, uint32_t length)
{
    uint32_t value = heap[root];
    for (uint32_t child = 0; (child = 2 * root + 1) < length; root = child) {
        child += child + 1 < length && heap[child + 1] > heap[child];
        if (heap[child] <= value) {
            break;
        }
        heap[root] = heap[child];
    }
    heap[root] = value;
}

static uint32_t do_round(uint32_t *heap, uint32_t seed)
{
    for (uint32_t i = 0; i < LENGTH; i++) {
        heap[i] = seed = seed * 1664525 + 1013904223;
    }
    for (uint32_t root = LENGTH / 2; root-- > 0;) {
        sift(heap, root, LENGTH);
    }
    uint32_t hash = 0;
    for (uint32_t length = LENGTH; length-- > 0;) {
        hash = hash * 31 + heap[0];
        heap[0] = heap[length];
        sift(heap, 0, length);
    }
    return hash;
}

static void work(uint32_t cpu)
{
    for (uint32_t round = cpu; cpu < busy && round < rounds; round += busy) {
        __atomic_fetch_add(&sum, do_round(numbers[cpu], round), __ATOMIC_RELAXED);
    }
    if (cpu < busy && __atomic_add_fetch(&finished, 1, __ATOMIC_ACQ_REL) == busy) {
        printf("parallel: rounds=%u sum=%08x\n", rounds, sum);
        machine_exit(0);
    }
    for (;;) {
        interrupts_wait();
    }
}

int main(void)
{
    busy = argument_number("busy", cpu_count());
    rounds = argument_number("rounds", ROUNDS);
    cpus_run(work);
    return 1;
}
