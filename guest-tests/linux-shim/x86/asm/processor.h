/* The processor's identity, as the kernel presents it. */
#ifndef LINUX_SHIM_ASM_PROCESSOR_H
#define LINUX_SHIM_ASM_PROCESSOR_H

#include "runtime/x86/x86.h"

struct cpuinfo_x86 {
    uint8_t x86; /* the family */
    uint8_t x86_model;
};

#define boot_cpu_data ((struct cpuinfo_x86){(uint8_t)x86_family(), (uint8_t)x86_model()})
#define cpu_has_msr ((read_cpuid(1).edx >> 5 & 1) != 0)

static inline __attribute__((always_inline)) void *current_text_addr(void)
{
    void *pc;
    __asm__ volatile("mov $1f, %0; 1:" : "=r"(pc));
    return pc;
}

#endif
