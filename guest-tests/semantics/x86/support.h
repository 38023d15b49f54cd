/* What support.S offers the x86 suites. */
#ifndef SEMANTICS_X86_SUPPORT_H
#define SEMANTICS_X86_SUPPORT_H

#include "runtime/x86/pmu.h"
#include "semantics/sequences.h"

enum {
    VECTOR_RETURN = 0x40,
    VECTOR_CLOSED = 0x41,
};

void return_at_once(void);
void skip_fault(void);
void skip_fault_with_code(void);
void exit_at_once(void);
void sysret_at_once(void);

/* Points sysenter at `entry`, on a stack of its own. */
void set_sysenter(void (*entry)(void));

/* Only in long mode: enables syscall, which clears IF and TF and goes to `entry`. */
void set_syscall(void (*entry)(void));

#endif
