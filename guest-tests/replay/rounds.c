/* Ten rounds of work in user mode, with counter overflows, system calls and a timer. */
#include "runtime/counter.h"
#include "runtime/machine.h"
#include "runtime/print.h"

enum { ROUNDS = 10, TURNS = 2000, PERIOD = 10007, TICK_NANOSECONDS = 100000 };

volatile uint32_t last_round; /* stored once in each round, and loaded once at the end */
static volatile uint32_t sum;
static volatile uint32_t overflows;

void end_round(uint32_t round);
void on_overflow(uint32_t index, uint32_t excess, struct trap *trap);

__attribute__((noinline)) void end_round(uint32_t round)
{
    last_round = round;
}

void on_overflow(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)excess, (void)trap;
    overflows++;
    counter_arm(index, PERIOD);
}

static void ignore(struct trap *trap)
{
    (void)trap;
}

static uintptr_t work(uintptr_t rounds)
{
    for (uint32_t round = 1; round <= rounds; round++) {
        for (uint32_t turn = 0; turn < TURNS; turn++) {
            sum = sum * 3 + turn;
        }
        system_call(round);
        end_round(round);
    }
    return 0;
}

int main(void)
{
    trap_set_handler(TRAP_SYSTEM_CALL, ignore);
    trap_set_handler(TRAP_TIMER, ignore);
    printf("starting\n");
    timer_start(TICK_NANOSECONDS);
    interrupts_wait();
    timer_stop();

    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_MASKABLE);
    counter_on_overflow(0, on_overflow);
    counter_arm(0, PERIOD);
    counters_start();
    run_in_user_mode(work, ROUNDS);
    counters_stop();
    printf("rounds=%u overflows=%u counter=%d\n", last_round, overflows, (int32_t)counter_read(0));
    return 0;
}
