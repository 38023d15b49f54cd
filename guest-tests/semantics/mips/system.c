/* What only a MIPS has: CP0, the TLB, and the exceptions of delay slots. It uses no counter, and
 * gives the same output under QEMU. */
#include "runtime/machine.h"
#include "runtime/mips/mips.h"
#include "runtime/tap.h"

enum {
    PAGE = 0x1000,
    GLOBAL = 1,
    VALID = 2,
    DIRTY = 4,
    CACHED = 0x18,
    OPEN = VALID | DIRTY | CACHED
};
enum { WINDOW = 0x40000000, MASK_16K = 0x6000, NONE = 99 };

static _Alignas(8 * PAGE) uint32_t pages[8][PAGE / 4];

static volatile struct {
    uint32_t code, cause, epc, address, high, context;
} last;

static uint32_t low_for(uint32_t page, uint32_t flags)
{
    return (uintptr_t)pages[page] >> 6 | flags;
}

static void write_entry(uint32_t index, uint32_t high, uint32_t mask, uint32_t even, uint32_t odd)
{
    write_cp0(CP0_INDEX, index);
    write_cp0(CP0_ENTRYHI, high);
    write_cp0(CP0_PAGEMASK, mask);
    write_cp0(CP0_ENTRYLO0, even);
    write_cp0(CP0_ENTRYLO1, odd);
    __asm__ volatile("tlbwi; ehb" : : : "memory");
}

/* Notes the exception. It maps the window, or else skips the instruction and any branch before it.
 */
static void handle(struct trap *trap)
{
    last.code = trap->number;
    last.cause = read_cp0(CP0_CAUSE);
    last.epc = read_cp0(CP0_EPC);
    last.address = read_cp0(CP0_BADVADDR);
    last.high = read_cp0(CP0_ENTRYHI);
    last.context = read_cp0(CP0_CONTEXT);
    if (trap->number >= CODE_MODIFIED && trap->number <= CODE_TLB_STORE) {
        write_entry(1, last.high, 0, low_for(0, OPEN), low_for(1, OPEN));
    } else if (trap->number == CODE_INTERRUPT) {
        write_cp0(CP0_CAUSE, last.cause & CAUSE_IV);
    } else {
        trap->pc = last.epc + (last.cause & CAUSE_BD ? 8 : 4);
    }
}

static void unmap_window(void)
{
    write_entry(1, KSEG0, 0, 0, 0);
    last.code = NONE;
}

static uint32_t code_of_store(uint32_t flags)
{
    write_entry(1, WINDOW, 0, low_for(0, flags), 0);
    last.code = NONE;
    *word_at(WINDOW + 8) = 7;
    return last.code;
}

static void test_tlb(void)
{
    for (uint32_t page = 0; page < 8; page++) {
        pages[page][1] = 100 + page;
    }
    write_cp0(CP0_CONTEXT, 0xc0000000);
    unmap_window();
    tap_equal(*word_at(WINDOW + PAGE + 4), 101, "a load goes on after its refill, to the odd page");
    tap_check(last.code == CODE_TLB_LOAD && last.address == WINDOW + PAGE + 4 &&
                  last.high == WINDOW,
              "BadVAddr and EntryHi name the miss");
    tap_equal(last.context, 0xc0000000 | WINDOW >> 13 << 4, "Context points at its table entry");
    tap_equal(code_of_store(OPEN & ~VALID), CODE_TLB_STORE, "a store to an invalid page faults");
    tap_equal(code_of_store(OPEN & ~DIRTY), CODE_MODIFIED, "and one to a clean page");
    tap_equal(code_of_store(OPEN), NONE, "but not one to a dirty page");

    write_entry(1, WINDOW, MASK_16K, low_for(4, OPEN), low_for(0, OPEN));
    tap_check(*word_at(WINDOW + 3 * PAGE + 4) == 107 && *word_at(WINDOW + 6 * PAGE + 4) == 102,
              "PageMask makes pages larger");

    write_entry(1, WINDOW | 5, 0, low_for(2, OPEN), 0);
    write_entry(2, WINDOW | 6, 0, low_for(3, OPEN), 0);
    tap_equal(*word_at(WINDOW + 4), 103, "an entry belongs to its ASID");
    write_cp0(CP0_ENTRYHI, WINDOW | 5);
    tap_equal(*word_at(WINDOW + 4), 102, "and another ASID has its own");
    __asm__ volatile("tlbp; ehb; tlbr; ehb" : : : "memory");
    tap_check(read_cp0(CP0_INDEX) == 1 && read_cp0(CP0_ENTRYLO0) == low_for(2, OPEN),
              "tlbp finds an entry, and tlbr reads it");
    write_cp0(CP0_ENTRYHI, WINDOW | 7);
    __asm__ volatile("tlbp; ehb" : : : "memory");
    tap_check((int32_t)read_cp0(CP0_INDEX) < 0, "tlbp tells of a miss");

    write_entry(2, KSEG0 - 2 * PAGE + 6, 0, low_for(5, OPEN | GLOBAL), GLOBAL);
    write_cp0(CP0_ENTRYHI, 0);
    tap_equal(*word_at(KSEG0 - 2 * PAGE + 4), 105, "a global entry ignores the ASID");

    write_cp0(CP0_WIRED, 62);
    write_cp0(CP0_ENTRYHI, WINDOW + 8 * PAGE);
    __asm__ volatile("tlbwr; ehb; tlbp; ehb" : : : "memory");
    tap_between(read_cp0(CP0_INDEX), 62, 63, "tlbwr spares the wired entries");
}

