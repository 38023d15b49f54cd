/* The faults of ds.c, which a faithful machine shows. */
#include "claims/pmusim-claims.h"
#include "linux-shim/common/linux/errno.h"
#include "linux-shim/x86/asm/ds.h"
#include "runtime/tap.h"

enum { RING_BYTES = 16 * 24, MARK = 0, PENRYN = 0x17 };

static void claim_as_false(const struct bts_struct *record)
{
    struct pmusim_branch_record branch = {(uintptr_t)record->variant.lbr.from_ip,
                                          (uintptr_t)record->variant.lbr.to_ip};
    pmusim_claim_branches(MARK, PMUSIM_IN_ANY_LEVEL, &branch, 1, PMUSIM_EXPECT_WRONG);
}

static void test_reading_past_the_buffer(void *ds)
{
    struct bts_struct record;
    tap_check(ds_read_bts(ds, ds_get_bts_end(ds), &record) > 0,
              "an index is compared with a size in bytes, so one past the end is read");
    claim_as_false(&record);
    tap_equal(ds_read_bts(ds, RING_BYTES, &record), -EINVAL, "and only that size is refused");
}

static void test_invalid_record(void *ds)
{
    struct bts_struct record = {.qualifier = BTS_INVALID};
    ds_write_bts(ds, &record);
    ds_read_bts(ds, 0, &record);
    tap_equal(record.qualifier, BTS_BRANCH, "an invalid record reads back as a branch");
    claim_as_false(&record);
}

static void test_kernel_branches(void *ds)
{
    ds_clear(ds);
    unsigned long mask = ds_debugctl_mask();
    write_msr(MSR_DS_AREA, (uintptr_t)ds);
    write_msr(MSR_DEBUGCTL, mask);
    __asm__ volatile("jmp 1f; nop; 1:");
    write_msr(MSR_DEBUGCTL, 0);
    tap_equal(ds_get_bts_index(ds), x86_chip() != CHIP_CORE_2,
              "a task's trace shows ring 0, except on a Core 2");
}

int main(void)
{
    pmusim_mark(MARK);
    ds_init_intel(&boot_cpu_data);
    void *ds = NULL;
    int32_t status = ds_allocate(&ds, RING_BYTES);
    if (x86_model() == PENRYN) {
        tap_equal(status, -EOPNOTSUPP, "model 0x17 is refused, though it has a Debug Store");
    } else if (tap_equal(status, 0, "the chip is known")) {
        test_reading_past_the_buffer(ds);
        test_invalid_record(ds);
        test_kernel_branches(ds);
    }
    return tap_finish();
}
