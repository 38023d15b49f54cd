/* Which thread context runs. The current one has its registers in Unicorn, and its share of Status
 * and EntryHi in those of its VPE.
 *
 * Chosen: a TC runs for a quantum, or until it blocks or yields, and then the next one that can run
 * takes over. One that wakes takes over at once. TCSchedule and VPESchedule have no effect. */
#include "cpu/isa/mips/cpu.h"

enum { MOST_LINKED_CYCLES = 64 }; /* that a slice is stretched by, for an sc to follow its ll */

void mips_reset_threads(struct mips_cpu *cpu)
{
    for (uint32_t number = 1; number < TC_COUNT; number++) {
        cpu->state.tcs[number] = (struct mips_tc){
            .fpu = *cpu->unicorn.fpu, .vpe = number < VPE_COUNT ? number : 0, .is_halted = true};
    }
    cpu->state.tcs[0].flags = TCSTATUS_A;
    cpu->state.told.is_alone = true;
}

static void put_away(struct mips_cpu *cpu)
{
    struct mips_tc *tc = mips_tc(cpu);
    tc->registers = *cpu->unicorn.thread;
    tc->fpu = *cpu->unicorn.fpu;
    tc->status = mips_vpe(cpu)->cp0[CP0_STATUS] & STATUS_OF_TC;
    tc->asid = mips_vpe(cpu)->cp0[CP0_ENTRYHI] & ENTRYHI_ASID;
}

static void take_out(struct mips_cpu *cpu, uint32_t number)
{
    const struct mips_tc *tc = &cpu->state.tcs[number];
    cpu->state.tc = number;
    cpu->state.vpe = tc->vpe;
    uint32_t *cp0 = mips_vpe(cpu)->cp0;
    *cpu->unicorn.thread = tc->registers;
    *cpu->unicorn.fpu = tc->fpu;
    cp0[CP0_ENTRYHI] = (cp0[CP0_ENTRYHI] & ~(uint32_t)ENTRYHI_ASID) | tc->asid;
    mips_set_status(cpu, (cp0[CP0_STATUS] & ~(uint32_t)STATUS_OF_TC) | tc->status);
}

void mips_enter_tc(struct mips_cpu *cpu, uint32_t number)
{
    put_away(cpu);
    take_out(cpu, number);
}

void mips_bind_tc(struct mips_cpu *cpu, uint32_t vpe)
{
    put_away(cpu);
    mips_tc(cpu)->vpe = vpe;
    take_out(cpu, cpu->state.tc);
}

uint64_t mips_slice_instructions(const struct mips_cpu *cpu)
{
    return pmusim_event_total(&cpu->risc.engine.core.totals, PMUSIM_INSTRUCTIONS,
                              PMUSIM_ALL_LEVELS) -
           cpu->state.slice_instructions;
}

/* Chosen: the qualifiers 0 to 5 are the VPE's hardware interrupt requests, IP2 to IP7. */
enum { QUALIFIER_SHIFT = 10 };

uint32_t mips_qualifiers(const struct mips_vpe *vpe)
{
    return (mips_cause(vpe) & INTERRUPT_BITS) >> QUALIFIER_SHIFT;
}

/* Whether it may issue instructions, if it is not blocked. */
static bool is_enabled(const struct mips_state *state, uint32_t number)
{
    const struct mips_tc *tc = &state->tcs[number];
    const uint32_t *cp0 = state->vpes[tc->vpe].cp0;
    bool has_one_thread =
        !(cp0[CP0_VPECONTROL] & VPECONTROL_TE) || (cp0[CP0_STATUS] & (STATUS_EXL | STATUS_ERL));
    return (tc->flags & TCSTATUS_A) && !tc->is_halted && (cp0[CP0_VPECONF0] & VPECONF0_VPA) &&
           (number == state->tc || (state->mvp_control & MVPCONTROL_EVP)) &&
           (!has_one_thread || number == (cp0[CP0_VPECONF0] & VPECONF0_XTC) >> VPECONF0_XTC_SHIFT);
}

