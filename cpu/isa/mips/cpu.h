/* The MIPS core's state, and what its files offer each other. */
#ifndef CPU_ISA_MIPS_CPU_H
#define CPU_ISA_MIPS_CPU_H

#include "cpu/isa/mips/decode.h"
#include "cpu/isa/mips/mips.h"
#include "cpu/isa/risc/capstone.h"
#include "cpu/unicorn/registers/mips.h"

enum { TLB_ENTRIES = 64, CYCLES_PER_COUNT = 2 };
enum { REGISTER_V0 = 2, REGISTER_A0 = 4, REGISTER_T9 = 25, REGISTER_SP = 29 };

enum {
    STATUS_IE = 1 << 0,
    STATUS_EXL = 1 << 1,
    STATUS_ERL = 1 << 2,
    STATUS_KSU = 3 << 3,
    STATUS_BEV = 1 << 22,
    STATUS_MX = 1 << 24,
    STATUS_FR = 1 << 26,
    STATUS_CU0 = 1 << 28,
    STATUS_CU1 = 1 << 29,

    INTERRUPT_BITS = 0xff00, /* Status.IM and Cause.IP */
    INTERRUPT_7 = 0x8000,    /* the timer's and the counters' */

    CAUSE_CODE = 0x1f << 2,
    CAUSE_IV = 1 << 23,
    CAUSE_PCI = 1 << 26,
    CAUSE_DC = 1 << 27,
    CAUSE_CE = 3 << 28,
    CAUSE_TI = 1 << 30,

    ENTRYHI_ASID = 0xff,
};

#define CAUSE_BD (1U << 31)
#define ENTRYHI_VPN2 0xffffe000U

enum mips_exception {
    EXCEPTION_INTERRUPT,
    EXCEPTION_MODIFIED,
    EXCEPTION_TLB_LOAD,
    EXCEPTION_TLB_STORE,
    EXCEPTION_ADDRESS_LOAD,
    EXCEPTION_ADDRESS_STORE,
    EXCEPTION_BUS_FETCH,
    EXCEPTION_SYSCALL = 8,
    EXCEPTION_BREAK,
    EXCEPTION_RESERVED,
    EXCEPTION_COPROCESSOR,
    EXCEPTION_OVERFLOW,
    EXCEPTION_TRAP,
    EXCEPTION_FLOAT = 15,
    EXCEPTION_DSP_DISABLED = 26,
};

struct mips_fault {
    enum mips_exception code;
    uint32_t address;        /* or the coprocessor's number */
    pmusim_event_set refill; /* the event, if no TLB entry matched */
    bool has_retired;        /* a syscall has, though EPC is to point at it */
};

/* The CP0 registers that hold a value. */
enum cp0_register {
    CP0_INDEX,
    CP0_RANDOM,
    CP0_ENTRYLO0,
    CP0_ENTRYLO1,
    CP0_CONTEXT,
    CP0_PAGEMASK,
    CP0_WIRED,
    CP0_HWRENA,
    CP0_BADVADDR,
    CP0_COUNT, /* at `count_time` */
    CP0_ENTRYHI,
    CP0_COMPARE,
    CP0_STATUS,
    CP0_INTCTL,
    CP0_SRSCTL,
    CP0_CAUSE, /* without the bits that follow a line */
    CP0_EPC,
    CP0_PRID,
    CP0_EBASE,
    CP0_CONFIG,
    CP0_CONFIG1,
    CP0_CONFIG2,
    CP0_CONFIG3,
    CP0_CONFIG7,
    CP0_LLADDR,
    CP0_ERRCTL,
    CP0_ITAGLO,
    CP0_DTAGLO,
    CP0_ERROREPC,
    CP0_REGISTER_COUNT,
};

struct mips_tlb_entry {
    uint32_t mask;
    uint32_t high;
    uint32_t low[2];
    bool is_used;
};

