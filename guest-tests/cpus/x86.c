/* What one x86 CPU does to another: it interrupts it, and changes its code and its mappings. */
#include "runtime/x86/x86.h"
#include "runtime/cpus.h"
#include "runtime/machine.h"
#include "runtime/tap.h"

enum { APIC_ICR_HIGH = 0x310, VECTOR_IPI = 0x31, MOV_EAX = 0xb8, RET = 0xc3 };
enum { ALIAS = 0x40000000, ENTRIES = PAGE_SIZE / sizeof(uint32_t), PRESENT_AND_WRITABLE = 3 };

static volatile uint32_t stage;
static uint32_t before;
static uint32_t after;

static void wait_for(uint32_t wanted)
{
    while (stage != wanted) {
        cpu_relax();
    }
}

/* CPU 1 looks, CPU 0 changes something, and CPU 1 looks again. */
static uint32_t (*look)(void);
static void (*change)(void);

static void look_change_look(uint32_t cpu)
{
    if (cpu == 0) {
        wait_for(1);
        change();
        stage = 2;
        return;
    }
    before = look();
    stage = 1;
    wait_for(2);
    after = look();
}

static void check(uint32_t (*how_to_look)(void), void (*how_to_change)(void), const char *name)
{
    stage = 0;
    look = how_to_look;
    change = how_to_change;
    cpus_run(look_change_look);
    tap_check(before == 1 && after == 2, "%s", name);
}

static _Alignas(PAGE_SIZE) volatile uint8_t code[PAGE_SIZE];

static uint32_t run_code(void)
{
    uint32_t result;
    __asm__ volatile("call *%1" : "=a"(result) : "r"(code) : "memory");
    return result;
}

static void patch_code(void)
{
    code[1] = 2;
}

static _Alignas(PAGE_SIZE) uint32_t directory[ENTRIES];
static _Alignas(PAGE_SIZE) volatile uint32_t table[ENTRIES];
static _Alignas(PAGE_SIZE) uint32_t pages[2][ENTRIES] = {{1}, {2}};

static uint32_t read_alias(void)
{
    if (stage == 0) {
        __asm__ volatile("mov %0, %%cr3" : : "r"(directory) : "memory");
        change_cr4(CR4_PSE, true);
        change_cr0(CR0_PG, true);
    }
    __asm__ volatile("invlpg %0" : : "m"(*word_at(ALIAS)) : "memory");
    return *word_at(ALIAS);
}

static void move_alias(void)
{
    table[0] = (uintptr_t)pages[1] | PRESENT_AND_WRITABLE;
}

static volatile uint32_t interrupted_cpu;
static uint64_t sent_at;
static uint64_t woken_at;

static void take_ipi(struct machine_frame *frame)
{
    (void)frame;
    woken_at = machine_time();
    interrupted_cpu = cpu_number();
    apic_write(APIC_EOI, 0);
}

static void wake_the_other(uint32_t cpu)
{
    if (cpu == 1) {
        interrupts_wait();
        return;
    }
    for (volatile uint32_t left = 100000; left != 0; left--) {
    }
    apic_write(APIC_ICR_HIGH, 1 << 24);
    sent_at = machine_time();
    apic_write(APIC_ICR, VECTOR_IPI);
}

int main(void)
{
    x86_set_handler(VECTOR_IPI, take_ipi);
    cpus_run(wake_the_other);
    tap_equal(interrupted_cpu, 1, "an IPI wakes a halted CPU");
    tap_between(woken_at - sent_at, 1, 100, "at the time that it was sent");

    code[0] = MOV_EAX;
    code[1] = 1;
    code[5] = RET;
    check(run_code, patch_code, "a CPU runs the code that another has written");

    for (uint32_t i = 0; i < ENTRIES; i++) {
        directory[i] = i << 22 | PAGE_LARGE | PRESENT_AND_WRITABLE;
    }
    directory[ALIAS >> 22] = (uintptr_t)table | PRESENT_AND_WRITABLE;
    table[0] = (uintptr_t)pages[0] | PRESENT_AND_WRITABLE;
    check(read_alias, move_alias, "it uses the mapping that another has made");
    return tap_finish();
}
