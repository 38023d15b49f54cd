#include "loader/symbols/symbols.h"

#include "loader/formats/contents.h"
#include "loader/formats/identify.h"
#include "loader/formats/lines.h"

#include <dwarf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct symbol {
    const char *name;
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the highest end so far in the table, which bounds a search backwards */
    bool is_label;  /* it has no size of its own */
    bool is_function;
    bool is_global;
};

/* Of several names for one address, the one that a programmer would give it scores highest. */
static int32_t merit(const struct symbol *symbol)
{
    return 32 * !symbol->is_label + 16 * (symbol->end > symbol->start) +
           8 * (symbol->name[0] != '\0') + 4 * symbol->is_function +
           2 * (strncmp(symbol->name, "__", 2) != 0) + symbol->is_global;
}

/* By address, with the best name last. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    return merit(a) != merit(b) ? merit(a) - merit(b) : strcmp(b->name, a->name);
}

/* ARM's "$a", "$t" and "$d" mark kinds of contents, and ".L" labels are the compiler's own. */
static bool is_marker(const char *name)
{
    return name[0] == '\0' || name[0] == '$' || strncmp(name, ".L", 2) == 0;
}

static void add_symbol(struct image *image, const GElf_Sym *entry, const char *name)
{
    uint32_t type = GELF_ST_TYPE(entry->st_info);
    if (name == NULL || is_marker(name) || entry->st_shndx == SHN_UNDEF ||
        (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT && type != STT_NOTYPE)) {
        return;
    }
    struct symbol symbol = {
        .name = name,
        .start = entry->st_value,
        .is_label = entry->st_size == 0,
        .is_function = type == STT_FUNC,
        .is_global = GELF_ST_BIND(entry->st_info) != STB_LOCAL,
    };
    struct elf_abi abi = identify_abi(image->target.elf_machine);
    if (symbol.is_function) {
        symbol.start &= ~abi.function_mode_bits;
    }
    if (abi.prefixes_underscore && name[0] == '_' && name[1] != '\0') {
        symbol.name++;
    }
    symbol.end = symbol.start + entry->st_size;

    /* A label outside its section, such as an absolute one, has a name but covers nothing. */
    GElf_Shdr section;
    if (symbol.is_label &&
        gelf_getshdr(elf_getscn(image->elf, entry->st_shndx), &section) != NULL &&
        (section.sh_flags & SHF_ALLOC) && symbol.start - section.sh_addr < section.sh_size) {
        symbol.end = section.sh_addr + section.sh_size;
    }
    image->symbols[image->symbol_count++] = symbol;
}

/* Ends each label at the next symbol, or at once if it is inside a function or an object. */
static void bound_labels(struct symbol *symbols, size_t count)
{
    uint64_t following = UINT64_MAX;
    uint64_t current = UINT64_MAX;
    for (size_t i = count; i-- > 0;) {
        struct symbol *symbol = &symbols[i];
        if (symbol->end > symbol->start && symbol->start < current) {
            following = current;
            current = symbol->start;
        }
        if (symbol->is_label && symbol->end > following) {
            symbol->end = following;
        }
    }

    uint64_t sized_reach = 0;
    uint64_t reach = 0;
    for (size_t i = 0; i < count; i++) {
        struct symbol *symbol = &symbols[i];
        if (symbol->is_label && symbol->start < sized_reach) {
            symbol->end = symbol->start;
        }
        if (!symbol->is_label && symbol->end > sized_reach) {
            sized_reach = symbol->end;
        }
        reach = symbol->end > reach ? symbol->end : reach;
        symbol->reach = reach;
    }
}

static Elf_Scn *find_symbol_table(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    do {
        section = elf_nextscn(elf, section);
    } while (gelf_getshdr(section, header) != NULL && header->sh_type != type);
    return section;
}

static const char *const stub_sections[] = {".plt", ".plt.got", ".plt.sec", ".iplt"};

enum { STUB_SECTION_COUNT = sizeof stub_sections / sizeof stub_sections[0] };

static void add_stubs(struct image *image)
{
    for (size_t i = 0; i < STUB_SECTION_COUNT; i++) {
        GElf_Shdr header;
        if (image_find_section(image, stub_sections[i], &header) != NULL) {
            image->symbols[image->symbol_count++] = (struct symbol){
                .name = "[PLT]", .start = header.sh_addr, .end = header.sh_addr + header.sh_size};
        }
    }
}

/* .eh_frame_hdr lists where each function starts, also in a stripped file. Linkers write it in one
 * encoding: four bytes that say so, two 32-bit words, and then pairs of offsets from the section.
 */
struct unwind_index {
    const uint8_t *pairs;
    size_t count;
    uint64_t base;
};

enum { UNWIND_HEADER_BYTES = 12, UNWIND_PAIR_BYTES = 8 };

static struct unwind_index find_unwind_index(const struct image *image)
{
    static const uint8_t encoding[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                       DW_EH_PE_datarel | DW_EH_PE_sdata4};
    GElf_Shdr header;
    const Elf_Data *data = elf_getdata(image_find_section(image, ".eh_frame_hdr", &header), NULL);
    if (data == NULL || data->d_buf == NULL || data->d_size < UNWIND_HEADER_BYTES ||
        memcmp(data->d_buf, encoding, sizeof encoding) != 0 || image->target.is_big_endian) {
        return (struct unwind_index){0};
    }
    return (struct unwind_index){(const uint8_t *)data->d_buf + UNWIND_HEADER_BYTES,
                                 (data->d_size - UNWIND_HEADER_BYTES) / UNWIND_PAIR_BYTES,
                                 header.sh_addr};
}

