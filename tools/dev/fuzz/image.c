/* A guest's file, of any kind: read, booted and searched for symbols. */
#include "loader/symbols/symbols.h"
#include "sim/machines/machines.h"
#include "tools/dev/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BANK_BYTES = 32 << 20 };

static void ignore(void *context, enum pmusim_warning kind, const char *text)
{
    (void)context, (void)kind, (void)text;
}

static void boot(struct image *image, const struct platform *platform,
                 const struct pmusim_options *options)
{
    struct pmusim_ram ram = platform->ram;
    for (struct pmusim_bank *bank = ram.banks; bank < ram.banks + ram.bank_count; bank++) {
        bank->size = bank->size < MOST_BANK_BYTES ? bank->size : MOST_BANK_BYTES;
        bank->bytes =
            mmap(NULL, bank->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    struct core_start start = {0};
    platform->boot(image, options, &(struct pmusim_log){NULL, ignore}, &ram, &start,
                   &(struct pmusim_error){0});
    for (uint64_t offset = 0; offset < 1024; offset += 200) {
        char text[64];
        symbols_describe(image, start.entry + offset, text, sizeof text);
    }
    symbols_named(image, "main", &(struct pmusim_symbol){0});
    for (struct pmusim_bank *bank = ram.banks; bank < ram.banks + ram.bank_count; bank++) {
        munmap(bank->bytes, bank->size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct pmusim_error error;
    int descriptor = file_of(bytes, size);
    const struct pmusim_file files[] = {{"guest", descriptor}, {"module", descriptor}};
    const struct pmusim_options options = {
        .append = size % 2 ? "text" : NULL, .modules = &files[1].name, .module_count = size % 2};
    struct image *image = image_open(files, 2, "guest", &error);
    const struct machine_type *type = image != NULL ? machine_type_for(image, NULL, &error) : NULL;
    if (type != NULL) {
        boot(image, type->platform, &options);
    }
    image_close(image);
    close(descriptor);
    return 0;
}
