#include "cpu/core/architecture.h"

#include "common/links.h"
#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/x86.h"

#include <elf.h>

/* clang-format off */
#define X86_REST \
    GDB_NAMED("eflags", 32, "flags"), GDB_NAMED("cs ss ds es fs gs", 32, "int32"), \
    GDB_NUMBERED("st", 8, 80, "i387_ext"), GDB_NAMED("fctrl fstat ftag fiseg fioff foseg fooff fop", 32, "int")

#define LOW_YMM "ymm0h ymm1h ymm2h ymm3h ymm4h ymm5h ymm6h ymm7h"

static const struct pmusim_gdb_row i386_rows[] = {
    GDB_FEATURE("i386.core"), GDB_NAMED("eax ecx edx ebx", 32, "int32"), GDB_NAMED("esp ebp", 32, "data_ptr"),
    GDB_NAMED("esi edi", 32, "int32"), GDB_NAMED("eip", 32, "code_ptr"), X86_REST,
    GDB_FEATURE("i386.sse"), GDB_NUMBERED("xmm", 8, 128, "vec128"), GDB_NAMED("mxcsr", 32, "mxcsr"),
    GDB_FEATURE("i386.avx"), GDB_NAMED(LOW_YMM, 128, "uint128"),
    GDB_FEATURE("i386.system"), GDB_NAMED("cr0 cr2 cr3 cr4 efer gdt_base idt_base", 32, "uint32"),
    {0},
};

static const struct pmusim_gdb_row x86_64_rows[] = {
    GDB_FEATURE("i386.core"), GDB_NAMED("rax rbx rcx rdx rsi rdi", 64, "int64"),
    GDB_NAMED("rbp rsp", 64, "data_ptr"), {"r", 64, "int64", 8, 8}, GDB_NAMED("rip", 64, "code_ptr"), X86_REST,
    GDB_FEATURE("i386.sse"), GDB_NUMBERED("xmm", 16, 128, "vec128"), GDB_NAMED("mxcsr", 32, "mxcsr"),
    GDB_FEATURE("i386.avx"), GDB_NAMED(LOW_YMM " ymm8h ymm9h ymm10h ymm11h ymm12h ymm13h ymm14h ymm15h", 128, "uint128"),
    GDB_FEATURE("i386.segments"), GDB_NAMED("fs_base gs_base", 64, "int"),
    GDB_FEATURE("i386.system"), GDB_NAMED("cr0 cr2 cr3 cr4 efer gdt_base idt_base", 64, "uint64"),
    {0},
};

#define FLAG(name, bit) "<field name='" #name "' start='" #bit "' end='" #bit "'/>"
#define VECTOR(type, count) "<vector id='v_" #type "' type='" #type "' count='" #count "'/>"
#define VIEW(name, type) "<field name='" #name "' type='v_" #type "'/>"

/* The names are those that GDB gives a native process's registers. */
static const char x86_types[] =
    "<flags id='flags' size='4'>"
    FLAG(CF, 0) FLAG(PF, 2) FLAG(AF, 4) FLAG(ZF, 6) FLAG(SF, 7) FLAG(TF, 8) FLAG(IF, 9) FLAG(DF, 10)
    FLAG(OF, 11) FLAG(NT, 14) FLAG(RF, 16) FLAG(VM, 17) FLAG(AC, 18) FLAG(VIF, 19) FLAG(VIP, 20) FLAG(ID, 21)
    "</flags><flags id='mxcsr' size='4'>"
    FLAG(IE, 0) FLAG(DE, 1) FLAG(ZE, 2) FLAG(OE, 3) FLAG(UE, 4) FLAG(PE, 5) FLAG(DAZ, 6)
    FLAG(IM, 7) FLAG(DM, 8) FLAG(ZM, 9) FLAG(OM, 10) FLAG(UM, 11) FLAG(PM, 12) FLAG(FZ, 15)
    "</flags>"
    VECTOR(ieee_single, 4) VECTOR(ieee_double, 2) VECTOR(int8, 16) VECTOR(int16, 8) VECTOR(int32, 4) VECTOR(int64, 2)
    "<union id='vec128'>"
    VIEW(v4_float, ieee_single) VIEW(v2_double, ieee_double)
    VIEW(v16_int8, int8) VIEW(v8_int16, int16) VIEW(v4_int32, int32) VIEW(v2_int64, int64)
    "<field name='uint128' type='uint128'/></union>";
/* clang-format on */

static void links(struct core *core, uint32_t line, struct pmusim_chain *chain)
{
    const struct x86_registers *regs = ((struct x86_cpu *)core)->regs;
    if (line == PMUSIM_LINE_NMI) {
        LINK(chain, CPU, NEEDS((regs->extra & EXTRA_NMI_BLOCKED) == 0, 0, 0), .name = "iret",
             .cause = "NMIs are blocked, since no iret has followed the last one",
             .remedy = "end the handler with iret");
    } else {
        LINK(chain, CPU, NEEDS_SET(regs->flags & FLAG_IF, FLAG_IF), .name = "EFLAGS", .field = "IF",
             .remedy = "enable interrupts with sti, or give LVTPC the NMI mode");
    }
}

const struct architecture x86_architecture = {
    .create_core = x86_create,
    .links = links,
    .register_name = "MSR",
    .gdb_layouts = {{"i386", i386_rows, x86_types, EM_386, false},
                    {"i386:x86-64", x86_64_rows, x86_types, EM_X86_64, false}},
};
