/* A guest sees its current translation tables and code, with no TLB or cache maintenance. */
#include "runtime/arm/arm.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { WINDOW = 0x40000000, PAGE = 0x1000, SECTION_SHIFT = 20, SCTLR_M = 1, DOMAIN_0_CLIENT = 1 };
enum {
    TABLE = 1,
    OPEN_SECTION = 0xc02,
    OPEN_PAGE = 0x32,
    PAGE_RIGHTS = 0x30,
    PAGE_READ_ONLY = 1 << 9
};

#define MOV_TO_R0 0xe3a00000U

static _Alignas(0x4000) volatile uint32_t sections[2][4096];
static _Alignas(0x400) volatile uint32_t tables[2][256];
static _Alignas(PAGE) volatile uint32_t pages[2][PAGE / 4];
static volatile uint32_t aborts;

static uint32_t entry_for(uint32_t page)
{
    return (uintptr_t)pages[page] | OPEN_PAGE;
}

static void allow_stores(struct trap *trap)
{
    (void)trap;
    aborts++;
    tables[0][0] &= ~(uint32_t)PAGE_READ_ONLY;
    tables[0][1] |= PAGE_RIGHTS;
}

/* Each page has ARM code that makes a store, and returns the page's number. */
static uint32_t run_window(volatile uint32_t *address, uint32_t value)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return ((uint32_t(*)(volatile uint32_t *, uint32_t))WINDOW)(address, value);
}

static void start_paging(void)
{
    for (uint32_t space = 0; space < 2; space++) {
        pages[space][0] = 0xe5801000; /* str r1, [r0] */
        pages[space][1] = MOV_TO_R0 | space;
        pages[space][2] = 0xe12fff1e; /* bx lr */
        pages[space][8] = 100 + space;
        for (uint32_t i = 0; i < LENGTH(sections[space]); i++) {
            sections[space][i] = i << SECTION_SHIFT | OPEN_SECTION;
        }
        sections[space][WINDOW >> SECTION_SHIFT] = (uintptr_t)tables[space] | TABLE;
        tables[space][0] = entry_for(space);
    }
    write_cp15(CP15_TTBR0, sections[0]);
    write_cp15(CP15_DACR, DOMAIN_0_CLIENT);
    write_cp15(CP15_SCTLR, read_cp15(CP15_SCTLR) | SCTLR_M);
}

static void test_doubleword_across_pages(void)
{
    register uint32_t low __asm__("r0") = WINDOW + PAGE - 4;
    register uint32_t high __asm__("r1") = 0;
    pages[0][PAGE / 4 - 1] = 7;
    tables[0][1] = entry_for(1) & ~(uint32_t)PAGE_RIGHTS;
    __asm__ volatile("ldrd %0, %1, [%0]" : "+r"(low), "+r"(high) : : "memory");
    tap_check(low == 7 && high == pages[1][0], "ldrd keeps its base if its second word faults");
}

int main(void)
{
    volatile uint32_t unused = 0;
    volatile uint32_t *data = word_at(WINDOW + 32);
    trap_set_handler(TRAP_PROTECTION, allow_stores);
    start_paging();
    tap_check(*data == 100 && run_window(&unused, 0) == 0, "the window shows the first page");
    write_cp15(CP15_TTBR0, sections[1]);
    tap_check(*data == 101 && run_window(&unused, 0) == 1, "and in the other space, the second");
    tables[0][0] = entry_for(1);
    write_cp15(CP15_TTBR0, sections[0]);
    tap_equal(*data, 101, "a space may change while another is in use");
    tables[0][0] = entry_for(0);
    tap_equal(*data, 100, "a new page descriptor holds at once");
    sections[0][WINDOW >> SECTION_SHIFT] = (uintptr_t)tables[1] | TABLE;
    tap_equal(*data, 101, "and so does a new table");
    sections[0][WINDOW >> SECTION_SHIFT] = (uintptr_t)tables[0] | TABLE;

    *data = 5;
    tables[0][0] |= PAGE_READ_ONLY;
    *data = 6;
    tap_check(aborts == 1 && pages[0][8] == 6, "a right ends at once");
    test_doubleword_across_pages();
    tap_equal(run_window(&tables[0][0], entry_for(1)), 1,
              "code that remaps its own page goes on in the new one");
    tap_equal(run_window(&pages[1][1], MOV_TO_R0 | 9), 9,
              "a store through an alias changes the very next instruction");
    return tap_finish();
}
