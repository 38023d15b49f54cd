/* The interrupt controller of a Cortex-A9 MPCore with one CPU: a GIC's distributor and CPU
 * interface, as secure software sees them. Group 0 may signal FIQ.
 *
 * Chosen: SGIs are always enabled, and PPIs are levels. Completing an interrupt drops the running
 * priority, whichever one is named.
 *
 * Left out: the non-secure view, lockdown, and the legacy interrupt pins. */
#ifndef SIM_DEVICES_GIC_H
#define SIM_DEVICES_GIC_H

#include <stdbool.h>
#include <stdint.h>

enum { GIC_INTERRUPTS = 96, GIC_WORDS = GIC_INTERRUPTS / 32, GIC_SPURIOUS = 1023 };
enum { GIC_CPU_SIZE = 0x100, GIC_DISTRIBUTOR_SIZE = 0x1000 };

struct gic {
    /* A bit for each interrupt. */
    uint32_t inputs[GIC_WORDS];
    uint32_t latched[GIC_WORDS]; /* pending by an edge or by software */
    uint32_t enabled[GIC_WORDS];
    uint32_t active[GIC_WORDS];
    uint32_t group_1[GIC_WORDS];
    uint32_t edge[GIC_WORDS];
    uint8_t priorities[GIC_INTERRUPTS];

    uint32_t distributor_control;
    uint32_t cpu_control;
    uint32_t priority_mask;
    uint32_t binary_points[2];  /* of each group */
    uint32_t active_priorities; /* a bit for each of the 32 */
};

void gic_reset(struct gic *gic);
void gic_set_input(struct gic *gic, uint32_t interrupt, bool level);

/* Offsets are multiples of 4. `lanes` has ones in the bytes that are written. */
uint32_t gic_read_distributor(const struct gic *gic, uint32_t offset);
void gic_write_distributor(struct gic *gic, uint32_t offset, uint32_t value, uint32_t lanes);
uint32_t gic_read_cpu(struct gic *gic, uint32_t offset);
void gic_write_cpu(struct gic *gic, uint32_t offset, uint32_t value);

/* The interrupt that is signalled to the core, or GIC_SPURIOUS. */
uint32_t gic_signalled(const struct gic *gic);

/* The core's line for an interrupt, as a PMUSIM_LINE_ bit: 0 for GIC_SPURIOUS. */
uint32_t gic_line_of(const struct gic *gic, uint32_t interrupt);

/* Whether it is enabled all the way to the core, priorities aside. */
bool gic_is_open(const struct gic *gic, uint32_t interrupt);

/* Whether it would be the one signalled, if it became pending now. */
bool gic_would_signal(const struct gic *gic, uint32_t interrupt);

#endif
