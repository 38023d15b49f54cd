/* The x86 back end's own interface, for guests that test or drive x86 hardware directly. */
#ifndef RUNTIME_X86_X86_H
#define RUNTIME_X86_X86_H

#include "runtime/x86/registers.h"

#include <stdbool.h>
#include <stdint.h>

struct machine_frame {
    uint32_t edi, esi, ebp, ignored, ebx, edx, ecx, eax; /* as pusha leaves them */
    uint32_t vector;
    uint32_t error_code; /* 0 if the vector has none */
    uint32_t eip, cs, eflags;
    uint32_t user_esp, user_ss; /* only in a trap from user mode */
};

static inline bool x86_from_user(const struct machine_frame *frame)
{
    return (frame->cs & 3) != 0;
}

static inline uint32_t x86_interrupted_esp(const struct machine_frame *frame)
{
    return x86_from_user(frame) ? frame->user_esp : (uint32_t)&frame->user_esp;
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

/* What counters_start writes to EVNTSEL0, and what counters_stop does. */
uint32_t x86_start_value(void);
uint32_t x86_stop_value(void);

/* Like counter_configure, from the bits of an event select other than EN. */
void x86_counter_select(uint32_t index, uint32_t select);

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
    uint64_t value;
    __asm__ volatile("rdmsr" : "=A"(value) : "c"(number) : "memory");
    return value;
}

static inline void write_msr(uint32_t number, uint64_t value)
{
    __asm__ volatile("wrmsr" : : "c"(number), "A"(value) : "memory");
}

static inline uint64_t read_pmc(uint32_t index)
{
    uint64_t value;
    __asm__ volatile("rdpmc" : "=A"(value) : "c"(index) : "memory");
    return value;
}

static inline uint64_t read_tsc(void)
{
    uint64_t value;
    __asm__ volatile("rdtsc" : "=A"(value) : : "memory");
    return value;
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

static inline void change_cr4(uint32_t bits, bool set)
{
    uint32_t value;
    __asm__ volatile("mov %%cr4, %0" : "=r"(value));
    __asm__ volatile("mov %0, %%cr4" : : "r"(set ? value | bits : value & ~bits) : "memory");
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
