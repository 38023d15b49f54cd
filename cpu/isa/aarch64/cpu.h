/* The AArch64 core's state, and what its files offer each other. */
#ifndef CPU_ISA_AARCH64_CPU_H
#define CPU_ISA_AARCH64_CPU_H

#include "cpu/isa/aarch64/aarch64.h"
#include "cpu/isa/aarch64/decode.h"
#include "cpu/isa/aarch64/system_registers.h"
#include "cpu/isa/risc/capstone.h"

enum {
    PSTATE_SP = 1 << 0,
    PSTATE_AARCH32 = 1 << 4,
    PSTATE_F = 1 << 6,
    PSTATE_I = 1 << 7,
    PSTATE_A = 1 << 8,
    PSTATE_D = 1 << 9,
    PSTATE_IL = 1 << 20,
    PSTATE_SS = 1 << 21,
    PSTATE_PAN = 1 << 22,
    PSTATE_UAO = 1 << 23,

    SCTLR_M = 1 << 0,
    SCTLR_A = 1 << 1,
    SCTLR_UMA = 1 << 9,
    SCTLR_DZE = 1 << 14,
    SCTLR_UCT = 1 << 15,
    SCTLR_NTWI = 1 << 16,
    SCTLR_WXN = 1 << 19,
    SCTLR_SPAN = 1 << 23,
    SCTLR_BIG_ENDIAN = 3 << 24,
    SCTLR_UCI = 1 << 26,

    MDCR_TPMCR = 1 << 5,
    MDCR_TPM = 1 << 6,
    MDCR_TDE = 1 << 8,
    MDCR_TDA = 1 << 9,
    MDCR_TDOSA = 1 << 10,
};

/* As in ESR. Where there are two, the next number is for an exception that stays at its level. */
enum exception_class {
    CLASS_UNKNOWN = 0x00,
    CLASS_WFI = 0x01,
    CLASS_FLOAT = 0x07,
    CLASS_ILLEGAL_STATE = 0x0e,
    CLASS_SVC = 0x15,
    CLASS_HVC = 0x16,
    CLASS_SMC = 0x17,
    CLASS_SYSTEM = 0x18,
    CLASS_FETCH_ABORT = 0x20,
    CLASS_MISALIGNED_PC = 0x22,
    CLASS_DATA_ABORT = 0x24,
    CLASS_BREAKPOINT = 0x30,
    CLASS_STEP = 0x32,
    CLASS_WATCHPOINT = 0x34,
    CLASS_BRK = 0x3c,
};

/* The details of an abort. The first five have the level of the table added. */
enum {
    FAULT_ADDRESS_SIZE = 0x00,
    FAULT_TRANSLATION = 0x04,
    FAULT_ACCESS_FLAG = 0x08,
    FAULT_PERMISSION = 0x0c,
    FAULT_EXTERNAL_WALK = 0x14,
    FAULT_EXTERNAL = 0x10,
    FAULT_ALIGNMENT = 0x21,
    FAULT_DEBUG = 0x22,
    FAULT_WRITE = 1 << 6,
    FAULT_IN_FIRST_WALK = 1 << 7,
};

struct exception {
    bool is_raised;
    enum exception_class kind;
    uint32_t details;      /* ESR's ISS */
    uint32_t least_level;  /* that may take it: 2 for a trap to the hypervisor */
    uint64_t address;      /* for FAR */
    uint64_t intermediate; /* for HPFAR */
};

struct aarch64_state {
    uint32_t control; /* PSTATE, apart from the flags and DAIF */
    bool has_el2;
    bool halted;
    bool has_read_time; /* since the last yield or wfe */
    bool has_breakpoints;
    uint8_t watched_levels; /* a bit for each that an enabled watchpoint names */
    struct exception pending;

    /* Copies of two of the PMU's registers, which say who may use the others. */
    uint32_t pmuserenr;
    uint32_t mdcr;
};

struct aarch64_cpu {
    struct risc risc;
    const struct aarch64_chip *chip;
    const struct aarch64_view *view;
    struct aarch64_general *general; /* these two are the view's */
    uint64_t *words;
    struct aarch64_state state;

    struct exception fault; /* why the last translation failed */
    uint32_t pending_masks; /* the bits of DAIF for the interrupts that are requested */

    /* EL1 may have pages of EL0's in this range in its TLB, which setting PAN has to drop. */
    uint64_t exposed_start;
    uint64_t exposed_end;

    struct capstone capstone;
    char command_line[sizeof((struct core_start){0}.command_line)];
};

static inline struct aarch64_cpu *aarch64_of(void *engine_or_core)
{
    return engine_or_core;
}

