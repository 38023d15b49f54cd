/* What Ice Lake and Zen 4 add for a kernel, which an earlier chip refuses; and where makers differ.
 */
#include "runtime/x86/paging.h"
#include "semantics/x86/trial.h"

enum { UMIP = 1 << 11, FSGSBASE = 1 << 16, PCIDE = 1 << 17, SMEP = 1 << 20, SMAP = 1 << 21 };
enum { GP = VECTOR_PROTECTION, PF = VECTOR_PAGE_FAULT, UD = VECTOR_UNDEFINED };
enum { WAS_PRESENT = 1, WAS_WRITE = 2, WAS_RESERVED = 8, WAS_FETCH = 16 };
enum { WINDOW = 0x20000000, GIGABYTE = 0x40000000 };

#define MSR_CSTAR 0xc0000083
#define MSR_TSC_AUX 0xc0000103

static struct address_space space;
static _Alignas(PAGE_SIZE) volatile uint8_t page[PAGE_SIZE] = {0xc3}; /* ret */
uint64_t descriptor[2];

TRIAL(set_cr4, "mov %cr4, %rcx; or %rax, %rcx", "mov %rcx, %cr4", "");
TRIAL(flip_cr3, "mov %cr3, %rcx; xor %rax, %rcx", "mov %rcx, %cr3", "mov %cr3, %rax");
TRIAL(load, "", "movzbl (%rax), %eax", "");
TRIAL(store, "", "movb $1, 1(%rax)", "");
TRIAL(allow, "", "stac", "");
TRIAL(load_allowed, "stac", "movzbl (%rax), %eax", "clac");
TRIAL(load_again, "stac; mov (%rax), %cl; clac", "mov (%rax), %cl", "");
TRIAL(jump, "push $9f; movl %eax, trial_site", "jmp *%rax", "pop %rax");
TRIAL(read_gdt, "", "sgdt descriptor", "");
TRIAL(read_task, "", "str %ax", "");
TRIAL(invalidate, "", "invpcid descriptor, %rax", "");
TRIAL(exchange_base, "", "wrgsbase %rax", "rdgsbase %rax");
TRIAL(write_base, "", "wrgsbase %rax", "");
TRIAL(read_pid, "", "rdpid %rax", "");
TRIAL(read_time, "", "rdtscp", "mov %ecx, %eax");
TRIAL(leave_fast, "", "sysexitl", "");

/* With a 16-bit displacement, the jump's target would be cut to 16 bits too. */
TRIAL(prefixed_jump, "xor %eax, %eax", ".byte 0x66, 0xe9, 2, 0, 0, 0; inc %eax", "");

static void check(uint32_t vector, guest_function *code, uintptr_t argument, const char *name)
{
    tap_equal(fault_of(COUNT_KERNEL, code, argument), vector, "%s", name);
}

static void test_earlier_chip(void)
{
    uint32_t refused = 0;
    for (uint32_t bit = 11; bit < 32; bit++) {
        refused += fault_of(COUNT_KERNEL, set_cr4, 1U << bit) == GP;
    }
    tap_equal(refused, 32 - 11, "the later bits of CR4 are reserved");
    check(UD, allow, 0, "stac is undefined");
    check(UD, invalidate, 2, "and so are invpcid");
    check(UD, read_time, 0, "rdtscp");
    check(UD, read_pid, 0, "and rdpid");
    tap_check(fault_of(COUNT_KERNEL, load, GIGABYTE) == PF &&
                  (trial_frame.error_code & WAS_RESERVED),
              "no page has a gigabyte");
}

static void test_instructions(void)
{
    tap_check(fault_of(COUNT_KERNEL, load, GIGABYTE + (uintptr_t)page) == NO_FAULT &&
                  trial_result == page[0],
              "a page can have a gigabyte");
    write_msr(MSR_TSC_AUX, 77);
    tap_check(run_in_user_mode(read_pid, 0) == 77 && run_in_user_mode(read_time, 0) == 77,
              "rdpid and rdtscp read TSC_AUX");
    check(UD, write_base, 0, "wrgsbase needs its bit in CR4");
    change_cr4(FSGSBASE | UMIP, true);
    tap_check(run_in_user_mode(exchange_base, 0x1234) == 0x1234 && read_msr(MSR_GS_BASE) == 0x1234,
              "and then sets the base in any ring");
    check(GP, write_base, 1ULL << 47, "if it is canonical");
    tap_check(fault_of(COUNT_USER, read_gdt, 0) == GP && fault_of(COUNT_USER, read_task, 0) == GP,
              "UMIP keeps sgdt and str from ring 3");
    check(NO_FAULT, read_gdt, 0, "but not from ring 0");
}

