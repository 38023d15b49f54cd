/* A guest sees its current TLB and code, with no hazard barrier and no cache maintenance. */
#include "runtime/machine.h"
#include "runtime/mips/mips.h"
#include "runtime/tap.h"

enum { WINDOW = 0x40000000, PAGE = 0x1000, OPEN = 0x1e };
enum { NOP = 0, TLBWI = 0x42000002, SET_ENTRYHI_TO_A1 = 0x40855000, SET_V0 = 0x34020000 };

#define STORE_A1_AT_A0 0xac850000U

static _Alignas(PAGE) volatile uint32_t pages[2][PAGE / 4];

static void stage_entry(uint32_t asid, uint32_t page)
{
    write_cp0(CP0_INDEX, asid);
    write_cp0(CP0_ENTRYHI, WINDOW | asid);
    write_cp0(CP0_PAGEMASK, 0);
    write_cp0(CP0_ENTRYLO0, (uintptr_t)pages[page] >> 6 | OPEN);
    write_cp0(CP0_ENTRYLO1, 0);
}

static void map_window(uint32_t asid, uint32_t page)
{
    stage_entry(asid, page);
    __asm__ volatile("tlbwi" : : : "memory");
}

/* Runs one instruction in the window, and then one that gives the number of the page. */
static uint32_t run_window(uint32_t instruction, volatile uint32_t *a0, uint32_t a1)
{
    pages[0][0] = pages[1][0] = instruction;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return ((uint32_t(*)(volatile uint32_t *, uint32_t))WINDOW)(a0, a1);
}

int main(void)
{
    for (uint32_t page = 0; page < 2; page++) {
        pages[page][1] = SET_V0 | page;
        pages[page][2] = 0x03e00008; /* jr ra */
    }
    map_window(2, 1);
    map_window(1, 0);
    tap_equal(run_window(NOP, NULL, 0), 0, "the window shows the first page");
    tap_equal(run_window(SET_ENTRYHI_TO_A1, NULL, 2), 1,
              "code that changes the ASID goes on in the other space");
    stage_entry(1, 1);
    tap_equal(run_window(TLBWI, NULL, 0), 1,
              "code that remaps its own page goes on in the new one");
    tap_equal(run_window(STORE_A1_AT_A0, &pages[1][1], SET_V0 | 9), 9,
              "a store through an alias changes the very next instruction");
    return tap_finish();
}
