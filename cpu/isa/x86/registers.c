/* The registers by number, for the Debug Store, traces and debuggers. */
#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/x86.h"

enum {
    FIRST_SELECTOR = X86_REGISTER_FLAGS + 1,
    FIRST_BASE = FIRST_SELECTOR + X86_SEGMENT_COUNT,
    FIRST_CONTROL = FIRST_BASE + X86_SEGMENT_COUNT,
    EFER = FIRST_CONTROL + 5,
    GDT_BASE,
    IDT_BASE,

    /* From here on they are Unicorn's, two numbers to each. */
    FIRST_UNICORN = 64,
};

#define UNICORN(name) (FIRST_UNICORN + 2 * UC_X86_REG_##name)

const struct core_register x86_register_table[] = {
    {"rax", RAX, 8, 0, 0},
    {"rcx", RCX, 8, 0, 0},
    {"rdx", RDX, 8, 0, 0},
    {"rbx", RBX, 8, 0, 0},
    {"rsp", RSP, 8, 0, 0},
    {"rbp", RBP, 8, 0, 0},
    {"rsi", RSI, 8, 0, 0},
    {"rdi", RDI, 8, 0, 0},
    {"r", RDI + 1, 8, 8, 8},
    {"rip", X86_REGISTER_IP, 8, 0, 0},
    {"eflags", X86_REGISTER_FLAGS, 4, 0, 0},
    {"es", FIRST_SELECTOR + ES, 2, 0, 0},
    {"cs", FIRST_SELECTOR + CS, 2, 0, 0},
    {"ss", FIRST_SELECTOR + SS, 2, 0, 0},
    {"ds", FIRST_SELECTOR + DS, 2, 0, 0},
    {"fs", FIRST_SELECTOR + FS, 2, 0, 0},
    {"gs", FIRST_SELECTOR + GS, 2, 0, 0},
    {"fs_base", FIRST_BASE + FS, 8, 0, 0},
    {"gs_base", FIRST_BASE + GS, 8, 0, 0},
    {"cr0", FIRST_CONTROL, 8, 0, 0},
    {"cr", FIRST_CONTROL + 2, 8, 3, 2},
    {"efer", EFER, 8, 0, 0},
    {"gdt_base", GDT_BASE, 8, 0, 0},
    {"idt_base", IDT_BASE, 8, 0, 0},
    {"st", UNICORN(ST0), 10, 8, 0},
    {"fctrl", UNICORN(FPCW), 2, 0, 0},
    {"fstat", UNICORN(FPSW), 2, 0, 0},
    {"ftag", UNICORN(FPTAG), 2, 0, 0},
    {"xmm", UNICORN(XMM0), 16, 16, 0},
    {"mxcsr", UNICORN(MXCSR), 4, 0, 0},
    {0},
};

static int read_unicorns(struct x86_cpu *cpu, uint32_t number, uint64_t halves[2])
{
    int name = (int)(number - FIRST_UNICORN) / 2;
    cpu->engine.target->ops->read_register(cpu->engine.target, name, halves);
    return name;
}

uint64_t x86_read_register(struct core *core, uint32_t number)
{
    struct x86_cpu *cpu = (struct x86_cpu *)core;
    const struct x86_registers *regs = cpu->regs;
    uint64_t halves[2] = {0};
    if (number >= X86_REGISTER_XMM_HALVES) {
        number = UNICORN(XMM0) + number - X86_REGISTER_XMM_HALVES;
    }
    switch (number) {
    case X86_REGISTER_TSC:
        return x86_tsc(cpu);
    case X86_REGISTER_IP:
        return regs->ip;
    case X86_REGISTER_FLAGS:
        return regs->flags;
    case EFER:
        return regs->efer;
    case GDT_BASE:
        return regs->gdt.base;
    case IDT_BASE:
        return regs->idt.base;
    default:
        break;
    }
    if (number < FIRST_UNICORN) {
        return number < X86_REGISTER_COUNT ? regs->general[number]
               : number < FIRST_BASE       ? regs->segments[number - FIRST_SELECTOR].selector
               : number < FIRST_CONTROL    ? regs->segments[number - FIRST_BASE].base
                                           : regs->cr[number - FIRST_CONTROL];
    }
    read_unicorns(cpu, number, halves);
    return halves[number % 2];
}

/* Segments, control registers and the flags that select a mode have state that follows from them.
 */
bool x86_write_register(struct core *core, uint32_t number, uint64_t value)
{
    struct x86_cpu *cpu = (struct x86_cpu *)core;
    struct x86_registers *regs = cpu->regs;
    if (number < X86_REGISTER_COUNT) {
        regs->general[number] = value;
    } else if (number == X86_REGISTER_IP) {
        regs->ip = value;
        cpu->state.halted = false;
    } else if (number == X86_REGISTER_FLAGS) {
        const uint64_t plain =
            FLAG_CF | FLAG_PF | FLAG_AF | FLAG_ZF | FLAG_SF | FLAG_OF | FLAG_DF | FLAG_IF | FLAG_TF;
        if (((value ^ regs->flags) & ~(plain | FLAG_RF)) != 0) {
            return false;
        }
        regs->flags = value & ~FLAG_RF;
    } else if (number >= FIRST_UNICORN) {
        uint64_t halves[2] = {0};
        int name = read_unicorns(cpu, number, halves);
        halves[number % 2] = value;
        cpu->engine.target->ops->write_register(cpu->engine.target, name, halves);
    } else {
        return false;
    }
    return true;
}
