#include "cpu/unicorn/internals.h"

#include <stddef.h>
#include <string.h>

/* No guest executes here: it is not canonical on x86-64, and too wide for a 32-bit core. */
#define NOWHERE 0x8badc0de00000000U

enum {
    HOOK_RECORD_OFFSET = 24,
    REGISTER_READER_OFFSET = 136, /* these two are in the engine struct */
    EXCEPTION_FILTER_OFFSET = 208,
    ENGINE_SEARCH_WORDS = 512, /* Unicorn's engine struct is several times this size */
};

bool fail_unknown_layout(struct pmusim_error *error, const char *what)
{
    uint32_t version = uc_version(NULL, NULL);
    return pmusim_fail(error,
                       "Unicorn %u.%u.%u lays out its %s in a way that pmusim does not know; "
                       "build with Unicorn 2.1.2",
                       version >> 24, (version >> 16) & 0xff, (version >> 8) & 0xff, what);
}

static void do_nothing(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)uc;
    (void)address;
    (void)size;
    (void)data;
}

struct hook_record *hook_record_add(uc_engine *uc, uc_hook_type type, struct pmusim_error *error)
{
    uc_hook handle = 0;
    uc_err status = uc_hook_add(uc, &handle, (int)type, do_nothing, uc, NOWHERE, NOWHERE + 1);
    if (status != UC_ERR_OK) {
        pmusim_fail(error, "Unicorn refused a hook: %s", uc_strerror(status));
        return NULL;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is the address of Unicorn's struct */
    struct hook_record *record = (struct hook_record *)(handle + HOOK_RECORD_OFFSET);
    if (record->first != NOWHERE || record->last != NOWHERE + 1 || record->callback != do_nothing ||
        record->data != uc) {
        fail_unknown_layout(error, "hooks");
        return NULL;
    }
    return record;
}

void hook_record_select(struct hook_record *record, uc_cb_hookcode_t callback)
{
    record->first = callback != NULL ? 0 : NOWHERE;
    record->last = callback != NULL ? UINT64_MAX : NOWHERE;
    record->callback = callback != NULL ? callback : do_nothing;
}

bool hook_record_is_selected(const struct hook_record *record)
{
    return record->callback != do_nothing;
}

static void count_and_stop(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    (void)address;
    (void)size;
    ++*(uint32_t *)data;
    uc_emu_stop(uc);
}

bool hook_record_check(uc_engine *uc, struct hook_record *record, uint64_t address,
                       struct pmusim_error *error)
{
    uint32_t calls[2] = {0, 0};
    hook_record_select(record, count_and_stop);
    for (size_t i = 0; i < 2; i++) {
        record->data = &calls[i];
        uc_emu_start(uc, address, 0, 0, 0);
    }
    hook_record_select(record, NULL);
    record->data = NULL;
    return calls[0] == 2 || fail_unknown_layout(error, "translated hooks");
}

const uint64_t *find_refused_address(uc_engine *uc, uint64_t known, struct pmusim_error *error)
{
    const uint64_t *words = (const uint64_t *)uc;
    for (size_t i = 0; i < ENGINE_SEARCH_WORDS; i++) {
        if (words[i] == known) {
            return &words[i];
        }
    }
    fail_unknown_layout(error, "engine");
    return NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is Unicorn's */
static uc_err read_address(void *registers, int mode, unsigned number, void *value, size_t *size)
{
    (void)mode;
    (void)number;
    (void)size;
    memcpy(value, &registers, sizeof registers);
    return UC_ERR_OK;
}

void *find_live_registers(uc_engine *uc, size_t *size)
{
    uc_context *context = NULL;
    if (uc_context_alloc(uc, &context) != UC_ERR_OK) {
        return NULL;
    }
    memcpy(size, context, sizeof *size);
    uc_context_free(context);

    uc_err (*ours)(void *, int, unsigned, void *, size_t *) = read_address;
    uint8_t *reader = (uint8_t *)uc + REGISTER_READER_OFFSET;
    uint8_t theirs[sizeof ours];
    void *registers = NULL;
    memcpy(theirs, reader, sizeof ours);
    memcpy(reader, &ours, sizeof ours);
    uc_reg_read(uc, 0, &registers);
    memcpy(reader, theirs, sizeof ours);
    return registers;
}

bool divert_exceptions(uc_engine *uc, bool (*is_wanted)(uc_engine *uc, int number))
{
    uint8_t *filter = (uint8_t *)uc + EXCEPTION_FILTER_OFFSET;
    bool (*before)(uc_engine *, int) = NULL;
    memcpy(&before, filter, sizeof before);
    if (before == NULL) {
        memcpy(filter, &is_wanted, sizeof is_wanted);
    }
    return before == NULL;
}
