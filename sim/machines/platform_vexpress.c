/* Starting an ELF guest on a Versatile Express. As on QEMU, the registers hold nothing, and the
 * guest asks for its command line by semihosting. */
#include "loader/formats/file.h"
#include "sim/boards/vexpress.h"
#include "sim/machines/platform.h"

#include <string.h>

static bool boot_vexpress(const struct image *image, const struct pmusim_options *options,
                          const struct pmusim_log *log, const struct pmusim_ram *ram,
                          struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    const char *path = image_path(image);
    if (image_target(image).is_big_endian) {
        return pmusim_fail(error,
                           "%s: is big-endian, and this board runs little-endian guests; "
                           "build it with -mlittle-endian",
                           path);
    }
    if (options->module_count != 0) {
        return pmusim_fail(error, "%s: only a Multiboot guest on an x86 machine takes modules",
                           path);
    }
    const char *append = options->append != NULL ? options->append : "";
    int length = snprintf(start->command_line, sizeof start->command_line, "%s%s%s",
                          file_base_name(path), append[0] != '\0' ? " " : "", append);
    if ((size_t)length >= sizeof start->command_line) {
        return pmusim_fail(error,
                           "%s: a command line of %zu bytes is too long; with the file's name it "
                           "must fit in %zu",
                           path, strlen(append), sizeof start->command_line - 1);
    }
    return image_load(image, ram, &start->entry, error);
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
