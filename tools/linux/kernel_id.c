#include "tools/linux/kernel_id.h"

#include "tools/support/directories.h"
#include "tools/support/output.h"
#include "tools/support/text.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void kernel_build_id(struct pmusim *machine, const struct tasks *tasks,
                     char id[KERNEL_ID_TEXT_BYTES])
{
    uint64_t end = tasks_function(tasks, "__stop_notes");
    struct {
        Elf32_Nhdr header;
        char owner[sizeof ELF_NOTE_GNU];
        uint8_t id[KERNEL_ID_BYTES];
    } note;
    id[0] = '\0';
    for (uint64_t at = tasks_function(tasks, "__start_notes");
         at < end && pmusim_read_virtual(machine, at, &note, sizeof note);
         at += sizeof note.header + (note.header.n_namesz + 3ULL) / 4 * 4 +
               (note.header.n_descsz + 3ULL) / 4 * 4) {
        if (note.header.n_type == NT_GNU_BUILD_ID && note.header.n_descsz == sizeof note.id &&
            memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) == 0) {
            for (size_t i = 0; i < sizeof note.id; i++) {
                snprintf(&id[2 * i], 3, "%02x", note.id[i]);
            }
            return;
        }
    }
}

void kernel_add_to_perf_cache(struct pmusim *machine, const struct tasks *tasks)
{
    const char *cache = getenv("PERF_BUILDID_DIR");
    const char *home = getenv("HOME");
    char id[KERNEL_ID_TEXT_BYTES];
    kernel_build_id(machine, tasks, id);
    if (id[0] == '\0' || (cache == NULL && home == NULL)) {
        return;
    }
    char *directory = text_format("%s%s/[kernel.kallsyms]/%s", cache != NULL ? cache : home,
                                  cache != NULL ? "" : "/.debug", id);
    char *path = text_format("%s/kallsyms", directory);
    struct pmusim_error error;
    struct output_file file = {.stream = -1};
    size_t size = 0;
    const char *text = tasks_kallsyms(tasks, &size);
    if (access(path, F_OK) != 0 && make_directories(directory) &&
        output_file_open(&file, path, &error)) {
        output_file_write(&file, text, size, &error);
    }
    output_file_close(&file);
    free(path);
    free(directory);
}
