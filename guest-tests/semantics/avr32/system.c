/* What only an AP7000 has: its TLB, banked registers, interrupt levels and timer. */
#include "runtime/avr32/avr32.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum {
    PAGE = 0x1000,
    VALID = 0x200,
    SIZE_4K = 0x4,
    SIZE_1M = 0xc,
    PAGING = 0x11,
    NO_PAGING = 0x10
};
enum { DIRTY = 0x2, EXECUTE = 0x10, WRITE = 0x20, USER = 0x40, GLOBAL = 0x100, CACHED = 0x200 };
enum { OPEN = DIRTY | EXECUTE | WRITE | USER | CACHED, INVALIDATE = 0x4, NOT_FOUND = 0x8 };

#define WINDOW 0x40000000U
#define SDRAM 0x10000000U

static _Alignas(PAGE) uint32_t pages[2][PAGE / 4];
static uint32_t last_event;
static uint32_t last_address;

static void write_entry(uint32_t index, uint32_t high, uint32_t low)
{
    write_system(SYSREG_MMUCR, (read_system(SYSREG_MMUCR) & PAGING) | index << 14);
    write_system(SYSREG_TLBEHI, high);
    write_system(SYSREG_TLBELO, low);
    __asm__ volatile("tlbw" : : : "memory");
}

/* Notes the event. It repairs the window's entry, or skips an instruction of 4 bytes. */
static void handle(struct trap *trap)
{
    last_event = trap->number;
    last_address = read_system(SYSREG_TLBEAR);
    if (trap->number >= EVENT_READ_PROTECTION) {
        write_entry(1, read_system(SYSREG_TLBEHI), (uintptr_t)pages[0] | SIZE_4K | OPEN);
    } else {
        trap->pc += 4;
    }
}

static uintptr_t store_seven(uintptr_t address)
{
    *word_at(address) = 7;
    return 0;
}

static uint32_t event_of_store(uint32_t missing)
{
    write_entry(1, WINDOW | VALID, (uintptr_t)pages[0] | SIZE_4K | (OPEN & ~missing));
    last_event = 0;
    run_in_user_mode(store_seven, WINDOW + 8);
    return last_event;
}

static void test_tlb(void)
{
    pages[0][1] = 11;
    pages[1][1] = 22;
    write_entry(0, SDRAM | VALID, SDRAM | SIZE_1M | OPEN | GLOBAL);
    write_system(SYSREG_MMUCR, PAGING);
    write_system(SYSREG_PCCR, PCCR_ENABLE | PCCR_RESET_EVENTS | PCCR_EVENT(1, AP7_DTLB_MISS) |
                                  PCCR_EVENT(2, AP7_ITLB_MISS));
    tap_equal(*word_at(WINDOW + 4), 11, "a load goes on after its miss is served");
    tap_check(last_event == EVENT_READ_MISS && last_address == WINDOW + 4,
              "which names the address");
    tap_check(read_system(SYSREG_PCNT0) == 1 && read_system(SYSREG_PCNT1) == 0, "and is counted");
    write_system(SYSREG_PCCR, 0);

    write_entry(2, WINDOW | VALID | 5, (uintptr_t)pages[1] | SIZE_4K | OPEN);
    tap_equal(*word_at(WINDOW + 4), 22, "another ASID has another page there");
    write_system(SYSREG_TLBEHI, WINDOW);
    tap_equal(*word_at(WINDOW + 4), 11, "and the first is still there");
    __asm__ volatile("tlbs");
    tap_equal(read_system(SYSREG_MMUCR), PAGING | 1 << 14, "tlbs finds its entry");

    tap_equal(event_of_store(WRITE), EVENT_WRITE_PROTECTION, "a page may refuse writes");
    tap_equal(event_of_store(USER), EVENT_WRITE_PROTECTION, "or application mode");
    tap_equal(event_of_store(DIRTY), EVENT_CLEAN_PAGE, "the first write to a clean page faults");
    tap_check(event_of_store(0) == 0 && pages[0][2] == 7, "and others get through");

    write_system(SYSREG_MMUCR, NO_PAGING | INVALIDATE);
    __asm__ volatile("tlbs");
    tap_check((read_system(SYSREG_MMUCR) & NOT_FOUND) != 0, "invalidating empties the TLB");
}

static uintptr_t load_with_long_form(uintptr_t address)
{
    __asm__ volatile("ld.w %0, %0[-4]" : "+r"(address) : : "memory");
    return address;
}

static void test_segments(void)
{
    uintptr_t address = (uintptr_t)&pages[1][1];
    tap_check(*word_at(address | 0x80000000) == 22 && *word_at(address | 0xa0000000) == 22,
              "P1 and P2 show physical memory");
    run_in_user_mode(load_with_long_form, (address | 0x80000000) + 4);
    tap_equal(last_event, EVENT_READ_ADDRESS, "but not to application mode");
}

static void test_absent_instructions(void)
{
    __asm__ volatile("padd.h r8, r8, r8");
    tap_equal(last_event, EVENT_UNIMPLEMENTED, "a SIMD instruction is unimplemented");
    __asm__ volatile("mvcr.w cp0, r8, cr0");
    tap_equal(last_event, EVENT_NO_COPROCESSOR, "there is no coprocessor");
    __asm__ volatile("movh r8, 1");
    tap_equal(last_event, EVENT_ILLEGAL_OPCODE, "an instruction of revision 2 is illegal");
}

static volatile uint32_t status_in_handler;

static void note_tick(struct trap *trap)
{
    (void)trap;
    status_in_handler = read_system(SYSREG_SR);
    timer_stop();
}

static uint32_t masks_at(bool is_int3)
{
    avr32_route(GROUP_CORE, is_int3);
    timer_start(100);
    interrupts_wait();
    return status_in_handler >> SR_GM;
}

static void test_interrupts(void)
{
    trap_set_handler(TRAP_TIMER, note_tick);
    tap_equal(masks_at(false), MODE_INT0 << 6 | 0x02, "INT0 masks its own level, and not GM");
    tap_equal(masks_at(true), MODE_INT3 << 6 | 0x1e, "INT3 masks all four");
    avr32_route(GROUP_CORE, false);

    write_system(SYSREG_COUNT, -20);
    write_system(SYSREG_COMPARE, 5);
    while (*word_at(INTC_REQUESTS(GROUP_CORE)) == 0) {
    }
    tap_between(read_system(SYSREG_COUNT), 5, 15, "COUNT wraps, meets COMPARE and goes on");
    write_system(SYSREG_COMPARE, 0);
    tap_equal(*word_at(INTC_REQUESTS(GROUP_CORE)), 0, "writing COMPARE ends the request");
}

static void test_banks(void)
{
    uint32_t seen = 0;
    __asm__ volatile("mov r8, 1; ssrf 24; mov r8, 2; csrf 24; mov r0, r8; mov %0, r0"
                     : "=r"(seen)
                     :
                     : "r0", "r8");
    tap_equal(seen, 1, "INT3 mode has an r8 of its own");
}

int main(void)
{
    trap_set_handler(TRAP_OTHER, handle);
    trap_set_handler(TRAP_PROTECTION, handle);
    trap_set_handler(TRAP_UNDEFINED, handle);
    tap_equal(read_system(SYSREG_CONFIG0), 0x0100253e, "CONFIG0 is that of an AP7000");
    test_tlb();
    test_segments();
    test_absent_instructions();
    test_interrupts();
    test_banks();
    return tap_finish();
}