struct mips_state {
    uint32_t cp0[CP0_REGISTER_COUNT];
    struct mips_tlb_entry tlb[TLB_ENTRIES];
    uint64_t count_time;
    uint64_t compare_time; /* when Count next reaches Compare */
    uint32_t lines;        /* as the last run saw them */
    bool is_linked;        /* by ll */
    bool halted;
    bool has_exception;
    struct mips_fault exception;
};

struct mips_cpu {
    struct risc risc;
    struct mips_view unicorn;
    struct mips_state state;
    struct mips_fault fault; /* why the last translation failed */
    struct capstone capstone;
    struct delayed_branch suspended; /* a debugger has moved the PC out of its slot */
};

static inline struct mips_cpu *mips_of(void *engine_or_core)
{
    return engine_or_core;
}

static inline enum pmusim_level mips_level(const struct mips_cpu *cpu)
{
    static const enum pmusim_level by_ksu[] = {PMUSIM_KERNEL, PMUSIM_SUPERVISOR, PMUSIM_USER,
                                               PMUSIM_USER};
    uint32_t status = cpu->state.cp0[CP0_STATUS];
    return (status & STATUS_EXL)   ? PMUSIM_EXCEPTION_LEVEL
           : (status & STATUS_ERL) ? PMUSIM_KERNEL
                                   : by_ksu[bits(status, 4, 3)];
}

static inline bool mips_is_kernel(const struct mips_cpu *cpu)
{
    return mips_level(cpu) != PMUSIM_USER && mips_level(cpu) != PMUSIM_SUPERVISOR;
}

static inline void mips_set_register(struct mips_cpu *cpu, uint32_t number, uint32_t value)
{
    cpu->unicorn.thread->general[number] = number != 0 ? value : 0;
}

/* isa.c */
extern const struct isa mips_isa;

/* False if the guest cannot fetch it. */
bool mips_fetch(struct mips_cpu *cpu, uint32_t pc, uint32_t *word);

/* branches.c: where the branch at `pc` would go with the registers as they are. */
struct delayed_branch mips_resolve_branch(const struct mips_cpu *cpu, uint32_t pc, uint32_t word);
void mips_execute_branch(struct mips_cpu *cpu, uint32_t word);

/* execute.c: the instruction that the engine has stopped before. */
void mips_execute(struct mips_cpu *cpu);
void mips_retire(struct mips_cpu *cpu);

/* The address of a load, a store or a cache operation. */
uint32_t mips_operand_address(const struct mips_cpu *cpu, uint32_t word);

/* cp0.c */
void mips_reset_cp0(struct mips_cpu *cpu);
void mips_execute_cp0(struct mips_cpu *cpu, uint32_t word);
uint32_t mips_read_cp0(struct mips_cpu *cpu, enum cp0_register number);
void mips_write_cp0(struct mips_cpu *cpu, enum cp0_register number, uint32_t value);
void mips_set_status(struct mips_cpu *cpu, uint32_t status);
void mips_check_timer(struct mips_cpu *cpu, uint64_t now);

/* tlb.c */
uint64_t mips_address_space(struct engine *engine);
bool mips_walk(struct engine *engine, uint64_t address, enum access_type type,
               enum accessor accessor, struct mapping *mapping);
void mips_read_tlb(struct mips_cpu *cpu);
void mips_write_tlb(struct mips_cpu *cpu, uint32_t index);
void mips_probe_tlb(struct mips_cpu *cpu);

/* traps.c: an exception is raised for the instruction at the PC, and taken in the next run. */
void mips_raise(struct mips_cpu *cpu, struct mips_fault fault);
void mips_raise_unicorns(struct mips_cpu *cpu);
void mips_take_exception(struct mips_cpu *cpu);
void mips_take_interrupt(struct mips_cpu *cpu, uint32_t lines);

/* disassembler.c */
uint32_t mips_disassemble(struct core *core, uint64_t pc, char *text, size_t size);
void mips_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                   struct classification *classification);
struct classification mips_classify_decoded(const cs_insn *instruction);

/* registers.c */
extern const struct core_register mips_register_table[];
uint64_t mips_read_register(struct core *core, uint32_t number);
bool mips_write_register(struct core *core, uint32_t number, uint64_t value);

#endif