static void add_unnamed_functions(struct image *image, struct unwind_index index)
{
    for (size_t i = 0; i < index.count; i++) {
        int32_t offset = 0;
        memcpy(&offset, index.pairs + i * UNWIND_PAIR_BYTES, sizeof offset);
        image->symbols[image->symbol_count++] =
            (struct symbol){.name = "",
                            .start = index.base + (uint64_t)offset,
                            .end = UINT64_MAX,
                            .is_label = true};
    }
}

/* A missing or damaged table leaves the guest without symbols, which stops nothing. */
static void read_symbols(struct image *image)
{
    if (image->symbols_read) {
        return;
    }
    image->symbols_read = true;

    GElf_Shdr header = {0};
    Elf_Data *data = elf_getdata(find_symbol_table(image->elf, SHT_SYMTAB, &header), NULL);
    struct unwind_index index = {0};
    if (data == NULL && image->is_object) {
        data = elf_getdata(find_symbol_table(image->elf, SHT_DYNSYM, &header), NULL);
        index = find_unwind_index(image);
    }
    size_t count =
        data != NULL ? data->d_size / gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
    image->symbols = calloc(count + index.count + STUB_SECTION_COUNT, sizeof image->symbols[0]);
    if (image->symbols == NULL) {
        return;
    }
    add_unnamed_functions(image, index);
    if (image->is_object) {
        add_stubs(image);
    }
    GElf_Sym entry;
    for (size_t i = 0; i < count && gelf_getsym(data, (int)i, &entry) != NULL; i++) {
        add_symbol(image, &entry, elf_strptr(image->elf, header.sh_link, entry.st_name));
    }
    qsort(image->symbols, image->symbol_count, sizeof image->symbols[0], compare_symbols);
    bound_labels(image->symbols, image->symbol_count);
}

/* Where the linker put what is now at `address`: start-up code runs before its mapping exists. */
static uint64_t linked_address(const struct image *image, uint64_t address)
{
    uint64_t linked = address;
    for (size_t i = 0; i < image->segment_count; i++) {
        const struct segment *segment = &image->segments[i];
        if (address - segment->run_address < segment->size) {
            return address;
        }
        if (address - segment->load_address < segment->size) {
            linked = address - segment->load_address + segment->run_address;
        }
    }
    return linked;
}

static size_t count_starting_by(const struct image *image, uint64_t address)
{
    size_t low = 0;
    for (size_t high = image->symbol_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (image->symbols[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool symbols_at(struct image *image, uint64_t address, struct pmusim_symbol *symbol)
{
    read_symbols(image);
    uint64_t linked = linked_address(image, address);
    for (size_t i = count_starting_by(image, linked);
         i-- > 0 && image->symbols[i].reach > linked;) {
        const struct symbol *found = &image->symbols[i];
        if (linked < found->end) {
            *symbol = (struct pmusim_symbol){found->name, address - (linked - found->start),
                                             found->end - found->start};
            return true;
        }
    }
    return false;
}

bool symbols_named(struct image *image, const char *name, struct pmusim_symbol *symbol)
{
    read_symbols(image);
    const struct symbol *found = NULL;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *candidate = &image->symbols[i];
        if ((found == NULL || candidate->is_global) && strcmp(candidate->name, name) == 0) {
            found = candidate;
        }
    }
    if (found != NULL) {
        *symbol = (struct pmusim_symbol){found->name, found->start, found->end - found->start};
    }
    return found != NULL;
}

bool symbols_line_at(struct image *image, uint64_t address, const char **path, uint32_t *line)
{
    return lines_at(image, linked_address(image, address), path, line);
}

size_t symbols_frames_at(struct image *image, uint64_t address, struct pmusim_source_frame *frames,
                         size_t most)
{
    return lines_frames_at(image, linked_address(image, address), frames, most);
}

static void describe(struct image *image, uint64_t address, bool skips_helpers, char *text,
                     size_t size)
{
    char source[NAME_MAX + 16] = "";
    const char *path = NULL;
    uint32_t line = 0;
    if ((skips_helpers ? lines_site_at : lines_at)(image, linked_address(image, address), &path,
                                                   &line)) {
        snprintf(source, sizeof source, " (%s:%" PRIu32 ")", file_base_name(path), line);
    }

    struct pmusim_symbol symbol;
    if (!symbols_at(image, address, &symbol)) {
        snprintf(text, size, "0x%" PRIx64 "%s", address, source);
    } else if (address == symbol.address) {
        snprintf(text, size, "%s%s", symbol.name, source);
    } else {
        snprintf(text, size, "%s+0x%" PRIx64 "%s", symbol.name, address - symbol.address, source);
    }
}

void symbols_describe(struct image *image, uint64_t address, char *text, size_t size)
{
    describe(image, address, false, text, size);
}

void symbols_describe_site(struct image *image, uint64_t address, char *text, size_t size)
{
    describe(image, address, true, text, size);
}
