/* The MT extension's registers and instructions. */
#include "cpu/isa/mips/cpu.h"

enum {
    MVPCONTROL = AT(0, 1),
    TCSTATUS = AT(2, 1),
    TCBIND,
    TCRESTART,
    TCHALT,
    TCCONTEXT,
    TCSCHEDULE,
    TCSCHEFBACK,
};

enum { THREAD_UNDERFLOW, THREAD_OVERFLOW, THREAD_QUALIFIER, THREAD_YIELD_INTERCEPT = 4 };

/* TCStatus has copies of the TC's fields of Status, in other places. */
enum { TKSU_SHIFT = 8, TMX_SHIFT = 3, RNST_SHIFT = 23, CURTC_SHIFT = 21, CURVPE = 0xf };
enum { TCSTATUS_FLAGS = TCSTATUS_IXMT | TCSTATUS_A | TCSTATUS_DA | TCSTATUS_DT };

static uint32_t read_tc_status(struct mips_cpu *cpu)
{
    const uint32_t *cp0 = mips_vpe(cpu)->cp0;
    uint32_t status = cp0[CP0_STATUS];
    return (status & (STATUS_CU0 | STATUS_CU1)) | (status & STATUS_MX) << TMX_SHIFT |
           mips_tc(cpu)->block << RNST_SHIFT | mips_tc(cpu)->flags |
           (status & STATUS_KSU) << TKSU_SHIFT | (cp0[CP0_ENTRYHI] & ENTRYHI_ASID);
}

static void write_tc_status(struct mips_cpu *cpu, uint32_t value)
{
    uint32_t *cp0 = mips_vpe(cpu)->cp0;
    mips_tc(cpu)->flags = value & TCSTATUS_FLAGS;
    cp0[CP0_ENTRYHI] = (cp0[CP0_ENTRYHI] & ~(uint32_t)ENTRYHI_ASID) | (value & ENTRYHI_ASID);
    mips_set_status(cpu, (cp0[CP0_STATUS] & ~(uint32_t)STATUS_OF_TC) |
                             (value & (STATUS_CU0 | STATUS_CU1)) |
                             (value >> TMX_SHIFT & STATUS_MX) | (value >> TKSU_SHIFT & STATUS_KSU));
}

/* What the current TC has completed in its slice, unless mftr or mttr has only entered it. */
static uint32_t recently_completed(const struct mips_cpu *cpu)
{
    return cpu->state.tc == cpu->state.told.number ? (uint32_t)mips_slice_instructions(cpu) : 0;
}

bool mips_read_mt(struct mips_cpu *cpu, uint32_t address, uint32_t *value)
{
    if (address == MVPCONTROL) {
        *value = cpu->state.mvp_control;
        return true;
    }
    if (address < TCSTATUS || address > TCSCHEFBACK) {
        return false;
    }
    const struct mips_tc *tc = mips_tc(cpu);
    const uint32_t values[] = {
        read_tc_status(cpu),
        cpu->state.tc << CURTC_SHIFT | tc->vpe,
        cpu->unicorn.thread->pc,
        tc->is_halted,
        tc->context,
        tc->schedule,
        tc->completed + recently_completed(cpu),
    };
    *value = values[address - TCSTATUS];
    return true;
}

bool mips_write_mt(struct mips_cpu *cpu, uint32_t address, uint32_t value, bool is_master)
{
    struct mips_state *state = &cpu->state;
    struct mips_tc *tc = mips_tc(cpu);
    switch (address) {
    case MVPCONTROL:
        state->mvp_control =
            is_master ? value & (MVPCONTROL_EVP | MVPCONTROL_VPC) : state->mvp_control;
        return true;
    case TCSTATUS:
        write_tc_status(cpu, value);
        break;
    case TCBIND:
        if (is_master && (state->mvp_control & MVPCONTROL_VPC) && (value & CURVPE) < VPE_COUNT) {
            mips_bind_tc(cpu, value & CURVPE);
        }
        break;
    case TCRESTART: /* which a TC cannot usefully write for itself */
        if (state->tc != state->told.number) {
            cpu->unicorn.thread->pc = value;
            tc->block = BLOCK_NONE;
        }
        break;
    case TCHALT:
        tc->is_halted = bit(value, 0);
        break;
    case TCCONTEXT:
        tc->context = value;
        return true;
    case TCSCHEDULE:
        tc->schedule = value;
        return true;
    case TCSCHEFBACK:
        tc->completed = value - recently_completed(cpu);
        return true;
    default:
        return false;
    }
    state->has_threads = true;
    return true;
}

