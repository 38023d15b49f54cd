/* Only libdw's dwfl layer looks for debug files elsewhere or asks debuginfod, and it is not used.
 */
#include "loader/formats/lines.h"

#include "loader/formats/contents.h"
#include "loader/formats/inlines.h"

#include <dwarf.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

struct unpacked_section {
    struct unpacked_section *next;
    uint8_t bytes[];
};

struct unit_range {
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Die unit;
    size_t unit_number;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct unit_range *a = left;
    const struct unit_range *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

/* Returns how many there are, and stores them if there is room. clang writes no .debug_aranges. A
 * Linux program has at address 0 only the functions that its linker has dropped. */
static size_t list_ranges(struct image *image, size_t room)
{
    size_t count = 0;
    Dwarf_CU *unit = NULL;
    struct unit_range range = {0};
    Dwarf_Addr base = 0;
    for (; dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0;
         range.unit_number++) {
        for (ptrdiff_t next = 0;
             (next = dwarf_ranges(&range.unit, next, &base, &range.start, &range.end)) > 0;) {
            if (range.start < range.end && (range.start != 0 || !image->is_object) &&
                count++ < room) {
                image->ranges[count - 1] = range;
            }
        }
    }
    image->unit_count = range.unit_number;
    return count;
}

/* libdw would read past the end of a table of strings whose last has no end. */
static bool strings_are_whole(Elf *elf)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(elf, section), &header) != NULL;) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        const char *kind =
            name != NULL && strstr(name, "debug_") != NULL ? strstr(name, "_str") : NULL;
        const Elf_Data *data =
            kind != NULL && kind[strlen("_str")] != '_' ? elf_getdata(section, NULL) : NULL;
        if (data != NULL && data->d_buf != NULL && data->d_size != 0 &&
            ((const char *)data->d_buf)[data->d_size - 1] != '\0') {
            return false;
        }
    }
    return true;
}

/* libelf unpacks zlib by itself, but zstd only in some builds. A damaged section stays marked as
 * compressed, and libdw then passes over it. */
static void unpack_zstd(struct image *image, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    if (gelf_getshdr(section, &header) == NULL || gelf_getchdr(section, &packing) == NULL ||
        packing.ch_type != COMPRESSED_WITH_ZSTD || packing.ch_size > PTRDIFF_MAX / 2) {
        return;
    }
    Elf_Data *data = elf_getdata(section, NULL);
    size_t start = gelf_fsize(image->elf, ELF_T_CHDR, 1, EV_CURRENT);
    struct unpacked_section *unpacked = malloc(sizeof *unpacked + packing.ch_size);
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    if (unpacked == NULL ||
        ZSTD_decompress(unpacked->bytes, packing.ch_size, (const uint8_t *)data->d_buf + start,
                        data->d_size - start) != packing.ch_size ||
        gelf_update_shdr(section, &header) == 0) {
        free(unpacked);
        return;
    }
    data->d_buf = unpacked->bytes;
    data->d_size = packing.ch_size;
    data->d_type = ELF_T_BYTE;
    unpacked->next = image->unpacked;
    image->unpacked = unpacked;
}

static void read_ranges(struct image *image)
{
    image->dwarf_read = true;
    if (image->is_object && file_has_changed(&image->file)) {
        return;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section)) != NULL;) {
        unpack_zstd(image, section);
    }
    image->dwarf = image->elf != NULL ? dwarf_begin_elf(image->elf, DWARF_C_READ, NULL) : NULL;
    size_t count =
        image->dwarf != NULL && strings_are_whole(image->elf) ? list_ranges(image, 0) : 0;
    image->ranges = calloc(count + 1, sizeof image->ranges[0]);
    image->inlines = calloc(image->unit_count + 1, sizeof image->inlines[0]);
    if (image->ranges != NULL && image->inlines != NULL && count != 0) {
        image->range_count = list_ranges(image, count);
        qsort(image->ranges, count, sizeof image->ranges[0], compare_ranges);
    }
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* A relative path starts from the compiler's working directory. libdw has already put that before
 * the files that lie directly in it, which matters if it is relative too. */
