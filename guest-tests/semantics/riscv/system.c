/* Traps, protection, paging and the devices. This uses no counter, so QEMU runs it too. */
#include "runtime/riscv/riscv.h"
#include "runtime/tap.h"

enum { NO_TRAP = 99, PAGE = 0x1000, WINDOW = 0x40000000 };
enum { VALID = 1, READ = 2, WRITE = 4, EXECUTE = 8, USER = 0x10, ACCESSED = 0x40, DIRTY = 0x80 };
enum { INDEX_BITS = WORD == 8 ? 9 : 10, ENTRIES = 1 << INDEX_BITS };

static volatile uint32_t cause;
static volatile uintptr_t value;
static _Alignas(PAGE) volatile uint32_t data[PAGE / 4];
static _Alignas(PAGE) volatile uintptr_t tables[3][ENTRIES];

/* Each instruction that is meant to trap has 4 bytes. A fetch that traps goes back to its caller.
 */
static void note_trap(struct trap *trap)
{
    cause = trap->number;
    value = read_csr(mtval);
    bool is_fetch = cause == CAUSE_FETCH_ACCESS || cause == CAUSE_FETCH_PAGE;
    trap->pc = is_fetch ? trap->frame->registers[REGISTER_RA] : trap->pc + 4;
}

#define WIDE(text) ".option push; .option norvc; " text "; .option pop"
#define SUBJECT(name, text)                                              \
    static uintptr_t name(uintptr_t operand)                             \
    {                                                                    \
        __asm__ volatile(WIDE(text) : "+r"(operand) : : "memory", "ra"); \
        return operand;                                                  \
    }

SUBJECT(load, "lw %0, 0(%0)")
SUBJECT(store, "sw %0, 0(%0)")
SUBJECT(fetch, "jalr %0")
SUBJECT(read_satp, "csrr %0, satp")
SUBJECT(read_time, "rdtime %0")
SUBJECT(read_flags, "frflags %0")
SUBJECT(add_floats, "fadd.s ft0, ft0, ft0, dyn")
SUBJECT(wait, "wfi")
SUBJECT(read_stimecmp, "csrr %0, 0x14d")

static uint32_t cause_in(uintptr_t mode, guest_function *function, uintptr_t operand)
{
    cause = NO_TRAP;
    mode == STATUS_MPP ? function(operand) : run_in_mode(function, operand, mode);
    return cause;
}

#define USER_MODE 0
#define SUPERVISOR STATUS_MPP_SUPERVISOR
#define MACHINE STATUS_MPP

static void test_privileges(void)
{
    enum { STATUS_TVM = 1 << 20, STATUS_TW = 1 << 21, TIME = 2 };
    tap_equal(cause_in(USER_MODE, read_satp, 0), CAUSE_ILLEGAL, "satp is closed to U mode");
    tap_equal(cause_in(SUPERVISOR, read_satp, 0), NO_TRAP, "and open to S mode");
    set_csr(mstatus, STATUS_TVM | STATUS_TW);
    tap_equal(cause_in(SUPERVISOR, read_satp, 0), CAUSE_ILLEGAL, "unless TVM is set");
    tap_equal(cause_in(SUPERVISOR, wait, 0), CAUSE_ILLEGAL, "TW closes wfi");
    tap_equal(value, 0x10500073, "and mtval has the instruction");
    clear_csr(mstatus, STATUS_TVM | STATUS_TW);

    tap_equal(cause_in(SUPERVISOR, read_time, 0), CAUSE_ILLEGAL, "time needs mcounteren");
    write_csr(mcounteren, TIME);
    tap_equal(cause_in(SUPERVISOR, read_time, 0), NO_TRAP, "which is enough for S mode");
    tap_equal(cause_in(USER_MODE, read_time, 0), CAUSE_ILLEGAL, "and not for U mode");
    write_csr(scounteren, TIME);
    tap_equal(cause_in(USER_MODE, read_time, 0), NO_TRAP, "which needs scounteren too");
    tap_equal(cause_in(SUPERVISOR, read_stimecmp, 0), CAUSE_ILLEGAL, "stimecmp needs STCE");
}