/* mftr and mttr. */

enum { SELECT_GENERAL, SELECT_ACCUMULATOR, SELECT_FPU, SELECT_FPU_CONTROL };
enum { DSP_CONTROL = 16, FPU_STATUS = 31 };

/* A register of the current TC that is not CP0's, or NULL if there is none. */
static uint32_t *place_of(struct mips_cpu *cpu, uint32_t number, uint32_t select, bool is_high)
{
    struct mips_thread *thread = cpu->unicorn.thread;
    struct mips_fpu *fpu = cpu->unicorn.fpu;
    uint32_t *const parts[] = {thread->low, thread->high, thread->extension};
    switch (select) {
    case SELECT_GENERAL:
        return &thread->general[number];
    case SELECT_ACCUMULATOR:
        if (number == DSP_CONTROL) {
            return &thread->dsp_control;
        }
        return number < DSP_CONTROL && number % 4 != 3 ? &parts[number % 4][number / 4] : NULL;
    case SELECT_FPU:
        if (is_high && (mips_vpe(cpu)->cp0[CP0_STATUS] & STATUS_FR)) {
            return &fpu->registers[number].rest[0];
        }
        return &fpu->registers[number | is_high].word;
    case SELECT_FPU_CONTROL:
        return number == FPU_STATUS ? &fpu->status : number == 0 ? &fpu->implementation : NULL;
    default:
        return NULL;
    }
}

static uint32_t read_target(struct mips_cpu *cpu, uint32_t word)
{
    if (!bit(word, 5)) {
        return mips_move_from(cpu, AT(field_rt(word), bits(word, 2, 0)));
    }
    const uint32_t *place = place_of(cpu, field_rt(word), bits(word, 2, 0), bit(word, 4));
    return place != NULL ? *place : UINT32_MAX;
}

static void write_target(struct mips_cpu *cpu, uint32_t word, uint32_t value, bool is_master)
{
    struct mips_fpu *fpu = cpu->unicorn.fpu;
    uint32_t *place = place_of(cpu, field_rd(word), bits(word, 2, 0), bit(word, 4));
    if (!bit(word, 5)) {
        mips_move_to(cpu, AT(field_rd(word), bits(word, 2, 0)), value, is_master);
    } else if (place == &fpu->status) {
        cpu->unicorn.write_fcsr(fpu, value);
    } else if (place != NULL && place != &fpu->implementation &&
               place != cpu->unicorn.thread->general) {
        *place = value;
    }
}

/* The target is entered for the moment, so that each register acts as it does for that TC itself.
 * One that is missing or out of reach reads as all ones. */
void mips_move_thread_register(struct mips_cpu *cpu, uint32_t word, bool is_write)
{
    uint32_t own = cpu->state.tc;
    uint32_t target = mips_vpe(cpu)->cp0[CP0_VPECONTROL] & VPECONTROL_TARGET;
    bool is_master = mips_is_master(cpu);
    uint32_t value = is_write ? cpu->unicorn.thread->general[field_rt(word)] : UINT32_MAX;
    if (is_write) {
        mips_retire(cpu);
    }
    if (target < TC_COUNT && (is_master || cpu->state.tcs[target].vpe == cpu->state.vpe)) {
        mips_enter_tc(cpu, target);
        if (is_write) {
            write_target(cpu, word, value, is_master);
        } else {
            value = read_target(cpu, word);
        }
        mips_enter_tc(cpu, own);
    }
    if (!is_write) {
        mips_set_register(cpu, field_rd(word), value);
        mips_retire(cpu);
    }
}

