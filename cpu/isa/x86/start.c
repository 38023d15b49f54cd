/* The state in which a guest starts: what firmware and a boot loader would have left. */
#include "cpu/isa/x86/cpu.h"

enum { CODE_SELECTOR = 0x08, DATA_SELECTOR = 0x10 };

/* The pages of the boot bank. The rest of it is stack. */
#define GDT X86_BOOT_BANK
#define PML4 (X86_BOOT_BANK + 1ULL * PAGE_BYTES)
#define POINTER_TABLE (X86_BOOT_BANK + 2ULL * PAGE_BYTES)
#define DIRECTORIES (X86_BOOT_BANK + 3ULL * PAGE_BYTES)
#define STACK_TOP ((uint64_t)X86_BOOT_BANK + X86_BOOT_BANK_SIZE - 16)

static void set_entry(struct x86_cpu *cpu, uint64_t table, uint64_t index, uint64_t entry)
{
    access_store(&cpu->engine, access_place(&cpu->engine, table + 8 * index), 8, entry);
}

static void enter_long_mode(struct x86_cpu *cpu)
{
    const uint64_t open_to_all = 0x7; /* present, writable, user */
    const uint64_t large = 0x80;
    set_entry(cpu, PML4, 0, POINTER_TABLE | open_to_all);
    for (uint64_t i = 0; i < 4; i++) {
        set_entry(cpu, POINTER_TABLE, i, (DIRECTORIES + i * PAGE_BYTES) | open_to_all);
    }
    for (uint64_t i = 0; i < 2048; i++) {
        set_entry(cpu, DIRECTORIES, i, i << 21 | large | open_to_all);
    }
    struct x86_registers *regs = cpu->regs;
    regs->cr[0] |= CR0_PG;
    regs->cr[3] = PML4;
    regs->cr[4] = CR4_PAE | CR4_OSFXSR; /* every 64-bit compiler assumes SSE */
    regs->efer = EFER_LME | EFER_LMA;
    regs->mode |= MODE_LONG | MODE_SSE;
}

static void load_flat_segments(struct x86_cpu *cpu, uint32_t code_width)
{
    struct x86_registers *regs = cpu->regs;
    for (uint32_t i = 0; i < X86_SEGMENT_COUNT; i++) {
        regs->segments[i] = x86_flat_segment(DATA_SELECTOR, DESCRIPTOR_BIG);
    }
    regs->segments[CS] = x86_flat_segment(CODE_SELECTOR, DESCRIPTOR_CODE | code_width);
    x86_enter_ring(cpu, 0);

    const uint64_t whole_limit = 0x000f00000000ffff;
    set_entry(cpu, GDT, CODE_SELECTOR / 8, (uint64_t)regs->segments[CS].flags << 32 | whole_limit);
    set_entry(cpu, GDT, DATA_SELECTOR / 8, (uint64_t)regs->segments[DS].flags << 32 | whole_limit);
    regs->gdt = (struct x86_segment){.base = GDT, .limit = DATA_SELECTOR + 7};
}

static void reset_fpu(struct target *target)
{
    const uint16_t control = 0x37f;
    const uint16_t all_empty = 0xffff;
    target->ops->write_register(target, UC_X86_REG_FPCW, &control);
    target->ops->write_register(target, UC_X86_REG_FPTAG, &all_empty);
}

/* INIT and a start-up IPI leave the FPU and the MSRs as they were. */
static void start_in_real_mode(struct x86_cpu *cpu, uint64_t entry)
{
    const uint32_t data =
        DESCRIPTOR_PRESENT | DESCRIPTOR_SEGMENT | DESCRIPTOR_WRITABLE | DESCRIPTOR_ACCESSED;
    const struct x86_segment table = {.limit = UINT16_MAX};
    struct x86_registers *regs = cpu->regs;
    *regs = (struct x86_registers){
        .general = {[RDX] = x86_cpuid(cpu->chip, 1, 0).eax},
        .flags = FLAG_ALWAYS,
        .extra = regs->extra & ~EXTRA_NMI_BLOCKED,
        .gdt = table,
        .idt = table,
        .cr = {CR0_ET},
    };
    for (uint32_t i = 0; i < X86_SEGMENT_COUNT; i++) {
        regs->segments[i] = (struct x86_segment){.limit = UINT16_MAX, .flags = data};
    }
    regs->segments[CS] =
        (struct x86_segment){(uint32_t)entry >> 4, entry, UINT16_MAX, data | DESCRIPTOR_CODE};
    x86_enter_ring(cpu, 0);
    cpu->state.halted = false;
    cpu->state.pending = PENDING_NOTHING;
    cpu->state.debug[7] = DR7_RESET;
    cpu->state.debug_traps = cpu->state.task_selector = 0;
}

void x86_start(struct core *core, const struct core_start *boot)
{
    struct x86_cpu *cpu = (struct x86_cpu *)core;
    struct x86_registers *regs = cpu->regs;
    if (boot->is_secondary) {
        start_in_real_mode(cpu, boot->entry);
        return;
    }
    *regs = (struct x86_registers){
        .general = {[RAX] = boot->arguments[0],
                    [RBX] = boot->arguments[1],
                    [RSI] = boot->arguments[2],
                    [RSP] = STACK_TOP},
        .ip = boot->entry,
        .flags = FLAG_ALWAYS,
        .mode = MODE_PROTECTED,
        .extra = regs->extra,
        .cr = {CR0_PE | CR0_ET},
    };
    if (boot->is_64_bit) {
        enter_long_mode(cpu);
    }
    load_flat_segments(cpu, boot->is_64_bit ? DESCRIPTOR_LONG : DESCRIPTOR_BIG);
    reset_fpu(cpu->engine.target);
    cpu->state = (struct x86_state){.debug = {[6] = DR6_RESET, [7] = DR7_RESET}};
    x86_reset_vectors(cpu, boot->is_64_bit);
    x86_reset_msrs(cpu);
}