static void test_float_state(void)
{
    clear_csr(mstatus, STATUS_FS);
    tap_equal(cause_in(MACHINE, add_floats, 0), CAUSE_ILLEGAL, "FS can turn arithmetic off");
    tap_equal(cause_in(MACHINE, read_flags, 0), CAUSE_ILLEGAL, "and fflags with it");
    set_csr(mstatus, STATUS_FS_INITIAL);
    tap_equal(cause_in(MACHINE, add_floats, 0), NO_TRAP, "and on again");
    tap_check((read_csr(mstatus) & (STATUS_FS | TOP_BIT)) == (STATUS_FS | TOP_BIT),
              "a result makes it dirty, which sets SD");
    write_csr(frm, 5);
    tap_equal(cause_in(MACHINE, add_floats, 0), CAUSE_ILLEGAL, "a reserved frm is illegal to use");
    write_csr(frm, 0);
}

static void test_protection(void)
{
    enum { PMP_READ = 1, PMP_FOUR_BYTES = 0x10, HOLE = 0x80000 };
    uintptr_t word = (uintptr_t)&data[3];
    tap_equal(cause_in(MACHINE, load, HOLE), CAUSE_LOAD_ACCESS, "a hole in the map faults");
    tap_equal(value, HOLE, "and mtval has the address");
    tap_equal(cause_in(USER_MODE, load, CLINT_MSIP), CAUSE_LOAD_ACCESS,
              "U mode reaches nothing that no PMP entry matches");
    write_csr(pmpaddr0, word / 4);
    write_csr(pmpcfg0, PMP_FOUR_BYTES | PMP_READ);
    __asm__ volatile("sfence.vma" : : : "memory");
    tap_equal(cause_in(USER_MODE, store, word), CAUSE_STORE_ACCESS, "an entry protects one word");
    tap_equal(cause_in(USER_MODE, load, word), NO_TRAP, "which can still be read");
    tap_equal(cause_in(USER_MODE, store, word + 4), NO_TRAP, "its neighbour can be written");
    tap_equal(cause_in(MACHINE, store, word), NO_TRAP, "and M mode can write it");
    write_csr(pmpcfg0, 0);
}

static void map_window(uintptr_t flags)
{
    tables[2][0] = (uintptr_t)data >> 2 | flags;
    __asm__ volatile("sfence.vma" : : : "memory");
}

/* S mode has RAM in large pages, and one small page at WINDOW. */
static void start_paging(void)
{
    const uint32_t shift = WORD == 8 ? 30 : 22;
    tables[0][0x80000000 >> shift] = 0x80000000 >> 2 | VALID | READ | WRITE | EXECUTE;
    tables[0][WINDOW >> shift] = (uintptr_t)tables[WORD == 8 ? 1 : 2] >> 2 | VALID;
    tables[1][0] = (uintptr_t)tables[2] >> 2 | VALID;
    write_csr(satp, TOP_BIT | (uintptr_t)tables[0] / PAGE);
}

