/* Turns exceptions into portable traps, and drives the GIC. */
#include "runtime/arm/arm.h"
#include "runtime/machine.h"

enum { BOTH_GROUPS = 3, ACKNOWLEDGES_BOTH = 4, GROUP_0_IS_FIQ = 8 };

void arm_route(uint32_t interrupt, bool is_fast)
{
    uint32_t bit = 1U << interrupt % 32;
    volatile uint32_t *group_1 = word_at(GIC_GROUPS) + interrupt / 32;
    *group_1 = is_fast ? *group_1 & ~bit : *group_1 | bit;
    ((volatile uint8_t *)word_at(GIC_PRIORITIES))[interrupt] = is_fast ? 0x40 : 0x80;
    ((volatile uint8_t *)word_at(GIC_TARGETS))[interrupt] = 1;
    word_at(GIC_ENABLES)[interrupt / 32] = bit;
}

void arm_start_gic(void)
{
    arm_route(INTERRUPT_TIMER, false);
    *word_at(GIC_CONTROL) = BOTH_GROUPS;
    *word_at(GIC_PRIORITY_MASK) = 0xf0;
    *word_at(GIC_CPU_CONTROL) = BOTH_GROUPS | ACKNOWLEDGES_BOTH | GROUP_0_IS_FIQ;
}

static void dispatch(struct machine_frame *frame, enum trap_kind kind, uint32_t vector)
{
    struct trap trap = {
        .kind = kind,
        .number = vector,
        .user = is_user_frame(frame),
        .pc = frame->pc,
        .sp = is_user_frame(frame) ? frame->user_sp : (uintptr_t)(frame + 1),
        .value = frame->registers[0],
        .frame = frame,
    };
    trap_dispatch(&trap);
    frame->pc = trap.pc;
    frame->registers[0] = trap.value;
}

__attribute__((weak)) void arm_trap(struct machine_frame *frame, uint32_t vector)
{
    if (vector < VECTOR_IRQ) {
        dispatch(frame,
                 vector == VECTOR_UNDEFINED ? TRAP_UNDEFINED
                 : vector == VECTOR_SVC     ? TRAP_SYSTEM_CALL
                                            : TRAP_PROTECTION,
                 vector);
        return;
    }
    uint32_t interrupt = *word_at(GIC_ACKNOWLEDGE);
    if (interrupt >= INTERRUPT_SPURIOUS) {
        return;
    }
    if (interrupt != INTERRUPT_TIMER) {
        dispatch(frame, interrupt == INTERRUPT_PMU ? TRAP_OVERFLOW : TRAP_OTHER, vector);
    } else if (arm_acknowledge_timer()) {
        dispatch(frame, TRAP_TIMER, vector);
    }
    *word_at(GIC_END) = interrupt;
}

void interrupts_enable(void)
{
    __asm__ volatile("cpsie i" : : : "memory");
}

void interrupts_disable(void)
{
    __asm__ volatile("cpsid i" : : : "memory");
}

void interrupts_poll(void)
{
    uint32_t status = 0;
    __asm__ volatile("mrs %0, cpsr; cpsie i; isb; msr cpsr_c, %0" : "=&r"(status) : : "memory");
}

void interrupts_wait(void)
{
    __asm__ volatile("wfi" : : : "memory");
    interrupts_poll();
}
