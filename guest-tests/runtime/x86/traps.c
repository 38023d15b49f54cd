/* Turns vectors into portable traps. */
#include "runtime/machine.h"
#include "runtime/trap.h"
#include "runtime/x86/internal.h"

#include <stddef.h>

static x86_handler *handlers[VECTOR_COUNT];

void x86_set_handler(uint32_t vector, x86_handler *handler)
{
    handlers[vector] = handler;
}

static enum trap_kind kind_of(uint32_t vector)
{
    switch (vector) {
    case VECTOR_UNDEFINED:
        return TRAP_UNDEFINED;
    case VECTOR_PROTECTION:
    case VECTOR_PAGE_FAULT:
        return TRAP_PROTECTION;
    case VECTOR_SYSTEM_CALL:
        return TRAP_SYSTEM_CALL;
    case VECTOR_TIMER:
        return TRAP_TIMER;
    case VECTOR_NMI:
    case VECTOR_OVERFLOW:
        return TRAP_OVERFLOW;
    default:
        return TRAP_OTHER;
    }
}

void x86_trap(struct machine_frame *frame)
{
    uint32_t vector = (uint32_t)frame->vector;
    if (handlers[vector] != NULL) {
        handlers[vector](frame);
        return;
    }
    if (vector == VECTOR_TIMER || vector == VECTOR_OVERFLOW) {
        apic_write(APIC_EOI, 0);
    }
    struct trap trap = {
        .kind = kind_of(vector),
        .number = vector,
        .user = x86_from_user(frame),
        .pc = frame->ip,
        .sp = x86_interrupted_sp(frame),
        .value = frame->ax,
        .frame = frame,
    };
    trap_dispatch(&trap);
    frame->ip = trap.pc;
    frame->ax = trap.value;
}

void interrupts_enable(void)
{
    /* The nop ends sti's shadow, so that a pending interrupt is taken in here. */
    __asm__ volatile("sti; nop" : : : "memory");
}

void interrupts_disable(void)
{
    __asm__ volatile("cli" : : : "memory");
}

void interrupts_poll(void)
{
    __asm__ volatile("pushf; sti; nop; popf" : : : "memory");
}

void interrupts_wait(void)
{
    __asm__ volatile("sti; hlt; cli" : : : "memory");
}
