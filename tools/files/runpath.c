#include "tools/files/runpath.h"

#include "tools/files/tree.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

static char *runpath_in(Elf *elf, Elf_Scn *section, uint64_t *offset)
{
    GElf_Shdr header;
    GElf_Shdr texts;
    if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_DYNAMIC ||
        gelf_getshdr(elf_getscn(elf, header.sh_link), &texts) == NULL) {
        return NULL;
    }
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn row;
    for (int i = 0; gelf_getdyn(data, i, &row) != NULL; i++) {
        const char *text = row.d_tag == DT_RUNPATH || row.d_tag == DT_RPATH
                               ? elf_strptr(elf, header.sh_link, row.d_un.d_val)
                               : NULL;
        if (text != NULL) {
            *offset = texts.sh_offset + row.d_un.d_val;
            return must(strdup(text));
        }
    }
    return NULL;
}

char *runpath_read(int descriptor, uint64_t *offset)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    char *text = NULL;
    for (Elf_Scn *section = NULL; text == NULL && (section = elf_nextscn(elf, section)) != NULL;) {
        text = runpath_in(elf, section, offset);
    }
    elf_end(elf);
    return text;
}

char *relocated_list(const char *list, const struct strings *from, const struct strings *to)
{
    struct strings paths = {0};
    char *copy = must(strdup(list));
    for (char *rest = copy; rest != NULL;) {
        const char *path = strsep(&rest, ":");
        size_t i = 0;
        while (i < from->count && (*path != '/' || path_after(path, from->items[i]) == NULL)) {
            i++;
        }
        strings_add(&paths, i < from->count ? text_format("%s%s", to->items[i],
                                                          path_after(path, from->items[i]))
                                            : must(strdup(path)));
    }
    char *joined = strings_join(&paths, ":");
    strings_free(&paths);
    free(copy);
    return joined;
}

struct runpath_change *runpath_relocate(int descriptor, const struct strings *from,
                                        const struct strings *to)
{
    uint64_t offset = 0;
    char *before = runpath_read(descriptor, &offset);
    if (before == NULL) {
        return NULL;
    }
    char *after = relocated_list(before, from, to);
    size_t size = strlen(after) + 1;
    struct runpath_change *change = NULL;
    if (size <= strlen(before) + 1 && strcmp(before, after) != 0) {
        change = must(malloc(sizeof *change + size));
        *change = (struct runpath_change){offset, size};
        memcpy(change->bytes, after, size);
    }
    free(before);
    free(after);
    return change;
}
