/* Start-up, the console and time. */
#include "runtime/machine.h"

#include "runtime/avr32/avr32.h"

#include <stddef.h>

/* More cycles than lie between a read of COUNT and the write of COMPARE. */
enum { LEAST_LEAD = 32 };

static const char *arguments;

static struct {
    uint32_t period;
    uint32_t due;
} timer;

void avr32_start(const char *command_line)
{
    arguments = command_line != NULL ? command_line : "";
    write_system(SYSREG_EVBA, avr32_events);
    avr32_route(GROUP_CORE, false);
    write_system(SYSREG_SR, MODE_SUPERVISOR << SR_MODE | 1U << SR_I0M);
    machine_exit((uint32_t)main());
}

void machine_exit(uint32_t status)
{
    __asm__ volatile("mov r12, %0; breakpoint" : : "r"(status));
    __builtin_unreachable();
}

const char *machine_command_line(void)
{
    return arguments;
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? avr32_user_stack : avr32_kernel_stack) + STACK_SIZE;
}

void console_put(char character)
{
    while ((*word_at(USART_0 + USART_CSR) & USART_TXRDY) == 0) {
    }
    *word_at(USART_0 + USART_THR) = (uint8_t)character;
}

int32_t console_poll(void)
{
    return *word_at(USART_0 + USART_CSR) & USART_RXRDY ? (int32_t)*word_at(USART_0 + USART_RHR)
                                                       : -1;
}

/* It must be called once in each 2^32 cycles. */
uint64_t machine_time(void)
{
    static uint64_t time;
    time += read_system(SYSREG_COUNT) - (uint32_t)time;
    return time;
}

/* A tick that is late comes as soon as it can, and the periods go on from there. */
void avr32_acknowledge_timer(void)
{
    uint32_t status = read_system(SYSREG_SR);
    set_status(SR_GM);
    uint32_t now = read_system(SYSREG_COUNT);
    bool is_late = (uint64_t)(now - timer.due) + LEAST_LEAD > timer.period;
    timer.due = is_late ? now + LEAST_LEAD : timer.due + timer.period;
    write_system(SYSREG_COMPARE, timer.due != 0 ? timer.due : 1); /* 0 would stop it */
    write_system(SYSREG_SR, status);
}

void timer_start(uint32_t nanoseconds)
{
    timer.period = nanoseconds;
    timer.due = read_system(SYSREG_COUNT);
    avr32_acknowledge_timer();
}

void timer_stop(void)
{
    write_system(SYSREG_COMPARE, 0);
}
