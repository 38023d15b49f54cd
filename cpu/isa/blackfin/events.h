/* The core event controller: sixteen levels, of which the lowest number in service is current. */
#ifndef CPU_ISA_BLACKFIN_EVENTS_H
#define CPU_ISA_BLACKFIN_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

enum level {
    LEVEL_EMULATION,
    LEVEL_RESET,
    LEVEL_NMI,
    LEVEL_EXCEPTION,
    LEVEL_GLOBAL_DISABLE, /* only a bit of IPEND */
    LEVEL_HARDWARE_ERROR,
    LEVEL_TIMER,
    LEVEL_USER = 16, /* none is in service */
};

enum { UNMASKABLE_LEVELS = 0x001f, MASKABLE_LEVELS = 0xffe0, GENERAL_LEVELS = 0xff80 };

/* Causes 0 to 15 are EXCPT's. */
enum exception {
    EXCEPTION_SINGLE_STEP = 0x10,
    EXCEPTION_TRACE_FULL = 0x11,
    EXCEPTION_UNDEFINED = 0x21,
    EXCEPTION_COMBINATION = 0x22,
    EXCEPTION_DATA_PROTECTION = 0x23,
    EXCEPTION_DATA_MISALIGNED = 0x24,
    EXCEPTION_UNRECOVERABLE = 0x25,
    EXCEPTION_DATA_MISS = 0x26,
    EXCEPTION_DATA_MULTIPLE = 0x27,
    EXCEPTION_FETCH_MISALIGNED = 0x2a,
    EXCEPTION_FETCH_PROTECTION = 0x2b,
    EXCEPTION_FETCH_MISS = 0x2c,
    EXCEPTION_FETCH_MULTIPLE = 0x2d,
    EXCEPTION_SUPERVISOR_ONLY = 0x2e,
};

enum hardware_error {
    ERROR_SYSTEM_MMR = 0x02,
    ERROR_EXTERNAL_ADDRESS = 0x03,
    ERROR_COUNTER_WRAP = 0x12,
    ERROR_RAISE_5 = 0x18,
};

struct event_controller {
    uint32_t vectors[LEVEL_USER];
    uint32_t override;
    uint32_t imask;
    uint32_t ipend;
    uint32_t ilat;
    uint32_t iprio;
    bool pmu_is_latched; /* its line stays up for as long as ILAT holds its request */
    bool is_unrecoverable;
};

static inline enum level current_level(const struct event_controller *events)
{
    return (enum level)__builtin_ctz((events->ipend & ~(1U << LEVEL_GLOBAL_DISABLE)) |
                                     1U << LEVEL_USER);
}

struct blackfin;

void blackfin_reset_events(struct blackfin *cpu);

/* After a change of IPEND or of EVT3. */
void blackfin_update_mode(struct blackfin *cpu);

/* Latches the requests of the board's lines and of the core timer. */
void blackfin_latch_lines(struct blackfin *cpu, uint32_t lines);
void blackfin_advance_timer(struct blackfin *cpu);
void blackfin_hardware_error(struct blackfin *cpu, enum hardware_error cause);
void blackfin_clear_latches(struct blackfin *cpu, uint32_t levels);

/* The levels whose requests would be taken now. */
uint32_t blackfin_open_levels(const struct blackfin *cpu);

/* These enter a handler from between two instructions. They return false if the guest has crashed.
 */
bool blackfin_take_interrupt(struct blackfin *cpu, enum level level);
bool blackfin_take_fault(struct blackfin *cpu);

/* For EXCPT and the returns from events, at `pc`. They give the address to go on from. */
uint32_t blackfin_call_exception(struct blackfin *cpu, uint32_t cause, uint32_t pc,
                                 uint32_t return_pc);
uint32_t blackfin_leave_level(struct blackfin *cpu, uint32_t pc);

/* Offers a change of flow to the trace buffer. */
void blackfin_trace(struct blackfin *cpu, uint32_t source, uint32_t target);

#endif
