/* What the Blackfin back end offers besides the portable interface. */
#ifndef RUNTIME_BFIN_BFIN_H
#define RUNTIME_BFIN_BFIN_H

#include "runtime/bfin/registers.h"
#include "runtime/counter.h"
#include "runtime/machine.h"

/* In the order in which entry.S pushes them, backwards. */
struct machine_frame {
    uint32_t loops[6];
    uint32_t accumulators[4];
    uint32_t addressing[16];
    uint32_t astat, rets, fp;
    uint32_t pc;
    uint32_t p5_to_p0[6];
    uint32_t r7_to_r1[7];
    uint32_t r0;
};

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static inline uint32_t mmr_read(uint32_t address)
{
    return *(volatile uint32_t *)address;
}

static inline void mmr_write(uint32_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value;
}

static inline uint16_t mmr_read16(uint32_t address)
{
    return *(volatile uint16_t *)address;
}

static inline void mmr_write16(uint32_t address, uint16_t value)
{
    *(volatile uint16_t *)address = value;
}
/* NOLINTEND(performance-no-int-to-ptr) */

enum bfin_event {
    BFIN_LOOP0_ITERATIONS = 0x00,
    BFIN_LOOP1_ITERATIONS = 0x01,
    BFIN_PC_INVARIANT_BRANCHES = 0x04,
    BFIN_MISPREDICTED_BRANCHES = 0x06,
    BFIN_TAKEN_BRANCHES = 0x09,
    BFIN_SYNC_STALLS = 0x0A,
    BFIN_EXCPT_INSTRUCTIONS = 0x0B,
    BFIN_SYNC_INSTRUCTIONS = 0x0C,
    BFIN_INSTRUCTIONS = 0x0D,
    BFIN_INTERRUPTS = 0x0E,
    BFIN_MISALIGNED_ADDRESSES = 0x0F,
    BFIN_CODE_FILL_STALLS = 0x82,
    BFIN_CODE_FETCHES = 0x83,
    BFIN_MEMORY_STALLS = 0x90,
    BFIN_BANK_A_FILLS = 0x9A,
    BFIN_BANK_B_FILLS = 0x9B,
    BFIN_BANK_A_EVICTIONS = 0x9C,
    BFIN_BANK_B_EVICTIONS = 0x9D,
    BFIN_HIGH_PRIORITY_FILLS = 0x9E,

    /* With an event: count the cycles that it lasts, and not its edges. */
    BFIN_EACH_CYCLE = 0x100,
};

/* counter_configure, for any of the chip's events. */
void bfin_counter_select(uint32_t index, uint32_t event, enum counter_levels levels);

/* What counters_start writes to PFCTL. counters_stop writes the same without bit 0. */
uint32_t bfin_start_value(void);

/* Turns on both data banks and the instruction cache, for the first 56 MiB. Address bit 14 picks
 * the bank. */
void bfin_enable_caches(void);

/* The handlers that the back end installs. Levels 7 to 14 arrive as TRAP_OTHER. */
void bfin_exception_entry(void);
void bfin_interrupt_entry(void);

/* The rest is between the back end's own files. */

extern char bfin_kernel_stack[], bfin_user_stack[];
extern const char bfin_idle_instruction[];

void bfin_start(void);
void bfin_leave_user_mode(void);
void bfin_exception(struct machine_frame *frame, uint32_t seqstat, uint32_t usp);
void bfin_interrupt(struct machine_frame *frame, uint32_t seqstat, uint32_t usp);
void bfin_handle_overflow(struct trap *trap);

/* The chip has no NMI for its counters. Level 5 stands in for one by staying out of the mask. */
void bfin_keep_overflow_unmasked(bool unmasked);

void bfin_init_traps(void);

uintptr_t bfin_enter_user_mode(guest_function *function, uintptr_t argument, uint32_t imask);
void bfin_write_imask(uint32_t imask);
void bfin_idle(uint32_t imask);
_Noreturn void bfin_exit(uint32_t status);

#endif
