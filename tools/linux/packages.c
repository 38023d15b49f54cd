#include "tools/linux/packages.h"

#include "tools/support/programs.h"
#include "tools/support/text.h"

#include <stdlib.h>

/* Each script gets Debian's name for the architecture as $1. */

static const char find_release[] =
    "exec 2>/dev/null; LC_ALL=C apt-cache depends \"$2:$1\" |\n"
    "    sed -n 's/^ *Depends: linux-image-\\([0-9][^: ]*\\).*/\\1/p'";

static const char unpack_kernel[] =
    "set -e; unfinished=$3.unfinished; rm -rf \"$unfinished\"; mkdir \"$unfinished\"\n"
    "trap 'rm -rf \"$unfinished\"' EXIT; cd \"$unfinished\"; mkdir kept\n"
    "apt-get -qq -o APT::Sandbox::User=\"$(id -un)\" download \"linux-image-$2:$1\" 2>/dev/null\n"
    "dpkg-deb --fsys-tarfile ./*.deb |\n"
    "    tar -x --wildcards './boot/vmlinu*' '*/fuse.ko*' 2>/dev/null || true\n"
    "find . -path '*/fs/fuse/fuse.ko*' -exec cp {} kept ';'\n"
    "mv boot/vmlinu[xz]-* kept/vmlinuz; rm -rf \"$3\"; mv kept \"$3\"; echo done";

char *packages_latest_kernel(const struct linux_architecture *architecture)
{
    char *release = NULL;
    for (size_t i = 0; release == NULL && i < KERNEL_PACKAGE_CHOICES; i++) {
        const char *package = architecture->kernel_packages[i];
        release = package != NULL
                      ? script_first_line(find_release,
                                          (const char *[]){architecture->name, package, NULL})
                      : NULL;
    }
    return release;
}

bool packages_unpack_kernel(const struct linux_architecture *architecture, const char *release,
                            const char *directory)
{
    char *answer = script_first_line(
        unpack_kernel, (const char *[]){architecture->name, release, directory, NULL});
    bool is_done = answer != NULL;
    free(answer);
    return is_done;
}
