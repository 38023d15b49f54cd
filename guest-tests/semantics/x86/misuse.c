/* What the machine does when a guest misuses it. This guest draws warnings and lint on purpose.
 *
 *   ignore_msrs=1    goes with --ignore-msrs */
#include "runtime/arguments.h"
#include "semantics/x86/probe.h"

enum {
    KERNEL_INSTRUCTIONS = P6_INST_RETIRED | EVNTSEL_OS,
    UOPS_RETIRED = 0xC2, /* not modelled */
    MUL = 0x12,          /* for counter 1 only */
};

#define ABSENT_EVENT 0xFE

ASSEMBLE(change_event,
         "wrmsr; nop; nop; mov $" TEXT(EVNTSEL_EN | EVNTSEL_OS | ABSENT_EVENT) ", %eax\n"
                                                                               "wrmsr; nop; nop");
ASSEMBLE(multiply, "imul %eax, %eax");

static int64_t count_with(uint32_t select)
{
    x86_counter_select(0, select);
    run_counting(multiply, 0);
    return counter_read(0);
}

static void test_counters_that_stay_still(void)
{
    enable_globally();
    write_msr(MSR_EVNTSEL0, KERNEL_INSTRUCTIONS | EVNTSEL_INT);
    apic_write(APIC_LVTPC, LVT_NMI);
    counter_write(0, -10);
    watch(VECTOR_NMI);
    spin(100);
    tap_check(counter_read(0) == -10 && caught_count == 0,
              "with the enable bit clear there is no count and no interrupt");

    x86_counter_select(1, KERNEL_INSTRUCTIONS | EVNTSEL_EN);
    spin(100);
    tap_equal(counter_read(1), 0, "the enable bit of EVNTSEL1 is not enough");
    counter_release(1);

    tap_equal(count_with(P6_INST_RETIRED), 0, "an event with neither USR nor OS counts nothing");
    tap_equal(count_with(UOPS_RETIRED | EVNTSEL_OS), 0, "nor does one that is not modelled");
    tap_equal(count_with(MUL | EVNTSEL_OS), 0, "nor one that belongs to the other counter");

    counter_release(0);
    enable_globally();
    attempt(COUNT_KERNEL, change_event, MSR_EVNTSEL0, KERNEL_INSTRUCTIONS | EVNTSEL_EN);
    tap_equal(counter_read(0), 4, "a change to an event that the chip lacks freezes the count");
    counter_release(0);
}

static void overflow_once(void)
{
    counter_write(0, -10);
    run_counting(spin, 100);
}

static void test_lost_overflows(void)
{
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_KERNEL, OVERFLOW_MASKABLE);
    watch(VECTOR_OVERFLOW);
    apic_write(APIC_LVTPC, LVT_MASKED | VECTOR_OVERFLOW);
    overflow_once();
    tap_equal(counter_read(0), -10 + 202 + 6, "a counter wraps while LVTPC is masked");
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    interrupts_poll();
    tap_equal(caught_count, 0, "but its interrupt is lost, even after unmasking");

    overflow_once();
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    overflow_once();
    interrupts_poll();
    interrupts_poll();
    tap_equal(caught_count, 1, "two overflows that wait for IF merge into one interrupt");
}

static void overflow_twice_more(struct machine_frame *frame)
{
    catch_trap(frame);
    for (uint32_t i = 0; caught_count == 1 && i < 2; i++) {
        apic_write(APIC_LVTPC, LVT_NMI);
        counter_write(0, -1);
        spin(10);
    }
}

static void forget_eoi(struct machine_frame *frame)
{
    (void)frame;
    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    caught_count++;
}

static void test_careless_handlers(void)
{
    apic_write(APIC_LVTPC, LVT_NMI);
    watch(VECTOR_NMI);
    x86_set_handler(VECTOR_NMI, overflow_twice_more);
    overflow_once();
    tap_equal(caught_count, 2, "of two NMIs during a handler, one is remembered");

    apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
    watch(VECTOR_OVERFLOW);
    x86_set_handler(VECTOR_OVERFLOW, forget_eoi);
    interrupts_enable();
    overflow_once();
    overflow_once();
    tap_equal(caught_count, 1, "without an EOI the next overflow waits");
    apic_write(APIC_EOI, 0);
    tap_equal(caught_count, 2, "until one comes");
    interrupts_disable();
}

static void test_forgetting_to_unmask(void)
{
    bool masks = x86_chip() != CHIP_PENTIUM_3;
    apic_write(APIC_LVTPC, LVT_NMI);
    watch(VECTOR_NMI);
    overflow_once();
    overflow_once();
    tap_equal(caught_count, masks ? 1 : 2, "only a Pentium III interrupts again without unmasking");
    tap_equal(apic_read(APIC_LVTPC), LVT_NMI | (masks ? LVT_MASKED : 0), "as LVTPC shows");
}

static void test_unknown_msrs(bool ignored)
{
    static const uint32_t absent[] = {0xC3, 0x188, 0x1C8, 0x30C, 0x391, 0x12345678};
    for (size_t i = 0; i < LENGTH(absent); i++) {
        struct outcome write = attempt(COUNT_KERNEL, just_wrmsr, absent[i], 1);
        struct outcome read = attempt(COUNT_KERNEL, just_rdmsr, absent[i], 77);
        if (ignored) {
            tap_check(!write.faulted && !read.faulted && read.value == 0,
                      "MSR 0x%x takes a write and reads as 0", absent[i]);
        } else {
            tap_check(write.protection && read.protection && read.value == 77,
                      "MSR 0x%x gives #GP(0)", absent[i]);
        }
    }
    if (x86_chip() != CHIP_PENTIUM_3) {
        uint32_t depth = 0;
        while (!attempt(COUNT_KERNEL, just_wrmsr, 0x40 + depth, 0).faulted && depth < 32) {
            depth++;
        }
        tap_equal(depth, x86_chip() == CHIP_CORE_2 ? 4 : 8, "a fault always ends the LBR stack");
        tap_check(attempt(COUNT_KERNEL, just_rdmsr, 0x40 + depth, 0).protection, "on reading too");
    }
}

int main(void)
{
    test_counters_that_stay_still();
    test_lost_overflows();
    test_careless_handlers();
    test_forgetting_to_unmask();
    test_unknown_msrs(argument_number("ignore_msrs", 0) != 0);
    return tap_finish();
}