/* fork and yield. */

static void raise_thread_exception(struct mips_cpu *cpu, uint32_t kind)
{
    mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_THREAD, .address = kind});
}

/* The first other TC of the current VPE that can be allocated, is not halted, and is or is not
 * activated; or NULL. */
static struct mips_tc *find_dynamic(struct mips_cpu *cpu, bool is_activated)
{
    uint32_t flags = TCSTATUS_DA | (is_activated ? TCSTATUS_A : 0);
    for (struct mips_tc *tc = cpu->state.tcs; tc < cpu->state.tcs + TC_COUNT; tc++) {
        if (tc != mips_tc(cpu) && tc->vpe == cpu->state.vpe && !tc->is_halted &&
            (tc->flags & (TCSTATUS_DA | TCSTATUS_A)) == flags) {
            return tc;
        }
    }
    return NULL;
}

void mips_fork(struct mips_cpu *cpu, uint32_t word)
{
    const uint32_t *general = cpu->unicorn.thread->general;
    const uint32_t *cp0 = mips_vpe(cpu)->cp0;
    struct mips_tc *child = find_dynamic(cpu, false);
    if (child == NULL) {
        raise_thread_exception(cpu, THREAD_OVERFLOW);
        return;
    }
    child->registers.pc = general[field_rs(word)];
    child->registers.general[field_rd(word)] = field_rd(word) != 0 ? general[field_rt(word)] : 0;
    child->status = cp0[CP0_STATUS] & STATUS_KSU;
    child->asid = cp0[CP0_ENTRYHI] & ENTRYHI_ASID;
    child->flags |= TCSTATUS_A | TCSTATUS_DT;
    child->block = BLOCK_NONE;
    mips_retire(cpu);
}

/* One that has to wait does not retire, and runs again when it may go on. */
void mips_yield(struct mips_cpu *cpu, uint32_t word)
{
    enum { POLL = -2 };
    struct mips_tc *tc = mips_tc(cpu);
    const uint32_t *cp0 = mips_vpe(cpu)->cp0;
    int32_t request = (int32_t)cpu->unicorn.thread->general[field_rs(word)];
    uint32_t wanted = request > 0 ? (uint32_t)request : 0;
    uint32_t qualifiers = mips_qualifiers(mips_vpe(cpu)) & cp0[CP0_YQMASK];
    cpu->state.has_threads = true;
    if (cpu->risc.engine.delayed.is_pending && request > 0) {
        mips_raise(cpu, (struct mips_fault){.code = EXCEPTION_RESERVED});
    } else if ((wanted & ~cp0[CP0_YQMASK]) != 0) {
        raise_thread_exception(cpu, THREAD_QUALIFIER);
    } else if (request == 0 && (!(tc->flags & TCSTATUS_DA) || find_dynamic(cpu, true) == NULL)) {
        raise_thread_exception(cpu, THREAD_UNDERFLOW);
    } else if (request != POLL && (cp0[CP0_VPECONTROL] & VPECONTROL_YSI) &&
               (tc->flags & TCSTATUS_DT) && (wanted & qualifiers) == 0) {
        raise_thread_exception(cpu, THREAD_YIELD_INTERCEPT);
    } else if (wanted != 0 && (wanted & qualifiers) == 0) {
        tc->block = BLOCK_YIELD;
        tc->qualifiers = wanted;
        engine_cut_short(&cpu->risc.engine);
    } else {
        tc->flags &= request == 0 ? ~(uint32_t)TCSTATUS_A : UINT32_MAX;
        cpu->state.slice_end = request < 0 && request != POLL ? 0 : cpu->state.slice_end;
        mips_set_register(cpu, field_rd(word), qualifiers);
        mips_retire(cpu);
    }
}