static void test_contexts(void)
{
    descriptor[0] = 5;
    descriptor[1] = 0;
    check(GP, invalidate, 1, "invpcid can name no context while they are off");
    check(GP, flip_cr3, 1ULL << 63, "and bit 63 of CR3 is reserved");
    change_cr4(PCIDE, true);
    check(NO_FAULT, invalidate, 1, "with CR4.PCIDE it can");
    check(GP, invalidate, 4, "it has four types");
    tap_check(fault_of(COUNT_KERNEL, flip_cr3, 1ULL << 63 | 0xabc) == NO_FAULT &&
                  trial_result == (uintptr_t)space.root + 0xabc,
              "CR3 holds the context, and bit 63 is not kept");
    change_cr4(PCIDE, false);
    check(GP, set_cr4, PCIDE, "contexts can be turned on only in context 0");
    flip_cr3(0xabc);
}

static void test_user_pages(void)
{
    for (uintptr_t at = 0; at < (uintptr_t)image_end; at += PAGE_SIZE) {
        space_set_entry(space, at, LEVEL_PAGE, at | PAGE_PRESENT | PAGE_WRITABLE);
    }
    space_set_entry(space, WINDOW, LEVEL_PAGE, (uintptr_t)page | PAGE_OPEN);
    store(WINDOW);
    change_cr4(SMAP, true);
    tap_check(fault_of(COUNT_KERNEL, store, WINDOW) == PF &&
                  trial_frame.error_code == (WAS_PRESENT | WAS_WRITE),
              "SMAP keeps the kernel out of a user's page, though it has just used it");
    tap_check(fault_of(COUNT_KERNEL, load_allowed, WINDOW) == NO_FAULT && trial_result == page[0],
              "stac lets it in");
    check(PF, load_again, WINDOW, "until clac");
    change_cr4(SMEP, true);
    tap_check(fault_of(COUNT_KERNEL, jump, WINDOW) == PF &&
                  trial_frame.error_code == (WAS_PRESENT | WAS_FETCH),
              "SMEP keeps it from running the page");
    change_cr4(SMEP | SMAP, false);
}

/* A 32-bit program makes a system call, whose entry notes where it came from and ends user mode. */
void note_call(void);
uint32_t return_address;
extern const char after_call[];
ASSEMBLE(call_from_32_bits, "push $" TEXT(USER_CS_32) "; push $1f; lretq; 1: syscall; after_call:");
__asm__(".pushsection .text\n"
        "note_call: mov %ecx, return_address; mov $1f, %ecx; sysretq; 1: ret\n"
        ".popsection");

static void test_makers(void)
{
    bool is_amd = read_cpuid(0).ebx == 0x68747541;
    check(is_amd ? UD : GP, leave_fast, 0, "only Intel has sysexit in long mode");
    if (is_amd) {
        set_syscall(NULL);
        write_msr(MSR_CSTAR, (uintptr_t)note_call);
        run_in_user_mode(call_from_32_bits, 0);
        tap_equal(return_address, (uintptr_t)after_call, "AMD has syscall in 32-bit code");
    } else {
        tap_equal(prefixed_jump(1), 0, "Intel ignores a near branch's operand-size prefix");
    }
}

int main(void)
{
    test_makers();
    space = space_create(PAGING_LONG);
    uint64_t *pointers = (uint64_t *)(*(uint64_t *)space.root & -(uint64_t)PAGE_SIZE); /* NOLINT */
    pointers[1] = PAGE_OPEN | PAGE_LARGE;
    space_enter(space);
    if (read_cpuid(0).eax <= 0xa) {
        test_earlier_chip();
    } else {
        test_instructions();
        test_contexts();
        test_user_pages();
    }
    return tap_finish();
}
