/* The GDT, the IDT and the TSS. Every segment is flat. */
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

#define FLAT_SEGMENT(type, ring) \
    (0x00CF00000000FFFF | (uint64_t)(PRESENT | (ring) << RING_SHIFT | (type)) << 40)

struct tss {
    uint32_t link, esp0, ss0, unused[22];
    uint16_t debug_trap, port_map_offset;
    uint32_t closed_ports[MAPPED_PORTS / 32 + 1]; /* the processor reads a byte past the last */
};

struct __attribute__((packed)) table_register {
    uint16_t limit;
    const void *base;
};

struct tss x86_tss;

static uint64_t gdt[TSS_SELECTOR / 8 + 1] = {
    [KERNEL_CS / 8] = FLAT_SEGMENT(TYPE_CODE, 0),
    [KERNEL_DS / 8] = FLAT_SEGMENT(TYPE_DATA, 0),
    [USER_CS / 8] = FLAT_SEGMENT(TYPE_CODE, 3),
    [USER_DS / 8] = FLAT_SEGMENT(TYPE_DATA, 3),
};

static uint64_t idt[VECTOR_COUNT];

static void write_gate(uint32_t vector, uint32_t address, uint32_t ring)
{
    uint32_t high = (address & 0xFFFF0000) | (PRESENT | ring << RING_SHIFT | TYPE_INTERRUPT_GATE)
                                                 << 8;
    idt[vector] = (uint64_t)high << 32 | KERNEL_CS << 16 | (address & 0xFFFF);
}

void x86_set_gate(uint32_t vector, void (*entry)(void), uint32_t ring)
{
    write_gate(vector, (uint32_t)entry, ring);
}

void x86_reset_gate(uint32_t vector)
{
    if (vector == VECTOR_LEAVE_USER_MODE) {
        x86_set_gate(vector, x86_leave_user_mode, 3);
        return;
    }
    bool open =
        vector == VECTOR_BREAKPOINT || vector == VECTOR_INTO || vector == VECTOR_SYSTEM_CALL;
    write_gate(vector, (uint32_t)x86_trap_stubs[vector], open ? 3 : 0);
}

void x86_allow_port(uint16_t port, bool allowed)
{
    uint32_t *word = &x86_tss.closed_ports[port / 32];
    uint32_t bit = 1U << port % 32;
    *word = allowed ? *word & ~bit : *word | bit;
}

static void init_tss(void)
{
    x86_tss.ss0 = KERNEL_DS;
    x86_tss.port_map_offset = offsetof(struct tss, closed_ports);
    for (uint32_t i = 0; i <= MAPPED_PORTS / 32; i++) {
        x86_tss.closed_ports[i] = UINT32_MAX;
    }
    uint64_t base = (uint32_t)&x86_tss;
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
    __asm__ volatile("lgdt %0; lidt %1; ljmp %2, $1f; 1:"
                     :
                     : "m"(gdtr), "m"(idtr), "i"(KERNEL_CS)
                     : "memory");
    __asm__ volatile("mov %0, %%ss" : : "r"(KERNEL_DS));
    __asm__ volatile("mov %0, %%ds; mov %0, %%es; mov %0, %%fs; mov %0, %%gs" : : "r"(USER_DS));
    __asm__ volatile("ltr %w0" : : "r"(TSS_SELECTOR));
}
