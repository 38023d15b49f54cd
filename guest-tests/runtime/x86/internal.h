/* What the files of the x86 back end share. */
#ifndef RUNTIME_X86_INTERNAL_H
#define RUNTIME_X86_INTERNAL_H

#include "runtime/x86/x86.h"

/* In entry.S and stubs.S. */
extern const char x86_trap_stubs[VECTOR_COUNT][TRAP_STUB_SIZE];
extern char x86_kernel_stack[STACK_SIZE], x86_user_stack[STACK_SIZE];
void x86_leave_user_mode(void);

struct multiboot_information;

_Noreturn void x86_start(uint32_t magic, const struct multiboot_information *information);
void x86_trap(struct machine_frame *frame);
void x86_init_descriptors(void);
void x86_init_devices(void);
void x86_init_counters(void);

#endif
