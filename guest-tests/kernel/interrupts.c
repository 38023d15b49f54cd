/* Traps, masking and locks. */
#include "kernel/internal.h"
#include "kernel/port.h"

volatile uint32_t kernel_ticks;
guest_function *kernel_system_call;

/* The code that masked interrupts, or 0 if a trap did. */
static uintptr_t masker;

static bool mask_for(uintptr_t caller)
{
    bool were_enabled = port_mask_irqs();
    if (were_enabled) {
        masker = caller;
        trace(TRACE_IRQS_OFF_BEGIN, masker, 0);
    }
    return were_enabled;
}

static void end_masking(void)
{
    if (masker != 0) {
        trace(TRACE_IRQS_OFF_END, masker, 0);
        masker = 0;
    }
}

bool irqs_save(void)
{
    return mask_for((uintptr_t)__builtin_return_address(0));
}

void irqs_restore(bool were_enabled)
{
    if (were_enabled) {
        end_masking();
        port_unmask_irqs();
    }
}

void spin_lock(struct spinlock *lock)
{
    lock->irqs_were_enabled = mask_for((uintptr_t)__builtin_return_address(0));
    lock->taken_at = clock_read();
}

void spin_unlock(struct spinlock *lock)
{
    uint32_t details[] = {(uintptr_t)lock, clock_read() - lock->taken_at};
    trace_with(TRACE_SPINLOCK, __builtin_return_address(0), 0, details);
    irqs_restore(lock->irqs_were_enabled);
}

void kernel_serve_tick(uint32_t irq)
{
    trace(TRACE_HARD_IRQ_BEGIN, kernel_serve_tick, irq);
    kernel_ticks++;
    softirqs_note_tick();
    tasks_note_tick();
    trace(TRACE_HARD_IRQ_END, kernel_serve_tick, irq);
}

uintptr_t kernel_serve_system_call(uint32_t cause, uintptr_t value)
{
    trace(TRACE_EXCEPTION_BEGIN, kernel_system_call, cause);
    uintptr_t result = kernel_system_call(value);
    trace(TRACE_EXCEPTION_END, kernel_system_call, cause);
    return result;
}

void kernel_leave_trap(void)
{
    if (softirqs_run()) {
        tasks_preempt();
    }
    end_masking(); /* the return from the trap unmasks them */
}
