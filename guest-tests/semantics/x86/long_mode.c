/* What only long mode has: syscall, swapgs, the interrupt stacks and cmpxchg16b. */
#include "semantics/x86/probe.h"

struct {
    uint64_t cs, ss, rcx, r11, rsp, rflags, through_gs;
} entered;

void note_syscall(void);
__asm__(".pushsection .text\n"
        "note_syscall: movw %cs, entered; movw %ss, entered + 8; mov %rcx, entered + 16\n"
        "mov %r11, entered + 24; mov %rsp, entered + 32; pushf; popq entered + 40\n"
        "swapgs; pushq %gs:0; popq entered + 48; swapgs; sysretq\n"
        ".popsection");

extern const char after_syscall[];
ASSEMBLE(just_syscall, "syscall");
ASSEMBLE(just_sysret, "sysretq");
ASSEMBLE(selectors_after_sysret,
         "syscall; after_syscall: mov %ss, %eax; shl $16, %eax; mov %cs, %ax");

static void test_syscall(void)
{
    static const uint64_t per_cpu = 0x1122334455667788;
    tap_equal(read_msr(MSR_EFER), EFER_LME | EFER_LMA, "the guest has entered long mode");
    struct outcome refused = attempt(COUNT_USER, just_syscall, 0, 0);
    tap_check(refused.faulted && !refused.protection, "syscall is undefined without EFER.SCE");

    set_syscall(note_syscall);
    write_msr(MSR_KERNEL_GS_BASE, (uintptr_t)&per_cpu);
    tap_equal(run_in_user_mode(selectors_after_sysret, 0), USER_DS << 16 | USER_CS,
              "sysret returns to ring 3");
    tap_check(entered.cs == KERNEL_CS && entered.ss == KERNEL_DS &&
                  entered.rsp == machine_stack_end(true) - 8,
              "syscall enters ring 0 on the caller's stack");
    tap_equal(entered.rcx, (uintptr_t)after_syscall, "RCX has the way back");
    tap_check((entered.r11 & EFLAGS_IF) != 0 && (entered.rflags & EFLAGS_IF) == 0,
              "R11 has the flags, which FMASK then clears");
    tap_equal(entered.through_gs, per_cpu, "swapgs brings in the kernel's base");
    tap_check(attempt(COUNT_USER, just_sysret, 0, 0).protection, "sysret is privileged");
}

static _Alignas(16) uint8_t interrupt_stack[4096];
static uintptr_t frame_end;

static void note_frame(struct machine_frame *frame)
{
    frame_end = (uintptr_t)(frame + 1);
    catch_trap(frame);
}

static bool was_on_interrupt_stack(void)
{
    return caught_count == 1 && frame_end == (uintptr_t)interrupt_stack + sizeof interrupt_stack;
}

static void watch_on_interrupt_stack(uint32_t vector, uint32_t index)
{
    watch(vector);
    x86_set_handler(vector, note_frame);
    x86_set_interrupt_stack(vector, index, interrupt_stack + sizeof interrupt_stack);
}

ASSEMBLE(breakpoint, "int3");
ASSEMBLE(unaligned_breakpoint, "sub $3, %rsp; mov %rsp, %rax; int3; add $3, %rsp");
ASSEMBLE(without_a_stack, "mov %rsp, %rdx; movabs $0x7000000000, %rsp; nop; nop; mov %rdx, %rsp");

/* The page fault finds no stack for its frame. */
extern const char stack_found[];
ASSEMBLE(lose_the_stack, "mov %rsp, %rdx; movabs $0x7000000000, %rsp; push %rax\n"
                         "stack_found: mov %rdx, %rsp");

static void recover(struct machine_frame *frame)
{
    note_frame(frame);
    frame->ip = (uintptr_t)stack_found;
}

static void test_interrupt_stacks(void)
{
    watch(VECTOR_BREAKPOINT);
    x86_set_handler(VECTOR_BREAKPOINT, note_frame);
    uintptr_t sp = unaligned_breakpoint(0);
    tap_check(caught[0].sp == sp && frame_end == sp / 16 * 16,
              "a frame within ring 0 is aligned to 16, and holds the stack pointer");

    for (enum counter_levels level = COUNT_USER; level <= COUNT_KERNEL; level++) {
        watch_on_interrupt_stack(VECTOR_BREAKPOINT, level == COUNT_USER ? 1 : 7);
        attempt(level, breakpoint, 0, 0);
        tap_check(was_on_interrupt_stack(), "%s mode: a gate's IST chooses the stack",
                  level_name(level));
    }

    watch_on_interrupt_stack(VECTOR_NMI, 2);
    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_KERNEL, OVERFLOW_NON_MASKABLE);
    counter_arm(0, call_cost.instructions + 3);
    run_counting(without_a_stack, 0);
    tap_check(was_on_interrupt_stack() && caught[0].sp == 0x7000000000,
              "so an overflow's NMI can strike where there is no stack");

    watch_on_interrupt_stack(VECTOR_DOUBLE_FAULT, 3);
    x86_set_handler(VECTOR_DOUBLE_FAULT, recover);
    lose_the_stack(0);
    tap_check(was_on_interrupt_stack(), "and a double fault can be handled");
}

/* An engine treats stores to a page with code apart, and may give up on that after many of them. */
static void test_wide_exchange_beside_code(void)
{
    enum { ROUNDS = 3000, RET = 0xc3 };
    static _Alignas(4096) volatile uint64_t page[512] = {RET};
    __asm__ volatile("call *%0" : : "r"(page) : "memory");
    page[1] = 1;
    for (uint32_t i = 0; i < ROUNDS; i++) {
        uint64_t low = page[32];
        uint64_t high = page[33];
        __asm__ volatile("lock cmpxchg16b %0"
                         : "+m"(page[32]), "+a"(low), "+d"(high)
                         : "b"(low + 1), "c"(high + 1)
                         : "memory", "cc");
    }
    tap_check(page[32] == ROUNDS && page[33] == ROUNDS, "cmpxchg16b stores both halves or none");
}

int main(void)
{
    test_syscall();
    test_interrupt_stacks();
    test_wide_exchange_beside_code();
    return tap_finish();
}
