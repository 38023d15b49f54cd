#include "tools/linux/packages.h"

#include "tools/linux/cache.h"
#include "tools/support/programs.h"
#include "tools/support/text.h"

#include <stdlib.h>

/* Each script gets the directory for apt's lists as $1, and Debian's name for the architecture as
 * $2, and goes on with that as $1. An architecture that the host's apt does not know is taken from
 * Debian 13, through the host's mirror, with lists of our own and none of the host's update hooks.
 * Debian's keys are checked. */
static const char choose_lists[] =
    "exec 2>/dev/null; lists=$1/$2; shift; sandbox=\"APT::Sandbox::User=$(id -un)\"; "
    "config=/dev/null\n"
    "if ! { dpkg --print-architecture; dpkg --print-foreign-architectures; } | grep -qx \"$1\"; "
    "then\n"
    "    mkdir -p \"$lists/lists/partial\" || exit; exec 9<\"$lists\"; flock 9; "
    "config=$lists/apt.conf\n"
    "    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)\n"
    "    echo \"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]\" \\\n"
    "        \"${mirror:-http://deb.debian.org/debian} trixie main\" >\"$lists/sources.list\"\n"
    "    printf '%s \"%s\";\\n' Dir::Cache \"$lists\" Dir::State::Lists \"$lists/lists\" \\\n"
    "        Dir::State::status /dev/null Dir::Etc::SourceList \"$lists/sources.list\" \\\n"
    "        Dir::Etc::SourceParts /dev/null Acquire::Languages none APT::Architecture \"$1\" "
    ">\"$config\"\n"
    "    echo \"#clear APT::Update; #clear APT::Architectures;\" >>\"$config\"\n"
    "    apt-get -qq -c \"$config\" -o \"$sandbox\" -o APT::Architectures=\"$1\" update >&2\n"
    "fi\n"
    "fetch() { apt-get -qq -c \"$config\" -o \"$sandbox\" download \"$1\" >&2; }\n";

static const char find_release[] =
    "LC_ALL=C apt-cache -c \"$config\" depends \"$2:$1\" |\n"
    "    sed -n 's/^ *Depends: linux-image-\\([0-9][^: ]*\\).*/\\1/p'";

static const char unpack_kernel[] =
    "set -e; unfinished=$3.unfinished; rm -rf \"$unfinished\"; mkdir \"$unfinished\"\n"
    "trap 'rm -rf \"$unfinished\"' EXIT; cd \"$unfinished\"; mkdir kept\n"
    "fetch \"linux-image-$2:$1\"\n"
    "dpkg-deb --fsys-tarfile ./*.deb |\n"
    "    LC_ALL=C tar -x --wildcards './boot/vmlinu*' '*/fuse.ko*' 2>errors || true\n"
    "if grep -qv 'fuse.ko.: Not found\\|^tar: Exiting' errors; then exit; fi\n"
    "find . -path '*/fs/fuse/fuse.ko*' -exec cp {} kept ';'\n"
    "mv boot/vmlinu[xz]-* kept/vmlinuz; rm -rf \"$3\"; mv kept \"$3\"; echo done";

static const char unpack_file[] =
    "set -e; unfinished=$(mktemp -d \"$4.XXXXXX\"); trap 'rm -rf \"$unfinished\"' EXIT\n"
    "cd \"$unfinished\"; fetch \"$2\"; dpkg-deb --fsys-tarfile ./*.deb | tar -xO \".$3\" >kept\n"
    "mv kept \"$4\"; echo done";

/* Returns the script's first line, or NULL. `second` and `third` may be NULL. */
static char *ask_apt(const struct linux_architecture *architecture, const char *script,
                     const char *first, const char *second, const char *third)
{
    char lists[PATH_MAX];
    cache_directory("apt", lists);
    char *whole = text_format("%s%s", choose_lists, script);
    char *line = script_first_line(
        whole, (const char *[]){lists, architecture->name, first, second, third, NULL});
    free(whole);
    return line;
}

static bool is_answered(char *answer)
{
    bool is_there = answer != NULL;
    free(answer);
    return is_there;
}

char *packages_latest_kernel(const struct linux_architecture *architecture)
{
    char *release = NULL;
    for (size_t i = 0; release == NULL && i < KERNEL_PACKAGE_CHOICES; i++) {
        const char *package = architecture->kernel_packages[i];
        release = package != NULL ? ask_apt(architecture, find_release, package, NULL, NULL) : NULL;
    }
    return release;
}

bool packages_unpack_kernel(const struct linux_architecture *architecture, const char *release,
                            const char *directory)
{
    return is_answered(ask_apt(architecture, unpack_kernel, release, directory, NULL));
}

bool packages_unpack_file(const struct linux_architecture *architecture, const char *package,
                          const char *member, const char *path)
{
    return is_answered(ask_apt(architecture, unpack_file, package, member, path));
}
