/* The x86 back end's own interface, for guests that test or drive x86 hardware directly. */
#ifndef RUNTIME_X86_X86_H
#define RUNTIME_X86_X86_H

#include "runtime/x86/registers.h"

#include <stdbool.h>
#include <stdint.h>

struct machine_frame {
#ifdef __x86_64__
    uintptr_t r15, r14, r13, r12, r11, r10, r9, r8;
#endif
    uintptr_t di, si, bp, ignored, bx, dx, cx, ax; /* as pusha leaves them */
    uintptr_t vector;
    uintptr_t error_code; /* 0 if the vector has none */
    uintptr_t ip, cs, flags;
    uintptr_t sp, ss; /* in 32-bit code, only after a trap from user mode */
};

enum { X86_IS_64_BIT = sizeof(uintptr_t) == 8 };

static inline bool x86_from_user(const struct machine_frame *frame)
{
    return (frame->cs & 3) != 0;
}

static inline uintptr_t x86_interrupted_sp(const struct machine_frame *frame)
{
    return X86_IS_64_BIT || x86_from_user(frame) ? frame->sp : (uintptr_t)&frame->sp;
}

/* Takes a vector away from the portable handlers, or gives it back if `handler` is NULL. The
 * handler has to acknowledge the interrupt itself. */
typedef void x86_handler(struct machine_frame *frame);

void x86_set_handler(uint32_t vector, x86_handler *handler);

/* Points an interrupt gate straight at assembly code; `ring` is the outermost that may use `int`
 * on it. */
void x86_set_gate(uint32_t vector, void (*entry)(void), uint32_t ring);
void x86_reset_gate(uint32_t vector);

/* Opens or closes a port below 0x400 to user mode, in the TSS's bitmap. */
void x86_allow_port(uint16_t port, bool allowed);

#ifdef __x86_64__
/* Makes a vector's gate use the interrupt stack `index`, 1 to 7, which ends at `end`. Setting or
 * resetting the gate undoes this. */
void x86_set_interrupt_stack(uint32_t vector, uint32_t index, void *end);
#endif

static inline uint8_t inb(uint16_t port)
{
    uint8_t value;
    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline void outb(uint16_t port, uint8_t value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static inline uint64_t read_msr(uint32_t number)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    return (uint64_t)high << 32 | low;
}

static inline void write_msr(uint32_t number, uint64_t value)
{
    __asm__ volatile("wrmsr"
                     :
                     : "c"(number), "a"((uint32_t)value), "d"((uint32_t)(value >> 32))
                     : "memory");
}

static inline void change_msr(uint32_t number, uint64_t bits, bool set)
{
    uint64_t value = read_msr(number);
    write_msr(number, set ? value | bits : value & ~bits);
}

static inline uint64_t read_pmc(uint32_t index)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
    return (uint64_t)high << 32 | low;
}

static inline uint64_t read_tsc(void)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

static inline struct cpuid read_cpuid(uint32_t leaf)
{
    struct cpuid result;
    __asm__ volatile("cpuid"
                     : "=a"(result.eax), "=b"(result.ebx), "=c"(result.ecx), "=d"(result.edx)
                     : "a"(leaf), "c"(0));
    return result;
}

enum x86_chip {
    CHIP_PENTIUM_3,
    CHIP_PENTIUM_M,
    CHIP_NETBURST,
    CHIP_CORE_2,
    CHIP_ICE_LAKE,
    CHIP_ZEN_4
};

/* By CPUID. A processor that is none of them is taken for a Pentium III. */
enum x86_chip x86_chip(void);

/* Whether it has Intel's architectural PMU, with its global registers and a 64-bit Debug Store. */
static inline bool x86_is_architectural(void)
{
    return x86_chip() == CHIP_CORE_2 || x86_chip() == CHIP_ICE_LAKE;
}

uint32_t x86_family(void);
uint32_t x86_model(void);

static inline void change_cr0(uintptr_t bits, bool set)
{
    uintptr_t value;
    __asm__ volatile("mov %%cr0, %0" : "=r"(value));
    __asm__ volatile("mov %0, %%cr0" : : "r"(set ? value | bits : value & ~bits) : "memory");
}

static inline uintptr_t read_cr2(void)
{
    uintptr_t value;
    __asm__ volatile("mov %%cr2, %0" : "=r"(value) : : "memory");
    return value;
}

static inline void change_cr4(uintptr_t bits, bool set)
{
    uintptr_t value;
    __asm__ volatile("mov %%cr4, %0" : "=r"(value));
    __asm__ volatile("mov %0, %%cr4" : : "r"(set ? value | bits : value & ~bits) : "memory");
}

static inline uintptr_t exchange_dr6(uintptr_t value)
{
    uintptr_t old;
    __asm__ volatile("mov %%dr6, %0; mov %1, %%dr6" : "=&r"(old) : "r"(value) : "memory");
    return old;
}

static inline uint32_t apic_read(uint32_t offset)
{
    return ((volatile uint32_t *)APIC_BASE)[offset / 4];
}

static inline void apic_write(uint32_t offset, uint32_t value)
{
    ((volatile uint32_t *)APIC_BASE)[offset / 4] = value;
}

#endif
