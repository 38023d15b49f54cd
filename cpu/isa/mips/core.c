/* The MIPS core: decides at each stop whether a trap, Unicorn or the core itself goes next. */
#include "cpu/isa/mips/cpu.h"

#include <stdlib.h>

enum { EXTERNAL_LINES = 0x7c };

/* The board's lines go to VPE 0. */
static uint32_t lines_of(const struct mips_state *state, uint32_t vpe)
{
    return (vpe == 0 ? EXTERNAL_LINES : 0) | (vpe == state->counters_vpe ? MIPS_LINE_COUNTERS : 0);
}

/* Those of a VPE's lines that would set these bits of Cause. */
static uint32_t lines_for(const struct mips_state *state, uint32_t vpe, uint32_t interrupts)
{
    return ((interrupts >> 8 & EXTERNAL_LINES) |
            ((interrupts & INTERRUPT_7) ? MIPS_LINE_COUNTERS : 0)) &
           lines_of(state, vpe);
}

static uint32_t waking_lines(struct core *core)
{
    const struct mips_cpu *cpu = mips_of(core);
    uint32_t lines = 0;
    for (uint32_t vpe = 0; vpe < VPE_COUNT; vpe++) {
        lines |= lines_for(&cpu->state, vpe, mips_awaited_interrupts(cpu, vpe));
    }
    return lines;
}

static uint64_t wake_time(struct core *core)
{
    const struct mips_cpu *cpu = mips_of(core);
    uint64_t time = UINT64_MAX;
    for (uint32_t vpe = 0; vpe < VPE_COUNT; vpe++) {
        uint64_t compare_time = cpu->state.vpes[vpe].compare_time;
        bool wakes = (mips_awaited_interrupts(cpu, vpe) & INTERRUPT_7) != 0;
        time = wakes && compare_time < time ? compare_time : time;
    }
    return time;
}

/* None comes between a branch and its slot. */
static bool takes_interrupts(struct mips_cpu *cpu)
{
    return (mips_vpe(cpu)->cp0[CP0_STATUS] & (STATUS_IE | STATUS_EXL | STATUS_ERL)) == STATUS_IE &&
           !cpu->risc.engine.delayed.is_pending && !cpu->state.has_exception &&
           !(mips_tc(cpu)->flags & TCSTATUS_IXMT);
}

static uint32_t open_lines(struct core *core)
{
    struct mips_cpu *cpu = mips_of(core);
    return takes_interrupts(cpu)
               ? lines_for(&cpu->state, cpu->state.vpe, mips_vpe(cpu)->cp0[CP0_STATUS])
               : 0;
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
    uint64_t next_timer = UINT64_MAX;
    for (uint32_t number = 0; number < VPE_COUNT; number++) {
        struct mips_vpe *each = &state->vpes[number];
        each->lines = lines & lines_of(state, number);
        mips_check_timer(each, now);
        next_timer = each->compare_time < next_timer ? each->compare_time : next_timer;
    }
    engine_set_budget(engine, budget, EVENT(CYCLES));
    enum mips_choice choice = mips_choose_thread(cpu, now);
    if (choice != THREAD_GOES_ON) {
        return choice == THREADS_ARE_IDLE ? CORE_HALTED : CORE_RUNNING;
    }

    const struct mips_vpe *vpe = mips_vpe(cpu);
    if (state->has_exception) {
        mips_take_exception(cpu);
    } else if ((mips_cause(vpe) & vpe->cp0[CP0_STATUS] & INTERRUPT_BITS) != 0 &&
               takes_interrupts(cpu)) {
        mips_take_interrupt(cpu, lines & open_lines(core));
    } else {
        uint64_t end =
            state->has_threads && state->slice_end < next_timer ? state->slice_end : next_timer;
        counting_limit(&engine->counting, EVENT(CYCLES), end > now ? end - now : 1);
        run_instructions(cpu);
    }
    return cpu->risc.engine.has_crashed ? CORE_CRASHED : CORE_RUNNING;
}

static uint64_t address_space(struct core *core)
{
    return mips_vpe(mips_of(core))->cp0[CP0_ENTRYHI] & ENTRYHI_ASID;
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
    mips_reset_threads(cpu);
    return core;
}
