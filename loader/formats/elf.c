/* Checks that an ELF file is whole and is a guest, and finds its segments and entry point. */
#include "loader/formats/contents.h"
#include "loader/formats/identify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of notes or dynamic entries. Real ones are far smaller, and the bound keeps a damaged header from
 * costing time. */
enum { LARGEST_TABLE = 1 << 14 };

static bool fail_damaged(const struct image *image, const char *cause, struct pmusim_error *error)
{
    return pmusim_fail(error, "%s: damaged ELF file: %s", image->path, cause);
}

static bool check_type(const struct image *image, uint16_t type, struct pmusim_error *error)
{
    switch (type) {
    case ET_EXEC:
    case ET_DYN:
        return true;
    case ET_REL:
        return pmusim_fail(error, "%s: is an object file, not an executable; link it first",
                           image->path);
    case ET_CORE:
        return pmusim_fail(error, "%s: is a core dump, not an executable", image->path);
    default:
        return pmusim_fail(error, "%s: has ELF type %u, which is not an executable", image->path,
                           type);
    }
}

/* libelf takes a table that is cut short for a shorter one. */
enum { MOST_PROGRAM_HEADERS = 1024 };

static bool check_program_headers(const struct image *image, const GElf_Ehdr *header,
                                  struct pmusim_error *error)
{
    if (header->e_phnum != 0 &&
        header->e_phentsize != gelf_fsize(image->elf, ELF_T_PHDR, 1, EV_CURRENT)) {
        return fail_damaged(image, "its program headers have the wrong size", error);
    }
    if (header->e_phnum > MOST_PROGRAM_HEADERS) {
        return pmusim_fail(error, "%s: has %u program headers, and the limit is %d", image->path,
                           header->e_phnum, MOST_PROGRAM_HEADERS);
    }
    return file_holds(&image->file, header->e_phoff,
                      (uint64_t)header->e_phnum * header->e_phentsize, "the program headers",
                      error);
}

static void set_target(struct image *image, const GElf_Ehdr *header)
{
    image->target = (struct image_target){
        .elf_machine = header->e_machine,
        .architecture = identify_abi(header->e_machine).name,
        .is_64_bit = header->e_ident[EI_CLASS] == ELFCLASS64,
        .is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB,
    };
    if (image->target.architecture == NULL) {
        snprintf(image->unknown_architecture, sizeof image->unknown_architecture, "ELF machine %u",
                 header->e_machine);
        image->target.architecture = image->unknown_architecture;
    }
}

bool image_read_elf_header(struct image *image, const struct head *head, struct pmusim_error *error)
{
    bool is_64_bit = head->size > EI_CLASS && head->bytes[EI_CLASS] == ELFCLASS64;
    if (!file_holds(&image->file, 0, is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr),
                    "the ELF header", error)) {
        return false;
    }

    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->file.descriptor, ELF_C_READ, NULL);
    if (image->elf == NULL) {
        return fail_damaged(image, elf_errmsg(-1), error);
    }
    GElf_Ehdr header;
    if (gelf_getehdr(image->elf, &header) == NULL) {
        return fail_damaged(image, "its class, byte order or version is unknown", error);
    }
    set_target(image, &header);
    return check_type(image, header.e_type, error) && check_program_headers(image, &header, error);
}

Elf_Scn *image_find_section(const struct image *image, const char *name, GElf_Shdr *header)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    Elf_Scn *section = NULL;
    while (gelf_getshdr(section = elf_nextscn(image->elf, section), header) != NULL) {
        const char *own = elf_strptr(image->elf, names, header->sh_name);
        if (own != NULL && strcmp(own, name) == 0) {
            break;
        }
    }
    return section;
}

static Elf_Data *segment_data(const struct image *image, const GElf_Phdr *header, Elf_Type type)
{
    return elf_getdata_rawchunk(image->elf, (int64_t)header->p_offset, header->p_filesz, type);
}

static bool is_shared_library(const struct image *image, const GElf_Phdr *dynamic)
{
    Elf_Data *data = segment_data(image, dynamic, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) != NULL && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_SONAME) {
            return true;
        }
    }
    return false;
}

