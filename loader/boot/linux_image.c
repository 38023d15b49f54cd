#include "loader/boot/linux_image.h"

#include "loader/formats/contents.h"
#include "loader/formats/sizes.h"

#include <string.h>

/* A zImage unpacks itself below this, and a 32-bit kernel can reach what follows. */
#define USUAL_INITRD_OFFSET (128 * MIB)

static uint64_t round_up(uint64_t value)
{
    return (value + LINUX_TREE_ROOM - 1) / LINUX_TREE_ROOM * LINUX_TREE_ROOM;
}

/* The offset in main memory at which the guest's own part of it ends. */
static uint64_t end_of(const struct image *image, const struct pmusim_bank *memory)
{
    uint64_t end = 0;
    for (size_t i = 0; i < image->segment_count; i++) {
        const struct segment *segment = &image->segments[i];
        uint64_t offset = segment->load_address - (image->is_movable ? 0 : memory->base);
        end = offset < memory->size && offset + segment->size > end ? offset + segment->size : end;
    }
    return round_up(end);
}

static bool place_rest(const struct image *image, const struct file *initrd,
                       const struct pmusim_bank *memory, struct linux_layout *layout,
                       struct pmusim_error *error)
{
    uint64_t size = round_up(initrd->size) + LINUX_TREE_ROOM;
    uint64_t needed = end_of(image, memory) + size;
    if (needed > memory->size) {
        return pmusim_fail(error, "%s: %s not fit beside the guest; %s",
                           initrd->size != 0 ? initrd->path : image->path,
                           initrd->size != 0 ? "it does" : "the device tree does",
                           memory_advice(2 * needed, "make it smaller").text);
    }
    uint64_t offset = (memory->size - size) / LINUX_TREE_ROOM * LINUX_TREE_ROOM;
    if (image->is_linux && offset > USUAL_INITRD_OFFSET && needed - size <= USUAL_INITRD_OFFSET) {
        offset = USUAL_INITRD_OFFSET;
    }
    layout->initrd_start = memory->base + offset;
    layout->initrd_end = initrd->size != 0 ? layout->initrd_start + initrd->size : 0;
    /* On Arm, QEMU gives an ELF file its tree at the start of RAM, if that is free. */
    bool is_start_free = !image->is_linux && image->target.elf_machine != EM_RISCV &&
                         image->segments[0].load_address >= memory->base + LINUX_TREE_ROOM;
    layout->tree = is_start_free ? memory->base : layout->initrd_start + round_up(initrd->size);
    return file_read(initrd, 0, memory->bytes + offset, initrd->size, error);
}

bool linux_image_load(const struct image *image, const struct pmusim_options *options,
                      const char *linux_arguments, const struct pmusim_ram *ram,
                      struct linux_layout *layout, struct pmusim_error *error)
{
    const char *first = image->is_linux ? linux_arguments : "";
    const char *append = options->append != NULL ? options->append : "";
    if ((size_t)snprintf(layout->command_line, sizeof layout->command_line, "%s%s%s", first,
                         first[0] != '\0' && append[0] != '\0' ? " " : "",
                         append) >= sizeof layout->command_line) {
        return pmusim_fail(error, "%s: the command line is too long; the limit is %zu bytes",
                           image->path, sizeof layout->command_line - strlen(first) - 2);
    }
    if (options->module_count > 1) {
        return pmusim_fail(error, "%s: takes one initrd; join several with cat", image->path);
    }
    struct pmusim_ram view = *ram;
    view.bank_count = image->is_movable ? 1 : ram->bank_count;
    view.banks[0].base = image->is_movable ? 0 : ram->banks[0].base;
    struct file initrd = {.descriptor = -1};
    if (!image_load(image, &view, &layout->entry, error) ||
        (options->module_count != 0 &&
         !file_open(&initrd, image->files, options->modules[0], error))) {
        return false;
    }
    layout->entry += ram->banks[0].base - view.banks[0].base;
    bool is_loaded = place_rest(image, &initrd, &ram->banks[0], layout, error);
    file_close(&initrd);
    return is_loaded;
}
