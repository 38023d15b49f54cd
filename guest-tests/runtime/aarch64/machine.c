/* Start-up, the console, time and the other CPUs. */
#include "runtime/machine.h"
#include "runtime/aarch64/aarch64.h"
#include "runtime/cpus.h"

enum { UART_DATA = 0x09000000, UART_FLAGS = UART_DATA + 0x18, UART_CONTROL = UART_DATA + 0x30 };
enum { UART_EMPTY = 1 << 4, UART_FULL = 1 << 5, UART_ON = 0x301 };
enum { TIMER_ON = 1 << 0, TIMER_HAS_STRUCK = 1 << 2, NANOSECONDS_PER_TICK = MACHINE_TIME_STEP };
enum { SYS_GET_CMDLINE = 0x15, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };
enum { CLUSTER_CPUS = 16 };
#define PSCI_CPU_ON 0xc4000003U
#define PSCI_AFFINITY_INFO 0xc4000004U

static char command_line[1024]; /* the board takes no more */
static uint64_t timer_period;

static void call_host(uintptr_t operation, const uintptr_t *parameters)
{
    __asm__ volatile("mov x0, %0; mov x1, %1; hlt #0xf000"
                     :
                     : "r"(operation), "r"(parameters)
                     : "x0", "x1", "memory");
}

void aarch64_start(void)
{
    call_host(SYS_GET_CMDLINE, (uintptr_t[]){(uintptr_t)command_line, sizeof command_line});
    *word_at(UART_CONTROL) = UART_ON;
    gic_start();
    gic_route(INTERRUPT_TIMER, false);
    __asm__ volatile("msr daifclr, #1");
    machine_exit((uint32_t)main());
}

void machine_exit(uint32_t status)
{
    call_host(SYS_EXIT, (uintptr_t[]){APPLICATION_EXIT, status});
    __builtin_trap();
}

const char *machine_command_line(void)
{
    return command_line;
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? aarch64_user_stack : aarch64_kernel_stack) + STACK_SIZE;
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

/* Time. */

uint64_t machine_time(void)
{
    return read_system(cntvct_el0) * NANOSECONDS_PER_TICK;
}

bool aarch64_acknowledge_timer(void)
{
    if (read_system(cntv_ctl_el0) != (TIMER_ON | TIMER_HAS_STRUCK)) {
        return false;
    }
    uint64_t due = read_system(cntv_cval_el0);
    uint64_t missed = (read_system(cntvct_el0) - due) / timer_period;
    write_system(cntv_cval_el0, due + (missed + 1) * timer_period);
    return true;
}

void timer_start(uint32_t nanoseconds)
{
    timer_period = nanoseconds > NANOSECONDS_PER_TICK ? nanoseconds / NANOSECONDS_PER_TICK : 1;
    write_system(cntv_tval_el0, timer_period);
    write_system(cntv_ctl_el0, TIMER_ON);
}

void timer_stop(void)
{
    write_system(cntv_ctl_el0, 0);
}

/* CPUs. */

int64_t aarch64_call_firmware(uint32_t function, uint64_t first, uint64_t second, uint64_t third)
{
    bool has_el2 = aarch64_has_el2();
    register uint64_t x0 __asm__("x0") = function;
    register uint64_t x1 __asm__("x1") = first;
    register uint64_t x2 __asm__("x2") = second;
    register uint64_t x3 __asm__("x3") = third;
    __asm__ volatile("cbz %w4, 1f; .inst 0xd4000003 /* smc */; b 2f; 1: hvc #0; 2:"
                     : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3)
                     : "r"((uint32_t)has_el2)
                     : "memory");
    return (int64_t)x0;
}

static uint32_t affinity_of(uint32_t cpu)
{
    return cpu / CLUSTER_CPUS << 8 | cpu % CLUSTER_CPUS;
}

uint32_t cpu_count(void)
{
    uint32_t count = 1;
    while (aarch64_call_firmware(PSCI_AFFINITY_INFO, affinity_of(count), 0, 0) >= 0) {
        count++;
    }
    return count;
}

uint32_t cpu_number(void)
{
    uint32_t affinity = (uint32_t)read_system(mpidr_el1);
    return (affinity >> 8 & 0xff) * CLUSTER_CPUS + (affinity & 0xff);
}

void cpu_relax(void)
{
    __asm__ volatile("yield" : : : "memory");
}

void machine_start_cpu(uint32_t cpu, void (*entry)(void), void *stack_end)
{
    uintptr_t *top = (uintptr_t *)stack_end - 2;
    *top = (uintptr_t)entry;
    aarch64_call_firmware(PSCI_CPU_ON, affinity_of(cpu), (uintptr_t)aarch64_secondary,
                          (uintptr_t)top);
}
