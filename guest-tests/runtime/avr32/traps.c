/* Turns events into portable traps. */
#include "runtime/avr32/avr32.h"
#include "runtime/machine.h"

#include <stddef.h>

static void (*interrupt_handler)(struct machine_frame *frame);
static volatile uint32_t interrupts_taken;

void avr32_on_interrupt(void (*handler)(struct machine_frame *frame))
{
    interrupt_handler = handler;
}

void avr32_route(uint32_t group, bool to_int3)
{
    *word_at(INTC_PRIORITY(group)) = to_int3 ? 3U << INTC_LEVEL_SHIFT | EVENT_INT3 : EVENT_INT0;
}

static enum trap_kind kind_of_exception(uint32_t event)
{
    switch (event) {
    case EVENT_ILLEGAL_OPCODE:
    case EVENT_UNIMPLEMENTED:
    case EVENT_NO_COPROCESSOR:
        return TRAP_UNDEFINED;
    case EVENT_PRIVILEGE:
    case EVENT_FETCH_PROTECTION:
    case EVENT_READ_PROTECTION:
    case EVENT_WRITE_PROTECTION:
        return TRAP_PROTECTION;
    case EVENT_SCALL:
        return TRAP_SYSTEM_CALL;
    default:
        return TRAP_OTHER;
    }
}

/* One source is served at a time. The other's request stands, and interrupts again. */
static enum trap_kind acknowledge_interrupt(void)
{
    uint32_t requests = *word_at(INTC_REQUESTS(GROUP_CORE));
    if (requests == LINE_COMPARE) {
        avr32_acknowledge_timer();
    }
    return requests & LINE_COUNTERS ? TRAP_OVERFLOW : requests != 0 ? TRAP_TIMER : TRAP_OTHER;
}

void avr32_trap(struct machine_frame *frame, uint32_t event)
{
    bool is_interrupt = event > EVENT_SCALL;
    interrupts_taken += is_interrupt;
    if (is_interrupt && interrupt_handler != NULL) {
        interrupt_handler(frame);
        return;
    }
    bool user = mode_in(frame->sr) == MODE_APPLICATION;
    struct trap trap = {
        .kind = is_interrupt ? acknowledge_interrupt() : kind_of_exception(event),
        .number = event,
        .user = user,
        .pc = frame->pc,
        .sp = user ? frame->sp : (uintptr_t)(frame + 1),
        .value = frame->r12,
        .frame = frame,
    };
    trap_dispatch(&trap);
    frame->pc = trap.pc;
    frame->r12 = trap.value;
}

void interrupts_enable(void)
{
    clear_status(SR_I0M);
}

void interrupts_disable(void)
{
    set_status(SR_I0M);
}

void interrupts_poll(void)
{
    uint32_t status = read_system(SYSREG_SR);
    interrupts_enable();
    write_system(SYSREG_SR, status);
}

/* `sleep` would stop the timer. */
void interrupts_wait(void)
{
    for (uint32_t before = interrupts_taken; interrupts_taken == before;) {
        interrupts_poll();
    }
}
