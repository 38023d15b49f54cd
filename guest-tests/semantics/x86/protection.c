/* Segments' limits and types, canonical addresses, the alignment check, and reserved bits. */
#include "runtime/x86/paging.h"
#include "semantics/x86/trial.h"

/* Present, and for ring 3. */
enum { READ_ONLY = 0xf1, WRITABLE = 0xf3, EXPANDING_DOWN = 0xf7, EXECUTE_ONLY = 0xf9, CODE = 0xfb };
enum { BIG = 4, GRANULAR = 8 };
enum { GP = VECTOR_PROTECTION, SS = VECTOR_STACK, AC = VECTOR_ALIGNMENT };

_Alignas(PAGE_SIZE) volatile uint32_t area[2 * PAGE_SIZE / 4];
uint32_t selector;

static void check(uint32_t vector, guest_function *code, uintptr_t argument, const char *name)
{
    tap_equal(fault_of(COUNT_USER, code, argument), vector, "%s", name);
}

#ifndef __x86_64__

#define WITH(segment, name, instruction) \
    TRIAL(name, "push %" #segment "; mov selector, %" #segment, instruction, "pop %" #segment)

WITH(gs, load, "mov %gs:(%eax), %eax");
WITH(gs, store, "movb $1, %gs:(%eax)");
WITH(fs, load_float, "fldt %fs:(%eax); fninit");
WITH(fs, exchange_8, "cmpxchg8b %fs:(%eax)");
WITH(fs, push_operand, "pushl %fs:(%eax); pop %eax");
TRIAL(fill, "push %edi; push %es; mov selector, %es; mov %eax, %edi; mov $100, %ecx", "rep stosb",
      "pop %es; pop %edi; mov %ecx, %eax");
TRIAL(store_through_cs, "", "movb $1, %cs:(%eax)", "");

#define ON_OWN_STACK(name, instruction)                                                          \
    TRIAL(name, "mov %esp, %edx; mov %ss, %ecx; mov selector, %ss; mov %eax, %esp", instruction, \
          "mov %ecx, %ss; mov %edx, %esp")

ON_OWN_STACK(push, "push %eax");
ON_OWN_STACK(pop, "pop %eax");
ON_OWN_STACK(load_from_stack, "mov 4(%esp), %eax");

static void test_data_segments(void)
{
    area[15] = 0x12345678;
    selector = define_segment(0, area, 63, WRITABLE, BIG);
    check(NO_FAULT, load, 60, "an access may end at the limit");
    tap_equal(trial_result, 0x12345678, "and adds the base");
    check(GP, load, 61, "but not beyond it");
    tap_check(trial_frame.error_code == 0 && (trial_frame.flags & EFLAGS_RF), "#GP(0) sets RF");
    check(GP, load_float, 55, "nor may the last byte of ten");
    check(GP, exchange_8, 57, "or of cmpxchg8b");
    check(NO_FAULT, push_operand, 0,
          "a push has one segment for its operand and one for its stack");
    check(GP, fill, 24, "a rep stops at the limit");
    tap_equal(trial_result, 60, "with the iterations before it done");
    check(SS, push, 66, "a push beyond the stack's limit gives #SS");
    check(NO_FAULT, pop, 60, "a pop may empty the stack");
    check(SS, pop, 64, "but no more");
    check(SS, load_from_stack, 60, "an operand based on ESP is in the stack segment");

    selector = define_segment(0, area, 0, WRITABLE, BIG | GRANULAR);
    tap_check(fault_of(COUNT_USER, store, 4095) == NO_FAULT &&
                  fault_of(COUNT_USER, store, 4096) == GP,
              "a granular limit counts pages");
    selector = define_segment(0, area, 63, EXPANDING_DOWN, 0);
    check(GP, store, 63, "a segment that expands down begins above its limit");
    check(NO_FAULT, store, 64, "just above");
    check(GP, store, 0x10000, "and ends at 64 KiB unless it is big");
    selector = define_segment(0, NULL, 0xfffff, READ_ONLY, BIG | GRANULAR);
    check(NO_FAULT, load, (uintptr_t)area, "a read-only segment can be read");
    check(GP, store, (uintptr_t)area, "but not written");
    check(GP, store_through_cs, (uintptr_t)area, "nor can code");
    selector = 0;
    check(GP, load, (uintptr_t)area, "a null selector allows nothing");
}

/* A limit that counts bytes cannot reach the guest from address 0, so these run in a segment that
 * begins with the instruction under test. */
#define IN_OWN_CODE(name, instruction)                                                \
    extern const char name##_start[];                                                 \
    TRIAL(name, "mov %esp, %edx; movl $0, trial_site; pushl selector; push $0; lret", \
          #name "_start: " instruction, "sub %esp, %edx; mov %edx, %eax")

IN_OWN_CODE(jump_out, "jmp 9f + 64");
IN_OWN_CODE(call_out, "call *%eax");
IN_OWN_CODE(read_code, "mov %cs:(%eax), %eax");
IN_OWN_CODE(run_out, "mov $1, %eax");
TRIAL(return_far, "pushl selector; push %eax", "lret", "add $8, %esp");

static void test_code_segments(void)
{
    selector = define_segment(0, jump_out_start, 63, CODE, BIG);
    check(GP, jump_out, 0, "a jump beyond the limit faults itself");
    selector = define_segment(0, call_out_start, 63, CODE, BIG);
    check(GP, call_out, 64, "and so does a call");
    tap_equal(trial_result, 0, "which leaves the stack pointer alone");
    check(GP, return_far, 64, "and a far return");
    selector = define_segment(0, read_code_start, 63, EXECUTE_ONLY, BIG);
    check(GP, read_code, 0, "code that is only to be executed cannot be read");
    selector = define_segment(0, run_out_start, 3, CODE, BIG);
    check(GP, run_out, 0, "an instruction has to end within the limit");
}

#else

TRIAL(load, "", "mov (%rax), %eax", "");
TRIAL(load_by_rbp, "xchg %rax, %rbp", "mov (%rbp), %ecx", "xchg %rax, %rbp");
TRIAL(push, "xchg %rax, %rsp", "push %rax", "xchg %rax, %rsp");
TRIAL(jump, "nop", "jmp *%rax", "");
TRIAL(call, "mov %rsp, %rdx", "call *%rax", "sub %rsp, %rdx; mov %rdx, %rax");
TRIAL(return_near, "mov %rsp, %rdx; push %rax", "ret $16",
      "pop %rax; sub %rsp, %rdx; mov %rdx, %rax");
TRIAL(return_far, "mov %cs, %ecx; push %rcx; push %rax", "lretq", "add $16, %rsp");
TRIAL(return_fast, "mov %rax, %rcx", "sysretq", "");
TRIAL(load_idt, "push %rax; pushw $0", "lidt (%rsp)", "add $10, %rsp");
TRIAL(load_through_ds, "mov selector, %ds", "mov %ds:(%rax), %eax", "");

static void test_canonical_addresses(void)
{
    const uintptr_t stray = 1ULL << 47;
    check(GP, load, stray, "an address that is not canonical gives #GP");
    check(GP, load, stray - 2, "even if only its last byte is not");
    check(SS, load_by_rbp, stray, "or #SS, if it is based on RBP");
    check(SS, push, stray + 8, "or is the stack's");
    check(GP, jump, stray, "a jump to one faults itself");
    check(GP, call, stray, "and so does a call");
    tap_equal(trial_result, 0, "which leaves the stack pointer alone");
    check(GP, return_near, stray, "and a return");
    tap_equal(trial_result, 0, "likewise");
    check(GP, return_far, stray, "and a far return");
    change_msr(MSR_EFER, EFER_SCE, true);
    tap_equal(fault_of(COUNT_KERNEL, return_fast, stray), GP, "and sysret, while still in ring 0");
    tap_equal(fault_of(COUNT_KERNEL, load_idt, stray), GP, "no table can be at such an address");
    tap_check(attempt(COUNT_KERNEL, just_wrmsr, MSR_SYSENTER_EIP, stray).protection,
              "nor an entry point");

    area[0] = 5;
    selector = define_segment(0, area, 0, READ_ONLY, 0);
    tap_check(fault_of(COUNT_USER, load_through_ds, (uintptr_t)area) == NO_FAULT &&
                  trial_result == 5,
              "64-bit code ignores the base and the limit of DS");
}

#endif

#define CHECKING(name, instruction) \
    TRIAL(name, "pushf; pushf; orl $" TEXT(EFLAGS_AC) ", (" STACK "); popf", instruction, "popf")

CHECKING(load_2, "mov " AT(ax) ", %cx");
CHECKING(add_4, "addl $1, " AT(ax));
CHECKING(load_10, "fldt " AT(ax) "; fninit");
CHECKING(save_environment, "fnstenv " AT(ax));

static void test_alignment(void)
{
    uintptr_t base = (uintptr_t)area;
    check(NO_FAULT, add_4, base + 2, "AC does nothing without CR0.AM");
    change_cr0(CR0_AM, true);
    tap_equal(fault_of(COUNT_KERNEL, add_4, base + 2), NO_FAULT, "or in ring 0");
    check(AC, add_4, base + 2, "else a doubleword has to be at a multiple of 4");
    check(NO_FAULT, load_2, base + 2, "a word of 2");
    check(AC, load_2, base + 1, "and of no less");
    check(AC, load_10, base + 4, "an 80-bit number of 8");
    check(NO_FAULT, save_environment, base + 4, "and the x87's environment of 4");
    change_cr0(CR0_AM, false);
}

#define FLIP(name, register)                                                                 \
    TRIAL(name, "mov %" #register ", " REGISTER(cx) "; xor " REGISTER(cx) ", " REGISTER(ax), \
          "mov " REGISTER(ax) ", %" #register, "mov %" #register ", " REGISTER(ax))

FLIP(flip_cr0, cr0);
FLIP(flip_cr3, cr3);
FLIP(flip_cr4, cr4);
FLIP(flip_dr7, dr7);
TRIAL(store_10, "fninit; fldpi", "fstpt " AT(ax), "fninit");
TRIAL(update, "", "incl " AT(ax), "");

static void refuses(guest_function *code, uintptr_t bits, const char *name)
{
    tap_equal(fault_of(COUNT_KERNEL, code, bits), GP, "%s", name);
}

static void test_reserved_bits(void)
{
    enum { MSR_PAT = 0x277, MSR_MTRR_BASE = 0x200, WAS_WRITE = 2 };
    struct address_space space = space_create(X86_IS_64_BIT ? PAGING_LONG : PAGING_PAE);
    space_enter(space);
    refuses(flip_cr0, 1, "paging needs protected mode");
    refuses(flip_cr0, 1U << 29, "NW needs CD");
    tap_check(fault_of(COUNT_KERNEL, flip_cr0, 1U << 8) == NO_FAULT &&
                  (trial_result & 1U << 8) == 0,
              "a reserved bit in the lower half of CR0 is ignored");
    refuses(flip_cr4, 1U << 15, "one in CR4 is refused");
#ifdef __x86_64__
    refuses(flip_cr0, 1ULL << 32, "as is one in the upper half of CR0");
    refuses(flip_cr3, 1ULL << 55, "of CR3");
    refuses(flip_dr7, 1ULL << 32, "or of DR7");
    refuses(flip_cr0, CR0_PG, "64-bit code cannot turn paging off");
    refuses(flip_cr4, CR4_PAE, "or PAE");
#else
    *(volatile uint32_t *)space.root |= PAGE_WRITABLE;
    refuses(flip_cr3, 0, "a write to CR3 checks PAE's top entries");
    *(volatile uint32_t *)space.root &= ~(uint32_t)PAGE_WRITABLE;
#endif
    tap_check(attempt(COUNT_KERNEL, just_wrmsr, MSR_PAT, 0x0200).protection &&
                  attempt(COUNT_KERNEL, just_wrmsr, MSR_MTRR_BASE, 7).protection,
              "a memory type has to exist");
    tap_check(fault_of(COUNT_KERNEL, update, 0x40000000) == VECTOR_PAGE_FAULT &&
                  trial_frame.error_code == WAS_WRITE,
              "a read-modify-write of an absent page faults as a write");

    volatile uint32_t *last = &area[PAGE_SIZE / 4 - 2];
    *last = 0;
    space_set_entry(space, (uintptr_t)(last + 2), LEVEL_PAGE, 0);
    tap_check(fault_of(COUNT_KERNEL, store_10, (uintptr_t)last) == VECTOR_PAGE_FAULT && *last == 0,
              "an x87 store that faults in its second page leaves the first alone");
}

int main(void)
{
#ifdef __x86_64__
    test_canonical_addresses();
#else
    test_data_segments();
    test_code_segments();
#endif
    test_alignment();
    test_reserved_bits();
    return tap_finish();
}
