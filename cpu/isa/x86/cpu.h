/* The x86 core's state, and what its files offer each other. */
#ifndef CPU_ISA_X86_CPU_H
#define CPU_ISA_X86_CPU_H

#include "cpu/isa/x86/architecture.h"
#include "cpu/isa/x86/chips.h"
#include "cpu/isa/x86/summary.h"
#include "cpu/isa/x86/vector/ieee.h"
#include "cpu/isa/x86/x87/x87.h"
#include "cpu/unicorn/access.h"
#include "cpu/unicorn/follow.h"
#include "cpu/unicorn/registers/x86.h"
#include "cpu/unicorn/retire.h"

struct x86_fault {
    uint8_t vector;
    uint32_t error_code;
    uint64_t address; /* of a page fault */
};

/* An instruction and the trap that it causes are separate steps, since a limit may fall between. */
enum x86_pending {
    PENDING_NOTHING,
    PENDING_EXCEPTION, /* `exception` is to be delivered */
    PENDING_ENTRY,     /* `entry` has been made by int, and is to be counted */
};

enum { X86_PLAIN_MSR_COUNT = 64 };

/* The architectural state that Unicorn does not hold. */
struct x86_state {
    bool halted;
    enum x86_pending pending;
    struct x86_fault exception;
    struct pmusim_trap entry;
    uint64_t
        into_pc; /* if `into` made that entry, which is no branch to record by itself; else 0 */
    uint64_t tsc_offset;
    uint64_t tsc_aux;
    uint64_t xss;    /* always 0, since no component is the supervisor's */
    uint64_t random; /* the state of rdrand's generator */
    uint64_t debug[8];
    uint32_t debug_traps; /* the bits that the next #DB will set in DR6 */

    /* Each of these is what x86_retired was when something happened that lasts until the next
     * instruction retires. So no translation has to clear RF, or depends on it. */
    uint64_t resumed_at;      /* RF was set */
    uint64_t stack_loaded_at; /* by mov or pop */

    uint32_t task_selector; /* to notice that Unicorn has switched tasks */
    uint64_t plain_msrs[X86_PLAIN_MSR_COUNT];
};

struct x86_disassembler;

struct x86_cpu {
    struct engine engine;
    struct core_ops ops;
    const struct x86_chip *chip;
    struct x86_registers *regs;
    struct x86_call_registers *calls;
    struct x87_registers *x87;
    struct x87_run x87_run; /* the instruction that is between its two halves */
    union vector *ymm;
    uint32_t *mxcsr;
    uint64_t *xcr0;
    uint16_t reciprocals[2][IEEE_INTERVALS]; /* as ieee_reciprocal has found them */
    struct x86_state state;
    struct x86_disassembler *disassembler;
    uint64_t defined_cr4;
    bool has_gigabyte_pages;
    bool is_debugger_writing;   /* so SMAP does not apply */
    struct x86_decoded checked; /* the instruction with TRAIT_CHECKED that is being stepped */
    uint32_t checked_accesses;  /* how many it has made */
    struct x86_fault fault;     /* why the last function that can fault returned false */
};

static inline struct x86_cpu *x86_of(struct engine *engine)
{
    return (struct x86_cpu *)engine;
}

static inline uint32_t x86_cpl(const struct x86_cpu *cpu)
{
    return cpu->regs->mode & MODE_CPL;
}

static inline enum pmusim_level x86_level(const struct x86_cpu *cpu)
{
    return x86_cpl(cpu) == 0 ? PMUSIM_KERNEL : PMUSIM_USER;
}

static inline uint8_t x86_code_size(const struct x86_cpu *cpu)
{
    return (cpu->regs->mode & MODE_CODE_64) ? 8 : (cpu->regs->mode & MODE_CODE_32) ? 4 : 2;
}

/* In real and virtual-8086 mode. */
static inline bool x86_has_real_addresses(const struct x86_cpu *cpu)
{
    return (cpu->regs->cr[0] & CR0_PE) == 0 || (cpu->regs->flags & FLAG_VM) != 0;
}

static inline uint64_t x86_size_mask(uint32_t bytes)
{
    return UINT64_MAX >> (64 - 8 * bytes);
}

static inline uint64_t x86_pc(const struct x86_cpu *cpu)
{
    return cpu->regs->segments[CS].base + cpu->regs->ip;
}

static inline bool x86_is_canonical(uint64_t address)
{
    return (address >> 47) == 0 || (address >> 47) == 0x1ffff;
}

/* One more than the number of instructions that have retired. */
static inline uint64_t x86_retired(const struct x86_cpu *cpu)
{
    const uint64_t *counts = cpu->engine.core.totals.count[PMUSIM_INSTRUCTIONS];
    return counts[PMUSIM_USER] + counts[PMUSIM_KERNEL] + 1;
}