static inline uint32_t aarch64_level(const struct aarch64_cpu *cpu)
{
    return (cpu->state.control & PSTATE_EL) >> PSTATE_EL_SHIFT;
}

/* The bits of HCR_EL2 that act on the current level. */
static inline uint64_t aarch64_hcr(const struct aarch64_cpu *cpu)
{
    return aarch64_level(cpu) < 2 ? cpu->words[HCR_EL2] : 0;
}

/* The register that an instruction names in its lowest bits, where 31 is the zero register. */
static inline uint64_t aarch64_operand(const struct aarch64_cpu *cpu, uint32_t word)
{
    return bits(word, 4, 0) != 31 ? cpu->general->x[bits(word, 4, 0)] : 0;
}

/* pstate.c */
uint32_t aarch64_pstate(const struct aarch64_cpu *cpu);
/* Whether the core has the level and the stack pointer that a value of PSTATE names. */
bool aarch64_has_mode(const struct aarch64_cpu *cpu, uint32_t pstate);
void aarch64_set_pstate(struct aarch64_cpu *cpu, uint32_t value);
/* Tells the translator of a change to PSTATE or to a register that enables or traps. */
void aarch64_configure(struct aarch64_cpu *cpu);
/* The level that floating point traps to, or 0. */
uint32_t aarch64_float_trap(const struct aarch64_cpu *cpu);
bool aarch64_condition_holds(const struct aarch64_cpu *cpu, uint32_t condition);

/* isa.c */
extern const struct isa aarch64_isa;

/* execute.c: the instruction that the engine has stopped before. */
void aarch64_execute(struct aarch64_cpu *cpu);
void aarch64_retire(struct aarch64_cpu *cpu);

/* system.c and operations.c: each of the first two retires its instruction or raises an exception.
 */
void aarch64_move_system_register(struct aarch64_cpu *cpu, uint32_t word);
void aarch64_do_system_operation(struct aarch64_cpu *cpu, uint32_t word);
void aarch64_reset_system_registers(struct aarch64_cpu *cpu);
void aarch64_maintain(struct engine *engine, uint64_t pc);

/* mmu.c */
bool aarch64_walk(struct engine *engine, uint64_t address, enum access_type type,
                  enum accessor accessor, struct mapping *mapping);
uint64_t aarch64_address_space(struct engine *engine);
/* The address without the top byte that the current level ignores, if it does. */
uint64_t aarch64_untag(const struct aarch64_cpu *cpu, uint64_t address);
/* What `at` puts in PAR_EL1. */
uint64_t aarch64_probe(struct aarch64_cpu *cpu, uint64_t address, uint32_t level, bool is_write,
                       bool wants_second_stage);
void aarch64_hide_user_pages(struct aarch64_cpu *cpu);

/* traps.c: an exception is raised for the instruction at the PC, and taken in the next run. */
void aarch64_raise(struct aarch64_cpu *cpu, struct exception exception);
void aarch64_raise_undefined(struct aarch64_cpu *cpu);
/* Traps a system instruction to a level. */
void aarch64_trap_system(struct aarch64_cpu *cpu, uint32_t word, uint32_t level);
void aarch64_take(struct aarch64_cpu *cpu, struct exception exception);
uint32_t aarch64_open_lines(const struct aarch64_cpu *cpu);
/* Takes one of the `lines` that is open or a virtual interrupt, and returns whether there was one.
 */
bool aarch64_take_interrupt(struct aarch64_cpu *cpu, uint32_t lines);

/* debug.c */
/* Whether a debug exception might come, so that each instruction has to be looked at. */
bool aarch64_is_debugged(const struct aarch64_cpu *cpu);
bool aarch64_is_stepping(const struct aarch64_cpu *cpu);
/* The debug exception, if any, that comes before the instruction at the PC. */
struct exception aarch64_debug_exception(struct aarch64_cpu *cpu);
void aarch64_update_debug_points(struct aarch64_cpu *cpu);
/* Whether a watchpoint might fire at this level. */
bool aarch64_is_watched(const struct aarch64_cpu *cpu);
bool aarch64_check_access(struct engine *engine, const struct access *access, bool is_store);

/* disassembler.c */
uint32_t aarch64_disassemble(struct core *core, uint64_t pc, char *text, size_t size);
void aarch64_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                      struct classification *classification);
struct classification aarch64_classify_decoded(const cs_insn *instruction);

/* registers.c */
extern const struct core_register aarch64_register_table[];
uint64_t aarch64_read_register(struct core *core, uint32_t number);
bool aarch64_write_register(struct core *core, uint32_t number, uint64_t value);

#endif
