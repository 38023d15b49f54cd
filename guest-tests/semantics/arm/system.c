/* What only an ARM has: modes, translation tables and aborts. It uses no counter, and gives the
 * same output under QEMU. */
#include "runtime/arm/arm.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { WINDOW = 0x40000000, PAGE = 0x1000, SECTION_SHIFT = 20, NONE = 99 };
enum {
    TABLE = 1,
    SECTION = 2,
    SECTION_NEVER_EXECUTES = 0x10,
    DOMAIN_1 = 1 << 5,
    SECTION_AP_SHIFT = 10
};
enum { LARGE_PAGE = 1, SMALL_PAGE = 2, PAGE_AP_SHIFT = 4, PAGE_READ_ONLY = 1 << 9 };
enum { AP_KERNEL = 1, AP_USER_READS, AP_ALL };
enum { TRANSLATION = 5, DOMAIN = 9, PERMISSION = 13, OF_PAGE = 2, ON_WRITE = 1 << 11 };
enum { SCTLR_M = 1, DOMAIN_0_CLIENT = 1, DOMAIN_1_CLIENT = 4, DOMAIN_1_MANAGER = 12 };

static _Alignas(0x4000) uint32_t sections[4096];
static _Alignas(0x400) uint32_t table[256];
static _Alignas(0x10000) uint32_t pages[16][PAGE / 4];

static volatile struct {
    uint32_t vector, status, address, pc;
} last;

static void map_window(uint32_t first, uint32_t second)
{
    bool was_absent = sections[WINDOW >> SECTION_SHIFT] == 0; /* which no TLB may remember */
    sections[WINDOW >> SECTION_SHIFT] = first;
    for (uint32_t i = 0; i < 16; i++) {
        table[i] = second;
    }
    __asm__ volatile("dsb" : : : "memory");
    if (!was_absent) {
        write_cp15(CP15_TLBIALL, 0);
    }
    __asm__ volatile("dsb; isb" : : : "memory");
}

static void map_page(uint32_t flags)
{
    map_window((uintptr_t)table | TABLE, (uintptr_t)pages | flags);
}

/* Notes the exception. It opens the window, or else skips an instruction of 4 bytes. */
static void handle(struct trap *trap)
{
    bool is_fetch = trap->number == VECTOR_PREFETCH_ABORT;
    last.vector = trap->number;
    last.pc = trap->pc;
    last.status = (is_fetch ? read_cp15(CP15_IFSR) : read_cp15(CP15_DFSR)) & (ON_WRITE | 0xf);
    last.address = is_fetch ? read_cp15(CP15_IFAR) : read_cp15(CP15_DFAR);
    if (trap->kind == TRAP_PROTECTION) {
        map_page(SMALL_PAGE | AP_ALL << PAGE_AP_SHIFT);
    } else {
        trap->pc += 4;
    }
}

static uintptr_t load(uintptr_t offset)
{
    return *word_at(WINDOW + offset);
}

static uintptr_t store(uintptr_t offset)
{
    return *word_at(WINDOW + offset) = 7;
}

/* The window begins with an ARM `bx lr`. */
static uintptr_t fetch(uintptr_t unused)
{
    ((void (*)(void))WINDOW)(); /* NOLINT(performance-no-int-to-ptr) */
    return unused;
}

static uint32_t status_of(guest_function *access, bool in_user_mode)
{
    last.status = 0;
    (void)(in_user_mode ? run_in_user_mode(access, 8) : access(8));
    return last.status;
}

static void test_pages(void)
{
    map_page(LARGE_PAGE | AP_ALL << PAGE_AP_SHIFT);
    tap_equal(load(5 * PAGE + 4), 105, "a large page has 64 KiB");
    map_page(SMALL_PAGE | AP_ALL << PAGE_AP_SHIFT);
    tap_equal(load(5 * PAGE + 4), 100, "a small one has 4");
    map_page(0);
    tap_equal(status_of(store, false), TRANSLATION + OF_PAGE + ON_WRITE,
              "a store to no page aborts");
    tap_check(last.vector == VECTOR_DATA_ABORT && last.address == WINDOW + 8 && pages[0][2] == 7,
              "DFAR names the address, and the store runs again");
    map_page(SMALL_PAGE | AP_KERNEL << PAGE_AP_SHIFT);
    tap_equal(status_of(store, false), 0, "the kernel may write its own page");
    tap_equal(status_of(load, true), PERMISSION + OF_PAGE, "which user mode may not read");
    map_page(SMALL_PAGE | AP_USER_READS << PAGE_AP_SHIFT);
    tap_equal(status_of(load, true), 0, "a page can be open to its loads");
    tap_equal(status_of(store, true), PERMISSION + OF_PAGE + ON_WRITE, "and closed to its stores");
    map_page(SMALL_PAGE | AP_KERNEL << PAGE_AP_SHIFT | PAGE_READ_ONLY);
    tap_equal(status_of(store, false), PERMISSION + OF_PAGE + ON_WRITE,
              "AP[2] binds the kernel too");

    uint32_t value = 0;
    map_page(SMALL_PAGE | AP_KERNEL << PAGE_AP_SHIFT);
    last.status = 0;
    __asm__ volatile("ldrt %0, [%1]" : "=&r"(value) : "r"(WINDOW) : "memory");
    tap_equal(last.status, PERMISSION + OF_PAGE, "ldrt has user mode's rights");

    map_page(0);
    value = 0;
    __asm__ volatile("cmp %1, #0; itte ne; addne %0, #1; ldrne %1, [%1, #4]; addeq %0, #16"
                     : "+r"(value), "+r"((uint32_t){WINDOW})
                     :
                     : "cc", "memory");
    tap_equal(value, 1, "an IT block goes on where an abort came");
}

