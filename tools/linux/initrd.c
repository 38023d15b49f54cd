#include "tools/linux/initrd.h"

#include "tools/support/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16 };

static bool add_file(struct archive *initrd, const char *name, const void *bytes, size_t size)
{
    struct archive_entry *entry = must(archive_entry_new());
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0755);
    archive_entry_set_nlink(entry, 1);
    archive_entry_set_size(entry, (la_int64_t)size);
    bool is_added = archive_write_header(initrd, entry) == ARCHIVE_OK &&
                    archive_write_data(initrd, bytes, size) == (la_ssize_t)size;
    archive_entry_free(entry);
    return is_added;
}

/* Not every kernel can unpack its own modules. */
static bool unpack(const char *path, FILE *out, struct pmusim_error *error)
{
    struct archive *module = must(archive_read_new());
    archive_read_support_filter_gzip(module);
    archive_read_support_filter_xz(module);
    archive_read_support_filter_zstd(module);
    archive_read_support_format_raw(module);
    la_ssize_t size = -1;
    if (archive_read_open_filename(module, path, BLOCK_BYTES) == ARCHIVE_OK &&
        archive_read_next_header(module, &(struct archive_entry *){NULL}) == ARCHIVE_OK) {
        char block[BLOCK_BYTES];
        while ((size = archive_read_data(module, block, sizeof block)) > 0) {
            fwrite(block, 1, (size_t)size, out);
        }
    }
    bool is_unpacked =
        size == 0 || pmusim_fail(error, "%s: cannot read: %s", path, archive_error_string(module));
    archive_read_free(module);
    return is_unpacked;
}

static int pack(const struct linux_architecture *architecture, const char *module,
                size_t module_size, struct pmusim_error *error)
{
    int descriptor = memfd_create("pmusim-initrd", MFD_CLOEXEC);
    struct archive *initrd = must(archive_write_new());
    archive_write_set_format_cpio_newc(initrd);
    if (descriptor < 0 || archive_write_open_fd(initrd, descriptor) != ARCHIVE_OK ||
        !add_file(initrd, "init", architecture->agent_start,
                  (uintptr_t)architecture->agent_end - (uintptr_t)architecture->agent_start) ||
        (module_size != 0 && !add_file(initrd, "fuse.ko", module, module_size)) ||
        archive_write_close(initrd) != ARCHIVE_OK) {
        pmusim_fail(error, "cannot make the initrd: %s", strerror(errno));
        close(descriptor);
        descriptor = -1;
    }
    archive_write_free(initrd);
    return descriptor;
}

int initrd_open(const struct linux_architecture *architecture, const char *fuse_module,
                struct pmusim_error *error)
{
    char *module = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&module, &size));
    bool is_read = fuse_module == NULL || unpack(fuse_module, out, error);
    fclose(out);
    int descriptor = is_read ? pack(architecture, module, size, error) : -1;
    free(module);
    return descriptor;
}
