/* The RISC-V back end's own interface.
 *
 * Kernel mode is M mode. PMP entry 15 gives the other modes all RAM and no device. Handlers do not
 * save the floating-point registers. */
#ifndef RUNTIME_RISCV_RISCV_H
#define RUNTIME_RISCV_RISCV_H

#include "runtime/machine.h"
#include "runtime/riscv/asm.h"
#include "runtime/trap.h"

#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

/* A CSR is given by its name, or by its number if the assembler lacks the name. */
#define read_csr(name)                                                           \
    __extension__({                                                              \
        uintptr_t csr_value;                                                     \
        __asm__ volatile("csrr %0, " TEXT(name) : "=r"(csr_value) : : "memory"); \
        csr_value;                                                               \
    })
#define change_csr(how, name, value) \
    __asm__ volatile(how " " TEXT(name) ", %0" : : "r"((uintptr_t)(value)) : "memory")
#define write_csr(name, value) change_csr("csrw", name, value)
#define set_csr(name, bits) change_csr("csrs", name, bits)
#define clear_csr(name, bits) change_csr("csrc", name, bits)

/* Both halves of a counter, whose high one has a name of its own on RV32. */
#if WORD == 8
#define read_wide_csr(low, high) read_csr(low)
#else
#define read_wide_csr(low, high)                                       \
    __extension__({                                                    \
        uint64_t csr_before = read_csr(high);                          \
        uint32_t csr_low = read_csr(low);                              \
        uint64_t csr_after = read_csr(high);                           \
        (csr_low >> 31 != 0 ? csr_before : csr_after) << 32 | csr_low; \
    })
#endif

#define CSR_SCOUNTOVF 0xda0

/* The register that has a selector's flag and filters, and their bits in it. */
#if WORD == 8
#define CSR_FILTERS_3 mhpmevent3
#define CSR_FILTERS_4 mhpmevent4
#else
#define CSR_FILTERS_3 0x723
#define CSR_FILTERS_4 0x724
#endif
#define TOP_BIT (UINTPTR_MAX / 2 + 1)
#define SELECTOR_OF TOP_BIT
#define SELECTOR_MINH (TOP_BIT >> 1)
#define SELECTOR_SINH (TOP_BIT >> 2)
#define SELECTOR_UINH (TOP_BIT >> 3)

enum { REGISTER_RA = 1, REGISTER_SP, REGISTER_FP = 8, REGISTER_A0 = 10 };

struct machine_frame {
    uintptr_t registers[32];
    uintptr_t epc, status;
};

extern char riscv_kernel_stack[], riscv_user_stack[];

/* Where each hart but the first is to start, which it reads when its software interrupt comes. */
extern struct hart_start {
    void (*entry)(void);
    void *stack_end;
} riscv_hart_start;

/* As run_in_user_mode, for the mode that `mpp` gives in the place that mstatus has for it. */
uintptr_t run_in_mode(guest_function *function, uintptr_t argument, uintptr_t mpp);

_Noreturn void riscv_start(const uint32_t *tree);
void riscv_trap(struct machine_frame *frame);
void riscv_acknowledge_timer(void);

#endif
