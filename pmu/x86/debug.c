/* DEBUGCTL and MISC_ENABLE.
 *
 * Chosen: the ring filters go by where a branch arrives. */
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
        .lbr = {.top_mask = chip->stack_depth - 1, .has_info = chip->has_branch_info},
        .misc_enable =
            MISC_FAST_STRINGS | MISC_HAS_COUNTERS | (chip->has_pebs ? 0 : MISC_LACKS_PEBS),
        .store = {.field_size = chip->field_size, .marks_predicted = chip->marks_predicted},
    };
}

static void update_lbr(struct pmu *pmu)
{
    const struct debug *debug = debug_of(pmu);
    lbr_enable(pmu, ((debug->control & DEBUGCTL_LBR) != 0 || debug->has_extension_on) &&
                        !debug->is_frozen);
}

void debug_freeze_lbr(struct pmu *pmu, bool is_frozen)
{
    debug_of(pmu)->is_frozen = is_frozen;
    update_lbr(pmu);
}

uint64_t debug_read_extension(struct pmu *pmu, uint32_t enable_bit)
{
    return debug_of(pmu)->has_extension_on ? enable_bit : 0;
}

void debug_write_extension(struct pmu *pmu, uint32_t enable_bit, uint64_t value)
{
    debug_of(pmu)->has_extension_on = (value & enable_bit) != 0;
    update_lbr(pmu);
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
    debug->control = (uint32_t)value;
    update_lbr(pmu);
    debug->store.buffers[STORE_BTS].is_ring = (value & chip->stop_bit) == 0;

    bool stores = chip->store_bits != 0 && (value & chip->store_bits) == chip->store_bits;
    pmusim_level_set levels = select_levels(stores && (value & chip->skip_user_bit) == 0,
                                            stores && (value & chip->skip_kernel_bit) == 0);
    if (levels != debug->stored_levels) {
        debug->stored_levels = levels;
        store_begin(&debug->store, STORE_BTS);
        store_offer_window(pmu, &debug->store, false);
        struct pmusim_capture filter = {.recorder = PMUSIM_RECORDER_MEMORY, .levels = levels};
        pmu_record(pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_RECORDER_SET_UP,
                                                    .capture = &filter});
    }
}

void debug_budget(const void *model_state, struct pmusim_budget *budget)
{
    const struct debug *debug = model_state;
    budget->reports_branches = (debug->lbr.levels | debug->stored_levels) != 0;
    budget->steps_by_branches = (debug->control & DEBUGCTL_BTF) != 0;
    if ((debug->stored_levels != 0 && debug->store.marks_predicted) ||
        (debug->lbr.levels != 0 && debug->lbr.has_info)) {
        budget->wanted |= PMUSIM_EVENT_BIT(PMUSIM_MISPREDICTS);
    }
}

bool debug_branch(struct pmu *pmu, void *model_state, const struct pmusim_branch *branch)
{
    struct debug *debug = model_state;
    if ((debug->lbr.levels & PMUSIM_LEVEL_BIT(branch->to_level)) != 0) {
        lbr_branch(pmu, &debug->lbr, branch);
    }
    if ((debug->stored_levels & PMUSIM_LEVEL_BIT(branch->to_level)) == 0) {
        return false;
    }
    bool is_due = store_branch(pmu, &debug->store, branch);
    store_offer_window(pmu, &debug->store, !is_due && debug->lbr.levels == 0);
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
