#include "cpu/core/architecture.h"

#include "cpu/isa/x86/x86.h"

#include <elf.h>

/* clang-format off */
#define X86_REST \
    GDB_NAMED("eflags", 32, "flags"), GDB_NAMED("cs ss ds es fs gs", 32, "int32"), \
    GDB_NUMBERED("st", 8, 80, "i387_ext"), GDB_NAMED("fctrl fstat ftag fiseg fioff foseg fooff fop", 32, "int")

static const struct pmusim_gdb_row i386_rows[] = {
    GDB_FEATURE("i386.core"), GDB_NAMED("eax ecx edx ebx", 32, "int32"), GDB_NAMED("esp ebp", 32, "data_ptr"),
    GDB_NAMED("esi edi", 32, "int32"), GDB_NAMED("eip", 32, "code_ptr"), X86_REST,
    GDB_FEATURE("i386.sse"), GDB_NUMBERED("xmm", 8, 128, "uint128"), GDB_NAMED("mxcsr", 32, "int"),
    GDB_FEATURE("i386.system"), GDB_NAMED("cr0 cr2 cr3 cr4 efer gdt_base idt_base", 32, "uint32"),
    {0},
};

static const struct pmusim_gdb_row x86_64_rows[] = {
    GDB_FEATURE("i386.core"), GDB_NAMED("rax rbx rcx rdx rsi rdi", 64, "int64"),
    GDB_NAMED("rbp rsp", 64, "data_ptr"), {"r", 64, "int64", 8, 8}, GDB_NAMED("rip", 64, "code_ptr"), X86_REST,
    GDB_FEATURE("i386.sse"), GDB_NUMBERED("xmm", 16, 128, "uint128"), GDB_NAMED("mxcsr", 32, "int"),
    GDB_FEATURE("i386.segments"), GDB_NAMED("fs_base gs_base", 64, "int"),
    GDB_FEATURE("i386.system"), GDB_NAMED("cr0 cr2 cr3 cr4 efer gdt_base idt_base", 64, "uint64"),
    {0},
};

static const char x86_flags[] =
    "<flags id='flags' size='4'>"
    "<field name='CF' start='0' end='0'/><field name='PF' start='2' end='2'/>"
    "<field name='AF' start='4' end='4'/><field name='ZF' start='6' end='6'/>"
    "<field name='SF' start='7' end='7'/><field name='TF' start='8' end='8'/>"
    "<field name='IF' start='9' end='9'/><field name='DF' start='10' end='10'/>"
    "<field name='OF' start='11' end='11'/></flags>";
/* clang-format on */

const struct architecture x86_architecture = {
    .create_core = x86_create,
    .register_name = "MSR",
    .gdb_layouts = {{"i386", i386_rows, x86_flags, EM_386, false},
                    {"i386:x86-64", x86_64_rows, x86_flags, EM_X86_64, false}},
};
