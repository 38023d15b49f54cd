/* DEBUGCTL, the last branch records and MISC_ENABLE.
 *
 * Chosen: the ring filters go by where a branch arrives, and the last branch records are writable
 * on every chip that has a stack of them. */
#include "pmu/x86/debug.h"

#include "pmu/x86/select.h"

enum {
    MISC_FAST_STRINGS = 1 << 0,
    MISC_HAS_COUNTERS = 1 << 7,
    MISC_LACKS_BTS = 1 << 11,
    MISC_LACKS_PEBS = 1 << 12,
    MISC_READ_ONLY = MISC_HAS_COUNTERS | MISC_LACKS_BTS | MISC_LACKS_PEBS,
};

static struct debug *debug_of(struct pmu *pmu)
{
    return pmu_model_state(pmu);
}

void debug_reset(struct pmu *pmu)
{
    const struct debug_chip *chip = pmu_variant(pmu);
    *debug_of(pmu) = (struct debug){
        .top_mask = chip->stack_depth - 1,
        .misc_enable =
            MISC_FAST_STRINGS | MISC_HAS_COUNTERS | (chip->has_pebs ? 0 : MISC_LACKS_PEBS),
        .store = {.field_size = chip->field_size, .marks_predicted = chip->marks_predicted},
    };
}

static void record_levels(struct pmu *pmu, enum pmusim_recorder recorder, pmusim_level_set levels)
{
    pmu_record(pmu, &(struct pmusim_pmu_record){
                        .action = PMUSIM_PMU_RECORDER_SET_UP,
                        .capture = &(struct pmusim_capture){.recorder = recorder, .levels = levels},
                    });
}

uint64_t debug_read_control(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return debug_of(pmu)->control;
}

void debug_write_control(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    const struct debug_chip *chip = pmu_variant(pmu);
    struct debug *debug = debug_of(pmu);
    if (((value ^ debug->control) & DEBUGCTL_LBR) != 0) {
        record_levels(pmu, PMUSIM_RECORDER_REGISTERS,
                      (value & DEBUGCTL_LBR) != 0 ? PMUSIM_ALL_LEVELS : 0);
    }
    debug->control = (uint32_t)value;
    debug->store.buffers[STORE_BTS].is_ring = (value & chip->stop_bit) == 0;

    bool stores = chip->store_bits != 0 && (value & chip->store_bits) == chip->store_bits;
    pmusim_level_set levels = select_levels(stores && (value & chip->skip_user_bit) == 0,
                                            stores && (value & chip->skip_kernel_bit) == 0);
    if (levels != debug->stored_levels) {
        debug->stored_levels = levels;
        store_begin(&debug->store, STORE_BTS);
        store_offer_window(pmu, &debug->store, false);
        record_levels(pmu, PMUSIM_RECORDER_MEMORY, levels);
    }
}

void debug_budget(const void *model_state, struct pmusim_budget *budget)
{
    const struct debug *debug = model_state;
    budget->reports_branches = (debug->control & DEBUGCTL_LBR) != 0 || debug->stored_levels != 0;
    budget->steps_by_branches = (debug->control & DEBUGCTL_BTF) != 0;
    if (debug->stored_levels != 0 && debug->store.marks_predicted) {
        budget->wanted |= PMUSIM_EVENT_BIT(PMUSIM_MISPREDICTS);
    }
}

static void push(struct pmu *pmu, struct debug *debug, const struct pmusim_branch *branch)
{
    if (branch->is_trap) {
        debug->before_trap = debug->stack[debug->top];
    }
    debug->top = (debug->top + 1) & debug->top_mask;
    struct last_branch *slot = &debug->stack[debug->top];
    *slot = (struct last_branch){branch->from, branch->to};
    if (pmu_host(pmu)->follows_branches) {
        struct pmusim_capture capture = {
            .recorder = PMUSIM_RECORDER_REGISTERS, .from = slot->from, .to = slot->to};
        pmu_record(pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_BRANCH_CAPTURED,
                                                    .capture = &capture});
    }
}

bool debug_branch(struct pmu *pmu, void *model_state, const struct pmusim_branch *branch)
{
    struct debug *debug = model_state;
    if ((debug->control & DEBUGCTL_LBR) != 0) {
        push(pmu, debug, branch);
    }
    if ((debug->stored_levels & PMUSIM_LEVEL_BIT(branch->to_level)) == 0) {
        return false;
    }
    bool is_due = store_branch(pmu, &debug->store, branch);
    store_offer_window(pmu, &debug->store, !is_due && (debug->control & DEBUGCTL_LBR) == 0);
    return is_due;
}

void debug_advance(struct pmu *pmu)
{
    const struct debug_chip *chip = pmu_variant(pmu);
    if (store_settle(pmu, &debug_of(pmu)->store) && chip->buffer_interrupt != NULL) {
        chip->buffer_interrupt(pmu);
    }
}

/* A debug trap clears LBR, so that the debugger finds the branches that led to it, and BTF, so that
 * the debugger has to ask for each step anew. */
void debug_trap(struct pmu *pmu)
{
    debug_write_control(pmu, 0, debug_of(pmu)->control & ~(uint32_t)(DEBUGCTL_LBR | DEBUGCTL_BTF));
}

uint64_t debug_read_from(struct pmu *pmu, uint32_t slot)
{
    return debug_of(pmu)->stack[slot].from;
}

void debug_write_from(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    debug_of(pmu)->stack[slot].from = value;
}

uint64_t debug_read_to(struct pmu *pmu, uint32_t slot)
{
    return debug_of(pmu)->stack[slot].to;
}

void debug_write_to(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    debug_of(pmu)->stack[slot].to = value;
}

uint64_t debug_read_packed(struct pmu *pmu, uint32_t slot)
{
    return debug_read_to(pmu, slot) << 32 | debug_read_from(pmu, slot);
}

void debug_write_packed(struct pmu *pmu, uint32_t slot, uint64_t value)
{
    debug_of(pmu)->stack[slot] = (struct last_branch){(uint32_t)value, value >> 32};
}

uint64_t debug_read_top(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return debug_of(pmu)->top;
}

void debug_write_top(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct debug *debug = debug_of(pmu);
    debug->top = (uint32_t)value & debug->top_mask;
}

uint64_t debug_read_before_trap(struct pmu *pmu, uint32_t is_target)
{
    const struct last_branch *branch = &debug_of(pmu)->before_trap;
    return is_target ? branch->to : branch->from;
}

uint64_t debug_read_misc_enable(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return debug_of(pmu)->misc_enable;
}

void debug_write_misc_enable(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct debug *debug = debug_of(pmu);
    debug->misc_enable =
        (debug->misc_enable & MISC_READ_ONLY) | (value & ~(uint64_t)MISC_READ_ONLY);
}

uint64_t debug_read_area(struct pmu *pmu, uint32_t index)
{
    (void)index;
    return debug_of(pmu)->store.area;
}

void debug_write_area(struct pmu *pmu, uint32_t index, uint64_t value)
{
    (void)index;
    struct debug_store *store = &debug_of(pmu)->store;
    store->area = value;
    store_begin(store, STORE_BTS);
    store_begin(store, STORE_PEBS);
}
