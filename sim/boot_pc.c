/* Starting a guest on a PC: by Multiboot if it has the header, and otherwise as a plain ELF. */
#include "loader/multiboot.h"
#include "sim/machines.h"

#include <elf.h>

bool boot_pc(const struct image *image, const struct pmusim_options *options,
             const struct pmusim_log *log, const struct pmusim_ram *ram, struct core_start *start,
             struct pmusim_error *error)
{
    if (multiboot_has_header(image)) {
        struct multiboot_request request = {
            .append = options->append,
            .modules = options->modules,
            .module_count = options->module_count,
            .log = log,
        };
        struct multiboot_start loaded = {0};
        bool is_loaded = multiboot_load(image, &request, ram, &loaded, error);
        *start = (struct core_start){.entry = loaded.entry,
                                     .arguments = {MULTIBOOT_BOOT_MAGIC, loaded.information}};
        return is_loaded;
    }
    if (options->append != NULL || options->module_count != 0) {
        return pmusim_fail(error,
                           "%s: has no Multiboot header, so it cannot be given a command line or "
                           "modules",
                           image_path(image));
    }
    start->is_64_bit = image_target(image).elf_machine == EM_X86_64;
    return image_load(image, ram, &start->entry, error);
}
