/* Virtual time: the TSC, and the instructions on which the timers strike.
 *
 * A device sees an access when its instruction starts, so the write that starts a timer takes the
 * first of its cycles. */
#include "semantics/x86/probe.h"

enum {
    PIT_HERTZ = 1193182,
    CYCLES_PER_SECOND = 1000000000,
    PIT_COUNTER_0_BOTH_BYTES = 0x30,
    PIT_ONE_SHOT = 0 << 1,
    PIT_RATE_GENERATOR = 2 << 1,
    PIT_SQUARE_WAVE = 3 << 1,
};

#define START_APIC_TIMER "mov 4(%esp), %edx; mov %edx, " TEXT(APIC_BASE + APIC_TIMER_INITIAL) "\n"

ASSEMBLE(tsc_difference, "rdtsc; mov %eax, %ecx; nop; jmp 1f; 1: rdtsc; sub %ecx, %eax");
ASSEMBLE(tsc_around_rep, "push %edi; rdtsc; push %eax; mov $scratch, %edi; mov $99, %ecx\n"
                         "rep stosb; rdtsc; pop %ecx; sub %ecx, %eax; pop %edi");
ASSEMBLE(tsc_around_int, "rdtsc; mov %eax, %ecx; int3; rdtsc; sub %ecx, %eax");
ASSEMBLE(write_and_read_tsc, "wrmsr; rdtsc");
ASSEMBLE(timer_sled, "xor %eax, %eax\n" START_APIC_TIMER SLED(700));
ASSEMBLE(timer_countdown,
         START_APIC_TIMER SLED(40) "mov " TEXT(APIC_BASE + APIC_TIMER_CURRENT) ", %eax");
ASSEMBLE(timer_halt, "rdtsc; mov %eax, %ecx\n" START_APIC_TIMER "hlt; rdtsc; sub %ecx, %eax");

/* Returns the TSC as of the second out, which completes the count. */
ASSEMBLE(start_pit, "mov 4(%esp), %eax; out %al, $" TEXT(
                        PORT_PIT0) "; mov %ah, %al\n"
                                   "out %al, $" TEXT(PORT_PIT0) "; rdtsc; dec %eax");

/* A handler that notes the TSC, 2 instructions and a cycle of entry after the interrupt. */
enum { STAMP_DELAY = 3 };
uint32_t stamps[16];
volatile uint32_t stamp_count;
void stamp(void);
__asm__(".pushsection .text\n"
        "stamp: push %eax; push %edx; rdtsc\n"
        "mov stamp_count, %edx; and $15, %edx; mov %eax, stamps(, %edx, 4); incl stamp_count\n"
        "mov $" TEXT(PIC_EOI) ", %al; out %al, $" TEXT(
            PORT_PIC1) "\n"
                       "movl $0, " TEXT(APIC_BASE + APIC_EOI) "; pop %edx; pop %eax; iret\n"
                                                              ".popsection");

static void wait_for_stamps(uint32_t count, bool halting)
{
    interrupts_enable();
    while (stamp_count < count) {
        if (halting) {
            __asm__ volatile("hlt");
        }
    }
    interrupts_disable();
}

static void test_tsc(void)
{
    x86_set_gate(VECTOR_BREAKPOINT, return_at_once, 3);
    tap_equal(tsc_difference(0), 4, "the TSC advances by one for each instruction");
    tap_equal(run_in_user_mode(tsc_difference, 0), 4, "in ring 3 too");
    tap_equal(tsc_around_rep(0), 5, "a rep is one cycle");
    tap_equal(tsc_around_int(0), 3 + 1 + 1, "int, taking it and iret are one each");
}

