/* What the engine needs from Unicorn and its API does not offer. All of it rests on private layout,
 * which is checked at start-up, so that a build that pmusim does not know is refused. */
#ifndef CPU_UNICORN_INTERNALS_H
#define CPU_UNICORN_INTERNALS_H

#include "pmusim/error.h"

#include <stdint.h>
#include <unicorn/unicorn.h>

/* The part of Unicorn's record of a hook that it reads when it translates a block.
 *
 * While a hook is the only one of its kind, Unicorn compiles a direct call to `callback`, with
 * `data` as a constant, into code that the range covers. Changing the record between translations
 * thus gives every block its own hook and its own data. Deleting and adding the hook would not do,
 * since that throws away all the code that calls it. */
struct hook_record {
    uint64_t first;
    uint64_t last;
    uc_cb_hookcode_t callback;
    void *data;
};

/* Adds a UC_HOOK_BLOCK or UC_HOOK_CODE that covers nothing yet. */
struct hook_record *hook_record_add(uc_engine *uc, uc_hook_type type, struct pmusim_error *error);

/* Sets what later translations call: nothing, if `callback` is NULL. */
void hook_record_select(struct hook_record *record, uc_cb_hookcode_t callback);

bool hook_record_is_selected(const struct hook_record *record);

/* Narrows that to the instructions from `first` to `last`. */
static inline void hook_record_narrow(struct hook_record *record, uint64_t first, uint64_t last)
{
    record->first = first;
    record->last = last;
}

/* Checks that a block hook's data is compiled in, by running up to the code at `address`. This is
 * also the block that Unicorn needs to have run before it reports any translation. */
bool hook_record_check(uc_engine *uc, struct hook_record *record, uint64_t address,
                       struct pmusim_error *error);

/* Where Unicorn keeps the exact address of the last access whose TLB fill was refused. The fill
 * hook itself sees only the page. Call this just after an access to `known` was refused. */
const uint64_t *find_refused_address(uc_engine *uc, uint64_t known, struct pmusim_error *error);

/* Unicorn's own record of the guest's registers, and its size. The caller checks the layout. */
void *find_live_registers(uc_engine *uc, size_t *size);

/* Has Unicorn ask `is_wanted` about each exception, and report those that are as invalid
 * instructions. Returns false if something is asked already. */
bool divert_exceptions(uc_engine *uc, bool (*is_wanted)(uc_engine *uc, int number));

/* The error for a private layout that is not the expected one. */
bool fail_unknown_layout(struct pmusim_error *error, const char *what);

#endif
