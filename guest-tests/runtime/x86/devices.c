/* The console, the exit port, the interrupt controllers and the timer. */
#include "runtime/machine.h"
#include "runtime/x86/internal.h"

enum {
    UART_LINE_CONTROL = PORT_UART + 3,
    UART_LINE_STATUS = PORT_UART + 5,
    UART_8N1 = 0x03,
    UART_DATA_READY = 0x01,
    UART_TRANSMITTER_EMPTY = 0x20,

    PIC_INITIALISE = 0x11,
    PIC_CASCADE_IRQ = 2,
    PIC_8086_MODE = 0x01,
    PIC_ALL_MASKED = 0xFF,
};

static void init_pic(uint16_t port, uint8_t first_vector, uint8_t cascade)
{
    outb(port, PIC_INITIALISE);
    outb(port + 1, first_vector);
    outb(port + 1, cascade);
    outb(port + 1, PIC_8086_MODE);
    outb(port + 1, PIC_ALL_MASKED);
}

void x86_init_devices(void)
{
    outb(UART_LINE_CONTROL, UART_8N1);
    init_pic(PORT_PIC1, VECTOR_PIC, 1 << PIC_CASCADE_IRQ);
    init_pic(PORT_PIC2, VECTOR_PIC + 8, PIC_CASCADE_IRQ);
    apic_write(APIC_SPURIOUS, APIC_SOFTWARE_ENABLE | VECTOR_SPURIOUS);
    apic_write(APIC_LINT0, LVT_EXTINT);
}

void console_put(char character)
{
    while ((inb(UART_LINE_STATUS) & UART_TRANSMITTER_EMPTY) == 0) {
    }
    outb(PORT_UART, (uint8_t)character);
}

int32_t console_poll(void)
{
    return (inb(UART_LINE_STATUS) & UART_DATA_READY) != 0 ? inb(PORT_UART) : -1;
}

void machine_exit(uint32_t status)
{
    __asm__ volatile("outl %0, %1" : : "a"(status), "N"(PORT_EXIT));
    for (;;) {
        __asm__ volatile("cli; hlt");
    }
}

/* The TSC and the APIC's bus both run at 1 GHz. */
uint64_t machine_time(void)
{
    return read_tsc();
}

void timer_start(uint32_t nanoseconds)
{
    apic_write(APIC_TIMER_DIVIDE, APIC_DIVIDE_BY_1);
    apic_write(APIC_LVT_TIMER, LVT_PERIODIC | VECTOR_TIMER);
    apic_write(APIC_TIMER_INITIAL, nanoseconds);
}

void timer_stop(void)
{
    apic_write(APIC_TIMER_INITIAL, 0);
}
