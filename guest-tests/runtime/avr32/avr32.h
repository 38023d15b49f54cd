/* The AVR32 back end's own interface.
 *
 * Masking interrupts masks INT0 only. A non-maskable overflow comes at INT3, and takes with it the
 * timer, which shares its group. The board has no clock but the core's, so a cycle stands for a
 * nanosecond. */
#ifndef RUNTIME_AVR32_AVR32_H
#define RUNTIME_AVR32_AVR32_H

#include "runtime/avr32/asm.h"
#include "runtime/machine.h"
#include "runtime/trap.h"

#define read_system(offset)                                                            \
    __extension__({                                                                    \
        uint32_t system_value;                                                         \
        __asm__ volatile("mfsr %0, %1" : "=r"(system_value) : "i"(offset) : "memory"); \
        system_value;                                                                  \
    })
#define write_system(offset, value) \
    __asm__ volatile("mtsr %0, %1" : : "i"(offset), "r"((uint32_t)(value)) : "memory")
#define set_status(bit) __asm__ volatile("ssrf %0" : : "i"(bit) : "memory")
#define clear_status(bit) __asm__ volatile("csrf %0" : : "i"(bit) : "memory")

/* In the order of Linux's pt_regs. `sp` is application mode's, whichever mode was interrupted. */
struct machine_frame {
    uint32_t sr, pc, lr, sp;
    uint32_t r12, r11, r10, r9, r8, r7, r6, r5, r4, r3, r2, r1, r0;
};

static inline uint32_t mode_in(uint32_t sr)
{
    return sr >> SR_MODE & 7;
}

/* Takes the runtime's place for all interrupts, or gives it back if `handler` is NULL. */
void avr32_on_interrupt(void (*handler)(struct machine_frame *frame));

/* Sends a group of the interrupt controller to the runtime's handler of INT0 or of INT3. */
void avr32_route(uint32_t group, bool to_int3);

/* Ends a request of the timer, and begins its next period. */
void avr32_acknowledge_timer(void);

/* Between the back end's files. */

extern const char avr32_events[];
extern char avr32_kernel_stack[STACK_SIZE], avr32_user_stack[STACK_SIZE];
extern uint32_t avr32_counter_control; /* PCCR, without its enable bit */

_Noreturn void avr32_start(const char *command_line);
void avr32_trap(struct machine_frame *frame, uint32_t event);

#endif
