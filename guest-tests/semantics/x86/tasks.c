/* Task gates in the IDT. */
#include "runtime/string.h"
#include "semantics/x86/trial.h"

enum { VECTOR_TASK = 0x50, VECTOR_BAD_TSS = 10 };
enum { TSS_16 = 0x81, TSS_32 = 0x89, TASK_GATE = 0x85, CODE = 0x9b, BIG = 4 };

static struct {
    uint32_t link, esp0, ss0, unused[4], cr3, eip, eflags;
    uint32_t eax, ecx, edx, ebx, esp, ebp, esi, edi;
    uint32_t es, cs, ss, ds, fs, gs, ldt, debug_trap;
} tss;

static uint32_t stack[256];
volatile uint32_t seen;

/* The last leaves a virtual-8086 task for the one that it is nested in. */
extern const char note_bx_code[];
ASSEMBLE(note_bx, "note_bx_code: movzwl %bx, %ebx; mov %ebx, %ss:seen; iret");
ASSEMBLE(switch_task, "int $0x50");
void leave_virtual(void);
__asm__(".pushsection .text\n"
        "leave_virtual: mov %ebx, %ss:seen; pushf; orl $0x4000, (%esp); popf; iret\n"
        ".popsection");

static void prepare(void)
{
    memset(&tss, 0, sizeof tss);
    tss.eip = (uintptr_t)note_bx;
    tss.ebx = 42;
    tss.cs = KERNEL_CS;
    tss.ss = tss.ss0 = KERNEL_DS;
    tss.esp = tss.esp0 = (uintptr_t)(stack + LENGTH(stack));
    tss.ds = tss.es = USER_DS;
}

static uint32_t run_task(const void *segment, uint32_t size, uint8_t type)
{
    struct __attribute__((packed)) {
        uint16_t limit;
        volatile uint64_t *gates;
    } idt;
    __asm__ volatile("sidt %0" : "=m"(idt));
    idt.gates[VECTOR_TASK] =
        (uint64_t)TASK_GATE << 40 | (uint32_t)define_segment(0, segment, size - 1, type, 0) << 16;
    seen = 0;
    switch_task(0);
    return seen;
}

static void test_32_bits(void)
{
    prepare();
    tap_equal(run_task(&tss, sizeof tss, TSS_32), 42, "a task gate loads the task's registers");
    tap_equal(tss.link, TSS_SELECTOR, "and links it to the old one");

    prepare();
    tss.fs = TSS_SELECTOR;
    watch(VECTOR_BAD_TSS);
    run_task(&tss, sizeof tss, TSS_32);
    tap_check(caught_count == 1 && caught[0].error_code == TSS_SELECTOR &&
                  caught[0].ip == (uintptr_t)note_bx,
              "a bad segment faults in the new task");

    prepare();
    tss.debug_trap = 1;
    watch(VECTOR_DEBUG);
    run_task(&tss, sizeof tss, TSS_32);
    tap_check(caught_count == 1 && caught[0].ip == (uintptr_t)note_bx && (exchange_dr6(0) & 0x8000),
              "its T bit traps before its first instruction");
}

static void test_other_kinds(void)
{
    enum { AT_IP = 7, AT_BX = 12, AT_CS = 18, AT_SS = 19, LOW_CODE = 0x8000, VIRTUAL = 0x20000 };
    static uint16_t narrow[22];
    narrow[AT_IP] = 0;
    narrow[AT_BX] = 16;
    narrow[AT_CS] = define_segment(1, note_bx_code, 0xff, CODE, BIG);
    narrow[AT_SS] = KERNEL_DS;
    tap_equal(run_task(narrow, sizeof narrow, TSS_16), 16, "a task may have a 16-bit TSS");

    static const uint8_t code[] = {0x8c, 0xdb, 0xf4}; /* mov %ds, %bx; hlt */
    memcpy((void *)LOW_CODE, code, sizeof code);      /* NOLINT(performance-no-int-to-ptr) */
    prepare();
    tss.eflags = VIRTUAL;
    tss.cs = LOW_CODE / 16;
    tss.eip = 0;
    tss.ds = 0x1234;
    x86_set_gate(VECTOR_PROTECTION, leave_virtual, 0);
    tap_equal(run_task(&tss, sizeof tss, TSS_32), 0x1234, "or be in virtual-8086 mode");
    x86_reset_gate(VECTOR_PROTECTION);
}

int main(void)
{
    test_32_bits();
    test_other_kinds();
    return tap_finish();
}
