/* The x86 core, and the chips that it can be. */
#ifndef CPU_ISA_X86_X86_H
#define CPU_ISA_X86_X86_H

#include "common/x86_registers.h"
#include "cpu/core/core.h"

struct x86_chip;

extern const struct x86_chip x86_pentium_3;
extern const struct x86_chip x86_pentium_m;
extern const struct x86_chip x86_pentium_4;
extern const struct x86_chip x86_core_2;
extern const struct x86_chip x86_penryn;
extern const struct x86_chip x86_ice_lake;
extern const struct x86_chip x86_zen_4;

/* The guest starts in flat 32-bit protected mode, or in long mode with the first 4 GiB mapped to
 * themselves, with the start's arguments in EAX and EBX. The GDT, the page tables and a first stack
 * are in a bank of RAM of their own, where a PC has its firmware. */
#define X86_BOOT_BANK 0xffff0000U
#define X86_BOOT_BANK_SIZE 0x10000U

/* `model` is a struct x86_chip. */
core_factory x86_create;

#endif
