/* The RISC-V core's state, and what its files offer each other. */
#ifndef CPU_ISA_RISCV_CPU_H
#define CPU_ISA_RISCV_CPU_H

#include "cpu/isa/risc/capstone.h"
#include "cpu/isa/risc/risc.h"
#include "cpu/isa/riscv/encoding/encoding.h"
#include "cpu/isa/riscv/riscv.h"
#include "cpu/unicorn/registers/riscv.h"

enum { REGISTER_RA = 1, REGISTER_SP = 2, REGISTER_T0 = 5, REGISTER_A0 = 10, REGISTER_A1 = 11 };
enum { PMP_ENTRIES = 16 };

enum privilege { PRIVILEGE_USER, PRIVILEGE_SUPERVISOR, PRIVILEGE_MACHINE = 3 };

enum riscv_exception {
    CAUSE_FETCH_ACCESS = 1,
    CAUSE_ILLEGAL,
    CAUSE_BREAKPOINT,
    CAUSE_LOAD_MISALIGNED,
    CAUSE_LOAD_ACCESS,
    CAUSE_STORE_MISALIGNED,
    CAUSE_STORE_ACCESS,
    CAUSE_ECALL, /* plus the privilege */
    CAUSE_FETCH_PAGE = 12,
    CAUSE_LOAD_PAGE,
    CAUSE_STORE_PAGE = 15,
};

struct riscv_fault {
    uint32_t cause;
    uint64_t value; /* for mtval */
};

/* What the generated code does not use. */
struct riscv_state {
    uint32_t privilege;
    uint32_t lines; /* as the last run saw them, in the places that mip has for them */
    bool halted;
    uint8_t pmp_configs[PMP_ENTRIES];
    uint64_t pmp_addresses[PMP_ENTRIES];

    uint64_t tohost; /* physical; 0 if the guest has none */
    uint64_t fromhost;
    uint32_t tohost_halves; /* a bit for each that has been written and not yet served */
    uint64_t tohost_due;
    char command_line[sizeof((struct core_start *)NULL)->command_line]; /* empty bars semihosting */
};

struct riscv_cpu {
    struct risc risc;
    const struct riscv_model *model;
    struct riscv_registers *registers;
    struct riscv_state state;
    struct riscv_fault fault; /* why the last translation failed */
    struct capstone capstone;
};

static inline struct riscv_cpu *riscv_of(void *engine_or_core)
{
    return engine_or_core;
}

/* The low XLEN bits. */
static inline uint64_t riscv_unsigned(const struct riscv_cpu *cpu, uint64_t value)
{
    return cpu->risc.is_64_bit ? value : (uint32_t)value;
}

static inline uint64_t riscv_get(const struct riscv_cpu *cpu, uint32_t number)
{
    return riscv_unsigned(cpu, cpu->registers->general[number]);
}

static inline void riscv_set(struct riscv_cpu *cpu, uint32_t number, uint64_t value)
{
    if (number != 0) {
        cpu->registers->general[number] = cpu->risc.is_64_bit ? value : (uint64_t)(int32_t)value;
    }
}

static inline bool riscv_has_status(const struct riscv_cpu *cpu, uint64_t field)
{
    return (cpu->registers->csrs[SLOT_STATUS] & field) != 0;
}

static inline enum pmusim_level riscv_level(const struct riscv_cpu *cpu)
{
    return cpu->state.privilege == PRIVILEGE_USER         ? PMUSIM_USER
           : cpu->state.privilege == PRIVILEGE_SUPERVISOR ? PMUSIM_SUPERVISOR
                                                          : PMUSIM_KERNEL;
}

/* The privilege of loads and stores, which mstatus.MPRV may lower. */
static inline uint32_t riscv_data_privilege(const struct riscv_cpu *cpu)
{
    return cpu->state.privilege == PRIVILEGE_MACHINE && riscv_has_status(cpu, STATUS_MPRV)
               ? (uint32_t)(cpu->registers->csrs[SLOT_STATUS] & STATUS_MPP) >> STATUS_MPP_SHIFT
               : cpu->state.privilege;
}

