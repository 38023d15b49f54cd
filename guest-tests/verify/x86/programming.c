/* Programs the P6 counters at random, and runs a little of everything under them. It claims
 * nothing: it is there for the checks of the machine. */
#include "runtime/arguments.h"
#include "runtime/counter.h"
#include "runtime/machine.h"
#include "runtime/random.h"
#include "runtime/tap.h"
#include "runtime/x86/pmu.h"

static uint32_t state;
static volatile uint32_t sink = 1;

static uint32_t below(uint32_t limit)
{
    return random_next(&state) % limit;
}

static uint32_t sometimes(uint32_t bits)
{
    return below(4) == 0 ? bits : 0;
}

static uintptr_t work(uintptr_t turns)
{
    static uint8_t bytes[2][16];
    for (uint32_t i = 0; i < turns; i++) {
        uint8_t *to = bytes[0];
        const uint8_t *from = bytes[1];
        uint32_t size = i % sizeof *bytes;
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
        sink = sink * (i + 3) / (i + 1) + 1;
        if (i % 5 == 0) {
            system_call(i);
        }
        if (i % 7 == 0) {
            __asm__ volatile("ud2");
        }
    }
    return sink;
}

static void program(uint32_t counter)
{
    enum { P6_MUL = 0x12, P6_DIV = 0x13 };
    static const uint8_t events[] = {P6_DATA_MEM_REFS,   P6_CPU_CLK_UNHALTED, P6_INST_RETIRED,
                                     P6_BR_INST_RETIRED, P6_BR_TAKEN_RETIRED, P6_HW_INT_RX};
    uint32_t event = events[below(LENGTH(events))];
    if (counter == 1 && below(4) == 0) {
        event = below(2) == 0 ? P6_MUL : P6_DIV;
    }
    uint32_t levels = (1 + below(3)) * EVNTSEL_USR;
    uint32_t condition = sometimes(EVNTSEL_CMASK(1 + below(3)));
    condition |= sometimes(EVNTSEL_INV);
    condition |= sometimes(EVNTSEL_EDGE);
    x86_counter_select(counter,
                       event | levels | condition | (sometimes(EVNTSEL_INT) ^ EVNTSEL_INT));
    counter_write(counter, -(int32_t)below(150));
}

static void carry_on(struct trap *trap)
{
    enum { UD2_SIZE = 2 };
    trap->pc += trap->kind == TRAP_UNDEFINED ? UD2_SIZE : 0;
    counter_read(below(COUNTER_COUNT));
}

int main(void)
{
    static const uint32_t deliveries[] = {VECTOR_OVERFLOW, VECTOR_OVERFLOW, LVT_NMI, LVT_MASKED};
    state = argument_number("seed", 1);
    trap_set_handler(TRAP_UNDEFINED, carry_on);
    trap_set_handler(TRAP_SYSTEM_CALL, carry_on);
    trap_set_handler(TRAP_TIMER, carry_on);
    trap_set_handler(TRAP_OVERFLOW, carry_on);
    timer_start(1500);

    for (uint32_t rounds = argument_number("rounds", 200); rounds != 0; rounds--) {
        apic_write(APIC_LVTPC, deliveries[below(LENGTH(deliveries))]);
        program(0);
        program(1);
        counters_start();
        if (below(4) == 0) {
            interrupts_wait();
        }
        work(below(4));
        run_in_user_mode(work, below(30));
        read_pmc(0);
        counters_stop();
        read_pmc(1);
        interrupts_poll();
    }
    return 0;
}
