#include "tools/linux/kernel.h"

#include "tools/linux/cache.h"
#include "tools/support/embed.h"
#include "tools/support/message.h"
#include "tools/support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PACKAGE "linux-image-cloud-amd64"

EMBED(initrd, AGENT_INITRD);

int open_agent_initrd(struct pmusim_error *error)
{
    int descriptor = memfd_create("pmusim-agent", MFD_CLOEXEC);
    if (descriptor < 0 || !write_all(descriptor, initrd_start, EMBEDDED_SIZE(initrd))) {
        pmusim_fail(error, "cannot make the initrd: %s", strerror(errno));
        return -1;
    }
    return descriptor;
}

/* Unpacks Debian's kernel into the directory that is its argument. It does not need root. */
static char fetch_script[] =
    "set -e; exec </dev/null >/dev/null; cd \"$1\"; rm -rf unfinished; mkdir unfinished; cd "
    "unfinished\n"
    "trap 'rm -rf \"$PWD\"' EXIT\n"
    "package=$(LC_ALL=C apt-cache depends " PACKAGE
    " 2>&1 | sed -n 's/^ *Depends: \\(linux-image-\\)/\\1/p')\n"
    "test -n \"$package\"\n"
    "apt-get -qq -o APT::Sandbox::User=\"$(id -un)\" download \"$package\"\n"
    "dpkg-deb --fsys-tarfile ./*.deb | tar -x --wildcards './boot/vmlinuz-*'\n"
    "mv boot/vmlinuz-* ../vmlinuz\n";

static void fetch(char *directory)
{
    char shell[] = "sh";
    char option[] = "-c";
    pid_t process = 0;
    if (isatty(STDERR_FILENO)) {
        say("fetching Debian's kernel into %s", directory);
    }
    if (posix_spawnp(&process, shell, NULL, NULL,
                     (char *[]){shell, option, fetch_script, shell, directory, NULL},
                     environ) == 0) {
        waitpid(process, NULL, 0);
    }
}

int open_default_kernel(struct pmusim_error *error)
{
    char path[PATH_MAX];
    if (!cache_directory("kernel", path)) {
        pmusim_fail(
            error,
            "%s: cannot keep a kernel there: %s; set XDG_CACHE_HOME, or name one with --kernel",
            path, strerror(errno));
        return -1;
    }
    int directory = cache_lock(path);
    if (faccessat(directory, "vmlinuz", F_OK, 0) != 0) {
        fetch(path);
    }
    int descriptor = openat(directory, "vmlinuz", O_RDONLY | O_CLOEXEC);
    close(directory);
    if (descriptor < 0) {
        pmusim_fail(error,
                    "apt could not fetch Debian's " PACKAGE
                    "; on Debian, run 'apt-get update' first. "
                    "Elsewhere, name an x86-64 bzImage with --kernel FILE, such as one from /boot");
    }
    return descriptor;
}
