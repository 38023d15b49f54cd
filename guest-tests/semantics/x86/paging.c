/* Paging in each format: translation, exact faults, NX, and counts where code changes under an
 * address. */
#include "runtime/x86/paging.h"

#include "runtime/string.h"
#include "semantics/x86/probe.h"

/* NOLINTBEGIN(performance-no-int-to-ptr): these tests choose their own addresses */

/* In a 64-bit guest, the upper half. */
#define WINDOW ((uintptr_t)(X86_IS_64_BIT ? 0xFFFF800040000000 : 0x40000000))
#define ALIAS (WINDOW + 0x10000)
#define LARGE_WINDOW (WINDOW + 0x800000)

enum { WAS_PRESENT = 1, WAS_WRITE = 2, WAS_USER = 4, WAS_RESERVED = 8, WAS_FETCH = 16 };
enum { NOP = 0x90, RET = 0xC3, JUMP_SHORT = 0xEB };

static const char *format_name;
static struct address_space space;
static _Alignas(PAGE_SIZE) uint8_t frames[2][PAGE_SIZE];

static struct {
    uint32_t count;
    uintptr_t address;
    struct machine_frame frame;
} fault;

/* Each has its access as its third instruction, after two that count in EAX. */
#define AT_ARGUMENT BY_WORD_SIZE("mov 4(%esp), %edx\n", "mov %rdi, %rdx\n")
#define OPERAND BY_WORD_SIZE("(%edx)", "(%rdx)")
#define ACCESSING(name, access)    \
    extern const char name##_pc[]; \
    ASSEMBLE(name, AT_ARGUMENT "mov $1, %eax; inc %eax\n" #name "_pc: " access "; inc %eax")
ACCESSING(load, "add " OPERAND ", %eax");
ACCESSING(store, "movl $0x11223344, " OPERAND);
ASSEMBLE(jump, AT_ARGUMENT "jmp *" BY_WORD_SIZE("%edx", "%rdx"));

/* Maps the page that faulted, with every right, to the frame of the same number. */
static void repair(struct machine_frame *frame)
{
    fault.count++;
    fault.address = read_cr2();
    fault.frame = *frame;
    space_map(space, fault.address, frames[fault.address / PAGE_SIZE % 2], PAGE_OPEN);
}

static uintptr_t run(enum counter_levels level, guest_function *code, uintptr_t address)
{
    fault.count = 0;
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    return run_sequence(level, code, address);
}

static int64_t instructions_run(void)
{
    return counter_read(0) - user_overhead.instructions;
}

static bool faulted(const void *pc, uintptr_t address, uint32_t error_code)
{
    bool right = fault.count == 1 && fault.address == address && fault.frame.ip == (uintptr_t)pc &&
                 fault.frame.error_code == error_code;
    if (!right) {
        tap_note("%u faults, at 0x%lx on 0x%lx with code 0x%lx", fault.count,
                 (unsigned long)fault.frame.ip, (unsigned long)fault.address,
                 (unsigned long)fault.frame.error_code);
    }
    return right;
}

static void map_window(uint64_t first_flags, uint64_t second_flags)
{
    memset(frames, 0, sizeof frames);
    space_map(space, WINDOW, frames[0], first_flags);
    space_map(space, WINDOW + PAGE_SIZE, frames[1], second_flags);
}

static uint64_t usage(uintptr_t address, uint32_t level)
{
    return space_entry(space, address, level) & (PAGE_ACCESSED | PAGE_DIRTY);
}

static void test_translation(void)
{
    map_window(PAGE_OPEN, PAGE_OPEN);
    frames[0][8] = 40;
    tap_equal(load(WINDOW + 8), 43, "%s: a load goes through the tables", format_name);
    tap_equal(usage(WINDOW, LEVEL_PAGE), PAGE_ACCESSED, "and marks the page as accessed");
    store(WINDOW);
    tap_equal(usage(WINDOW, LEVEL_PAGE), PAGE_ACCESSED | PAGE_DIRTY, "a store marks it as dirty");
    tap_equal(usage(WINDOW, LEVEL_DIRECTORY), PAGE_ACCESSED, "but not the table above");
    space_map(space, WINDOW, frames[1], PAGE_OPEN);
    tap_equal(load(WINDOW + 8), 3, "invlpg shows a new mapping");
}

static void test_large_page(void)
{
    memset(frames, 0, sizeof frames);
    space_set_entry(space, LARGE_WINDOW, LEVEL_DIRECTORY, PAGE_LARGE | PAGE_OPEN);
    store(LARGE_WINDOW + (uintptr_t)frames[1]);
    tap_check(frames[1][0] == 0x44 &&
                  usage(LARGE_WINDOW, LEVEL_DIRECTORY) == (PAGE_ACCESSED | PAGE_DIRTY),
              "%s: a large page maps, and gets dirty", format_name);
}

static void test_faults(void)
{
    static const struct {
        const char *name;
        enum counter_levels level;
        guest_function *code;
        const char *pc;
        uint32_t flags, error_code;
    } rows[] = {
        {"a load from an absent page", COUNT_KERNEL, load, load_pc, 0, 0},
        {"a user's store to an absent page", COUNT_USER, store, store_pc, 0, WAS_USER | WAS_WRITE},
        {"a user's load from a kernel page", COUNT_USER, load, load_pc, PAGE_PRESENT,
         WAS_PRESENT | WAS_USER},
        {"a user's store to a read-only page", COUNT_USER, store, store_pc,
         PAGE_PRESENT | PAGE_USER, WAS_PRESENT | WAS_USER | WAS_WRITE},
        {"the kernel's, under CR0.WP", COUNT_KERNEL, store, store_pc, PAGE_PRESENT,
         WAS_PRESENT | WAS_WRITE},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        map_window(rows[i].flags, 0);
        uintptr_t result = run(rows[i].level, rows[i].code, WINDOW + 20);
        tap_check(faulted(rows[i].pc, WINDOW + 20, rows[i].error_code) && fault.frame.ax == 2 &&
                      result == 3 && (rows[i].level == COUNT_KERNEL || instructions_run() == 6),
                  "%s: %s faults exactly, and retires once", format_name, rows[i].name);
    }

    map_window(PAGE_PRESENT, 0);
    change_cr0(CR0_WP, false);
    run(COUNT_KERNEL, store, WINDOW);
    change_cr0(CR0_WP, true);
    tap_equal(fault.count, 0, "without CR0.WP the kernel may write there");
}

static uint8_t byte_at_fault;

static void peek_and_repair(struct machine_frame *frame)
{
    byte_at_fault = frames[0][PAGE_SIZE - 1];
    repair(frame);
}

/* With its stack at the address, this uses that page and then stores across the edge below. */
#define ACROSS_STACK(name, access)                                                      \
    ASSEMBLE(name, AT_ARGUMENT                                                          \
             "xchg " BY_WORD_SIZE("%edx", "%rdx") ", " STACK "\n"                       \
                                                  "movl $0, 8(" STACK "); " access "\n" \
                                                  "xchg " BY_WORD_SIZE("%edx", "%rdx") ", " STACK)
ACROSS_STACK(store_word_across, "movl $-1, -2(" STACK ")");
ACROSS_STACK(store_vector_across, "pcmpeqb %mm0, %mm0; movq %mm0, -2(" STACK "); emms");

static void test_stack_between_pages(void)
{
    static _Alignas(PAGE_SIZE)
        uint8_t pages[3][PAGE_SIZE]; /* unlike `frames`, they never hold code */
    static guest_function *const stores[] = {store_word_across, store_vector_across};
    space_map(space, WINDOW, pages[2], PAGE_OPEN | PAGE_ACCESSED | PAGE_DIRTY);
    space_map(space, WINDOW + PAGE_SIZE, pages[1], PAGE_OPEN | PAGE_ACCESSED | PAGE_DIRTY);
    for (size_t i = 0; i < LENGTH(stores); i++) {
        store(WINDOW + PAGE_SIZE);
        memset(pages, 0, sizeof pages);
        stores[i](WINDOW + PAGE_SIZE);
        tap_check(pages[2][PAGE_SIZE - 1] == 0xff && pages[1][0] == 0xff,
                  "%s: a store to the stack reaches both of its pages", format_name);
    }
}

static void test_faults_between_pages(void)
{
    map_window(PAGE_OPEN, 0);
    x86_set_handler(VECTOR_PAGE_FAULT, peek_and_repair);
    run(COUNT_USER, store, WINDOW + PAGE_SIZE - 2);
    x86_set_handler(VECTOR_PAGE_FAULT, repair);
    tap_check(faulted(store_pc, WINDOW + PAGE_SIZE, WAS_USER | WAS_WRITE) && byte_at_fault == 0 &&
                  frames[0][PAGE_SIZE - 1] == 0x33 && frames[1][0] == 0x22,
              "%s: a store whose second page faults writes nothing to the first", format_name);

    /* Two nops, and mov $0, %eax across the edge. */
    static const uint8_t code[] = {NOP, NOP, 0xB8, 0, 0, 0, 0, RET};
    uintptr_t start = WINDOW + PAGE_SIZE - 4;
    map_window(PAGE_OPEN, 0);
    memcpy((uint8_t *)frames + PAGE_SIZE - 4, code, sizeof code);
    run(COUNT_USER, (guest_function *)start, 0);
    tap_check(faulted((void *)(start + 2), WINDOW + PAGE_SIZE, WAS_USER) && instructions_run() == 4,
              "code runs up to the instruction that reaches into an absent page");
}

static void test_no_execute(void)
{
    map_window(PAGE_OPEN | PAGE_NO_EXECUTE, 0);
    run(COUNT_KERNEL, load, WINDOW);
    tap_check(faulted(load_pc, WINDOW, WAS_PRESENT | WAS_RESERVED),
              "%s: bit 63 is reserved without EFER.NXE", format_name);
    if (x86_chip() < CHIP_CORE_2) {
        return;
    }

    change_msr(MSR_EFER, EFER_NXE, true);
    map_window(PAGE_OPEN, 0);
    frames[0][0] = RET;
    run(COUNT_USER, jump, WINDOW);
    space_map(space, WINDOW, frames[0], PAGE_OPEN | PAGE_NO_EXECUTE);
    run(COUNT_USER, load, WINDOW);
    tap_equal(fault.count, 0, "with it, a page that may not be executed can be read");
    run(COUNT_USER, jump, WINDOW);
    tap_check(faulted((void *)WINDOW, WINDOW, WAS_PRESENT | WAS_USER | WAS_FETCH) &&
                  instructions_run() == 3,
              "but a jump there retires and then faults, though the code has run before");
    change_msr(MSR_EFER, EFER_NXE, false);
}

/* Nine bytes of code: `jumps` short jumps, nops, and a return. */
static void write_code(uint8_t *code, size_t jumps)
{
    memset(code, NOP, 8);
    code[8] = RET;
    for (size_t i = 0; i < jumps; i++) {
        code[2 * i] = JUMP_SHORT;
        code[2 * i + 1] = 0;
    }
}

static bool runs_code_with(int64_t jumps)
{
    counter_configure(1, COUNT_BRANCHES, COUNT_USER, OVERFLOW_SILENT);
    run(COUNT_USER, (guest_function *)WINDOW, 0);
    bool right =
        instructions_run() == 9 - jumps && counter_read(1) == jumps + 1 + user_overhead.branches;
    counter_release(1);
    return right;
}

static void test_changing_code(void)
{
    struct address_space other = space_create(space.format);
    map_window(PAGE_OPEN, 0);
    space_map(other, WINDOW, frames[1], PAGE_OPEN);
    write_code(frames[0], 0);
    write_code(frames[1], 3);
    bool right = true;
    for (uint32_t turn = 0; turn < 3; turn++) {
        space_enter(other);
        right &= runs_code_with(3);
        space_enter(space);
        right &= runs_code_with(0);
    }
    tap_check(right, "%s: two spaces each count their own code at one address", format_name);

    space_map(space, WINDOW, frames[1], PAGE_PRESENT | PAGE_USER);
    tap_check(runs_code_with(3), "and so does a page that is mapped anew");

    space_map(space, ALIAS, frames[1], PAGE_OPEN);
    right = true;
    for (uint32_t jumps = 0; jumps <= 4; jumps++) {
        write_code((uint8_t *)ALIAS, jumps);
        right &= runs_code_with(jumps);
    }
    tap_check(right, "code that is rewritten through another mapping counts as it now is");
}

/* The entry that maps `address`, or its low half. */
static volatile uint32_t *entry_of(uintptr_t address)
{
    uintptr_t table = (uint32_t)space_entry(space, address, LEVEL_DIRECTORY) & ~(PAGE_SIZE - 1U);
    uintptr_t size = space.format >= PAGING_PAE ? 8 : 4;
    return (volatile uint32_t *)(table + address / PAGE_SIZE * size % PAGE_SIZE);
}

static void test_without_flush(void)
{
    volatile uint32_t *entry = entry_of(WINDOW);
    map_window(PAGE_OPEN, PAGE_OPEN);
    frames[1][8] = 40;
    store(WINDOW);
    *entry = (uint32_t)(uintptr_t)frames[1] | PAGE_OPEN;
    tap_equal(load(WINDOW + 8), 43, "%s: a new mapping holds without invlpg", format_name);
    store(WINDOW);
    *entry &= ~(uint32_t)(PAGE_ACCESSED | PAGE_DIRTY);
    load(WINDOW);
    tap_equal(usage(WINDOW, LEVEL_PAGE), PAGE_ACCESSED, "a cleared accessed bit is set again");
    store(WINDOW);
    tap_equal(usage(WINDOW, LEVEL_PAGE), PAGE_ACCESSED | PAGE_DIRTY, "and so is a dirty bit");
    *entry &= ~(uint32_t)PAGE_WRITABLE;
    run(COUNT_KERNEL, store, WINDOW);
    tap_check(faulted(store_pc, WINDOW, WAS_PRESENT | WAS_WRITE), "a right ends at once");

    /* The second page of the window is the table that maps it. */
    uintptr_t own = (uintptr_t)entry_of(WINDOW + PAGE_SIZE);
    space_map(space, WINDOW + PAGE_SIZE, (void *)(own - own % PAGE_SIZE), PAGE_OPEN);
    __asm__ volatile("orl $0, (%0)" : : "r"(WINDOW + PAGE_SIZE + own % PAGE_SIZE) : "memory", "cc");
    tap_equal(usage(WINDOW + PAGE_SIZE, LEVEL_PAGE), PAGE_ACCESSED | PAGE_DIRTY,
              "an update of its own entry keeps the dirty bit");
}

/* Stores ECX where EAX points, and returns a number. */
static void write_storing_code(uint8_t *code, uint8_t number)
{
    const uint8_t bytes[] = {0x89, 0x08, 0xB8, number, 0, 0, 0, RET};
    memcpy(code, bytes, sizeof bytes);
}

static uint32_t run_storing_code(uintptr_t code, uintptr_t address, uint32_t value)
{
    __asm__ volatile("call *%2" : "+a"(address) : "c"(value), "r"(code) : "memory");
    return (uint32_t)address;
}

static void test_running_page(void)
{
    map_window(PAGE_OPEN, PAGE_OPEN);
    write_storing_code(frames[0], 1);
    write_storing_code(frames[1], 2);
    tap_equal(run_storing_code(WINDOW, (uintptr_t)entry_of(WINDOW),
                               (uint32_t)(uintptr_t)frames[1] | PAGE_OPEN),
              2, "%s: code that remaps its own page goes on in the new one", format_name);
    tap_equal(run_storing_code(WINDOW, WINDOW + PAGE_SIZE + 3, 9), 9,
              "a store through an alias changes the very next instruction");

    /* Three nops end the page, after a ud2. */
    map_window(PAGE_OPEN, PAGE_OPEN);
    memcpy(frames[0] + PAGE_SIZE - 5, (const uint8_t[]){0x0F, 0x0B, NOP, NOP, NOP}, 5);
    bool has_faulted =
        attempt(COUNT_KERNEL, (guest_function *)(WINDOW + PAGE_SIZE - 5), 0, 0).faulted;
    tap_check(has_faulted && usage(WINDOW, LEVEL_PAGE) == PAGE_ACCESSED &&
                  usage(WINDOW + PAGE_SIZE, LEVEL_PAGE) == 0,
              "a page that code stops short of is not marked as accessed");
}

static void test_format(enum paging_format format, const char *name)
{
    format_name = name;
    space = space_create(format);
    space_enter(space);
    test_translation();
    if (format != PAGING_32) {
        test_large_page();
    }
    test_faults();
    test_faults_between_pages();
    test_stack_between_pages();
    if (format >= PAGING_PAE) {
        test_no_execute();
    }
    test_changing_code();
    test_without_flush();
    test_running_page();
}

/* NOLINTEND(performance-no-int-to-ptr) */

int main(void)
{
    x86_set_handler(VECTOR_PAGE_FAULT, repair);
    if (X86_IS_64_BIT) {
        test_format(PAGING_LONG, "long mode");
    } else {
        test_format(PAGING_32, "32-bit");
        test_format(PAGING_PSE, "PSE");
        test_format(PAGING_PAE, "PAE");
    }
    return tap_finish();
}
