/* Traces two tasks until their rings have wrapped, and reads every record back. */
#include "claims/pmusim-claims.h"
#include "linux-shim/common/linux/slab.h"
#include "linux-shim/ds/scheduler.h"
#include "runtime/tap.h"

enum { SLICES = 24, SLICE_NANOSECONDS = 5000, RING_RECORDS = 2000, MARK = 0 };

static volatile uint32_t sinks[TASK_COUNT];

__attribute__((noinline)) static uint32_t next_hailstone(uint32_t number)
{
    sinks[0] = number;
    return number % 2 == 0 ? number / 2 : 3 * number + 1;
}

static uintptr_t hail(uintptr_t argument)
{
    for (uint32_t start = 2;; start++) {
        for (uint32_t number = start; number != 1; number = next_hailstone(number)) {
        }
    }
    return argument;
}

/* NOLINTNEXTLINE(misc-no-recursion): the calls are the workload */
__attribute__((noinline)) static uint32_t fibonacci(uint32_t number)
{
    sinks[1] = number;
    return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

static uintptr_t recurse(uintptr_t argument)
{
    for (uint32_t number = 0;; number++) {
        sinks[1] = fibonacci(number % 10);
    }
    return argument;
}

static struct task tasks[TASK_COUNT] = {{.body = hail}, {.body = recurse}};

struct reading {
    struct pmusim_branch_record branches[RING_RECORDS];
    uint32_t branch_count; /* of the current slice */
    uint64_t slice;        /* 0 between two */
    uint64_t first_slice;  /* that is whole */
    uint64_t last_slice;
    uint32_t misplaced_stamps;
    uint32_t calls[TASK_COUNT]; /* of each task's function */
};

static void end_slice(struct reading *reading, uint64_t slice)
{
    reading->misplaced_stamps += reading->first_slice != 0 && slice != reading->slice;
    pmusim_claim_branches(MARK, x86_chip() == CHIP_CORE_2 ? PMUSIM_IN_USER : PMUSIM_IN_ANY_LEVEL,
                          reading->branches, reading->branch_count, PMUSIM_EXPECT_RIGHT);
    reading->branch_count = 0;
    reading->slice = 0;
    reading->last_slice = slice;
}

static void take_record(struct reading *reading, const struct bts_struct *record)
{
    if (record->qualifier == BTS_TASK_DEPARTS) {
        end_slice(reading, record->variant.jiffies);
    } else if (record->qualifier == BTS_TASK_ARRIVES) {
        reading->slice = record->variant.jiffies;
        reading->first_slice = reading->first_slice != 0 ? reading->first_slice : reading->slice;
        reading->misplaced_stamps +=
            reading->branch_count != 0 ||
            (reading->last_slice != 0 && reading->slice != reading->last_slice + TASK_COUNT);
    } else {
        uintptr_t to = (uintptr_t)record->variant.lbr.to_ip;
        reading->branches[reading->branch_count++] =
            (struct pmusim_branch_record){(uintptr_t)record->variant.lbr.from_ip, to};
        reading->calls[0] += to == (uintptr_t)next_hailstone;
        reading->calls[1] += to == (uintptr_t)fibonacci;
    }
}

static void read_back(uint32_t task)
{
    static struct reading readings[TASK_COUNT];
    struct reading *reading = &readings[task];
    void *ds = tasks[task].ds;
    uint32_t read = 0;
    for (int32_t i = 0; i < RING_RECORDS; i++) {
        struct bts_struct record;
        read += ds_read_bts(ds, (ds_get_bts_index(ds) + i) % RING_RECORDS, &record) > 0;
        take_record(reading, &record);
    }
    tap_equal(read, RING_RECORDS, "task %u: every record was read", task);
    tap_between(reading->first_slice, task + 1 + TASK_COUNT, SLICES - TASK_COUNT,
                "its ring has wrapped, and holds several slices");
    tap_equal(reading->last_slice, SLICES - TASK_COUNT + task + 1, "which end with its last");
    tap_equal(reading->misplaced_stamps, 0, "each of them arrives and departs in turn");
    tap_check(reading->calls[task] > RING_RECORDS / 10 && reading->calls[1 - task] == 0,
              "it holds this task's calls, and none of the other's");
}

int main(void)
{
    ds_init_intel(&boot_cpu_data);
    size_t record_size = x86_chip() == CHIP_CORE_2 ? 24 : 12;
    for (uint32_t task = 0; task < TASK_COUNT; task++) {
        tap_equal(ds_allocate(&tasks[task].ds, RING_RECORDS * record_size + 5), 0, "ds_allocate");
        tap_equal(ds_get_bts_end(tasks[task].ds), RING_RECORDS, "gives a ring of whole records");
    }
    pmusim_mark(MARK);
    schedule(tasks, SLICES, SLICE_NANOSECONDS);
    for (uint32_t task = 0; task < TASK_COUNT; task++) {
        read_back(task);
        ds_clear(tasks[task].ds);
        tap_equal(ds_get_bts_index(tasks[task].ds), 0, "ds_clear rewinds it");
        ds_free(&tasks[task].ds);
    }
    tap_equal(slab_blocks_in_use(), 0, "ds_free gives everything back");
    return tap_finish();
}