/* Runs `code` with %2 = `operand`, and gives the address of its first instruction. */
#define RUN(text, operand, result)                                                        \
    __extension__({                                                                       \
        uint32_t start;                                                                   \
        last.code = NONE;                                                                 \
        __asm__ volatile(".set push; .set noreorder; la %0, 0f; 0: " text "; 1: .set pop" \
                         : "=&r"(start), "+&r"(result)                                    \
                         : "r"(operand)                                                   \
                         : "memory");                                                     \
        start;                                                                            \
    })

static void test_delay_slots(void)
{
    uint32_t value = 0;
    unmap_window();
    uint32_t branch = RUN("b 1f; lw %1, 4(%2); li %1, 0", WINDOW, value);
    tap_check(last.epc == branch && (last.cause & CAUSE_BD), "a miss in a slot is its branch's");
    tap_equal(value, 100, "and both run again");
    unmap_window();
    RUN("bnel $0, $0, 1f; lw %1, 4(%2)", WINDOW, value);
    tap_equal(last.code, NONE, "a slot that is nullified cannot miss");
    uint32_t load = RUN("lw %1, 4(%2)", WINDOW, value);
    tap_check(last.epc == load && !(last.cause & CAUSE_BD), "any other miss clears Cause.BD");
}

static uintptr_t load_word(uintptr_t address)
{
    return *word_at(address);
}

static uintptr_t read_status(uintptr_t unused)
{
    (void)unused;
    return read_cp0(CP0_STATUS);
}

static void test_exceptions(void)
{
    uint32_t value = 5;
    RUN("add %1, %2, %2", 0x40000000, value);
    tap_check(last.code == CODE_OVERFLOW && value == 5, "an overflow leaves its register alone");
    RUN("teq %2, %2", 0, value);
    tap_equal(last.code, CODE_TRAP, "teq traps");
    RUN("break", 0, value);
    tap_equal(last.code, CODE_BREAK, "break has its own code");
    RUN(".word 0xfc000000", 0, value);
    tap_equal(last.code, CODE_RESERVED, "a 64-bit store is reserved");
    RUN(".word 0x46000000", 0, value);
    tap_check(last.code == CODE_COPROCESSOR && (last.cause >> 28 & 3) == 1,
              "the FPU needs Status.CU1");
    RUN("sw %1, 2(%2)", pages, value);
    tap_check(last.code == CODE_ADDRESS_STORE && last.address == (uintptr_t)pages + 2,
              "a store must be aligned");
    run_in_user_mode(load_word, KSEG0);
    tap_check(last.code == CODE_ADDRESS_LOAD && last.address == KSEG0,
              "user mode cannot see kseg0");
    run_in_user_mode(read_status, 0);
    tap_check(last.code == CODE_COPROCESSOR && (last.cause >> 28 & 3) == 0, "nor CP0");
    RUN("ll %1, 0(%2); break; sc %1, 0(%2)", pages, value);
    tap_equal(value, 0, "eret makes sc fail");
}

static void test_interrupts(void)
{
    enum { SOFTWARE_0 = 0x100 };
    uint32_t status = read_cp0(CP0_STATUS);
    last.code = NONE;
    write_cp0(CP0_CAUSE, SOFTWARE_0 | CAUSE_IV);
    interrupts_poll();
    tap_equal(last.code, NONE, "Status.IM masks an interrupt");
    write_cp0(CP0_STATUS, status | SOFTWARE_0);
    interrupts_poll();
    tap_check(last.code == CODE_INTERRUPT && (last.cause & SOFTWARE_0), "until its bit is set");
    write_cp0(CP0_STATUS, status);
    tap_equal(read_cp0(CP0_INTCTL) >> 29, 7, "IntCtl names the timer's line");

    uint32_t due = read_cp0(CP0_COUNT) + 1000;
    write_cp0(CP0_COMPARE, due);
    /* NOLINTNEXTLINE(bugprone-infinite-loop): the timer changes Cause */
    while ((read_cp0(CP0_CAUSE) & CAUSE_TI) == 0) {
    }
    tap_between(read_cp0(CP0_COUNT) - due, 0, 100, "Count meets Compare");
    timer_stop();
    tap_equal(read_cp0(CP0_CAUSE) & CAUSE_TI, 0, "a write to Compare ends the request");
}

int main(void)
{
    for (enum trap_kind kind = 0; kind < TRAP_KIND_COUNT; kind++) {
        trap_set_handler(kind, handle);
    }
    tap_equal(read_cp0(CP0_PRID) >> 8, 0x0195, "PRId says 34K");
    tap_equal(read_cp0(CP0_CONFIG1) >> 25 & 63, 63, "Config1 says 64 TLB entries");
    test_tlb();
    test_delay_slots();
    test_exceptions();
    test_interrupts();
    return tap_finish();
}
