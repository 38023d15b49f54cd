/* Start-up, the console, time and the other harts. */
#include "runtime/machine.h"

#include "runtime/cpus.h"
#include "runtime/riscv/riscv.h"
#include "runtime/string.h"

enum { UART = 0x10000000, UART_DATA = 0, UART_LINE_STATUS = 5 };
enum { UART_HAS_DATA = 0x01, UART_HAS_ROOM = 0x20 };
enum { FINISHER = 0x100000, FINISHER_FAIL = 0x3333, FINISHER_PASS = 0x5555 };

/* Words of a device tree's header, and the tokens of its structure. */
enum { TREE_STRUCTURE = 2, TREE_STRINGS };
enum { TOKEN_NODE = 1, TOKEN_PROPERTY = 3, TOKEN_END = 9 };

static const char *command_line = "";
static uint32_t hart_count;
struct hart_start riscv_hart_start;

static struct {
    uint32_t period;
    uint64_t due;
} timer;

static uint32_t big_endian(const uint32_t *word)
{
    return __builtin_bswap32(*word);
}

static void read_tree(const uint32_t *tree)
{
    const char *strings = (const char *)tree + big_endian(tree + TREE_STRINGS);
    const uint32_t *next = tree + big_endian(tree + TREE_STRUCTURE) / 4;
    for (uint32_t token = 0; token != TOKEN_END;) {
        token = big_endian(next++);
        if (token == TOKEN_NODE) {
            hart_count += memcmp(next, "cpu@", 4) == 0;
            next += strlen((const char *)next) / 4 + 1;
        } else if (token == TOKEN_PROPERTY) {
            if (memcmp(strings + big_endian(next + 1), "bootargs", sizeof "bootargs") == 0) {
                command_line = (const char *)(next + 2);
            }
            next += 2 + (big_endian(next) + 3) / 4;
        }
    }
}

void riscv_start(const uint32_t *tree)
{
    read_tree(tree);
    timer_stop();
    machine_exit((uint32_t)main());
}

void machine_exit(uint32_t status)
{
    *word_at(FINISHER) = status != 0 ? status << 16 | FINISHER_FAIL : FINISHER_PASS;
    for (;;) {
    }
}

const char *machine_command_line(void)
{
    return command_line;
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? riscv_user_stack : riscv_kernel_stack) + STACK_SIZE;
}

static volatile uint8_t *uart(uint32_t offset)
{
    return (volatile uint8_t *)word_at(UART) + offset;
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

/* Time. */

static uint64_t ticks(void)
{
    return read_wide_csr(time, timeh);
}

uint64_t machine_time(void)
{
    return ticks() * MACHINE_TIME_STEP;
}

/* In this order, the register never holds an earlier time on the way. */
static void set_compare(uint64_t time)
{
    volatile uint32_t *halves = word_at(CLINT_MTIMECMP + 8 * cpu_number());
    halves[1] = UINT32_MAX;
    halves[0] = (uint32_t)time;
    halves[1] = (uint32_t)(time >> 32);
}

/* After a tick that is late, the periods go on from now. */
void riscv_acknowledge_timer(void)
{
    uint64_t now = ticks();
    timer.due = (now - timer.due >= timer.period ? now : timer.due) + timer.period;
    set_compare(timer.due);
}

void timer_start(uint32_t nanoseconds)
{
    timer.period = nanoseconds / MACHINE_TIME_STEP + (nanoseconds % MACHINE_TIME_STEP != 0);
    timer.due = ticks() + timer.period;
    set_compare(timer.due);
}

void timer_stop(void)
{
    set_compare(UINT64_MAX);
}

/* Harts. */

uint32_t cpu_count(void)
{
    return hart_count;
}

uint32_t cpu_number(void)
{
    return (uint32_t)read_csr(mhartid);
}

void cpu_relax(void)
{
    __asm__ volatile(".word 0x0100000f" : : : "memory"); /* pause */
}

void machine_start_cpu(uint32_t cpu, void (*entry)(void), void *stack_end)
{
    riscv_hart_start = (struct hart_start){entry, stack_end};
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    *word_at(CLINT_MSIP + 4 * cpu) = 1;
}
