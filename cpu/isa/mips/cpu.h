/* The MIPS core's state, and what its files offer each other. */
#ifndef CPU_ISA_MIPS_CPU_H
#define CPU_ISA_MIPS_CPU_H

#include "cpu/isa/mips/decode.h"
#include "cpu/isa/mips/mips.h"
#include "cpu/isa/risc/capstone.h"
#include "cpu/unicorn/registers/mips.h"

enum { TLB_ENTRIES = 64, CYCLES_PER_COUNT = 2, VPE_COUNT = 2, TC_COUNT = 9 };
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

    MVPCONTROL_EVP = 1 << 0,
    MVPCONTROL_VPC = 1 << 1,
    VPECONTROL_TARGET = 0xff,
    VPECONTROL_TE = 1 << 15,
    VPECONTROL_EXCEPTION = 7 << 16,
    VPECONTROL_YSI = 1 << 21,
    VPECONF0_VPA = 1 << 0,
    VPECONF0_MVP = 1 << 1,
    VPECONF0_XTC_SHIFT = 21,
    VPECONF0_XTC = 0xff << VPECONF0_XTC_SHIFT,

    TCSTATUS_IXMT = 1 << 10,
    TCSTATUS_A = 1 << 13,
    TCSTATUS_DA = 1 << 15,
    TCSTATUS_DT = 1 << 20,

    /* What a TC has of its own in its VPE's Status. */
    STATUS_OF_TC = STATUS_KSU | STATUS_MX | STATUS_CU0 | STATUS_CU1,
};

#define AT(number, select) ((number)*8 + (select)) /* the address of a CP0 register */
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
    EXCEPTION_THREAD = 25,
    EXCEPTION_DSP_DISABLED,
};

struct mips_fault {
    enum mips_exception code;
    uint32_t address;        /* or the coprocessor's number, or the kind of thread exception */
    pmusim_event_set refill; /* the event, if no TLB entry matched */
    bool has_retired;        /* a syscall has, though EPC is to point at it */
};

/* The CP0 registers of a VPE that hold a value. */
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
    CP0_MVPCONF0,
    CP0_MVPCONF1,
    CP0_VPECONTROL,
    CP0_VPECONF0,
    CP0_VPECONF1,
    CP0_YQMASK,
    CP0_VPESCHEDULE,
    CP0_VPEOPT,
    CP0_SRSCONF0,
    CP0_REGISTER_COUNT,
};

struct mips_tlb_entry {
    uint32_t mask;
    uint32_t high;
    uint32_t low[2];
    bool is_used;
};

/* A virtual processing element: to an operating system, a processor. */
struct mips_vpe {
    uint32_t cp0[CP0_REGISTER_COUNT];
    struct mips_tlb_entry tlb[TLB_ENTRIES];
    uint64_t count_time;
    uint64_t compare_time; /* when Count next reaches Compare */
    uint32_t lines;        /* those that are its own, as the last run saw them */
};

/* The values of TCStatus.RNST. */
enum mips_block { BLOCK_NONE, BLOCK_WAIT, BLOCK_YIELD };

/* A thread context. While it is the current one, the first four members are out of date. */
struct mips_tc {
    struct mips_thread registers;
    struct mips_fpu fpu;
    uint32_t status; /* STATUS_OF_TC */
    uint32_t asid;

    uint32_t vpe;
    uint32_t flags; /* TCSTATUS_* */
    bool is_halted;
    enum mips_block block;
    uint32_t qualifiers; /* that its yield waits for */
    uint32_t context;
    uint32_t schedule;
    uint32_t completed; /* instructions, up to the start of its slice */
};

struct mips_state {
    struct mips_vpe vpes[VPE_COUNT];
    struct mips_tc tcs[TC_COUNT];
    uint32_t tc; /* the current one, and its VPE */
    uint32_t vpe;
    uint32_t mvp_control;
    uint32_t counters_vpe; /* which gets their interrupt */

    bool has_threads; /* the guest has touched a TC, so the current one may have to change */
    struct pmusim_thread told;   /* to the machine, last time */
    uint64_t slice_end;          /* a time */
    uint64_t slice_instructions; /* the total at its start */

    bool is_linked; /* by ll */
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

static inline struct mips_vpe *mips_vpe(struct mips_cpu *cpu)
{
    return &cpu->state.vpes[cpu->state.vpe];
}

static inline struct mips_tc *mips_tc(struct mips_cpu *cpu)
{
    return &cpu->state.tcs[cpu->state.tc];
}

static inline enum pmusim_level mips_level(const struct mips_cpu *cpu)
{
    static const enum pmusim_level by_ksu[] = {PMUSIM_KERNEL, PMUSIM_SUPERVISOR, PMUSIM_USER,
                                               PMUSIM_USER};
    uint32_t status = cpu->state.vpes[cpu->state.vpe].cp0[CP0_STATUS];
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
void mips_check_timer(struct mips_vpe *vpe, uint64_t now);

/* Cause, with the bits that follow a line. */
uint32_t mips_cause(const struct mips_vpe *vpe);

/* By their addresses, as mfc0 and mtc0 reach them. */
uint32_t mips_move_from(struct mips_cpu *cpu, uint32_t address);
void mips_move_to(struct mips_cpu *cpu, uint32_t address, uint32_t value, bool is_master);

/* threads.c: which thread context runs. */
void mips_reset_threads(struct mips_cpu *cpu);

/* Makes another TC the current one, and tells nobody. */
void mips_enter_tc(struct mips_cpu *cpu, uint32_t number);
void mips_bind_tc(struct mips_cpu *cpu, uint32_t vpe);
uint64_t mips_slice_instructions(const struct mips_cpu *cpu);

/* The inputs for which a yield can wait. */
uint32_t mips_qualifiers(const struct mips_vpe *vpe);

/* The bits of Cause.IP that would let some TC of this VPE go on. */
uint32_t mips_awaited_interrupts(const struct mips_cpu *cpu, uint32_t vpe);

enum mips_choice { THREAD_GOES_ON, THREAD_HAS_CHANGED, THREADS_ARE_IDLE };
enum mips_choice mips_choose_thread(struct mips_cpu *cpu, uint64_t now);

/* mt.c: the MT extension's registers and instructions. The first two return false for an address
 * that is not of a TC's register or of MVPControl. */
bool mips_read_mt(struct mips_cpu *cpu, uint32_t address, uint32_t *value);
bool mips_write_mt(struct mips_cpu *cpu, uint32_t address, uint32_t value, bool is_master);
void mips_move_thread_register(struct mips_cpu *cpu, uint32_t word, bool is_write);
void mips_fork(struct mips_cpu *cpu, uint32_t word);
void mips_yield(struct mips_cpu *cpu, uint32_t word);

static inline bool mips_is_master(struct mips_cpu *cpu)
{
    return (mips_vpe(cpu)->cp0[CP0_VPECONF0] & VPECONF0_MVP) != 0;
}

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
