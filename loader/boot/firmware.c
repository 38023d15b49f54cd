#include "loader/boot/firmware.h"

#include "loader/formats/contents.h"
#include "loader/formats/identify.h"

#include <inttypes.h>
#include <string.h>

struct loading {
    const struct image *guest;
    const struct pmusim_bank *memory;
    struct file file;
    struct pmusim_error *error;
};

static uint64_t start_of_guest(const struct loading *loading)
{
    const struct image *guest = loading->guest;
    uint64_t start = UINT64_MAX;
    for (size_t i = 0; i < guest->segment_count; i++) {
        start = guest->segments[i].load_address < start ? guest->segments[i].load_address : start;
    }
    return start + (guest->is_movable ? loading->memory->base : 0);
}

static bool load_segment(const struct loading *loading, const struct segment *segment)
{
    uint64_t address = segment->load_address;
    uint64_t limit = start_of_guest(loading);
    if (address < loading->memory->base || address > limit || segment->size > limit - address ||
        segment->file_size > segment->size) {
        return pmusim_fail(loading->error,
                           "%s: the firmware, at 0x%" PRIx64 "-0x%" PRIx64 ", does not end below "
                           "%s, at 0x%" PRIx64 "; link the guest higher, as at 0x%" PRIx64
                           ", or use firmware without a payload",
                           loading->file.path, address, address + segment->size - 1,
                           loading->guest->path, limit, loading->memory->base + (2 << 20));
    }
    return file_holds(&loading->file, segment->offset, segment->file_size, "code",
                      loading->error) &&
           file_read(&loading->file, segment->offset,
                     loading->memory->bytes + (address - loading->memory->base), segment->file_size,
                     loading->error);
}

static bool load_elf(const struct loading *loading, Elf *elf, uint64_t *entry)
{
    const struct image_target *target = &loading->guest->target;
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header) == NULL || header.e_phnum == 0) {
        return pmusim_fail(loading->error, "%s: is no ELF executable, or is damaged",
                           loading->file.path);
    }
    if (header.e_machine != target->elf_machine ||
        (gelf_getclass(elf) == ELFCLASS64) != target->is_64_bit) {
        return pmusim_fail(loading->error, "%s: is not built for %s, as %s is", loading->file.path,
                           target->architecture, loading->guest->path);
    }
    uint64_t bias = header.e_entry < loading->memory->base ? loading->memory->base : 0;
    *entry = header.e_entry + bias;
    for (int i = 0; i < header.e_phnum; i++) {
        GElf_Phdr part;
        if (gelf_getphdr(elf, i, &part) == NULL) {
            return pmusim_fail(loading->error, "%s: is truncated; copy it again",
                               loading->file.path);
        }
        const struct segment segment = {.offset = part.p_offset,
                                        .file_size = part.p_filesz,
                                        .load_address = part.p_paddr + bias,
                                        .size = part.p_memsz};
        if (part.p_type == PT_LOAD && segment.size != 0 && !load_segment(loading, &segment)) {
            return false;
        }
    }
    return true;
}

static bool load(const struct loading *loading, uint64_t *entry)
{
    const struct file *file = &loading->file;
    struct head head;
    head.size = file->size < sizeof head.bytes ? file->size : sizeof head.bytes;
    if (!file_read(file, 0, head.bytes, head.size, loading->error)) {
        return false;
    }
    if (head.size >= SELFMAG && memcmp(head.bytes, ELFMAG, SELFMAG) == 0) {
        elf_version(EV_CURRENT);
        Elf *elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
        bool is_loaded = load_elf(loading, elf, entry);
        elf_end(elf);
        return is_loaded;
    }
    struct file_kind kind = identify_file(head.bytes, head.size);
    if (!identify_is_raw(kind)) {
        return pmusim_fail(loading->error,
                           "%s: is not firmware: it looks like %s; give OpenSBI's fw_dynamic.bin, "
                           "or an ELF file",
                           file->path, head.size != 0 ? kind.name : "an empty file");
    }
    *entry = loading->memory->base;
    return load_segment(
        loading,
        &(struct segment){.file_size = file->size, .load_address = *entry, .size = file->size});
}

bool firmware_load(const struct image *guest, const char *path, const struct pmusim_bank *memory,
                   uint64_t *entry, struct pmusim_error *error)
{
    struct loading loading = {guest, memory, {.descriptor = -1}, error};
    bool is_loaded = file_open(&loading.file, guest->files, path, error) && load(&loading, entry);
    file_close(&loading.file);
    return is_loaded;
}
