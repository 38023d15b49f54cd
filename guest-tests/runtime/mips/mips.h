/* The MIPS back end's own interface.
 *
 * One wired TLB entry maps the first 128 MiB to itself. Handlers run at exception level, which
 * counts as kernel mode. Time is the core's own: a cycle stands for a nanosecond. */
#ifndef RUNTIME_MIPS_MIPS_H
#define RUNTIME_MIPS_MIPS_H

#include "runtime/machine.h"
#include "runtime/mips/asm.h"
#include "runtime/trap.h"

#define QUOTE(...) #__VA_ARGS__
#define TEXT(...) QUOTE(__VA_ARGS__)

#define read_cp0(...)                                                                   \
    __extension__({                                                                     \
        uint32_t cp0_value;                                                             \
        __asm__ volatile("mfc0 %0, " TEXT(__VA_ARGS__) : "=r"(cp0_value) : : "memory"); \
        cp0_value;                                                                      \
    })
#define write_cp0(name, value) \
    __asm__ volatile("mtc0 %0, " TEXT(name) "; ehb" : : "r"((uint32_t)(value)) : "memory")

enum { REGISTER_V0 = 2, REGISTER_SP = 29, REGISTER_FP, REGISTER_RA };

struct machine_frame {
    uint32_t arguments[4];
    uint32_t registers[32];
    uint32_t hi, lo, epc, status;
};

static inline uint32_t exception_code(uint32_t cause)
{
    return cause >> 2 & 0x1f;
}

/* What each counter's control register holds while the counters run, and while they do not. */
extern uint32_t mips_counter_controls[2][4];

extern char mips_kernel_stack[], mips_user_stack[];
extern const char mips_vectors[], mips_exception[], mips_wait_instruction[];

/* CP0 register 25. */
uint32_t mips_read_performance(uint32_t select);
void mips_write_performance(uint32_t select, uint32_t value);

/* Writes four control registers in supervisor mode, which no counter counts. */
void mips_write_controls(const uint32_t *controls);

void mips_start(uint32_t count, char **arguments);

/* Serves every trap. A kernel may bring its own. */
void mips_trap(struct machine_frame *frame);

/* Returns whether the timer is running. */
bool mips_acknowledge_timer(void);

#endif
