/* The ARM core's state, and what its files offer each other. */
#ifndef CPU_ISA_ARM_CPU_H
#define CPU_ISA_ARM_CPU_H

#include "cpu/isa/arm/arm.h"
#include "cpu/isa/arm/decode.h"
#include "cpu/isa/risc/capstone.h"
#include "cpu/unicorn/registers/arm.h"

enum arm_mode {
    MODE_USER = 0x10,
    MODE_FIQ,
    MODE_IRQ,
    MODE_SUPERVISOR,
    MODE_ABORT = 0x17,
    MODE_UNDEFINED = 0x1b,
    MODE_SYSTEM = 0x1f,
};

enum {
    PSR_MODE = 0x1f,
    PSR_T = 1 << 5,
    PSR_F = 1 << 6,
    PSR_I = 1 << 7,
    PSR_A = 1 << 8,
    PSR_E = 1 << 9,
    PSR_IT = 0x0600fc00,

    SCTLR_M = 1 << 0,
    SCTLR_V = 1 << 13,
    SCTLR_EE = 1 << 25,
    SCTLR_AFE = 1 << 29,
    SCTLR_TE = 1 << 30,
};

/* In the order of their vectors. */
enum arm_exception {
    EXCEPTION_NONE,
    EXCEPTION_UNDEFINED,
    EXCEPTION_SVC,
    EXCEPTION_PREFETCH_ABORT,
    EXCEPTION_DATA_ABORT,
    EXCEPTION_IRQ = 6,
    EXCEPTION_FIQ,
};

/* As in DFSR. A page's is 2 more than its section's. */
enum {
    FAULT_ALIGNMENT = 0x1,
    FAULT_DEBUG = 0x2,
    FAULT_SECTION_ACCESS_FLAG = 0x3,
    FAULT_SECTION_TRANSLATION = 0x5,
    FAULT_PAGE_ACCESS_FLAG = 0x6,
    FAULT_EXTERNAL = 0x8,
    FAULT_SECTION_DOMAIN = 0x9,
    FAULT_FIRST_WALK = 0xc,
    FAULT_SECTION_PERMISSION = 0xd,
    FAULT_WRITE = 1 << 11,
};

struct arm_fault {
    enum arm_exception exception;
    uint32_t status;
    uint32_t address;
};

/* The CP15 registers that the guest can change. */
enum cp15_register {
    CP15_CSSELR,
    CP15_SCTLR,
    CP15_ACTLR,
    CP15_CPACR,
    CP15_NSACR,
    CP15_TTBR0,
    CP15_TTBR1,
    CP15_TTBCR,
    CP15_DACR,
    CP15_DFSR,
    CP15_IFSR,
    CP15_DFAR,
    CP15_IFAR,
    CP15_PAR,
    CP15_PRRR,
    CP15_NMRR,
    CP15_VBAR,
    CP15_CONTEXTIDR,
    CP15_TPIDRURW,
    CP15_TPIDRURO,
    CP15_TPIDRPRW,
    CP15_POWER,
    CP15_DIAGNOSTIC,
    CP15_REGISTER_COUNT,
};

enum { BANK_COUNT = 6, FIRST_FIQ_REGISTER = 8 };

struct arm_state {
    uint32_t control; /* CPSR's mode, masks and E */
    struct arm_bank {
        uint32_t sp;
        uint32_t lr;
        uint32_t spsr;
    } banks[BANK_COUNT];                              /* the current one's sp and lr are stale */
    uint32_t other_high[ARM_SP - FIRST_FIQ_REGISTER]; /* FIQ's r8 to r12, or in FIQ the others' */
    uint32_t cp15[CP15_REGISTER_COUNT];
    bool user_may_count; /* PMUSERENR.EN */
    bool halted;
    struct arm_fault pending;
};

struct arm_cpu {
    struct risc risc;
    uint32_t *general; /* these two are Unicorn's */
    struct arm_flags *flags;
    struct arm_state state;
    struct arm_fault fault;       /* why the last translation failed */
    struct capstone capstones[2]; /* for ARM and for Thumb */
    char command_line[sizeof((struct core_start){0}.command_line)];
};

static inline struct arm_cpu *arm_of(void *engine_or_core)
{
    return engine_or_core;
}

static inline enum arm_mode arm_mode(const struct arm_cpu *cpu)
{
    return cpu->state.control & PSR_MODE;
}

static inline bool arm_is_privileged(const struct arm_cpu *cpu)
{
    return arm_mode(cpu) != MODE_USER;
}

/* modes.c */
bool arm_condition_holds(const struct arm_cpu *cpu, uint32_t condition);
uint32_t arm_cpsr(const struct arm_cpu *cpu);

/* Tells Unicorn what it translates by: the privilege, the byte order and CPACR. */
void arm_configure(struct arm_cpu *cpu);

/* A mode that the core lacks leaves the mode as it is. */
void arm_set_cpsr(struct arm_cpu *cpu, uint32_t value);

/* NULL in User and System mode, and in one that the core lacks. */
uint32_t *arm_spsr(struct arm_cpu *cpu, uint32_t mode);
uint32_t *arm_banked(struct arm_cpu *cpu, uint32_t mode, uint32_t number);

/* isa.c */
extern const struct isa arm_isa;

/* Reads the instruction at `address`, in the current state. Returns its size, or 0 if it cannot. */
uint32_t arm_fetch(struct arm_cpu *cpu, uint32_t address, uint32_t *encoding);

/* execute.c: the instruction that the engine has stopped before. */
void arm_execute(struct arm_cpu *cpu);
void arm_retire(struct arm_cpu *cpu);

/* cp15.c. Returns false if the instruction is undefined, and otherwise retires it. */
void arm_reset_cp15(struct arm_cpu *cpu);
bool arm_execute_cp15(struct arm_cpu *cpu, uint32_t word);
void arm_maintain(struct engine *engine, uint64_t pc);

/* mmu.c */
bool arm_walk(struct engine *engine, uint64_t address, enum access_type type,
              enum accessor accessor, struct mapping *mapping);

/* traps.c: an exception is raised for the instruction at the PC, and taken in the next run. */
void arm_raise(struct arm_cpu *cpu, struct arm_fault fault);
void arm_take_pending(struct arm_cpu *cpu);
void arm_take_interrupt(struct arm_cpu *cpu, uint32_t line);

/* disassembler.c */
uint32_t arm_disassemble(struct core *core, uint64_t pc, char *text, size_t size);
void arm_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                  struct classification *classification);
struct classification arm_classify_decoded(const cs_insn *instruction);

/* registers.c */
extern const struct core_register arm_register_table[];
uint64_t arm_read_register(struct core *core, uint32_t number);
bool arm_write_register(struct core *core, uint32_t number, uint64_t value);

#endif
