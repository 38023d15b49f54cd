/* What a back end provides, apart from counters (counter.h).
 *
 * Its start-up code calls main in kernel mode with interrupts masked, and exits with the result.
 * There is no memory protection: user mode sees all memory, but no device. */
#ifndef RUNTIME_MACHINE_H
#define RUNTIME_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

int main(void);

_Noreturn void machine_exit(uint32_t status);

/* As the loader gave it, so it may begin with the guest's file name. */
const char *machine_command_line(void);

void console_put(char character);

/* Returns the next byte of input, or -1 if none has arrived. */
int32_t console_poll(void);

/* From the linker script: the bounds of the guest's code, and the end of the data after it. */
extern const char text_start[], text_end[], image_end[];

/* One past the highest address of the stack that a mode runs on. */
uintptr_t machine_stack_end(bool user);

/* A device's register. */
static inline volatile uint32_t *word_at(uintptr_t address)
{
    return (volatile uint32_t *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Interrupts. */

/* After each branch. No interrupt is taken before one. */
#ifdef __mips__
#define DELAY_SLOTS 1
#else
#define DELAY_SLOTS 0
#endif

void interrupts_enable(void);
void interrupts_disable(void);

/* Lets in any interrupt that is pending, and leaves the mask as it was. */
void interrupts_poll(void);

/* Call with interrupts masked. Halts until one has been handled, and masks them again. It spins
 * instead on a machine whose timer would stop. */
#ifdef __avr32__
#define MACHINE_HALTS false
#else
#define MACHINE_HALTS true
#endif
void interrupts_wait(void);

/* Nanoseconds since reset. It advances while the processor is halted, in steps of at most this. */
#if defined(__mips__) || defined(__arm__)
#define MACHINE_TIME_STEP 10
#elif defined(__aarch64__)
#define MACHINE_TIME_STEP 16
#elif defined(__riscv)
#define MACHINE_TIME_STEP 100
#else
#define MACHINE_TIME_STEP 1
#endif
uint64_t machine_time(void);

/* Raises TRAP_TIMER once in each period, counted from now. */
void timer_start(uint32_t nanoseconds);
void timer_stop(void);

/* User mode. */

typedef uintptr_t guest_function(uintptr_t argument);

/* Calls `function` in user mode with interrupts unmasked, and returns its result with the mask as
 * it was. Not for use in a trap handler. */
uintptr_t run_in_user_mode(guest_function *function, uintptr_t argument);

/* Whether the instruction that makes a system call counts as one. */
#ifdef __riscv
#define SYSTEM_CALLS_RETIRE false
#else
#define SYSTEM_CALLS_RETIRE true
#endif

/* Raises TRAP_SYSTEM_CALL from either mode, and returns what the handler left in `value`. */
uintptr_t system_call(uintptr_t value);

#endif
