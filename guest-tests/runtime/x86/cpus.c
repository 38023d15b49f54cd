/* Starts another CPU with INIT and a start-up IPI. A CPU's number is its APIC ID. */
#include "runtime/cpus.h"

#include "runtime/string.h"
#include "runtime/x86/internal.h"

enum { TRAMPOLINE = 0x8000, APIC_ICR_HIGH = 0x310, IPI_INIT = 0x4500, IPI_START_UP = 0x4600 };
enum { FW_CFG_KEY = 0x510, FW_CFG_DATA = 0x511, FW_CFG_CPUS = 5 };

/* For trampoline.S. */
struct __attribute__((packed)) table_register {
    uint16_t limit;
    uintptr_t base;
} x86_cpu_gdt, x86_cpu_idt;
uintptr_t x86_cpu_cr3;
void *x86_cpu_stack;
extern const char x86_trampoline[], x86_trampoline_end[];
void x86_cpu_main(void);

static void (*cpu_entry)(void);

uint32_t cpu_count(void)
{
    __asm__ volatile("outw %w0, %w1" : : "a"(FW_CFG_CPUS), "d"(FW_CFG_KEY));
    return inb(FW_CFG_DATA);
}

uint32_t cpu_number(void)
{
    return read_cpuid(1).ebx >> 24;
}

void cpu_relax(void)
{
    __asm__ volatile("pause");
}

void x86_cpu_main(void)
{
    apic_write(APIC_SPURIOUS, APIC_SOFTWARE_ENABLE | VECTOR_SPURIOUS);
    cpu_entry();
}

void machine_start_cpu(uint32_t cpu, void (*entry)(void), void *stack_end)
{
    cpu_entry = entry;
    x86_cpu_stack = stack_end;
    __asm__ volatile("sgdt %0; sidt %1; mov %%cr3, %2"
                     : "=m"(x86_cpu_gdt), "=m"(x86_cpu_idt), "=r"(x86_cpu_cr3));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    memcpy((void *)TRAMPOLINE, x86_trampoline, (size_t)(x86_trampoline_end - x86_trampoline));
    apic_write(APIC_ICR_HIGH, cpu << 24);
    apic_write(APIC_ICR, IPI_INIT);
    apic_write(APIC_ICR, IPI_START_UP | TRAMPOLINE >> 12);
}
