#include "profilers/x86/bts.h"

#include "profilers/x86/debug_store.h"
#include "runtime/string.h"

enum {
    FIELDS_PER_RECORD = 3,

    TRACE = 1 << 6 | 1 << 7, /* TR and BTS */
    INTERRUPT = 1 << 8,
    SKIP_KERNEL = 1 << 9,
    SKIP_USER = 1 << 10,
    NETBURST_SHIFT = 4, /* its bits are this much lower */
};

static struct {
    struct bts_config config;
    bool running;
    uint32_t debugctl;
    uint32_t capacity;
    size_t field_size;
} bts;

static struct pmusim_branch_record record_in(uint32_t slot)
{
    const uint8_t *bytes =
        (const uint8_t *)bts.config.buffer + slot * FIELDS_PER_RECORD * bts.field_size;
    struct pmusim_branch_record record;
    memcpy(&record.from, bytes, sizeof record.from);
    memcpy(&record.to, bytes + bts.field_size, sizeof record.to);
    return record;
}

/* The processor does not say that it has wrapped, but a ring starts out as zeros. */
static bool has_wrapped(void)
{
    return bts.config.on_records == NULL && record_in(ds_next_record(DS_BTS)).from != 0;
}

uint32_t bts_count(void)
{
    if (bts.capacity == 0) {
        return 0;
    }
    return has_wrapped() ? bts.capacity : ds_next_record(DS_BTS);
}

struct pmusim_branch_record bts_record(uint32_t index)
{
    return record_in(has_wrapped() ? (ds_next_record(DS_BTS) + index) % bts.capacity : index);
}

static void hand_over(void)
{
    bts.config.on_records(bts.config.context);
    ds_rewind(DS_BTS);
}

static void drain(void)
{
    change_msr(MSR_DEBUGCTL, bts.debugctl, false);
    hand_over();
    change_msr(MSR_DEBUGCTL, bts.debugctl, true);
}

static const char *check(const struct bts_config *config, size_t capacity)
{
    if (bts.running) {
        return "tracing has already started";
    }
    if (!ds_is_present(DS_BTS)) {
        return "this chip has no Branch Trace Store";
    }
    if ((config->levels & COUNT_BOTH) == 0) {
        return "levels must include user mode, kernel mode or both";
    }
    if (config->levels != COUNT_BOTH && !x86_is_architectural()) {
        return "this chip cannot leave a privilege level out of a trace";
    }
    if (config->buffer == NULL || capacity < (config->on_records != NULL ? 2 * BTS_RESERVE : 1)) {
        return "the buffer must hold a record, or twice BTS_RESERVE of them if it is drained";
    }
    return NULL;
}

const char *bts_start(const struct bts_config *config)
{
    size_t record_size = FIELDS_PER_RECORD * ds_field_size();
    const char *problem = check(config, config->size / record_size);
    if (problem != NULL) {
        return problem;
    }
    bool drains = config->on_records != NULL;
    bts.config = *config;
    bts.running = true;
    bts.field_size = ds_field_size();
    bts.capacity = (uint32_t)(config->size / record_size);
    bts.debugctl = TRACE | (drains ? INTERRUPT : 0) |
                   ((config->levels & COUNT_KERNEL) == 0 ? SKIP_KERNEL : 0) |
                   ((config->levels & COUNT_USER) == 0 ? SKIP_USER : 0);
    bts.debugctl >>= x86_chip() == CHIP_NETBURST ? NETBURST_SHIFT : 0;

    memset(config->buffer, 0, config->size);
    ds_attach(DS_BTS, config->buffer, record_size, bts.capacity, bts.capacity - BTS_RESERVE,
              drains ? drain : NULL);
    change_msr(MSR_DEBUGCTL, bts.debugctl, true);
    return NULL;
}

void bts_stop(void)
{
    if (!bts.running) {
        return;
    }
    change_msr(MSR_DEBUGCTL, bts.debugctl, false);
    ds_detach(DS_BTS);
    bts.running = false;
    if (bts.config.on_records != NULL) {
        hand_over();
    }
}
