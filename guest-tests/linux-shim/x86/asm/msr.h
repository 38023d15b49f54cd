/* Model-specific registers, under the kernel's names. */
#ifndef LINUX_SHIM_ASM_MSR_H
#define LINUX_SHIM_ASM_MSR_H

#include "runtime/x86/x86.h"

#define MSR_P6_PERFCTR0 MSR_PERFCTR0
#define MSR_P6_EVNTSEL0 MSR_EVNTSEL0
#define MSR_P6_EVNTSEL1 MSR_EVNTSEL1

#define wrmsr(number, low, high) write_msr(number, (uint64_t)(high) << 32 | (uint32_t)(low))

#endif
