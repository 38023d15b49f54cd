/* Starting a guest on a board that has no boot protocol: an ELF file, with its command line at the
 * start of a small on-chip memory and that address in the first argument register. */
#include "sim/boards/ap7000.h"
#include "sim/boards/bf537.h"
#include "sim/machines/platform.h"

#include <string.h>

static bool boot(const struct image *image, const struct pmusim_options *options,
                 const struct pmusim_ram *ram, uint32_t text_address, struct core_start *start,
                 struct pmusim_error *error)
{
    if (options->module_count != 0) {
        return pmusim_fail(error, "this machine takes no modules; link the data into the guest");
    }
    if (!image_load(image, ram, &start->entry, error)) {
        return false;
    }
    if (options->append == NULL) {
        return true;
    }
    size_t size = strlen(options->append) + 1;
    uint8_t *text = pmusim_ram_at(ram, text_address, size);
    if (text == NULL) {
        return pmusim_fail(error,
                           "the command line is longer than the on-chip memory that holds it");
    }
    for (size_t i = 0; i < size; i++) {
        if (text[i] != 0) {
            return pmusim_fail(error, "%s: has data at 0x%08x, where the command line goes",
                               image_path(image), text_address);
        }
    }
    memcpy(text, options->append, size);
    start->arguments[0] = text_address;
    return true;
}

static bool boot_bf537(const struct image *image, const struct pmusim_options *options,
                       const struct pmusim_log *log, const struct pmusim_ram *ram,
                       struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    const uint32_t scratchpad = 0xffb00000;
    return boot(image, options, ram, scratchpad, start, error);
}

/* A file may be linked for the cached or the uncached segment. */
static bool boot_ap7000(const struct image *image, const struct pmusim_options *options,
                        const struct pmusim_log *log, const struct pmusim_ram *ram,
                        struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    const uint32_t sram = 0x24000000;
    const uint32_t segments[] = {0x80000000, 0xa0000000};
    struct pmusim_ram aliased = *ram;
    for (size_t i = 0; i < 2; i++) {
        for (uint32_t bank = 0; bank < 2; bank++) {
            aliased.banks[aliased.bank_count] = ram->banks[bank];
            aliased.banks[aliased.bank_count++].base += segments[i];
        }
    }
    return boot(image, options, &aliased, sram, start, error);
}

const struct platform bf537_platform = {
    .board = &bf537_board,
    .boot = boot_bf537,
    .clock_hz = 1000000000,
    .ram = {7,
            {{.base = 0, .size = 128 * MIB},         /* SDRAM */
             {.base = 0x20000000, .size = 4 * MIB},  /* asynchronous banks */
             {.base = 0xff800000, .size = 0x8000},   /* L1 data A */
             {.base = 0xff900000, .size = 0x8000},   /* L1 data B */
             {.base = 0xffa00000, .size = 0xc000},   /* L1 code */
             {.base = 0xffa10000, .size = 0x4000},   /* L1 code or cache */
             {.base = 0xffb00000, .size = 0x1000}}}, /* scratchpad */
    .least_memory = 1 * MIB,
    .most_memory = 512 * MIB,
};

const struct platform ap7000_platform = {
    .board = &ap7000_board,
    .boot = boot_ap7000,
    .clock_hz = 150000000,
    .ram = {3,
            {{.base = 0x10000000, .size = 128 * MIB}, /* SDRAM */
             {.base = 0, .size = 64 * MIB},           /* chip select 0 */
             {.base = 0x24000000, .size = 0x8000}}},  /* SRAM */
    .least_memory = 1 * MIB,
    .most_memory = 256 * MIB,
};
