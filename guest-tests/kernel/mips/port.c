/* The Malta. The tick is the PIT's, on IP2, which is the only line that the kernel masks. That
 * leaves Count and Compare to the alarm. */
#include "kernel/port.h"

#include "kernel/internal.h"
#include "kernel/symbols.h"
#include "runtime/mips/mips.h"

enum { PIC_COMMAND = 0x20, PIC_DATA, PIT_CHANNEL_0 = 0x40, PIT_COMMAND = 0x43 };
enum { PIC_POLL = 0x0c, PIC_END = 0x20, PIT_PERIODIC = 0x34, PIT_COUNTS_PER_TICK = 1193 };
enum { IRQ_PIT = 0 };

static trap_handler *alarm_handler;

static volatile uint8_t *isa_port(uint32_t number)
{
    return (volatile uint8_t *)word_at(KSEG1 + 0x18000000) + number;
}

uint32_t clock_read(void)
{
    return read_cp0(CP0_COUNT);
}

void alarm_set(uint32_t clocks, trap_handler *handler)
{
    alarm_handler = handler;
    write_cp0(CP0_COMPARE, clock_read() + clocks);
}

void alarm_cancel(void)
{
    alarm_set(UINT32_MAX, NULL);
}

uintptr_t port_link_register(const struct trap *trap)
{
    return trap->frame->registers[REGISTER_RA];
}

bool port_is_trap_entry(uintptr_t pc)
{
    return symbol_at(pc) == symbol_at((uintptr_t)mips_exception);
}

uint32_t port_mask_all(void)
{
    uint32_t status = 0;
    __asm__ volatile("di %0; ehb" : "=r"(status) : : "memory");
    return status;
}

void port_restore_all(uint32_t state)
{
    write_cp0(CP0_STATUS, state);
}

void port_start(void)
{
    *isa_port(PIC_DATA) = (uint8_t) ~(1U << IRQ_PIT);
    *isa_port(PIT_COMMAND) = PIT_PERIODIC;
    *isa_port(PIT_CHANNEL_0) = PIT_COUNTS_PER_TICK % 256;
    *isa_port(PIT_CHANNEL_0) = PIT_COUNTS_PER_TICK / 256;
    interrupts_enable();
}

bool port_mask_irqs(void)
{
    uint32_t status = read_cp0(CP0_STATUS);
    write_cp0(CP0_STATUS, status & ~(uint32_t)STATUS_IM2);
    return (status & STATUS_IM2) != 0;
}

void port_unmask_irqs(void)
{
    write_cp0(CP0_STATUS, read_cp0(CP0_STATUS) | STATUS_IM2);
}

void port_wait(void)
{
    __asm__ volatile("wait" : : : "memory");
}

static void serve_alarm(struct machine_frame *frame)
{
    trap_handler *handler = alarm_handler;
    alarm_cancel();
    if (handler != NULL) {
        handler(&(struct trap){.kind = TRAP_TIMER,
                               .user = (frame->status & STATUS_USER) != 0,
                               .pc = frame->epc,
                               .sp = frame->registers[REGISTER_SP],
                               .frame = frame});
    }
}

void mips_trap(struct machine_frame *frame)
{
    uint32_t cause = read_cp0(CP0_CAUSE);
    uint32_t code = exception_code(cause);
    if (code == CODE_INTERRUPT && (cause & CAUSE_TI) != 0) {
        serve_alarm(frame);
        return;
    }
    write_cp0(CP0_STATUS,
              STATUS_IM7 | STATUS_IE); /* out of exception level, so the alarm can come */
    if (code == CODE_INTERRUPT) {
        *isa_port(PIC_COMMAND) = PIC_POLL;
        kernel_serve_tick(*isa_port(PIC_COMMAND) % 8U);
        *isa_port(PIC_COMMAND) = PIC_END;
    } else if (code == CODE_SYSCALL) {
        frame->epc += 4;
        frame->registers[REGISTER_V0] =
            kernel_serve_system_call(code, frame->registers[REGISTER_V0]);
    } else {
        panic("exception %u at 0x%x", code, frame->epc);
    }
    kernel_leave_trap();
    port_mask_all();
}
