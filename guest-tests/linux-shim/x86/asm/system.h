/* The running task. There is only one, and the runtime's kernel stack is its stack. */
#ifndef LINUX_SHIM_ASM_SYSTEM_H
#define LINUX_SHIM_ASM_SYSTEM_H

#include "runtime/machine.h"
#include "runtime/x86/registers.h"

#define THREAD_SIZE STACK_SIZE

/* Linux 2.4 keeps a task's structure at the low end of its stack; drivers need only the address. */
#define current (machine_stack_end(false) - THREAD_SIZE)

#endif
