/* The x86 core, and the chips that it can be. */
#ifndef CPU_UNICORN_X86_X86_H
#define CPU_UNICORN_X86_X86_H

#include "cpu/core.h"

struct x86_chip;

extern const struct x86_chip x86_pentium_3;

/* The guest starts in flat 32-bit protected mode, with the start's arguments in EAX and EBX. A
 * guest may use the selectors 8 and 0x10 without a GDT of its own, if there is RAM here. */
#define X86_BOOT_GDT_PAGE 0xfffff000U

/* `model` is a struct x86_chip. */
core_factory x86_create;

#endif
