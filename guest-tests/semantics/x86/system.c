/* The processor's identity, its protection, single steps and sysenter. */
#include "runtime/string.h"
#include "semantics/x86/probe.h"

enum {
    HAS_FPU = 1 << 0,
    HAS_TSC = 1 << 4,
    HAS_MSR = 1 << 5,
    HAS_CX8 = 1 << 8,
    HAS_APIC = 1 << 9,
    HAS_SYSENTER = 1 << 11,
    HAS_CMOV = 1 << 15,
    HAS_DEBUG_STORE = 1 << 21,
    HAS_MMX = 1 << 23,
    HAS_FXSAVE = 1 << 24,
    HAS_SSE = 1 << 25,
    HAS_SSE2 = 1 << 26,

    UART_SCRATCH = PORT_UART + 7,
};

static void test_cpuid(void)
{
    struct cpuid first = read_cpuid(0);
    const uint32_t vendor[] = {first.ebx, first.edx, first.ecx};
    tap_check(memcmp(vendor, x86_chip() == CHIP_ZEN_4 ? "AuthenticAMD" : "GenuineIntel",
                     sizeof vendor) == 0,
              "the vendor is the chip's");

    static const struct {
        uint32_t family, models[2], last_leaf, features;
    } chips[] = {
        [CHIP_PENTIUM_3] = {6, {0x8, 0x8}, 2, 0},
        [CHIP_PENTIUM_M] = {6, {0xD, 0xD}, 2, HAS_DEBUG_STORE | HAS_SSE2},
        [CHIP_NETBURST] = {0xF, {0x2, 0x2}, 2, HAS_DEBUG_STORE | HAS_SSE2},
        [CHIP_CORE_2] = {6, {0xF, 0x17}, 0xA, HAS_DEBUG_STORE | HAS_SSE2},
        [CHIP_ICE_LAKE] = {6, {0x6A, 0x6A}, 0xD, HAS_DEBUG_STORE | HAS_SSE2},
        [CHIP_ZEN_4] = {0xF, {0x11, 0x11}, 0xD, HAS_SSE2},
    };
    enum x86_chip chip = x86_chip();
    tap_equal(first.eax, chips[chip].last_leaf, "the last leaf is the chip's");
    tap_equal(x86_family(), chips[chip].family, "the family is the chip's");
    tap_check(x86_model() == chips[chip].models[0] || x86_model() == chips[chip].models[1],
              "and so is the model");
    uint32_t common = HAS_FPU | HAS_TSC | HAS_MSR | HAS_CX8 | HAS_APIC | HAS_SYSENTER | HAS_CMOV |
                      HAS_MMX | HAS_FXSAVE | HAS_SSE;
    tap_equal(read_cpuid(1).edx & (common | HAS_DEBUG_STORE | HAS_SSE2),
              common | chips[chip].features, "with its features");
}

ASSEMBLE(just_rdtsc, "rdtsc");
ASSEMBLE(just_inb, "in (%dx), %al");
ASSEMBLE(just_inw, "in (%dx), %ax");
ASSEMBLE(just_outb, "out %al, (%dx)");

static struct outcome user_port(guest_function *code, uint16_t port, uint8_t value)
{
    return attempt(COUNT_USER, code, 0, (uint64_t)port << 32 | value);
}

static void test_port_bitmap(void)
{
    outb(UART_SCRATCH, 0x11);
    struct outcome read = user_port(just_inb, UART_SCRATCH, 0x22);
    tap_check(read.protection && (uint8_t)read.value == 0x22, "a closed port refuses in");
    tap_check(user_port(just_outb, UART_SCRATCH, 0x22).protection && inb(UART_SCRATCH) == 0x11,
              "and out, which does not reach the device");

    x86_allow_port(UART_SCRATCH, true);
    tap_check(!user_port(just_outb, UART_SCRATCH, 0x33).faulted &&
                  (uint8_t)user_port(just_inb, UART_SCRATCH, 0).value == 0x33,
              "an open port allows both");
    tap_check(user_port(just_inw, UART_SCRATCH, 0).protection &&
                  user_port(just_inw, UART_SCRATCH - 1, 0).protection,
              "a wide access needs all of its ports open");
    tap_check(user_port(just_inb, 0x8000, 0).protection, "a port beyond the bitmap is closed");
    x86_allow_port(UART_SCRATCH, false);
}

static void raise_iopl(struct machine_frame *frame)
{
    frame->flags |= EFLAGS_IOPL;
}

ASSEMBLE(inb_with_iopl, "int3; cli; in (%dx), %al; sti");