static void test_sections(void)
{
    const uint32_t base = (uintptr_t)pages >> SECTION_SHIFT << SECTION_SHIFT;
    map_window(base | SECTION | AP_ALL << SECTION_AP_SHIFT, 0);
    tap_equal(load((uintptr_t)pages - base + 4), 100, "a section has 1 MiB");
    map_window(0, 0);
    tap_equal(status_of(load, false), TRANSLATION, "a load from no section aborts");
    map_window(base | SECTION | AP_ALL << SECTION_AP_SHIFT | SECTION_NEVER_EXECUTES, 0);
    tap_equal(status_of(fetch, false), PERMISSION, "XN forbids a fetch");
    tap_check(last.vector == VECTOR_PREFETCH_ABORT && last.address == WINDOW && last.pc == WINDOW,
              "IFAR and LR name it");
    map_window(base | SECTION | DOMAIN_1, 0);
    tap_equal(status_of(load, false), DOMAIN, "a domain is closed");
    write_cp15(CP15_DACR, DOMAIN_0_CLIENT | DOMAIN_1_MANAGER);
    map_window(base | SECTION | DOMAIN_1, 0);
    tap_equal(status_of(load, false), 0, "its manager needs no permission");
    write_cp15(CP15_DACR, DOMAIN_0_CLIENT | DOMAIN_1_CLIENT);
    __asm__ volatile("isb");
    tap_equal(status_of(load, false), PERMISSION, "and its client does, with no flush between");
}

static void start_paging(void)
{
    for (uint32_t i = 0; i < 16; i++) {
        pages[i][0] = 0xe12fff1e;
        pages[i][1] = 100 + i;
    }
    for (uint32_t i = 0; i < LENGTH(sections); i++) {
        sections[i] = i << SECTION_SHIFT | SECTION | AP_ALL << SECTION_AP_SHIFT;
    }
    write_cp15(CP15_TTBR0, sections);
    write_cp15(CP15_DACR, DOMAIN_0_CLIENT);
    write_cp15(CP15_SCTLR, read_cp15(CP15_SCTLR) | SCTLR_M);
    __asm__ volatile("isb");
}

static uintptr_t try_to_leave_user_mode(uintptr_t unused)
{
    __asm__ volatile("msr cpsr_c, %1; cpsid i; mrs %0, cpsr" : "=r"(unused) : "r"(MODE_SYSTEM));
    return unused & (PSR_MODE | PSR_I);
}

static uintptr_t read_control(uintptr_t unused)
{
    (void)unused;
    return read_cp15(CP15_SCTLR);
}

static void test_modes(void)
{
    register uint32_t banked __asm__("r8") = 1;
    register uint32_t found __asm__("r0") = 0;
    __asm__ volatile("cps #0x11; mov r8, #2; cps #0x13; cps #0x11; mov r0, r8; cps #0x13"
                     : "+r"(banked), "+r"(found));
    uint32_t both = banked << 4 | found;
    tap_equal(both, 0x12, "FIQ mode has an r8 of its own");
    __asm__ volatile(
        "cps #0x12; mov lr, #3; cps #0x17; mov lr, #4; cps #0x12; mov r0, lr; cps #0x13"
        : "=r"(found));
    tap_equal(found, 3, "each mode has an LR");
    __asm__ volatile(
        "mov r0, #0x10; cps #0x1b; msr spsr_c, r0; mov r0, #0x1f; cps #0x17; msr spsr_c, r0;"
        "cps #0x1b; mrs r0, spsr; cps #0x13"
        : "=r"(found));
    tap_equal(found & PSR_MODE, MODE_USER, "and an SPSR");
    tap_equal(run_in_user_mode(try_to_leave_user_mode, 0), MODE_USER,
              "user mode cannot change mode or mask");
    last.vector = NONE;
    run_in_user_mode(read_control, 0);
    tap_equal(last.vector, VECTOR_UNDEFINED, "nor read SCTLR");
}

int main(void)
{
    trap_set_handler(TRAP_UNDEFINED, handle);
    trap_set_handler(TRAP_PROTECTION, handle);
    tap_equal(read_cp15(CP15_MIDR) & 0xff00fff0, 0x4100c090, "MIDR says Cortex-A9");
    test_modes();
    start_paging();
    test_pages();
    test_sections();
    return tap_finish();
}