/* A type of 0 stands for any. */
static bool has_note(const struct image *image, const GElf_Phdr *notes, const char *owner,
                     uint32_t type)
{
    Elf_Data *data = segment_data(image, notes, notes->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name = 0;
    size_t description = 0;
    for (size_t at = 0; (at = gelf_getnote(data, at, &note, &name, &description)) != 0;) {
        if ((type == 0 || note.n_type == type) && note.n_namesz == strlen(owner) + 1 &&
            memcmp((const char *)data->d_buf + name, owner, note.n_namesz) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_bare_metal(const struct image *image, const GElf_Phdr *header,
                             struct pmusim_error *error)
{
    bool is_table = header->p_filesz <= LARGEST_TABLE;

    const char *kind = NULL;
    if (header->p_type == PT_INTERP) {
        kind = "a dynamically linked host program";
    } else if (header->p_type == PT_DYNAMIC && is_table && is_shared_library(image, header)) {
        kind = "a shared library";
    } else if (header->p_type == PT_NOTE && is_table &&
               has_note(image, header, ELF_NOTE_GNU, NT_GNU_ABI_TAG)) {
        /* The C library's start-up code adds that note. */
        kind = "a host program that needs an operating system";
    }
    return kind == NULL ||
           pmusim_fail(error,
                       "%s: is %s (%s), not a bare-metal guest; build a guest with "
                       "-ffreestanding -nostdlib -static, or run a program with 'pmusim exec'",
                       image->path, kind, image->target.architecture);
}

static bool add_segment(struct image *image, size_t number, const GElf_Phdr *header,
                        struct pmusim_error *error)
{
    if (header->p_filesz > header->p_memsz) {
        return pmusim_fail(error,
                           "%s: damaged ELF file: segment %zu is larger in the file than in memory",
                           image->path, number);
    }
    if (header->p_memsz == 0) {
        return true;
    }
    image->segments[image->segment_count++] = (struct segment){
        .number = number,
        .offset = header->p_offset,
        .file_size = header->p_filesz,
        .load_address = header->p_paddr,
        .run_address = header->p_vaddr,
        .size = header->p_memsz,
    };
    char part[32];
    snprintf(part, sizeof part, "segment %zu", number);
    return file_holds(&image->file, header->p_offset, header->p_filesz, part, error);
}

static int compare_segments(const void *left, const void *right)
{
    const struct segment *a = left;
    const struct segment *b = right;
    if (a->load_address != b->load_address) {
        return a->load_address < b->load_address ? -1 : 1;
    }
    return (a->number > b->number) - (a->number < b->number);
}

/* Only bytes from the file can clash. A segment that is copied out of ROM at run time often has
 * its zero-filled tail over the next one. */
static bool check_overlaps(struct image *image, struct pmusim_error *error)
{
    qsort(image->segments, image->segment_count, sizeof image->segments[0], compare_segments);
    const struct segment *before = NULL;
    for (size_t i = 0; i < image->segment_count; i++) {
        const struct segment *segment = &image->segments[i];
        if (segment->file_size == 0) {
            continue;
        }
        if (before != NULL && segment->load_address - before->load_address < before->file_size) {
            return pmusim_fail(error,
                               "%s: segments %zu and %zu both load at 0x%" PRIx64
                               "; check the load addresses in the linker script",
                               image->path, before->number, segment->number, segment->load_address);
        }
        before = segment;
    }
    return true;
}

enum { MIPS_SEGMENT_BYTES = 0x20000000 };

#define MIPS_KSEG0 0x80000000U

/* The entry point is a run address, which is translated since nothing is mapped yet. Kernels that
 * run high often give its load address instead. On MIPS, kseg0 and kseg1 need no mapping. */
static bool find_entry(struct image *image, uint64_t entry, struct pmusim_error *error)
{
    bool is_mips = image->target.elf_machine == EM_MIPS;
    bool is_load_address = false;
    const struct segment *running = NULL;
    for (size_t i = image->segment_count; i-- != 0;) {
        const struct segment *segment = &image->segments[i];
        uint64_t offset = entry - segment->load_address;
        is_load_address |= (is_mips ? offset % MIPS_SEGMENT_BYTES : offset) < segment->size;
        running = entry - segment->run_address < segment->size ? segment : running;
    }
    image->entry = entry;
    if (running != NULL && !(is_mips && is_load_address)) {
        image->entry = entry - running->run_address + running->load_address;
        image->entry |= is_mips ? MIPS_KSEG0 : 0;
    }
    return running != NULL || is_load_address ||
           pmusim_fail(error,
                       "%s: the entry point 0x%" PRIx64 " is outside every segment; define _start, "
                       "or check ENTRY in the linker script",
                       image->path, entry);
}

/* A guest that is linked at 0 and relocates itself goes where QEMU puts its flat binary. */
static void make_movable(struct image *image)
{
    enum { OFFSET_IN_RAM = 0x80000 };
    image->is_movable = true;
    image->entry += OFFSET_IN_RAM;
    for (size_t i = 0; i < image->segment_count; i++) {
        image->segments[i].load_address += OFFSET_IN_RAM;
    }
}

bool image_read_elf_segments(struct image *image, struct pmusim_error *error)
{
    GElf_Ehdr header;
    gelf_getehdr(image->elf, &header);
    image->segments = calloc(header.e_phnum + 1U, sizeof image->segments[0]);
    if (image->segments == NULL) {
        return pmusim_fail(error, "%s: out of memory", image->path);
    }

    for (uint16_t number = 0; number < header.e_phnum; number++) {
        GElf_Phdr program_header;
        if (gelf_getphdr(image->elf, number, &program_header) == NULL) {
            return fail_damaged(image, elf_errmsg(-1), error);
        }
        /* A Multiboot header shows a guest for what it is, however carelessly it was linked. */
        if (!image->multiboot.present && !check_bare_metal(image, &program_header, error)) {
            return false;
        }
        image->is_linux |= header.e_machine == EM_X86_64 && program_header.p_type == PT_NOTE &&
                           program_header.p_filesz <= LARGEST_TABLE &&
                           has_note(image, &program_header, "Linux", 0);
        if (program_header.p_type == PT_LOAD &&
            !add_segment(image, number, &program_header, error)) {
            return false;
        }
    }
    if (image->segment_count == 0) {
        return pmusim_fail(error, "%s: has no loadable segment; check the linker script",
                           image->path);
    }
    if (!check_overlaps(image, error) || !find_entry(image, header.e_entry, error)) {
        return false;
    }
    if (header.e_machine == EM_AARCH64 && header.e_type == ET_DYN &&
        image->segments[0].load_address == 0) {
        make_movable(image);
    }
    return true;
}

bool image_check_elf_end(const struct image *image, struct pmusim_error *error)
{
    GElf_Ehdr header;
    gelf_getehdr(image->elf, &header);
    return file_holds(&image->file, header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize,
                      "the section headers", error);
}
