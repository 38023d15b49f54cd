/* Start-up, the console, the core timer and the caches. The clock runs at 1 GHz. */
#include "runtime/bfin/bfin.h"

enum {
    UART_CLOCK_ON = 1 << 0,
    UART_8N1 = 0x03,
    UART_DATA_READY = 1 << 0,
    UART_TRANSMITTER_EMPTY = 1 << 5,
    UART0_PINS = 0x3,

    TIMER_POWER = 1 << 0,
    TIMER_RUN = 1 << 1,
    TIMER_RELOAD = 1 << 2,

    CPLB_COUNT = 16,
    CPLB_PAGE = 4 << 20,
    CPLB_CODE = 0x30005, /* 4 MiB, valid, and open to user mode */
    CPLB_DATA = 0x3009D, /* also writable in both modes, and dirty */
    CPLB_CACHEABLE = 1 << 12,
    CPLBS_ON = 1 << 1,
    CODE_CACHE_ON = 1 << 2,
    BOTH_BANKS_CACHE = 3 << 2,
};

void bfin_start(void)
{
    bfin_init_traps();
    mmr_write16(PORTF_FER, UART0_PINS);
    mmr_write16(UART0_GCTL, UART_CLOCK_ON);
    mmr_write16(UART0_LCR, UART_8N1);
    machine_exit((uint32_t)main());
}

void machine_exit(uint32_t status)
{
    bfin_exit(status);
}

const char *machine_command_line(void)
{
    return (const char *)SCRATCHPAD; /* NOLINT(performance-no-int-to-ptr) */
}

uintptr_t machine_stack_end(bool user)
{
    return (uintptr_t)(user ? bfin_user_stack : bfin_kernel_stack) + STACK_SIZE;
}

void console_put(char character)
{
    while ((mmr_read16(UART0_LSR) & UART_TRANSMITTER_EMPTY) == 0) {
    }
    mmr_write16(UART0_DATA, (uint8_t)character);
}

int32_t console_poll(void)
{
    return (mmr_read16(UART0_LSR) & UART_DATA_READY) != 0 ? mmr_read16(UART0_DATA) : -1;
}

void timer_start(uint32_t nanoseconds)
{
    mmr_write(TCNTL, TIMER_POWER);
    mmr_write(TSCALE, 0);
    mmr_write(TPERIOD, nanoseconds);
    mmr_write(TCNTL, TIMER_POWER | TIMER_RUN | TIMER_RELOAD);
}

void timer_stop(void)
{
    mmr_write(TCNTL, 0);
}

/* The last two entries cover L1 memory, which is never cached. */
static void fill_cplbs(uint32_t first, uint32_t attributes)
{
    for (uint32_t i = 0; i < CPLB_COUNT; i++) {
        bool is_l1 = i >= CPLB_COUNT - 2;
        mmr_write(first + 4 * i, (is_l1 ? i - CPLB_COUNT : i) * CPLB_PAGE);
        mmr_write(first + 4 * i + CPLB_DATA_OFFSET, attributes | (is_l1 ? 0 : CPLB_CACHEABLE));
    }
}

void bfin_enable_caches(void)
{
    if ((mmr_read(IMEM_CONTROL) & CPLBS_ON) != 0) {
        return;
    }
    fill_cplbs(DCPLB_ADDR0, CPLB_DATA);
    fill_cplbs(ICPLB_ADDR0, CPLB_CODE);
    mmr_write(DMEM_CONTROL, CPLBS_ON | BOTH_BANKS_CACHE);
    mmr_write(IMEM_CONTROL, CPLBS_ON | CODE_CACHE_ON);
    __asm__ volatile("SSYNC;");
}
