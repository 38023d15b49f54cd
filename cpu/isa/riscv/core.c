/* The RISC-V core: decides at each stop whether a trap, the engine or the core itself goes next. */
#include "cpu/isa/riscv/cpu.h"

#include <stdlib.h>

#define EXTENSION(letter) (UINT64_C(1) << ((letter) - 'A'))
#define COMMON_EXTENSIONS                                                                 \
    (EXTENSION('I') | EXTENSION('M') | EXTENSION('A') | EXTENSION('F') | EXTENSION('C') | \
     EXTENSION('B') | EXTENSION('S') | EXTENSION('U'))

/* UXL and SXL, which say that the lower modes have 64 bits too. */
#define STATUS_WIDTHS UINT64_C(0xa00000000)

static uint32_t lines_of(const struct riscv_cpu *cpu, uint64_t interrupts)
{
    bool has_timer = (cpu->registers->csrs[SLOT_MENVCFG] & ENVCFG_STCE) != 0;
    return ((uint32_t)interrupts & ~(has_timer ? 0 : 1U << INTERRUPT_STI)) * PMUSIM_LINE_LEVEL(0);
}

static uint32_t waking_lines(struct core *core)
{
    return lines_of(riscv_of(core), riscv_of(core)->registers->csrs[SLOT_IE]);
}

static uint32_t open_lines(struct core *core)
{
    return lines_of(riscv_of(core), riscv_enabled(riscv_of(core)));
}

/* An atomic operation faults as a store, even in its load. */
static struct riscv_fault as_store(struct riscv_fault fault, const struct instruction *instruction)
{
    fault.cause += instruction->loads != 0 && instruction->stores != 0 &&
                           (fault.cause == CAUSE_LOAD_ACCESS || fault.cause == CAUSE_LOAD_PAGE)
                       ? CAUSE_STORE_ACCESS - CAUSE_LOAD_ACCESS
                       : 0;
    return fault;
}

/* Returns false if the engine has paused. */
static bool run_instructions(struct riscv_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    switch (engine_run(engine)) {
    case STOP_HOST:
        riscv_execute(cpu);
        return true;
    case STOP_FAULT:
        riscv_raise(cpu, as_store(cpu->fault, engine->instruction));
        return true;
    case STOP_MISALIGNED:
        riscv_raise(cpu,
                    (struct riscv_fault){engine->instruction->stores != 0 ? CAUSE_STORE_MISALIGNED
                                                                          : CAUSE_LOAD_MISALIGNED,
                                         engine->misaligned_address});
        return true;
    default:
        return false;
    }
}

/* Takes an interrupt or runs instructions, and returns whether the machine has nothing to do. */
static bool advance(struct riscv_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    uint32_t waiting = riscv_pending(cpu) & (uint32_t)cpu->registers->csrs[SLOT_IE];
    cpu->state.halted &= waiting == 0;
    cpu->registers->watched_status = waiting != 0 ? STATUS_SIE | STATUS_MIE : 0;
    engine->has_used_bus = false;
    if ((waiting & riscv_enabled(cpu)) != 0) {
        riscv_take_interrupt(cpu, waiting & riscv_enabled(cpu));
        return false;
    }
    return !cpu->state.halted && run_instructions(cpu) && !cpu->state.halted &&
           !engine->has_used_bus && !engine->has_crashed && !engine_must_pause(engine);
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct riscv_cpu *cpu = riscv_of(core);
    struct engine *engine = &cpu->risc.engine;
    const struct pmusim_bus *bus = engine->wiring.bus;
    bool was_halted = cpu->state.halted;
    cpu->state.lines = lines / PMUSIM_LINE_LEVEL(0);
    engine_set_budget(engine, budget, EVENT(CYCLES));
    if (cpu->state.tohost_halves != 0) {
        counting_limit(&engine->counting, EVENT(CYCLES),
                       cpu->state.tohost_due - bus->now(bus->context));
    }
    while (advance(cpu)) {
    }
    if (cpu->state.tohost_halves != 0) {
        riscv_serve_tohost(cpu);
    }
    return engine->has_crashed               ? CORE_CRASHED
           : was_halted && cpu->state.halted ? CORE_HALTED
                                             : CORE_RUNNING;
}

