/* A rep pauses for 512 cycles whenever its count comes down to a multiple of 4,096. */
#include "semantics/x86/probe.h"

enum { BETWEEN_PAUSES = 4096, PAUSE_CYCLES = 512, LONGEST = 5 * BETWEEN_PAUSES };

uint8_t buffer[LONGEST];
extern const char at_fill[];

#define TIMED(name, instruction)                                                     \
    ASSEMBLE(name, "mov 4(%esp), %ecx; push %edi; push %esi; mov $buffer, %edi\n"    \
                   "mov %edi, %esi; rdtsc; push %eax; mov $0x80, %edx\n" instruction \
                   "\nrdtsc; pop %ecx; sub %ecx, %eax; sub $4, %eax; pop %esi; pop %edi")

TIMED(fill, "at_fill: rep stosb");
TIMED(compare, "repe cmpsb");
TIMED(output, "rep outsb");

static void test_time(void)
{
    tap_equal(fill(BETWEEN_PAUSES), 0, "4,096 iterations take no time of their own");
    tap_equal(fill(BETWEEN_PAUSES + 1), PAUSE_CYCLES, "one more makes a pause");
    tap_equal(fill(LONGEST), 4 * PAUSE_CYCLES, "and so does each further 4,096");
    tap_equal(compare(LONGEST), 4 * PAUSE_CYCLES, "of any instruction");
    tap_equal(output(2 * BETWEEN_PAUSES), PAUSE_CYCLES, "even one for a port");
}

static void test_timer(void)
{
    buffer[LONGEST - 1] = (uint8_t)~buffer[0];
    watch(VECTOR_TIMER);
    apic_write(APIC_TIMER_DIVIDE, APIC_DIVIDE_BY_1);
    apic_write(APIC_LVT_TIMER, VECTOR_TIMER);
    interrupts_enable();
    apic_write(APIC_TIMER_INITIAL, 3 * PAUSE_CYCLES / 2);
    fill(LONGEST);
    interrupts_disable();
    tap_check(caught_count == 1 && caught[0].ip == (uintptr_t)at_fill &&
                  caught[0].cx == LONGEST - 2 * BETWEEN_PAUSES && (caught[0].flags & EFLAGS_RF),
              "a timer strikes at the end of the pause in which it expires");
    tap_check(buffer[0] == buffer[LONGEST - 1], "and the instruction then goes on");
}

static uint64_t count_over(enum counter_event event, uint32_t iterations)
{
    counter_configure(0, event, COUNT_KERNEL, OVERFLOW_SILENT);
    counter_write(0, 0);
    run_counting(fill, iterations);
    return (uint64_t)counter_read(0);
}

static void test_counts(void)
{
    tap_equal(count_over(COUNT_INSTRUCTIONS, LONGEST), count_over(COUNT_INSTRUCTIONS, 0),
              "it retires once");
    tap_equal(count_over(COUNT_DATA_REFERENCES, LONGEST) - count_over(COUNT_DATA_REFERENCES, 0),
              LONGEST, "and makes each access once");
}

int main(void)
{
    test_time();
    test_timer();
    test_counts();
    return tap_finish();
}
