/* The GDT, the IDT and the TSS. Every segment is flat. */
#include "runtime/string.h"
#include "runtime/x86/internal.h"

#include <stddef.h>

enum {
    MAPPED_PORTS = 0x400,
    PRESENT = 0x80,
    RING_SHIFT = 5,
    TYPE_CODE = 0x1B,
    TYPE_DATA = 0x13,
    TYPE_TSS = 0x09,
    TYPE_INTERRUPT_GATE = 0x0E,
};

#define SEGMENT_32 0x00CF00000000FFFF
#define SEGMENT_64 0x00AF00000000FFFF
#define FLAT_SEGMENT(size, type, ring) \
    ((size) | (uint64_t)(PRESENT | (ring) << RING_SHIFT | (type)) << 40)

/* In long mode a gate, or the descriptor of a TSS, takes a second slot for the top of its address.
 */
enum { SLOTS = X86_IS_64_BIT ? 2 : 1, GATE_STACK_SHIFT = 32 };

struct __attribute__((packed)) tss {
    uint32_t link;
#ifdef __x86_64__
    uint64_t sp0, unused[2], interrupt_stacks[8], reserved; /* the first stack is number 1 */
#else
    uint32_t sp0, ss0, unused[22];
#endif
    uint16_t debug_trap, port_map_offset;
    uint8_t closed_ports[MAPPED_PORTS / 8 + 1]; /* the processor reads a byte past the last */
};

struct __attribute__((packed)) table_register {
    uint16_t limit;
    const void *base;
};

struct tss x86_tss;

static uint64_t gdt[TSS_SELECTOR / 8 + SLOTS] = {
    [KERNEL_CS / 8] = FLAT_SEGMENT(X86_IS_64_BIT ? SEGMENT_64 : SEGMENT_32, TYPE_CODE, 0),
    [KERNEL_DS / 8] = FLAT_SEGMENT(SEGMENT_32, TYPE_DATA, 0),
    [USER_CS_32 / 8] = FLAT_SEGMENT(SEGMENT_32, TYPE_CODE, 3),
    [USER_DS / 8] = FLAT_SEGMENT(SEGMENT_32, TYPE_DATA, 3),
#ifdef __x86_64__
    [USER_CS / 8] = FLAT_SEGMENT(SEGMENT_64, TYPE_CODE, 3),
    [USER_DS_AFTER_SYSEXIT / 8] = FLAT_SEGMENT(SEGMENT_32, TYPE_DATA, 3),
#endif
};

static uint64_t idt[VECTOR_COUNT][SLOTS];

static void write_gate(uint32_t vector, uint64_t address, uint32_t ring)
{
    uint64_t high = (address & 0xFFFF0000) | (PRESENT | ring << RING_SHIFT | TYPE_INTERRUPT_GATE)
                                                 << 8;
    idt[vector][SLOTS - 1] = address >> 32;
    idt[vector][0] = high << 32 | KERNEL_CS << 16 | (address & 0xFFFF);
}

#ifdef __x86_64__
void x86_set_interrupt_stack(uint32_t vector, uint32_t index, void *end)
{
    x86_tss.interrupt_stacks[index] = (uintptr_t)end;
    idt[vector][0] &= ~(7ULL << GATE_STACK_SHIFT);
    idt[vector][0] |= (uint64_t)index << GATE_STACK_SHIFT;
}
#endif

void x86_set_gate(uint32_t vector, void (*entry)(void), uint32_t ring)
{
    write_gate(vector, (uintptr_t)entry, ring);
}

void x86_reset_gate(uint32_t vector)
{
    if (vector == VECTOR_LEAVE_USER_MODE) {
        x86_set_gate(vector, x86_leave_user_mode, 3);
        return;
    }
    bool open =
        vector == VECTOR_BREAKPOINT || vector == VECTOR_INTO || vector == VECTOR_SYSTEM_CALL;
    write_gate(vector, (uintptr_t)x86_trap_stubs[vector], open ? 3 : 0);
}

void x86_allow_port(uint16_t port, bool allowed)
{
    uint8_t *byte = &x86_tss.closed_ports[port / 8];
    uint32_t bit = 1U << port % 8;
    *byte = (uint8_t)(allowed ? *byte & ~bit : *byte | bit);
}

static void init_tss(void)
{
#ifndef __x86_64__
    x86_tss.ss0 = KERNEL_DS;
#endif
    x86_tss.port_map_offset = offsetof(struct tss, closed_ports);
    memset(x86_tss.closed_ports, 0xFF, sizeof x86_tss.closed_ports);
    uint64_t base = (uintptr_t)&x86_tss;
    gdt[TSS_SELECTOR / 8] = (sizeof x86_tss - 1) | (base & 0xFFFFFF) << 16 |
                            (uint64_t)(PRESENT | TYPE_TSS) << 40 | base >> 24 << 56;
}

void x86_init_descriptors(void)
{
    init_tss();
    for (uint32_t vector = 0; vector < VECTOR_COUNT; vector++) {
        x86_reset_gate(vector);
    }
    struct table_register gdtr = {sizeof gdt - 1, gdt};
    struct table_register idtr = {sizeof idt - 1, idt};
    __asm__ volatile("lgdt %0; lidt %1" : : "m"(gdtr), "m"(idtr) : "memory");
#ifndef __x86_64__ /* entering long mode has already loaded the same code segment */
    __asm__ volatile("ljmp %0, $1f; 1:" : : "i"(KERNEL_CS));
#endif
    __asm__ volatile("mov %0, %%ss" : : "r"(KERNEL_DS));
    __asm__ volatile("mov %0, %%ds; mov %0, %%es; mov %0, %%fs; mov %0, %%gs" : : "r"(USER_DS));
    __asm__ volatile("ltr %w0" : : "r"(TSS_SELECTOR));
}
