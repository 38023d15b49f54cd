/* Exceptions, translation and debug. This uses no counter and keeps the rules of TLB maintenance,
 * so QEMU runs it too. */
#include "semantics/aarch64/probe.h"

PROBE(undefined, "udf #0");
PROBE(breaks, "brk #0x42");
PROBE(load, "ldr x0, [x0]");
PROBE(store, "str x0, [x0]");
PROBE(load_as_user, "ldtr x0, [x0]");
PROBE(load_exclusive, "ldxr x0, [x0]");
PROBE(jump, "br x0");
PROBE(use_float, ".inst 0x9e660000 /* fmov x0, d0 */");
PROBE(read_vbar, "mrs x0, vbar_el1");
PROBE(read_time, "mrs x3, cntvct_el0");
PROBE(zero_block, "dc zva, x0");
PROBE(return_to_el2, "adr x0, 1f; msr elr_el1, x0; mov x0, #0x3c9; msr spsr_el1, x0; eret; 1: nop");
PROBE(use_other_stack, "msr sp_el0, x0; msr spsel, #0; mov x0, sp; msr spsel, #1");
PROBE(translate, "at s1e1r, x0; isb; mrs x0, par_el1");
PROBE(three_steps, "nop; nop; nop");

enum { PAGE = 0x1000, LARGE_PAGE = 0x10000, GIGABYTE = 1 << 30, WINDOW = 0x60000000 };
enum { TABLE = 3, VALID_PAGE = 0x403, BLOCK = 0x401, DEVICE = 1 << 2, USER = 1 << 6 };
enum { READ_ONLY = 1 << 7, ACCESSED = 1 << 10, SCTLR_M = 1, SCTLR_A = 2, SCTLR_DZE = 1 << 14 };
#define PXN (UINT64_C(1) << 53)
#define UXN (UINT64_C(1) << 54)
#define UPPER UINT64_C(0xffffffff00000000)

static _Alignas(LARGE_PAGE) volatile uint64_t tables[4][LARGE_PAGE / 8];
static _Alignas(LARGE_PAGE) volatile uint64_t page[LARGE_PAGE / 8];

static void flush(void)
{
    __asm__ volatile("dsb sy; tlbi vmalle1; dsb sy; isb" : : : "memory");
}

static void change_controls(uint64_t set, uint64_t clear)
{
    write_system(sctlr_el1, (read_system(sctlr_el1) | set) & ~clear);
    flush();
}

static void test_exceptions(void)
{
    tap_equal(try_at(1, undefined, 0), SYNDROME(UNKNOWN, 0), "udf is undefined");
    tap_equal(try_at(0, breaks, 0), SYNDROME(BRK, 0x42), "brk gives its number");
    tap_equal(try_at(0, read_vbar, 0), SYNDROME(UNKNOWN, 0), "EL0 lacks EL1's registers");
    tap_equal(try_at(0, read_time, 0), SYNDROME(SYSTEM, 0x34f861), "CNTKCTL_EL1 traps the counter");
    write_system(cntkctl_el1, 2);
    tap_equal(try_at(0, read_time, 0), NO_TRAP, "or lets it be read");
    tap_equal(try_at(1, jump, (uintptr_t)page + 2), SYNDROME(MISALIGNED_PC, 0), "a PC is aligned");
    tap_equal(try_at(1, return_to_el2, 0), SYNDROME(ILLEGAL, 0), "eret cannot go up");
    tap_equal(use_other_stack(0x1230), 0x1230, "SPSel chooses the stack pointer");

    write_system(cpacr_el1, 1 << 20);
    flush();
    tap_equal(try_at(1, use_float, 0), NO_TRAP, "CPACR_EL1 can give floating point to EL1");
    tap_equal(try_at(0, use_float, 0), SYNDROME(FLOAT, 0x1e00000), "and not to EL0");
}

