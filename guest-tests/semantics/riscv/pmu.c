/* The rules of Zicntr, Zihpm, Sscofpmf and Smcntrpmf that the portable suite does not reach. */
#include "runtime/riscv/riscv.h"
#include "runtime/tap.h"

enum { INSTRUCTIONS = 2, OVERFLOW = 1 << INTERRUPT_OVERFLOW, LAST = 31 };

#if WORD == 8
#define FILTERS_31 mhpmevent31
#define INSTRET_FILTERS 0x322
#else
#define FILTERS_31 0x73f
#define INSTRET_FILTERS 0x722
#endif

static uintptr_t read_overflows(uintptr_t unused)
{
    (void)unused;
    return read_csr(CSR_SCOUNTOVF);
}

/* With the call before it and the return after it, the mode runs 5 instructions. */
__attribute__((naked)) static uintptr_t three_instructions(__attribute__((unused)) uintptr_t unused)
{
    __asm__("nop; nop; nop; ret");
}

static void test_fixed_counters(void)
{
    uintptr_t count = 0;
    __asm__ volatile("csrwi minstret, 7; nop; nop; csrr %0, instret" : "=r"(count));
    tap_equal(count, 9, "a write replaces its own increment, and a read leaves its own out");
    __asm__ volatile("csrsi mcountinhibit, 4; csrwi minstret, 0; csrci mcountinhibit, 4; nop;"
                     "csrsi mcountinhibit, 4; nop; csrr %0, minstret; csrci mcountinhibit, 4"
                     : "=r"(count));
    tap_equal(count, 2, "the write that inhibits is counted, and the one that allows is not");

    write_csr(INSTRET_FILTERS, SELECTOR_OF | SELECTOR_MINH | SELECTOR_UINH);
    tap_check(read_csr(INSTRET_FILTERS) == (SELECTOR_MINH | SELECTOR_UINH),
              "minstretcfg has no OF");
    write_csr(minstret, 0);
    run_in_mode(three_instructions, 0, 0);
    run_in_mode(three_instructions, 0, STATUS_MPP_SUPERVISOR);
    tap_equal(read_csr(minstret), 5, "and it can leave just S mode, where ecall does not retire");
    write_csr(INSTRET_FILTERS, 0);

    write_csr(mcountinhibit, UINTPTR_MAX);
    tap_equal(read_csr(mcountinhibit), 0xfffffffd, "every counter but time can be inhibited");
    write_csr(mcountinhibit, 0);
}

static void wrap_last_counter(void)
{
#if WORD == 4
    write_csr(mhpmcounter31, 0);
    write_csr(mhpmcounter31h, -1);
#endif
    __asm__ volatile("csrw mhpmcounter31, %0; nop; nop" : : "r"((intptr_t)-2));
}

static void test_overflow(void)
{
    write_csr(mhpmevent31, INSTRUCTIONS);
    wrap_last_counter();
    tap_check((read_csr(FILTERS_31) & SELECTOR_OF) != 0, "a wrap sets OF");
    tap_equal(read_csr(mip) & OVERFLOW, OVERFLOW, "and LCOFIP");
    tap_equal(read_csr(CSR_SCOUNTOVF), 1U << LAST, "scountovf shows it to M mode");
    tap_equal(run_in_mode(read_overflows, 0, STATUS_MPP_SUPERVISOR), 0, "and not to S mode");
    write_csr(mcounteren, 1U << LAST);
    tap_equal(run_in_mode(read_overflows, 0, STATUS_MPP_SUPERVISOR), 1U << LAST,
              "unless mcounteren opens the counter");

    clear_csr(sip, OVERFLOW);
    tap_equal(read_csr(mip) & OVERFLOW, OVERFLOW, "sip cannot clear LCOFIP unless it is delegated");
    write_csr(mideleg, OVERFLOW);
    clear_csr(sip, OVERFLOW);
    tap_equal(read_csr(mip) & OVERFLOW, 0, "and then it can");
    wrap_last_counter();
    tap_equal(read_csr(mip) & OVERFLOW, 0, "while OF is set, a wrap requests nothing");
    clear_csr(FILTERS_31, SELECTOR_OF);
    write_csr(mhpmcounter31, 0);
    tap_equal(read_csr(CSR_SCOUNTOVF), 0, "a write is no overflow");
    set_csr(mip, OVERFLOW);
    tap_equal(read_csr(sip), OVERFLOW, "software can set LCOFIP");
}

static void test_carry(void)
{
    write_csr(mhpmcounter31, 0);
#if WORD == 4
    write_csr(mhpmcounter31h, 0);
#endif
    __asm__ volatile("csrw mhpmcounter31, %0; nop" : : "r"((uintptr_t)UINT32_MAX));
    tap_equal(read_wide_csr(hpmcounter31, hpmcounter31h) >> 32, 1, "a carry reaches the high half");
    tap_equal(read_csr(CSR_SCOUNTOVF), 0, "and is no overflow");
}

int main(void)
{
    write_csr(mie, 0);
    write_csr(mhpmcounter5, 1);
    tap_equal(read_csr(mhpmcounter5), 1, "a counter without an event holds still");
    test_fixed_counters();
    test_overflow();
    test_carry();
    return tap_finish();
}
