/* A sampling profiler for the Core 2, written against the PMU's registers. */
#include "claims/pmusim-claims.h"
#include "runtime/machine.h"
#include "runtime/x86/x86.h"

#include <stdio.h>

enum { PMC0 = 0xc1, PERFEVTSEL0 = 0x186, PERF_GLOBAL_OVF_CTRL = 0x390 };
enum { INST_RETIRED = 0xc0, USR = 1 << 16, INT = 1 << 20, EN = 1 << 22 };
enum { COUNTER = 0, VECTOR = 0xf0, PERIOD = 997, MAX_SAMPLES = 4096 };

static uintptr_t samples[MAX_SAMPLES];
static uint32_t sample_count;

static void on_overflow(struct machine_frame *frame)
{
    uintptr_t pc = frame->ip;
    pmusim_claim_sample(COUNTER, pc, PMUSIM_EXPECT_RIGHT);
    if (sample_count < MAX_SAMPLES) {
        samples[sample_count++] = pc;
    }
    write_msr(PERF_GLOBAL_OVF_CTRL, 1 << COUNTER); /* clear the overflow flag */
    write_msr(PMC0, (uint32_t)-PERIOD);            /* begin the next period */
    apic_write(APIC_LVTPC, VECTOR);                /* unmask the interrupt */
    apic_write(APIC_EOI, 0);                       /* let the APIC deliver it again */
}

static void start_sampling(void)
{
    pmusim_counter_sampling_begin(COUNTER, PMUSIM_EXPECT_RIGHT);
    x86_set_handler(VECTOR, on_overflow);
    apic_write(APIC_LVTPC, VECTOR);
    write_msr(PMC0, (uint32_t)-PERIOD);
    write_msr(PERFEVTSEL0, INST_RETIRED | USR | INT | EN);
}

static void stop_sampling(void)
{
    write_msr(PERFEVTSEL0, 0);
    pmusim_sampling_end(COUNTER);
}

__attribute__((noinline)) static void heavy(void)
{
    for (volatile uint32_t i = 0; i < 300; i++) {
    }
}

__attribute__((noinline)) static void light(void)
{
    for (volatile uint32_t i = 0; i < 100; i++) {
    }
}

static uintptr_t work(uintptr_t rounds)
{
    for (uintptr_t round = 0; round < rounds; round++) {
        heavy();
        light();
    }
    return 0;
}

int main(void)
{
    start_sampling();
    run_in_user_mode(work, 1000);
    stop_sampling();

    for (uint32_t i = 0; i < sample_count; i++) {
        printf("0x%x\n", (uint32_t)samples[i]);
    }
    return 0;
}
