/* The AArch64 back end's own interface.
 *
 * Kernel mode is EL1, with the MMU off. Masking interrupts masks IRQ only, and a non-maskable
 * overflow is an FIQ. A guest that is started at EL2 drops to EL1 before main. */
#ifndef RUNTIME_AARCH64_AARCH64_H
#define RUNTIME_AARCH64_AARCH64_H

#include "runtime/aarch64/asm.h"
#include "runtime/machine.h"
#include "runtime/trap.h"

/* These take a register's name as the assembler knows it, such as pmcr_el0. */
#define read_system(name)                                                     \
    __extension__({                                                           \
        uint64_t system_value;                                                \
        __asm__ volatile("mrs %0, " #name : "=r"(system_value) : : "memory"); \
        system_value;                                                         \
    })
#define write_system(name, value) \
    __asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(value)) : "memory")

enum { INTERRUPT_PMU = 23, INTERRUPT_TIMER = 27, INTERRUPT_SPURIOUS = 1020 };

struct machine_frame {
    uint64_t x[31];
    uint64_t sp;
    uint64_t pc, pstate;
};

static inline bool is_user_frame(const struct machine_frame *frame)
{
    return (frame->pstate & PSTATE_MODE) == PSTATE_EL0;
}

static inline bool aarch64_has_el2(void)
{
    return (read_system(id_aa64pfr0_el1) >> 8 & 0xf) != 0;
}

/* Calls `function` at EL2 with every interrupt masked. The guest has to have been started there. */
uintptr_t run_at_el2(guest_function *function, uintptr_t argument);

/* Makes a PSCI call. */
int64_t aarch64_call_firmware(uint32_t function, uint64_t first, uint64_t second, uint64_t third);

/* The GIC, of either version. The first enables one of this CPU's own interrupts, as an IRQ or as
 * an FIQ. */
void gic_route(uint32_t interrupt, bool is_fast);
void gic_start(void);
uint32_t gic_acknowledge(bool is_fast);
void gic_end(uint32_t interrupt, bool is_fast);

/* The counters that counters_start enables, as in PMCNTENSET_EL0. */
extern uint32_t aarch64_counter_mask;

extern char aarch64_kernel_stack[], aarch64_user_stack[];
extern const char aarch64_vectors[], aarch64_secondary[];

void aarch64_start(void);
void aarch64_trap(struct machine_frame *frame, uint32_t vector);

/* Sets the timer for its next period, and returns whether it had struck. */
bool aarch64_acknowledge_timer(void);

#endif
