/* Start-up, the console and time. */
#include "runtime/machine.h"

#include "runtime/arm/arm.h"

enum { UART_DATA = 0x10009000, UART_FLAGS = UART_DATA + 0x18, UART_CONTROL = UART_DATA + 0x30 };
enum { UART_EMPTY = 1 << 4, UART_FULL = 1 << 5, UART_ON = 0x301 };

enum { CLOCK_LOW = 0x1e000200, CLOCK_HIGH = CLOCK_LOW + 4, CLOCK_CONTROL = CLOCK_LOW + 8 };
enum { TIMER_LOAD = 0x1e000600, TIMER_CONTROL = TIMER_LOAD + 8, TIMER_STATUS = TIMER_LOAD + 12 };
enum { TIMER_PERIODIC = 7, NANOSECONDS_PER_TICK = 10 };

enum { SYS_GET_CMDLINE = 0x15, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };
enum { SCTLR_TE = 1 << 30 };

static char command_line[1024]; /* the board takes no more */

static void call_host(uint32_t operation, const uintptr_t *parameters)
{
    __asm__ volatile("mov r0, %0; mov r1, %1; svc %2"
                     :
                     : "r"(operation), "r"(parameters), "i"(CODE_BIT ? 0xab : 0x123456)
                     : "r0", "r1", "lr", "memory");
}

void arm_start(void)
{
    call_host(SYS_GET_CMDLINE, (uintptr_t[]){(uintptr_t)command_line, sizeof command_line});
    write_cp15(CP15_VBAR, arm_vectors);
    write_cp15(CP15_SCTLR, read_cp15(CP15_SCTLR) | CODE_BIT * SCTLR_TE);
    *word_at(UART_CONTROL) = UART_ON;
    *word_at(CLOCK_CONTROL) = 1;
    arm_start_gic();
    __asm__ volatile("cpsie f");
    machine_exit((uint32_t)main());
}

void machine_exit(uint32_t status)
{
    call_host(SYS_EXIT_EXTENDED, (uintptr_t[]){APPLICATION_EXIT, status});
    __builtin_trap();
}

const char *machine_command_line(void)
{
    return command_line;
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? arm_user_stack : arm_kernel_stack) + STACK_SIZE;
}

void console_put(char character)
{
    while ((*word_at(UART_FLAGS) & UART_FULL) != 0) {
    }
    *word_at(UART_DATA) = (uint8_t)character;
}

int32_t console_poll(void)
{
    return *word_at(UART_FLAGS) & UART_EMPTY ? -1 : (uint8_t)*word_at(UART_DATA);
}

uint64_t machine_time(void)
{
    for (;;) {
        uint32_t high = *word_at(CLOCK_HIGH);
        uint32_t low = *word_at(CLOCK_LOW);
        if (high == *word_at(CLOCK_HIGH)) {
            return ((uint64_t)high << 32 | low) * NANOSECONDS_PER_TICK;
        }
    }
}

bool arm_acknowledge_timer(void)
{
    bool has_struck = *word_at(TIMER_STATUS) != 0;
    *word_at(TIMER_STATUS) = 1;
    return has_struck;
}

void timer_start(uint32_t nanoseconds)
{
    uint32_t ticks = nanoseconds / NANOSECONDS_PER_TICK;
    *word_at(TIMER_LOAD) = ticks > 1 ? ticks - 1 : 1;
    *word_at(TIMER_CONTROL) = TIMER_PERIODIC;
}

void timer_stop(void)
{
    *word_at(TIMER_CONTROL) = 0;
    *word_at(TIMER_STATUS) = 1;
}
