/* The processor's features, as the kernel finds them. */
#ifndef LINUX_SHIM_ASM_SYSTEM_H
#define LINUX_SHIM_ASM_SYSTEM_H

#include "runtime/avr32/avr32.h"

#define AVR32_FEATURE_PCTR 0x10

struct avr32_cpuinfo {
    uint32_t features;
};

#define current_cpu_data ((struct avr32_cpuinfo){read_system(SYSREG_CONFIG0)})

#endif
