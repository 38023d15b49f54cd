/* Starting a guest on a BF537: an ELF file, with its command line where the GNU simulator puts it.
 */
#include "sim/machines.h"

#include <string.h>

#define SCRATCHPAD 0xFFB00000U

bool boot_bf537(const struct image *image, const struct pmusim_options *options,
                const struct pmusim_log *log, const struct pmusim_ram *ram,
                struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    if (options->module_count != 0) {
        return pmusim_fail(error, "machine bf537 takes no modules; link the data into the guest");
    }
    if (!image_load(image, ram, &start->entry, error)) {
        return false;
    }
    if (options->append == NULL) {
        return true;
    }
    size_t size = strlen(options->append) + 1;
    uint8_t *text = pmusim_ram_at(ram, SCRATCHPAD, size);
    if (text == NULL) {
        return pmusim_fail(error,
                           "the command line is longer than the 4 KiB scratchpad that holds it");
    }
    for (size_t i = 0; i < size; i++) {
        if (text[i] != 0) {
            return pmusim_fail(error, "%s: has data in the scratchpad, where the command line goes",
                               image_path(image));
        }
    }
    memcpy(text, options->append, size);
    start->arguments[0] = SCRATCHPAD;
    return true;
}
