/* The AVR32B core of the AP7000. docs/machines/ap7000.md describes it.
 *
 * How it meets the board:
 * - COUNT, COMPARE and the counters' registers are PMUSIM_SPACE_REGISTER, at their offsets.
 * - Its inputs are PMUSIM_LINE_LEVEL(0) to (3). Acknowledging one gives the handler's offset.
 * - `breakpoint` writes r12 to PMUSIM_HOST_EXIT.
 * - Every mode but application mode counts as PMUSIM_KERNEL.
 * - Both stack pointers start at the end of RAM bank 0, and r12 as the first argument. */
#ifndef CPU_ISA_AVR32_AVR32_H
#define CPU_ISA_AVR32_AVR32_H

#include "cpu/core/core.h"

enum { AVR32_LINUX_ELF_MACHINE = 0x18ad };

/* `read_register` takes 0 to 15, and this plus a system register's offset in words. */
enum { AVR32_FIRST_SYSTEM_REGISTER = 16 };

/* Takes no model. */
core_factory avr32_create;

#endif
