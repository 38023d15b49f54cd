/* Each CPU traces into a context of its own, and then the contexts move on to the next CPU. */
#include "runtime/cpus.h"

#include "claims/pmusim-claims.h"
#include "linux-shim/common/linux/slab.h"
#include "linux-shim/x86/asm/ds.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { CPUS = 3, CALLS = 300, RING_RECORDS = 7 * CALLS, MARK = 0 };
enum { SKIPS_RING_0 = 1 << 9 };

static void *contexts[CPUS];
static uint32_t shift;
static uint32_t calls[CPUS][CPUS]; /* in each context, of each CPU's function */
static volatile uint32_t sinks[CPUS];

#define MARKER(cpu)                                        \
    __attribute__((noinline)) static void mark_##cpu(void) \
    {                                                      \
        sinks[cpu]++;                                      \
    }
MARKER(0)
MARKER(1)
MARKER(2)

static void (*const markers[CPUS])(void) = {mark_0, mark_1, mark_2};

static void identify(uint32_t cpu)
{
    (void)cpu;
    ds_init_intel(&boot_cpu_data);
}

/* It lasts for longer than a turn, so the CPUs' tracing overlaps. */
static void trace(uint32_t cpu)
{
    static struct pmusim_branch_record branches[CPUS][RING_RECORDS];
    uint32_t number = (cpu + shift) % CPUS;
    void *ds = contexts[number];
    int32_t first = ds_get_bts_index(ds);
    pmusim_mark(MARK);
    write_msr(MSR_DS_AREA, (uintptr_t)ds);
    write_msr(MSR_DEBUGCTL, ds_debugctl_mask() & ~(uint32_t)SKIPS_RING_0);
    for (uint32_t i = 0; i < CALLS; i++) {
        markers[cpu]();
    }
    write_msr(MSR_DEBUGCTL, 0);

    uint32_t count = 0;
    for (int32_t i = first; i < ds_get_bts_index(ds); i++) {
        struct bts_struct record;
        ds_read_bts(ds, i, &record);
        uintptr_t to = (uintptr_t)record.variant.lbr.to_ip;
        branches[cpu][count++] =
            (struct pmusim_branch_record){(uintptr_t)record.variant.lbr.from_ip, to};
        for (uint32_t other = 0; other < CPUS; other++) {
            calls[number][other] += to == (uintptr_t)markers[other];
        }
    }
    pmusim_claim_branches(MARK, PMUSIM_IN_ANY_LEVEL, branches[cpu], count, PMUSIM_EXPECT_RIGHT);
}

int main(void)
{
    cpus_run(identify);
    size_t record_size = x86_chip() == CHIP_CORE_2 ? 24 : 12;
    for (uint32_t i = 0; i < CPUS; i++) {
        tap_equal(ds_allocate(&contexts[i], RING_RECORDS * record_size), 0, "ds_allocate");
    }
    cpus_run(trace);
    shift = 1;
    cpus_run(trace);
    for (uint32_t i = 0; i < CPUS; i++) {
        tap_check(calls[i][i] == CALLS && calls[i][(i + 2) % CPUS] == CALLS &&
                      calls[i][(i + 1) % CPUS] == 0,
                  "context %u has the calls of the two CPUs that it was on, and no other's", i);
        ds_free(&contexts[i]);
    }
    tap_equal(slab_blocks_in_use(), 0, "ds_free gives everything back");
    return tap_finish();
}
