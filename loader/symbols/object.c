/* pmusim/object.h. An object is an image under its public name. */
#include "loader/formats/contents.h"
#include "loader/symbols/symbols.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <string.h>

static struct image *image_of(struct pmusim_object *object)
{
    return (struct image *)object;
}

struct pmusim_object *pmusim_object_open(struct pmusim_file file, struct pmusim_error *error)
{
    return (struct pmusim_object *)image_open_object(file, error);
}

void pmusim_object_close(struct pmusim_object *object)
{
    image_close(image_of(object));
}

struct pmusim_object_info pmusim_object_info(struct pmusim_object *object)
{
    struct image *image = image_of(object);
    struct pmusim_object_info info = {0};
    if (image->elf == NULL) {
        return info;
    }
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(image->elf, &id);
    for (ssize_t i = 0; i < size && 2 * (size_t)i + 2 < sizeof info.build_id; i++) {
        snprintf(&info.build_id[2 * i], 3, "%02x", ((const uint8_t *)id)[i]);
    }
    info.debug_link = dwelf_elf_gnu_debuglink(image->elf, &info.debug_link_crc);
    GElf_Shdr header;
    info.has_lines = image_find_section(image, ".debug_line", &header) != NULL;
    return info;
}

void pmusim_object_use_debug_file(struct pmusim_object *object, struct pmusim_object *debug_file)
{
    image_close(image_of(object)->debug_file);
    image_of(object)->debug_file = image_of(debug_file);
}

/* A segment's first and last page may hold parts of its neighbours. */
uint64_t pmusim_object_offset_bias(struct pmusim_object *object, uint64_t offset, uint64_t size)
{
    uint64_t bias = 0;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(image_of(object)->elf, i, &header) != NULL; i++) {
        if (header.p_type == PT_LOAD && header.p_offset < offset + size &&
            offset < header.p_offset + header.p_filesz) {
            bias = header.p_vaddr - header.p_offset;
            if (header.p_flags & PF_X) {
                break;
            }
        }
    }
    return bias;
}

bool pmusim_object_symbol_at(struct pmusim_object *object, uint64_t address,
                             struct pmusim_symbol *symbol)
{
    struct image *image = image_of(object);
    return (image->debug_file != NULL && symbols_at(image->debug_file, address, symbol)) ||
           symbols_at(image, address, symbol);
}

size_t pmusim_object_frames_at(struct pmusim_object *object, uint64_t address,
                               struct pmusim_source_frame *frames, size_t most)
{
    struct image *image = image_of(object);
    return symbols_frames_at(image->debug_file != NULL ? image->debug_file : image, address, frames,
                             most);
}
