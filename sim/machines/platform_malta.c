/* Starting a guest on a Malta, as its boot monitor does. */
#include "loader/boot/yamon.h"
#include "sim/boards/malta.h"
#include "sim/machines/platform.h"

static bool boot_malta(const struct image *image, const struct pmusim_options *options,
                       const struct pmusim_log *log, const struct pmusim_ram *ram,
                       struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    if (image_target(image).is_64_bit) {
        return pmusim_fail(error,
                           "%s: is a 64-bit file, and the 34K runs MIPS32; build it with "
                           "-march=mips32r2 -mabi=32",
                           image_path(image));
    }
    if (options->module_count != 0) {
        return pmusim_fail(error, "%s: only a Multiboot guest on an x86 machine takes modules",
                           image_path(image));
    }
    struct yamon_start loaded;
    if (!yamon_load(image, options->append, ram, &loaded, error)) {
        return false;
    }
    start->entry = loaded.entry;
    start->stack_pointer = loaded.stack_pointer;
    for (size_t i = 0; i < sizeof loaded.arguments / sizeof loaded.arguments[0]; i++) {
        start->arguments[i] = loaded.arguments[i];
    }
    return true;
}

const struct platform malta_platform = {
    .board = &malta_board,
    .boot = boot_malta,
    .clock_hz = 320000000,
    .ram = {1, {{.base = 0, .size = 128 * MIB}}},
    .least_memory = 1 * MIB,
    .most_memory = 256 * MIB,
};
