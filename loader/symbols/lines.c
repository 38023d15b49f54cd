/* Only libdw's dwfl layer looks for debug files elsewhere or asks debuginfod, and it is not used.
 */
#include "loader/symbols/lines.h"

#include "loader/formats/contents.h"

#include <stdlib.h>
#include <string.h>

struct unit_range {
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Die unit;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct unit_range *a = left;
    const struct unit_range *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

/* Returns how many there are, and stores them if there is room. clang writes no .debug_aranges. */
static size_t list_ranges(struct image *image, size_t room)
{
    size_t count = 0;
    Dwarf_CU *unit = NULL;
    struct unit_range range;
    Dwarf_Addr base = 0;
    while (dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0) {
        for (ptrdiff_t next = 0;
             (next = dwarf_ranges(&range.unit, next, &base, &range.start, &range.end)) > 0;) {
            if (range.start < range.end && count++ < room) {
                image->ranges[count - 1] = range;
            }
        }
    }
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

static void read_ranges(struct image *image)
{
    image->dwarf_read = true;
    image->dwarf = image->elf != NULL ? dwarf_begin_elf(image->elf, DWARF_C_READ, NULL) : NULL;
    size_t count =
        image->dwarf != NULL && strings_are_whole(image->elf) ? list_ranges(image, 0) : 0;
    image->ranges = calloc(count + 1, sizeof image->ranges[0]);
    if (image->ranges != NULL && count != 0) {
        image->range_count = list_ranges(image, count);
        qsort(image->ranges, count, sizeof image->ranges[0], compare_ranges);
    }
}

bool lines_at(struct image *image, uint64_t address, const char **path, uint32_t *line)
{
    if (!image->dwarf_read) {
        read_ranges(image);
    }
    const struct unit_range key = {.start = address, .end = address + 1};
    struct unit_range *range =
        image->range_count != 0
            ? bsearch(&key, image->ranges, image->range_count, sizeof key, compare_ranges)
            : NULL;
    Dwarf_Line *found = range != NULL ? dwarf_getsrc_die(&range->unit, address) : NULL;
    int number = 0;
    *path = dwarf_linesrc(found, NULL, NULL);
    bool is_known = *path != NULL && dwarf_lineno(found, &number) == 0 && number > 0;
    *line = (uint32_t)number;
    return is_known;
}
