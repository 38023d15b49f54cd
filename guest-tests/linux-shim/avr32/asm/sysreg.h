/* The counters' system registers, under the kernel's names. */
#ifndef LINUX_SHIM_ASM_SYSREG_H
#define LINUX_SHIM_ASM_SYSREG_H

#include "runtime/avr32/avr32.h"

#define sysreg_read(name) read_system(SYSREG_##name)
#define sysreg_write(name, value) write_system(SYSREG_##name, value)

#define SYSREG_BIT(name) SYSREG_BIT_##name
#define SYSREG_BIT_PCCR_E PCCR_ENABLE
#define SYSREG_BIT_PCCR_R PCCR_RESET_EVENTS
#define SYSREG_BIT_PCCR_C PCCR_RESET_CYCLES
#define SYSREG_BIT_IEC PCCR_INTERRUPT(0)
#define SYSREG_BIT_IE0 PCCR_INTERRUPT(1)
#define SYSREG_BIT_IE1 PCCR_INTERRUPT(2)
#define SYSREG_BIT_FC PCCR_FLAG(0)
#define SYSREG_BIT_F0 PCCR_FLAG(1)
#define SYSREG_BIT_F1 PCCR_FLAG(2)

#define SYSREG_BF(name, value) PCCR_EVENT(SYSREG_COUNTER_OF_##name, (value)&0x3f)
#define SYSREG_COUNTER_OF_CONF0 1
#define SYSREG_COUNTER_OF_CONF1 2

#endif
