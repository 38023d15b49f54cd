/* The Debug Store goes through the page tables, and survives any save area. This guest draws
 * warnings and lint on purpose. */
#include "semantics/x86/save_area.h"

#include "runtime/string.h"
#include "runtime/x86/paging.h"

enum { AREA = 0x40000000, BUFFER = AREA + PAGE_SIZE, UNMAPPED = 0x50000000, RECORDS = 8 };

static struct address_space space;
static _Alignas(PAGE_SIZE) uint64_t pages[4][PAGE_SIZE / sizeof(uint64_t)];
static uint64_t *const area = pages[0];

/* The buffer's two pages lie in reverse order, with another between them. */
static void prepare(uint64_t base)
{
    memset(pages, 0, sizeof pages);
    space_map(space, AREA, area, PAGE_PRESENT | PAGE_WRITABLE);
    space_map(space, BUFFER, pages[3], PAGE_PRESENT | PAGE_WRITABLE);
    space_map(space, BUFFER + PAGE_SIZE, pages[1], PAGE_PRESENT | PAGE_WRITABLE);
    describe_buffer(area, base, RECORDS, RECORDS + 1);
    write_msr(MSR_DS_AREA, AREA);
}

static void trace_jumps(void)
{
    attempt(COUNT_KERNEL, six_jumps, MSR_DEBUGCTL, tracing_bits(false));
}

static void test_translation(void)
{
    prepare(BUFFER + PAGE_SIZE - 8);
    trace_jumps();
    tap_check(pages[3][LENGTH(pages[3]) - 1] == jump_source(1) && pages[1][0] == jump_source(2) &&
                  pages[2][0] == 0,
              "a record that spans two pages goes to both frames");

    prepare(BUFFER);
    trace_jumps();
    space_map(space, BUFFER, pages[2], PAGE_PRESENT | PAGE_WRITABLE);
    set_field(area, BTS_INDEX, BUFFER);
    trace_jumps();
    tap_equal(pages[2][0], jump_source(1), "records follow a change of mapping");
}

static void check_nothing_recorded(const char *name)
{
    uint64_t index = get_field(area, BTS_INDEX);
    trace_jumps();
    tap_check(get_field(area, BTS_INDEX) == index && pages[3][0] == 0, "%s records nothing", name);
}

static void test_bad_addresses(void)
{
    prepare(BUFFER);
    write_msr(MSR_DS_AREA, UNMAPPED);
    check_nothing_recorded("an unmapped save area");

    prepare(UNMAPPED);
    check_nothing_recorded("an unmapped buffer");

    prepare(BUFFER);
    space_map(space, BUFFER, pages[3], PAGE_PRESENT);
    check_nothing_recorded("a read-only buffer");

    prepare(BUFFER);
    space_set_entry(space, BUFFER, LEVEL_PAGE, 0xF00000000 | PAGE_OPEN);
    check_nothing_recorded("a buffer beyond RAM");

    prepare(APIC_BASE + APIC_TPR);
    check_nothing_recorded("a buffer in a device");
    tap_equal(apic_read(APIC_TPR), 0, "and leaves it alone");

    prepare(BUFFER);
    set_field(area, BTS_MAXIMUM, BUFFER + 1);
    check_nothing_recorded("a maximum with no room");

    prepare(UINT64_MAX - 7);
    check_nothing_recorded("a buffer that wraps around the address space");
}

static void test_odd_descriptions(void)
{
    prepare(BUFFER + 1);
    trace_jumps();
    tap_equal(pages[3][0], (uint64_t)jump_source(1) << 8, "a misaligned buffer is used as it is");

    prepare(BUFFER);
    set_field(area, BTS_INDEX, UINT64_MAX);
    trace_jumps();
    tap_equal(pages[3][0], jump_source(1), "an index past a ring's end starts it again");
}

int main(void)
{
    space = space_create(X86_IS_64_BIT ? PAGING_LONG : PAGING_PAE);
    space_enter(space);
    test_translation();
    test_bad_addresses();
    test_odd_descriptions();
    return tap_finish();
}
