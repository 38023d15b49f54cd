/* What the AArch64 core, its PMU and its board know of each other's registers. */
#ifndef COMMON_AARCH64_REGISTERS_H
#define COMMON_AARCH64_REGISTERS_H

/* For read_register. x0 to x30 come first, and a vector register has two numbers. */
enum aarch64_register {
    AARCH64_LR = 30,
    AARCH64_SP,
    AARCH64_PC,
    AARCH64_PSTATE,
    AARCH64_V0,
    AARCH64_FPSR = AARCH64_V0 + 64,
    AARCH64_FPCR,
    AARCH64_FIRST_SYSTEM, /* the core numbers the rest */
};

enum { PSTATE_EL_SHIFT = 2, PSTATE_EL = 3 << PSTATE_EL_SHIFT };

/* On the bus, a system register's address has a hexadecimal digit for each part of its encoding. */
#define SYSTEM_REGISTER(op0, op1, crn, crm, op2) \
    ((op0) << 16 | (op1) << 12 | (crn) << 8 | (crm) << 4 | (op2))

enum {
    ADDRESS_PMUSERENR_EL0 = SYSTEM_REGISTER(3, 3, 9, 14, 0),
    ADDRESS_MDCR_EL2 = SYSTEM_REGISTER(3, 4, 1, 1, 1),

    /* The board stands in for the firmware. For a call, the core writes x0 to x3 and its highest
     * exception level to these addresses, which no instruction has, and reads the result. */
    ADDRESS_FIRMWARE = SYSTEM_REGISTER(4, 0, 0, 0, 0),
    FIRMWARE_LEVEL = 4,
    FIRMWARE_WORDS,
};

enum { GENERIC_TIMER_HZ = 62500000 };

/* MPIDR's affinity, as on QEMU: a cluster has as many CPUs as one SGI of a GICv3 can reach. */
enum { CLUSTER_CPUS = 16 };
#define AFFINITY_OF(cpu) ((cpu) / CLUSTER_CPUS << 8 | (cpu) % CLUSTER_CPUS)

#endif
