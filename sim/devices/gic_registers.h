/* The GIC's registers. `cpu` is the CPU that makes the access. In memory, offsets are multiples of
 * 4, and `lanes` has ones in the bytes that are written. */
#ifndef SIM_DEVICES_GIC_REGISTERS_H
#define SIM_DEVICES_GIC_REGISTERS_H

#include "common/aarch64_registers.h"
#include "sim/devices/gic.h"

enum {
    GICD_CTLR = 0x000,
    GICD_TYPER = 0x004,
    GICD_IIDR = 0x008,
    GICD_IGROUPR = 0x080,
    GICD_ISENABLER = 0x100,
    GICD_ICENABLER = 0x180,
    GICD_ISPENDR = 0x200,
    GICD_ICPENDR = 0x280,
    GICD_ISACTIVER = 0x300,
    GICD_ICACTIVER = 0x380,
    GICD_IPRIORITYR = 0x400,
    GICD_ITARGETSR = 0x800,
    GICD_ICFGR = 0xC00,
    GICD_SGIR = 0xF00,
    GICD_CPENDSGIR = 0xF10,
    GICD_SPENDSGIR = 0xF20,
    GICD_IROUTER = 0x6000,

    /* A redistributor's second frame has the distributor's registers for its SGIs and PPIs. */
    GICR_IIDR = 0x004,
    GICR_TYPER = 0x008,
    GICR_WAKER = 0x014,
    GICR_SECOND_FRAME = 0x10000,
    GICR_SIZE = 0x20000,

    GICC_CTLR = 0x00,
    GICC_PMR = 0x04,
    GICC_BPR = 0x08,
    GICC_IAR = 0x0C,
    GICC_EOIR = 0x10,
    GICC_RPR = 0x14,
    GICC_HPPIR = 0x18,
    GICC_ABPR = 0x1C,
    GICC_AIAR = 0x20,
    GICC_AEOIR = 0x24,
    GICC_AHPPIR = 0x28,
    GICC_APR = 0xD0,
    GICC_NSAPR = 0xE0,
    GICC_IIDR = 0xFC,
    GICC_DIR = 0x1000,

    ICC_PMR = SYSTEM_REGISTER(3, 0, 4, 6, 0),
    ICC_IAR0 = SYSTEM_REGISTER(3, 0, 12, 8, 0),
    ICC_EOIR0,
    ICC_HPPIR0,
    ICC_BPR0,
    ICC_AP0R0,
    ICC_AP1R0 = SYSTEM_REGISTER(3, 0, 12, 9, 0),
    ICC_DIR = SYSTEM_REGISTER(3, 0, 12, 11, 1),
    ICC_RPR = SYSTEM_REGISTER(3, 0, 12, 11, 3),
    ICC_SGI1R = SYSTEM_REGISTER(3, 0, 12, 11, 5),
    ICC_ASGI1R,
    ICC_SGI0R,
    ICC_IAR1 = SYSTEM_REGISTER(3, 0, 12, 12, 0),
    ICC_EOIR1,
    ICC_HPPIR1,
    ICC_BPR1,
    ICC_CTLR,
    ICC_SRE,
    ICC_IGRPEN0,
    ICC_IGRPEN1,
    ICC_SRE_EL2 = SYSTEM_REGISTER(3, 4, 12, 9, 5),
    ICH_HCR_EL2 = SYSTEM_REGISTER(3, 4, 12, 11, 0),
};

enum { GIC_IMPLEMENTER_ARM = 0x43B };

/* gic_distributor.c. The redistributors lie side by side, and `offset` counts from the first. */
uint32_t gic_read_distributor(const struct gic *gic, uint32_t cpu, uint32_t offset);
void gic_write_distributor(struct gic *gic, uint32_t cpu, uint32_t offset, uint32_t value,
                           uint32_t lanes);
uint32_t gic_read_redistributors(const struct gic *gic, uint32_t offset);
void gic_write_redistributors(struct gic *gic, uint32_t offset, uint32_t value, uint32_t lanes);

/* gic_interface.c: the CPU interface, in memory before version 3, and then in system registers. */
uint32_t gic_read_cpu(struct gic *gic, uint32_t cpu, uint32_t offset);
void gic_write_cpu(struct gic *gic, uint32_t cpu, uint32_t offset, uint32_t value);
bool gic_has_system_register(uint64_t address, bool is_write);
uint64_t gic_read_system(struct gic *gic, uint32_t cpu, uint64_t address);
void gic_write_system(struct gic *gic, uint32_t cpu, uint64_t address, uint64_t value);

#endif
