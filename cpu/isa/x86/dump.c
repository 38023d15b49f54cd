/* The registers and the code at the PC, for a crash report. */
#include "cpu/isa/x86/cpu.h"

#include <inttypes.h>

enum { DISASSEMBLED_INSTRUCTIONS = 4 };

static void dump_registers(const struct x86_cpu *cpu, int32_t digits, FILE *out)
{
    static const char *const names[X86_REGISTER_COUNT] = {
        "ax", "cx", "dx", "bx", "sp", "bp", "si", "di",
        "8 ", "9 ", "10", "11", "12", "13", "14", "15",
    };
    const struct x86_registers *regs = cpu->regs;
    char prefix = digits == 16 ? 'r' : 'e';
    uint64_t mask = x86_size_mask((uint32_t)digits / 2);
    for (int32_t i = 0; i < digits; i++) {
        fprintf(out, "  %c%s %0*" PRIx64 "%s", prefix, names[i], digits, regs->general[i] & mask,
                i % 4 == 3 ? "\n" : "");
    }
    fprintf(out, "  %cip %0*" PRIx64 "  eflags %08" PRIx64 "  ring %" PRIu32 "\n", prefix, digits,
            regs->ip, regs->flags, x86_cpl(cpu));
    for (size_t i = 0; i < X86_SEGMENT_COUNT; i++) {
        fprintf(out, "  %cs %04" PRIx32, "ecsdfg"[i], regs -> segments[i].selector);
    }
    fprintf(out, "  tr %04" PRIx32 "\n", regs->task.selector);
    fprintf(out, "  cr0 %08" PRIx64 "  cr2 %08" PRIx64 "  cr3 %08" PRIx64 "  cr4 %08" PRIx64 "\n",
            regs->cr[0], regs->cr[2], regs->cr[3], regs->cr[4]);
    fprintf(out, "  gdt %08" PRIx64 " limit %04" PRIx32 "  idt %08" PRIx64 " limit %04" PRIx32 "\n",
            regs->gdt.base, regs->gdt.limit, regs->idt.base, regs->idt.limit);
}

void x86_dump(struct core *core, FILE *out)
{
    struct x86_cpu *cpu = (struct x86_cpu *)core;
    int32_t digits = (cpu->regs->mode & MODE_LONG) ? 16 : 8;
    dump_registers(cpu, digits, out);

    uint64_t pc = x86_pc(cpu);
    for (uint32_t i = 0, size = 1; i < DISASSEMBLED_INSTRUCTIONS && size != 0; i++, pc += size) {
        char text[200] = "(no instruction)";
        size = x86_disassemble(cpu, pc, text, sizeof text);
        fprintf(out, "  %s %0*" PRIx64 "  %s\n", i == 0 ? "=>" : "  ", digits, pc, text);
    }
}
