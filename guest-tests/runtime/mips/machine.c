/* Start-up, the console and time. */
#include "runtime/machine.h"

#include "runtime/mips/mips.h"
#include "runtime/print.h"
#include "runtime/string.h"

enum { UART_DATA, UART_LINE_STATUS = 5, UART_HAS_DATA = 0x01, UART_HAS_ROOM = 0x20 };

enum { CYCLES_PER_TICK = 2 };

/* More ticks than lie between a read of Count and the write of Compare. */
enum { LEAST_LEAD = 16 };

static char command_line[4096]; /* a copy, which user mode can read */

static struct {
    uint32_t period;
    uint32_t due;
} timer;

static volatile uint8_t *uart(uint32_t offset)
{
    return (volatile uint8_t *)word_at(KSEG1 + 0x180003f8) + offset;
}

void mips_start(uint32_t count, char **arguments)
{
    const char *given = count > 1 && arguments[1] != NULL ? arguments[1] : "";
    if (strlen(given) >= sizeof command_line) {
        panic("the command line has more than %zu characters", sizeof command_line - 1);
    }
    memcpy(command_line, given, strlen(given) + 1);
    write_cp0(CP0_EBASE, KSEG0 + (uintptr_t)mips_vectors);
    timer_stop();
    machine_exit((uint32_t)main());
}

void machine_exit(uint32_t status)
{
    __asm__ volatile("move $4, %0; li $25, 1; sdbbp 1" : : "r"(status) : "$4", "$25");
    __builtin_trap();
}

const char *machine_command_line(void)
{
    return command_line;
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? mips_user_stack : mips_kernel_stack) + STACK_SIZE;
}

void console_put(char character)
{
    while ((*uart(UART_LINE_STATUS) & UART_HAS_ROOM) == 0) {
    }
    *uart(UART_DATA) = (uint8_t)character;
}

int32_t console_poll(void)
{
    return *uart(UART_LINE_STATUS) & UART_HAS_DATA ? *uart(UART_DATA) : -1;
}

/* It must be called once in each 2^32 ticks. */
uint64_t machine_time(void)
{
    static uint64_t ticks;
    ticks += read_cp0(CP0_COUNT) - (uint32_t)ticks;
    return ticks * CYCLES_PER_TICK;
}

/* A tick that is late comes as soon as it can, and the periods go on from there. A timer that is
 * stopped has a period of 0, and strikes once in each turn of Count. */
bool mips_acknowledge_timer(void)
{
    uint32_t now = read_cp0(CP0_COUNT);
    bool is_late = timer.period != 0 && (uint64_t)(now - timer.due) + LEAST_LEAD > timer.period;
    timer.due = is_late ? now + LEAST_LEAD : timer.due + timer.period;
    write_cp0(CP0_COMPARE, timer.due);
    return timer.period != 0;
}

void timer_start(uint32_t nanoseconds)
{
    timer.period = nanoseconds / CYCLES_PER_TICK + nanoseconds % CYCLES_PER_TICK;
    timer.due = read_cp0(CP0_COUNT) - (nanoseconds == 0);
    mips_acknowledge_timer();
}

void timer_stop(void)
{
    timer_start(0);
}
