/* What several CPUs share, and what each has for itself. */
#include "runtime/arguments.h"
#include "runtime/counter.h"
#include "runtime/cpus.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { ROUNDS = 300, WORK = 50000 };

static uint32_t numbers[MOST_CPUS];
static uint32_t atomic_sum;
static uint32_t exchanged_sum;
static uint32_t lock;
static volatile uint32_t locked_sum;
static uint64_t latest_time;
static uint32_t steps_back;
static int64_t counts[MOST_CPUS];

static void note_number(uint32_t cpu)
{
    numbers[cpu] += cpu_number() + 1;
}

static void add(uint32_t cpu)
{
    (void)cpu;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        __atomic_fetch_add(&atomic_sum, 1, __ATOMIC_RELAXED);
        uint32_t seen = __atomic_load_n(&exchanged_sum, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(&exchanged_sum, &seen, seen + 1, true, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED)) {
        }
    }
}

static void read_clock_under_lock(uint32_t cpu)
{
    (void)cpu;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE) != 0) {
            cpu_relax();
        }
        uint32_t sum = locked_sum;
        uint64_t now = machine_time();
        steps_back += now < latest_time;
        latest_time = now;
        locked_sum = sum + 1;
        __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    }
}

__attribute__((noinline)) static void work(uint32_t passes)
{
    for (volatile uint32_t left = passes; left != 0; left--) {
    }
}

static void work_alike(uint32_t cpu)
{
    (void)cpu;
    work(WORK);
}

static uint64_t pausing_time;

static void pause_beside_work(uint32_t cpu)
{
    if (cpu != 0) {
        work(WORK);
        return;
    }
    uint64_t start = machine_time();
    for (uint32_t round = 0; round < 1000; round++) {
        cpu_relax();
    }
    pausing_time = machine_time() - start;
}

static void count_own_work(uint32_t cpu)
{
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_BOTH, OVERFLOW_SILENT);
    counters_start();
    work(1000 * (cpu + 1));
    counters_stop();
    counts[cpu] = counter_read(0);
}

int main(void)
{
    uint32_t count = cpu_count();
    tap_equal(count, argument_number("cpus", 1), "the guest finds every CPU");

    cpus_run(note_number);
    uint32_t right = 0;
    for (uint32_t cpu = 0; cpu < count; cpu++) {
        right += numbers[cpu] == cpu + 1;
    }
    tap_equal(right, count, "each runs once, and knows its number");

    cpus_run(add);
    tap_equal(atomic_sum, count * ROUNDS, "no atomic addition is lost");
    tap_equal(exchanged_sum, count * ROUNDS, "no compare-and-swap is lost");

    cpus_run(read_clock_under_lock);
    tap_equal(locked_sum, count * ROUNDS, "a lock keeps the others out");
    tap_equal(steps_back, 0, "the time never goes back from one CPU to the next");

    uint64_t start = machine_time();
    work(WORK);
    uint64_t alone = machine_time() - start;
    start = machine_time();
    cpus_run(work_alike);
    tap_between(machine_time() - start, alone - 1000, alone + alone / 2, "they work side by side");

    pause_beside_work(0);
    alone = pausing_time;
    cpus_run(pause_beside_work);
    tap_between(pausing_time, alone / 2, 2 * alone,
                "a counted loop of spin hints waits for nobody");

    cpus_run(count_own_work);
    right = 0;
    for (uint32_t cpu = 1; cpu < count; cpu++) {
        right += counts[cpu] - counts[cpu - 1] == counts[1] - counts[0] && counts[1] > counts[0] &&
                 (counts[1] - counts[0]) % 1000 == 0;
    }
    tap_equal(right, count - 1, "a counter counts its own CPU's work and no other's");
    return tap_finish();
}