static const char *join_to_directory(struct image *image, Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    size_t length = directory != NULL ? strlen(directory) : 0;
    char *joined = NULL;
    if (path[0] == '/' || length == 0 ||
        (strncmp(path, directory, length) == 0 && path[length] == '/') ||
        asprintf(&joined, "%s%s%s", directory, directory[length - 1] == '/' ? "" : "/", path) < 0) {
        return path;
    }
    char *const *kept = (char *const *)tsearch(joined, &image->source_paths, compare_paths);
    if (kept == NULL || *kept != joined) {
        free(joined);
    }
    return kept != NULL ? *kept : path;
}

static struct unit_range *range_at(struct image *image, uint64_t address)
{
    if (!image->dwarf_read) {
        read_ranges(image);
    }
    const struct unit_range key = {.start = address, .end = address + 1};
    return image->range_count != 0
               ? bsearch(&key, image->ranges, image->range_count, sizeof key, compare_ranges)
               : NULL;
}

bool lines_at(struct image *image, uint64_t address, const char **path, uint32_t *line)
{
    struct unit_range *range = range_at(image, address);
    Dwarf_Line *found = range != NULL ? dwarf_getsrc_die(&range->unit, address) : NULL;
    int number = 0;
    *path = dwarf_linesrc(found, NULL, NULL);
    bool is_known = *path != NULL && dwarf_lineno(found, &number) == 0 && number > 0;
    *line = (uint32_t)number;
    if (is_known) {
        *path = join_to_directory(image, &range->unit, *path);
    }
    return is_known;
}

size_t lines_frames_at(struct image *image, uint64_t address, struct pmusim_source_frame *frames,
                       size_t most)
{
    struct pmusim_source_frame frame = {0};
    if (most == 0 || !lines_at(image, address, &frame.path, &frame.line)) {
        return 0;
    }
    struct unit_range *range = range_at(image, address);
    size_t count = 0;
    for (const struct inlined_range *call =
             inlines_at(&image->inlines[range->unit_number], &range->unit, address);
         call != NULL; call = call->outer) {
        const char *path = NULL;
        uint32_t line = 0;
        inlined_call_site(call, &path, &line);
        if (path != NULL) {
            frames[count] =
                (struct pmusim_source_frame){inlined_name(call), frame.path, frame.line};
            count += count + 1 < most;
            frame.path = join_to_directory(image, &range->unit, path);
            frame.line = line;
        }
    }
    frames[count] = frame;
    return count + 1;
}

bool lines_site_at(struct image *image, uint64_t address, const char **path, uint32_t *line)
{
    /* A compiler gives no line to code that it has merged, but may still say whose call it is. */
    bool is_known = lines_at(image, address, path, line);
    struct unit_range *range = range_at(image, address);
    for (const struct inlined_range *call =
             range != NULL ? inlines_at(&image->inlines[range->unit_number], &range->unit, address)
                           : NULL;
         call != NULL && (!is_known || inlined_is_helper(call, *path, *line)); call = call->outer) {
        const char *call_path = NULL;
        uint32_t call_line = 0;
        inlined_call_site(call, &call_path, &call_line);
        if (call_path == NULL || call_line == 0) {
            break;
        }
        *path = join_to_directory(image, &range->unit, call_path);
        *line = call_line;
        is_known = true;
    }
    return is_known;
}

void lines_close(struct image *image)
{
    for (size_t i = 0; image->inlines != NULL && i < image->unit_count; i++) {
        free(image->inlines[i].ranges);
    }
    free(image->inlines);
    dwarf_end(image->dwarf);
    free(image->ranges);
    tdestroy(image->source_paths, free);
    while (image->unpacked != NULL) {
        struct unpacked_section *next = image->unpacked->next;
        free(image->unpacked);
        image->unpacked = next;
    }
}
