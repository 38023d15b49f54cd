#include "tools/gdb/registers.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* Registers of one size and type. A row with no size begins the feature of that name. */
struct row {
    const char *names; /* with blanks between; NULL ends a table */
    uint32_t bits;
    const char *type;
    uint32_t first, count; /* if there is a count, the one name is followed by so many numbers */
};

/* clang-format off */
#define FEATURE(name) {"org.gnu.gdb." name, 0, NULL, 0, 0}
#define NAMED(names, bits, type) {names, bits, type, 0, 0}
#define NUMBERED(name, count, bits, type) {name, bits, type, 0, count}

#define X86_REST \
    NAMED("eflags", 32, "flags"), NAMED("cs ss ds es fs gs", 32, "int32"), \
    NUMBERED("st", 8, 80, "i387_ext"), NAMED("fctrl fstat ftag fiseg fioff foseg fooff fop", 32, "int")

static const struct row i386_rows[] = {
    FEATURE("i386.core"), NAMED("eax ecx edx ebx", 32, "int32"), NAMED("esp ebp", 32, "data_ptr"),
    NAMED("esi edi", 32, "int32"), NAMED("eip", 32, "code_ptr"), X86_REST,
    FEATURE("i386.sse"), NUMBERED("xmm", 8, 128, "uint128"), NAMED("mxcsr", 32, "int"),
    FEATURE("i386.system"), NAMED("cr0 cr2 cr3 cr4 efer gdt_base idt_base", 32, "uint32"),
    {0},
};

static const struct row x86_64_rows[] = {
    FEATURE("i386.core"), NAMED("rax rbx rcx rdx rsi rdi", 64, "int64"),
    NAMED("rbp rsp", 64, "data_ptr"), {"r", 64, "int64", 8, 8}, NAMED("rip", 64, "code_ptr"), X86_REST,
    FEATURE("i386.sse"), NUMBERED("xmm", 16, 128, "uint128"), NAMED("mxcsr", 32, "int"),
    FEATURE("i386.segments"), NAMED("fs_base gs_base", 64, "int"),
    FEATURE("i386.system"), NAMED("cr0 cr2 cr3 cr4 efer gdt_base idt_base", 64, "uint64"),
    {0},
};

static const struct row arm_rows[] = {
    FEATURE("arm.core"), NUMBERED("r", 13, 32, "uint32"), NAMED("sp", 32, "data_ptr"),
    NAMED("lr", 32, "int"), NAMED("pc", 32, "code_ptr"), NAMED("cpsr", 32, "int"),
    FEATURE("arm.vfp"), NUMBERED("d", 32, 64, "ieee_double"), NAMED("fpscr", 32, "int"),
    FEATURE("arm.neon"),
    FEATURE("arm.system"), NAMED("spsr sctlr ttbr0 vbar dfsr dfar", 32, "uint32"),
    {0},
};

static const struct row mips_rows[] = {
    FEATURE("mips.cpu"), NUMBERED("r", 32, 32, "int"), NAMED("lo hi pc", 32, "int"),
    FEATURE("mips.cp0"), NAMED("status badvaddr cause epc entryhi ebase", 32, "int"),
    FEATURE("mips.fpu"), NUMBERED("f", 32, 32, "ieee_single"), NAMED("fcsr fir", 32, "int"),
    {0},
};

static const char x86_flags[] =
    "<flags id='flags' size='4'>"
    "<field name='CF' start='0' end='0'/><field name='PF' start='2' end='2'/>"
    "<field name='AF' start='4' end='4'/><field name='ZF' start='6' end='6'/>"
    "<field name='SF' start='7' end='7'/><field name='TF' start='8' end='8'/>"
    "<field name='IF' start='9' end='9'/><field name='DF' start='10' end='10'/>"
    "<field name='OF' start='11' end='11'/></flags>";

static const struct layout {
    const char *architecture;
    const struct row *rows;
    const char *types; /* of the first feature */
    uint16_t elf_machine;
    bool watches_before_access;
} layouts[] = {
    {"i386", i386_rows, x86_flags, EM_386, false},
    {"i386:x86-64", x86_64_rows, x86_flags, EM_X86_64, false},
    {"arm", arm_rows, "", EM_ARM, true},
    {"mips", mips_rows, "", EM_MIPS, true},
};
/* clang-format on */

