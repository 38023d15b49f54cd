/* The ARM back end's own interface.
 *
 * Kernel mode is Supervisor mode, with the MMU off, and every handler moves to it. Masking
 * interrupts masks IRQ only, and a non-maskable overflow is an FIQ. */
#ifndef RUNTIME_ARM_ARM_H
#define RUNTIME_ARM_ARM_H

#include "runtime/arm/asm.h"
#include "runtime/machine.h"
#include "runtime/trap.h"

/* A register's CRn, CRm and opc2. */
#define CP15_MIDR "c0, c0, 0"
#define CP15_SCTLR "c1, c0, 0"
#define CP15_CPACR "c1, c0, 2"
#define CP15_TTBR0 "c2, c0, 0"
#define CP15_DACR "c3, c0, 0"
#define CP15_DFSR "c5, c0, 0"
#define CP15_IFSR "c5, c0, 1"
#define CP15_DFAR "c6, c0, 0"
#define CP15_IFAR "c6, c0, 2"
#define CP15_TLBIALL "c8, c7, 0"
#define CP15_PMCR "c9, c12, 0"
#define CP15_PMCNTENSET "c9, c12, 1"
#define CP15_PMCNTENCLR "c9, c12, 2"
#define CP15_PMOVSR "c9, c12, 3"
#define CP15_PMSWINC "c9, c12, 4"
#define CP15_PMSELR "c9, c12, 5"
#define CP15_PMCCNTR "c9, c13, 0"
#define CP15_PMXEVTYPER "c9, c13, 1"
#define CP15_PMXEVCNTR "c9, c13, 2"
#define CP15_PMUSERENR "c9, c14, 0"
#define CP15_PMINTENSET "c9, c14, 1"
#define CP15_PMINTENCLR "c9, c14, 2"
#define CP15_VBAR "c12, c0, 0"

#define read_cp15(name)                                                            \
    __extension__({                                                                \
        uint32_t cp15_value;                                                       \
        __asm__ volatile("mrc p15, 0, %0, " name : "=r"(cp15_value) : : "memory"); \
        cp15_value;                                                                \
    })
#define write_cp15(name, value) \
    __asm__ volatile("mcr p15, 0, %0, " name : : "r"((uint32_t)(value)) : "memory")

enum {
    GIC_CPU_CONTROL = 0x1e000100,
    GIC_PRIORITY_MASK = GIC_CPU_CONTROL + 0x4,
    GIC_ACKNOWLEDGE = GIC_CPU_CONTROL + 0xc,
    GIC_END = GIC_CPU_CONTROL + 0x10,

    GIC_CONTROL = 0x1e001000,
    GIC_GROUPS = GIC_CONTROL + 0x080,
    GIC_ENABLES = GIC_CONTROL + 0x100,
    GIC_PRIORITIES = GIC_CONTROL + 0x400,
    GIC_TARGETS = GIC_CONTROL + 0x800,
};

enum { INTERRUPT_TIMER = 29, INTERRUPT_WATCHDOG, INTERRUPT_PMU = 92, INTERRUPT_SPURIOUS = 1020 };

struct machine_frame {
    uint32_t user_sp, user_lr;
    uint32_t registers[13];
    uint32_t kernel_lr;
    uint32_t pc, cpsr;
};

static inline bool is_user_frame(const struct machine_frame *frame)
{
    return (frame->cpsr & PSR_MODE) == MODE_USER;
}

/* Enables an interrupt in the GIC, as an IRQ or as an FIQ. */
void arm_route(uint32_t interrupt, bool is_fast);

/* The counters that counters_start enables, as in PMCNTENSET. */
extern uint32_t arm_counter_mask;

extern char arm_kernel_stack[], arm_user_stack[];
extern const char arm_vectors[];

void arm_start(void);
void arm_start_gic(void);

/* Serves every trap. A kernel may bring its own. */
void arm_trap(struct machine_frame *frame, uint32_t vector);

/* Returns whether the timer had struck. */
bool arm_acknowledge_timer(void);

#endif
