/* What only the Cortex-A9's counters have. */
#include "runtime/arm/arm.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

#define CYCLE_COUNTER 0x80000000U

enum { PMCR_ENABLE = 1, PMCR_DIVIDE = 8, LAST = 5, SOFTWARE_INCREMENT = 0, UNTOUCHED = 99 };

static volatile uint32_t undefined;

static void skip(struct trap *trap)
{
    undefined++;
    trap->pc += 4;
}

static uintptr_t read_cycles(uintptr_t value)
{
    __asm__ volatile("mrc p15, 0, %0, " CP15_PMCCNTR : "+r"(value));
    return value;
}

static uintptr_t enable_interrupt(uintptr_t mask)
{
    write_cp15(CP15_PMINTENSET, mask);
    return 0;
}

static void test_user_access(void)
{
    write_cp15(CP15_PMCCNTR, 0x1234);
    tap_check(run_in_user_mode(read_cycles, UNTOUCHED) == UNTOUCHED && undefined == 1,
              "with PMUSERENR 0, a read of the cycle counter in user mode is undefined");
    write_cp15(CP15_PMUSERENR, 1);
    tap_check(run_in_user_mode(read_cycles, UNTOUCHED) == 0x1234 && undefined == 1,
              "with 1, it gives the value");
    run_in_user_mode(enable_interrupt, 1);
    tap_equal(undefined, 2, "the interrupt enables stay privileged");
}

/* 1 + 2 * 3200 instructions lie between the write and the read. */
static uint32_t cycles_of_loop(uint32_t control)
{
    uint32_t turns = 3200;
    write_cp15(CP15_PMCR, control);
    __asm__ volatile("mcr p15, 0, %1, " CP15_PMCCNTR
                     "; nop; 1: subs %0, #1; bne 1b; mrc p15, 0, %0, " CP15_PMCCNTR
                     : "+&r"(turns)
                     : "r"(0)
                     : "cc");
    return turns;
}

static void test_counting(void)
{
    tap_equal(read_cp15(CP15_PMCR), 0x41093000, "PMCR tells of six counters");
    write_cp15(CP15_PMCNTENSET, CYCLE_COUNTER);
    tap_equal(cycles_of_loop(PMCR_ENABLE), 6401, "the cycle counter counts cycles");
    tap_equal(cycles_of_loop(PMCR_ENABLE | PMCR_DIVIDE), 100, "or every 64th");

    write_cp15(CP15_PMSELR, LAST);
    write_cp15(CP15_PMXEVTYPER, SOFTWARE_INCREMENT);
    write_cp15(CP15_PMXEVCNTR, -2);
    write_cp15(CP15_PMCNTENSET, 1 << LAST);
    write_cp15(CP15_PMSWINC, 1 << LAST);
    tap_equal(read_cp15(CP15_PMOVSR), 0, "a counter at its top has not overflowed");
    write_cp15(CP15_PMSWINC, 1 << LAST);
    tap_check(read_cp15(CP15_PMXEVCNTR) == 0 && read_cp15(CP15_PMOVSR) == 1 << LAST,
              "a software increment wraps it, and sets its flag");
    write_cp15(CP15_PMOVSR, 1 << LAST);
    tap_equal(read_cp15(CP15_PMOVSR), 0, "which clears on writing 1");
}

int main(void)
{
    trap_set_handler(TRAP_UNDEFINED, skip);
    test_user_access();
    test_counting();
    return tap_finish();
}
