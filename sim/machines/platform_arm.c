/* Starting a guest on an Arm board. Linux, and any guest of the virt board, gets a device tree. As
 * on QEMU, an ELF guest can also ask for its command line by semihosting. */
#include "loader/boot/linux_image.h"
#include "loader/formats/file.h"
#include "sim/boards/vexpress.h"
#include "sim/boards/virt.h"
#include "sim/machines/platform.h"

#include <string.h>

#define LINUX_ARGUMENTS "console=ttyAMA0 " LINUX_PANIC_ARGUMENTS

static bool begin(const struct image *image, const struct pmusim_options *options,
                  struct core_start *start, struct pmusim_error *error)
{
    const char *path = image_path(image);
    if (image_target(image).is_big_endian) {
        return pmusim_fail(error,
                           "%s: is big-endian, and this board runs little-endian guests; "
                           "build it with -mlittle-endian",
                           path);
    }
    const char *append = options->append != NULL ? options->append : "";
    int length = snprintf(start->command_line, sizeof start->command_line, "%s%s%s",
                          file_base_name(path), append[0] != '\0' ? " " : "", append);
    return (size_t)length < sizeof start->command_line || image_is_linux(image) ||
           pmusim_fail(error,
                       "%s: a command line of %zu bytes is too long; with the file's name it "
                       "must fit in %zu",
                       path, strlen(append), sizeof start->command_line - 1);
}

static void begin_tree(struct device_tree *tree, const struct pmusim_ram *ram,
                       const struct linux_layout *layout, const char *compatible)
{
    tree_begin(tree, pmusim_ram_at(ram, layout->tree, LINUX_TREE_ROOM), LINUX_TREE_ROOM,
               compatible);
}

static bool end_tree(struct device_tree *tree, const struct pmusim_ram *ram,
                     const struct linux_layout *layout, const char *console,
                     struct pmusim_error *error)
{
    tree_add_memory(tree, ram->banks[0].base, ram->banks[0].size);
    tree_add_chosen(tree, &(struct tree_chosen){layout->command_line, console, layout->initrd_start,
                                                layout->initrd_end});
    return tree_end(tree, error);
}

/* An ELF guest finds nothing in the registers. */
static bool boot_vexpress(const struct image *image, const struct pmusim_options *options,
                          const struct pmusim_log *log, const struct pmusim_ram *ram,
                          struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    if (!begin(image, options, start, error)) {
        return false;
    }
    if (!image_is_linux(image)) {
        return options->module_count == 0
                   ? image_load(image, ram, &start->entry, error)
                   : pmusim_fail(error, "%s: on this machine, only Linux takes modules",
                                 image_path(image));
    }
    struct linux_layout layout;
    struct device_tree tree;
    if (!linux_image_load(image, options, LINUX_ARGUMENTS, ram, &layout, error)) {
        return false;
    }
    start->entry = layout.entry;
    start->arguments[1] = UINT32_MAX; /* no machine number */
    start->arguments[2] = layout.tree;
    begin_tree(&tree, ram, &layout, "pmusim,vexpress-a9");
    vexpress_describe(&tree);
    return end_tree(&tree, ram, &layout, VEXPRESS_CONSOLE, error);
}

static bool boot_virt(const struct image *image, const struct pmusim_options *options,
                      uint32_t gic_version, const struct pmusim_ram *ram, struct core_start *start,
                      struct pmusim_error *error)
{
    struct linux_layout layout;
    struct device_tree tree;
    if (!begin(image, options, start, error) ||
        !linux_image_load(image, options, LINUX_ARGUMENTS, ram, &layout, error)) {
        return false;
    }
    start->entry = layout.entry;
    start->arguments[0] = layout.tree;
    start->exception_level = options->exception_level;
    begin_tree(&tree, ram, &layout, "linux,dummy-virt");
    virt_describe(&tree, gic_version, options->cpus, options->exception_level == 2);
    return end_tree(&tree, ram, &layout, VIRT_CONSOLE, error);
}

static bool boot_virt_gicv2(const struct image *image, const struct pmusim_options *options,
                            const struct pmusim_log *log, const struct pmusim_ram *ram,
                            struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    return boot_virt(image, options, 2, ram, start, error);
}

static bool boot_virt_gicv3(const struct image *image, const struct pmusim_options *options,
                            const struct pmusim_log *log, const struct pmusim_ram *ram,
                            struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    return boot_virt(image, options, 3, ram, start, error);
}

const struct platform vexpress_platform = {
    .board = &vexpress_board,
    .boot = boot_vexpress,
    .clock_hz = 1000000000,
    .ram = {2,
            {{.base = 0x60000000, .size = 128 * MIB},  /* DDR2 */
             {.base = 0x48000000, .size = 32 * MIB}}}, /* SRAM */
    .least_memory = 1 * MIB,
    .most_memory = 1024 * MIB,
};

const struct platform virt_gicv2_platform = {
    .board = &virt_gicv2_board,
    .boot = boot_virt_gicv2,
    .clock_hz = 1000000000,
    .ram = {1, {{.base = VIRT_RAM, .size = 128 * MIB}}},
    .least_memory = 1 * MIB,
    .most_memory = 64 * GIB,
    .most_cpus = 8,
    .most_exception_level = 2,
};

const struct platform virt_gicv3_platform = {
    .board = &virt_gicv3_board,
    .boot = boot_virt_gicv3,
    .clock_hz = 1000000000,
    .ram = {1, {{.base = VIRT_RAM, .size = 128 * MIB}}},
    .least_memory = 1 * MIB,
    .most_memory = 64 * GIB,
    .most_cpus = PMUSIM_MAX_CPUS,
    .most_exception_level = 2,
};
