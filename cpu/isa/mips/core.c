/* The MIPS core: decides at each stop whether a trap, Unicorn or the core itself goes next. */
#include "cpu/isa/mips/cpu.h"

#include <stdlib.h>

enum { EXTERNAL_LINES = 0x7c };

static uint32_t waking_lines(struct core *core)
{
    uint32_t status = mips_of(core)->state.cp0[CP0_STATUS];
    return (status >> 8 & EXTERNAL_LINES) | ((status & INTERRUPT_7) ? MIPS_LINE_COUNTERS : 0);
}

/* None comes between a branch and its slot. */
static bool takes_interrupts(const struct mips_cpu *cpu)
{
    return (cpu->state.cp0[CP0_STATUS] & (STATUS_IE | STATUS_EXL | STATUS_ERL)) == STATUS_IE &&
           !cpu->risc.engine.delayed.is_pending && !cpu->state.has_exception;
}

static uint32_t open_lines(struct core *core)
{
    return takes_interrupts(mips_of(core)) ? waking_lines(core) : 0;
}

static uint64_t wake_time(struct core *core)
{
    const struct mips_state *state = &mips_of(core)->state;
    return (state->cp0[CP0_STATUS] & INTERRUPT_7) ? state->compare_time : UINT64_MAX;
}

static void run_instructions(struct mips_cpu *cpu)
{
    struct engine *engine = &cpu->risc.engine;
    engine->pause_after_one = engine->delayed.is_pending; /* an interrupt may be waiting */
    switch (engine_run(engine)) {
    case STOP_HOST:
        mips_execute(cpu);
        break;
    case STOP_FAULT:
        mips_raise(cpu, cpu->fault);
        break;
    case STOP_MISALIGNED:
        mips_raise(cpu, (struct mips_fault){.code = engine->instruction->stores != 0
                                                        ? EXCEPTION_ADDRESS_STORE
                                                        : EXCEPTION_ADDRESS_LOAD,
                                            .address = (uint32_t)engine->misaligned_address});
        break;
    case STOP_EXCEPTION:
        mips_raise_unicorns(cpu);
        break;
    default:
        break;
    }
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct mips_cpu *cpu = mips_of(core);
    struct engine *engine = &cpu->risc.engine;
    struct mips_state *state = &cpu->state;
    uint64_t now = engine->wiring.bus->now(engine->wiring.bus->context);
    state->lines = lines;
    mips_check_timer(cpu, now);
    engine_set_budget(engine, budget, EVENT(CYCLES));

    bool is_requested =
        (mips_read_cp0(cpu, CP0_CAUSE) & state->cp0[CP0_STATUS] & INTERRUPT_BITS) != 0;
    state->halted &= !is_requested;
    if (state->has_exception) {
        mips_take_exception(cpu);
    } else if (is_requested && takes_interrupts(cpu)) {
        mips_take_interrupt(cpu, lines & waking_lines(core));
    } else if (state->halted) {
        return CORE_HALTED;
    } else {
        counting_limit(&engine->counting, EVENT(CYCLES), state->compare_time - now);
        run_instructions(cpu);
    }
    return cpu->risc.engine.has_crashed ? CORE_CRASHED : CORE_RUNNING;
}

static uint64_t address_space(struct core *core)
{
    return mips_of(core)->state.cp0[CP0_ENTRYHI] & ENTRYHI_ASID;
}

static void start(struct core *core, const struct core_start *where)
{
    struct mips_cpu *cpu = mips_of(core);
    struct mips_thread *thread = cpu->unicorn.thread;
    thread->pc = (uint32_t)where->entry;
    thread->general[REGISTER_SP] = (uint32_t)where->stack_pointer;
    for (size_t i = 0; i < sizeof where->arguments / sizeof where->arguments[0]; i++) {
        thread->general[REGISTER_A0 + i] = (uint32_t)where->arguments[i];
    }
}

static void destroy(struct core *core)
{
    struct mips_cpu *cpu = mips_of(core);
    capstone_close(&cpu->capstone);
    engine_close(&cpu->risc.engine);
    free(cpu);
}

static const struct core_ops mips_ops = {
    .destroy = destroy,
    .start = start,
    .run = run,
    .open_lines = open_lines,
    .waking_lines = waking_lines,
    .wake_time = wake_time,
    .observe = engine_observe,
    .pc = engine_pc,
    .address_space = address_space,
    .read_virtual = risc_read_virtual,
    .write_virtual = risc_write_virtual,
    .map_virtual = risc_map_virtual,
    .read_register = mips_read_register,
    .write_register = mips_write_register,
    .registers = mips_register_table,
    .disassemble = mips_disassemble,
    .dump = core_dump,
    .save = engine_save,
    .restore = engine_restore,
};

struct core *mips_create(const void *model, const struct core_wiring *wiring,
                         struct pmusim_error *error)
{
    (void)model;
    struct mips_cpu *cpu = calloc(1, sizeof *cpu);
    if (cpu == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    struct core *core = &cpu->risc.engine.core;
    core->ops = &mips_ops;
    cpu->risc.swaps_data = wiring->is_big_endian;
    cpu->risc.engine.isa = &mips_isa;
    cpu->risc.engine.state = &cpu->state;
    cpu->risc.engine.state_size = sizeof cpu->state;
    cpu->capstone.arch = CS_ARCH_MIPS;
    cpu->capstone.mode = CS_MODE_MIPS32 | (wiring->is_big_endian ? CS_MODE_BIG_ENDIAN : 0);
    if (!engine_open(&cpu->risc.engine, wiring->is_big_endian ? &target_mips : &target_mipsel,
                     UC_CPU_MIPS32_34KF, wiring, error)) {
        destroy(core);
        return NULL;
    }
    cpu->unicorn = *(const struct mips_view *)cpu->risc.engine.target->view;
    mips_reset_cp0(cpu);
    return core;
}