/* With RF, which `regs` lacks. */
static inline uint64_t x86_flags(const struct x86_cpu *cpu)
{
    return cpu->regs->flags | (cpu->state.resumed_at == x86_retired(cpu) ? FLAG_RF : 0);
}

static inline void x86_set_resume_flag(struct x86_cpu *cpu, bool is_set)
{
    cpu->state.resumed_at = is_set ? x86_retired(cpu) : 0;
}

static inline bool x86_has_breakpoints(const struct x86_cpu *cpu)
{
    return (cpu->state.debug[7] & DR7_ENABLES) != 0;
}

/* Records a fault and returns false. */
static inline bool x86_fault(struct x86_cpu *cpu, enum x86_vector vector, uint32_t error_code)
{
    cpu->fault = (struct x86_fault){.vector = (uint8_t)vector, .error_code = error_code};
    return false;
}

/* start.c */

void x86_start(struct core *core, const struct core_start *boot);

/* topology.c */

/* Fills in what a leaf of CPUID says of this CPU's place in the machine, and of its APIC. */
void x86_add_topology(const struct x86_cpu *cpu, uint32_t subleaf, struct cpuid_leaf *leaf);

/* isa.c */

extern const struct isa x86_isa;

/* As x86_decode, for this chip in its current mode. */
bool x86_decode_for(const struct x86_cpu *cpu, const uint8_t *bytes, size_t available,
                    struct x86_decoded *decoded);

/* The linear address of the operand in memory of the instruction at `pc`. */
uint64_t x86_operand_address(const struct x86_cpu *cpu, uint64_t pc,
                             const struct x86_decoded *decoded);

/* protection.c */

/* Derives the MODE_CHECKS bits, after segments may have changed. */
void x86_review_segments(struct x86_cpu *cpu);

/* Whether the instruction needs TRAIT_CHECKED in the current mode. */
bool x86_needs_checks(const struct x86_cpu *cpu, const struct x86_decoded *decoded,
                      bool has_accesses);

/* By the segment's type and limit, outside 64-bit code. */
bool x86_segment_allows(const struct x86_cpu *cpu, const struct x86_segment *segment,
                        uint32_t offset, uint32_t size, bool is_store);

/* Everything that can be wrong with an access, but for its pages. */
bool x86_check_operand(struct x86_cpu *cpu, enum x86_segment_register number, uint64_t linear,
                       uint32_t size, uint32_t alignment, bool is_store);

/* Members of struct isa. */
bool x86_check_instruction(struct engine *engine);
bool x86_check_access(struct engine *engine, const struct access *access, bool is_store);
bool x86_refuses_target(struct engine *engine);

/* control.c */

uint64_t x86_defined_cr4(const struct x86_chip *chip);
bool x86_accepts_control(const struct x86_cpu *cpu, uint32_t number, uint64_t value);
bool x86_execute_invpcid(struct x86_cpu *cpu, const struct x86_decoded *decoded);

/* debug.c */

/* Has the engine check each instruction that has a breakpoint. */
void x86_stop_at_breakpoints(struct x86_cpu *cpu);
bool x86_check_breakpoints(struct x86_cpu *cpu);

/* The bits of DR6 for the watchpoints that an access would hit. */
uint32_t x86_find_watchpoints(const struct x86_cpu *cpu, uint64_t linear, uint32_t size,
                              bool is_store);

/* These add to `debug_traps`: for an access to a port, for an instruction that has run with TF set,
 * and for the T bit of a task that has been switched to. */
void x86_note_port(struct x86_cpu *cpu, uint32_t port, uint32_t size);
void x86_end_single_step(struct x86_cpu *cpu, bool took_branch);
void x86_end_task_switch(struct x86_cpu *cpu);

void x86_enter_debug_handler(struct x86_cpu *cpu);
bool x86_execute_move_debug(struct x86_cpu *cpu, const struct x86_decoded *decoded);

/* coprocessor.c */

void x86_connect_x87(struct x86_cpu *cpu, const struct x86_view *view);

/* mmu.c */

static inline enum accessor x86_accessor_for(uint32_t cpl)
{
    return cpl == 3 ? AS_USER : AS_SUPERVISOR;
}

/* Members of struct isa. */
uint64_t x86_address_space(struct engine *engine);
bool x86_walk(struct engine *engine, uint64_t linear, enum access_type type, enum accessor accessor,
              struct mapping *mapping);

/* Up to 8 bytes, to or from RAM or a device. */
bool x86_load(struct x86_cpu *cpu, uint64_t linear, uint32_t size, enum accessor accessor,
              uint64_t *value);
bool x86_store(struct x86_cpu *cpu, uint64_t linear, uint32_t size, enum accessor accessor,
               uint64_t value);

/* As `map_virtual` in struct core_ops. */
uint8_t *x86_map(struct core *core, uint64_t linear, size_t size);

/* Returns false if not all of the instruction can be fetched. */
bool x86_decode_at(struct x86_cpu *cpu, uint64_t pc, struct x86_decoded *decoded);

