/* The registers by number, for the Debug Store, traces and debuggers. */
#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/vector/vector.h"
#include "cpu/isa/x86/x86.h"

enum {
    FIRST_SELECTOR = X86_REGISTER_FLAGS + 1,
    FIRST_BASE = FIRST_SELECTOR + X86_SEGMENT_COUNT,
    FIRST_CONTROL = FIRST_BASE + X86_SEGMENT_COUNT,
    EFER = FIRST_CONTROL + 5,
    GDT_BASE,
    IDT_BASE,

    MXCSR,
    XCR0,

    /* From here on each has two numbers. The last are Unicorn's. */
    FIRST_XMM = 64,
    FIRST_YMM_HIGH = FIRST_XMM + 2 * VECTOR_REGISTERS,
    FIRST_UNICORN = FIRST_YMM_HIGH + 2 * VECTOR_REGISTERS,
};

#define UNICORN(name) (FIRST_UNICORN + 2 * UC_X86_REG_##name)

/* clang-format off */
#define COMMON_ROWS \
    {"rax", RAX, 8, 0, 0}, \
    {"rcx", RCX, 8, 0, 0}, \
    {"rdx", RDX, 8, 0, 0}, \
    {"rbx", RBX, 8, 0, 0}, \
    {"rsp", RSP, 8, 0, 0}, \
    {"rbp", RBP, 8, 0, 0}, \
    {"rsi", RSI, 8, 0, 0}, \
    {"rdi", RDI, 8, 0, 0}, \
    {"r", RDI + 1, 8, 8, 8}, \
    {"rip", X86_REGISTER_IP, 8, 0, 0}, \
    {"eflags", X86_REGISTER_FLAGS, 4, 0, 0}, \
    {"es", FIRST_SELECTOR + ES, 2, 0, 0}, \
    {"cs", FIRST_SELECTOR + CS, 2, 0, 0}, \
    {"ss", FIRST_SELECTOR + SS, 2, 0, 0}, \
    {"ds", FIRST_SELECTOR + DS, 2, 0, 0}, \
    {"fs", FIRST_SELECTOR + FS, 2, 0, 0}, \
    {"gs", FIRST_SELECTOR + GS, 2, 0, 0}, \
    {"fs_base", FIRST_BASE + FS, 8, 0, 0}, \
    {"gs_base", FIRST_BASE + GS, 8, 0, 0}, \
    {"cr0", FIRST_CONTROL, 8, 0, 0}, \
    {"cr", FIRST_CONTROL + 2, 8, 3, 2}, \
    {"efer", EFER, 8, 0, 0}, \
    {"gdt_base", GDT_BASE, 8, 0, 0}, \
    {"idt_base", IDT_BASE, 8, 0, 0}, \
    {"st", UNICORN(ST0), 10, 8, 0}, \
    {"fctrl", UNICORN(FPCW), 2, 0, 0}, \
    {"fstat", UNICORN(FPSW), 2, 0, 0}, \
    {"ftag", UNICORN(FPTAG), 2, 0, 0}, \
    {"xmm", FIRST_XMM, 16, 16, 0}, \
    {"mxcsr", MXCSR, 4, 0, 0}

#define UPPER(number) {"ymm" #number "h", FIRST_YMM_HIGH + 2 * (number), 16, 0, 0}

const struct core_register x86_register_table[] = {COMMON_ROWS, {0}};

const struct core_register x86_avx_register_table[] = {
    COMMON_ROWS,
    UPPER(0), UPPER(1), UPPER(2), UPPER(3), UPPER(4), UPPER(5), UPPER(6), UPPER(7),
    UPPER(8), UPPER(9), UPPER(10), UPPER(11), UPPER(12), UPPER(13), UPPER(14), UPPER(15),
    {"xcr0", XCR0, 8, 0, 0},
    {0},
};
/* clang-format on */

static uint64_t *vector_word(const struct x86_cpu *cpu, uint32_t number)
{
    return &cpu->ymm[(number - FIRST_XMM) / 2 % VECTOR_REGISTERS]
                .u64[(number >= FIRST_YMM_HIGH ? 2 : 0) + number % 2];
}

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
        number = FIRST_XMM + number - X86_REGISTER_XMM_HALVES;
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
    case MXCSR:
        return *cpu->mxcsr;
    case XCR0:
        return *cpu->xcr0;
    default:
        break;
    }
    if (number >= FIRST_XMM && number < FIRST_UNICORN) {
        return *vector_word(cpu, number);
    }
    if (number < FIRST_XMM) {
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
    } else if (number >= FIRST_XMM) {
        *vector_word(cpu, number) = value;
    } else if (number == MXCSR && (value & ~(uint64_t)vector_mxcsr_mask(cpu->chip)) == 0) {
        *cpu->mxcsr = (uint32_t)value;
    } else {
        return false;
    }
    return true;
}
