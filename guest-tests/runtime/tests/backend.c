/* A back end's traps, user mode and timer. This needs no counters, so other emulators run it too.
 */
#include "runtime/machine.h"
#include "runtime/tap.h"
#include "runtime/trap.h"

static struct trap last;
static volatile uint32_t ticks;
static volatile uint32_t user_ticks;

static void double_value(struct trap *trap)
{
    last = *trap;
    trap->value *= 2;
}

static void count_tick(struct trap *trap)
{
    ticks++;
    user_ticks += trap->user;
}

static uintptr_t call_and_add_one(uintptr_t value)
{
    return system_call(value) + 1;
}

static uintptr_t spin_until_tick(uintptr_t value)
{
    while (user_ticks == 0) {
    }
    return value;
}

static void test_system_calls(void)
{
    trap_set_handler(TRAP_SYSTEM_CALL, double_value);
    tap_equal(call_and_add_one(4), 9, "a system call returns the handler's value");
    tap_check(!last.user, "the handler sees that it came from kernel mode");
    tap_between(machine_stack_end(false) - last.sp, 1, 1024, "and sees the kernel's stack");

    tap_equal(run_in_user_mode(call_and_add_one, 10), 21, "user mode takes and returns a value");
    tap_check(last.user, "the handler sees that its system call came from user mode");
    tap_between(machine_stack_end(true) - last.sp, 1, 1024, "and sees the user's stack");
    tap_between(last.pc, (uintptr_t)text_start, (uintptr_t)text_end, "and a PC within the code");
}

static void test_timer(void)
{
    trap_set_handler(TRAP_TIMER, count_tick);
    timer_start(1000000);
    for (uint32_t i = 0; i < 3; i++) {
        interrupts_wait();
    }
    tap_check(ticks >= 3, "the timer ends one wait after another");
    run_in_user_mode(spin_until_tick, 0);

    uint32_t before = ticks;
    for (uint64_t start = machine_time(); machine_time() - start < 1500000;) {
        for (volatile uint32_t turn = 0; turn < 1000; turn++) {
        }
    }
    tap_equal(ticks, before, "interrupts are masked again after user mode");
    timer_stop();
}

int main(void)
{
    test_system_calls();
    test_timer();
    return tap_finish();
}