/* Returns the fault, if any, of an access through a page with these attributes. */
static uint32_t try_page(uint64_t attributes, uint32_t level, guest_function *probe)
{
    tables[2][0] = (uintptr_t)page ^ VALID_PAGE ^ attributes;
    flush();
    return try_at(level, probe, WINDOW + (probe == store ? 16 : 0));
}

/* RAM is for EL1, and EL0 can only execute it, which is all that the probes need. */
static void start_paging(void)
{
    tables[0][0] = BLOCK | DEVICE;
    tables[0][1] = (uintptr_t)tables[1] | TABLE;
    tables[1][0] = GIGABYTE | BLOCK;
    tables[1][1] = (GIGABYTE + (1 << 21)) | BLOCK;
    tables[1][WINDOW >> 21 & 511] = (uintptr_t)tables[2] | TABLE;
    write_system(mair_el1, 0x00ff);
    write_system(tcr_el1,
                 UINT64_C(1) << 37 | 2U << 30 | 32 << 16 | 32); /* 4 GiB each; tags below */
    write_system(ttbr0_el1, tables[0]);
    write_system(ttbr1_el1, tables[0]);
    change_controls(SCTLR_M, 0);
}

static void test_rights(void)
{
    tap_equal(try_page(VALID_PAGE, 1, load), SYNDROME(DATA + 1, TRANSLATION + 3), "an absent page");
    tap_equal(fault_address, WINDOW, "gives its address");
    tap_equal(try_page(ACCESSED, 1, load), SYNDROME(DATA + 1, ACCESS_FLAG + 3), "the access flag");
    tap_equal(try_page(READ_ONLY, 1, store), SYNDROME(DATA + 1, WRITE | (PERMISSION + 3)),
              "a store to a read-only page");
    tap_equal(try_page(0, 0, jump), NO_TRAP, "EL0 can execute a page of EL1's");
    tap_equal(try_at(0, load, WINDOW), SYNDROME(DATA, PERMISSION + 3), "and still not read it");
    tap_equal(try_at(1, load_as_user, WINDOW), SYNDROME(DATA + 1, PERMISSION + 3), "nor can ldtr");
    tap_equal(try_page(UXN, 0, jump), SYNDROME(FETCH, PERMISSION + 3), "UXN");
    tap_equal(try_page(PXN, 1, jump), SYNDROME(FETCH + 1, PERMISSION + 3), "PXN");
    tap_equal(try_page(USER, 1, jump), SYNDROME(FETCH + 1, PERMISSION + 3),
              "EL1 cannot execute what EL0 can write");
    tap_equal(try_at(0, zero_block, WINDOW + 64) >> 26, SYSTEM, "dc zva needs SCTLR_EL1.DZE");
    change_controls(SCTLR_DZE, 0);
    page[15] = page[16] = 1;
    tap_check(try_at(0, zero_block, WINDOW + 70) == NO_TRAP && page[15] == 0 && page[16] == 1,
              "and then zeroes 64 aligned bytes");

    if ((read_system(id_aa64mmfr1_el1) >> 20 & 0xf) != 0) {
        load(WINDOW);
        __asm__ volatile(".inst 0xd500419f /* msr pan, #1 */" : : : "memory");
        tap_equal(try_at(1, load, WINDOW), SYNDROME(DATA + 1, PERMISSION + 3),
                  "PAN hides EL0's pages");
        tap_equal(try_at(1, load_as_user, WINDOW), NO_TRAP, "but not from ldtr");
        __asm__ volatile(".inst 0xd500409f" : : : "memory");
    }
    tables[1][WINDOW >> 21 & 511] |= UINT64_C(1) << 62;
    tap_equal(try_page(0, 1, store), SYNDROME(DATA + 1, WRITE | (PERMISSION + 3)),
              "a table can make all of its pages read-only");
}

