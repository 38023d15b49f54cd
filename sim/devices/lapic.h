/* The local APIC of a machine with one processor, and that processor's NMI latch.
 *
 * Chosen: the timer counts core cycles, through its divider. ExtINT goes before any vector in
 * IRR. Requests in IRR wait while the APIC is software-disabled. Clearing the global enable bit
 * resets the APIC, and setting it again works on every chip.
 *
 * Left out: SMI, INIT to itself, remote read, arbitration priority (reads as 0), x2APIC and the
 * TSC deadline timer. Nothing drives LINT1 or the thermal sensor. */
#ifndef SIM_DEVICES_LAPIC_H
#define SIM_DEVICES_LAPIC_H

#include "pmusim/bus.h"
#include "pmusim/error.h"

enum { LAPIC_BASE_MSR = 0x1b, LAPIC_PAGE_SIZE = 0x1000 };

/* In the order of their registers. */
enum lapic_lvt {
    LVT_TIMER,
    LVT_THERMAL,
    LVT_PC,
    LVT_LINT0,
    LVT_LINT1,
    LVT_ERROR,
    LVT_ENTRIES,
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
};

/* A bit for each vector. */
struct lapic_vectors {
    uint64_t words[4];
};

struct lapic {
    struct lapic_variant variant;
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
    bool lint0;
    bool nmi;
    bool nmi_from_pmu;
};

/* As firmware leaves it: enabled, with LINT0 as ExtINT and LINT1 as NMI. */
void lapic_reset(struct lapic *apic, struct lapic_variant variant);

/* Lets the timer expire. Call it before anything else that happens at `now`. */
void lapic_catch_up(struct lapic *apic, uint64_t now);

bool lapic_accepts_base(uint64_t value);
void lapic_write_base(struct lapic *apic, uint64_t value);

/* Whether a physical address is in the register page, which only an enabled APIC has. */
bool lapic_decodes(const struct lapic *apic, uint64_t address);

uint32_t lapic_read(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size,
                    const struct pmusim_log *log);
void lapic_write(struct lapic *apic, uint64_t now, uint32_t offset, uint32_t size, uint32_t value,
                 const struct pmusim_log *log);

void lapic_set_lint0(struct lapic *apic, bool level);
enum lapic_outcome lapic_signal_pmi(struct lapic *apic);

/* The core's lines that are up. */
uint32_t lapic_lines(const struct lapic *apic);

/* The line, if any, that the timer or LINT0 would raise by signalling now. */
uint32_t lapic_line_for(const struct lapic *apic, enum lapic_lvt source);
bool lapic_lint0_is_masked(const struct lapic *apic);

/* Whether the next IRQ is the external controller's to acknowledge. */
bool lapic_passes_extint(const struct lapic *apic);
struct pmusim_interrupt lapic_acknowledge(struct lapic *apic, uint32_t line);

#endif