/* An interrupt ends a wait even if it is not taken, and a yield only if it is. */
static uint32_t awaited_by(const struct mips_state *state, const struct mips_tc *tc)
{
    uint32_t status = state->vpes[tc->vpe].cp0[CP0_STATUS];
    uint32_t interrupts = (tc->flags & TCSTATUS_IXMT) ? 0 : status & INTERRUPT_BITS;
    if (tc->block == BLOCK_WAIT) {
        return interrupts;
    }
    bool takes = (status & (STATUS_IE | STATUS_EXL | STATUS_ERL)) == STATUS_IE;
    return (takes ? interrupts : 0) | (tc->qualifiers << QUALIFIER_SHIFT & INTERRUPT_BITS);
}

uint32_t mips_awaited_interrupts(const struct mips_cpu *cpu, uint32_t vpe)
{
    const struct mips_state *state = &cpu->state;
    uint32_t interrupts = 0;
    for (uint32_t number = 0; number < TC_COUNT; number++) {
        const struct mips_tc *tc = &state->tcs[number];
        interrupts |= tc->vpe == vpe && is_enabled(state, number) ? awaited_by(state, tc) : 0;
    }
    return interrupts;
}

static bool wakes(struct mips_state *state, struct mips_tc *tc)
{
    bool is_woken =
        tc->block != BLOCK_NONE && (mips_cause(&state->vpes[tc->vpe]) & awaited_by(state, tc)) != 0;
    tc->block = is_woken ? BLOCK_NONE : tc->block;
    return is_woken;
}

static void begin_slice(struct mips_cpu *cpu, uint32_t number, uint64_t now)
{
    struct mips_state *state = &cpu->state;
    uint64_t instructions = mips_slice_instructions(cpu);
    mips_tc(cpu)->completed += (uint32_t)instructions;
    state->slice_instructions += instructions;
    state->slice_end = now + cpu->risc.engine.wiring.quantum;
    state->is_linked &= number == state->tc;
    mips_enter_tc(cpu, number);
    mips_tc(cpu)->flags |= TCSTATUS_DT;
    uint32_t *configuration = &mips_vpe(cpu)->cp0[CP0_VPECONF0];
    *configuration = (*configuration & ~(uint32_t)VPECONF0_XTC) | number << VPECONF0_XTC_SHIFT;
}

static bool may_go_on(const struct mips_state *state, uint64_t now)
{
    return now < state->slice_end + (state->is_linked ? MOST_LINKED_CYCLES : 0) &&
           is_enabled(state, state->tc) && state->tcs[state->tc].block == BLOCK_NONE;
}

enum mips_choice mips_choose_thread(struct mips_cpu *cpu, uint64_t now)
{
    struct mips_state *state = &cpu->state;
    if (!state->has_threads) {
        return mips_tc(cpu)->block == BLOCK_NONE || wakes(state, mips_tc(cpu)) ? THREAD_GOES_ON
                                                                               : THREADS_ARE_IDLE;
    }
    if (state->has_exception || cpu->risc.engine.delayed.is_pending) {
        return THREAD_GOES_ON;
    }
    uint32_t before = state->tc;
    uint32_t woken = TC_COUNT;
    uint32_t next = TC_COUNT;
    uint32_t enabled = 0;
    for (uint32_t i = 1; i <= TC_COUNT; i++) {
        uint32_t number = (before + i) % TC_COUNT;
        if (is_enabled(state, number)) {
            enabled++;
            woken = wakes(state, &state->tcs[number]) && woken == TC_COUNT ? number : woken;
            next = next == TC_COUNT && state->tcs[number].block == BLOCK_NONE ? number : next;
        }
    }
    if (next == TC_COUNT) {
        return THREADS_ARE_IDLE;
    }
    if (woken != TC_COUNT || !may_go_on(state, now)) {
        begin_slice(cpu, woken != TC_COUNT ? woken : next, now);
    }
    const struct pmusim_thread thread = {state->tc, state->vpe, enabled == 1};
    if (thread.number == state->told.number && thread.group == state->told.group &&
        thread.is_alone == state->told.is_alone) {
        return THREAD_GOES_ON;
    }
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    state->told = thread;
    bus->switch_thread(bus->context, thread);
    return THREAD_HAS_CHANGED;
}