/* segments.c */

uint64_t x86_linear(const struct x86_cpu *cpu, enum x86_segment_register segment, uint64_t offset);
uint64_t x86_stack_pointer(const struct x86_cpu *cpu);
uint32_t x86_dpl(const struct x86_segment *segment);
uint32_t x86_system_type(uint32_t flags); /* above 15 for code and data */

/* A null selector, or one beyond its table, raises `vector`. */
bool x86_read_descriptor(struct x86_cpu *cpu, uint32_t selector, enum x86_vector vector,
                         struct x86_segment *segment);
bool x86_set_descriptor_flags(struct x86_cpu *cpu, struct x86_segment *segment, uint32_t flags);
bool x86_read_stack_descriptor(struct x86_cpu *cpu, uint32_t selector, uint32_t cpl,
                               struct x86_segment *segment);

struct x86_segment x86_flat_segment(uint32_t selector, uint32_t flags);

/* Derives the mode bits, after segments have been changed. */
void x86_enter_ring(struct x86_cpu *cpu, uint32_t cpl);

/* gates.c and tasks.c */

enum x86_source {
    SOURCE_EXCEPTION,
    SOURCE_SOFTWARE,
    SOURCE_EXTERNAL,
};

struct x86_event {
    enum x86_source source;
    uint8_t vector;
    bool has_error_code;
    uint32_t error_code;
    uint64_t return_ip;
};

/* These change no register if they fail, unless a new task has begun and the fault is its own. */
bool x86_pass_gate(struct x86_cpu *cpu, const struct x86_event *event);
bool x86_switch_task(struct x86_cpu *cpu, uint32_t selector, const struct x86_event *event);

/* traps.c */

void x86_raise(struct x86_cpu *cpu, struct x86_fault fault);

void x86_take_pending(struct x86_cpu *cpu);
void x86_take_interrupt(struct x86_cpu *cpu, uint32_t line);

/* The two halves of a trap's record, from before and after the handler is entered. */
struct pmusim_trap x86_begin_trap(struct x86_cpu *cpu, enum pmusim_trap_kind kind, uint32_t vector,
                                  uint64_t return_ip);
void x86_end_trap(const struct x86_cpu *cpu, struct pmusim_trap *trap);

/* execute.c: the instructions that the core executes itself */

void x86_execute(struct x86_cpu *cpu);
void x86_retire(struct x86_cpu *cpu, const struct x86_decoded *decoded);
void x86_set_register(struct x86_cpu *cpu, uint32_t number, uint32_t size, uint64_t value);

/* io.c */

bool x86_execute_port(struct x86_cpu *cpu, const struct x86_decoded *decoded);
bool x86_execute_port_string(struct x86_cpu *cpu, const struct x86_decoded *decoded);

/* msr.c */

void x86_reset_msrs(struct x86_cpu *cpu);
uint64_t x86_tsc(const struct x86_cpu *cpu);
bool x86_read_msr(struct x86_cpu *cpu, uint32_t number, uint64_t *value);
bool x86_probe_msr(struct x86_cpu *cpu, uint32_t number, uint64_t value);
void x86_write_msr(struct x86_cpu *cpu, uint32_t number, uint64_t value);

/* vector/system.c */

void x86_reset_vectors(struct x86_cpu *cpu, bool is_64_bit);
bool x86_execute_xcr(struct x86_cpu *cpu, const struct x86_decoded *decoded);
bool x86_execute_random(struct x86_cpu *cpu, const struct x86_decoded *decoded);

/* Adds to a leaf of CPUID what depends on CR4 and XCR0. */
void x86_add_vector_state(const struct x86_cpu *cpu, uint32_t subleaf, struct cpuid_leaf *leaf);

/* Warns if the instruction at the PC raises #UD only because AVX-512 is not modelled. */
void x86_explain_undefined(struct x86_cpu *cpu, const struct x86_decoded *decoded);

/* disassembler.c */

struct x86_disassembler *x86_disassembler_open(void);
void x86_disassembler_close(struct x86_disassembler *disassembler);
void x86_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                  struct classification *classification);

/* Returns the instruction's size, or 0 if it cannot be read. */
uint32_t x86_disassemble(struct x86_cpu *cpu, uint64_t pc, char *text, size_t size);

/* registers.c */

extern const struct core_register x86_register_table[];
extern const struct core_register x86_avx_register_table[];
uint64_t x86_read_register(struct core *core, uint32_t number);
bool x86_write_register(struct core *core, uint32_t number, uint64_t value);

/* dump.c */

void x86_dump(struct core *core, FILE *out);

/* strings.c: members of struct isa. */
uint64_t x86_iterations_left(struct engine *engine, const struct instruction *instruction);
uint64_t x86_repeat(struct engine *engine, const struct instruction *instruction, uint64_t most);

#endif
