# shellcheck shell=bash
# What the set-up scripts share. All of it writes to stderr.

# Where Debian's source packages put their archives.
export sources=${PMUSIM_SOURCES:-/usr/src}

say() {
    printf 'pmusim set-up: %s\n' "$*" >&2
}

fail() {
    say "$@"
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

# Prints the mirrors of Debian's main archive that apt has lists from. Other systems have none.
debian_mirrors() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' 2>/dev/null | sort -u
}

install_packages() {
    have apt-get || fail "install these Debian packages, or your system's equivalents: $*"

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    local by_hand="as root, run: apt-get install --no-install-recommends $*"
    if [[ $(id -u) != 0 ]]; then
        have sudo || fail "packages are missing and there is no sudo; $by_hand"
        apt=(sudo "${apt[@]}")
    fi

    say "installing Debian packages: $*"
    # One unreachable repository fails the update, though the others may have what is needed.
    "${apt[@]}" update >&2 || say "could not update every package list; going on"
    "${apt[@]}" install -y --no-install-recommends "$@" >&2 ||
        fail "could not install the packages; $by_hand"
}