/* isa.c */
extern const struct isa riscv_isa;

/* summary.c: `mode` is that of struct riscv_registers. */
struct instruction riscv_summarize(const struct riscv_instruction *instruction, uint32_t mode,
                                   uint32_t privilege);

/* execute.c: the instruction that the engine has stopped before. */
void riscv_execute(struct riscv_cpu *cpu);
void riscv_retire(struct riscv_cpu *cpu);

/* csr.c */

/* Whether the instruction's number and FS allow it. The counters and satp have further rules. */
bool riscv_may_use_csr(const struct riscv_instruction *instruction, uint32_t mode,
                       uint32_t privilege);

/* Whether it is time or stimecmp, which the board has. */
bool riscv_is_timer_csr(uint32_t number);

/* Retires it, or returns false if it is illegal. */
bool riscv_execute_csr(struct riscv_cpu *cpu, const struct riscv_instruction *instruction);

uint64_t riscv_read_csr(const struct riscv_cpu *cpu, const struct riscv_csr *csr);
void riscv_write_csr(struct riscv_cpu *cpu, const struct riscv_csr *csr, uint64_t value);

/* Call this after a change of the privilege, mstatus or frm. */
void riscv_update_mode(struct riscv_cpu *cpu);

/* mmu.c */
bool riscv_is_paging(const struct riscv_cpu *cpu);
uint64_t riscv_address_space(struct engine *engine);
bool riscv_walk(struct engine *engine, uint64_t address, enum access_type type,
                enum accessor accessor, struct mapping *mapping);

/* pmp.c */

/* As a page table entry has them, one place higher. */
enum { MAY_READ = 1, MAY_WRITE = 2, MAY_EXECUTE = 4, MAY_ALL = 7 };

/* What the privilege may do with a physical range. That is nothing if an entry has part of it. */
uint32_t riscv_pmp_rights(const struct riscv_cpu *cpu, uint32_t privilege, uint64_t address,
                          uint64_t size);

/* False if the number is not one of PMP's. */
bool riscv_read_pmp(const struct riscv_cpu *cpu, uint32_t number, uint64_t *value);
void riscv_write_pmp(struct riscv_cpu *cpu, uint32_t number, uint64_t value);

/* traps.c */

/* The contents of mip; and the interrupts that the hart would take now if they were pending. */
uint32_t riscv_pending(const struct riscv_cpu *cpu);
uint32_t riscv_enabled(const struct riscv_cpu *cpu);

/* The instruction at the PC does not retire, and the hart enters the handler. */
void riscv_raise(struct riscv_cpu *cpu, struct riscv_fault fault);
void riscv_take_interrupt(struct riscv_cpu *cpu, uint32_t interrupts);

/* mret or sret, up to its retirement. */
void riscv_return(struct riscv_cpu *cpu, uint32_t from);

/* tohost.c */

/* For a store that is about to be made. Returns false if it has to be stepped first. */
bool riscv_note_tohost(struct riscv_cpu *cpu, uint64_t physical, uint32_t size);

/* Serves a request that is whole, or that has waited long enough for its other half. */
void riscv_serve_tohost(struct riscv_cpu *cpu);

/* disassembler.c */
uint32_t riscv_disassemble(struct core *core, uint64_t pc, char *text, size_t size);
void riscv_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                    struct classification *classification);
struct classification riscv_classify_bytes(struct capstone *capstone, const uint8_t *bytes);

/* registers.c */
extern const struct core_register riscv_register_table_32[], riscv_register_table_64[];
uint64_t riscv_read_register(struct core *core, uint32_t number);
bool riscv_write_register(struct core *core, uint32_t number, uint64_t value);

#endif