static void test_addresses(void)
{
    const uint64_t tag = UINT64_C(0x5a) << 56;
    tap_equal(load(UPPER + WINDOW + 8), 77, "TTBR1_EL1 has the upper half");
    tap_equal(load(tag + WINDOW + 8), 77, "a tag is ignored");
    tap_equal(try_at(1, jump, tag + WINDOW), NO_TRAP, "in a jump too");
    tap_equal(try_at(1, load, UINT64_C(1) << 32), SYNDROME(DATA + 1, TRANSLATION),
              "the gap faults");
    tap_equal(translate(WINDOW) & 0xfffffffff001, (uintptr_t)page, "at gives the physical address");
    tap_equal(translate(WINDOW + PAGE) & 0x7f, (TRANSLATION + 3) << 1 | 1, "or the fault");

    tap_equal(try_at(1, load, WINDOW + 1), NO_TRAP, "a load need not be aligned");
    tap_equal(try_at(1, load_exclusive, WINDOW + 4), SYNDROME(DATA + 1, ALIGNMENT), "ldxr must");
    change_controls(SCTLR_A, 0);
    tap_equal(try_at(1, load, WINDOW + 1), SYNDROME(DATA + 1, ALIGNMENT),
              "and any with SCTLR_EL1.A");
    change_controls(0, SCTLR_A);

    tables[3][0] = (uintptr_t)tables[2] | TABLE;
    tables[2][1] = (uintptr_t)page | VALID_PAGE;
    page[PAGE] = 88;
    write_system(tcr_el1, read_system(tcr_el1) | 1U << 30);
    write_system(ttbr1_el1, tables[3]);
    flush();
    tap_equal(load(UPPER + LARGE_PAGE + 8 * PAGE), 88, "pages can have 64 KiB");
}

static uint32_t steps;

static void count_step(struct trap *trap)
{
    enum { PSTATE_SS = 1 << 21 };
    steps += trap->number >> 26 == STEP;
    trap->frame->pstate |= PSTATE_SS;
}

static void test_debug(void)
{
    enum { MDSCR_SS = 1, MDSCR_MDE = 1 << 15, AT_EL0 = 5, ON_STORES = 1 << 4, BYTES_SHIFT = 5 };
    enum { DEBUG = 0x22 };
    tables[1][WINDOW >> 21 & 511] = (uintptr_t)tables[2] | TABLE;
    write_system(oslar_el1, 0);
    write_system(mdscr_el1, MDSCR_MDE);
    write_system(dbgbvr0_el1, (uintptr_t)three_steps + 4);
    write_system(dbgbcr0_el1, AT_EL0 | 0xf << BYTES_SHIFT);
    tap_equal(try_at(0, three_steps, 0), SYNDROME(BREAKPOINT, DEBUG), "a breakpoint fires");
    tap_equal(try_at(1, three_steps, 0), NO_TRAP, "at its own level only");
    write_system(dbgbcr0_el1, 0);

    page[2] = 5;
    write_system(dbgwvr0_el1, WINDOW + 16);
    write_system(dbgwcr0_el1, AT_EL0 | ON_STORES | 0x10 << BYTES_SHIFT);
    tap_equal(try_page(USER, 0, store), SYNDROME(WATCHPOINT, WRITE | DEBUG), "a watchpoint fires");
    tap_equal(page[2], 5, "before the store");
    tap_equal(try_at(0, load, WINDOW + 16), NO_TRAP, "and not for a load");
    write_system(dbgwcr0_el1, 0);

    trap_set_handler(TRAP_PROTECTION, count_step);
    write_system(mdscr_el1, MDSCR_SS);
    run_in_user_mode(three_steps, 0);
    write_system(mdscr_el1, 0);
    tap_equal(steps, 1 + 5,
              "software step stops at once, and after a call, three nops and a return");
}

int main(void)
{
    page[0] = 0xd65f03c0; /* ret */
    page[1] = 77;
    test_exceptions();
    start_paging();
    test_rights();
    test_addresses();
    test_debug();
    return tap_finish();
}