static void test_privilege(void)
{
    outb(UART_SCRATCH, 0x44);
    x86_set_handler(VECTOR_BREAKPOINT, raise_iopl);
    struct outcome read = user_port(inb_with_iopl, UART_SCRATCH, 0);
    tap_check(!read.faulted && (uint8_t)read.value == 0x44, "IOPL 3 opens every port, and cli");

    change_cr4(CR4_TSD, true);
    tap_check(attempt(COUNT_USER, just_rdtsc, 0, 0).protection &&
                  !attempt(COUNT_KERNEL, just_rdtsc, 0, 0).faulted,
              "CR4.TSD keeps rdtsc for ring 0");
    change_cr4(CR4_TSD, false);
}

/* From popf on: a step after each of 3 incs, a jump, an inc, cpuid, rdtsc and the second popf. */
extern const char stepped_code[];
ASSEMBLE(stepped, "push %ebx; pushf; pushf; orl $" TEXT(
                      EFLAGS_TF) ", (%esp); xor %eax, %eax; popf\n"
                                 "stepped_code:\n" SLED(
                                     3) "jmp 1f; ud2; 1: inc %eax; cpuid; rdtsc; popf; pop %ebx");
ASSEMBLE(pushed_flags, "nop; nop; pushf; nop; nop; pop %eax");

static void check_steps(const char *name)
{
    static const uint32_t offsets[] = {1, 2, 3, 7, 8, 10, 12, 13};
    uint32_t right = 0;
    while (right < LENGTH(offsets) && caught[right].ip == (uint32_t)stepped_code + offsets[right]) {
        right++;
    }
    if (!tap_check(right == LENGTH(offsets) && caught_count == right, "%s", name)) {
        tap_note("%u steps, of which the first %u are right", caught_count, right);
    }
}

static void sample_again(uint32_t index, uint32_t excess, struct trap *trap)
{
    (void)excess;
    (void)trap;
    counter_arm(index, counter_least_period());
}

static void test_single_steps(void)
{
    watch(VECTOR_DEBUG);
    stepped(0);
    check_steps("TF traps after each instruction");
    tap_check((exchange_dr6(0) & DR6_SINGLE_STEP) != 0, "and sets DR6.BS");

    counter_configure(0, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_MASKABLE);
    counter_on_overflow(0, sample_again);
    counter_arm(0, counter_least_period());
    watch(VECTOR_DEBUG);
    run_sequence(COUNT_USER, stepped, 0);
    interrupts_poll();
    check_steps("in ring 3, with overflows at the shortest period too, no step is lost");

    exchange_dr6(0);
    uintptr_t flags = run_sequence(COUNT_USER, pushed_flags, 0);
    interrupts_poll();
    tap_check((flags & EFLAGS_TF) == 0 && (exchange_dr6(0) & DR6_SINGLE_STEP) == 0,
              "stopping for an overflow leaves no trace in TF or DR6");
    counter_release(0);
}

struct {
    uint32_t cs, ss, esp, eflags;
} entered;

void note_sysenter(void);
__asm__(".pushsection .text\n"
        "note_sysenter: mov %cs, entered; mov %ss, entered + 4; mov %esp, entered + 8\n"
        "pushf; popl entered + 12; sti; sysexit\n"
        ".popsection");

ASSEMBLE(just_sysenter, "sysenter");
ASSEMBLE(just_sysexit, "sysexit");
ASSEMBLE(selectors_after_sysexit, "mov %esp, %ecx; mov $1f, %edx; sysenter\n"
                                  "1: mov %ss, %eax; shl $16, %eax; mov %cs, %ax");

static void test_sysenter(void)
{
    tap_check(attempt(COUNT_USER, just_sysenter, 0, 0).protection,
              "sysenter gives #GP(0) until its MSRs are set");
    set_sysenter(note_sysenter);
    tap_equal(run_in_user_mode(selectors_after_sysexit, 0), USER_DS << 16 | USER_CS,
              "sysexit returns to ring 3");
    tap_check(entered.cs == KERNEL_CS && entered.ss == KERNEL_DS &&
                  entered.esp == read_msr(MSR_SYSENTER_ESP) && (entered.eflags & EFLAGS_IF) == 0,
              "sysenter enters ring 0 on its own stack, with IF clear");
    tap_check(attempt(COUNT_USER, just_sysexit, 0, 0).protection, "sysexit is privileged");
}

int main(void)
{
    test_cpuid();
    test_port_bitmap();
    test_privilege();
    test_single_steps();
    test_sysenter();
    return tap_finish();
}
