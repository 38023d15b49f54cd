#include "cpu/unicorn/internals.h"

#include <stddef.h>

/* No guest executes here: it is not canonical on x86-64, and too wide for a 32-bit core. */
#define NOWHERE 0x8badc0de00000000U

enum {
    HOOK_RECORD_OFFSET = 24,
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
