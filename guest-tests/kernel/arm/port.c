/* The Versatile Express. The tick is the private timer's IRQ, and the alarm is the watchdog's FIQ.
 */
#include "kernel/port.h"

#include "kernel/internal.h"
#include "kernel/symbols.h"
#include "runtime/arm/arm.h"

enum { GLOBAL_TIMER_LOW = 0x1e000200, TICK_NANOSECONDS = 1000000 };
enum {
    WATCHDOG_LOAD = 0x1e000620,
    WATCHDOG_CONTROL = WATCHDOG_LOAD + 8,
    WATCHDOG_STATUS = WATCHDOG_LOAD + 12
};
enum { WATCHDOG_ONE_SHOT = 5 };

static trap_handler *alarm_handler;

uint32_t clock_read(void)
{
    return *word_at(GLOBAL_TIMER_LOW);
}

void alarm_set(uint32_t clocks, trap_handler *handler)
{
    alarm_handler = handler;
    *word_at(WATCHDOG_LOAD) = clocks;
    *word_at(WATCHDOG_CONTROL) = WATCHDOG_ONE_SHOT;
}

void alarm_cancel(void)
{
    alarm_handler = NULL;
    *word_at(WATCHDOG_CONTROL) = 0;
    *word_at(WATCHDOG_STATUS) = 1;
}

uintptr_t port_link_register(const struct trap *trap)
{
    return trap->user ? trap->frame->user_lr : trap->frame->kernel_lr;
}

bool port_is_trap_entry(uintptr_t pc)
{
    return symbol_at(pc) == symbol_at((uintptr_t)arm_vectors);
}

uint32_t port_mask_all(void)
{
    uint32_t status = 0;
    __asm__ volatile("mrs %0, cpsr; cpsid if" : "=r"(status) : : "memory");
    return status;
}

void port_restore_all(uint32_t state)
{
    __asm__ volatile("msr cpsr_c, %0" : : "r"(state) : "memory");
}

void port_start(void)
{
    arm_route(INTERRUPT_WATCHDOG, true);
    timer_start(TICK_NANOSECONDS);
}

bool port_mask_irqs(void)
{
    uint32_t status = 0;
    __asm__ volatile("mrs %0, cpsr; cpsid i" : "=r"(status) : : "memory");
    return (status & PSR_I) == 0;
}

void port_unmask_irqs(void)
{
    interrupts_enable();
}

void port_wait(void)
{
    __asm__ volatile("wfi" : : : "memory");
}

static void serve_alarm(struct machine_frame *frame)
{
    trap_handler *handler = alarm_handler;
    alarm_cancel();
    if (handler != NULL) {
        handler(&(struct trap){.kind = TRAP_TIMER,
                               .user = is_user_frame(frame),
                               .pc = frame->pc,
                               .sp = is_user_frame(frame) ? frame->user_sp : (uintptr_t)(frame + 1),
                               .frame = frame});
    }
}

static void serve_interrupt(struct machine_frame *frame)
{
    uint32_t interrupt = *word_at(GIC_ACKNOWLEDGE);
    if (interrupt == INTERRUPT_WATCHDOG) {
        serve_alarm(frame);
    } else if (interrupt == INTERRUPT_TIMER && arm_acknowledge_timer()) {
        kernel_serve_tick(interrupt);
    }
    if (interrupt < INTERRUPT_SPURIOUS) {
        *word_at(GIC_END) = interrupt;
    }
}

void arm_trap(struct machine_frame *frame, uint32_t vector)
{
    if (vector >= VECTOR_IRQ) {
        serve_interrupt(frame);
    } else if (vector == VECTOR_SVC) {
        frame->registers[0] = kernel_serve_system_call(vector, frame->registers[0]);
    } else {
        panic("exception %u at 0x%x", vector, frame->pc);
    }
    if (vector != VECTOR_FIQ) {
        kernel_leave_trap();
    }
}