static bool holds_monitor(struct core *core)
{
    return riscv_of(core)->registers->reservation != NO_RESERVATION;
}

static void drop_monitor(struct core *core)
{
    riscv_of(core)->registers->reservation = NO_RESERVATION;
}

static uint64_t address_space(struct core *core)
{
    const struct riscv_cpu *cpu = riscv_of(core);
    return riscv_is_paging(cpu) ? cpu->registers->csrs[SLOT_SATP] : 0;
}

/* Each hart gets its own number in a0. */
static void start(struct core *core, const struct core_start *where)
{
    struct riscv_cpu *cpu = riscv_of(core);
    cpu->registers->pc = where->entry;
    for (uint32_t i = 0; i < sizeof where->arguments / sizeof where->arguments[0]; i++) {
        riscv_set(cpu, REGISTER_A0 + i, i != 0 ? where->arguments[i] : core->cpu);
    }
    cpu->state.tohost = where->tohost;
    cpu->state.fromhost = where->fromhost;
    memcpy(cpu->state.command_line, where->command_line, sizeof cpu->state.command_line);
}

static void destroy(struct core *core)
{
    struct riscv_cpu *cpu = riscv_of(core);
    capstone_close(&cpu->capstone);
    engine_close(&cpu->risc.engine);
    free(cpu);
}

#define OPS(table)                                                                    \
    {                                                                                 \
        .destroy = destroy, .start = start, .run = run, .open_lines = open_lines,     \
        .waking_lines = waking_lines, .holds_monitor = holds_monitor,                 \
        .drop_monitor = drop_monitor, .observe = engine_observe, .pc = engine_pc,     \
        .address_space = address_space, .read_virtual = risc_read_virtual,            \
        .write_virtual = risc_write_virtual, .map_virtual = risc_map_virtual,         \
        .read_register = riscv_read_register, .write_register = riscv_write_register, \
        .registers = (table), .disassemble = riscv_disassemble, .dump = core_dump,    \
        .save = engine_save, .restore = engine_restore,                               \
    }

static const struct core_ops ops_32 = OPS(riscv_register_table_32);
static const struct core_ops ops_64 = OPS(riscv_register_table_64);

static void reset(struct riscv_cpu *cpu)
{
    uint64_t *csrs = cpu->registers->csrs;
    bool is_64_bit = cpu->risc.is_64_bit;
    csrs[SLOT_ISA] = COMMON_EXTENSIONS |
                     (is_64_bit ? riscv_top_bit(true) | EXTENSION('D') : riscv_top_bit(false) / 2);
    csrs[SLOT_STATUS] = is_64_bit ? STATUS_WIDTHS : 0;
    csrs[SLOT_HARTID] = cpu->risc.engine.core.cpu;
    cpu->registers->reservation = NO_RESERVATION;
    cpu->state.privilege = PRIVILEGE_MACHINE;
    riscv_update_mode(cpu);
}

struct core *riscv_create(const void *model, const struct core_wiring *wiring,
                          struct pmusim_error *error)
{
    struct riscv_cpu *cpu = calloc(1, sizeof *cpu);
    if (cpu == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    struct engine *engine = &cpu->risc.engine;
    cpu->model = model;
    cpu->risc.is_64_bit = cpu->model->is_64_bit;
    engine->core.ops = cpu->risc.is_64_bit ? &ops_64 : &ops_32;
    engine->isa = &riscv_isa;
    engine->state = &cpu->state;
    engine->state_size = sizeof cpu->state;
    cpu->capstone.arch = CS_ARCH_RISCV;
    cpu->capstone.mode = (cpu->risc.is_64_bit ? CS_MODE_RISCV64 : CS_MODE_RISCV32) | CS_MODE_RISCVC;
    if (!engine_open(engine, &target_riscv64, UC_CPU_RISCV64_ANY, wiring, error)) {
        destroy(&engine->core);
        return NULL;
    }
    cpu->registers = engine->target->registers;
    reset(cpu);
    return &engine->core;
}