/* A 32-bit x86's eax is the machine's rax. */
static size_t find_register(struct pmusim *machine, const char *name)
{
    struct pmusim_register found;
    for (size_t i = 0; pmusim_read_register(machine, i, &found); i++) {
        if (strcmp(found.name, name) == 0 ||
            (name[0] == 'e' && found.name[0] == 'r' && strcmp(found.name + 1, name + 1) == 0)) {
            return i;
        }
    }
    return SIZE_MAX;
}

static void add_row(struct gdb_registers *registers, struct pmusim *machine, const struct row *row,
                    FILE *xml)
{
    const char *rest = row->names;
    for (uint32_t i = 0; row->count != 0 ? i < row->count : *rest != '\0'; i++) {
        char name[16];
        if (row->count != 0) {
            snprintf(name, sizeof name, "%s%u", row->names, row->first + i);
        } else {
            rest += snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, " "), rest);
            rest += *rest == ' ';
        }
        fprintf(xml, "<reg name='%s' bitsize='%u' type='%s'/>", name, row->bits, row->type);
        registers->each[registers->count++] =
            (struct gdb_register){find_register(machine, name), row->bits / 8};
    }
}

static void describe(struct gdb_registers *registers, struct pmusim *machine,
                     const struct layout *layout, FILE *xml)
{
    registers->watches_before_access = layout->watches_before_access;
    fprintf(xml, "<?xml version='1.0'?><target><architecture>%s</architecture><osabi>none</osabi>",
            layout->architecture);
    for (const struct row *row = layout->rows; row->names != NULL; row++) {
        if (row->bits != 0) {
            add_row(registers, machine, row, xml);
        } else if (row == layout->rows) {
            fprintf(xml, "<feature name='%s'>%s", row->names, layout->types);
        } else {
            fprintf(xml, "</feature><feature name='%s'>", row->names);
        }
    }
    fputs("</feature></target>", xml);
}

/* On Blackfin and AVR32, the machine's order is GDB's, which ends with the PC. */
static void take_fixed_layout(struct gdb_registers *registers, struct pmusim *machine)
{
    for (size_t last = find_register(machine, "pc"); registers->count <= last; registers->count++) {
        registers->each[registers->count] =
            (struct gdb_register){registers->count, sizeof(uint32_t)};
    }
}

bool gdb_registers_init(struct gdb_registers *registers, struct pmusim *machine)
{
    *registers = (struct gdb_registers){0};
    FILE *xml = open_memstream(&registers->description, &registers->description_size);
    if (xml == NULL) {
        return false;
    }
    for (size_t i = 0; i < sizeof layouts / sizeof layouts[0]; i++) {
        if (layouts[i].elf_machine == pmusim_elf_machine(machine)) {
            describe(registers, machine, &layouts[i], xml);
        }
    }
    if (registers->count == 0) {
        take_fixed_layout(registers, machine);
    }
    return fclose(xml) == 0;
}

void gdb_registers_free(struct gdb_registers *registers)
{
    free(registers->description);
}

static void copy_in_order(const struct pmusim *machine, uint8_t *to, const uint8_t *from,
                          uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        to[i] = from[pmusim_is_big_endian(machine) ? size - 1 - i : i];
    }
}

void gdb_register_read(const struct gdb_register *which, struct pmusim *machine, uint8_t *bytes)
{
    struct pmusim_register found = {0};
    pmusim_read_register(machine, which->index, &found);
    copy_in_order(machine, bytes, (const uint8_t *)found.value, which->size);
}

bool gdb_register_write(const struct gdb_register *which, struct pmusim *machine,
                        const uint8_t *bytes)
{
    uint64_t value[2] = {0};
    copy_in_order(machine, (uint8_t *)value, bytes, which->size);
    return which->index == SIZE_MAX || pmusim_write_register(machine, which->index, value);
}
