/* A processor's local APIC, and its NMI latch. apic_bus.h carries the messages that it sends.
 *
 * Chosen: the timer counts core cycles, through its divider. ExtINT goes before any vector in
 * IRR. Requests in IRR wait while the APIC is software-disabled. Clearing the global enable bit
 * resets the APIC, and setting it again works on every chip.
 *
 * Left out: SMI, remote read, arbitration priority (reads as 0), and the suppression of EOI
 * broadcasts. Nothing drives LINT1 or the thermal sensor. */
#ifndef SIM_DEVICES_LAPIC_H
#define SIM_DEVICES_LAPIC_H

#include "pmusim/bus.h"
#include "pmusim/error.h"

#define LAPIC_BASE 0xfee00000U /* at reset */

enum { LAPIC_PAGE_SIZE = 0x1000 };

/* The core translates a deadline between the TSC and virtual time. */
enum { LAPIC_BASE_MSR = 0x1b, LAPIC_DEADLINE_MSR = 0x6e0 };
enum { LAPIC_FIRST_X2APIC_MSR = 0x800, LAPIC_X2APIC_MSRS = 0x100 };

#define APIC_BROADCAST UINT32_MAX

struct apic_message {
    uint32_t command; /* as in the ICR's low half */
    uint32_t destination;
};

/* In the order of their registers. */
enum lapic_lvt {
    LVT_TIMER,
    LVT_THERMAL,
    LVT_PC,
    LVT_LINT0,
    LVT_LINT1,
    LVT_ERROR,
    LVT_EXTENDED, /* the first of AMD's four */
    LVT_ENTRIES = LVT_EXTENDED + 4,
};

/* What becomes of a counter's interrupt request. All but the first two lose it. */
enum lapic_outcome {
    LAPIC_RAISED,
    LAPIC_MERGED,
    LAPIC_MASKED_BY_RESET,
    LAPIC_MASKED_BY_GUEST,
    LAPIC_MASKED_BY_DELIVERY,
    LAPIC_MASKED_BY_DISABLE,
    LAPIC_GLOBALLY_DISABLED,
    LAPIC_SOFTWARE_DISABLED,
    LAPIC_ILLEGAL_VECTOR,
    LAPIC_ILLEGAL_MODE,
    LAPIC_OUTCOMES,
};

struct lapic_variant {
    bool pmi_masks_lvtpc;
    bool xapic;
    bool x2apic; /* and the TSC deadline timer */
    bool extended_lvts;
};

/* A bit for each vector. */
struct lapic_vectors {
    uint64_t words[4];
};

struct lapic {
    struct lapic_variant variant;
    uint32_t number; /* of the CPU, which is also its initial ID */
    uint64_t base_msr;
    struct lapic_vectors irr;
    struct lapic_vectors isr;
    struct lapic_vectors tmr;
    struct lapic_vectors from_pmu; /* those in IRR that LVTPC asked for */
    uint64_t timer_expiry;         /* in cycles, or CYCLES_NEVER */
    uint32_t initial_count;
    uint32_t divide;
    uint32_t lvt[LVT_ENTRIES];
    enum lapic_outcome lvtpc_masked_by;
    uint32_t id;
    uint32_t tpr;
    uint32_t ldr;
    uint32_t dfr;
    uint32_t svr;
    uint32_t esr;
    uint32_t new_errors; /* a write to ESR makes them visible */
    uint32_t icr_low;
    uint32_t icr_high;
    uint32_t extended_control;

    /* What a write has sent, for the board to pass on and clear. */
    struct apic_message sent;
    bool has_sent;
    uint32_t ended_vector; /* a level-triggered one, or 0 */

    bool lint0;
    bool nmi;
    bool nmi_from_pmu;
};

/* As firmware leaves it. CPU 0's is enabled, with LINT0 as ExtINT and LINT1 as NMI. */
void lapic_reset(struct lapic *apic, struct lapic_variant variant, uint32_t cpu);

/* Lets the timer expire. Call it before anything else that happens at `now`. */
void lapic_catch_up(struct lapic *apic, uint64_t now);

/* For the MSRs above, and for X86_CR8_REGISTER, which needs no probe. */
enum pmusim_access lapic_probe_msr(const struct lapic *apic, uint64_t number, uint64_t value);
enum pmusim_access lapic_read_msr(const struct lapic *apic, uint64_t now, uint64_t number,
                                  uint64_t *value);
enum pmusim_access lapic_write_msr(struct lapic *apic, uint64_t now, uint64_t number,
                                   uint64_t value);

/* Whether a physical address is in the register page, which an APIC has only in xAPIC mode. */
bool lapic_decodes(const struct lapic *apic, uint64_t address);

uint32_t lapic_read(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size,
                    const struct pmusim_log *log);
void lapic_write(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size, uint32_t value,
                 const struct pmusim_log *log);

void lapic_set_lint0(struct lapic *apic, bool level);

/* A request from the PMU, through LVT_PC or an extended entry. */
enum lapic_outcome lapic_signal(struct lapic *apic, enum lapic_lvt source);

/* The core's lines that are up. */
uint32_t lapic_lines(const struct lapic *apic);

/* The line, if any, that the timer or LINT0 would raise by signalling now. */
uint32_t lapic_line_for(const struct lapic *apic, enum lapic_lvt source);
bool lapic_lint0_is_masked(const struct lapic *apic);

/* Whether the next IRQ is the external controller's to acknowledge. */
bool lapic_passes_extint(const struct lapic *apic);
struct pmusim_interrupt lapic_acknowledge(struct lapic *apic, uint32_t line);

#endif