static void test_paging(void)
{
    start_paging();
    data[0] = 0x8067; /* ret */
    __asm__ volatile("fence.i" : : : "memory");
    map_window(VALID | EXECUTE);
    tap_equal(cause_in(SUPERVISOR, fetch, WINDOW), NO_TRAP, "a page may be only executable");
    tap_equal(cause_in(SUPERVISOR, load, WINDOW), CAUSE_LOAD_PAGE, "and then it cannot be read");
    set_csr(mstatus, STATUS_MXR);
    tap_equal(cause_in(SUPERVISOR, load, WINDOW), NO_TRAP, "unless MXR is set");
    clear_csr(mstatus, STATUS_MXR);

    map_window(VALID | READ | WRITE | EXECUTE | USER);
    tap_equal(cause_in(SUPERVISOR, load, WINDOW), CAUSE_LOAD_PAGE, "a user's page is closed");
    set_csr(mstatus, STATUS_SUM);
    tap_equal(cause_in(SUPERVISOR, load, WINDOW), NO_TRAP, "SUM opens it");
    tap_equal(tables[2][0] & (ACCESSED | DIRTY), ACCESSED, "a load sets the accessed bit");
    tap_equal(cause_in(SUPERVISOR, store, WINDOW + 8), NO_TRAP, "for stores too");
    tap_equal(tables[2][0] & DIRTY, DIRTY, "which set the dirty bit");
    tap_equal(cause_in(SUPERVISOR, fetch, WINDOW), CAUSE_FETCH_PAGE, "but never for a fetch");
    tap_equal(cause_in(SUPERVISOR, load, WINDOW + PAGE - 2), CAUSE_LOAD_PAGE,
              "an access that runs into an absent page faults");
    tap_equal(value, WINDOW + PAGE, "at that page");
    map_window(VALID | WRITE);
    tap_equal(cause_in(SUPERVISOR, store, WINDOW), CAUSE_STORE_PAGE, "write-only is reserved");
    write_csr(satp, 0);
}

static void test_interrupts(void)
{
    enum { SUPERVISOR_TIMER = 1 << 5, SOFTWARE = 1 << INTERRUPT_SOFTWARE };
    *word_at(CLINT_MSIP) = 1;
    tap_equal(read_csr(mip) & SOFTWARE, SOFTWARE, "the CLINT raises the software interrupt");
    *word_at(CLINT_MSIP) = 0;
    tap_equal(read_csr(mip) & SOFTWARE, 0, "and lowers it");
#if WORD == 8
    set_csr(0x30a, TOP_BIT);
#else
    set_csr(0x31a, TOP_BIT);
    write_csr(0x15d, 0);
#endif
    write_csr(0x14d, read_csr(time) + 100000);
    tap_equal(read_csr(mip) & SUPERVISOR_TIMER, 0, "stimecmp is silent before its time");
    set_csr(mie, SUPERVISOR_TIMER);
    wait(0);
    tap_check((read_csr(mip) & SUPERVISOR_TIMER) && read_csr(time) >= read_csr(0x14d),
              "and then it ends wfi, although interrupts are masked");
}

static void test_plic(void)
{
    enum { PLIC = 0xc000000, UART = 10, ENABLES = 0x2000, THRESHOLD = 0x200000, CLAIM = 0x200004 };
    enum { EXTERNAL = 1 << 11, UART_ENABLES = 0x10000001, WHEN_EMPTY = 2 };
    volatile uint8_t *uart_enables = (volatile uint8_t *)word_at(UART_ENABLES - 1) + 1;
    *word_at(PLIC + 4 * UART) = 3;
    *word_at(PLIC + ENABLES) = 1 << UART;
    *word_at(PLIC + THRESHOLD) = 3;
    *uart_enables = WHEN_EMPTY;
    uintptr_t at_threshold = read_csr(mip);
    *word_at(PLIC + THRESHOLD) = 2;
    uintptr_t above_threshold = read_csr(mip);
    uint32_t source = *word_at(PLIC + CLAIM);
    uintptr_t claimed = read_csr(mip);
    *uart_enables = 0;
    *word_at(PLIC + CLAIM) = source;
    tap_equal(at_threshold & EXTERNAL, 0, "the PLIC holds back a priority at its threshold");
    tap_equal(above_threshold & EXTERNAL, EXTERNAL, "and passes one above it");
    tap_equal(source, UART, "a claim gives the source");
    tap_equal(claimed & EXTERNAL, 0, "and ends its request");
}

int main(void)
{
    trap_set_handler(TRAP_UNDEFINED, note_trap);
    trap_set_handler(TRAP_PROTECTION, note_trap);
    test_privileges();
    test_float_state();
    test_protection();
    test_paging();
    test_plic();
    test_interrupts();
    return tap_finish();
}
