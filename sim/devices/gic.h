/* Arm's Generic Interrupt Controller: version 1 as a Cortex-A9's secure software sees it, and
 * versions 2 and 3 with one security state. This file has its state and its choice of interrupt,
 * and gic_registers.h the guest's view of them.
 *
 * Chosen: priorities have five bits. Before version 3, SGIs are always enabled, and a lone
 * CPU gets every SPI whatever its targets. Ending an interrupt
 * drops the running priority, whichever one is named. Version 3 starts with its redistributors
 * awake, as firmware leaves them, and gives CPU 0 the SPIs that may go to any CPU.
 *
 * Left out: the non-secure view, virtualisation, LPIs and the legacy interrupt pins. */
#ifndef SIM_DEVICES_GIC_H
#define SIM_DEVICES_GIC_H

#include "pmusim/pmusim.h"
#include "sim/devices/device_tree.h"

enum { GIC_SGIS = 16, GIC_FIRST_SPI = 32, GIC_INTERRUPTS = 96, GIC_SPURIOUS = 1023 };
enum { GIC_WORDS = GIC_INTERRUPTS / 32, GIC_SPIS = GIC_INTERRUPTS - GIC_FIRST_SPI };
enum { GIC_PRIORITY_SHIFT = 3, GIC_PRIORITY_BITS = 0xF8, GIC_IDLE_PRIORITY = 0xFF };

/* A CPU's `control`, as in GICC_CTLR. The distributor's has only the first. */
enum {
    GIC_ENABLE_GROUPS = 0x3,
    GIC_ACKNOWLEDGES_BOTH = 1 << 2,
    GIC_GROUP_0_IS_FIQ = 1 << 3,
    GIC_COMMON_BINARY_POINT = 1 << 4,
    GIC_SPLIT_END = 1 << 9, /* ending an interrupt leaves it active */
};

/* 32 interrupts, with a bit for each. */
struct gic_bank {
    uint32_t inputs;
    uint32_t latched; /* pending by an edge or by software */
    uint32_t enabled;
    uint32_t active;
    uint32_t group_1;
    uint32_t edge;
    uint8_t priorities[32];
};

struct gic_cpu {
    struct gic_bank own;
    uint8_t sgi_sources[GIC_SGIS]; /* before version 3: a bit for each CPU that has sent it */
    uint32_t control;
    uint32_t priority_mask;
    uint32_t binary_points[2];     /* of each group */
    uint32_t active_priorities[2]; /* likewise, with a bit for each of the 32 */
    bool is_asleep;
    bool has_read_aiar; /* so its guest needs no AckCtl */
};

struct gic {
    uint32_t version;
    uint32_t cpu_count;
    uint32_t control;
    struct gic_bank shared[GIC_WORDS - 1];
    uint64_t targets[GIC_SPIS]; /* a bit for each CPU */
    uint64_t routes[GIC_SPIS];  /* version 3's way to give those */
    struct gic_cpu cpus[PMUSIM_MAX_CPUS];
};

/* The bank that holds an interrupt, as a CPU sees it. It is const if `gic` is. */
#define GIC_BANK(gic, cpu, interrupt) \
    ((interrupt) < GIC_FIRST_SPI ? &(gic)->cpus[cpu].own : &(gic)->shared[(interrupt) / 32 - 1])

static inline uint32_t gic_bit(uint32_t interrupt)
{
    return UINT32_C(1) << interrupt % 32;
}

void gic_reset(struct gic *gic, uint32_t version, uint32_t cpu_count);

/* Returns the input's level before. */
bool gic_set_input(struct gic *gic, uint32_t cpu, uint32_t interrupt, bool level);

uint32_t gic_group(const struct gic *gic, uint32_t cpu, uint32_t interrupt);
uint32_t gic_running_priority(const struct gic *gic, uint32_t cpu);

/* The most urgent interrupt that is pending for a CPU, or GIC_SPURIOUS; and that one if it is also
 * signalled to the core. */
uint32_t gic_most_urgent(const struct gic *gic, uint32_t cpu);
uint32_t gic_signalled(const struct gic *gic, uint32_t cpu);

/* The core's line for an interrupt, as a PMUSIM_LINE_ bit: 0 for GIC_SPURIOUS. */
uint32_t gic_line_of(const struct gic *gic, uint32_t cpu, uint32_t interrupt);

/* Whether it is enabled all the way to the core, priorities aside. */
bool gic_is_open(const struct gic *gic, uint32_t cpu, uint32_t interrupt);

/* The line that it would raise, if it became pending now; or 0. */
uint32_t gic_would_raise(const struct gic *gic, uint32_t cpu, uint32_t interrupt);

/* The three steps in the life of an interrupt that a CPU takes. */
void gic_activate(struct gic *gic, uint32_t cpu, uint32_t interrupt);
void gic_end(struct gic *gic, uint32_t cpu, uint32_t interrupt);
void gic_deactivate(struct gic *gic, uint32_t cpu, uint32_t interrupt);

/* The device tree. `second` is the address of the CPU interface, or of the redistributors. */
enum { GIC_PHANDLE = 1 };
void gic_describe(struct device_tree *tree, uint32_t version, uint64_t distributor, uint64_t second,
                  uint64_t second_size);

/* The three cells that name a level-triggered interrupt there. Before version 3, a PPI names the
 * CPUs that have it, and it does no harm to name all eight. */
#define GIC_CELLS(interrupt) \
    (interrupt) < 32, (interrupt) - ((interrupt) < 32 ? 16 : 32), (interrupt) < 32 ? 0xff04 : 4

#endif
