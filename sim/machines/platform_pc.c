/* Starting a guest on a PC: by Linux's protocol, by Multiboot, or as a plain ELF. */
#include "cpu/isa/x86/x86.h"
#include "loader/boot/linux.h"
#include "loader/boot/multiboot.h"
#include "sim/boards/pc.h"
#include "sim/devices/acpi.h"
#include "sim/machines/platform.h"

#include <elf.h>

enum { ACPI_TABLES = 0xe0000 };

static bool boot_linux(const struct image *image, const struct pmusim_options *options,
                       const struct pmusim_ram *ram, struct core_start *start,
                       struct pmusim_error *error)
{
    if (options->module_count > 1) {
        return pmusim_fail(error, "%s: Linux takes one initrd; join several with cat",
                           image_path(image));
    }
    struct linux_request request = {
        options->append, options->module_count != 0 ? options->modules[0] : NULL, ACPI_TABLES};
    struct linux_start loaded;
    if (!linux_load(image, &request, ram, &loaded, error)) {
        return false;
    }
    acpi_write_tables(ram->banks[0].bytes + ACPI_TABLES, ACPI_TABLES, options->cpus);
    *start = (struct core_start){
        .entry = loaded.entry, .arguments[2] = loaded.parameters, .is_64_bit = loaded.is_64_bit};
    return true;
}

static bool boot_pc(const struct image *image, const struct pmusim_options *options,
                    const struct pmusim_log *log, const struct pmusim_ram *ram,
                    struct core_start *start, struct pmusim_error *error)
{
    if (image_is_linux(image)) {
        return boot_linux(image, options, ram, start, error);
    }
    if (options->cpus > 1) {
        acpi_write_tables(ram->banks[0].bytes + ACPI_TABLES, ACPI_TABLES, options->cpus);
    }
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

const struct platform pc_platform = {
    .board = &pc_board,
    .boot = boot_pc,
    .clock_hz = 1000000000,
    .ram = {3,
            {{.base = 0, .size = 128 * MIB},
             {.base = X86_BOOT_BANK, .size = X86_BOOT_BANK_SIZE},
             {.base = 0xff000000, .size = 0x10000}}} /* as QEMU's pc-testdev has */,
    .least_memory = 1 * MIB,
    .most_memory = 3584 * MIB,
    .most_cpus = PMUSIM_MAX_CPUS,
};
