/* A sampling driver for the Core 2, and the mistakes that its author might make. A comment in
 * capitals marks the line that tests/mistakes_test.sh expects lint to name. */
#include "lint/mistake.h"
#include "runtime/cpus.h"
#include "runtime/machine.h"
#include "runtime/x86/x86.h"

enum { VECTOR = 0xf0, FIXED_0_SAMPLES = 0xb, FREEZE_ON_PMI = 1 << 12 };

static bool reloads;
static bool acknowledges;

static inline void wrmsr(uint32_t number, uint32_t value)
{
    __asm__ volatile("wrmsr" : : "c"(number), "a"(value), "d"(0) : "memory");
}

static void on_overflow(struct machine_frame *frame)
{
    (void)frame;
    wrmsr(MSR_GLOBAL_OVF_CTRL, 1);
    if (reloads) {
        wrmsr(MSR_PERFCTR0, (uint32_t)-PERIOD);
    }
    apic_write(APIC_LVTPC, VECTOR);
    if (acknowledges) {
        apic_write(APIC_EOI, 0);
    }
}

static void start(void)
{
    uint32_t select = P6_INST_RETIRED | EVNTSEL_EN | (is_asked("user") ? EVNTSEL_USR : EVNTSEL_OS) |
                      (is_asked("silent") || is_asked("polls") ? 0 : EVNTSEL_INT);
    uint32_t preload = is_asked("plus") ? PERIOD : is_asked("zero") ? 0 : (uint32_t)-PERIOD;
    uint32_t vector = is_asked("vector") ? VECTOR - 0x20 : VECTOR;
    bool enables_another = is_asked("global");
    x86_set_handler(VECTOR, on_overflow);
    apic_write(APIC_TPR, is_asked("priority") ? 0xff : 0); /* TPR */
    apic_write(APIC_LVTPC, vector);                        /* LVTPC */
    wrmsr(MSR_DEBUGCTL, is_asked("frozen") ? FREEZE_ON_PMI : 0);
    wrmsr(MSR_PERFCTR0, preload); /* PRELOAD */
    wrmsr(MSR_EVNTSEL0, select);  /* SELECT */
    if (enables_another) {
        wrmsr(MSR_GLOBAL_CTRL, 2); /* GLOBAL */
    }
}

static void read_on_cpu_1(uint32_t cpu)
{
    if (cpu == 1) {
        (void)read_msr(MSR_PERFCTR0); /* STRAY */
    }
}

int main(void)
{
    reloads = !is_asked("reload") && !is_asked("extends");
    acknowledges = !is_asked("eoi");
    if (is_asked("fault")) {
        wrmsr(MSR_GLOBAL_STATUS, 1); /* FAULT */
    }
    if (!is_asked("sti")) {
        interrupts_enable();
    }
    if (is_asked("narrow")) {
        wrmsr(MSR_FIXED_CTR0, (uint32_t)-PERIOD); /* NARROW */
        wrmsr(MSR_FIXED_CTR_CTRL, FIXED_0_SAMPLES);
        write_msr(MSR_GLOBAL_CTRL, 1ULL << 32);
    } else {
        start();
    }
    work();
    if (is_asked("polls") || is_asked("extends")) {
        (void)read_msr(MSR_PERFCTR0);
    }
    interrupts_disable();
    wrmsr(MSR_EVNTSEL0, 0);
    if (is_asked("stray")) {
        cpus_run(read_on_cpu_1);
    }
    return 0;
}
