/* The runtime's trap frame, under the kernel's names. */
#ifndef LINUX_SHIM_ASM_PTRACE_H
#define LINUX_SHIM_ASM_PTRACE_H

#include "runtime/x86/x86.h"

#include <stddef.h>

/* It is a view and not a copy: after a trap from ring 0, drivers take the address of `esp` for the
 * top of the interrupted stack. */
struct __attribute__((may_alias)) pt_regs {
    unsigned long edi, esi, ebp, ignored, ebx, edx, ecx, eax;
    unsigned long vector, orig_eax;
    unsigned long eip, xcs, eflags, esp, xss;
};

_Static_assert(offsetof(struct pt_regs, ebp) == offsetof(struct machine_frame, bp) &&
                   offsetof(struct pt_regs, esp) == offsetof(struct machine_frame, sp),
               "struct pt_regs must match the runtime's frame");

#define user_mode(regs) (((regs)->xcs & 3) != 0)

#endif
