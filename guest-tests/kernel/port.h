/* What the kernel needs of a machine. */
#ifndef KERNEL_PORT_H
#define KERNEL_PORT_H

#include "runtime/trap.h"

/* The clock is CP0 Count, or the global timer. */
#ifdef __mips__
enum { CLOCK_MEGAHERTZ = 160, CYCLES_PER_CLOCK = 2 };
#else
enum { CLOCK_MEGAHERTZ = 100, CYCLES_PER_CLOCK = 10 };
#endif

uint32_t clock_read(void);

/* A one-shot timer that interrupts even while IRQs are masked: Count and Compare, or an FIQ. */
void alarm_set(uint32_t clocks, trap_handler *handler);
void alarm_cancel(void);

/* The interrupted code's link register. */
uintptr_t port_link_register(const struct trap *trap);

/* Whether this code enters or leaves a trap, and so has no caller. */
bool port_is_trap_entry(uintptr_t pc);

/* Masks the alarm too. Returns what to restore. */
uint32_t port_mask_all(void);
void port_restore_all(uint32_t state);

/* Starts the tick, and opens the alarm. */
void port_start(void);

/* Returns whether they were enabled. */
bool port_mask_irqs(void);
void port_unmask_irqs(void);
void port_wait(void);

/* Saves a task's registers on its stack, and resumes the one whose stack is at `next_sp`. */
void port_switch(uintptr_t *saved_sp, uintptr_t next_sp);

/* Prepares a stack that is all zeros, so that switching to it calls task_main. */
uintptr_t port_first_frame(uintptr_t stack_end);

#endif
