/* Writes a linked program as an ELF executable, with a segment for each section. */
#include "tools/avr32cc/assembler/program.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <string.h>
#include <unistd.h>

struct writer {
    const struct program *program;
    const char *path;
    Elf *elf;
    struct buffer names; /* of sections and of symbols */
    struct buffer symbols;
};

static void check(const struct writer *writer, bool succeeded)
{
    if (!succeeded) {
        const char *cause = errno != 0 ? strerror(errno) : elf_errmsg(-1);
        remove_output(writer->path);
        fatal("cannot write %s: %s", writer->path, cause);
    }
}

static uint32_t add_name(struct writer *writer, const char *name)
{
    uint32_t offset = (uint32_t)ftell(writer->names.file);
    (void)fwrite(name, 1, strlen(name) + 1, writer->names.file);
    return offset;
}

static size_t add_section(struct writer *writer, Elf32_Shdr header, struct text contents)
{
    Elf_Scn *section = elf_newscn(writer->elf);
    Elf32_Shdr *place = elf32_getshdr(section);
    Elf_Data *data = elf_newdata(section);
    check(writer, place != NULL && data != NULL);
    *place = header;
    data->d_buf = contents.data != NULL ? copy_text(contents.data, contents.size) : NULL;
    data->d_size = contents.size;
    data->d_type = header.sh_type == SHT_SYMTAB ? ELF_T_SYM : ELF_T_BYTE;
    data->d_align = header.sh_addralign > 0 ? header.sh_addralign : 1;
    return elf_ndxscn(section);
}

static void add_symbol(struct writer *writer, struct unit *unit, const struct symbol *symbol)
{
    if (symbol->definitions.count == 0 || starts_with(symbol->name, ".L") ||
        isdigit((unsigned char)symbol->name[0]) ||
        (symbol->is_global && map_get_named(&unit->program->globals, symbol->name) != symbol)) {
        return;
    }
    struct item *definition = symbol->definitions.items[symbol->definitions.count - 1];
    if (definition->output == NULL) {
        return;
    }
    const struct output *output = definition->output;
    uint32_t value = (uint32_t)value_of(definition);
    bool inside = output->index != 0 && value - output->address <= output->size;
    uint8_t binding = symbol->is_weak ? STB_WEAK : symbol->is_global ? STB_GLOBAL : STB_LOCAL;
    Elf32_Sym entry = {
        .st_name = add_name(writer, symbol->name),
        .st_value = value,
        .st_size = symbol->size != NULL ? (uint32_t)evaluate(symbol->size, symbol->size->text) : 0,
        .st_info = (uint8_t)ELF32_ST_INFO(binding, symbol->type),
        .st_shndx = inside && !definition->is_settled ? (uint16_t)output->index : SHN_ABS,
    };
    (void)fwrite(&entry, sizeof entry, 1, writer->symbols.file);
}

static void add_symbols(struct writer *writer, bool global)
{
    for (size_t i = 0; i < writer->program->units.count; i++) {
        struct unit *unit = writer->program->units.items[i];
        for (size_t j = 0; j < unit->symbols.count; j++) {
            const struct symbol *symbol = unit->symbols.items[j];
            if (symbol->is_global == global) {
                add_symbol(writer, unit, symbol);
            }
        }
    }
}

/* The names have to follow as the next section. */
static void add_debugging(struct writer *writer, size_t sections_so_far)
{
    struct debug_section sections[DEBUG_SECTION_COUNT];
    describe_lines(writer->program, sections);
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
        Elf32_Shdr header = {.sh_name = add_name(writer, sections[i].name),
                             .sh_type = SHT_PROGBITS};
        add_section(writer, header, sections[i].contents);
    }
    buffer_open(&writer->symbols);
    (void)fwrite(&(Elf32_Sym){0}, sizeof(Elf32_Sym), 1, writer->symbols.file);
    add_symbols(writer, false);
    Elf32_Shdr header = {
        .sh_name = add_name(writer, ".symtab"),
        .sh_type = SHT_SYMTAB,
        .sh_link = (uint32_t)sections_so_far + DEBUG_SECTION_COUNT + 2,
        .sh_info = (uint32_t)((size_t)ftell(writer->symbols.file) / sizeof(Elf32_Sym)),
        .sh_addralign = 4,
    };
    add_symbols(writer, true);
    add_section(writer, header, buffer_close(&writer->symbols));
}

static size_t add_outputs(struct writer *writer)
{
    size_t count = 0;
    for (size_t i = 0; i < writer->program->outputs.count; i++) {
        const struct output *output = writer->program->outputs.items[i];
        if (output->index != 0) {
            Elf32_Shdr header = {
                .sh_name = add_name(writer, output->name),
                .sh_type = output->bytes != NULL ? SHT_PROGBITS : SHT_NOBITS,
                .sh_flags = output->flags,
                .sh_addr = output->address,
                .sh_addralign = output->alignment,
            };
            count = add_section(writer, header, (struct text){(char *)output->bytes, output->size});
        }
    }
    return count;
}

static Elf32_Phdr segment_of(const Elf32_Shdr *section)
{
    return (Elf32_Phdr){
        .p_type = PT_LOAD,
        .p_offset = section->sh_offset,
        .p_vaddr = section->sh_addr,
        .p_paddr = section->sh_addr,
        .p_filesz = section->sh_type == SHT_NOBITS ? 0 : section->sh_size,
        .p_memsz = section->sh_size,
        .p_flags = PF_R | ((section->sh_flags & SHF_WRITE) != 0 ? PF_W : 0U) |
                   ((section->sh_flags & SHF_EXECINSTR) != 0 ? PF_X : 0U),
        .p_align = section->sh_addralign,
    };
}

void program_write(const struct program *program, const char *path, bool strip)
{
    struct writer writer = {.program = program, .path = path};
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) {
        fatal("cannot write %s: %s", path, strerror(errno));
    }
    writer.elf = elf_begin(file, ELF_C_WRITE, NULL);
    Elf32_Ehdr *header = elf32_newehdr(writer.elf);
    check(&writer, header != NULL);
    header->e_ident[EI_DATA] = ELFDATA2MSB;
    header->e_type = ET_EXEC;
    header->e_machine = EM_AVR32;
    header->e_version = EV_CURRENT;
    header->e_entry = program->entry_address;

    buffer_open(&writer.names);
    add_name(&writer, "");
    size_t count = add_outputs(&writer);
    if (!strip) {
        add_debugging(&writer, count);
    }
    Elf32_Shdr names = {.sh_name = add_name(&writer, ".strtab"), .sh_type = SHT_STRTAB};
    header->e_shstrndx = (uint16_t)add_section(&writer, names, buffer_close(&writer.names));

    errno = 0;
    Elf32_Phdr *segments = elf32_newphdr(writer.elf, count);
    check(&writer, (segments != NULL || count == 0) && elf_update(writer.elf, ELF_C_NULL) >= 0);
    for (size_t i = 0; i < count; i++) {
        segments[i] = segment_of(elf32_getshdr(elf_getscn(writer.elf, i + 1)));
    }
    check(&writer, elf_update(writer.elf, ELF_C_WRITE) >= 0 && close(file) == 0);
}
