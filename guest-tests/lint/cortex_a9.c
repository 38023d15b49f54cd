/* As core2.c, for the Cortex-A9's cycle counter. */
#include "lint/mistake.h"
#include "runtime/arm/arm.h"
#include "runtime/machine.h"
#include "runtime/trap.h"

enum { ENABLE = 1, ENABLE_AND_RESET = 7 };
#define CYCLE_COUNTER 0x80000000U

static bool clears;

static void on_overflow(struct trap *trap)
{
    (void)trap;
    if (clears) {
        write_cp15(CP15_PMOVSR, CYCLE_COUNTER);
    }
    write_cp15(CP15_PMCCNTR, -PERIOD);
}

int main(void)
{
    uint32_t control = is_asked("reset") ? ENABLE_AND_RESET : is_asked("unit") ? 0 : ENABLE;
    uint32_t interrupts = is_asked("silent") ? 0 : CYCLE_COUNTER;
    clears = !is_asked("flag");
    trap_set_handler(TRAP_OVERFLOW, on_overflow);
    arm_route(is_asked("number") ? INTERRUPT_PMU - 32 : INTERRUPT_PMU, false);
    if (is_asked("gic")) {
        *word_at(GIC_CONTROL) = 0; /* DISTRIBUTOR */
    }
    if (!is_asked("cpsie")) {
        interrupts_enable();
    }
    write_cp15(CP15_PMCCNTR, -PERIOD);
    write_cp15(CP15_PMINTENSET, interrupts); /* INTERRUPTS */
    write_cp15(CP15_PMCNTENSET, CYCLE_COUNTER);
    write_cp15(CP15_PMCR, control); /* CONTROL */
    work();

    interrupts_disable();
    write_cp15(CP15_PMOVSR, CYCLE_COUNTER);
    write_cp15(CP15_PMCNTENCLR, CYCLE_COUNTER);
    write_cp15(CP15_PMINTENCLR, CYCLE_COUNTER);
    return 0;
}