static void test_apic_one_shot(void)
{
    static const struct {
        uint32_t code, divisor;
    } dividers[] = {{APIC_DIVIDE_BY_1, 1}, {0x0, 2}, {0x3, 16}, {0xA, 128}};

    apic_write(APIC_LVT_TIMER, VECTOR_TIMER);
    interrupts_enable();
    for (size_t i = 0; i < LENGTH(dividers); i++) {
        uint32_t divisor = dividers[i].divisor;
        apic_write(APIC_TIMER_DIVIDE, dividers[i].code);
        uint32_t count = 1;
        for (; count * divisor < 700; count++) {
            watch(VECTOR_TIMER);
            timer_sled(count);
            if (caught_count != 1 || caught[0].ax != count * divisor - 1) {
                tap_note("a count of %u struck at %u", count, caught[0].ax);
                break;
            }
        }
        tap_check(count * divisor >= 700, "the APIC timer strikes after count times %u cycles",
                  divisor);
    }
    apic_write(APIC_TIMER_DIVIDE, APIC_DIVIDE_BY_1);
    tap_equal(timer_countdown(100000), 100000 - 1 - 40, "its current count is exact in mid-block");

    /* 3 instructions before the write, the count, entry to the handler and its iret. */
    x86_set_gate(VECTOR_TIMER, return_at_once, 0);
    tap_equal(timer_halt(50000), 3 + 50000 + 1 + 1, "a halt lasts until the timer strikes");
    apic_write(APIC_EOI, 0);
    interrupts_disable();
}

static void test_apic_periodic(bool halting)
{
    x86_set_gate(VECTOR_TIMER, stamp, 0);
    stamp_count = 0;
    timer_start(1001);
    wait_for_stamps(10, halting);
    timer_stop();
    bool even = true;
    for (uint32_t i = 1; i < 10; i++) {
        even &= stamps[i] - stamps[i - 1] == 1001;
    }
    tap_check(even, "a periodic APIC timer keeps its period while %s",
              halting ? "halted" : "running");
}

/* The first cycle by which the PIT has had this many pulses since reset. */
static uint64_t cycle_of_pulse(uint64_t pulse)
{
    return (pulse * CYCLES_PER_SECOND + PIT_HERTZ - 1) / PIT_HERTZ;
}

/* One pulse loads the count, and the output rises each time that it has run out. */
static void test_pit(const char *name, uint8_t mode, uint32_t interrupts, bool halting)
{
    enum { COUNT = 12 };
    x86_set_gate(VECTOR_PIC, stamp, 0);
    outb(PORT_PIT_MODE, PIT_COUNTER_0_BOTH_BYTES | mode);
    outb(PORT_PIC1 + 1, 0xFE);
    interrupts_poll(); /* setting a mode can raise the output */

    stamp_count = 0;
    uint64_t loaded = (uint64_t)start_pit(COUNT) * PIT_HERTZ / CYCLES_PER_SECOND + 1;
    wait_for_stamps(interrupts, halting);
    outb(PORT_PIC1 + 1, 0xFF);

    uint32_t right = 0;
    while (right < interrupts &&
           stamps[right] - STAMP_DELAY == cycle_of_pulse(loaded + (right + 1) * COUNT)) {
        right++;
    }
    tap_equal(right, interrupts, "the PIT as %s strikes on the exact cycle while %s", name,
              halting ? "halted" : "running");
}

static void test_writing_tsc(void)
{
    tap_equal((int64_t)attempt(COUNT_KERNEL, write_and_read_tsc, MSR_TSC, 123456).value, 123456,
              "a write to the TSC leaves exactly its value");
    uint64_t before = read_tsc();
    uint64_t through_msr = read_msr(MSR_TSC);
    tap_check(before < through_msr && through_msr < read_tsc(), "rdmsr reads the same TSC");
}

int main(void)
{
    test_tsc();
    test_apic_one_shot();
    for (uint32_t halting = 0; halting < 2; halting++) {
        test_apic_periodic(halting);
        test_pit("a one-shot", PIT_ONE_SHOT, 1, halting);
        test_pit("a rate generator", PIT_RATE_GENERATOR, 12, halting);
        test_pit("a square wave", PIT_SQUARE_WAVE, 12, halting);
    }
    test_writing_tsc();
    return tap_finish();
}
